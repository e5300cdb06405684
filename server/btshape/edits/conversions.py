"""The conversions between two types that need little or no thought."""

from typing import NamedTuple

from btshape.shapes import types
from btshape.shapes.model import Field
from btshape.syntax.nodes import Type

_EVIDENT = {
    ("Integer", "Float"): "asFloat",
    ("Integer", "String"): "asString",
    ("Float", "String"): "asString",
    ("Symbol", "String"): "asString",
    ("Array", "List"): "asList",
    ("Set", "List"): "asList",
    ("List", "Array"): "asArray",
}
_GUESSED = {"Float"}  # `1200.0 asString` is "1.2e3"


class Conversion(NamedTuple):
    """With nothing set, the value fits as it is."""

    selector: str | None = None
    only_for: str | None = None  # the class to test for, as other values may lack the selector
    may_be_nil: bool = False
    instead_of_nil: str | None = None
    is_guess: bool = False

    @property
    def changes_nothing(self) -> bool:
        return not self.selector and not self.instead_of_nil

    def of(self, operand: str) -> str:
        """Source that can stand as a keyword's argument."""
        if self.changes_nothing:
            return operand
        if not self.may_be_nil:
            return f"({self._when_set(operand)})" if self.only_for else self._when_set(operand)
        when_nil = f" ifNil: [{self.instead_of_nil}]" if self.instead_of_nil else ""
        when_set = f" ifNotNil: [:value | {self._when_set('value')}]" if self.selector else ""
        return f"({operand}{when_nil}{when_set})"

    def _when_set(self, operand: str) -> str:
        sent = f"{operand} {self.selector}"
        if not self.only_for:
            return sent
        return f"({operand} isKindOf: {self.only_for}) ifTrue: [{sent}] ifFalse: [{operand}]"


def conversion(
    kind: Type | None, target: Field, lineage: types.Lineage, is_assumed: bool = False
) -> Conversion | None:
    """What makes a value of type `kind` fit; None if that is not evident.

    `is_assumed` says that the value may well be of another type.
    """
    wanted = target.meaning
    if wanted is None or kind is None or types.admits(wanted, kind, lineage):
        return Conversion()
    may_be_nil = types.NIL in types.members(kind)
    keeps_nil = types.admits(wanted, types.NIL, lineage) or target.default == "nil"
    replaces_nil = may_be_nil and not keeps_nil
    if replaces_nil and target.default is None:
        return None
    others = [case for case in types.cases(kind) if case != types.NIL]
    found = _of_set_values(others, wanted, lineage, is_assumed)
    if found is None:
        return None
    instead_of_nil = target.default if replaces_nil else None
    return found._replace(may_be_nil=may_be_nil, instead_of_nil=instead_of_nil)


def _of_set_values(
    cases: list[Type], wanted: Type, lineage: types.Lineage, is_assumed: bool
) -> Conversion | None:
    misfits = [case for case in cases if not types.admits(wanted, case, lineage)]
    if not misfits:
        return Conversion()
    selector, *other_selectors = {_selector(case, wanted, lineage) for case in misfits}
    if selector is None or other_selectors:
        return None
    classes = {types.class_name(case) for case in misfits}
    is_guess = is_assumed or not classes.isdisjoint(_GUESSED)
    fitting = {types.class_name(case) for case in cases if case not in misfits}
    unharmed = {"String"} if selector == "asString" else set()
    if not is_assumed and fitting <= unharmed:
        return Conversion(selector, is_guess=is_guess)
    if len(classes) > 1 or not classes.isdisjoint(fitting):
        return None
    return Conversion(selector, only_for=classes.pop(), is_guess=is_guess)


def _selector(kind: Type, wanted: Type, lineage: types.Lineage) -> str | None:
    for (before, after), selector in _EVIDENT.items():
        result = types.named(after, *kind.arguments)
        if types.class_name(kind) == before and types.admits(wanted, result, lineage):
            return selector
    return None
