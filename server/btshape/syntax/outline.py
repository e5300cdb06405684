"""Puts the members of a file together into classes."""

import re
from collections.abc import Callable

from btshape.syntax.declarations import (
    MAX_VERSION,
    Acceptance,
    Alias,
    ClassDeclaration,
    Method,
    Outline,
    Slot,
    SyntaxFault,
    VersionClause,
)
from btshape.syntax.layout import Piece
from btshape.syntax.members import Member, Members
from btshape.syntax.nodes import HeaderNode, Name, SlotNode, Span
from btshape.syntax.tokens import CHARACTER, COMMENT, QUOTED_SYMBOL

_MAY_BE_FIELD = re.compile(
    r"\b(?:state|field):?\s+(\w+)|(?<![.#\w])(\w+)[ \t]*(?:::[^\n=]*$|(?:::[^\n=]*)?=(?![>=:/]))",
    re.MULTILINE,
)
_SLOT_WORDS = ("state", "field", "late")
_FIRST_WORD = re.compile(r"\w*")
_COMMENTS = re.compile(rf'({COMMENT})|{CHARACTER}|{QUOTED_SYMBOL}|"(?:[^"\\]|\\.)*+"', re.DOTALL)
_ACCEPTANCE = re.compile(r"//+\s*btshape:\s*ignore\s+(.*)")
_TRANSIENT = re.compile(r"//+\s*btshape:\s*transient\s*(?:--(.*))?", re.DOTALL)
_ONLY_COMMENTS = re.compile(r"(?:\s++|//[^\n]*+)*+")
_MEMBER_KINDS = ("slot", "method", "uses", "version_clause", "scope_clause")
_MISPLACED_EXPECT = "`@expect` must stand directly before a field or a method."
_OPENERS = ("class_header", "version_clause", "scope_clause")


def build_outline(
    text: str, pieces: list[Piece], members_of: Callable[[Piece], Members | None]
) -> Outline:
    """`members_of` answers None for an ordinary method that is not wanted."""
    assembly = _Assembly(text)
    for piece in pieces:
        members = members_of(piece)
        if members is None:
            assembly.pass_over(piece)
        else:
            for member in members:
                assembly.add(member, piece.start)
    return assembly.finish()


def _moved(span: Span | Name, base: int) -> Span:
    return Span(span.start + base, span.end + base)


