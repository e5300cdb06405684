"""The accessors and constructors that the compiler generates for a Value."""

from collections.abc import Callable

from btshape.evaluator.misfits import wanted_type
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import derived, is_known
from btshape.evaluator.values import (
    NIL,
    Dict,
    Elements,
    Instance,
    Unknown,
    Value,
    sure_type,
    symbol,
)
from btshape.shapes import stdlib
from btshape.shapes.classes import Class
from btshape.shapes.model import Field
from btshape.shapes.naming import constructor_selector, wither
from btshape.shapes.types import admits
from btshape.syntax.nodes import Type


def value_class(run: Run, receiver: Value | None) -> Class | None:
    """The class of one of the project's Values."""
    kind = receiver.type if type(receiver) is Unknown else None
    name = kind.name if kind and is_project_class(kind) else None
    if type(receiver) is Instance and receiver.class_name not in stdlib.SUPERCLASS:
        name = receiver.class_name
    found = run.classes.find(name, run.near) if name else None
    return found if found and run.classes.shape(found).is_value else None


def is_project_class(kind: Type) -> bool:
    return kind.kind == "name" and kind.name not in stdlib.SUPERCLASS


def read_field(run: Run, receiver: Value | None, name: str) -> Value | None:
    """None if the receiver is no Value with such a field."""
    if type(receiver) is Instance:
        return receiver.fields.items.get(symbol(name))
    if type(receiver) is not Unknown:
        return None
    found = value_class(run, run.resolve(receiver))
    field = run.classes.shape(found).fields.get(name) if found else None
    if found is None or field is None:
        return None
    run.value_fields_read.add((found, name))
    return run.resolve(derived(wanted_type(field), name, receiver))


def accessor(
    run: Run, receiver: Instance | Unknown, found: Class, selector: str, arguments: Elements
) -> Value | None:
    if not arguments:
        return read_field(run, receiver, selector)
    fields = run.classes.shape(found).fields.values()
    field = next(field for field in fields if selector == wither(field.name))
    if type(receiver) is Instance:
        items = {**receiver.fields.items, symbol(field.name): arguments[0]}
        return Instance(receiver.class_name, Dict(items))
    run.weigh(*arguments)
    _require_fit(run, field, arguments[0], always=True)
    return derived(receiver.type, selector, receiver, *arguments)


def _require_fit(run: Run, field: Field, value: Value, always: bool = False) -> None:
    """Later reads of the field trust its annotation. A known value is judged where it arrives."""
    wanted = wanted_type(field)
    if wanted is None or (not always and is_known(value)):
        return
    actual = sure_type(run.resolve(value))
    if actual is None or not admits(wanted, actual, run.lineage):
        run.unchecked(f"whether `{field.name}` of `{field.owner}` gets a `{wanted}` is not known")


def constructor(
    run: Run,
    found: Class,
    selector: str,
    arguments: Elements,
    default_value: Callable[[Run, Class, Field], Value],
) -> Instance | None:
    """None if the message is no generated constructor, or its result is not sure."""
    shape = run.classes.shape(found)
    if not shape.is_value or not shape.complete or shape.abstract or shape.native:
        return None
    given = _given_fields(run, found, selector, arguments)
    if given is None:
        return None
    run.use(*given.values())
    fields: dict[Value, Value] = {}
    for field in shape.fields.values():
        key = symbol(field.name)
        if key in given:
            fields[key] = given[key]
            _require_fit(run, field, given[key])
        elif field.default:
            fields[key] = default_value(run, found, field)
        else:
            fields[key] = NIL
            if field.default is None and field.type:
                run.unchecked(f"`{found.name} {selector}` is not given `#{field.name}`")
    if not given.keys() <= fields.keys():
        return None
    return Instance(found.name, Dict(fields))


def _given_fields(
    run: Run, found: Class, selector: str, arguments: Elements
) -> dict[Value, Value] | None:
    own = found.own_field_names
    if selector == constructor_selector(own):
        return dict(zip(map(symbol, own), arguments, strict=True))
    if selector == "new":
        return {}
    if selector == "new:" and type(given := arguments[0]) is Dict and not given.rest:
        run.weigh(given)
        return {key: item for key, item in given.items.items() if run.is_present(item)}
    return None
