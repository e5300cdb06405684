"""Finds the message sends in a method whose result nothing uses."""

from collections.abc import Sequence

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

# These answer what their blocks answer, so the blocks' results are used if their own is.
_PASS_ON = {
    *("ifTrue:", "ifFalse:", "ifTrue:ifFalse:"),
    *("ifNil:", "ifNotNil:", "ifNil:ifNotNil:", "ifNotNil:ifNil:"),
    *("at:ifPresent:", "at:ifPresent:ifAbsent:", "at:ifAbsent:"),
}
_DROP = frozenset(
    ["do:", "doWithKey:", "keysAndValuesDo:", "to:do:", "timesRepeat:", "whileTrue:", "whileFalse:"]
)


def unused_sends(body: Sequence[Node]) -> set[int]:
    """The ids of those nodes."""
    found = set()
    targets = {id(node.target) for node in walk(*body) if isinstance(node, Assign)}
    reads = {n.name for n in walk(*body) if isinstance(n, Name) and id(n) not in targets}
    pending = _statements(body, True, reads, outermost=True)
    while pending:
        node, used = pending.pop()
        node = ungrouped(node)
        if isinstance(node, Cascade):
            found |= {id(sent) for sent in node.messages[: -1 if used else None]}
        elif isinstance(node, Match):
            pending += [(node.subject, True), *((arm.body, used) for arm in node.arms)]
            continue
        elif isinstance(node, Send):
            if not used:
                found.add(id(node))
            inner = used if node.selector in _PASS_ON else node.selector not in _DROP
            pending.append((node.receiver, True))
            for argument in node.arguments:
                is_block = isinstance(argument, Block)
                pending += (
                    _statements(children(argument), inner, reads)
                    if is_block
                    else [(argument, True)]
                )
            continue
        elif isinstance(node, Block):
            pending += _statements(node.body, True, reads)
            continue
        pending += [(child, True) for child in children(node)]
    return found


def _statements(
    body: Sequence[Node], last_is_used: bool, reads: set[str], outermost: bool = False
) -> list[tuple[Node, bool]]:
    result = []
    # From the end backwards: the variables whose value may still be read.
    live = set() if outermost else set(reads)
    for index, statement in enumerate(reversed(body)):
        used = last_is_used and index == 0
        if isinstance(statement, Assign) and isinstance(statement.target, Name):
            name, statement = statement.target.name, statement.value
            used = used or name in live or name.startswith("_")
            live.discard(name)
        result.append((statement, used))
        live |= {node.name for node in walk(statement) if isinstance(node, Name)}
    return result
