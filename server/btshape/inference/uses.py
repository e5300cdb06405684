"""Every place where source names a field: for rename, navigation and stale references."""

from collections.abc import Collection, Iterator
from enum import Enum, auto
from itertools import zip_longest
from typing import NamedTuple

from btshape.inference.bodies import PlacedBody, bodies_in
from btshape.inference.expressions import Inference
from btshape.inference.fields import KEYED_CREATORS
from btshape.inference.kinds import Form, sole_class
from btshape.inference.program import is_value, method_of
from btshape.inference.variables import Variables
from btshape.shapes.classes import Class, Classes
from btshape.shapes.naming import wither
from btshape.syntax.nodes import (
    Assign,
    FieldAccess,
    Literal,
    Match,
    Name,
    Node,
    Send,
    Span,
    has_optional_key,
    map_pairs,
    symbol_name,
    ungrouped,
    walk,
)
from btshape.syntax.source import Source

_REFLECTION = ("fieldAt:", "fieldAt:put:", "hasField:", "clearField:")
_PERFORM = ("perform:", "perform:withArguments:")


class UseForm(Enum):
    DECLARATION = auto()  # state: total
    FIELD = auto()  # self.total
    BARE = auto()  # total
    GETTER = auto()  # cart total
    WITHER = auto()  # cart withTotal: 1
    CONSTRUCTOR = auto()  # Cart total: 1
    SYMBOL = auto()  # #total


class Use(NamedTuple):
    source: Source
    span: Span  # of the name alone, without `#`, `self.` or a colon
    name: str
    form: UseForm
    owner: Class | None  # None when the receiver's class is not known
    variables: Variables | None = None
    base: int = 0
    selector: str = ""  # of a constructor

    def respelled(self, name: str) -> str:
        if self.form is UseForm.WITHER:
            return wither(name)[:-1]
        hidden = self.variables and self.variables.is_local(name, self.span.start - self.base)
        return f"self.{name}" if self.form is UseForm.BARE and hidden else name


def uses_in(
    classes: Classes, source: Source, names: Collection[str], at: int | None = None
) -> Iterator[Use]:
    """Uses of fields with these names. Hooks name fields as of their version and are left out.

    With `at`, only the member around that offset is searched.
    """
    spellings = dict.fromkeys(word for name in names for word in (name, wither(name)[:-1]))
    words = [word for word in spellings if word in source.text]
    if not words:
        return
    # Code in a Markdown fence declares nothing for the project.
    holders = [] if source.path.endswith(".md") else classes.declared_in(source.path)
    for declaration, holder in zip_longest(source.outline.classes, holders):
        for slot in declaration.slots:
            if slot.name in names:
                yield Use(source, slot.name_span, slot.name, UseForm.DECLARATION, holder)
    inference = Inference(classes)
    for placed in bodies_in(classes, source, words):
        if not placed.is_hook and (at is None or placed.span.covers(at)):
            yield from _BodySearch(inference, source, names, placed).uses()


