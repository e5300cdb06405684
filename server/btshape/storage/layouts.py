"""Tells when two stored instances are sure to fare alike, so that only one has to be run.

Most hooks only move keys about and scale numbers. All that such a *plain* hook can learn of its
data is the *layout*: the keys, the Symbols, and the class of every other value.
"""

from collections.abc import Iterable

from btshape.evaluator.values import CLASS_KEY, SCALARS, Float, Symbol
from btshape.storage.tally import MOST_KEYS
from btshape.storage.walking import Fields
from btshape.syntax import nodes
from btshape.syntax.nodes import MethodNode, Node, Send, symbol_name, walk

_KEYED = frozenset({"at:", "at:put:", "at:ifAbsent:", "removeKey:", "includesKey:"})
_BRANCHING = frozenset(
    "ifTrue: ifFalse: ifTrue:ifFalse: ifFalse:ifTrue: and: or: not isNil notNil "
    "ifNil: ifNotNil: ifNil:ifNotNil: ifNotNil:ifNil:".split()
)
_SCALING = frozenset({"+", "-", "*"})
# Their product is short of the largest Float, so plain arithmetic never overflows.
_LARGEST_NUMBER = 2**64
_MOST_GROWTH = 2**900

Layout = tuple[object, ...]


def layout_of(fields: Fields) -> Layout | None:
    """None if the keys are very many, or a value is a huge number or holds more than scalars."""
    if len(fields) > MOST_KEYS:
        return None
    layout: list[object] = [*fields]
    for value in fields.values():
        if type(value) is str or type(value) is bytes:
            layout.append(type(value))
        elif (type(value) is int or type(value) is Float) and abs(value) < _LARGEST_NUMBER:
            layout.append(type(value))
        elif type(value) is Symbol:
            layout.append(value)
        elif type(value) is tuple and SCALARS.issuperset(map(type, value)):
            layout.append(len(value))  # the evaluator's limits go by size
        else:
            return None
    return tuple(layout)


def has_plain_keys(fields: Fields) -> bool:
    """A class tag could turn the Dictionary into an instance, which has methods of its own."""
    return all(type(key) is Symbol for key in fields) and CLASS_KEY not in fields


def are_plain(hooks: Iterable[MethodNode]) -> bool:
    bodies = [hook.body for hook in hooks]
    if not all(bodies):
        return False
    inside = [node for body in bodies for node in walk(*body or ())]
    sends = [node for node in inside if isinstance(node, Send)]
    growth = 1
    for send in sends:
        growth *= abs(_scale_of(send) or 0) + 1
    # A block that is only ever an argument runs once at most.
    arguments = {id(argument) for send in sends for argument in send.arguments}
    if any(isinstance(node, nodes.Block) and id(node) not in arguments for node in inside):
        return False
    return growth < _MOST_GROWTH and all(map(_is_plain, inside))


def _is_plain(node: Node) -> bool:
    match node:
        case Send() if node.selector in _KEYED:
            is_kept = node.selector == "at:put:" and isinstance(node.arguments[1], nodes.Block)
            return _is_symbol(node.arguments[0]) and not is_kept
        case Send():
            return node.selector in _BRANCHING or _scale_of(node) is not None
        case nodes.Name():
            return node.name[0].islower() and node.name not in ("self", "super")
        case nodes.Literal():
            return node.value != str(CLASS_KEY)
        case nodes.Assign():
            return isinstance(node.target, nodes.Name)
        case nodes.Compound() if node.kind == "map":
            return all(map(_is_symbol, node.items[::2]))
        case nodes.Compound():
            return node.kind in ("group", "list")
    return isinstance(node, (nodes.Block, nodes.Return))


def _is_symbol(node: Node) -> bool:
    return symbol_name(node) is not None


def _scale_of(send: Send) -> int | None:
    """The Integer literal that it adds, subtracts or multiplies by."""
    if send.selector in _SCALING and isinstance(argument := send.arguments[0], nodes.Literal):
        return (
            argument.value if argument.kind == "integer" and type(argument.value) is int else None
        )
    return None
