"""Source that rebuilds the Values in a value, wherever its kinds say that they sit.

A class method runs in the process of its class, which answers nothing else meanwhile. So the code
in it must not lead to a message to that class, as `isKindOf:` on one of its instances does.
"""

from collections.abc import Callable, Collection
from itertools import count
from typing import NamedTuple

from btshape.inference.holders import values_held_by, values_in, values_it_may_be
from btshape.inference.kinds import Form, Kind, Kinds, instance_of, join, without_nil
from btshape.inference.serialising import UPGRADE
from btshape.shapes.classes import Class, Classes

_COLLECTED = ("List", "Array", "Set", "Collection", "Dictionary")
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
    host: Class | None = None  # whose class method the source is for
    is_typed: bool = False  # whether the compiler wants a type for each block's parameter there
    is_opaque: bool = False  # whether it takes the operand for an Object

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
        needs_a_block = self.is_opaque and any(kind.arguments for kind in alternatives)
        if len(kinds) == len(without_nil(kinds)) and not needs_a_block:
            if is_simple or (operand.isidentifier() and first.name != "Ets"):
                return self._any_of(operand, alternatives)
        name, inner = self._variable("table" if first.name == "Ets" else "value")
        return f"{operand} ifNotNil: [:{name} | {inner._any_of(name, alternatives)}]"

    def _with_subclasses(self, kinds: Kinds) -> Kinds:
        """The host, then the deepest, since `isKindOf:` is true of a subclass too."""
        families = (
            [*map(instance_of, values_it_may_be(self.classes, kind.found))] if kind.found else []
            for kind in kinds
        )
        parts = (each or [(kind,)] for kind, each in zip(kinds, families, strict=True))
        return tuple(sorted(join(*(one for each in parts for one in each)), key=self._rank))

    def _rank(self, kind: Kind) -> tuple[bool, int]:
        depth = len(self.classes.ancestry(kind.found)) if kind.found else 0
        return not self._is_host(kind), -depth

    def _is_host(self, kind: Kind) -> bool:
        return kind.found is not None and kind.found is self.host

    def _needs_a_variable(self, kind: Kind) -> bool:
        has_values_as_keys = kind.name == "Dictionary" and self.is_needed(kind.arguments[0])
        return bool(kind.entries) or kind.name == "Ets" or has_values_as_keys

    def _variable(self, wanted: str) -> tuple[str, "Rebuilder"]:
        names = (f"{wanted}{number if number > 1 else ''}" for number in count(1))
        name = next(each for each in names if each not in self.taken)
        return name, self._replace(taken=self.taken | {name})

    def _any_of(self, name: str, alternatives: Kinds) -> str:
        outdated = [kind for kind in alternatives if self._is_outdated(kind)]
        if self.call is own_upgrader and any(map(self._calls_back, outdated)):
            raise CannotRebuild
        if asked := self._by_its_class(name, alternatives):
            return asked
        # What is read may one day be of a further subclass, which must stay what it is.
        is_open = self.is_opaque and len(alternatives) > 1
        is_exhaustive = len(outdated) == len(alternatives) and not is_open
        source = self._branch(name, outdated.pop(), self.is_opaque) if is_exhaustive else name
        for kind in reversed(alternatives):
            if kind in outdated:
                result = self._branch(name, kind, self.is_typed)
            elif self._descends_from_any(kind, outdated) or (outdated and self._is_host(kind)):
                result = name
            else:
                continue
            test = "class =:=" if self._is_host(kind) else "isKindOf:"
            source = f"({name} {test} {kind.name}) ifTrue: [{result}] ifFalse: [{source}]"
        return source

    def _by_its_class(self, name: str, alternatives: Kinds) -> str | None:
        """One message for several Values, where each has an upgrader."""
        if len(alternatives) < 2 or not self.asks_for_the_class:
            return None
        if any(kind.found not in self.outdated or self._is_host(kind) for kind in alternatives):
            return None
        send = f"{name} class {UPGRADE} {name}"
        if not self.is_opaque:
            return send
        *others, root = alternatives
        if all(self._descends_from_any(kind, [root]) for kind in others):
            return f"({name} isKindOf: {root.name}) ifTrue: [{send}] ifFalse: [{name}]"
        # The compiler cannot see that it is understood: a hint, but in a typed class a warning.
        return None if self.is_typed else send

    def _calls_back(self, kind: Kind) -> bool:
        """Whether its upgrader may call the host's, which is waiting for it."""
        reached = [kind.found] if kind.found and not self._is_host(kind) else []
        for found in reached:
            held = values_held_by(self.classes, found)
            reached += [each for each in held if each in self.outdated and each not in reached]
        return self.host in reached

    def _branch(self, name: str, kind: Kind, needs_a_type: bool) -> str:
        """With a type it is two statements. What is inside is of no current class yet."""
        inner = self._replace(is_opaque=False)
        if not needs_a_type or not kind.arguments:
            return inner._one(name, kind)
        stored, inner = inner._variable("stored")
        arguments = ", ".join("Dynamic" for _ in kind.arguments)
        return f"{stored} :: {kind.name}({arguments}) := {name}. {inner._one(stored, kind)}"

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
        if kind.name == "Result":
            return self._by_outcome(operand, kind)
        if kind.name not in _COLLECTED or not self.is_needed(kind.arguments[-1]):
            raise CannotRebuild
        return f"{operand} collect: {self._block(kind.arguments[-1])}"

    def _block(self, kinds: Kinds) -> str:
        each, inner = self._variable("each")
        return f"[:{each} | {inner.rebuilt(each, kinds)}]"

    def _by_outcome(self, operand: str, result: Kind) -> str:
        source = operand
        for selector, kinds in zip(("map:", "mapError:"), result.arguments, strict=True):
            if self.is_needed(kinds):
                receiver = source if source == operand else f"({source})"
                source = f"{receiver} {selector} {self._block(kinds)}"
        return source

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
