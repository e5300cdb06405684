"""The conversions between two types that need little or no thought."""

from collections.abc import Mapping
from typing import NamedTuple

from btshape.shapes import stdlib, types
from btshape.shapes.model import Field
from btshape.syntax.nodes import Type, spell_symbol

_EVIDENT = {
    ("Integer", "Float"): "asFloat",
    ("Integer", "String"): "asString",
    ("Float", "String"): "asString",
    ("Symbol", "String"): "asString",
}
_GUESSED = {"Float"}  # `1200.0 asString` is "1.2e3"
_SEQUENCES = ("List", "Array", "Set")
_ARGUMENT_COUNTS = {**dict.fromkeys(_SEQUENCES, 1), "Dictionary": 2}


class Conversion(NamedTuple):
    """With nothing set, the value fits as it is."""

    selector: str | None = None
    only_for: str | None = None  # the class to test for, as other values may lack the selector
    may_be_nil: bool = False
    may_be_own: bool = False  # a class method must not send `isKindOf:` to its own instances
    instead_of_nil: str | None = None
    is_guess: bool = False
    elements: "Conversion | None" = None  # of a Dictionary, its values
    keys: "Conversion | None" = None
    members: tuple[tuple[str, str], ...] = ()  # Symbols, from old to new

    @property
    def changes_nothing(self) -> bool:
        return not self._changes_set_values and not self.instead_of_nil

    @property
    def _changes_set_values(self) -> bool:
        return bool(self.selector or self.elements or self.keys or self.members)

    def of(self, operand: str, depth: int = 1) -> str:
        """Source that can stand as a keyword's argument. `depth` keeps variables apart."""
        if self.changes_nothing:
            return operand
        has_keywords = (
            self.may_be_nil or self.only_for or self.elements or self.keys or self.members
        )
        source = self._statement(operand, depth)
        return f"({source})" if has_keywords else source

    def _statement(self, operand: str, depth: int) -> str:
        if not self.may_be_nil:
            return self._when_set(operand, depth)
        branches = f" ifNil: [{self.instead_of_nil}]" if self.instead_of_nil else ""
        if self._changes_set_values:
            value = _variable("value", depth)
            branches += f" ifNotNil: [:{value} | {self._when_set(value, depth)}]"
        return operand + branches

    def _when_set(self, operand: str, depth: int) -> str:
        source = self._converted(operand, depth)
        if self.only_for:
            test = f"({operand} {'class =:=' if self.may_be_own else 'isKindOf:'} {self.only_for})"
            source = f"{test} ifTrue: [{source}] ifFalse: [{operand}]"
        for old, new in reversed(self.members):
            test = f"({operand} =:= {spell_symbol(old)})"
            source = f"{test} ifTrue: [{spell_symbol(new)}] ifFalse: [{source}]"
        return source

    def _converted(self, operand: str, depth: int) -> str:
        if self.keys:
            total, key = _variable("all", depth), _variable("key", depth)
            value = (self.elements or Conversion()).of(f"({operand} at: {key})", depth + 1)
            put = f"{total} at: {self.keys.of(key, depth + 1)} put: {value}"
            return f"{operand} keys inject: #{{}} into: [:{total} :{key} | {put}]"
        source = f"{operand} {self.selector}" if self.selector else operand
        if self.elements:
            each = _variable("each", depth)
            source += f" collect: [:{each} | {self.elements._statement(each, depth + 1)}]"
        return source


def _variable(name: str, depth: int) -> str:
    return f"{name}{depth}" if depth > 1 else name


def conversion(
    kind: Type | None,
    target: Field,
    lineage: types.Lineage,
    is_assumed: bool = False,
    members: Mapping[str, str] | None = None,
) -> Conversion | None:
    """What makes a value of type `kind` fit; None if that is not evident.

    `is_assumed` says that the value may well be of another type, and `members` what has become of
    some Symbols.
    """
    return _Converter(lineage, members or {}).to_field(kind, target, is_assumed)


