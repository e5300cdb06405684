"""Quick looks at text that tell what need not be parsed. No other module skips work by guessing.

Each answer errs on the generous side, and what it lets through is then parsed. So nothing here
decides a finding, as tests/syntax/test_prefilter.py and tests/differential/ verify. Callers write
`prefilter.name(...)`, so that those tests can put the most generous answer in its place.
"""

import re
from typing import NamedTuple

from btshape.syntax.layout import Piece
from btshape.syntax.lookahead import (
    ALIAS_NAME,
    declaration_at,
    has_shallow_line,
    may_declare,
    method_header_end,
)

_WORD = re.compile(r"\w+", re.ASCII)
_SUBCLASS = re.compile(r"subclass:\s*+(\w+|/)", re.ASCII)
_PLAIN_SUPERCLASS = re.compile(r"[ \t]*+(?:\w++[ \t@]++)*?(\w++)[ \t]++", re.ASCII)
_METHOD_LINE = re.compile(r"\n[ \t]*+\w[^\n/=]*+=>")
_OWN_SHAPE_WORDS = ("subclass:", "shapeVersion", "state:", "field:")
_LONGEST_HEADER = 200
_SEPARATORS = bytes(code if _WORD.match(chr(code)) else ord(" ") for code in range(256))
_MOST_SINGLE_SEARCHES = 12


class Headers(NamedTuple):
    """What a file may declare."""

    classes: tuple[str, ...]
    aliases: tuple[str, ...]
    superclasses: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return self.classes + self.aliases


def headers(text: str) -> Headers:
    classes: list[str] = []
    superclasses: list[str] = []
    for found in _SUBCLASS.finditer(text):
        before = _line_before(text, found.start())
        is_name_evident = found[1] != "/"
        if before and _is_comment(before) and is_name_evident and "\n" not in found[0]:
            continue
        if before is None or not is_name_evident or not _holds_the_superclass(before):
            words = tuple(dict.fromkeys(_WORD.findall(text)))
            return Headers(words, tuple(ALIAS_NAME.findall(text)), words)
        classes.append(found[1])
        plain = _PLAIN_SUPERCLASS.fullmatch(before)
        superclasses += [plain[1]] if plain else _WORD.findall(before)
    return Headers(tuple(classes), tuple(ALIAS_NAME.findall(text)), tuple(superclasses))


def _line_before(text: str, offset: int) -> str | None:
    """None if the line is too long to be worth a look."""
    reach = max(0, offset - _LONGEST_HEADER)
    start = text.rfind("\n", reach, offset) + 1
    return text[start:offset] if start or not reach else None


def _holds_the_superclass(line_so_far: str) -> bool:
    """False if a header that goes on here may have begun on an earlier line."""
    opening = line_so_far.lstrip()
    ends_something = "*/" in opening or opening.count(")") > opening.count("(")
    return bool(opening) and not opening.startswith(("(", "/*")) and not ends_something


def _is_comment(line_so_far: str) -> bool:
    """The `//` may itself be in a string or comment, which would have to end on this line."""
    ends_something = any(mark in line_so_far for mark in ('"', "'", "*/", "}"))
    return line_so_far.lstrip().startswith("//") and not ends_something


def is_plain_method(piece: Piece) -> bool:
    """True only for a piece of which `members.is_ordinary_method` is true."""
    text = piece.text
    if piece.context != "class" or may_declare(text):
        return False
    indent = len(text) - len(text.lstrip(" \t"))
    return declaration_at(text, indent)[0] == "method" and not has_shallow_line(text, indent)


def declaring_part(text: str) -> str:
    """The start of the text, past every class header, version and field's name.

    Two texts with the same one have the same of those.
    """
    if "/*" in text:
        return text
    next_method = _METHOD_LINE.search(text, max(0, *map(text.rfind, _OWN_SHAPE_WORDS)))
    return text[: next_method.end()] if next_method else text


def may_declare_field(text: str, name: str) -> bool:
    return name in text and name in declaring_part(text)


def field_types(text: str) -> list[str]:
    """The names that its fields' annotations may hold."""
    annotated = declaring_part(text).partition("::")[2]
    return [word for word in dict.fromkeys(_WORD.findall(annotated)) if word[0].isupper()]


def may_have_a_past(text: str) -> bool:
    """False if no class in it has a version, a hook or its like, an upgrader or a deprecation."""
    if "upgrade:" in text:
        return True
    return "shapeVersion" in text or "Deprecated" in text or "migratefrom" in text.lower()


def may_name(text: str, word: str) -> bool:
    """The word may be a name, a keyword or an operator."""
    if word not in text:
        return False
    return not word.isidentifier() or re.search(rf"{word}\b", text, re.ASCII) is not None


def may_define(text: str, selector: str) -> bool:
    """Whether a method's header may start with the selector's first part."""
    first_part = "".join(selector.partition(":")[:2])
    at = text.find(first_part)
    while at >= 0:
        is_in_arrow = text[at - 1 : at + 1] == "->"
        if not is_in_arrow and method_header_end(text, at):
            return True
        at = text.find(first_part, at + 1)
    return False


def words_in(text: str, wanted: set[str]) -> set[str]:
    """Those of the wanted words that the text may hold."""
    if len(wanted) <= _MOST_SINGLE_SEARCHES:
        return {word for word in wanted if word in text and _holds_word(text, word)}
    return wanted.intersection(_words(text))


def vocabulary(text: str) -> str:
    """Each word once, between spaces. It is several times shorter, and so faster to search."""
    return f" {' '.join(set(_words(text)))} "


def _words(text: str) -> list[str]:
    return text.encode(errors="replace").translate(_SEPARATORS).decode().split()


def _holds_word(text: str, word: str) -> bool:
    # A pattern that starts with the word itself is searched for much faster.
    word = re.escape(word)
    return re.search(rf"{word}(?<!\w{word})(?!\w)", text, re.ASCII) is not None
