"""The conversions between two types that need no thought."""

from btshape.shapes import types
from btshape.shapes.model import Field
from btshape.syntax.nodes import Type

_EVIDENT = {
    ("Integer", "Float"): "asFloat",
    ("Integer", "String"): "asString",
    ("Float", "String"): "asString",
    ("Number", "String"): "asString",
    ("Symbol", "String"): "asString",
    ("Array", "List"): "asList",
    ("Set", "List"): "asList",
    ("List", "Array"): "asArray",
}


def converted(value: str, kind: Type | None, target: Field, lineage: types.Lineage) -> str | None:
    """Source that makes the operand `value`, of type `kind`, fit; None if that is not evident."""
    wanted = target.meaning
    if wanted is None or kind is None or types.admits(wanted, kind, lineage):
        return value
    others = [member for member in types.members(kind) if member != types.NIL]
    may_be_nil = len(others) < len(types.members(kind))
    selector = ""
    if not all(types.admits(wanted, member, lineage) for member in others):
        selector = _selector(others, wanted, lineage)
        if not selector:
            return None
    if not may_be_nil:
        return f"{value} {selector}"
    keeps_nil = types.admits(wanted, types.NIL, lineage) or target.default == "nil"
    if not keeps_nil and target.default is None:
        return None
    when_nil = "" if keeps_nil else f" ifNil: [{target.default}]"
    when_set = f" ifNotNil: [:value | value {selector}]" if selector else ""
    return f"({value}{when_nil}{when_set})" if when_nil or when_set else value


def _selector(kinds: list[Type], wanted: Type, lineage: types.Lineage) -> str:
    names = {types.class_name(kind) for kind in kinds}
    for (before, after), selector in _EVIDENT.items():
        results = (types.named(after, *kind.arguments) for kind in kinds)
        if names == {before} and all(types.admits(wanted, result, lineage) for result in results):
            return selector
    return ""
