"""Where a fix may write an assignment."""

from collections.abc import Sequence

from btshape.syntax.nodes import Block, Node, Send, walk

# From any other block, an assignment to an outer variable is lost, raises or does not compile.
_PASSING_ASSIGNMENTS = ("ifTrue:", "ifFalse:", "ifTrue:ifFalse:", "do:")


def can_assign_at(body: Sequence[Node], site: Node) -> bool:
    """Whether a variable of the method that is assigned at this place has the value afterwards."""
    around = [node for node in walk(*body) if node.start <= site.start and site.end <= node.end]
    passing = {
        argument.start
        for node in around
        if isinstance(node, Send) and node.selector in _PASSING_ASSIGNMENTS
        for argument in node.arguments
    }
    return all(node.start in passing for node in around if isinstance(node, Block))
