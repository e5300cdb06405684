"""Finds the part of a value that its declared type does not admit."""

from collections.abc import Iterator
from typing import NamedTuple

from btshape.evaluator.spelling import spell
from btshape.evaluator.values import (
    NIL,
    Dict,
    Instance,
    Unknown,
    Value,
    class_of,
    elements_of,
    symbol,
    type_of,
)
from btshape.shapes import types
from btshape.shapes.classes import Classes
from btshape.shapes.model import Field
from btshape.syntax.nodes import Type


class Misfit(NamedTuple):
    value: Value
    wanted: Type
    place: str  # such as "an element of ", or nothing for the value itself

    def describe(self, field: str) -> str:
        return f"{self.place}`{field}` is `{spell(self.value)}` where `{self.wanted}` is declared"


def wanted_type(field: Field) -> Type | None:
    """A field that starts as nil admits it, whatever the annotation says."""
    if field.meaning is None or not field.known or types.says_nothing(field.meaning):
        return None
    if types.literal_type(field.default) == types.NIL:
        return types.union([field.meaning, types.NIL])
    return field.meaning


def first_misfit(classes: Classes, near: str, value: Value, wanted: Type | None) -> Misfit | None:
    """Passes over what is of no known type, and over classes whose ancestors are not known."""

    def lineage(name: str) -> list[str]:
        return [*classes.lineage(name, near)]

    actual = type_of(value, depth=2)
    if wanted is None or actual is None or types.says_nothing(wanted):
        return None
    names = map(types.class_name, (*types.members(wanted), *types.members(actual)))
    if any(name and lineage(name)[-1] != "ProtoObject" for name in names):
        return None
    fitting = [each for each in types.members(wanted) if types.admits(each, actual, lineage)]
    if not fitting:
        return None if types.admits(wanted, actual, lineage) else Misfit(value, wanted, "")
    if len(fitting) > 1:
        return None
    for part in _parts(classes, near, value, fitting[0]):
        if inner := first_misfit(classes, near, part.value, part.wanted):
            return inner._replace(place=inner.place + part.place)
    return None


def _parts(classes: Classes, near: str, value: Value, kind: Type) -> Iterator[Misfit]:
    """Each with the type that it should have."""
    if type(value) is Unknown:
        return
    arguments = kind.arguments if kind.kind == "name" else ()
    if type(value) is Instance and (found := classes.find(value.class_name, near)):
        for name, field in classes.shape(found).fields.items():
            part = value.fields.items.get(symbol(name), NIL)
            is_unset = part is NIL and field.default is None
            if not is_unset and (wanted := wanted_type(field)):
                yield Misfit(part, wanted, f"`{name}` in ")
    elif type(value) is Dict and len(arguments) == 2:
        for key, item in value.items.items():
            yield Misfit(key, arguments[0], "a key of ")
            yield Misfit(item, arguments[1], "a value of ")
    elif len(arguments) == 1 and class_of(value) != "Tuple":
        for element in elements_of(value) or ():
            yield Misfit(element, arguments[0], "an element of ")
