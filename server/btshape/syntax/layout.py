"""The cheap pass that cuts a file into pieces, each of which can be parsed alone.

A cut is made only where the compiler surely starts a member. A missed cut costs time and nothing
else, because the reader finds the remaining boundaries inside a piece.
"""

import re
from typing import NamedTuple

from btshape.syntax.lookahead import CONTEXT_AFTER, DEFINITIONS, declaration_at
from btshape.syntax.tokens import CHARACTER, KEYWORD, OPERATOR_RUN, QUOTED_SYMBOL, string_stops

# On one line, with nothing in its braces that could hide the closing one.
_SIMPLE_STRING = r'''"(?:[^"\\{\n]++|\{[^{}"$/\n]*+\})*+"'''
# Runs to the next line that holds code, or to a string or comment that needs a closer look.
_UNEVENTFUL = (
    rf"""(?:[^\n"$#/]++|//[^\n]*+|{_SIMPLE_STRING}|{CHARACTER}|{QUOTED_SYMBOL}|#{OPERATOR_RUN}"""
    r"|[#$]|/(?!\*)|\n(?=[ \t\r]*+(?:\n|//))"
)
_TO_ANY_LINE = re.compile(_UNEVENTFUL + ")*+")
# In a method whose header is at column 2 or less, deeper lines start nothing.
_TO_SHALLOW_LINE = re.compile(_UNEVENTFUL + r"|\n[ \t]{3})*+")
_INDENT = re.compile(r"\ufeff?[ \t]*+")
_LINE_START = re.compile(r"\n[ \t]*+")
_KEYWORD = re.compile(KEYWORD)
_NOT_CODE = re.compile(r'"[^"]*"|//.*')
_MAP_KEY = re.compile(r",?\s*[A-Z_]")
_MOST_GUESSES = 6


class Piece(NamedTuple):
    start: int
    text: str
    context: str  # top, class or protocol


class _Heading(NamedTuple):
    kind: str
    start: int
    column: int


class _Scan(NamedTuple):
    cuts: list[tuple[int, str]]
    suspects: list[int]  # strings and comments that run over what looks like a member
    unclosed: bool


def cut(text: str) -> list[Piece]:
    scan = _scan(text, None)
    if scan.unclosed and scan.suspects:
        # A half-typed quote turns the rest of the file inside out: find the one to blame.
        guesses = [_scan(text, suspect) for suspect in scan.suspects[:_MOST_GUESSES]]
        scan = max(guesses, key=lambda guess: (not guess.unclosed, len(guess.cuts)))
    ends = [start for start, _ in scan.cuts[1:]] + [len(text)]
    return [
        Piece(start, text[start:end], context)
        for (start, context), end in zip(scan.cuts, ends, strict=True)
    ]


def _scan(text: str, blamed: int | None) -> _Scan:
    cuts = [(0, "top")]
    suspects: list[int] = []
    unclosed = False
    context = "top"
    previous = _Heading("", 0, 0)
    line: int | None = 0
    at = failures = 0
    while at < len(text):
        if line is not None:
            at = _past(_INDENT, text, line)
            kind, heading_end = declaration_at(text, at)
            if kind and _is_cut(text, heading := _Heading(kind, at, at - line), previous, context):
                if line:
                    cuts.append((line, context))
                context = CONTEXT_AFTER[kind] if kind in DEFINITIONS else context
                previous = heading
                at = heading_end
            line = None
        shallow = context == "class" and previous.kind == "method" and previous.column <= 2
        at = _past(_TO_SHALLOW_LINE if shallow else _TO_ANY_LINE, text, at)
        if text.startswith("\n", at):
            line = at = at + 1
        elif at < len(text):
            # Each failure reads to the end of the file, so after a few only the line is tried.
            limit = len(text) if failures < _MOST_GUESSES else _line_end(text, at)
            end = None if at == blamed else _literal_end(text, at, limit)
            if end is None:
                failures += 1
                if at != blamed:
                    unclosed = True
                    suspects.append(at)
                end = _line_end(text, at)
            elif _crosses_member(text, at, end):
                suspects.append(at)
                if text[end : end + 1].isalnum():
                    unclosed = True
            at = end
    return _Scan(cuts, suspects, unclosed)


def _is_cut(text: str, heading: _Heading, previous: _Heading, context: str) -> bool:
    kind, at, column = heading
    in_method = previous.kind in ("method", "standalone")
    if kind in DEFINITIONS:
        return not in_method or column <= previous.column
    if context == "top" or (kind == "method" and _MAP_KEY.match(text, at)):
        return False
    if context == "protocol":
        return kind == "method"
    keyword = _KEYWORD.match(text, at)
    if in_method:
        # From column 3 on, a keyword continues the statement above.
        if keyword and column > 2:
            return False
        return kind != "method" or column <= previous.column
    if previous.kind == "slot" and keyword and kind != "method":
        # A default that is a keyword message swallows the keywords after it.
        equals = text.find("=", previous.start, at)
        return equals < 0 or not _KEYWORD.search(_NOT_CODE.sub("", text[equals:at]))
    return True


def _past(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def _line_end(text: str, at: int) -> int:
    end = text.find("\n", at)
    return len(text) if end < 0 else end


def _literal_end(text: str, at: int, limit: int) -> int | None:
    if text[at] == '"':
        stops = string_stops(text, at, limit)
        return stops[-1] + 1 if stops else None
    end = text.find("*/", at + 2, limit)
    return None if end < 0 else end + 2


def _crosses_member(text: str, start: int, end: int) -> bool:
    lines = _LINE_START.finditer(text, start, end)
    return any(declaration_at(text, line.end())[0] for line in lines)
