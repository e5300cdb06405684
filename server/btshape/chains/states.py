"""The data on one path between two steps: as stored, after a hook, and merged with others."""

from collections.abc import Hashable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from btshape.evaluator.errors import OutOfBounds
from btshape.evaluator.facts import Facts, common_facts
from btshape.evaluator.origins import Identity, IdentityKind, from_field
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import derived, entangled, origins_of
from btshape.evaluator.values import (
    Dict,
    Unknown,
    Value,
    common_type,
    is_optional,
    sure_type,
    symbol,
)
from btshape.shapes import types
from btshape.shapes.model import Field

_MOST_FORMS = 32


class State(NamedTuple):
    """Never modified, nor is anything in it: a run starts from a copy of the facts."""

    data: Dict
    facts: Facts
    writers: dict[Value, int]  # the step that last wrote or dropped each key
    fields_read: frozenset[str] = frozenset()
    fields_removed: frozenset[str] = frozenset()
    fields_carried: frozenset[str] = frozenset()  # those that went into another key
    doubtful: bool = False
    has_discarded: bool = False  # an update was thrown away, which explains what follows


def stored_state(fields: tuple[Field, ...], complete: bool) -> State:
    rest = None
    if not complete:
        rest = Unknown(None, Identity(IdentityKind.UNRECORDED), from_field("unrecorded"))
    data = Dict({symbol(field.name): stored_value(field) for field in fields}, rest)
    return State(data, Facts.empty(), {})


def stored_identity(name: str) -> Identity:
    return Identity(IdentityKind.STORED, name)


@lru_cache(maxsize=1024)  # a class shares most fields with its other versions and its family
def stored_value(field: Field) -> Unknown:
    name = field.name
    value = Unknown(None, stored_identity(name), from_field(name), name, field.may_be_absent)
    default_type = types.literal_type(field.default)
    if field.meaning and field.known and field.meaning.name != "Dynamic":
        value.type = field.meaning
        if default_type == types.NIL:
            value.type = types.union([field.meaning, types.NIL])
        elif field.meaning.kind == "union":
            value.type = types.union([field.meaning])  # without repeated members
        value.declared = True
    elif default_type and default_type != types.NIL:
        value.type = types.named(types.class_name(default_type) or "Object")
        value.assumed = True
    return value


def state_after(run: Run, before: State, result: Dict, step: int) -> State:
    """The run has taken the data through the step's hook, which answered `result`."""
    old = before.data.items
    new = result.items
    changed = [key for key, value in new.items() if old.get(key) is not value]
    written = [key for key in changed if not _is_put_back(run, old.get(key), new[key])]
    dropped = old.keys() - new.keys()
    carried = {name for key in written for name in origins_of(new[key]).fields if name != str(key)}
    if run.choices_made:
        result = result.with_items(_as_learnt(run, new))
    return State(
        data=result,
        facts=run.facts,
        writers=before.writers | dict.fromkeys([*written, *dropped], step),
        fields_read=before.fields_read | run.fields_read,
        fields_removed=before.fields_removed | run.fields_removed,
        fields_carried=before.fields_carried | carried,
        doubtful=before.doubtful or run.doubtful,
        has_discarded=before.has_discarded or bool(run.discarded_updates),
    )


def _is_put_back(run: Run, old: Value | None, new: Value) -> bool:
    """Whether it is the same value, of which the path has only learnt more."""
    if type(old) is not Unknown:
        return False
    if type(new) is Unknown:
        return old.identity == new.identity
    return run.resolve(old) == new


def _as_learnt(run: Run, items: dict[Value, Value]) -> dict[Value, Value]:
    learnt = items.copy()
    for key, value in items.items():
        if type(value) is not Unknown or value.identity not in run.questioned:
            continue
        if not value.optional or value.identity not in run.facts.present:
            learnt[key] = run.resolve(value)
        elif run.facts.present[value.identity]:
            learnt[key] = run.resolve(replace(value, optional=False))
        else:
            del learnt[key]
    return learnt


def merge_states(states: list[State], step: int) -> list[State]:
    """Joins the states that differ only in values, so that branches do not multiply by step."""
    groups: dict[Hashable, list[State]] = {}
    for state in states:
        groups.setdefault(_form(state), []).append(state)
    if len(groups) > _MOST_FORMS:
        raise OutOfBounds(f"its data takes more than {_MOST_FORMS} forms")
    return [_merged(group, step) for group in groups.values()]


def _form(state: State) -> Hashable:
    """All that merging must not blur."""
    handled = state.fields_read | state.fields_removed
    optional_keys = []  # each with whether it holds a stored value
    unhandled_values = []  # stored values that may yet be lost, and where they are
    for key, value in state.data.items.items():
        if type(value) is Unknown:
            if value.optional:
                optional_keys.append((key, value.stored is not None))
            if value.stored and value.stored not in handled:
                unhandled_values.append((key, value.stored))
    return (
        frozenset(state.data.items),
        frozenset(optional_keys),
        frozenset(unhandled_values),
        state.data.rest,
        state.data.absent,
        state.fields_read,
        state.fields_removed,
        state.doubtful,
        state.has_discarded,
    )


def _merged(group: list[State], step: int) -> State:
    first = group[0]
    if len(group) == 1:
        return first
    items = first.data.items.copy()
    for key, value in first.data.items.items():
        values = [state.data.items[key] for state in group]
        if any(other is not value and other != value for other in values):
            kind = common_type([*map(sure_type, values)])
            any_of_them = entangled(derived(kind, f"step {step}", key, *values))
            any_of_them.optional = any(map(is_optional, values))
            items[key] = any_of_them
    return first._replace(
        data=first.data.with_items(items),
        facts=common_facts([state.facts for state in group]),
        writers={key: writer for state in group for key, writer in state.writers.items()},
        fields_carried=frozenset(name for state in group for name in state.fields_carried),
    )
