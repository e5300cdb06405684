"""Tells when one of the project's classes surely has no method for a message."""

import re
from difflib import get_close_matches

from btshape.evaluator.errors import NotUnderstood
from btshape.evaluator.run import Run
from btshape.shapes import stdlib
from btshape.shapes.classes import Class, Classes
from btshape.shapes.naming import constructor_selector, wither
from btshape.shapes.tree import Index
from btshape.tracking.answers import tracked

_PLAIN_BASES = ("Object", "Value", "Actor")
# The compiler answers or generates these itself.
_COMPILED_IN = re.compile(r"[<>]=?|match.*|await.*|new:?|spawn.*|migrateShape:from:|shapeVersion")
_OTHER_METHODS = re.compile(r"\buses:|\bdoesNotUnderstand:|\bnative:")


def surely_lacks(run: Run, found: Class, selector: str, class_side: bool) -> bool:
    """For a message that no method in the class's ancestry answers."""
    line = run.classes.ancestry(found)
    base = line[-1].own_shape.superclass or ""
    if base not in _PLAIN_BASES or not run.classes.shape(found).is_whole:
        return False
    if _COMPILED_IN.fullmatch(selector) or stdlib.method(base, selector, class_side):
        return False
    constructors = (constructor_selector(holder.own_field_names) for holder in line)
    if class_side and selector in constructors:
        return False
    return not any(_may_have(run.classes, holder, selector, class_side) for holder in line)


def raise_if_lacking(run: Run, found: Class, selector: str, class_side: bool) -> None:
    if not surely_lacks(run, found, selector, class_side):
        return
    line = run.classes.ancestry(found)
    if class_side:
        receiver, generated = f"`{found.name}`", [constructor_selector(found.own_field_names)]
    else:
        fields = run.classes.shape(found).fields
        receiver, generated = f"an instance of `{found.name}`", [*fields, *map(wither, fields)]
    instead = next(iter(get_close_matches(selector, filter(None, generated), 1, 0.8)), None)
    reason = f"{receiver} does not understand `{selector}`"
    if instead:
        reason += f" (it has `{instead}`)"
    elif any(holder.method(selector, not class_side) for holder in line):
        reason += f" (that is {'an instance' if class_side else 'a class'} method)"
    raise NotUnderstood(reason, selector, instead)


@tracked
def _may_have(classes: Classes, holder: Class, selector: str, class_side: bool) -> bool:
    """Through a trait, a standalone method, a class variable or text that does not parse."""
    tree = classes.tree
    source = holder.source
    if not isinstance(tree, Index) or tree.is_provisional or _OTHER_METHODS.search(source.text):
        return True
    if source.full_outline.faults or (class_side and holder.declaration.class_slots):
        return True
    word = selector.partition(":")[0]
    standalone = re.compile(rf">>\s*{re.escape(word)}")
    paths = tree.containing(word if word.isidentifier() else holder.name)
    return any(other and standalone.search(other.text) for other in map(tree.source, paths))