class _Assembly:
    def __init__(self, text: str) -> None:
        self.text = text
        self.outline = Outline()
        self.current: ClassDeclaration | None = None
        self.context = "top"
        self.in_header = False
        self.stray: Span | None = None  # top-level code, at which the compiler ends the class
        self.expect: Span | None = None
        self.standalone: list[Method] = []

    def pass_over(self, piece: Piece) -> None:
        self.in_header = False
        self.expect = None
        if self.current:
            self._refuse_stray()
            end = piece.start + len(piece.text.rstrip())
            self.current.span = Span(self.current.span.start, end)

    def add(self, member: Member, base: int) -> None:
        kind = member.kind
        span = _moved(member.span, base)
        if self.expect and kind not in ("slot", "method"):
            self._fault(_MISPLACED_EXPECT, self.expect)
        self.expect = span if kind == "expect" and self.current and not self.stray else None
        if kind == "class_header":
            self._open_class(member, span, base)
        elif kind in _MEMBER_KINDS:
            self._add_member(member, span, base)
        elif kind == "top_level":
            self._add_statement(member, span, base)
        elif kind in ("protocol_header", "alias", "standalone"):
            self._add_definition(member, span, base)
        if member.problem and (kind != "version_clause" or not self.current):
            self._fault(member.problem.message, _moved(member.problem.span, base))
            self._note_unparsed(span, kind)
        if kind not in _OPENERS:
            self.in_header = False

    def finish(self) -> Outline:
        if self.expect:
            self._fault(_MISPLACED_EXPECT, self.expect)
        for method in self.standalone:
            owner = self.outline.named(method.node.owner.name) if method.node.owner else None
            if owner:
                owner.methods.append(method)
            else:
                self.outline.other_methods.append(method)
        if "btshape:" in self.text and self.outline.classes:
            self._read_directives()
        return self.outline

    def _fault(self, message: str, span: Span) -> None:
        if "{line}" in message:
            message = message.replace("{line}", str(self.text.count("\n", 0, span.start) + 1))
        name = self.current.name if self.current else None
        self.outline.faults.append(SyntaxFault(message, span, name))

    def _open_class(self, member: Member, span: Span, base: int) -> None:
        node = member.node
        self.context = "class"
        self.in_header = True
        self.stray = None
        self.current = None
        if isinstance(node, HeaderNode):
            parent = node.superclass
            parent = parent._replace(start=parent.start + base, end=parent.end + base)
            name = _moved(node.name, base)
            self.current = ClassDeclaration(
                node.name.name, name, span, span, parent, node.modifiers, node.native
            )
        elif isinstance(node, Name):
            self.current = ClassDeclaration(node.name, _moved(node, base), span, span, None)
        if self.current:
            self.outline.classes.append(self.current)

    def _add_definition(self, member: Member, span: Span, base: int) -> None:
        if member.problem is None or member.kind != "alias":
            self.current = None
            self.context = "protocol" if member.kind == "protocol_header" else "top"
        self.stray = None
        node = member.node
        if node is None:
            return
        if member.kind == "alias":
            self.outline.aliases[node.name.name] = Alias(_moved(node.name, base), node.type)
        elif member.kind == "standalone":
            self.standalone.append(Method(node, span, base))
        else:
            self.outline.protocols.append(Name(*_moved(node, base), node.name))

    def _add_statement(self, member: Member, span: Span, base: int) -> None:
        if member.problem:
            return
        self.outline.statements.append((base, member.node))
        if self.current:
            if self.stray is None:
                self.stray = span
            if member.column != 0:
                self._note_unparsed(span, "top_level")

    def _add_member(self, member: Member, span: Span, base: int) -> None:
        current = self.current
        kind = member.kind
        if current is None:
            self._add_classless(member, span, base)
            return
        self._refuse_stray()
        current.span = Span(current.span.start, span.end)
        if kind == "slot":
            self._add_slot(current, member, span, base)
        elif kind == "version_clause":
            self._add_version(current, member, span, base)
        elif kind == "scope_clause":
            if current.scoped or not self.in_header:
                self._fault("`handleScope:` belongs in the header, once.", span)
            current.scoped = True
        elif kind == "method" and member.node:
            if self.in_header and member.node.selector == "shapeVersion:":
                current.clauses.append(VersionClause(span, span, None))
            else:
                current.methods.append(Method(member.node, span, base))
        if self.in_header and kind in _OPENERS:
            current.header = Span(current.header.start, span.end)
        if member.swallowed_version and not current.clauses:
            clause = _moved(member.swallowed_version, base)
            argument = Span(clause.start + len("shapeVersion:"), clause.end)
            current.clauses.append(VersionClause(clause, argument, None, misplaced=True))

    def _refuse_stray(self) -> None:
        """A member follows it, so it was not meant as the end of the class."""
        if self.stray:
            if not self.outline.faults or self.outline.faults[-1].span.start < self.stray.start:
                message = "This is no field or method, so the class would end here."
                self._fault(message, self.stray)
            self._note_unparsed(self.stray, "top_level")
            self.stray = None

    def _add_classless(self, member: Member, span: Span, base: int) -> None:
        if self.context == "protocol" and member.kind == "method":
            if member.node:
                self.outline.other_methods.append(Method(member.node, span, base))
        elif self.context != "class":
            if not self.outline.faults and not member.problem:
                where = "in a protocol" if self.context == "protocol" else "outside a class"
                self._fault(f"This member cannot stand {where}.", span)

    def _add_slot(self, current: ClassDeclaration, member: Member, span: Span, base: int) -> None:
        node = member.node
        on_class = "classState:" in self.text[span.start : span.start + 20]
        slots = current.class_slots if on_class else current.slots
        if isinstance(node, SlotNode):
            default = node.default
            text = self.text[base + default.start : base + default.end] if default else None
            place = _moved(node.name, base)
            slots.append(
                Slot(node.name.name, place, span, base, True, node.type, default, text, node.late)
            )
        elif isinstance(node, Name):
            slots.append(Slot(node.name, _moved(node, base), span, base, parsed=False))
        elif not on_class:
            current.has_nameless_slot = True

    def _add_version(
        self, current: ClassDeclaration, member: Member, span: Span, base: int
    ) -> None:
        value = None
        if member.problem:
            line = self.text[span.start : span.end].splitlines()[0].rstrip()
            self._note_unparsed(Span(span.start + len(line), span.end), "method")
            span = Span(span.start, span.start + len(line))
            argument = Span(span.start + len("shapeVersion:"), span.end)
        else:
            argument = _moved(member.node, base)
            value = member.node.value if 1 <= member.node.value <= MAX_VERSION else None
        current.clauses.append(VersionClause(span, argument, value, not self.in_header))

    def _note_unparsed(self, span: Span, kind: str) -> None:
        """Half-typed text must never make a field, the version or a hook look absent."""
        current = self.current
        if current is None:
            return
        text = self.text[span.start : span.end]
        current.unsure_names.update(
            declared or assigned for declared, assigned in _MAY_BE_FIELD.findall(text)
        )
        if kind == "top_level":
            word = _FIRST_WORD.findall(text)[0]
            if word and any(full.startswith(word) for full in _SLOT_WORDS):
                current.has_nameless_slot = True
            if word and "shapeVersion".startswith(word):
                current.has_unsure_version = True
        if "shapeVersion" in text:
            current.has_unsure_version = True
        past_selector = text[40:] if kind == "method" else text
        if "migrateFrom" in past_selector:
            current.has_unsure_hook = True

    def _read_directives(self) -> None:
        for comment in _COMMENTS.finditer(self.text):
            if found := _ACCEPTANCE.match(comment[1] or ""):
                words = found[1].partition("--")[0].replace(",", " ").split()
                fields = frozenset(word[1:] for word in words if word[0] == "#")
                codes = frozenset(word for word in words if word[0] != "#")
                self._owner_of_comment(comment.start()).acceptances.append(
                    Acceptance(codes, fields)
                )
            elif found := _TRANSIENT.fullmatch(comment[1] or ""):
                self._owner_of_comment(comment.start()).transient_note = (found[1] or "").strip()

    def _owner_of_comment(self, start: int) -> ClassDeclaration:
        """The class that it stands in, unless it is unindented and just above another."""
        classes = self.outline.classes
        below = next((each for each in classes if each.span.start > start), None)
        if below and self.text[start - 1 : start] == "\n":
            if _ONLY_COMMENTS.fullmatch(self.text, start, below.span.start):
                return below
        return self.outline.class_at(start) or classes[0]
