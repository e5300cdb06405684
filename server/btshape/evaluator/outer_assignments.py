"""Which assignments reach a variable outside their block.

The compiler carries such a change out of a few inlined messages only. Elsewhere it is lost, raises
or is refused, depending on the compiler's version.
"""

from collections.abc import Iterable, Iterator, Sequence

from btshape.syntax.nodes import Assign, Block, Node, Return, Send, ungrouped, walk

_CONDITIONALS = frozenset({"ifTrue:", "ifFalse:", "ifTrue:ifFalse:"})
_OVER_ELEMENTS = frozenset({"do:", "inject:into:"})
_COUNTING = frozenset({"to:do:", "to:by:do:", "timesRepeat:", "whileTrue:", "whileFalse:"})


def reliable_assignments(body: Sequence[Node]) -> set[int]:
    """The ids of those that reach a variable of the method itself.

    They stand in a conditional or a loop of the method, or in conditionals of a loop over elements.
    """
    statements = _statements(_blocks(body, _CONDITIONALS))
    statements += _statements(filter(_runs_straight, _blocks(body, _COUNTING)))
    level = _statements(_blocks(body, _OVER_ELEMENTS))
    while level:
        statements += level
        level = _statements(_blocks(level, _CONDITIONALS))
    return {id(node) for node in statements if isinstance(node, Assign)}


def _blocks(statements: Sequence[Node], selectors: frozenset[str]) -> Iterator[Block]:
    for statement in statements:
        is_assigned = isinstance(statement, Assign)
        node = ungrouped(statement.value if isinstance(statement, Assign) else statement)
        if not isinstance(node, Send) or node.selector not in selectors:
            continue
        if not (is_assigned and node.selector == "inject:into:"):
            yield from (argument for argument in node.arguments if isinstance(argument, Block))


def _statements(blocks: Iterable[Block]) -> list[Node]:
    return [statement for block in blocks for statement in block.body]


def _runs_straight(block: Block) -> bool:
    """In a counting loop, a conditional statement or a `^` spoils the other assignments too."""
    has_return = any(isinstance(node, Return) for node in walk(block))
    statements = map(ungrouped, block.body)
    branches = any(isinstance(it, Send) and it.selector in _CONDITIONALS for it in statements)
    return not has_return and not branches
