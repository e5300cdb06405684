"""The keys that a method puts into the Dictionaries that it makes instances from."""

from collections.abc import Iterable

from btshape.inference.bodies import Body
from btshape.syntax.nodes import Assign, Block, Name, Node, Send, map_pairs, ungrouped

_CHOICES = ("ifTrue:ifFalse:", "ifFalse:ifTrue:", "ifNil:ifNotNil:", "ifNotNil:ifNil:")


class GivenKeys:
    """Follows the Dictionaries back through the body's variables."""

    def __init__(self, body: Body, dictionaries: Iterable[Node]) -> None:
        self._body = body
        self.keys: list[Node] = []
        self.parameters: set[int] = set()  # the positions of those that they start from
        self.calls: list[Send] = []  # whose results they start from
        self._on_the_way: set[Name] = set()
        self._assignments: set[Assign] = set()
        for dictionary in dictionaries:
            self._follow(dictionary)

    @property
    def serve_nothing_else(self) -> bool:
        """If other code sees one of the variables, it may rely on the keys as they are."""
        variables = {each.name for each in self._on_the_way}
        targets = [node.target for node in self._body.nodes if isinstance(node, Assign)]
        return all(
            node in self._on_the_way or node in targets
            for node in self._body.nodes
            if isinstance(node, Name) and node.name in variables
        )

    def _follow(self, node: Node) -> None:
        node = ungrouped(node)
        self.keys += [key for key, _ in map_pairs(node)]
        if isinstance(node, Name):
            self._follow_variable(node)
        elif isinstance(node, Send):
            self._follow_send(node)

    def _follow_variable(self, variable: Name) -> None:
        for binding in self._body.variables.reaching(variable.name, variable.start):
            self._on_the_way.add(variable)
            binder = binding.binder
            if binder is None:
                self.parameters.add(binding.position)
            elif isinstance(binder, Assign) and isinstance(binder.target, Name):
                if binder not in self._assignments:
                    self._assignments.add(binder)
                    self._follow(binder.value)

    def _follow_send(self, send: Send) -> None:
        if send.selector == "at:put:":
            self.keys.append(send.arguments[0])
            self._follow(send.receiver)
        elif send.selector == "merge:":
            self._follow(send.receiver)
            self._follow(send.arguments[0])
        elif send.selector in _CHOICES:
            for branch in map(ungrouped, send.arguments):
                if isinstance(branch, Block) and branch.body:
                    self._follow(branch.body[-1])
        else:
            self.calls.append(send)
