"""Feeds one declaration's tokens to Lark, applying the rules on line breaks and columns."""

from typing import Any

from lark import UnexpectedToken

from btshape.syntax import complaints
from btshape.syntax.limits import MAX_CHAIN, MAX_NESTING, TOO_DEEP, TOO_LONG
from btshape.syntax.lookahead import DEFINITIONS, declaration_at, method_header_end
from btshape.syntax.nodes import ParseError, Span
from btshape.syntax.tables import new_parser
from btshape.syntax.tokens import Token

_CLOSER_OF = {
    "LPAR": "RPAR", "LIST_OPEN": "RPAR", "LSQB": "RSQB", "ARRAY_OPEN": "RSQB",
    "LBRACE": "RBRACE", "PATTERN_BRACE": "RBRACE", "MAP_OPEN": "RBRACE",
    "BITS_OPEN": "CHEVRONS", "STRING_HEAD": "STRING_TAIL",
    "PATTERN_LIST": "RPAR", "PATTERN_ARRAY": "RSQB", "PATTERN_MAP": "RBRACE",
}  # fmt: skip
_AS_PATTERN = {
    "LBRACE": "PATTERN_BRACE", "LIST_OPEN": "PATTERN_LIST",
    "ARRAY_OPEN": "PATTERN_ARRAY", "MAP_OPEN": "PATTERN_MAP",
}  # fmt: skip
_PATTERN_OPENERS = frozenset(_AS_PATTERN.values())
_RETAGGED = frozenset({"KEYWORD", "_DOT", "DIRECTIVE", "OPERATOR", *_AS_PATTERN})
_STARTERS = frozenset(
    {"NAME", "INTEGER", "FLOAT", "CHARACTER", "SYMBOL", "STRING", "CARET", "DIRECTIVE", "EXPECT"}
    | _CLOSER_OF.keys()
)
_INFIX = frozenset({"INFIX", "MINUS", "SLASH", "ARROW", "CHEVRONS"})
_SEPARATORS = frozenset({"_DOT", "BANG", "COMMA", "FAT_ARROW", "STRING_MIDDLE", "_BREAK"})
_MESSAGE_ENDS = _SEPARATORS | {"_SEMICOLON", "_PIPE", "_ASSIGN"}
_LINKS = _INFIX | {"_PIPE", "_ASSIGN", "_FIELD_DOT"}
_HEADER_WORDS = {
    "class_header": {"subclass:": "_SUBCLASS", "native:": "_NATIVE"},
    "protocol_header": {"extending:": "_EXTENDING"},
    "uses": dict.fromkeys(["excluding:", "overriding:"], "_TRAIT_FILTER"),
    "slot": dict.fromkeys(["state:", "field:", "classState:"], "SLOT"),
}
_MODIFIERS = {
    "class_header": ("abstract", "sealed", "typed", "internal"),
    "method": ("class", "sealed", "internal"),
    "signature": ("class",),
    "standalone": ("sealed", "internal"),
    "slot": ("late",),
    "alias": ("internal",),
}
_BREAK = Token("_BREAK", "", 0, 0)
_END = Token("$END", "", 0, 0)


class _Level:
    """What is known inside one pair of brackets about the message being read."""

    __slots__ = ("arms", "cascade", "closer", "floor", "keyworded", "links", "opener", "pattern")

    def __init__(self, opener: Token | None, arms: bool = False, pattern: bool = False) -> None:
        self.opener = opener
        self.closer = _CLOSER_OF[opener.type] if opener else None
        self.arms, self.pattern = arms, pattern
        self.keyworded = self.cascade = False
        self.floor = self.links = 0


