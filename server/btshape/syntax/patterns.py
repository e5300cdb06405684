"""Lark's callbacks for the rules on patterns, and the limits that the grammar leaves open."""

from collections.abc import Sequence

from btshape.syntax.literals import literal
from btshape.syntax.nodes import (
    Compound,
    Literal,
    Name,
    Node,
    ParseError,
    Pattern,
    has_optional_key,
    walk,
)
from btshape.syntax.tokens import Token

_Children = Sequence[Token | Pattern]
_Pair = tuple[Literal, Pattern]


def _refuse(message: str, place: Node) -> ParseError:
    return ParseError(message, place.start, place.end)


def _around(children: _Children, kind: str, name: str = "") -> Pattern:
    items = tuple(child for child in children if isinstance(child, Pattern))
    return Pattern(children[0].start, children[-1].end, kind, name, items)


def _negated(sign: Token, digits: Token) -> Literal:
    return literal(Token(digits.type, f"-{digits.text}", sign.end - 1, digits.end))


def _not_boolean(pattern: Node) -> None:
    if isinstance(pattern, Pattern) and pattern.kind == "name":
        if pattern.name in ("true", "false"):
            message = f"`{pattern.name}` is no pattern: write `b :: {pattern.name.capitalize()}`."
            raise _refuse(message, pattern)


def _whole(pattern: Pattern) -> list[Pattern]:
    """Checks what holds for any whole pattern, and answers its parts."""
    parts = [part for part in walk(pattern) if isinstance(part, Pattern)]
    for part in parts:
        if part is not pattern and has_optional_key(part):
            raise _refuse("A map inside another pattern cannot have an optional key.", part)
        if part.kind in ("tuple", "constructor"):
            for item in part.items:
                _not_boolean(item)
    return parts


def arm_pattern(pattern: Pattern) -> Pattern:
    _not_boolean(pattern)
    for part in _whole(pattern):
        last = part.items[-1] if part.kind == "list" and part.items else None
        if isinstance(last, Pattern) and last.kind == "rest":
            raise _refuse(f"In `match:`, write the rest of a list as `| {last.name}`.", last)
    return pattern


def assigned_pattern(pattern: Pattern) -> Pattern:
    _whole(pattern)
    return pattern


class PatternBuilder:
    def name_pattern(self, children: Sequence[Token]) -> Pattern:
        return _around(children, "name", children[0].text)

    def literal_pattern(self, children: Sequence[Literal]) -> Pattern:
        return Pattern(children[0].start, children[0].end, "literal", items=(children[0],))

    def negative_pattern(self, children: Sequence[Token]) -> Pattern:
        return self.literal_pattern([_negated(*children)])

    def typed_pattern(self, children: Sequence[Token]) -> Pattern:
        name, kind = children
        class_name = Name(kind.start, kind.end, kind.text)
        return Pattern(name.start, kind.end, "typed", name.text, (class_name,))

    def constructor_pattern(self, children: _Children) -> Pattern:
        owner, *keywords = (child.text for child in children if isinstance(child, Token))
        return _around(children, "constructor", f"{owner} {''.join(keywords)}")

    def bits_pattern(self, children: Sequence[Compound]) -> Pattern:
        bits = children[0]
        return Pattern(bits.start, bits.end, "bits", items=bits.items)

    def tuple_pattern(self, children: _Children) -> Pattern:
        return _around(children, "tuple")

    def list_pattern(self, children: _Children) -> Pattern:
        return _around(children, "list")

    def array_pattern(self, children: _Children) -> Pattern:
        return _around(children, "array")

    def rest_pattern(self, children: Sequence[Token]) -> Pattern:
        return _around(children, "rest", children[1].text)

    def tail_pattern(self, children: _Children) -> Pattern:
        return _around(children, "tail")

    def map_pattern(self, children: Sequence[Token | _Pair]) -> Pattern:
        marks = [child for child in children if isinstance(child, Token)]
        items = tuple(item for pair in children if not isinstance(pair, Token) for item in pair)
        return Pattern(marks[0].start, marks[-1].end, "map", items=items)

    def pattern_pair(
        self, children: tuple[Token | None, Literal, Token, Pattern, Node | None]
    ) -> _Pair:
        question, key, _, value, default = children
        if key.kind not in ("symbol", "string"):
            raise _refuse("A key in a pattern must be a symbol or a string.", key)
        if question is None:
            if default is not None:
                raise _refuse("A key with a default needs `?` before it.", default)
            return key, value
        if value.kind == "literal":
            raise _refuse("An optional key takes a variable, not a literal.", value)
        default = default or Literal(value.end, value.end, "symbol", "nil")
        return key, Pattern(value.start, default.end, "optional", items=(value, default))

    def constant_default(self, children: tuple[Token, Pattern]) -> Node:
        constant = children[1]
        if constant.kind == "literal":
            return constant.items[0]
        if constant.name not in ("nil", "true", "false"):
            raise _refuse("A key's default must be a literal, `#()` or `#{}`.", constant)
        return Literal(constant.start, constant.end, "symbol", constant.name)

    def negative_default(self, children: Sequence[Token]) -> Literal:
        return _negated(*children)

    def empty_default(self, children: Sequence[Token]) -> Compound:
        _, opener, closer = children
        return Compound(opener.start, closer.end, "list" if closer.type == "RPAR" else "map", ())
