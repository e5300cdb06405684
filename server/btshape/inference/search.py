"""Finds the uses of one field across the project."""

from collections.abc import Iterator
from typing import NamedTuple

from btshape.inference import program
from btshape.inference.documents import uses_with_examples
from btshape.inference.kinds import without_nil
from btshape.inference.receivers import is_proxy, may_be
from btshape.inference.uses import Use, UseForm, spellings
from btshape.shapes.classes import Class, Classes
from btshape.shapes.family import descendants
from btshape.shapes.naming import constructor_selector, wither
from btshape.shapes.tree import Index, is_fetched, reachable_packages
from btshape.syntax import prefilter
from btshape.syntax.source import Source


class FieldUses(NamedTuple):
    family: list[Class]  # the topmost class that declares the field, then its descendants
    certain: list[Use]
    doubtful: list[Use]  # they may mean something else


def is_live(classes: Classes, use: Use) -> bool:
    """Whether the use, whose owner has the field, really refers to it."""
    assert use.owner
    if use.form is UseForm.CONSTRUCTOR:
        makers = classes.ancestry(use.owner)
        return any(use.selector == constructor_selector(each.own_field_names) for each in makers)
    return use.form is not UseForm.BARE or use.name in use.owner.own_field_names


def is_open_to_doubt(classes: Classes, use: Use) -> bool:
    """Whether it may mean a field of another class than its owner."""
    is_owner_alone = [kind.found for kind in without_nil(use.receivers)] == [use.owner]
    if use.owner and is_owner_alone and use.name in classes.shape(use.owner).fields:
        return False
    return use.form not in (UseForm.DECLARATION, UseForm.BARE)


def may_mean(classes: Classes, use: Use, found: Class) -> bool:
    """Whether a use that is not certainly about the class's field may still be."""
    if not is_open_to_doubt(classes, use):
        return False
    tree = classes.tree
    visible = reachable_packages(tree, [tree.package_of(use.source.path)])
    if tree.package_of(found.path) not in visible:
        return False
    if use.form is UseForm.GETTER and is_proxy(classes, use.receivers, use.name):
        return True
    if use.form is not UseForm.SYMBOL and not program.is_value(classes, found):
        return False
    selector = {UseForm.GETTER: use.name, UseForm.WITHER: wither(use.name)}.get(use.form)
    if selector and program.own_method(classes, found, selector, False):
        return False
    return may_be(classes, use.receivers, found)


def sources_naming(
    classes: Classes, index: Index, family: list[Class], name: str
) -> Iterator[Source]:
    """The files that may use the field."""
    is_value = program.is_value(classes, family[0])
    class_names = {each.name for each in family}
    words = spellings([name]) if is_value else [name]
    for path in sorted({path for word in words for path in index.containing(word)}):
        source = index.source(path)
        if source is None or is_fetched(path):
            continue
        if not any(prefilter.may_name(source.text, word) for word in words):
            continue
        # An instance also reaches files that never name its class.
        may_reach = is_value or f"#{name}" in source.text
        if may_reach or prefilter.words_in(source.vocabulary, class_names):
            yield source


def whole_family(classes: Classes, index: Index, top: Class) -> list[Class]:
    index.read_listed()
    return [top, *descendants(classes, index, top)]


def field_uses(classes: Classes, index: Index, top: Class, name: str) -> FieldUses:
    family = whole_family(classes, index, top)
    members = set(family)
    found = FieldUses(family, [], [])
    for source in sources_naming(classes, index, family, name):
        for use in uses_with_examples(classes, source, {name}):
            if use.owner in members and is_live(classes, use):
                found.certain.append(use)
            elif may_mean(classes, use, top):
                found.doubtful.append(use)
    return found
