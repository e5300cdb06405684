"""How to tell data that a hook has yet to see from data that is past it, with no version in it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from btshape.edits.operations import stored_type
from btshape.shapes import types
from btshape.shapes.difference import compare
from btshape.shapes.model import Field, Shape
from btshape.syntax.nodes import Type


class Sign(NamedTuple):
    """Any of the tests, each a message to the fields, shows that the data is old, or is not."""

    tests: list[str]
    means_old: bool

    def is_presence_of(self, key: str) -> bool:
        return self.means_old and _has(key) in self.tests

    def condition(self, fields: str) -> str:
        first, *others = (test.format(fields) for test in self.tests)
        condition = f"({first})"
        for other in others:
            condition = f"({condition} or: [{other}])"
        return condition


def sign_of(
    earlier: Sequence[Shape],
    before: Sequence[Shape],
    later: Sequence[Shape],
    sure: Collection[str],
    lineage: types.Lineage,
) -> Sign | None:
    """`before` are the shapes of the step's own version, and `sure` the keys that reach it."""
    later_names = {name for shape in later for name in shape.fields}
    retired = [*dict.fromkeys(n for shape in before for n in shape.fields if n not in later_names)]
    if always := [name for name in retired if name in sure]:
        return Sign([_has(always[0])], means_old=True)
    if new := _new_keys((*earlier, *before), later):
        return Sign([*map(_has, new)], means_old=False)
    if retired:
        return Sign([*map(_has, retired)], means_old=True)
    return _sign_by_types(before, later, lineage)


def _has(name: str) -> str:
    return f"{{0}} includesKey: #{name}"


def _new_keys(old: Sequence[Shape], later: Sequence[Shape]) -> list[str]:
    """Some of which every later shape has, and no old one does; none if there are no such keys."""
    old_names = {name for shape in old for name in shape.fields}
    keys: list[str] = []
    for shape in later:
        own = [
            n for n, field in shape.fields.items() if n not in old_names and not field.may_be_absent
        ]
        if not own:
            return []
        if set(keys).isdisjoint(own):
            keys.append(own[0])
    return keys


def _sign_by_types(
    before: Sequence[Shape], later: Sequence[Shape], lineage: types.Lineage
) -> Sign | None:
    tests: dict[str, None] = {}
    for shape in before:
        for change in compare(shape, later[0], lineage).misfits:
            names = _telling_classes(change.old, later, lineage)
            if not names:
                return None
            for name in names:
                tests[_is_of_class(change.old.name, name)] = None
    return Sign([*tests], means_old=True) if tests else None


def _is_of_class(key: str, name: str) -> str:
    """False if the key is absent."""
    if name == "Nil":
        return f"({{0}} at: #{key} ifAbsent: [0]) isNil"
    return f"({{0}} at: #{key} ifAbsent: [nil]) isKindOf: {name}"


def _telling_classes(old: Field, later: Sequence[Shape], lineage: types.Lineage) -> list[str]:
    """The classes of its values that no longer fit, if no later value is of one of them."""
    stored = stored_type(old)
    wanted = [stored_type(shape.fields[old.name]) for shape in later if old.name in shape.fields]
    if stored is None or None in wanted:
        return []
    names = []
    for member in types.members(stored):
        if types.admits(wanted[0], member, lineage):
            continue
        name = types.class_name(member)
        if name is None or any(_shares_a_class(name, each, lineage) for each in wanted if each):
            return []
        names.append(name)
    return names


def _shares_a_class(name: str, later: Type, lineage: types.Lineage) -> bool:
    others = map(types.class_name, types.members(later))
    return any(each is None or name in lineage(each) or each in lineage(name) for each in others)
