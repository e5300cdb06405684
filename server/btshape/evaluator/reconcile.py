"""The last stage of every migration: fitting the data to the current shape."""

from collections.abc import Callable
from typing import NamedTuple

from btshape.evaluator.run import Raised
from btshape.evaluator.values import NIL, Dict, Value, symbol
from btshape.shapes.model import Field, Shape


class Reconciled(NamedTuple):
    fields: Dict
    defaulted: list[str]
    dropped: list[Value]


def when_absent(shape: Shape, field: Field) -> str:
    """What reconcile does about a field that the data lacks: absent, default, fail or nil."""
    if field.late:
        return "absent"
    return "default" if field.default is not None else "fail" if shape.typed else "nil"


def reconcile(shape: Shape, data: Dict, default_value: Callable[[Field], Value]) -> Reconciled:
    items = data.items
    fields: dict[Value, Value] = {}
    defaulted, wanted = [], []
    for name, field in shape.fields.items():
        key = symbol(name)
        if key in items:
            fields[key] = items[key]
            continue
        outcome = when_absent(shape, field)
        if outcome == "fail":
            raise Raised(f"reconcile fails: `{shape.name}` is typed and `{name}` has no default")
        if outcome != "absent":
            fields[key] = NIL
            defaulted.append(name)
        if outcome == "default":
            wanted.append((key, field))
    try:
        if wanted:
            fields |= {key: default_value(field) for key, field in wanted}
    except Raised as error:
        # One default that raises loses all of them.
        if shape.typed:
            raise Raised(f"reconcile fails: a default raises ({error.reason})") from None
    return Reconciled(Dict(fields), defaulted, [key for key in items if key not in fields])
