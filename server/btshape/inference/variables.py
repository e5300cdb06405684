"""Which names in a method are its own variables, and what gives each its value."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from btshape.syntax.nodes import (
    Assign,
    Block,
    FieldAccess,
    Match,
    Node,
    Parameter,
    Send,
    bound_names,
    children,
    ungrouped,
    walk,
)

_EVERYWHERE = 1 << 60


class Binding(NamedTuple):
    """From `start` to `end`, the variable surely exists, with this value or a later one."""

    start: int
    end: int
    binder: Assign | Match | Block | None  # None for a parameter of the method
    position: int = 0  # of the parameter or the arm

    def covers(self, offset: int) -> bool:
        return self.start <= offset < self.end


class Variables:
    def __init__(self, parameters: Sequence[Parameter], body: Sequence[Node]) -> None:
        self._body = body
        self._bindings: dict[str, list[Binding]] = defaultdict(list)
        self._blocks: list[Block] = []
        for position, parameter in enumerate(parameters):
            self._bindings[parameter.name].append(Binding(0, _EVERYWHERE, None, position))
        pending = [(node, _EVERYWHERE) for node in body]
        while pending:
            node, end = pending.pop()
            if isinstance(node, Match):
                self._bind_arms(node)
                pending += [(node.subject, end), *((arm, arm.end) for arm in node.arms)]
                continue
            if isinstance(node, Block):
                end = node.end
                self._bind_parameters(node)
            elif isinstance(node, Assign) and not isinstance(node.target, FieldAccess):
                for name in bound_names(node.target):
                    self._bindings[name].append(Binding(node.end, end, node))
                    self._bindings[name].append(Binding(node.start, node.target.end, node))
            pending += [(child, end) for child in children(node)]

    def _bind_arms(self, match: Match) -> None:
        for position, arm in enumerate(match.arms):
            for name in bound_names(arm.pattern):
                self._bindings[name].append(Binding(arm.start, arm.end, match, position))

    def _bind_parameters(self, block: Block) -> None:
        self._blocks.append(block)
        for position, parameter in enumerate(block.parameters):
            self._bindings[parameter.name].append(Binding(block.start, block.end, block, position))

    def is_local(self, name: str, offset: int) -> bool:
        return any(each.covers(offset) for each in self._bindings.get(name, ()))

    def reaching(self, name: str, offset: int) -> list[Binding]:
        """The bindings whose value the variable may have there; none if it is no variable."""
        bindings = self._bindings.get(name, [])
        covering = [each for each in bindings if each.covers(offset)]
        if not covering:
            return []
        sure = max(covering, key=lambda each: each.start)
        # A block may run again, and then sees what its own later statements have assigned.
        loops = (b.end for b in self._blocks if sure.start < b.start <= offset < b.end)
        limit = max(loops, default=offset)
        later = [
            each
            for each in bindings
            if isinstance(each.binder, Assign)
            and each.start == each.binder.end
            and sure.start < each.start <= limit
        ]
        return [sure, *later]

    def send_taking(self, block: Block) -> Send | None:
        """The message of which the block is the receiver or an argument."""
        for node in walk(*self._body):
            if isinstance(node, Send) and node.start <= block.start < node.end:
                if any(ungrouped(each) == block for each in (node.receiver, *node.arguments)):
                    return node
        return None
