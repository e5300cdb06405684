"""Runs of statements, and places in them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from btshape.inference.variables import Variables
from btshape.shapes.classes import Class, Classes
from btshape.syntax.declarations import Method, Outline
from btshape.syntax.nodes import (
    MethodNode,
    Name,
    Node,
    Parameter,
    Return,
    Send,
    Span,
    ungrouped,
    walk,
)
from btshape.syntax.source import Source

if TYPE_CHECKING:
    from btshape.inference.kinds import Kinds


class Body:
    """A method, a field's default, or statements outside any class.

    It equals another for as long as its text is unchanged, wherever in the file that has moved.
    """

    def __init__(
        self,
        path: str,
        holder: Class | None,
        method: MethodNode | None,
        statements: Sequence[Node],
    ) -> None:
        self.path, self.holder, self.method = path, holder, method
        self.statements = tuple(statements)
        self.class_side = bool(method and method.class_side)
        end = self.statements[-1].end if self.statements else 0
        self._hash = hash((path, holder, method.selector if method else None, end))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Body) or (self.path, self.holder) != (other.path, other.holder):
            return False
        return self.method == other.method and self.statements == other.statements

    @property
    def owner(self) -> str:
        return self.holder.name if self.holder else os.path.basename(self.path)

    @property
    def title(self) -> str:
        """As a message names it: `Disk write:`."""
        return f"{self.owner} {self.method.selector}" if self.method else self.owner

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.method.parameters if self.method else ()

    @cached_property
    def variables(self) -> Variables:
        return Variables(self.parameters, self.statements)

    @cached_property
    def nodes(self) -> list[Node]:
        return [*walk(*self.statements)]

    @cached_property
    def results(self) -> list[Node]:
        """The expressions whose value it may answer."""
        returned = [node.value for node in self.nodes if isinstance(node, Return)]
        last = [node for node in self.statements[-1:] if not isinstance(node, Return)]
        return returned + last

    @cached_property
    def class_tests(self) -> dict[str, list[tuple[Name, Name]]]:
        """By variable."""
        tests: dict[str, list[tuple[Name, Name]]] = {}
        for node in self.nodes:
            if isinstance(node, Send) and (test := class_test(node)):
                tests.setdefault(test[0].name, []).append(test)
        return tests


def class_test(send: Send) -> tuple[Name, Name] | None:
    """The variable and the class of `x isKindOf: Cart` or `x class =:= Cart`."""
    subject = ungrouped(send.receiver)
    if send.selector in ("=:=", "==") and isinstance(subject, Send) and subject.selector == "class":
        subject = ungrouped(subject.receiver)
    elif send.selector != "isKindOf:":
        return None
    tested = ungrouped(send.arguments[0])
    return (subject, tested) if isinstance(subject, Name) and isinstance(tested, Name) else None


class Frame(NamedTuple):
    """A body, as run for one call or, without `arguments`, for any."""

    body: Body
    receiver: Class | None
    arguments: tuple[Kinds, ...] | None = None

    @staticmethod
    def of(body: Body) -> Frame:
        return Frame(body, body.holder)


class Site(NamedTuple):
    body: Body
    node: Node | Parameter

    def __hash__(self) -> int:
        return hash((self.body, self.node.start, self.node.end))


class PlacedBody(NamedTuple):
    body: Body
    base: int  # of the offsets in its nodes
    span: Span
    is_hook: bool = False


def bodies_in(
    classes: Classes, source: Source, words: Sequence[str], outline: Outline | None = None
) -> Iterator[PlacedBody]:
    """Those whose text holds one of the words. A caller may have the outline that mentions them."""
    bodies = _bodies_with(classes, source, words, outline)
    return (placed for placed in bodies if placed.body.statements)


def _bodies_with(
    classes: Classes, source: Source, words: Sequence[str], outline: Outline | None = None
) -> Iterator[PlacedBody]:
    path = source.path
    outline = outline or source.outline_mentioning(*words)

    def has_a_word(span: Span) -> bool:
        text = source.excerpt(span)
        return any(word in text for word in words)

    def of_method(holder: Class | None, method: Method) -> PlacedBody:
        body = Body(path, holder, method.node, method.node.body or ())
        return PlacedBody(body, method.base, method.span, bool(method.step))

    # Code in a Markdown fence declares nothing for the project.
    holders = [] if path.endswith(".md") else classes.declared_in(path)
    for declaration, holder in zip_longest(outline.classes, holders):
        for slot in declaration.slots:
            if slot.default and has_a_word(slot.span):
                yield PlacedBody(Body(path, None, None, [slot.default]), slot.base, slot.span)
        for method in declaration.methods:
            if has_a_word(method.span):
                yield of_method(holder, method)
    for method in outline.other_methods:
        if has_a_word(method.span):
            owner = method.node.owner
            holder = classes.find(owner.name, path, owner.package) if owner else None
            yield of_method(holder, method)
    # Top-level statements share their variables, and a piece's offsets start at its base.
    for base in dict.fromkeys(base for base, _ in outline.statements):
        nodes = [node for start, node in outline.statements if start == base]
        span = Span(base + nodes[0].start, base + nodes[-1].end)
        if has_a_word(span):
            yield PlacedBody(Body(path, None, None, nodes), base, span)


def locate(classes: Classes, site: Site) -> tuple[Source, Span]:
    """Where the site stands in the file as it is now."""
    body = site.body
    source = classes.tree.source(body.path)
    assert source
    keyword = body.method.selector.partition(":")[0] if body.method else ""
    placed = (each for each in _bodies_with(classes, source, [keyword]) if each.body == body)
    base = next(placed).base
    return source, Span(base + site.node.start, base + site.node.end)