class _BodySearch:
    def __init__(
        self, inference: Inference, source: Source, names: Collection[str], placed: PlacedBody
    ) -> None:
        self.inference, self.source, self.names = inference, source, names
        self.classes = inference.classes
        self.body, self.base = placed.body, placed.base
        self.holder, self.method = self.body.holder, self.body.method
        self.class_side = self.body.class_side
        self.variables = self.body.variables
        self.withers = {wither(name): name for name in names}

    def _instance(self, node: Node) -> Class | None:
        """The class that the node's value is surely an instance of."""
        return sole_class(self.inference.of(self.body, node), Form.INSTANCE)

    def _class_itself(self, node: Node) -> Class | None:
        """The class that the node stands for, as `Cart` does, or `self` in a class method."""
        return sole_class(self.inference.of(self.body, node), Form.CLASS)

    def _use(self, start: int, end: int, name: str, form: UseForm, owner: Class | None) -> Use:
        span = Span(self.base + start, self.base + end)
        return Use(self.source, span, name, form, owner, self.variables, self.base)

    def uses(self) -> Iterator[Use]:
        lists_secrets = self.class_side and self.method and self.method.selector == "secretState"
        for node in self.body.nodes:
            if isinstance(node, Send):
                yield from self._in_send(node)
            elif isinstance(node, Name):
                if node.name in self.names and self._is_bare_field(node):
                    yield self._use(node.start, node.end, node.name, UseForm.BARE, self.holder)
            elif isinstance(node, FieldAccess):
                if node.name in self.names and not self.class_side:
                    owner = self._instance(node.receiver)
                    yield self._use(
                        node.end - len(node.name), node.end, node.name, UseForm.FIELD, owner
                    )
            elif isinstance(node, Assign):
                yield from self._in_pattern(node.target, node.value)
            elif isinstance(node, Match):
                for arm in node.arms:
                    yield from self._in_pattern(arm.pattern, node.subject)
            elif lists_secrets:
                yield from self._in_symbol(node, self.holder)

    def _is_bare_field(self, node: Name) -> bool:
        is_on_instance = self.holder is not None and not self.class_side
        return is_on_instance and not self.variables.is_local(node.name, node.start)

    def _in_symbol(self, node: Node, owner: Class | None) -> Iterator[Use]:
        node = ungrouped(node)
        if isinstance(node, Literal) and (name := symbol_name(node) or "") in self.names:
            end = node.end - (node.end - node.start - len(name) - 1) // 2
            yield self._use(end - len(name), end, name, UseForm.SYMBOL, owner)

    def _in_pattern(self, pattern: Node, subject: Node) -> Iterator[Use]:
        for part in walk(pattern):
            pairs = map_pairs(part)
            owner = self._instance(subject) if pairs and part is pattern else None
            # Only a Dictionary fits a pattern with an optional key, so there is no doubt to list.
            if owner or not has_optional_key(part):
                for key, _ in pairs:
                    yield from self._in_symbol(key, owner)

    def _in_send(self, send: Send) -> Iterator[Use]:
        selector = send.selector
        if selector in _REFLECTION:
            yield from self._in_symbol(send.arguments[0], self._instance(send.receiver))
        elif selector in KEYED_CREATORS:
            for key, _ in map_pairs(send.arguments[0]):
                if symbol_name(key) in self.names and not self._is_foreign(send.receiver):
                    yield from self._in_symbol(key, self._class_itself(send.receiver))
        elif selector in _PERFORM:
            named = ungrouped(send.arguments[0])
            yield from self._accessor(
                send, symbol_name(named) or "", Span(named.start + 1, named.end)
            )
        elif selector == "withArgs:":
            for key, _ in map_pairs(send.arguments[0]):
                yield from self._in_symbol(key, self._supervised(send.receiver))
        yield from self._accessor(send, selector, send.parts[0])
        keywords = selector.split(":")[:-1]
        if any(keyword in self.names for keyword in keywords):
            yield from self._in_constructor(send, keywords)

    def _in_constructor(self, send: Send, keywords: list[str]) -> Iterator[Use]:
        maker = self._class_itself(send.receiver)
        if maker is None or not self._may_be_generated(maker, send.selector, class_side=True):
            return
        for keyword, part in zip(keywords, send.parts, strict=True):
            if keyword in self.names:
                use = self._use(part.start, part.end - 1, keyword, UseForm.CONSTRUCTOR, maker)
                yield use._replace(selector=send.selector)

    def _may_be_generated(self, owner: Class, selector: str, class_side: bool) -> bool:
        """Only a Value has generated methods, and a written one hides them."""
        is_written = method_of(self.classes, owner, selector, class_side) is not None
        return is_value(self.classes, owner) and not is_written

    def _supervised(self, spec: Node) -> Class | None:
        while isinstance(spec := ungrouped(spec), Send):
            if spec.selector == "supervisionSpec":
                return self._class_itself(spec.receiver)
            spec = spec.receiver
        return None

    def _is_foreign(self, receiver: Node) -> bool:
        """A literal, or a class outside the project: surely not one of ours."""
        node = ungrouped(receiver)
        is_class = isinstance(node, Name) and node.name[0].isupper()
        return isinstance(node, Literal) or (is_class and not self._class_itself(node))

    def _accessor(self, send: Send, selector: str, place: Span) -> Iterator[Use]:
        name = selector if selector in self.names else self.withers.get(selector)
        if name is None:
            return
        if self._is_foreign(send.receiver) or self._class_itself(send.receiver):
            return
        owner = self._instance(send.receiver)
        if owner and not self._may_be_generated(owner, selector, class_side=False):
            return
        length = len(selector.removesuffix(":"))
        start = self.source.text.index(selector, self.base + place.start) - self.base
        form = UseForm.GETTER if name == selector else UseForm.WITHER
        yield self._use(start, start + length, name, form, owner)
