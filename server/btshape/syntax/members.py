"""Parses one piece of a file into its members."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from btshape.syntax.complaints import never_closed, unexpected
from btshape.syntax.declarations import HOOK_LIKE
from btshape.syntax.lookahead import (
    CLAUSES,
    CONTEXT_AFTER,
    DEFINITIONS,
    declaration_at,
    has_shallow_line,
    may_declare,
)
from btshape.syntax.nodes import MethodNode, Name, Node, ParseError, SlotNode, Span, Type
from btshape.syntax.reader import Reader
from btshape.syntax.tokens import NAME, Token, tokenize


class Problem(NamedTuple):
    message: str
    span: Span


class Member(NamedTuple):
    kind: str  # a start rule of the grammar, "expect" or "period"
    span: Span
    node: Any  # when there is a problem: None, a method without its body, or a slot's name
    problem: Problem | None = None
    column: int = -1
    swallowed_version: Span | None = None


Members = tuple[Member, ...]
_INSIDE_A_METHOD = ("method", "top_level", "period", "expect", "uses")
_PLAIN_TYPE = r"[A-Z]\w*+(?:\([A-Z]\w*+(?:, [A-Z]\w*+)?\))?(?: \| [A-Z]\w*+)?"
_PLAIN_DEFAULT = r'\d{1,9}(?:\.\d{1,9})?|nil|true|false|"\w*+"|#[a-z]\w*+|#\(\)|#\{\}'
_PLAIN_FIELD = re.compile(
    rf" *+(?P<member>(?P<keyword>state:|field:) (?P<name>{NAME})"
    rf"(?: :: (?P<type>{_PLAIN_TYPE}))?(?: = (?P<default>{_PLAIN_DEFAULT}))?)"
    r"(?:[ \r\n]++(?://[^\n]*+)?)*+",
    re.ASCII,
)


@lru_cache(maxsize=256)
def parse_piece(text: str, context: str) -> Members:
    if field := plain_field(text):
        return (field,)
    tokens = tokenize(text)
    members = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        kind = _kind_at(text, token, context)
        if kind in ("expect", "period"):
            members.append(Member(kind, Span(token.start, token.end), None))
            index += 1
            continue
        member, index = _read(text, tokens, index, kind, context == "class")
        members.append(member)
        context = CONTEXT_AFTER.get(kind, context)
    return tuple(members)


def plain_field(text: str) -> Member | None:
    """What the reader would make of a piece that is one field of the usual form; else None.

    Fields are most of what an outline parses, and few differ in more than their names. So only the
    type and the default go to the grammar, which has nearly always read them before.
    """
    found = _PLAIN_FIELD.fullmatch(text)
    if found is None:
        return None
    name = Name(*found.span("name"), found["name"])
    annotation = parse_type(found["type"]) if found["type"] else None
    default = None
    if found["default"]:
        start, end = found.span("default")
        default = parse_expression(found["default"])._replace(start=start, end=end)
    node = SlotNode(found["keyword"], name, annotation, default, late=False)
    return Member("slot", Span(*found.span("member")), node, column=found.start("member"))


def is_ordinary_method(text: str, members: Members) -> bool:
    """Whether the piece is a method that bears on no shape or chain, in order or not."""
    if not members or members[0].kind != "method":
        return False
    for member in members:
        if member.kind not in _INSIDE_A_METHOD or member.swallowed_version:
            return False
        if member.kind == "method" and member.node and _is_special(member.node.selector):
            return False
    if all(member.kind != "top_level" and not member.problem for member in members):
        return True
    # Text that does not parse may hide a declaration, unless it is all indented as a body.
    return not may_declare(text) and not has_shallow_line(text, members[0].column)


def _is_special(selector: str) -> bool:
    return selector == "shapeVersion:" or HOOK_LIKE.fullmatch(selector) is not None


def _kind_at(text: str, token: Token, context: str) -> str:
    if token.type in ("_DOT", "BANG"):
        return "period"
    if token.type == "EXPECT":
        return "expect"
    kind, _ = declaration_at(text, token.start)
    if context == "protocol" and (kind is None or kind in CLAUSES):
        return "signature" if token.type not in ("INTEGER", "STRING", "LPAR") else "top_level"
    if context == "top" and kind == "method" and token.column < 0:
        return "top_level"
    return kind or "top_level"


def _read(
    text: str, tokens: list[Token], first: int, kind: str, in_class: bool
) -> tuple[Member, int]:
    start = tokens[first]
    in_class = in_class and kind in ("method", "slot")
    reader = Reader(text, tokens, first, kind, in_class)
    try:
        node, problem = reader.read(), None
        end = reader.index
    except ParseError as error:
        node = _salvage(text, tokens, first, kind)
        problem = Problem(error.message, Span(error.start, error.end))
        end = _resume_at(text, tokens, first, kind)
        if end < len(tokens) and tokens[end].start < error.start and reader.levels[-1].opener:
            opener = reader.levels[-1].opener
            if opener.start < tokens[end].start:
                unclosed = never_closed(opener)
                problem = Problem(unclosed.message, Span(unclosed.start, unclosed.end))
    span = Span(start.start, tokens[end - 1].end)
    return Member(kind, span, node, problem, start.column, reader.swallowed_version), end


def _salvage(text: str, tokens: list[Token], first: int, kind: str) -> MethodNode | Name | None:
    if kind in ("method", "standalone"):
        try:
            method: MethodNode = Reader(text, tokens, first, kind, False).read(heading_only=True)
        except ParseError:
            return None
        return method._replace(body=None)
    marker = {"slot": "SLOT", "class_header": "_SUBCLASS"}.get(kind)
    for before, name in zip(
        tokens[first : first + 12], tokens[first + 1 : first + 13], strict=False
    ):
        if before.type == marker:
            named = name.type == "NAME" and name.column < 0
            return Name(name.start, name.end, name.text) if named else None
    return None


def _resume_at(text: str, tokens: list[Token], first: int, kind: str) -> int:
    """After an error, the next line that starts a member."""
    start = tokens[first]
    _, heading_end = declaration_at(text, start.start)
    widest = max(start.column, 2) if kind == "method" else len(text)
    for index in range(first + 1, len(tokens)):
        token = tokens[index]
        if token.column >= 0 and token.start >= heading_end:
            following, _ = declaration_at(text, token.start)
            if following in DEFINITIONS or following == "slot":
                return index
            if following and token.column <= widest:
                return index
    return len(tokens)


def _parse_whole(text: str, rule: str) -> Any:
    tokens = tokenize(text)
    if not tokens:
        raise ParseError("There is nothing here to read.", 0, 0)
    reader = Reader(text, tokens, 0, rule, False)
    node = reader.read()
    if reader.index < len(tokens):
        raise unexpected(tokens[reader.index], tokens[reader.index - 1], None)
    return node


@lru_cache(maxsize=4096)
def parse_type(text: str) -> Type:
    """Raises ParseError."""
    annotation: Type = _parse_whole(text, "type")
    return annotation


@lru_cache(maxsize=1024)
def parse_expression(text: str) -> Node:
    """Raises ParseError."""
    expression: Node = _parse_whole(text, "top_level")
    return expression
