"""Whether stored values are of the types that their fields declare."""

from typing import NamedTuple

from btshape.evaluator.values import NIL, Dict, Float, Symbol, Unknown, Value, symbol, type_of
from btshape.shapes import stdlib
from btshape.shapes.classes import Class, Classes
from btshape.shapes.types import members, overlaps
from btshape.syntax.nodes import Type

# If one of these fits, so does every value of its Python type.
_SAMPLES: tuple[Value, ...] = (0, Float(), "", b"", (), Dict({}), symbol("\0"))


class _TypedField(NamedTuple):
    key: Symbol
    allowed: list[Type]
    always_fitting: set[type]  # the Python types that need no closer look


class FieldTypes:
    """Judges a value by its class alone, and only where that is certain. `nil` always fits."""

    def __init__(self, classes: Classes, found: Class) -> None:
        self._classes = classes
        self._near = found.path
        self._fields: list[_TypedField] = []
        for field in classes.shape(found).fields.values():
            if field.meaning and all(map(self._is_known, members(field.meaning))):
                allowed = [member._replace(arguments=()) for member in members(field.meaning)]
                fitting: set[type] = {type(each) for each in _SAMPLES if self._fits(each, allowed)}
                self._fields.append(_TypedField(symbol(field.name), allowed, fitting | {Unknown}))

    def misfits(self, fields: dict[Value, Value]) -> list[str]:
        names = []
        for key, allowed, always_fitting in self._fields:
            value = fields.get(key, NIL)
            if type(value) not in always_fitting and not self._fits(value, allowed):
                names.append(str(key))
        return names

    def _fits(self, value: Value, allowed: list[Type]) -> bool:
        actual = type_of(value)
        if value is NIL or actual is None or not self._is_known(actual):
            return True
        if type(value) is bytes:
            # A String is a Binary, but bytes without the tag are no String.
            allowed = [member for member in allowed if member.name != "String"]
        return any(
            overlaps(member, actual, lambda name: self._classes.lineage(name, self._near))
            for member in allowed
        )

    def _is_known(self, member: Type) -> bool:
        """A protocol, a type parameter or a class out of sight may admit anything."""
        if member.kind != "name" or member.name in stdlib.SUPERCLASS:
            return member.kind in ("name", "symbol")
        found = self._classes.find(member.name, self._near)
        return found is not None and not self._classes.shape(found).missing_ancestor
