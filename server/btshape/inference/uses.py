"""Every place where source names a field: for rename, navigation and stale references."""

from collections.abc import Collection, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from btshape.inference.receivers import Receivers
from btshape.inference.variables import Variables
from btshape.shapes.classes import Class, Classes
from btshape.shapes.naming import wither
from btshape.syntax.nodes import (
    Assign,
    FieldAccess,
    Literal,
    Match,
    MethodNode,
    Name,
    Node,
    Send,
    Span,
    map_pairs,
    symbol_name,
    ungrouped,
    walk,
)
from btshape.syntax.source import Source

_KEYED_CREATORS = ("new:", "spawnWith:", "spawnWith:as:")
_REFLECTION = ("fieldAt:", "fieldAt:put:", "hasField:", "clearField:")
_PERFORM = ("perform:", "perform:withArguments:")


class Use(NamedTuple):
    source: Source
    span: Span  # of the name alone, without `#`, `self.` or a colon
    name: str
    # declaration, field, bare, getter, wither, constructor or symbol
    form: str
    owner: Class | None  # None when the receiver's class is not known
    variables: Variables | None = None
    base: int = 0
    selector: str = ""  # of a constructor

    def respelled(self, name: str) -> str:
        if self.form == "wither":
            return wither(name)[:-1]
        hidden = self.variables and self.variables.is_local(name, self.span.start - self.base)
        return f"self.{name}" if self.form == "bare" and hidden else name


def uses_in(
    classes: Classes, source: Source, names: Collection[str], at: int | None = None
) -> Iterator[Use]:
    """Uses of fields with these names. Hooks name fields as of their version and are left out.

    With `at`, only the member around that offset is searched.
    """
    spellings = {word: name for name in names for word in (name, wither(name)[:-1])}
    words = [word for word in spellings if word in source.text]
    if not words:
        return
    outline = source.outline_mentioning(*words)

    def search(
        holder: Class | None, method: MethodNode | None, body: Sequence[Node], base: int, span: Span
    ) -> Iterator[Use]:
        text = source.excerpt(span)
        if body and (at is None or span.covers(at)) and any(word in text for word in words):
            yield from _Search(classes, source, names, holder, method, body, base).uses()

    # Code in a Markdown fence declares nothing for the project.
    holders = [] if source.path.endswith(".md") else classes.declared_in(source.path)
    for declaration, holder in zip_longest(outline.classes, holders):
        for slot in declaration.slots:
            if slot.name in names:
                yield Use(source, slot.name_span, slot.name, "declaration", holder)
            yield from search(
                None, None, [slot.default] if slot.default else [], slot.base, slot.span
            )
        for method in declaration.methods:
            if not method.step:
                yield from search(
                    holder, method.node, method.node.body or (), method.base, method.span
                )
    for method in outline.other_methods:
        owner = method.node.owner
        holder = classes.find(owner.name, source.path, owner.package) if owner else None
        if not method.step:
            yield from search(holder, method.node, method.node.body or (), method.base, method.span)
    # Top-level statements share their variables, and a piece's offsets start at its base.
    for base in dict.fromkeys(base for base, _ in outline.statements):
        body = [node for start, node in outline.statements if start == base]
        yield from search(None, None, body, base, Span(base + body[0].start, base + body[-1].end))


