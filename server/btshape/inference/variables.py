"""Which names in a method are its own variables, and what is assigned to them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from btshape.syntax.nodes import (
    Arm,
    Assign,
    Block,
    FieldAccess,
    Name,
    Node,
    Parameter,
    Pattern,
    Type,
    bound_names,
    children,
    walk,
)

_EVERYWHERE = 1 << 60


class Binding(NamedTuple):
    start: int
    end: int
    type: Type | None = None
    value: Node | None = None


def _annotations(pattern: Node) -> dict[str, Type]:
    """The class of each `name :: Class` in it."""
    types = {}
    for node in walk(pattern):
        match node:
            case Pattern(kind="typed", items=[Name(name=class_name)]):
                types[node.name] = Type("name", class_name)
    return types


class Variables:
    def __init__(self, parameters: Sequence[Parameter], body: Sequence[Node]) -> None:
        self._bindings: dict[str, list[Binding]] = defaultdict(list)
        for parameter in parameters:
            self._bindings[parameter.name].append(Binding(0, _EVERYWHERE, parameter.type))
        pending = [(node, _EVERYWHERE) for node in body]
        while pending:
            node, end = pending.pop()
            if isinstance(node, Block):
                end = node.end
                for parameter in node.parameters:
                    self._bindings[parameter.name].append(Binding(node.start, end, parameter.type))
            elif isinstance(node, Arm):
                types = _annotations(node.pattern)
                for name in bound_names(node.pattern):
                    self._bindings[name].append(Binding(node.start, node.end, types.get(name)))
            elif isinstance(node, Assign) and not isinstance(node.target, FieldAccess):
                value = node.value if isinstance(node.target, Name) else None
                types = _annotations(node.target)
                for name in bound_names(node.target):
                    kind = types.get(name, node.type)
                    self._bindings[name].append(Binding(node.end, end, kind, value))
                    self._bindings[name].append(Binding(node.start, node.target.end, kind, value))
            pending += [(child, end) for child in children(node)]

    def is_local(self, name: str, offset: int) -> bool:
        return any(each.start <= offset < each.end for each in self._bindings.get(name, ()))

    def bindings(self, name: str) -> list[Binding]:
        return self._bindings.get(name, [])
