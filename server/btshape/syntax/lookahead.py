"""Recognises which declaration starts at an offset, looking ahead as far as the compiler does."""

import re
from functools import lru_cache

from btshape.syntax.tokens import COMMENT, KEYWORD, NAME, OPERATOR_RUN


def _brackets(depth: int) -> str:
    inner = f"|{_brackets(depth - 1)}" if depth else ""
    return rf"[({{](?:[\w\s|&\\,#:?=>.']++{inner})*+[)}}]"


_GAP = rf"\s*+(?:(?:{COMMENT})\s*+)*+"
_WORD = rf"{NAME}(?!:(?![=:]))"
_ATOM = (
    rf"(?=[\w(#])(?:{_WORD}(?:[ \t]++class\b(?!:))?|#[\w:]++|#'[^']*+')?(?:\s*+#?{_brackets(8)})?"
)
_QUALIFIED = rf"(?:{NAME}@)?{_WORD}"

_MODIFIERS = re.compile(rf"(?:(?:class|sealed|internal)\b(?!:){_GAP}(?!=>|->)){{0,8}}+")
_UNARY = re.compile(_WORD + _GAP)
_BINARY = re.compile(rf"(?:=:=|(?!=>){OPERATOR_RUN}){_GAP}{_WORD}{_GAP}")
_KEYWORD_PART = re.compile(rf"{KEYWORD}{_GAP}{_WORD}{_GAP}")
_TYPE_OPERAND = re.compile(rf"(?:::\s*+->|::|->|[|&\\]++){_GAP}(?:{_ATOM}{_GAP})?")
# Nearly every header has this form, and is then matched in one step.
_USUAL_TYPE = r"[A-Z]\w*+(?:\([\w, |]*+\))?(?: \| [A-Z]\w*+)?"
_USUAL_HEADER = re.compile(
    rf"(?:class )?(?:{NAME} |(?:{NAME}: {NAME} (?::: {_USUAL_TYPE} )?){{1,8}})"
    rf"(?:-> {_USUAL_TYPE} )?=>",
    re.ASCII,
)
_DEFINITION = re.compile(
    rf"(?P<class_header>(?:(?:abstract|sealed|typed|internal)\b{_GAP}){{0,8}}+{_QUALIFIED}"
    rf"\s*+(?:{_brackets(4)})?{_GAP}subclass:(?:\s*+{_WORD}(?:{_brackets(0)})?"
    rf"(?:\s*+native:[ \t]*+{_WORD})?)?)"
    rf"|(?P<protocol_header>(?:Protocol\s++define:|declare\s++native:)"
    rf"(?:\s*+{_WORD}(?:{_brackets(0)})?(?:\s*+extending:\s*+{_WORD})?)?)"
    rf"|(?P<alias>(?:internal\s++)?type\s++[A-Z]\w*+\s*+=(?![-+*/<>=~%&?,\\:]))"
    rf"|(?P<standalone>(?:{NAME}@)?[A-Z]\w*+\s*+(?:class\s*+)?>>{_GAP})"
    r"|(?P<slot>(?:late\s++)?(?:state|field|classState):(?![=:]))"
    r"|(?P<uses>uses:)|(?P<version_clause>shapeVersion:)|(?P<scope_clause>handleScope:)"
)
_MOST_HEADER_PARTS = 1024
_MOST_PARAMETERS = 64
# In lower case. A declaration other than an ordinary method, whole or half-typed, holds one.
_DECLARING_WORDS = (
    *("state", "field", "migratefrom", "shapeversion", "handlescope:"),
    *("subclass:", "define:", "native:", ">>"),
)
_COMMENT_LINE = re.compile(r'\n[ \t]*+//[^"{}\n]*+(?![^\n])')

ALIAS_NAME = re.compile(r"type\s++([A-Z]\w*+)\s*+=")

CONTEXT_AFTER = {
    "class_header": "class",
    "protocol_header": "protocol",
    "alias": "top",
    "standalone": "top",
}
DEFINITIONS = frozenset(CONTEXT_AFTER)
CLAUSES = frozenset({"uses", "version_clause", "scope_clause"})


def method_header_end(text: str, at: int) -> int | None:
    """The offset after the `=>` of the method header that starts at `at`, if one does."""
    if usual := _USUAL_HEADER.match(text, at):
        return usual.end()
    if modifiers := _MODIFIERS.match(text, at):
        at = modifiers.end()
    part = _KEYWORD_PART.match(text, at)
    keyworded = part is not None
    part = part or _UNARY.match(text, at) or _BINARY.match(text, at)
    keywords = 0
    for _ in range(_MOST_HEADER_PARTS):
        if part is None or keywords > _MOST_PARAMETERS:
            break
        at = part.end()
        if text.startswith("=>", at):
            return at + 2
        keyworded = keyworded and "->" not in part[0]
        part = _TYPE_OPERAND.match(text, at)
        if part is None and keyworded:
            part, keywords = _KEYWORD_PART.match(text, at), keywords + 1
    return None


def declaration_at(text: str, at: int) -> tuple[str | None, int]:
    """The grammar's start rule for what begins at `at`, and how far its heading reaches."""
    found = _DEFINITION.match(text, at)
    if found is None:
        end = method_header_end(text, at)
        return ("method", end) if end else (None, at)
    if found.lastgroup == "standalone":
        end = method_header_end(text, found.end())
        return ("standalone", end) if end else (None, at)
    if found.lastgroup in CLAUSES:
        end = method_header_end(text, at)
        if end and text.find("\n", at, end) < 0:
            return "method", end
    return found.lastgroup, found.end()


def may_declare(text: str) -> bool:
    if not _has_declaring_word(text):
        return False
    # Comments often speak of state. With these marks, a seeming comment may end a literal.
    return "#'" in text or "*/" in text or _has_declaring_word(_COMMENT_LINE.sub("", text))


def _has_declaring_word(text: str) -> bool:
    lowered = text.lower()
    if any(map(lowered.__contains__, _DECLARING_WORDS)):
        return True
    return "type" in text and ALIAS_NAME.search(text) is not None


def has_shallow_line(text: str, indent: int) -> bool:
    """Whether a later line holds code that is indented no further than this."""
    return _shallow_line(indent).search(text) is not None


@lru_cache(maxsize=16)
def _shallow_line(indent: int) -> re.Pattern[str]:
    return re.compile(rf"\n[ \t]{{0,{indent}}}(?!//)\S")
