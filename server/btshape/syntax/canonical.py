"""A form of code in which layout, comments, parentheses and the names of variables do not show."""

from collections.abc import Hashable

from btshape.syntax.nodes import (
    Assign,
    Literal,
    MethodNode,
    Name,
    Node,
    Parameter,
    Pattern,
    Return,
    ungrouped,
)

Numbering = dict[str, int]  # of the variables met so far
_PLACES = ("start", "end", "parts")
_BINDING_PATTERNS = ("name", "typed", "rest")


def canonical_method(method: MethodNode) -> Hashable:
    numbering = numbered_parameters(method)
    body = list(method.body or ())
    if body and isinstance(body[-1], Return):
        body[-1] = body[-1].value
    return method.selector, method.body is None, *(canonical(each, numbering) for each in body)


def numbered_parameters(method: MethodNode) -> Numbering:
    return {parameter.name: number for number, parameter in enumerate(method.parameters)}


def canonical(node: Node, numbering: Numbering) -> Hashable:
    """Adds the variables that the node brings in to `numbering`."""
    node = ungrouped(node)
    if isinstance(node, Assign) and isinstance(node.target, Name):
        numbering.setdefault(node.target.name, len(numbering))
    if isinstance(node, Name):
        return numbering.get(node.name, (node.package, node.name))
    if isinstance(node, Pattern) and node.kind in _BINDING_PATTERNS:
        number = numbering.setdefault(node.name, len(numbering))
        return node.kind, number, _part(node.items, numbering)
    if isinstance(node, Literal):
        return node.kind, repr(node.value)
    parts = (part for name, part in zip(node._fields, node, strict=True) if name not in _PLACES)
    return type(node).__name__, *(_part(part, numbering) for part in parts)


def _part(part: object, numbering: Numbering) -> Hashable:
    if isinstance(part, Parameter):
        return numbering.setdefault(part.name, len(numbering))
    if isinstance(part, Node):
        return canonical(part, numbering)
    if type(part) is tuple:
        return tuple(_part(each, numbering) for each in part)
    return part
