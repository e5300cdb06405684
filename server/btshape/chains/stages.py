"""Takes everything that data of one version may be through a hook, along every path."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from btshape.evaluator.certainty import Facts
from btshape.evaluator.interpreter import run_hook
from btshape.evaluator.messages.dictionaries import as_dictionary
from btshape.evaluator.run import FUEL, Raised, Run, every_path
from btshape.evaluator.values import (
    Dict,
    Instance,
    NotFollowed,
    OutOfBounds,
    Unknown,
    Value,
    class_of,
    common_type,
    derived,
    entangled,
    is_optional,
    origins_of,
    spell,
    sure_type,
    symbol,
    type_of,
)
from btshape.shapes import types
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Field
from btshape.syntax.nodes import MethodNode, Node

_MERGE_ABOVE = 4
_MOST_STATES = 32


class NoDictionary(Raised):
    """A hook answers something else."""


class Gap(NamedTuple):
    """Something that was not checked."""

    reason: str
    step: int | None = None
    site: Node | None = None


class State(NamedTuple):
    """The data on one path, between two steps."""

    data: Dict
    facts: Facts
    writers: dict[Value, int]  # the step that last wrote or dropped each key
    read: frozenset[str] = frozenset()
    removed: frozenset[str] = frozenset()
    doubtful: bool = False
    discarded: bool = False  # an update was thrown away, which explains what follows
    carried: frozenset[str] = frozenset()  # stored fields that went into another key


class Failure(NamedTuple):
    error: Raised
    site: Node | None
    doubtful: bool
    explained: bool  # by a discarded update
    facts: Facts


@dataclass(eq=False)
class Stage:
    """What comes out of one step."""

    step: int
    states: list[State] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    discarded: dict[int, Node] = field(default_factory=dict)
    keys_read: set[Value] = field(default_factory=set)
    keys_touched: set[Value] = field(default_factory=set)
    sees_all_keys: bool = False
    gap: Gap | None = None
    abandoned: list[Facts] = field(default_factory=list)  # paths not followed to their end

    @property
    def dead_ends(self) -> list[Facts]:
        """The paths that end in this step."""
        return self.abandoned + [failure.facts for failure in self.failures]


def judge_result(run: Run, result: Value) -> Dict:
    """The Dictionary that a hook answers."""
    if type(result) is Dict:
        return result
    result = run.narrow(result)
    dictionary = as_dictionary(run, result)
    if dictionary is not None:
        return dictionary
    kind = type_of(result)
    if type(result) is Unknown and (result.assumed or not kind or not types.class_name(kind)):
        raise NotFollowed(run.gap[0] if run.gap else "its result is not known")
    if (
        type(result) is Unknown
        and kind
        and kind.kind == "name"
        and _may_be_dictionary(run, kind.name)
    ):
        raise NotFollowed("its result is not known")
    is_constant = type(result) is not Unknown and class_of(result) in ("Nil", "Boolean")
    what = f"`{spell(result)}`" if is_constant else f"a value of type `{kind}`"
    if type(result) is Instance or (kind and kind.name in ("Array", "Set")):
        what += ", whose internals the runtime takes for fields"
    raise NoDictionary(f"it answers {what}")


def _may_be_dictionary(run: Run, name: str) -> bool:
    return name in ("Collection", "Value") or run.lineage(name)[-1] != "ProtoObject"


def _stored(stored: Field) -> Unknown:
    name, evidence = stored.name, types.literal_type(stored.default)
    value = Unknown(None, ("stored", name), frozenset({name}), name, stored.may_be_absent)
    if stored.meaning and stored.known and stored.meaning.name != "Dynamic":
        nil_too = [types.NIL] if evidence == types.NIL else []
        value.type, value.declared = types.union([stored.meaning, *nil_too]), True
    elif evidence and evidence != types.NIL:
        value.type, value.assumed = types.named(types.class_name(evidence) or "Object"), True
    return value


def first_stage(version: int, fields: tuple[Field, ...], complete: bool) -> Stage:
    """Stored data of one version."""
    rest = None if complete else Unknown(None, "unrecorded", frozenset({"unrecorded"}))
    data = Dict({symbol(each.name): _stored(each) for each in fields}, rest)
    return Stage(version - 1, [State(data, {}, {})])


def advance(classes: Classes, found: Class, before: Stage, step: int, hook: MethodNode) -> Stage:
    stage, fuel = Stage(step), FUEL
    try:
        for state in before.states:
            for run in every_path(partial(Run, classes, found.path)):
                run.facts, run.fuel = state.facts.copy(), fuel
                _follow_path(run, found, hook, state, stage)
                fuel = run.fuel
        if len(stage.states) > _MERGE_ABOVE:
            stage.states = _merged(stage.states, step)
    except OutOfBounds as error:
        stage.states, stage.gap = [], Gap(str(error), step)
        stage.abandoned.append({})
    return stage


def _follow_path(run: Run, found: Class, hook: MethodNode, state: State, stage: Stage) -> None:
    try:
        result = judge_result(run, run_hook(run, found, hook, state.data))
        run.sees_all_keys |= not result.is_state
        stage.states.append(_after(run, state, result, stage.step))
    except Raised as error:
        doubtful, explained = state.doubtful or run.doubtful, state.discarded or bool(run.discarded)
        failure = Failure(error.with_traceback(None), run.site, doubtful, explained, run.facts)
        stage.failures.append(failure)
    except OutOfBounds:
        raise
    except NotFollowed as error:
        stage.abandoned.append(run.facts)
        run.unchecked(str(error))
    if run.gap and not stage.gap:
        stage.gap = Gap(run.gap[0], stage.step, run.gap[1])
    stage.keys_read |= run.keys_read
    stage.keys_touched |= run.keys_touched
    stage.sees_all_keys |= run.sees_all_keys
    for node in run.discarded:
        stage.discarded[node.start] = node


def _after(run: Run, state: State, result: Dict, step: int) -> State:
    old, items = state.data.items, result.items
    written = [key for key, value in items.items() if old.get(key) is not value]
    written = [key for key in written if not _is_put_back(run, old.get(key), items[key])]
    carried = {origin for key in written for origin in origins_of(items[key]) if origin != str(key)}
    if run.chosen:
        result = result.with_items(_as_learnt(run, items))
    return State(
        result,
        run.facts,
        state.writers | dict.fromkeys([*written, *(old.keys() - items.keys())], step),
        state.read | run.read,
        state.removed | run.removed,
        state.doubtful or run.doubtful,
        state.discarded or bool(run.discarded),
        state.carried | carried,
    )


def _is_put_back(run: Run, old: Value, new: Value) -> bool:
    """Whether it is the same value, of which the path has only learnt more."""
    if type(old) is not Unknown:
        return False
    return bool(old.term == new.term if type(new) is Unknown else run.resolve(old) == new)


def _as_learnt(run: Run, items: dict[Value, Value]) -> dict[Value, Value]:
    learnt = items.copy()
    for key, value in items.items():
        if type(value) is Unknown and value.term in run.questioned:
            present = run.facts.get(("present", value.term)) if value.optional else None
            if present is False:
                del learnt[key]
            else:
                learnt[key] = run.resolve(replace(value, optional=False) if present else value)
    return learnt


def _merged(states: list[State], step: int) -> list[State]:
    """Joins the states that differ only in values, so that branches do not multiply by step."""
    groups: dict[object, list[State]] = {}
    for state in states:
        items = state.data.items.items()
        handled = state.read | state.removed
        layout = frozenset(
            (key, value.optional, value.stored not in handled and value.stored)
            if type(value) is Unknown and (value.optional or value.stored not in (None, *handled))
            else key
            for key, value in items
        )
        history = (state.read, state.removed, state.doubtful, state.discarded)
        groups.setdefault((layout, state.data.rest, state.data.absent, history), []).append(state)
    if len(groups) > _MOST_STATES:
        raise OutOfBounds(f"its data takes more than {_MOST_STATES} forms")
    return [_joined(group, step) for group in groups.values()]


def _joined(group: list[State], step: int) -> State:
    first = group[0]
    facts = {}
    for key in {key for state in group for key in state.facts}:
        if all(key in state.facts and state.facts[key] == first.facts.get(key) for state in group):
            facts[key] = first.facts[key]
        if key[0] == "subject" and len(group) > 1:
            facts[key] = "forgotten"  # no later choice about this field is trusted
    items = {}
    for key, value in first.data.items.items():
        values = [state.data.items[key] for state in group]
        if any(other is not value and other != value for other in values):
            kind = common_type([*map(sure_type, values)])
            value = entangled(derived(kind, f"step {step}", key, *values))
            value.optional = any(map(is_optional, values))
        items[key] = value
    writers = {key: by for state in group for key, by in state.writers.items()}
    carried = first.carried.union(*(state.carried for state in group))
    data = first.data.with_items(items)
    return first._replace(data=data, facts=facts, writers=writers, carried=carried)