class _Converter(NamedTuple):
    lineage: types.Lineage
    members: Mapping[str, str]

    def to_field(self, kind: Type | None, target: Field, is_assumed: bool) -> Conversion | None:
        wanted = target.meaning
        if wanted is None or kind is None or types.admits(wanted, kind, self.lineage):
            return Conversion()
        may_be_nil = types.NIL in types.members(kind)
        keeps_nil = types.admits(wanted, types.NIL, self.lineage) or target.default == "nil"
        replaces_nil = may_be_nil and not keeps_nil
        if replaces_nil and target.default is None:
            return None
        cases = [case for case in types.cases(kind) if case != types.NIL]
        renamed = [case for case in cases if case.kind == "symbol" and case.name in self.members]
        others = _pooled([case for case in cases if case not in renamed])
        found = self._of_set_values(others, wanted, is_assumed)
        if found is None:
            return None
        return found._replace(
            may_be_nil=may_be_nil and (replaces_nil or not found.changes_nothing),
            instead_of_nil=target.default if replaces_nil else None,
            members=tuple((case.name, self.members[case.name]) for case in renamed),
            is_guess=found.is_guess or bool(renamed),
        )

    def _of_set_values(
        self, cases: list[Type], wanted: Type, is_assumed: bool
    ) -> Conversion | None:
        misfits = [case for case in cases if not types.admits(wanted, case, self.lineage)]
        if not misfits:
            return Conversion()
        found, *others = {self._of_one_class(case, wanted) for case in misfits}
        if found is None or others:
            return None
        classes = {types.class_name(case) for case in misfits}
        is_guess = found.is_guess or is_assumed or not classes.isdisjoint(_GUESSED)
        fitting = {types.class_name(case) for case in cases if case not in misfits}
        unharmed = {"String"} if found.selector == "asString" else set()
        # Nothing keeps the Float that `/` answers out of an Integer field, and it has no `asFloat`.
        if not is_assumed and fitting <= unharmed and found.selector != "asFloat":
            return found._replace(is_guess=is_guess)
        if len(classes) > 1 or not classes.isdisjoint(fitting):
            return None
        may_be_own = any(map(self._is_of_the_project, filter(None, fitting)))
        return found._replace(only_for=classes.pop(), may_be_own=may_be_own, is_guess=is_guess)

    def _is_of_the_project(self, name: str) -> bool:
        return [*self.lineage(name)] != [*stdlib.lineage(name)]

    def _of_one_class(self, kind: Type, wanted: Type) -> Conversion | None:
        name = types.class_name(kind)
        for (before, after), selector in _EVIDENT.items():
            if name == before and types.admits(wanted, types.named(after), self.lineage):
                return Conversion(selector)
        if kind.kind != "name" or name not in _ARGUMENT_COUNTS:
            return None
        names = (name, *_SEQUENCES) if name in _SEQUENCES else (name,)
        goals = (goal for each in names for goal in types.members(wanted) if goal.name == each)
        return next(filter(None, (self._of_collection(kind, goal) for goal in goals)), None)

    def _of_collection(self, kind: Type, goal: Type) -> Conversion | None:
        parts: list[Conversion | None] = []
        if len(kind.arguments) == len(goal.arguments) == _ARGUMENT_COUNTS[kind.name]:
            for old, new in zip(kind.arguments, goal.arguments, strict=True):
                part = self.to_field(old, Field("", meaning=new), is_assumed=False)
                if part is None:
                    return None
                parts.append(None if part.changes_nothing else part)
        keys, elements = [None, None, *parts][-2:]
        selector = None if kind.name == goal.name else f"as{goal.name}"
        # A Set has no order and no repeats, and values of several types may become one.
        is_keyed = keys or (elements and goal.name == "Set")
        may_collide = is_keyed and len(_classes_of(kind.arguments[0])) > 1
        is_guess = selector == "asSet" or may_collide or any(it.is_guess for it in parts if it)
        return Conversion(selector, is_guess=bool(is_guess), elements=elements, keys=keys)


def _classes_of(kind: Type) -> set[str | None]:
    return {types.class_name(case) for case in types.cases(kind)}


def _pooled(cases: list[Type]) -> list[Type]:
    """No test tells a `List(A)` from a `List(B)`, so they are taken for one `List(A | B)`."""
    pools: dict[object, list[Type]] = {}
    for case in cases:
        is_collection = len(case.arguments) == _ARGUMENT_COUNTS.get(case.name)
        pools.setdefault(case.name if is_collection else case, []).append(case)
    pooled = []
    for pool in pools.values():
        columns = zip(*(each.arguments for each in pool), strict=True)
        pooled.append(pool[0]._replace(arguments=tuple(map(types.union, columns))))
    return pooled
