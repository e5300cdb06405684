"""Tells when a receiver surely does not understand a message."""

from difflib import get_close_matches

from btshape.evaluator.errors import NotUnderstood, Raised
from btshape.evaluator.messages.slips import SLIPS
from btshape.evaluator.messages.table import CLASS_SIDE
from btshape.shapes import stdlib

# The compiler answers these itself, for any receiver.
_COMPILED_IN = frozenset("< <= > >= match: matchExhaustive: await await: awaitForever".split())
# These forward whatever they are sent, or stand for values of several classes.
_OPEN = frozenset("Erlang ErlangModule Binary Block Class Metaclass Tuple Character".split())


def raise_if_not_understood(owner: str, selector: str) -> None:
    name = owner.removesuffix(CLASS_SIDE)
    class_side = name != owner
    if selector in _COMPILED_IN or name in _OPEN or name not in stdlib.CLASSES:
        return
    if stdlib.method(name, selector, class_side):
        return
    slips = SLIPS.get(owner, {})
    if name == "Nil" and not class_side:
        raise Raised(f"nil does not understand `{selector}`")
    if selector not in slips and not _lists_all(name, class_side):
        return
    instead = slips[selector] if selector in slips else _nearest(name, selector, class_side)
    article = "an" if name[0] in "AEIO" else "a"
    receiver = f"`{name}`" if class_side else f"{article} {name}"
    advice = f" (it has `{instead}`)" if instead else ""
    raise NotUnderstood(f"{receiver} does not understand `{selector}`{advice}", selector, instead)


def _lists_all(name: str, class_side: bool) -> bool:
    standard = stdlib.CLASSES[name]
    # Fields bring generated methods, and a subclass may have any.
    has_others = bool(standard.fields) and class_side
    is_closed = class_side or standard.sealed
    return is_closed and not has_others and stdlib.lists_every_method(name)


def _nearest(name: str, selector: str, class_side: bool) -> str | None:
    known: list[str] = []
    for holder in stdlib.lineage(name):
        methods = stdlib.CLASSES[holder].methods()
        known += methods.class_side if class_side else methods.instance_side
    return next(iter(get_close_matches(selector, known, n=1, cutoff=0.8)), None)
