"""The last part of every migration: fitting the data to the current shape."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from btshape.evaluator.errors import Raised
from btshape.evaluator.values import NIL, Dict, Value, symbol
from btshape.shapes import types
from btshape.shapes.model import Field, Shape


class Reconciled(NamedTuple):
    fields: Dict
    defaulted: list[str]
    dropped: list[Value]


class WhenAbsent(Enum):
    """What reconcile does about a field that the data lacks."""

    STAYS_ABSENT = auto()
    GETS_DEFAULT = auto()
    GETS_NIL = auto()
    FAILS = auto()


def when_absent(shape: Shape, field: Field) -> WhenAbsent:
    if field.late:
        return WhenAbsent.STAYS_ABSENT
    if field.default is not None:
        return WhenAbsent.GETS_DEFAULT
    if shape.typed:
        return WhenAbsent.FAILS
    return WhenAbsent.GETS_NIL


def reconcile(shape: Shape, data: Dict, default_value: Callable[[Field], Value]) -> Reconciled:
    items = data.items
    fields: dict[Value, Value] = {}
    defaulted: list[str] = []
    with_default: list[tuple[Value, Field]] = []
    for name, field in shape.fields.items():
        key = symbol(name)
        if key in items:
            fields[key] = items[key]
            continue
        outcome = when_absent(shape, field)
        if outcome is WhenAbsent.GETS_DEFAULT:
            with_default.append((key, field))
        elif outcome is WhenAbsent.STAYS_ABSENT:
            continue
        elif outcome is WhenAbsent.FAILS:
            raise Raised(f"reconcile fails: `{shape.name}` is typed and `{name}` has no default")
        fields[key] = NIL
        defaulted.append(name)
    try:
        if with_default:
            fields |= {key: default_value(field) for key, field in with_default}
    except Raised as error:
        # One default that raises loses all of them.
        if shape.typed:
            raise Raised(f"reconcile fails: a default raises ({error.reason})") from None
    return Reconciled(Dict(fields), defaulted, [key for key in items if key not in fields])


def unset_outcome(shape: Shape, field: Field, lineage: types.Lineage) -> WhenAbsent | None:
    """FAILS or GETS_NIL if data that lacks the field is a fault."""
    if not field.known:
        return None
    outcome = when_absent(shape, field)
    if outcome is WhenAbsent.FAILS:
        return outcome
    if outcome is WhenAbsent.GETS_NIL and not types.admits(field.meaning, types.NIL, lineage):
        return outcome
    return None
