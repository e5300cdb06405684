"""Takes everything that data of one version may be through a hook, along every path."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

from btshape.chain.interpreter import run_hook
from btshape.chain.messages.dictionaries import as_dictionary
from btshape.chain.run import Raised, Run, every_path
from btshape.chain.values import (
    ENTANGLED,
    Dict,
    Instance,
    NotFollowed,
    Unknown,
    Value,
    class_of,
    parts,
    roots_of,
    spell,
    symbol,
    type_of,
)
from btshape.shapes import types
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Field
from btshape.syntax.nodes import MethodNode, Node

_MERGE_ABOVE = 4
_MOST_STATES = 32
_STAGE_FUEL = 30_000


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
    facts: dict[tuple[str, object], Any]
    writers: dict[Value, int]  # the step that last wrote or dropped each key
    read: frozenset[str] = frozenset()
    removed: frozenset[str] = frozenset()
    doubtful: bool = False
    discarded: bool = False  # an update was thrown away, which explains what follows


class Failure(NamedTuple):
    error: Raised
    site: Node | None
    doubtful: bool
    explained: bool  # by a discarded update
    maybe: bool  # the missing key is there on other paths


@dataclass(eq=False)
class Stage:
    """What comes out of one step."""

    step: int
    states: list[State] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    discarded: dict[int, Node] = field(default_factory=dict)
    keys_read: set[Value] = field(default_factory=set)
    gap: Gap | None = None
    lost_track: bool = False  # some path could not be followed to its end
    # The next stage stays valid while the hook's tree is the same object, so that a keystroke
    # does not run the steps before the one being edited.
    following: tuple[object, Stage] | None = None


def judge_result(run: Run, result: Value) -> Dict:
    """The Dictionary that a hook answers."""
    result = run.narrow(result)
    dictionary = as_dictionary(run, result)
    if dictionary is not None:
        return dictionary
    kind = type_of(result)
    if type(result) is Unknown and (result.assumed or not kind or not types.class_name(kind)):
        raise NotFollowed(run.gap[0] if run.gap else "its result is not known")
    if type(result) is Unknown and kind and kind.name in ("Collection", "Value"):
        raise NotFollowed("its result is not known")
    is_constant = type(result) is not Unknown and class_of(result) in ("Nil", "Boolean")
    what = f"`{spell(result)}`" if is_constant else f"a value of type `{kind}`"
    if type(result) is Instance or (kind and kind.name in ("Array", "Set")):
        what += ", whose internals the runtime takes for fields"
    raise NoDictionary(f"it answers {what}")


def _stored(stored: Field) -> Unknown:
    name, evidence = stored.name, types.literal_type(stored.default)
    value = Unknown(None, ("stored", name), frozenset({name}), name, stored.may_be_absent)
    if stored.meaning and stored.known and stored.meaning.name != "Dynamic":
        nil_too = [types.NIL] if evidence == types.NIL else []
        value.type, value.declared = types.union([stored.meaning, *nil_too]), True
    elif evidence and evidence != types.NIL:
        value.type, value.assumed = types.named(types.class_name(evidence) or "Object"), True
    return value


@lru_cache(maxsize=1024)
def first_stage(owner: str, version: int, fields: tuple[Field, ...], complete: bool) -> Stage:
    """Stored data of one version. `owner` keeps the remembered stages of two classes apart."""
    rest = None if complete else Unknown(None, "unrecorded", frozenset({"unrecorded"}))
    data = Dict({symbol(each.name): _stored(each) for each in fields}, rest)
    return Stage(version - 1, [State(data, {}, {})])


def advance(classes: Classes, found: Class, before: Stage, step: int, hook: MethodNode) -> Stage:
    if before.following and before.following[0] is hook:
        return before.following[1]
    stage = Stage(step)
    fuel, reusable = _STAGE_FUEL, True
    try:
        for state in before.states:
            for run in every_path(partial(Run, classes, found.path)):
                run.facts, run.fuel = state.facts.copy(), min(run.fuel, fuel)
                fuel -= run.fuel
                _follow_path(run, found, hook, state, stage)
                fuel += run.fuel
                reusable = reusable and not run.consulted_project
                if fuel <= 0:
                    raise NotFollowed("it takes too many steps to follow")
        if len(stage.states) > _MERGE_ABOVE:
            stage.states = _merged(stage.states, step)
    except NotFollowed as error:
        stage = Stage(step, gap=Gap(str(error), step), lost_track=True)
    before.following = (hook, stage) if reusable else None
    return stage


def _follow_path(run: Run, found: Class, hook: MethodNode, state: State, stage: Stage) -> None:
    try:
        result = judge_result(run, run_hook(run, found, hook, state.data))
        stage.states.append(_after(run, state, result, stage.step))
    except Raised as error:
        maybe = error.key in state.data.items or bool(state.facts)
        doubtful, explained = state.doubtful or run.doubtful, state.discarded or bool(run.discarded)
        stage.failures.append(Failure(error, run.site, doubtful, explained, maybe))
    except NotFollowed as error:
        stage.lost_track = True
        run.unchecked(str(error))
    if run.gap and not stage.gap:
        stage.gap = Gap(run.gap[0], stage.step, run.gap[1])
    stage.keys_read |= run.keys_read
    for node in run.discarded:
        stage.discarded[node.start] = node


def _after(run: Run, state: State, result: Dict, step: int) -> State:
    old, items = state.data.items, result.items
    written = [key for key, value in items.items() if old.get(key) is not value]
    for key in written:
        if type(items[key]) is not Unknown:
            for _ in parts(items[key]):
                run.spend()
    changed = [*written, *(old.keys() - items.keys())]
    if run.chosen:
        present = {
            key: run.facts.get(("present", getattr(v, "term", None))) for key, v in items.items()
        }
        items = {
            key: run.resolve(replace(value, optional=False) if present[key] else value)
            for key, value in items.items()
            if present[key] is not False
        }
    return State(
        result.with_items(items),
        run.facts,
        state.writers | dict.fromkeys(changed, step),
        state.read | run.read,
        state.removed | run.removed,
        state.doubtful or run.doubtful,
        state.discarded or bool(run.discarded),
    )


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
        groups.setdefault((layout, state.data.rest, state.data.absent, *state[3:]), []).append(
            state
        )
    if len(groups) > _MOST_STATES:
        raise NotFollowed(f"its data takes more than {_MOST_STATES} forms")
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
            kinds = [None if getattr(each, "assumed", False) else type_of(each) for each in values]
            kind = types.union([each for each in kinds if each]) if all(kinds) else None
            roots = roots_of(*values) | {ENTANGLED}
            optional = any(getattr(each, "optional", False) for each in values)
            value = Unknown(kind, hash((step, key, tuple(values))), roots, optional=optional)
        items[key] = value
    writers = {key: by for state in group for key, by in state.writers.items()}
    return first._replace(data=first.data.with_items(items), facts=facts, writers=writers)
