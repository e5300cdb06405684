"""What inference looks up in a project. Each answer is narrow, so that few edits change it."""

import os
from typing import NamedTuple

from btshape.inference.bodies import Body, Site, bodies_in
from btshape.inference.kinds import UNKNOWN, Kinds, of_meaning
from btshape.shapes import stdlib
from btshape.shapes.classes import Class, Classes
from btshape.shapes.family import descendants
from btshape.shapes.tree import is_under
from btshape.syntax.nodes import Send
from btshape.tracking.answers import tracked

# A word that more files hold is looked for only in the files that also name its class.
MOST_FILES_FOR_A_WORD = 60


class FieldOf(NamedTuple):
    owner: Class
    name: str


class DeclaredField(NamedTuple):
    kinds: Kinds
    default: str | None
    near: str  # the file of its declaration


def first_word(selector: str) -> str:
    return selector.partition(":")[0]


@tracked
def is_value(classes: Classes, found: Class) -> bool:
    return classes.shape(found).is_value


@tracked
def is_test_file(classes: Classes, path: str) -> bool:
    return is_under(path, os.path.join(classes.tree.package_of(path).root, "test"))


@tracked
def declared_field(classes: Classes, owner: Class, name: str) -> DeclaredField | None:
    field = classes.shape(owner).fields.get(name)
    if field is None:
        return None
    declarer = next((each for each in classes.ancestry(owner) if each.name == field.owner), owner)
    kinds = of_meaning(classes, field.meaning, declarer.path) if field.known else UNKNOWN
    return DeclaredField(kinds, field.default, declarer.path)


@tracked
def subclasses(classes: Classes, of: Class) -> list[Class]:
    return [*descendants(classes, classes.tree, of)]


def family(classes: Classes, of: Class) -> list[Class]:
    """The class, its ancestors and its descendants."""
    return [*classes.ancestry(of), *subclasses(classes, of)]


@tracked
def own_method(classes: Classes, holder: Class, selector: str, class_side: bool) -> Body | None:
    method = holder.method(selector, class_side)
    return Body(holder.path, holder, method, method.body or ()) if method else None


def method_of(classes: Classes, found: Class, selector: str, class_side: bool) -> Body | None:
    """The written method that the class has or inherits."""
    for holder in classes.ancestry(found):
        if body := own_method(classes, holder, selector, class_side):
            return body
    return None


@tracked
def only_method(classes: Classes, selector: str) -> Body | None:
    """The one method that a message to an unknown receiver can run, if no other class has one."""
    paths = classes.tree.naming(first_word(selector))
    if len(paths) > MOST_FILES_FOR_A_WORD or stdlib.has_selector(selector):
        return None
    methods = []
    for path in paths:
        for found in classes.declared_in(path):
            if declared_field(classes, found, selector):
                return None
            methods += [own_method(classes, found, selector, side) for side in (False, True)]
    written = [method for method in methods if method]
    return written[0] if len(written) == 1 else None


@tracked
def bodies_naming(classes: Classes, path: str, word: str) -> list[Body]:
    """Hooks are left out, since they handle data as it was."""
    source = classes.tree.source(path)
    placed = bodies_in(classes, source, [word]) if source else ()
    return [each.body for each in placed if not each.is_hook]


class Search(NamedTuple):
    paths: list[str]
    is_complete: bool


@tracked
def files_using(classes: Classes, owner: Class, word: str, with_tests: bool = False) -> Search:
    """Where a member of the class may be used under that word. Tests say nothing of real data."""
    paths = classes.tree.naming(word)
    is_complete = len(paths) <= MOST_FILES_FOR_A_WORD
    if not is_complete:
        names = (each.name for each in family(classes, owner))
        acquainted = {path for name in names for path in classes.tree.naming(name)}
        paths = [path for path in paths if path in acquainted]
    if not with_tests and not is_test_file(classes, owner.path):
        paths = [path for path in paths if not is_test_file(classes, path)]
    return Search([*paths], is_complete)


@tracked
def sends_in(classes: Classes, path: str, selector: str) -> list[Site]:
    return [
        Site(body, node)
        for body in bodies_naming(classes, path, first_word(selector))
        for node in body.nodes
        if isinstance(node, Send) and node.selector == selector
    ]
