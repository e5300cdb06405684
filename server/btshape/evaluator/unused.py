"""Finds the message sends in a method whose result nothing uses."""

from collections.abc import Sequence

from btshape.evaluator.values import Unknown, Value, type_of
from btshape.shapes import stdlib
from btshape.syntax.nodes import (
    Assign,
    Block,
    Cascade,
    Match,
    Name,
    Node,
    Send,
    children,
    ungrouped,
    walk,
)

UPDATES = frozenset({"at:put:", "removeKey:", "merge:"})
# These answer what their blocks answer, so the blocks' results are used if their own is.
_PASS_ON = {
    *("ifTrue:", "ifFalse:", "ifTrue:ifFalse:"),
    *("ifNil:", "ifNotNil:", "ifNil:ifNotNil:", "ifNotNil:ifNil:"),
    *("at:ifPresent:", "at:ifPresent:ifAbsent:", "at:ifAbsent:"),
}
_DROP = frozenset(
    ["do:", "doWithKey:", "keysAndValuesDo:", "to:do:", "timesRepeat:", "whileTrue:", "whileFalse:"]
)
# These change their receiver in many other languages.
_NEW_VERSIONS = frozenset(
    "at:put: removeKey: merge: add: addFirst: remove: union: sort sort: reversed unique "
    "select: reject: trim uppercase lowercase replaceAll:with:".split()
)


def is_new_version(receiver: Value, selector: str, result: Value) -> bool:
    """Whether the message does nothing but answer a changed copy of its receiver."""
    before, after = type_of(receiver), type_of(result)
    if before is None or after is None or before.kind != "name" or before.name != after.name:
        return False
    if before.name in stdlib.SUPERCLASS:
        return selector in _NEW_VERSIONS
    if type(receiver) is Unknown and type(result) is Unknown:
        return result.identity != receiver.identity
    return result is not receiver


def unused_sends(body: Sequence[Node]) -> set[int]:
    """The ids of those nodes."""
    found: set[int] = set()
    targets = {id(node.target) for node in walk(*body) if isinstance(node, Assign)}
    reads = {n.name for n in walk(*body) if isinstance(n, Name) and id(n) not in targets}
    pending = _statements(body, True, reads, outermost=True)
    while pending:
        node, used = pending.pop()
        node = ungrouped(node)
        if isinstance(node, Cascade):
            unused = node.messages[:-1] if used else node.messages
            found.update(map(id, unused))
        elif isinstance(node, Send) and not used:
            found.add(id(node))
        pending += _inner_expressions(node, used, reads)
    return found


def _inner_expressions(node: Node, used: bool, reads: set[str]) -> list[tuple[Node, bool]]:
    """Each with whether its result is used."""
    if isinstance(node, Match):
        return [(node.subject, True), *((arm.body, used) for arm in node.arms)]
    if isinstance(node, Block):
        return _statements(node.body, True, reads)
    if not isinstance(node, Send):
        return [(child, True) for child in children(node)]
    uses_blocks = used if node.selector in _PASS_ON else node.selector not in _DROP
    inner = [(node.receiver, True)]
    for argument in node.arguments:
        if isinstance(argument, Block):
            inner += _statements(argument.body, uses_blocks, reads)
        else:
            inner.append((argument, True))
    return inner


def _statements(
    body: Sequence[Node], last_is_used: bool, reads: set[str], outermost: bool = False
) -> list[tuple[Node, bool]]:
    result = []
    # From the end backwards: the variables whose value may still be read.
    live = set() if outermost else set(reads)
    for index, statement in enumerate(reversed(body)):
        used = last_is_used and index == 0
        if isinstance(statement, Assign) and isinstance(statement.target, Name):
            name = statement.target.name
            statement = statement.value
            used = used or name in live or name.startswith("_")
            live.discard(name)
        result.append((statement, used))
        live |= {node.name for node in walk(statement) if isinstance(node, Name)}
    return result
