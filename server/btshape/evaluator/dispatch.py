"""Finds the method that a message runs on one of the project's Values."""

from typing import NamedTuple

from btshape.evaluator.run import Run
from btshape.evaluator.values import Instance, Unknown
from btshape.shapes.classes import Class, Classes
from btshape.shapes.family import descendants
from btshape.shapes.naming import wither
from btshape.shapes.tree import Index
from btshape.shapes.types import named
from btshape.syntax.nodes import MethodNode
from btshape.tracking.answers import tracked


class Target(NamedTuple):
    holder: Class
    method: MethodNode | None  # None for a generated accessor


def target_in(line: list[Class], selector: str) -> Target | None:
    """The nearest class that answers the message."""
    for holder in line:
        if method := holder.method(selector, False):
            return Target(holder, method)
        if any(selector in (name, wither(name)) for name in holder.own_field_names):
            return Target(holder, None)
    return None


def receiving_class(run: Run, receiver: Instance | Unknown, found: Class, selector: str) -> Class:
    """Takes a path for each descendant of `found` that has its own answer to the message."""
    if type(receiver) is not Unknown:
        return found
    family = subclasses(run.classes, found)
    if family is None:
        run.unchecked(f"the subclasses of `{found.name}` are not known")
        return found
    concrete = [each for each in (found, *family) if not each.own_shape.abstract]
    # Children come first, so that a test for a class has already ruled out those below it.
    overriding = [each for each in reversed(family) if target_in([each], selector)]
    for child in overriding:
        others = [each for each in concrete if child not in run.classes.ancestry(each)]
        if not others:
            run.facts.types[receiver.identity] = named(child.name)
            return child
        if run.has_type(receiver, named(child.name)):
            return child
        concrete = others
    return found


@tracked
def subclasses(classes: Classes, found: Class) -> list[Class] | None:
    """None in a tree that cannot be searched for them."""
    tree = classes.tree
    return [*descendants(classes, tree, found)] if isinstance(tree, Index) else None
