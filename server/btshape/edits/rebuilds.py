"""Source that rebuilds the Values in a value, wherever its kinds say that they sit."""

from collections.abc import Callable, Collection
from itertools import count
from typing import NamedTuple

from btshape.inference.holders import values_in, values_it_may_be
from btshape.inference.kinds import Form, Kind, Kinds, instance_of, join, without_nil
from btshape.inference.serialising import UPGRADE
from btshape.shapes.classes import Class, Classes

_MAPPED_BY = {
    **dict.fromkeys(("List", "Array", "Set", "Collection", "Dictionary"), "collect:"),
    "Result": "map:",
}
_LONGEST = 3000  # as for a field that is put into itself, where nobody could read the result


class CannotRebuild(Exception):
    """As in a kind of collection that cannot be mapped, or a package that cannot see the class."""


def own_upgrader(found: Class, operand: str) -> str:
    return f"{found.name} {UPGRADE} {operand}"


class Rebuilder(NamedTuple):
    classes: Classes
    outdated: Collection[Class]  # those that have changed, and those that hold one
    near: str = ""  # the file that the source is for
    call: Callable[[Class, str], str] = own_upgrader
    taken: frozenset[str] = frozenset()  # names that a block's parameter must not have
    asks_for_the_class: bool = True  # whether `each class upgrade: each` will do
    can_run_twice: bool = True  # a table may be shared, and then each holder goes through it

    def is_needed(self, kinds: Kinds) -> bool:
        return any(each in self.outdated for each in values_in(self.classes, kinds))

    def rebuilt(self, operand: str, kinds: Kinds) -> str:
        """The operand is a name, or in parentheses. The result is a keyword message."""
        source = self._rebuilt(operand, kinds)
        if len(source) - len(operand) > _LONGEST:
            raise CannotRebuild
        return source

    def _rebuilt(self, operand: str, kinds: Kinds) -> str:
        alternatives = self._with_subclasses(without_nil(kinds))
        first = alternatives[0]
        is_simple = len(alternatives) == 1 and not self._needs_a_variable(first)
        if len(kinds) == len(without_nil(kinds)):
            if is_simple or (operand.isidentifier() and first.name != "Ets"):
                return self._any_of(operand, alternatives)
        name, inner = self._variable("table" if first.name == "Ets" else "value")
        return f"{operand} ifNotNil: [:{name} | {inner._any_of(name, alternatives)}]"

    def _with_subclasses(self, kinds: Kinds) -> Kinds:
        """The deepest come first, since `isKindOf:` is true of a subclass too."""
        families = (
            [*map(instance_of, values_it_may_be(self.classes, kind.found))] if kind.found else []
            for kind in kinds
        )
        parts = (each or [(kind,)] for kind, each in zip(kinds, families, strict=True))
        return tuple(sorted(join(*(one for each in parts for one in each)), key=self._height))

    def _height(self, kind: Kind) -> int:
        return -len(self.classes.ancestry(kind.found)) if kind.found else 0

    def _needs_a_variable(self, kind: Kind) -> bool:
        has_values_as_keys = kind.name == "Dictionary" and self.is_needed(kind.arguments[0])
        return bool(kind.entries) or kind.name == "Ets" or has_values_as_keys

    def _variable(self, wanted: str) -> tuple[str, "Rebuilder"]:
        names = (f"{wanted}{number if number > 1 else ''}" for number in count(1))
        name = next(each for each in names if each not in self.taken)
        return name, self._replace(taken=self.taken | {name})

    def _any_of(self, name: str, alternatives: Kinds) -> str:
        outdated = [kind for kind in alternatives if self._is_outdated(kind)]
        are_all_values = all(kind.found in self.outdated for kind in alternatives)
        if are_all_values and len(alternatives) > 1 and self.asks_for_the_class:
            return f"{name} class {UPGRADE} {name}"
        is_exhaustive = len(outdated) == len(alternatives)
        source = self._one(name, outdated.pop()) if is_exhaustive else name
        for kind in reversed(alternatives):
            if kind in outdated or self._descends_from_any(kind, outdated):
                result = self._one(name, kind) if kind in outdated else name
                source = f"({name} isKindOf: {kind.name}) ifTrue: [{result}] ifFalse: [{source}]"
        return source

    def _is_outdated(self, kind: Kind) -> bool:
        if kind.found:
            return kind.form is Form.INSTANCE and kind.found in self.outdated
        return self.is_needed((kind,))

    def _descends_from_any(self, kind: Kind, others: list[Kind]) -> bool:
        line = self.classes.ancestry(kind.found)[1:] if kind.found else []
        return any(other.found in line for other in others)

    def _one(self, operand: str, kind: Kind) -> str:
        if kind.found and not self.classes.can_name(kind.found, self.near):
            raise CannotRebuild
        if kind.found:
            return self.call(kind.found, operand)
        if kind.name == "Dictionary" and kind.entries:
            return self._by_entries(operand, kind)
        if kind.name == "Ets" and self.can_run_twice and not self.is_needed(kind.arguments[0]):
            key, inner = self._variable("key")
            entry = inner.rebuilt(f"({operand} at: {key})", kind.arguments[1])
            return f"{operand} keys do: [:{key} | {operand} at: {key} put: ({entry})]. {operand}"
        if kind.name == "Dictionary" and self.is_needed(kind.arguments[0]):
            return self._with_new_keys(operand, kind)
        contents = kind.arguments[0 if kind.name == "Result" else -1]
        if kind.name not in _MAPPED_BY or not self.is_needed(contents):
            raise CannotRebuild
        each, inner = self._variable("each")
        return f"{operand} {_MAPPED_BY[kind.name]} [:{each} | {inner.rebuilt(each, contents)}]"

    def _by_entries(self, name: str, dictionary: Kind) -> str:
        source = name
        for key, kinds in dictionary.entries:
            if self.is_needed(kinds):
                receiver = source if source == name else f"({source})"
                source = f"{receiver} at: {key} put: ({self.rebuilt(f'({name} at: {key})', kinds)})"
        return source

    def _with_new_keys(self, name: str, dictionary: Kind) -> str:
        keys, values = dictionary.arguments
        key, inner = self._variable("key")
        total, inner = inner._variable("all")
        value = f"({name} at: {key})"
        if self.is_needed(values):
            value = f"({inner.rebuilt(value, values)})"
        put = f"{total} at: ({inner.rebuilt(key, keys)}) put: {value}"
        return f"{name} keys inject: #{{}} into: [:{total} :{key} | {put}]"
