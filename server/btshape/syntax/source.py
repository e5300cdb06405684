"""One version of one file, parsed as little and as late as possible."""

import re
import sys
from functools import cached_property
from typing import NamedTuple

from btshape.syntax.declarations import Outline, SyntaxFault
from btshape.syntax.layout import Piece, cut
from btshape.syntax.lines import Lines
from btshape.syntax.nodes import Span
from btshape.syntax.outline import build_outline

_SUBCLASS = re.compile(r"subclass:\s*+(\w+)")
_SUPERCLASS = re.compile(r"(\w+)\s*+(?:\([^\n]*\))?\s*+\Z")
_ALIAS = re.compile(r"type\s++([A-Z]\w*+)\s*+=")
_CAPITALISED = re.compile(r"[A-Z]\w*+")
_BPFTRACE = re.compile(
    r"\A#![^\n]*bpftrace|^\s*(?:BEGIN\s*\{|(?:[ku](?:ret)?probe|tracepoint|usdt|kfunc|fentry"
    r"|profile|interval|software|hardware):[^\s:]+[^\n]*\s*\{)",
    re.MULTILINE,
)
# Words without which a piece cannot affect a shape or a chain.
_SHAPING = re.compile(
    r"state|field|late |igrate[Ff]rom|shapeVersion|subclass:|handleScope:|type | = |>>|define:"
)
_METHOD_START = re.compile(r"[^\n]*=>")
_DOC_LINE = re.compile(r"[ \t]*///(?!/) ?(.*)")


class Headers(NamedTuple):
    """A quick, generous guess at what a file declares; the outline has the last word."""

    names: tuple[str, ...]  # of classes and aliases
    superclasses: tuple[str, ...]
    has_aliases: bool


def _shapes(piece: str) -> object:
    return _SHAPING.search(piece) or not _METHOD_START.match(piece)


class Source:
    def __init__(self, path: str, text: str, unreadable: str | None = None) -> None:
        self.path, self.text, self.unreadable = path, text, unreadable

    @cached_property
    def headers(self) -> Headers:
        names, superclasses = [], []
        for found in _SUBCLASS.finditer(self.text):
            before = self.text[max(0, found.start() - 200) : found.start()]
            line = before[before.rfind("\n") + 1 :]
            if not line.lstrip().startswith("//"):
                names.append(found[1])
                if superclass := _SUPERCLASS.search(line if line.strip() else before):
                    superclasses.append(superclass[1])
        aliases = _ALIAS.findall(self.text) if "type " in self.text else []
        return Headers((*names, *aliases), tuple(superclasses), bool(aliases))

    @cached_property
    def capitalised_words(self) -> frozenset[str]:
        """Includes every class and alias that the file names."""
        return frozenset(map(sys.intern, set(_CAPITALISED.findall(self.text))))

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    @cached_property
    def _pieces(self) -> list[Piece]:
        foreign = not self.headers.names and _BPFTRACE.search(self.text)
        return [] if foreign else cut(self.text)

    @cached_property
    def outline(self) -> Outline:
        """Headers, fields and hooks."""
        return build_outline(self.text, self._pieces, _shapes)

    @cached_property
    def full_outline(self) -> Outline:
        """With every method, and so with every syntax error."""
        outline = build_outline(self.text, self._pieces, bool)
        if outline.faults and "\r" in self.text and "\n" not in self.text:
            message = "Lines end in a lone carriage return, which Beamtalk takes for a space."
            outline.faults = [SyntaxFault(message, Span(0, 1), None)]
        return outline

    def outline_with(self, *words: str) -> Outline:
        """Also has every method that holds one of the words."""
        if "full_outline" in self.__dict__:
            return self.full_outline
        return build_outline(
            self.text, self._pieces, lambda piece: any(w in piece for w in words) or _shapes(piece)
        )

    def doc_lines(self, offset: int) -> list[tuple[int, str]]:
        """The doc comment of the declaration at the offset: each line's text and its offset."""
        found: list[tuple[int, str]] = []
        end = self.text.rfind("\n", 0, offset)
        while end > 0:
            start = self.text.rfind("\n", 0, end) + 1
            line = self.text[start:end].rstrip()
            if doc := _DOC_LINE.fullmatch(line):
                found.append((start + doc.start(1), doc[1]))
            elif found or not line.lstrip().startswith("@expect"):
                break
            end = start - 1
        return found[::-1]

    def doc(self, offset: int) -> str:
        return "\n".join(line for _, line in self.doc_lines(offset))

    def excerpt(self, span: Span) -> str:
        return self.text[span.start : span.end]
