"""The accessors and constructors that the compiler generates for a Value."""

from collections.abc import Callable

from btshape.evaluator.messages.table import TABLE
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import derived
from btshape.evaluator.values import NIL, Dict, Elements, Instance, Unknown, Value, symbol
from btshape.shapes import stdlib
from btshape.shapes.classes import Class
from btshape.shapes.model import Field
from btshape.shapes.naming import constructor_selector, wither
from btshape.shapes.types import members
from btshape.syntax.nodes import Type


def accessor(
    run: Run, receiver: Instance | Unknown, selector: str, arguments: Elements
) -> Value | None:
    """None if the message is no generated accessor."""
    if isinstance(receiver, Instance):
        return _access(run, receiver, receiver.class_name, selector, arguments)
    if receiver.type is None or not any(map(_is_project_class, members(receiver.type))):
        return None
    narrowed = receiver if selector in TABLE["Object"] else run.narrow(receiver)
    if type(narrowed) is not Unknown or narrowed.type is None:
        return None
    return _access(run, narrowed, narrowed.type.name, selector, arguments)


def _is_project_class(kind: Type) -> bool:
    return kind.kind == "name" and kind.name not in stdlib.SUPERCLASS


def _access(
    run: Run, receiver: Instance | Unknown, class_name: str, selector: str, arguments: Elements
) -> Value | None:
    found = run.classes.find(class_name, run.near)
    if found is None or not (shape := run.classes.shape(found)).is_value:
        return None
    if any(holder.method(selector, False) for holder in run.classes.ancestry(found)):
        return run.opaque(f"`{selector}` cannot be followed", receiver, *arguments)
    for field in shape.fields.values():
        key = symbol(field.name)
        if selector == field.name:
            if isinstance(receiver, Unknown):
                return derived(field.meaning, selector, receiver)
            return receiver.fields.items.get(key)
        if selector == wither(field.name):
            if isinstance(receiver, Unknown):
                return derived(receiver.type, selector, receiver, *arguments)
            return Instance(class_name, Dict({**receiver.fields.items, key: arguments[0]}))
    return None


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