class _Search:
    def __init__(
        self,
        classes: Classes,
        source: Source,
        names: Collection[str],
        holder: Class | None,
        method: MethodNode | None,
        body: Sequence[Node],
        base: int,
    ) -> None:
        self.classes, self.source, self.names, self.holder = classes, source, names, holder
        self.method, self.body, self.base = method, body, base
        self.class_side = bool(method and method.class_side)
        self.variables = Variables(method.parameters if method else (), body)
        self.receivers = Receivers(classes, source.path, holder, self.class_side, self.variables)
        self.withers = {wither(name): name for name in names}

    def _use(self, start: int, end: int, name: str, form: str, owner: Class | None) -> Use:
        span = Span(self.base + start, self.base + end)
        return Use(self.source, span, name, form, owner, self.variables, self.base)

    def uses(self) -> Iterator[Use]:
        secret = (
            self.class_side and self.method is not None and self.method.selector == "secretState"
        )
        for node in walk(*self.body):
            if isinstance(node, Send):
                yield from self._in_send(node)
            elif isinstance(node, Name):
                is_bare = node.name in self.names and not self.variables.is_local(
                    node.name, node.start
                )
                if is_bare and self.holder and not self.class_side:
                    yield self._use(node.start, node.end, node.name, "bare", self.holder)
            elif isinstance(node, FieldAccess):
                if node.name in self.names and not self.class_side:
                    owner = self.receivers.instance(node.receiver)
                    yield self._use(node.end - len(node.name), node.end, node.name, "field", owner)
            elif isinstance(node, Assign):
                yield from self._in_pattern(node.target, node.value)
            elif isinstance(node, Match):
                for arm in node.arms:
                    yield from self._in_pattern(arm.pattern, node.subject)
            elif secret:
                yield from self._in_symbol(node, self.holder)

    def _in_symbol(self, node: Node, owner: Class | None) -> Iterator[Use]:
        node = ungrouped(node)
        if isinstance(node, Literal) and (name := symbol_name(node) or "") in self.names:
            end = node.end - (node.end - node.start - len(name) - 1) // 2
            yield self._use(end - len(name), end, name, "symbol", owner)

    def _in_pattern(self, pattern: Node, subject: Node) -> Iterator[Use]:
        for key, _ in map_pairs(pattern):
            yield from self._in_symbol(key, self.receivers.instance(subject))

    def _in_send(self, send: Send) -> Iterator[Use]:
        selector, first = send.selector, send.parts[0]
        if selector in _REFLECTION:
            yield from self._in_symbol(send.arguments[0], self.receivers.instance(send.receiver))
        elif selector in _KEYED_CREATORS:
            for key, _ in map_pairs(send.arguments[0]):
                if symbol_name(key) in self.names and not self._is_foreign(send.receiver):
                    yield from self._in_symbol(key, self.receivers.class_itself(send.receiver))
        elif selector in _PERFORM:
            named = ungrouped(send.arguments[0])
            yield from self._accessor(
                send, symbol_name(named) or "", Span(named.start + 1, named.end)
            )
        elif selector == "withArgs:":
            for key, _ in map_pairs(send.arguments[0]):
                yield from self._in_symbol(key, self._supervised(send.receiver))
        yield from self._accessor(send, selector, first)
        keywords = selector.split(":")[:-1]
        if any(keyword in self.names for keyword in keywords):
            maker = self.receivers.class_itself(send.receiver)
            if (
                maker
                and self.classes.shape(maker).is_value
                and not self.receivers.method(maker, selector, True)
            ):
                for keyword, part in zip(keywords, send.parts, strict=True):
                    if keyword in self.names:
                        use = self._use(part.start, part.end - 1, keyword, "constructor", maker)
                        yield use._replace(selector=selector)

    def _supervised(self, spec: Node) -> Class | None:
        while isinstance(spec := ungrouped(spec), Send):
            if spec.selector == "supervisionSpec":
                return self.receivers.class_itself(spec.receiver)
            spec = spec.receiver
        return None

    def _is_foreign(self, receiver: Node) -> bool:
        """A literal, or a class outside the project: surely not one of ours."""
        node = ungrouped(receiver)
        is_class = isinstance(node, Name) and node.name[0].isupper()
        return isinstance(node, Literal) or (is_class and not self.receivers.class_itself(node))

    def _accessor(self, send: Send, selector: str, place: Span) -> Iterator[Use]:
        name = selector if selector in self.names else self.withers.get(selector)
        if (
            name is None
            or self._is_foreign(send.receiver)
            or self.receivers.class_itself(send.receiver)
        ):
            return
        owner = self.receivers.instance(send.receiver)
        if owner and (
            not self.classes.shape(owner).is_value or self.receivers.method(owner, selector, False)
        ):
            return
        length = len(selector.removesuffix(":"))
        start = self.source.text.index(selector, self.base + place.start) - self.base
        yield self._use(
            start, start + length, name, "getter" if name == selector else "wither", owner
        )
