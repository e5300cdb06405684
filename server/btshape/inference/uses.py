"""Every place where source names a field: for rename, navigation and stale references."""

from collections.abc import Collection, Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from btshape.inference.bodies import Body, bodies_in
from btshape.inference.creations import field_keys
from btshape.inference.expressions import Inference
from btshape.inference.fields import KEYED_CREATORS
from btshape.inference.kinds import UNKNOWN, Form, Kinds, instance_of, join, sole_class, without_nil
from btshape.inference.program import is_value, method_of
from btshape.inference.receivers import owner_among
from btshape.inference.variables import Variables
from btshape.shapes.classes import Class, Classes
from btshape.shapes.naming import wither
from btshape.syntax import prefilter
from btshape.syntax.declarations import Method
from btshape.syntax.nodes import (
    Assign,
    Compound,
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
from btshape.syntax.tokens import tokenize
from btshape.tracking.answers import tracked_for_answers

_REFLECTION = ("fieldAt:", "fieldAt:put:", "hasField:", "clearField:")
_PERFORM = ("perform:", "perform:withArguments:")
_LOOKUPS = ("at:", "at:ifAbsent:", "includesKey:", "removeKey:", *_REFLECTION, *_PERFORM)
_UNPLACED = Source("", "")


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
    owner: Class | None  # None when it is not certain whose field is meant
    variables: Variables | None = None  # around a bare name
    base: int = 0
    selector: str = ""  # of a constructor
    receivers: Kinds = UNKNOWN
    is_example: bool = False

    def respelled(self, name: str) -> str:
        if self.form is UseForm.WITHER:
            return wither(name)[:-1]
        hidden = self.variables and self.variables.is_local(name, self.span.start - self.base)
        return f"self.{name}" if self.form is UseForm.BARE and hidden else name


def spellings(names: Collection[str]) -> list[str]:
    """The words by which code may name the fields."""
    return [*dict.fromkeys(word for name in names for word in (name, wither(name)[:-1]))]


def uses_in(
    classes: Classes, source: Source, names: Collection[str], at: int | None = None
) -> Iterator[Use]:
    """Uses of fields with these names. With `at`, only the member around that offset is read."""
    words = [word for word in spellings(names) if prefilter.may_name(source.text, word)]
    if not words:
        return
    names = frozenset(names)
    outline = source.outline_mentioning(*words)
    # Code in a Markdown fence declares nothing for the project.
    holders = [] if source.path.endswith(".md") else classes.declared_in(source.path)
    for declaration, holder in zip_longest(outline.classes, holders):
        for slot in declaration.slots:
            if slot.name in names:
                yield Use(source, slot.name_span, slot.name, UseForm.DECLARATION, holder)
        if holder:
            yield from _in_selectors(classes, holder, declaration.methods, names)
    bodies = [*bodies_in(classes, source, words, outline)]
    for placed in bodies:
        if at is None or placed.span.covers(at):
            for use in _uses_in_body(classes, placed.body, names, placed.is_hook):
                span = Span(placed.base + use.span.start, placed.base + use.span.end)
                yield use._replace(source=source, span=span, base=placed.base)
    for piece in dict.fromkeys(source.piece_at(fault.span.start) for fault in outline.faults):
        for use in _in_unparsed(source, piece.start, piece.text, names):
            if not any(placed.span.covers(use.span.start) for placed in bodies):
                yield use


@tracked_for_answers
def _uses_in_body(classes: Classes, body: Body, names: frozenset[str], is_hook: bool) -> list[Use]:
    """They are not yet placed in a source, so they outlast an edit of another method."""
    return _BodySearch(classes, body, names, is_hook).uses()


@lru_cache(maxsize=16)
def _accessors_of(names: frozenset[str]) -> dict[str, tuple[str, UseForm]]:
    """The field and the form, by selector."""
    withers = {wither(name): (name, UseForm.WITHER) for name in sorted(names)}
    return withers | {name: (name, UseForm.GETTER) for name in names}


def _start_of_name(symbol: Node, name: str) -> int:
    """Past the `#`, and the quote if it has one."""
    is_quoted = symbol.end - symbol.start > len(f"#{name}")
    return symbol.start + len("#'" if is_quoted else "#")


def _is_creation(node: Node) -> bool:
    """Any other key in a hook names a field as of its version."""
    return isinstance(node, Send) and node.selector in KEYED_CREATORS


def _takes_any_name(send: Send) -> bool:
    """Whether the message may be about a field whose name is not traced to it."""
    if send.selector not in (*KEYED_CREATORS, *_REFLECTION, *_PERFORM):
        return send.selector == "respondsTo:"
    argument = ungrouped(send.arguments[0])
    return not isinstance(argument, Literal | Compound)


def _in_selectors(
    classes: Classes, holder: Class, methods: list[Method], names: frozenset[str]
) -> Iterator[Use]:
    """The methods that may override a generated accessor, or be overridden by one."""
    accessors = _accessors_of(names)
    for method in methods:
        selector = method.node.selector
        if selector not in accessors or method.node.class_side:
            continue
        name, form = accessors[selector]
        start = method.selector_span.start
        span = Span(start, start + len(selector.removesuffix(":")))
        receivers = instance_of(holder)
        owner = owner_among(classes, receivers, name, selector)
        yield Use(holder.source, span, name, form, owner, receivers=receivers)


def _in_unparsed(source: Source, base: int, text: str, names: frozenset[str]) -> Iterator[Use]:
    """Without a tree, every word that is spelt like a use may be one."""
    accessors = _accessors_of(names)
    for token in tokenize(text):
        word = token.text.strip("#:")
        start = base + token.start + token.text.index(word)
        span = Span(start, start + len(word))
        if accessed := accessors.get(token.text):
            yield Use(source, span, *accessed, None)
        elif word in names:
            form = UseForm.SYMBOL if token.type == "SYMBOL" else UseForm.CONSTRUCTOR
            yield Use(source, span, word, form, None)


class _BodySearch:
    def __init__(self, classes: Classes, body: Body, names: frozenset[str], is_hook: bool) -> None:
        self.classes, self.body, self.names = classes, body, names
        self.inference = Inference(classes, counts_tests=True)
        self.accessors = _accessors_of(names)
        self.holder, self.method = self.body.holder, self.body.method
        self.class_side = self.body.class_side
        # A hook's data has the fields of its version, but what it makes is of today's classes.
        self.is_hook = is_hook

    def _kinds(self, node: Node) -> Kinds:
        return self.inference.of(self.body, node)

    def _class_itself(self, node: Node) -> Class | None:
        """The class that the node stands for, as `Cart` does, or `self` in a class method."""
        return sole_class(self._kinds(node), Form.CLASS)

    def _use(self, start: int, end: int, name: str, form: UseForm, owner: Class | None) -> Use:
        receivers = instance_of(owner) if owner else UNKNOWN
        variables = self.body.variables if form is UseForm.BARE else None
        return Use(_UNPLACED, Span(start, end), name, form, owner, variables, receivers=receivers)

    def _on(self, receivers: Kinds, use: Use) -> Use:
        owner = owner_among(self.classes, receivers, use.name)
        return use._replace(owner=owner, receivers=receivers)

    def uses(self) -> list[Use]:
        traced = [*self._traced()]
        return traced if self.is_hook else [*traced, *self._loose_symbols(traced)]

    def _traced(self) -> Iterator[Use]:
        if not self.is_hook or any(_is_creation(node) for node in self.body.nodes):
            yield from self._in_creations()
        for node in self.body.nodes:
            if isinstance(node, Send):
                yield from self._accessor(node, node.selector, node.parts[0].start)
                yield from self._in_constructor(node)
            if not self.is_hook:
                yield from self._in_node(node)

    def _in_node(self, node: Node) -> Iterator[Use]:
        if isinstance(node, Send):
            yield from self._in_reflection(node)
        elif isinstance(node, Name):
            if node.name in self.names and self._is_bare_field(node):
                yield self._use(node.start, node.end, node.name, UseForm.BARE, self.holder)
        elif isinstance(node, FieldAccess):
            if node.name in self.names and not self.class_side:
                start = node.end - len(node.name)
                use = self._use(start, node.end, node.name, UseForm.FIELD, None)
                yield self._on(self._kinds(node.receiver), use)
        elif isinstance(node, Assign):
            yield from self._in_pattern(node.target, node.value)
        elif isinstance(node, Match):
            for arm in node.arms:
                yield from self._in_pattern(arm.pattern, node.subject)
        elif self.class_side and self.method and self.method.selector == "secretState":
            yield from self._in_symbol(node, self.holder)

    def _is_bare_field(self, node: Name) -> bool:
        is_on_instance = self.holder is not None and not self.class_side
        return is_on_instance and not self.body.variables.is_local(node.name, node.start)

    def _in_symbol(self, node: Node, owner: Class | None = None) -> Iterator[Use]:
        node = ungrouped(node)
        if isinstance(node, Literal) and (name := symbol_name(node) or "") in self.names:
            start = _start_of_name(node, name)
            yield self._use(start, start + len(name), name, UseForm.SYMBOL, owner)

    def _in_pattern(self, pattern: Node, subject: Node) -> Iterator[Use]:
        for part in walk(pattern):
            for key, _ in map_pairs(part):
                for symbol in self._in_symbol(key):
                    use = self._on(self._kinds(subject) if part is pattern else UNKNOWN, symbol)
                    # Only a Dictionary fits a pattern with an optional key, so there is no doubt.
                    if use.owner or not has_optional_key(part):
                        yield use

    def _in_reflection(self, send: Send) -> Iterator[Use]:
        if send.selector in _REFLECTION:
            for use in self._in_symbol(send.arguments[0]):
                yield self._on(self._kinds(send.receiver), use)
        elif send.selector in _PERFORM:
            named = ungrouped(send.arguments[0])
            if selector := symbol_name(named):
                yield from self._accessor(send, selector, _start_of_name(named, selector))

    def _loose_symbols(self, traced: list[Use]) -> list[Use]:
        """Those that may reach a creation or reflection by a way that is not followed."""
        nodes = self.body.nodes
        symbols = [it for it in nodes if isinstance(it, Literal) and symbol_name(it) in self.names]
        if not symbols:
            return []
        sends = [node for node in nodes if isinstance(node, Send)]
        takers = [send for send in sends if _takes_any_name(send)]
        if not takers:
            return []
        receivers = join(*(self._kinds(send.receiver) or UNKNOWN for send in takers))
        looked_up = [ungrouped(send.arguments[0]) for send in sends if send.selector in _LOOKUPS]
        uses = (use for node in symbols if node not in looked_up for use in self._in_symbol(node))
        known = {use.span for use in traced}
        return [use._replace(receivers=receivers) for use in uses if use.span not in known]

    # ---- Making an instance ----

    def _in_creations(self) -> Iterator[Use]:
        for key in field_keys(self.inference, self.body, self.names):
            made = sole_class(key.makers, Form.CLASS) if key.is_sole_purpose else None
            for use in self._in_symbol(key.node):
                yield use._replace(owner=made, receivers=key.makers)

    def _in_constructor(self, send: Send) -> Iterator[Use]:
        keywords = send.selector.split(":")[:-1]
        if not any(keyword in self.names for keyword in keywords):
            return
        maker = self._class_itself(send.receiver)
        if maker is None or not is_value(self.classes, maker):
            return
        if method_of(self.classes, maker, send.selector, class_side=True):
            return
        for keyword, part in zip(keywords, send.parts, strict=True):
            if keyword in self.names:
                use = self._use(part.start, part.end - 1, keyword, UseForm.CONSTRUCTOR, maker)
                yield use._replace(selector=send.selector)

    # ---- Accessors ----

    def _is_foreign(self, receiver: Node) -> bool:
        """A literal, or a class outside the project: surely not one of ours."""
        node = ungrouped(receiver)
        is_class = isinstance(node, Name) and node.name[0].isupper()
        return isinstance(node, Literal) or (is_class and not self._class_itself(node))

    def _receivers_of(self, send: Send) -> Kinds:
        node = ungrouped(send.receiver)
        if isinstance(node, Name) and node.name == "super" and self.holder and not self.class_side:
            parent = self.classes.parent(self.holder)
            return instance_of(parent) if parent else ()
        if self._is_foreign(node) or (isinstance(node, Send) and node.selector == "class"):
            return ()
        return without_nil(self._kinds(node)) or UNKNOWN

    def _is_made_here(self, node: Node) -> bool:
        """As in `Money new withCents: 1`."""
        while isinstance(node := ungrouped(node), Send):
            if not node.selector.startswith("with"):
                return self._class_itself(node.receiver) is not None
            node = node.receiver
        return False

    def _accessor(self, send: Send, selector: str, start: int) -> Iterator[Use]:
        accessed = self.accessors.get(selector)
        if accessed is None:
            return
        name, form = accessed
        receivers = self._receivers_of(send)
        possible = tuple(kind for kind in receivers if kind.form not in (Form.CLASS, Form.BLOCK))
        if not possible:
            return
        is_old_data = self.is_hook and not self._is_made_here(send.receiver)
        owner = None if is_old_data else owner_among(self.classes, receivers, name, selector)
        use = self._use(start, start + len(selector.removesuffix(":")), name, form, owner)
        yield use._replace(receivers=possible)
