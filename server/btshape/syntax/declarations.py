"""What a file declares. Spans count from the start of the file."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property, lru_cache
from typing import NamedTuple

from btshape.syntax.nodes import MethodNode, Name, Node, Span, Type

MAX_VERSION = 4294967295
HOOK_LIKE = re.compile(r"migrateFromV([0-9]*)(?::.*)?", re.IGNORECASE)
_HOOK = re.compile(r"migrateFromV0*([1-9][0-9]{0,9}):")


class Slot(NamedTuple):
    name: str
    name_span: Span
    span: Span
    base: int  # of the offsets in `default`
    parsed: bool = True
    type: Type | None = None
    default: Node | None = None
    default_text: str | None = None
    late: bool = False


class Method(NamedTuple):
    node: MethodNode
    span: Span
    base: int  # of the offsets in `node`

    def place(self, part: Node | Span) -> Span:
        return Span(self.base + part.start, self.base + part.end)

    @property
    def selector_span(self) -> Span:
        return self.place(self.node.selector_span)

    def place_or_selector(self, part: Node | None) -> Span:
        return self.place(part) if part else self.selector_span

    @property
    def step(self) -> int | None:
        """The step that the selector names, whichever side the method is on."""
        return _step_named_by(self.node.selector)


@lru_cache(maxsize=1024)  # several rules ask this of every method, at every keystroke
def _step_named_by(selector: str) -> int | None:
    found = _HOOK.fullmatch(selector)
    return int(found[1]) if found and int(found[1]) <= MAX_VERSION else None


class Refusal(Enum):
    DUPLICATE = "another hook serves the same step"
    RETURN_TYPE = "its return type is not `Dictionary`"


class RefusedHook(NamedTuple):
    method: Method
    step: int
    why: Refusal


class VersionClause(NamedTuple):
    span: Span
    argument: Span
    value: int | None  # None when invalid
    misplaced: bool = False


class Acceptance(NamedTuple):
    """An ignore comment. With no fields it covers all."""

    codes: frozenset[str]
    fields: frozenset[str]

    def covers(self, code: str, field_name: str | None) -> bool:
        return code in self.codes and (not self.fields or field_name in self.fields)


@dataclass(eq=False)
class ClassDeclaration:
    """`methods` leaves out the ordinary methods that the outline was not asked for.

    If the last member is one of those, `span` includes the comments after it.
    """

    name: str
    name_span: Span
    header: Span  # with the clauses that follow it
    span: Span
    superclass: Name | None  # None when the header does not parse
    modifiers: frozenset[str] = frozenset()
    native: bool = False
    scoped: bool = False
    clauses: list[VersionClause] = field(default_factory=list)
    slots: list[Slot] = field(default_factory=list)
    class_slots: list[Slot] = field(default_factory=list)
    methods: list[Method] = field(default_factory=list)
    acceptances: list[Acceptance] = field(default_factory=list)
    transient_note: str | None = None  # the reason in its `transient` comment, which may be empty
    # What text that does not parse may have been meant to declare:
    unsure_names: set[str] = field(default_factory=set)
    has_nameless_slot: bool = False
    has_unsure_version: bool = False
    has_unsure_hook: bool = False

    @property
    def abstract(self) -> bool:
        return "abstract" in self.modifiers

    @property
    def typed(self) -> bool:
        return "typed" in self.modifiers

    @cached_property
    def version(self) -> int | None:
        """None when it cannot be told which version the author means."""
        if self.clauses:
            return None if self.clauses[0].misplaced else self.clauses[0].value
        return None if self.has_unsure_version or self.superclass is None else 1

    @cached_property
    def hooks(self) -> dict[int, Method]:
        steps = (
            (method.step, method) for method in reversed(self.methods) if method.node.class_side
        )
        return dict(sorted({step: method for step, method in steps if step}.items()))

    @cached_property
    def refused_hooks(self) -> list[RefusedHook]:
        """The hooks that keep the class from compiling."""
        refused = []
        for method in self.methods:
            if not (method.step and method.node.class_side):
                continue
            if method is not self.hooks[method.step]:
                refused.append(RefusedHook(method, method.step, Refusal.DUPLICATE))
            returns = method.node.returns
            if returns and returns.kind != "shape" and str(returns) != "Dictionary":
                refused.append(RefusedHook(method, method.step, Refusal.RETURN_TYPE))
        return refused

    def slot(self, name: str) -> Slot | None:
        return next((slot for slot in self.slots if slot.name == name), None)

    def method_at(self, offset: int) -> Method | None:
        return next((method for method in self.methods if method.span.covers(offset)), None)


class Alias(NamedTuple):
    name_span: Span
    type: Type


class SyntaxFault(NamedTuple):
    message: str
    span: Span
    class_name: str | None


@dataclass(eq=False)
class Outline:
    classes: list[ClassDeclaration] = field(default_factory=list)
    aliases: dict[str, Alias] = field(default_factory=dict)
    protocols: list[Name] = field(default_factory=list)
    # Extensions of other files' classes, and the methods of traits.
    other_methods: list[Method] = field(default_factory=list)
    statements: list[tuple[int, Node]] = field(default_factory=list)
    faults: list[SyntaxFault] = field(default_factory=list)

    def named(self, name: str) -> ClassDeclaration | None:
        return next((found for found in self.classes if found.name == name), None)

    def class_at(self, offset: int) -> ClassDeclaration | None:
        """The last class that starts at or before the offset."""
        return next((c for c in reversed(self.classes) if c.span.start <= offset), None)
