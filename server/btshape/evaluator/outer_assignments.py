"""Which assignments reach a variable outside their block.

The compiler carries such a change out of a few inlined messages only. Elsewhere it is lost, raises
or is refused, depending on the compiler's version.
"""

from collections.abc import Iterator, Sequence

from btshape.syntax.nodes import Assign, Block, Node, Send, ungrouped

_CONDITIONALS = frozenset({"ifTrue:", "ifFalse:", "ifTrue:ifFalse:"})
_OVER_ELEMENTS = frozenset({"do:", "inject:into:"})
_COUNTING = frozenset({"to:do:", "to:by:do:", "timesRepeat:", "whileTrue:", "whileFalse:"})


def reliable_assignments(body: Sequence[Node]) -> set[int]:
    """The ids of those that reach a variable of the method itself.

    They stand in a conditional or a loop of the method, or in conditionals of a loop over elements.
    """
    statements = [*_inside(body, _CONDITIONALS | _COUNTING)]
    level = [*_inside(body, _OVER_ELEMENTS)]
    while level:
        statements += level
        level = [*_inside(level, _CONDITIONALS)]
    return {id(node) for node in statements if isinstance(node, Assign)}


def _inside(statements: Sequence[Node], selectors: frozenset[str]) -> Iterator[Node]:
    for statement in statements:
        node = ungrouped(statement.value if isinstance(statement, Assign) else statement)
        if isinstance(node, Send) and node.selector in selectors:
            for argument in node.arguments:
                if isinstance(argument, Block):
                    yield from argument.body
