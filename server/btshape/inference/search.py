"""Finds the uses of one field across the project."""

from typing import NamedTuple

from btshape.inference.uses import Use, UseForm, uses_in
from btshape.shapes.classes import Class, Classes
from btshape.shapes.family import descendants
from btshape.shapes.naming import constructor_selector, wither
from btshape.shapes.tree import Index
from btshape.syntax import prefilter

_MOST_STRANGERS = 60


class FieldUses(NamedTuple):
    family: list[Class]  # the topmost class that declares the field, then its descendants
    certain: list[Use]
    doubtful: list[Use]  # their receiver's class is not known
    unsearched: int  # files that hold the word and name none of the family


def declarer(classes: Classes, owner: Class, name: str) -> Class | None:
    for ancestor in reversed(classes.ancestry(owner)):
        if ancestor.declaration.slot(name):
            return ancestor
    return None


def is_live(use: Use) -> bool:
    """Whether the use, whose owner has the field, really refers to it."""
    assert use.owner
    own = use.owner.own_field_names
    if use.form is UseForm.CONSTRUCTOR:
        return use.selector == constructor_selector(own)
    return use.form is not UseForm.BARE or use.name in own


def field_uses(classes: Classes, index: Index, top: Class, name: str) -> FieldUses:
    index.containing(top.name)  # completes the index, so that no descendant is missed
    family = [top, *descendants(classes, index, top)]
    members = set(family)
    is_value = classes.shape(top).is_value
    class_names = {each.name for each in family}
    words = (name, wither(name)[:-1]) if is_value else (name,)
    acquainted, strangers = [], []
    for path in sorted({path for word in words for path in index.containing(word)}):
        source = index.source(path)
        if source is None:
            continue
        if prefilter.words_in(source.text, class_names):
            acquainted.append(source)
        elif is_value or f"#{name}" in source.text:
            # A Value also reaches files that never name its class.
            strangers.append(source)
    unsearched = 0
    if len(strangers) > _MOST_STRANGERS:
        unsearched = len(strangers)
        strangers = []
    found = FieldUses(family, [], [], unsearched)
    for source in (*acquainted, *strangers):
        for use in uses_in(classes, source, {name}):
            if use.owner in members and is_live(use):
                found.certain.append(use)
            elif use.owner is None and (is_value or use.form is UseForm.SYMBOL):
                found.doubtful.append(use)
    return found
