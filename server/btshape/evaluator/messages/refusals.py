"""Tells when a receiver surely does not understand a message."""

import re
from difflib import get_close_matches

from btshape.evaluator.errors import NotUnderstood
from btshape.evaluator.messages.slips import SLIPS
from btshape.evaluator.messages.table import CLASS_SIDE
from btshape.shapes import stdlib
from btshape.shapes.classes import Classes
from btshape.shapes.tree import Index
from btshape.tracking.answers import tracked

# The compiler answers these itself, for any receiver.
_COMPILED_IN = frozenset("< <= > >= match: matchExhaustive: await await: awaitForever".split())
# These forward whatever they are sent, or stand for values of several classes.
_OPEN = frozenset("Erlang ErlangModule Binary Block Class Metaclass Tuple Character".split())


def raise_if_not_understood(classes: Classes, owner: str, selector: str) -> None:
    name = owner.removesuffix(CLASS_SIDE)
    class_side = name != owner
    if not _surely_lacks(owner, selector) or _may_be_added(classes, selector):
        return
    if owner == "Nil":
        raise NotUnderstood(f"nil does not understand `{selector}`", selector, None)
    slips = SLIPS.get(owner, {})
    instead = slips[selector] if selector in slips else _nearest(name, selector, class_side)
    article = "an" if name[0] in "AEIO" else "a"
    receiver = f"`{name}`" if class_side else f"{article} {name}"
    advice = f" (it has `{instead}`)" if instead else ""
    raise NotUnderstood(f"{receiver} does not understand `{selector}`{advice}", selector, instead)


def _surely_lacks(owner: str, selector: str) -> bool:
    name = owner.removesuffix(CLASS_SIDE)
    class_side = name != owner
    if selector in _COMPILED_IN or name in _OPEN or name not in stdlib.CLASSES:
        return False
    if stdlib.method(name, selector, class_side):
        return False
    if owner == "Nil" or selector in SLIPS.get(owner, ()):
        return True
    standard = stdlib.CLASSES[name]
    may_be_generated = bool(standard.fields) and (class_side or selector.startswith("with"))
    is_closed = class_side or standard.sealed  # a subclass may have any method
    return is_closed and not may_be_generated and stdlib.lists_every_method(name)


@tracked
def _may_be_added(classes: Classes, selector: str) -> bool:
    """By a standalone method of the project's, as in `String >> shout`."""
    tree = classes.tree
    word = selector.partition(":")[0]
    if not isinstance(tree, Index) or not word.isidentifier():
        return False
    if tree.is_provisional:
        return True
    standalone = re.compile(rf">>\s*{word}\b")
    sources = map(tree.source, tree.containing(word))
    return any(source and standalone.search(source.text) for source in sources)


def _nearest(name: str, selector: str, class_side: bool) -> str | None:
    known: list[str] = []
    for holder in stdlib.lineage(name):
        methods = stdlib.CLASSES[holder].methods()
        known += methods.class_side if class_side else methods.instance_side
    return next(iter(get_close_matches(selector, known, n=1, cutoff=0.8)), None)
