"""Finds the uses of one field across the project."""

from typing import NamedTuple

from btshape.references.uses import Use, uses_in
from btshape.shapes.classes import Class, Classes
from btshape.shapes.family import descendants
from btshape.shapes.naming import constructor_selector
from btshape.shapes.tree import Index


class FieldUses(NamedTuple):
    family: list[Class]  # the topmost class that declares the field, then its descendants
    certain: list[Use]
    doubtful: list[Use]  # their receiver's class is not known


def declarer(classes: Classes, owner: Class, name: str) -> Class | None:
    return next((c for c in reversed(classes.ancestry(owner)) if c.declaration.slot(name)), None)


def is_live(use: Use) -> bool:
    """Whether the use, whose owner has the field, really refers to it."""
    assert use.owner
    own = [slot.name for slot in use.owner.declaration.slots]
    if use.form == "constructor":
        return use.selector == constructor_selector(own)
    return use.form != "bare" or use.name in own


def field_uses(classes: Classes, index: Index, top: Class, name: str) -> FieldUses:
    sources = {top.source: None}
    index.naming([top.name])  # completes the index, so that no descendant is missed
    family = [top, *descendants(classes, index, top)]
    members = set(family)
    sources |= dict.fromkeys(index.naming({each.name for each in family}))
    found = FieldUses(family, [], [])
    is_value = classes.shape(top).is_value
    for source in sources:
        for use in uses_in(classes, source, {name}):
            if use.owner in members and is_live(use):
                found.certain.append(use)
            elif use.owner is None and (is_value or use.form == "symbol"):
                found.doubtful.append(use)
    return found