class Reader:
    """Reads one declaration from `tokens[first]` on; `index` is then the first token after it."""

    def __init__(
        self, text: str, tokens: list[Token], first: int, rule: str, in_class: bool
    ) -> None:
        self.text, self.tokens, self.first, self.index = text, tokens, first, first
        self.rule, self.in_class = rule, in_class
        self.parser = new_parser(rule)
        self.levels = [_Level(None)]
        self.in_heading = rule not in ("slot", "top_level")
        self.in_body = False
        self.column = tokens[first].column if tokens[first].column >= 0 else 2
        self.statement_column = -1
        self.swallowed_version: Span | None = None
        self._tag_modifiers()

    def read(self, heading_only: bool = False) -> Any:
        tokens = self.tokens
        feed = self.parser.feed_token
        levels = self.levels
        last = None
        while self.index < len(tokens) and not (heading_only and self.in_body):
            token = tokens[self.index]
            if last and not self.in_heading and not self._continues(token, last):
                break
            if last and self.rule == "signature" and self._starts_signature(token, last):
                break
            if token.type in _RETAGGED or token.text == "class":
                self._retag(token, last)
            try:
                feed(token)
            except UnexpectedToken:
                if last and len(levels) == 1 and token.type != "ERROR" and self._accepts("$END"):
                    break
                raise self._complaint(token, last) from None
            self._track(token, last)
            last = token
            self.index += 1
        return self._finish(tokens[self.index - 1])

    @staticmethod
    def _starts_signature(token: Token, last: Token) -> bool:
        return token.type == "KEYWORD" and token.column >= 0 and last.type != "MODIFIER"

    def _accepts(self, terminal: str) -> bool:
        return terminal in self.parser.parse_conf.states[self.parser.state_stack[-1]]

    def _peek(self, ahead: int = 1) -> Token:
        index = self.index + ahead
        return self.tokens[index] if index < len(self.tokens) else _END

    def _finish(self, last: Token) -> Any:
        opener = self.levels[-1].opener
        following = self._peek(0)
        if opener:
            member = following is _END or declaration_at(self.text, following.start)[0]
            if member:
                raise complaints.never_closed(opener)
            raise complaints.unexpected(following, last, opener)
        try:
            return self.parser.feed_token(_END, True)
        except UnexpectedToken:
            raise complaints.unfinished(last) from None

    def _complaint(self, token: Token, last: Token | None) -> ParseError:
        level = self.levels[-1]
        starts_member = token.column >= 0 and declaration_at(self.text, token.start)[0]
        mismatched = token.type in ("RPAR", "RSQB", "RBRACE") and token.type != level.closer
        if level.opener and (starts_member or mismatched):
            return complaints.never_closed(level.opener)
        if last and (starts_member or token.type in ("RPAR", "RSQB")) and not mismatched:
            if last.type not in _STARTERS:
                return complaints.unfinished(last)
        return complaints.unexpected(token, last, level.opener)

    def _tag_modifiers(self) -> None:
        index = self.first
        if self.rule == "standalone":
            while self.tokens[index].type != "CHEVRONS":
                index += 1
            index += 1
        words = _MODIFIERS.get(self.rule, ())
        for token, following in zip(
            self.tokens[index : index + 8], self.tokens[index + 1 : index + 9], strict=False
        ):
            if token.text not in words or following.type in ("FAT_ARROW", "ARROW"):
                break
            token.type = "MODIFIER"

    def _retag(self, token: Token, last: Token | None) -> None:
        """Gives a token the terminal that its position calls for."""
        level = self.levels[-1]
        if token.type == "KEYWORD":
            special = _HEADER_WORDS.get(self.rule, {}).get(token.text)
            if special and self._accepts(special):
                token.type = special
            elif level.pattern and token.text == "when:":
                token.type = "_WHEN"
            elif (
                token.text in ("match:", "matchExhaustive:")
                and self._peek().type == "LSQB"
                and not (level.keyworded or level.cascade)
            ):
                token.type = "_MATCH"
        elif token.type == "_DOT":
            name = self._peek()
            if name.start == token.end and name.type == "NAME" and self._accepts("_FIELD_DOT"):
                token.type = "_FIELD_DOT"
        elif token.type in _AS_PATTERN or token.type == "OPERATOR":
            self._retag_in_pattern(token, level)
        elif token.type == "DIRECTIVE":
            if not self.in_body:
                raise ParseError("This can only stand in a method.", token.start, token.end)
        elif token.type == "NAME" and token.column < 0 and self._accepts("CLASS"):
            token.type = "CLASS"

    def _retag_in_pattern(self, token: Token, level: _Level) -> None:
        if opener := _AS_PATTERN.get(token.type):
            if level.pattern or (self._accepts(opener) and self._is_assigned_to()):
                token.type = opener
        elif level.pattern and token.text == "=-":  # of a negative default
            token.type = "EQUALS_MINUS"

    def _is_assigned_to(self) -> bool:
        """Whether `:=` follows the bracket that closes the current one."""
        depth = 0
        for index in range(self.index, len(self.tokens)):
            kind = self.tokens[index].type
            if kind in ("_ASSIGN", "LSQB") or depth > MAX_NESTING:
                return False
            if kind in ("RPAR", "RSQB", "RBRACE"):
                depth -= 1
            elif kind == "LPAR" or kind in _AS_PATTERN or kind in _PATTERN_OPENERS:
                depth += 1
            if depth == 0:
                return self._peek(index - self.index + 1).type == "_ASSIGN"
        return False

    def _continues(self, token: Token, last: Token) -> bool:
        """Whether the token belongs to this declaration. Feeds the line break that it implies."""
        outermost = len(self.levels) == 1
        if outermost and self.in_body and last.type in ("FAT_ARROW", "_DOT", "BANG"):
            if token.type == "_DOT" and last.type == "FAT_ARROW":
                raise complaints.unexpected(token, last, None)
            self.statement_column = token.column
            return not self._ends_body(token, last.type != "FAT_ARROW")
        if token.column < 0 or not self._accepts("_BREAK"):
            if outermost and self.rule == "slot" and token.text == "shapeVersion:":
                self._note_version(token, last)
            return True
        level = self.levels[-1]
        if token.type in _STARTERS and not level.pattern:
            if outermost:
                if not self.in_body or token.column == 0 or self._ends_body(token, False):
                    return False
                self.statement_column = token.column
            elif level.closer != "RSQB":
                return False
            try:
                self.parser.feed_token(_BREAK)
            except UnexpectedToken:
                return False
            self._track(_BREAK, last)
        elif token.type == "KEYWORD":
            return level.pattern or self._keyword_continues(token, last, level)
        elif token.type in _INFIX:
            return method_header_end(self.text, token.start) is None
        return True

    def _keyword_continues(self, token: Token, last: Token, level: _Level) -> bool:
        if self.in_class and self.in_body:
            continues = token.column >= (level.floor or 3)
            deliberate = level.floor > 0 or 0 <= self.statement_column < token.column
            if not level.floor:
                level.floor = token.column
        else:
            may_continue = level.keyworded or self.rule != "slot"
            continues = may_continue and method_header_end(self.text, token.start) is None
            deliberate = self.rule != "slot"
        if continues and not deliberate and len(self.levels) == 1:
            self._note_version(token, last)
        return continues

    def _note_version(self, token: Token, last: Token) -> None:
        number = self._peek()
        if token.text == "shapeVersion:" and number.type == "INTEGER" and last.text != ";":
            if self._accepts("_BREAK"):
                self.swallowed_version = Span(token.start, number.end)

    def _ends_body(self, token: Token, after_separator: bool) -> bool:
        if self.in_class and token.column == 0:
            return True
        aligned = not self.in_class or token.column <= self.column
        if token.type == "EXPECT":
            return self.rule == "method" and token.column <= self.column
        kind, _ = declaration_at(self.text, token.start)
        if kind in ("method", "alias"):
            return aligned or (after_separator and kind == "method")
        return (
            kind in DEFINITIONS or (kind is not None and token.type == "KEYWORD") or kind == "slot"
        )

    def _track(self, token: Token, last: Token | None) -> None:
        """Keeps the bracket levels and the state of the current message up to date."""
        kind = token.type
        levels = self.levels
        level = levels[-1]
        if kind == "NAME":
            if last is not None and last.type == "NAME" and token.column < 0:
                level.links += 1
        elif kind == "KEYWORD":
            level.keyworded = True
        elif kind == level.closer:
            levels.pop()
            levels[-1].links = max(levels[-1].links, level.links)
        elif kind in _CLOSER_OF:
            if len(levels) >= MAX_NESTING:
                raise ParseError(TOO_DEEP, token.start, token.end)
            arms = last is not None and last.type == "_MATCH"
            inherits = level.pattern and kind not in ("LSQB", "LPAR")
            levels.append(_Level(token, arms, arms or inherits or kind in _PATTERN_OPENERS))
        elif kind in _MESSAGE_ENDS:
            self._end_message(kind, level)
        elif kind == "ARROW" and level.pattern:
            level.pattern = level.keyworded = False
        if kind in _LINKS:
            level.links += 1
        if level.links > MAX_CHAIN:
            raise ParseError(TOO_LONG, token.start, token.end)

    def _end_message(self, kind: str, level: _Level) -> None:
        level.keyworded = False
        level.floor = 0
        level.cascade = kind == "_SEMICOLON" and not level.arms
        if level.arms and kind in ("_SEMICOLON", "_BREAK"):
            level.pattern = True
            level.links = 0
        elif kind in _SEPARATORS or kind == "_SEMICOLON":
            level.links = 0
        if kind == "FAT_ARROW" and len(self.levels) == 1:
            self.in_heading = False
            self.in_body = True
