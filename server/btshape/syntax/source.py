"""One version of one file, parsed as little and as late as possible."""

import re
import sys
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from btshape.syntax.declarations import Outline, SyntaxFault
from btshape.syntax.layout import Piece, cut
from btshape.syntax.limits import size_limit
from btshape.syntax.lines import Lines
from btshape.syntax.members import Members, parse_piece
from btshape.syntax.nodes import Span
from btshape.syntax.outline import build_outline

_SUBCLASS = re.compile(r"subclass:\s*+(\w+)")
_SUPERCLASS = re.compile(r"(\w+)\s*+(?:\([^\n]*\))?\s*+\Z")
_OPENING_HEADER = re.compile(r"(?:\s++|//.*+)*+(?:\w++ )++subclass: \w++(?!:)")
_FIELD = re.compile(r"(?:state|field):\s*+(\w+)")
_ALIAS = re.compile(r"type\s++([A-Z]\w*+)\s*+=")
_CAPITALISED = re.compile(r"[A-Z]\w*+")
_BPFTRACE = re.compile(
    r"\A#![^\n]*bpftrace|^\s*(?:BEGIN\s*\{|(?:[ku](?:ret)?probe|tracepoint|usdt|kfunc|fentry"
    r"|profile|interval|software|hardware):[^\s:]+[^\n]*\s*\{)",
    re.MULTILINE,
)
# Words without which a piece cannot affect a shape or a chain.
_SHAPING = (
    "state",
    "field",
    "igrateFrom",
    "igratefrom",
    "shapeVersion",
    "subclass:",
    "handleScope:",
    "type ",
    " = ",
    ">>",
    "define:",
)
_METHOD_START = re.compile(r"[^\n]*=>")
_DOC_LINE = re.compile(r"[ \t]*///(?!/) ?(.*)")


class Headers(NamedTuple):
    """A quick, generous guess at what a file declares; the outline has the last word."""

    names: tuple[str, ...]  # of classes and aliases
    superclasses: tuple[str, ...]
    has_aliases: bool


def _shapes(piece: str) -> object:
    return any(map(piece.__contains__, _SHAPING)) or not _METHOD_START.match(piece)


class Source:
    def __init__(self, path: str, text: str, unreadable: str | None = None) -> None:
        self.path, self.text, self.unreadable = path, text, unreadable
        self._parsed: dict[tuple[str, str], Members] = {}

    def edited(self, text: str) -> "Source":
        """The next version of this file, which parses only the members that changed."""
        successor = Source(self.path, text)
        keys = ((piece.text, piece.context) for piece in successor._pieces)
        successor._parsed = {key: self._parsed[key] for key in keys if key in self._parsed}
        return successor

    def forget_bodies(self) -> None:
        """Frees what only a full parse needed."""
        for name in ("full_outline", "lines", "_pieces"):
            self.__dict__.pop(name, None)
        self._parsed = {}

    def _build(self, wanted: Callable[[str], object]) -> Outline:
        def parse(piece: Piece) -> Members | None:
            key = (piece.text, piece.context)
            if key not in self._parsed and (piece.context == "top" or wanted(piece.text)):
                self._parsed[key] = parse_piece(*key)
            return self._parsed.get(key)

        return build_outline(self.text, self._pieces, parse)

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

    def declares(self, name: str) -> bool:
        """A class or an alias. The usual file, whose only header opens its code, is not parsed."""
        if "outline" not in self.__dict__ and self.headers.names == (name,):
            if _OPENING_HEADER.match(self.text):
                return True
        return self.outline.named(name) is not None or name in self.outline.aliases

    @cached_property
    def mentions_deprecation(self) -> bool:
        return "Deprecated" in self.text

    def may_declare_field(self, name: str) -> bool:
        return name in self._field_names

    @cached_property
    def _field_names(self) -> tuple[str, ...]:
        return tuple(_FIELD.findall(self.text))

    def names_any(self, names: set[str]) -> bool:
        return bool(names) and not self.capitalised_words.isdisjoint(names)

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
        return self.outline_with()

    @cached_property
    def full_outline(self) -> Outline:
        """With every method, and so with every syntax error."""
        return self._build(bool)

    @cached_property
    def faults(self) -> list[SyntaxFault]:
        return self.full_outline.faults

    def piece_at(self, offset: int) -> Piece:
        pieces = reversed(self._pieces)
        return next((piece for piece in pieces if piece.start <= offset), Piece(0, "", "top"))

    def outline_with(self, *words: str) -> Outline:
        """Also has every method that holds one of the words."""
        if "full_outline" in self.__dict__:
            return self.full_outline
        return self._build(lambda piece: any(word in piece for word in words) or _shapes(piece))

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


def too_large(path: str) -> Source:
    return Source(path, "", f"it is larger than the limit of {size_limit(path) >> 20} MiB")


def decode(path: str, data: bytes) -> Source:
    if len(data) > size_limit(path):
        return too_large(path)
    if path.endswith(".bt") and b"\r" in data.rstrip() and b"\n" not in data:
        return Source(path, "", "its lines end in CR alone, which Beamtalk takes for a space")
    try:
        return Source(path, data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        return Source(path, "", f"it is not UTF-8 (line {line}); save it as UTF-8")
