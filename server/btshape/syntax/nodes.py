"""Syntax trees. Offsets count from the start of the piece of text that was parsed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias


class Span(NamedTuple):
    start: int
    end: int

    def covers(self, offset: int) -> bool:
        return self.start <= offset <= self.end


class ParseError(Exception):
    """`{line}` in the message stands for the line of `start`, which moves with the member."""

    def __init__(self, message: str, start: int, end: int) -> None:
        super().__init__(message)
        self.message, self.start, self.end = message, start, end


class Type(NamedTuple):
    """An annotation, printed as the compiler prints it."""

    kind: str  # name, class, symbol, union, intersection, difference, shape or entry
    name: str = ""
    arguments: tuple[Type, ...] = ()

    def __str__(self) -> str:
        parts = [str(argument) for argument in self.arguments]
        match self.kind:
            case "name":
                return f"{self.name}({', '.join(parts)})" if parts else self.name
            case "class":
                return f"{self.name} class"
            case "symbol":
                return spell_symbol(self.name)
            case "union":
                return " | ".join(parts)
            case "shape":
                return "#{" + ", ".join(parts) + "}"
            case "entry":
                return f"{self.name} => {parts[0]}" if parts else self.name
        grouped = (
            f"({part})" if argument.kind in ("union", "intersection", "difference") else part
            for argument, part in zip(self.arguments, parts, strict=True)
        )
        return (" & " if self.kind == "intersection" else " \\ ").join(grouped)


def spell_symbol(name: str) -> str:
    plain = name.isascii() and all(
        part.isidentifier() for part in name.removesuffix(":").split(":")
    )
    return f"#{name}" if plain else "#'" + name.replace("'", "''") + "'"


class Literal(NamedTuple):
    start: int
    end: int
    kind: str  # integer, float, character, symbol or string
    value: int | float | str


class Name(NamedTuple):
    start: int
    end: int
    name: str
    package: str | None = None


class FieldAccess(NamedTuple):
    start: int
    end: int
    receiver: Node
    name: str


class Send(NamedTuple):
    start: int
    end: int
    receiver: Node
    selector: str
    arguments: tuple[Node, ...]
    parts: tuple[Span, ...]


class Cascade(NamedTuple):
    """Every message has the same `receiver` node, which is evaluated once."""

    start: int
    end: int
    receiver: Node
    messages: tuple[Send, ...]


class Assign(NamedTuple):
    start: int
    end: int
    target: Node
    value: Node
    type: Type | None = None


class Return(NamedTuple):
    start: int
    end: int
    value: Node


class Parameter(NamedTuple):
    start: int
    end: int
    name: str
    type: Type | None


class Block(NamedTuple):
    start: int
    end: int
    parameters: tuple[Parameter, ...]
    body: tuple[Node, ...]


class Compound(NamedTuple):
    """A map's items alternate key and value; an interpolation's, text and expression."""

    start: int
    end: int
    # group, cast, list, cons, array, tuple, map, interpolation, spread, bits, directive or expect
    kind: str
    items: tuple[Node, ...]


class Pattern(NamedTuple):
    """A `rest` (`...more`) or a `tail` (`| more`) is the last item of its list or array.

    A map's items alternate key and value. The value of `?#key` is an `optional`, whose items are
    the pattern and the constant that an absent key gives.
    """

    start: int
    end: int
    # name, literal, typed, constructor, tuple, array, list, map, optional, rest, tail or bits
    kind: str
    name: str = ""
    items: tuple[Node, ...] = ()


class Arm(NamedTuple):
    start: int
    end: int
    pattern: Pattern
    guard: Node | None
    body: Node


class Match(NamedTuple):
    start: int
    end: int
    subject: Node
    arms: tuple[Arm, ...]


Node: TypeAlias = (
    Literal
    | Name
    | FieldAccess
    | Send
    | Cascade
    | Assign
    | Return
    | Block
    | Compound
    | Pattern
    | Arm
    | Match
)


class HeaderNode(NamedTuple):
    modifiers: frozenset[str]
    superclass: Name
    name: Name
    native: bool


class SlotNode(NamedTuple):
    keyword: str
    name: Name
    type: Type | None
    default: Node | None
    late: bool


class MethodNode(NamedTuple):
    selector: str
    selector_span: Span
    parameters: tuple[Parameter, ...]
    returns: Type | None
    returns_span: Span
    class_side: bool
    body: tuple[Node, ...] | None  # None when it does not parse
    owner: Name | None = None  # of a standalone method


class AliasNode(NamedTuple):
    name: Name
    type: Type


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Send():
            return (node.receiver, *node.arguments)
        case Compound() | Pattern():
            return node.items
        case FieldAccess():
            return (node.receiver,)
        case Assign():
            return (node.target, node.value)
        case Block():
            return node.body
        case Return():
            return (node.value,)
        case Cascade():
            arguments = (argument for sent in node.messages for argument in sent.arguments)
            return (node.receiver, *arguments)
        case Match():
            return (node.subject, *node.arms)
        case Arm():
            if node.guard:
                return (node.pattern, node.guard, node.body)
            return (node.pattern, node.body)
    return ()


def walk(*roots: Node) -> Iterator[Node]:
    """Every node below the roots, a cascade's messages included, parents first."""
    pending = list(reversed(roots))
    while pending:
        node = pending.pop()
        yield node
        if type(node) is Name or type(node) is Literal:  # half of all nodes
            continue
        if isinstance(node, Cascade):
            yield from node.messages
        pending.extend(reversed(children(node)))


def ungrouped(node: Node) -> Node:
    while isinstance(node, Compound) and node.kind == "group":
        node = node.items[0]
    return node


def is_named(node: Node, name: str) -> bool:
    node = ungrouped(node)
    return isinstance(node, Name) and node.name == name


def symbol_name(node: Node) -> str | None:
    node = ungrouped(node)
    return str(node.value) if isinstance(node, Literal) and node.kind == "symbol" else None


def map_pairs(node: Node) -> list[tuple[Node, Node]]:
    """The keys and values of a map literal or pattern; nothing for any other node."""
    node = ungrouped(node)
    if isinstance(node, Compound | Pattern) and node.kind == "map":
        return list(zip(node.items[::2], node.items[1::2], strict=True))
    return []


def has_optional_key(node: Node) -> bool:
    values = (value for _, value in map_pairs(node))
    return any(isinstance(value, Pattern) and value.kind == "optional" for value in values)


def bound_names(pattern: Node) -> list[str]:
    in_bits = isinstance(pattern, Pattern) and pattern.kind == "bits"
    return [
        node.name
        for node in walk(pattern)
        if (isinstance(node, Pattern) and node.kind in ("name", "typed", "rest"))
        or (isinstance(node, Name) and (in_bits or node.name[0].islower()))
    ]
