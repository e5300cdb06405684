"""Whether stored values are of the types that their fields declare."""

from functools import lru_cache

from btshape.chain.values import NIL, Symbol, Unknown, Value, class_of, symbol
from btshape.shapes import stdlib
from btshape.shapes.classes import Class, Classes
from btshape.shapes.types import members, named, overlaps
from btshape.syntax.nodes import Type


class Fitting:
    """Judges a value by its class alone, and only where that is certain. `nil` always fits."""

    def __init__(self, classes: Classes, found: Class) -> None:
        self.classes, self.near = classes, found.path
        self.types = {
            symbol(field.name): field.meaning
            for field in classes.shape(found).fields.values()
            if field.meaning and all(map(self._is_known, members(field.meaning)))
        }
        self._contradicts = lru_cache(maxsize=1024)(self._work_out)

    def misfits(self, fields: dict[Value, Value]) -> list[str]:
        return [
            str(key)
            for key in self.types
            if (value := fields.get(key, NIL)) is not NIL
            and type(value) is not Unknown
            and self._contradicts(key, class_of(value), value if type(value) is Symbol else None)
        ]

    def _work_out(self, key: Symbol, name: str, atom: Symbol | None) -> bool:
        actual = Type("symbol", str(atom)) if name == "Symbol" else named(name)
        return self._is_known(actual) and not any(
            # With no type arguments on either side, only the classes are compared.
            overlaps(member, actual, lambda each: self.classes.lineage(each, self.near))
            for member in (each._replace(arguments=()) for each in members(self.types[key]))
        )

    def _is_known(self, member: Type) -> bool:
        """A protocol, a type parameter or a class out of sight may admit anything."""
        if member.kind != "name" or member.name in stdlib.SUPERCLASS:
            return member.kind in ("name", "symbol")
        found = self.classes.find(member.name, self.near)
        return found is not None and not self.classes.shape(found).missing_ancestor
