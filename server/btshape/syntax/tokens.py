"""Text to tokens. What cannot be a token becomes an ERROR token whose text says why."""

import re
import unicodedata

from btshape.syntax.limits import MAX_NESTING, TOO_DEEP

NAME = r"[A-Za-z_][A-Za-z0-9_]*+"
KEYWORD = NAME + r":(?![=:])"
OPERATOR_RUN = r"[-+*/<>=~%&?,\\]++"
QUOTED_SYMBOL = r"\#'(?:[^']|'')*+'"
SYMBOL = rf"\#(?:{NAME}(?::(?!=)[A-Za-z0-9_]*+)*+|{OPERATOR_RUN})|{QUOTED_SYMBOL}"
CHARACTER = r"\$\\?[\s\S]"
COMMENT = r"//[^\n]*+|/\*[\s\S]*?\*/"
PLAIN_STRING = r'"(?:[^"\\{]++|\\[\s\S]|"")*+"'

_TOKEN = re.compile(
    rf"""((?:[ \t\r\n]++|{COMMENT}|\A\ufeff)*+)(?:
      (?P<KEYWORD>{KEYWORD})
    | (?P<NAME>{NAME})
    | (?P<FLOAT>-?[0-9]++(?:\.[0-9]++(?:[eE][-+]?[0-9]*+)?|[eE][-+]?[0-9]*+))
    | (?P<INTEGER>-?[0-9]++(?:r[0-9A-Za-z]*+)?)
    | (?P<STRING>{PLAIN_STRING})
    | (?P<SYMBOL>{SYMBOL})
    | (?P<CHARACTER>{CHARACTER})
    | (?P<mark>[][(){{}}^;!]|\#[(\[{{]|\.\.\.|\.|:[:=]?|\|>?|=>|=:=|=/=|->|<<|>>
        |(?<=\w)@|,(?=\?\s*[\#"])|(?!/\*){OPERATOR_RUN})
    | (?P<EXPECT>@expect\s++{NAME}(?:[ \t]*+,[ \t]*+{NAME})*+(?:[ \t]*+{PLAIN_STRING})?)
    | (?P<DIRECTIVE>@(?:primitive\b|intrinsic\b(?=[ \t]*["\w]))
        (?:[ \t]*+(?:{PLAIN_STRING}|{NAME}\b(?!:)))?(?:[ \t]++no_user_code\b)?)
    | (?P<other>[\s\S]|\Z))""",
    re.VERBOSE,
)
_MARKS = {
    "(": "LPAR", ")": "RPAR", "[": "LSQB", "]": "RSQB", "{": "LBRACE", "}": "RBRACE",
    "#(": "LIST_OPEN", "#[": "ARRAY_OPEN", "#{": "MAP_OPEN", "<<": "BITS_OPEN", ">>": "CHEVRONS",
    "^": "CARET", "!": "BANG", "...": "ELLIPSIS", "=>": "FAT_ARROW", "->": "ARROW",
    ".": "_DOT", ";": "_SEMICOLON", "|": "_BAR", ":": "_COLON", "::": "_ANNOTATE",
    ":=": "_ASSIGN", "|>": "_PIPE", "@": "_AT", ",": "COMMA", "=": "EQUALS", "&": "AMPERSAND",
    "\\": "BACKSLASH", "?": "QUESTION", "-": "MINUS", "/": "SLASH",
    **dict.fromkeys(
        ["==", "/=", "=:=", "=/=", "<", ">", "<=", ">=", "+", "++", "*", "%", "**"], "INFIX"
    ),
}  # fmt: skip
_MOST_UNCLOSED = 8
_STRING_TEXT = re.compile(r'(?:[^"\\{]++|\\[\s\S]|"")*+')
_INTERPOLATED = re.compile(rf'(?:[^{{}}"$/]++|{CHARACTER}|{COMMENT}|/|"(?:[^"\\]|\\.)*+")*+', re.S)


class Token:
    """`column` is -1 unless the token is the first on its line."""

    __slots__ = ("column", "end", "start", "text", "type")

    def __init__(self, type: str, text: str, start: int, end: int, column: int = -1) -> None:
        self.type, self.text, self.start, self.end, self.column = type, text, start, end, column


