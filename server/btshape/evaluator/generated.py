"""The accessors and constructors that the compiler generates for a Value."""

from collections.abc import Callable

from btshape.evaluator.messages.table import TABLE
from btshape.evaluator.run import Run
from btshape.evaluator.values import NIL, Dict, Instance, Unknown, Value, derived, symbol
from btshape.shapes import stdlib
from btshape.shapes.classes import Class
from btshape.shapes.model import Field
from btshape.shapes.naming import constructor_selector, wither
from btshape.shapes.types import members


def accessor(
    run: Run, receiver: Instance | Unknown, selector: str, arguments: tuple[Value, ...]
) -> Value:
    if isinstance(receiver, Instance):
        name = receiver.class_name
    else:
        kinds = members(receiver.type) if receiver.type else ()
        if all(kind.kind != "name" or kind.name in stdlib.SUPERCLASS for kind in kinds):
            return NotImplemented
        receiver = run.narrow(receiver) if selector not in TABLE["Object"] else receiver
        if type(receiver) is not Unknown or not receiver.type:
            return NotImplemented
        name = receiver.type.name
    found = run.classes.find(name, run.near)
    if found is None or not (shape := run.classes.shape(found)).is_value:
        return NotImplemented
    if any(holder.method(selector, False) for holder in run.classes.ancestry(found)):
        return run.opaque(f"`{selector}` cannot be followed", receiver, *arguments)
    for field in shape.fields.values():
        key = symbol(field.name)
        if selector == field.name:
            if isinstance(receiver, Unknown):
                return derived(field.meaning, selector, receiver)
            return receiver.fields.items.get(key, NotImplemented)
        if selector == wither(field.name):
            if isinstance(receiver, Unknown):
                return derived(receiver.type, selector, receiver, *arguments)
            return Instance(name, Dict({**receiver.fields.items, key: arguments[0]}))
    return NotImplemented


def constructor(
    run: Run,
    found: Class,
    selector: str,
    arguments: tuple[Value, ...],
    default_value: Callable[[Run, Class, Field], Value],
) -> Value:
    shape = run.classes.shape(found)
    if not shape.is_value or not shape.complete or shape.abstract or shape.native:
        return NotImplemented
    own = found.own_field_names
    if selector == constructor_selector(own):
        given = dict(zip(map(symbol, own), arguments, strict=True))
    elif selector == "new":
        given = {}
    elif selector == "new:" and type(arguments[0]) is Dict and not arguments[0].rest:
        run.weigh(arguments[0])
        given = {key: item for key, item in arguments[0].items.items() if run.is_present(item)}
    else:
        return NotImplemented
    run.use(*given.values())
    fields = {}
    for field in shape.fields.values():
        key = symbol(field.name)
        if key not in given and field.default is None and field.type:
            run.unchecked(f"`{found.name} {selector}` is not given `#{field.name}`")
        fields[key] = (
            given[key]
            if key in given
            else default_value(run, found, field)
            if field.default
            else NIL
        )
    if not given.keys() <= fields.keys():
        return NotImplemented
    return Instance(found.name, Dict(fields))
