"""Follows which declaration is being typed. No editor tells a server where its cursor is."""

from bisect import bisect_left
from typing import NamedTuple

from btshape.syntax.nodes import Span
from btshape.syntax.source import Source


class TypingRun(NamedTuple):
    """Consecutive edits to one declaration."""

    before: Source  # the file before the first of them
    line_start: int  # of the last of them
    declaration_start: int
    last_edit: Span

    def touches_field(self, source: Source, name: str) -> bool:
        """Whether the last edit was to the declaration of that field."""
        start, end = self.last_edit
        slots = filter(None, (each.slot(name) for each in source.outline.classes))
        return any(slot.span.start <= end and start <= slot.span.end for slot in slots)


def run_after(run: TypingRun | None, before: Source, after: Source) -> TypingRun | None:
    """None if the edit took code away by the line or replaced several, as no typing does."""
    start = _common_start(before.text, after.text)
    kept_end = _common_start(before.text[start:][::-1], after.text[start:][::-1])
    removed = before.text[start : len(before.text) - kept_end]
    inserted = after.text[start : len(after.text) - kept_end]
    end = start + len(inserted.rstrip())
    removes_lines = "\n" in removed and bool(removed.strip()) and not inserted.strip()
    if (
        removes_lines
        or "\n" in removed.strip()
        or (_has_code(before, start) and not _has_code(after, start))
    ):
        return None
    piece = after.piece_at(end)
    line_start = after.lines.start_of_line(end)
    goes_on = run is not None and (
        line_start == run.line_start or piece.start == run.declaration_start
    )
    first = run.before if run and goes_on else before
    return TypingRun(first, line_start, piece.start, Span(start, end))


def _common_start(one: str, other: str) -> int:
    """Its length. Halving compares in C, where a loop over the characters would be felt."""
    lengths = range(1, len(other) + 1)
    return bisect_left(lengths, True, key=lambda length: not one.startswith(other[:length]))


def _has_code(source: Source, offset: int) -> bool:
    line = source.lines.line(source.lines.line_of(offset)).strip()
    return bool(line) and not line.startswith("//")