def string_stops(text: str, start: int, end: int) -> list[int] | None:
    """Offsets of a string's interpolation braces and its closing quote; None if it never ends."""
    stops = []
    at = start
    while True:
        at = _skip(_STRING_TEXT, text, at + 1, end)
        if at >= end or text[at] == "\\":
            return None
        stops.append(at)
        if text[at] == '"':
            return stops
        depth = 1
        while depth:
            at = _skip(_INTERPOLATED, text, at + 1, end)
            if at >= end or text[at] not in "{}":
                return None
            depth += 1 if text[at] == "{" else -1
            if depth > MAX_NESTING:
                return None
        stops.append(at)


def _skip(pattern: re.Pattern[str], text: str, start: int, end: int) -> int:
    found = pattern.match(text, start, end)
    return found.end() if found else start


def tokenize(text: str) -> list[Token]:
    tokens: list[Token] = []
    _scan(text, 0, len(text), tokens, 0)
    return tokens


def _scan(text: str, at: int, end: int, tokens: list[Token], depth: int) -> None:
    unclosed = 0
    while found := _TOKEN.match(text, at, end):
        kind = found.lastgroup or "other"
        gap, start = found.span(1)
        at = found.end()
        line_break = text.rfind("\n", gap, start)
        column = start - line_break - 1 if line_break >= 0 or gap == 0 else -1
        spelling = text[start:at]
        if kind == "mark":
            kind = _MARKS.get(spelling, "OPERATOR")
        elif kind == "other":
            if not spelling:
                return
            if spelling == '"' and (stops := string_stops(text, start, end)):
                _scan_interpolated(text, [start, *stops], column, tokens, depth)
                at = stops[-1] + 1
                continue
            kind = "ERROR"
            spelling = _complaint(text, start)
            if text.startswith(('"', "/*", "#'"), start):
                # It is taken to end with its line. Each costs a search to the end, hence the limit.
                unclosed += 1
                line_end = text.find("\n", start, end) if unclosed < _MOST_UNCLOSED else -1
                at = start + len(text[start : end if line_end < 0 else line_end].rstrip())
        tokens.append(Token(kind, spelling, start, at, column))


def _scan_interpolated(
    text: str, stops: list[int], column: int, tokens: list[Token], depth: int
) -> None:
    if depth >= MAX_NESTING:
        tokens.append(Token("ERROR", TOO_DEEP, stops[0], stops[0] + 1, column))
        return
    for index in range(0, len(stops), 2):
        start, end = stops[index], stops[index + 1] + 1
        last = index + 2 == len(stops)
        if index == 0:
            tokens.append(Token("STRING_HEAD", text[start:end], start, end, column))
        else:
            kind = "STRING_TAIL" if last else "STRING_MIDDLE"
            tokens.append(Token(kind, text[start:end], start, end))
        if not last and text[end] == "{":
            tokens.append(Token("ERROR", "Write `\\{` for a brace in a string.", end, end + 1))
        elif not last:
            _scan(text, end, stops[index + 2], tokens, depth + 1)


def _complaint(text: str, at: int) -> str:
    character = text[at]
    if character == '"':
        line = text[at:].partition("\n")[0]
        if line.count("{") - line.count("}") > MAX_NESTING:
            return TOO_DEEP
        hint = " Write `\\{` for a brace." if line.count("{") > line.count("}") else ""
        return "The string that opens on line {line} is never closed." + hint
    if text.startswith(("/*", "#'"), at):
        return f"`{text[at : at + 2]}` on line {{line}} is never closed."
    if character == "'":
        return "Strings take double quotes."
    if character == "#":
        return "`#` must begin a symbol, `#(`, `#[` or `#{`."
    if character == "@":
        return "`@` must begin `@expect category`, `@primitive` or `@intrinsic name`."
    if character.isascii() and character.isprintable():
        return f"The character {character} has no meaning here."
    name = unicodedata.name(character, "a control character").lower()
    return f"U+{ord(character):04X} ({name}) is allowed only in strings and comments."
