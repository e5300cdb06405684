"""One version of one file, parsed as little and as late as possible."""

import hashlib
import re
from collections.abc import Callable, Sequence
from functools import cached_property

from btshape.syntax import prefilter
from btshape.syntax.declarations import Outline, SyntaxFault
from btshape.syntax.layout import Piece, cut
from btshape.syntax.limits import size_limit
from btshape.syntax.lines import Lines
from btshape.syntax.members import Members, is_ordinary_method, parse_piece
from btshape.syntax.nodes import Span
from btshape.syntax.outline import build_outline

# bpftrace scripts end in `.bt` too.
_BPFTRACE = re.compile(
    r"\A#![^\n]*bpftrace|^\s*(?:BEGIN\s*\{|(?:[ku](?:ret)?probe|tracepoint|usdt|kfunc|fentry"
    r"|profile|interval|software|hardware):[^\s:]+[^\n]*\s*\{)",
    re.MULTILINE,
)
_DOC_LINE = re.compile(r"[ \t]*///(?!/) ?(.*)")
_PieceKey = tuple[str, str]  # its text and its context


class Source:
    """Everything that it answers follows from its text alone."""

    def __init__(self, path: str, text: str, unreadable: str | None = None) -> None:
        self.path = path
        self.text = text
        self.unreadable = unreadable
        self._parsed: dict[_PieceKey, Members] = {}
        self._is_ordinary: dict[_PieceKey, bool] = {}
        self._blob_ids: tuple[str, ...] = ()

    def edited(self, text: str) -> "Source":
        """Another version of this file, which shares the trees of the members that are the same."""
        successor = Source(self.path, text)
        successor._parsed = self._parsed
        successor._is_ordinary = self._is_ordinary
        return successor

    def forget_bodies(self) -> None:
        """Frees all but the outline, and the hooks, which other versions of the file share."""
        for name in ("full_outline", "lines", "_pieces"):
            self.__dict__.pop(name, None)
        self._parsed = {
            key: members
            for key, members in self._parsed.items()
            if self._is_ordinary.get(key) is False and members and members[0].kind == "method"
        }
        self._is_ordinary = dict.fromkeys(self._parsed, False)

    def forget_outline(self) -> None:
        """Frees all that was parsed."""
        self._parsed = {}
        self.forget_bodies()
        self.__dict__.pop("outline", None)

    def is_blob(self, blob_id: str) -> bool:
        """Whether git would give the text this id, whatever its line endings."""
        if not self._blob_ids or len(self._blob_ids[0]) != len(blob_id):
            data = self.text.encode(errors="replace")
            forms = [data, data.replace(b"\r\n", b"\n")] if b"\r" in data else [data]
            digest = hashlib.sha1 if len(blob_id) == 40 else hashlib.sha256
            objects = (b"blob %d\0%b" % (len(form), form) for form in forms)
            self._blob_ids = tuple(digest(each).hexdigest() for each in objects)
        return blob_id in self._blob_ids

    @cached_property
    def headers(self) -> prefilter.Headers:
        return prefilter.headers(self.text)

    @cached_property
    def vocabulary(self) -> str:
        return prefilter.vocabulary(self.text)

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    @cached_property
    def _pieces(self) -> list[Piece]:
        if "subclass:" not in self.text and _BPFTRACE.search(self.text):
            return []
        pieces = cut(self.text)
        # What an earlier version handed on is kept only for the pieces that are still here.
        keys = [(piece.text, piece.context) for piece in pieces]
        self._parsed = {key: self._parsed[key] for key in keys if key in self._parsed}
        self._is_ordinary = {k: self._is_ordinary[k] for k in keys if k in self._is_ordinary}
        return pieces

    @cached_property
    def outline(self) -> Outline:
        """Headers, fields and hooks, and the syntax errors that may hide one."""
        return self._outline(lambda piece: False)

    @cached_property
    def full_outline(self) -> Outline:
        """With every method, and so with every syntax error."""
        return self._outline(lambda piece: True)

    @property
    def faults(self) -> list[SyntaxFault]:
        return self.full_outline.faults

    def outline_mentioning(self, *words: str) -> Outline:
        """Has at least the methods that hold one of the words; the caller picks them out."""
        return self._outline_where(prefilter.may_name, words)

    def outline_defining(self, *selectors: str) -> Outline:
        """Has at least the methods with these selectors."""
        return self._outline_where(prefilter.may_define, selectors)

    def _outline_where(self, test: Callable[[str, str], bool], words: Sequence[str]) -> Outline:
        if "full_outline" in self.__dict__:
            return self.full_outline
        return self._outline(lambda piece: any(test(piece.text, word) for word in words))

    def _outline(self, is_wanted: Callable[[Piece], bool]) -> Outline:
        def members_of(piece: Piece) -> Members | None:
            is_needed = is_wanted(piece) or not self.is_ordinary_method(piece)
            return self._members(piece) if is_needed else None

        return build_outline(self.text, self._pieces, members_of)

    def is_ordinary_method(self, piece: Piece) -> bool:
        key = (piece.text, piece.context)
        if key not in self._is_ordinary:
            self._is_ordinary[key] = prefilter.is_plain_method(piece) or (
                piece.context == "class" and is_ordinary_method(piece.text, self._members(piece))
            )
        return self._is_ordinary[key]

    def _members(self, piece: Piece) -> Members:
        key = (piece.text, piece.context)
        if key not in self._parsed:
            self._parsed[key] = parse_piece(*key)
        return self._parsed[key]

    def piece_at(self, offset: int) -> Piece:
        pieces = reversed(self._pieces)
        return next((piece for piece in pieces if piece.start <= offset), Piece(0, "", "top"))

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
        # Markdown is only searched for names, so a stray byte in it does no harm.
        errors = "replace" if path.endswith(".md") else "strict"
        return Source(path, data.decode("utf-8-sig", errors))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        return Source(path, "", f"it is not UTF-8 (line {line}); save it as UTF-8")
