"""Edits as plain data, and the ways of making them that keep a file's own layout."""

from collections.abc import Iterable
from typing import NamedTuple

from btshape.shapes.classes import Class
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source


class Edit(NamedTuple):
    source: Source
    span: Span
    text: str


class Fix(NamedTuple):
    title: str
    edits: list[Edit]
    certain: bool = False  # involves no guess, so `--fix` may apply it
    accepts: bool = False  # only silences the finding
    is_tried: bool = False  # the drafter has run it on every known shape


def apply(text: str, edits: Iterable[Edit]) -> str:
    """The edits must not overlap; those at one place go in in their order."""
    parts = []
    at = 0
    for edit in sorted(edits, key=lambda each: each.span):
        parts += [text[at : edit.span.start], edit.text]
        at = edit.span.end
    return "".join([*parts, text[at:]])


def replace(source: Source, span: Span, text: str) -> Edit:
    ending = "\r\n" if source.text.partition("\n")[0].endswith("\r") else "\n"
    return Edit(source, span, text.replace("\r\n", "\n").replace("\n", ending))


def insert(source: Source, offset: int, text: str) -> Edit:
    return replace(source, Span(offset, offset), text)


def starts_line(source: Source, offset: int) -> bool:
    return not source.text[source.lines.start_of_line(offset) : offset].strip()


def ends_line(source: Source, offset: int) -> bool:
    """Whether no more code follows on the line."""
    rest = source.text[offset : source.lines.end_of_line(offset)].strip()
    return not rest or rest.startswith("//")


def remove(source: Source, span: Span) -> Edit:
    """Takes the line too when nothing else is on it."""
    lines = source.lines
    rest_of_line = source.text[span.end : lines.end_of_line(span.end)]
    if starts_line(source, span.start) and not rest_of_line.strip():
        above = lines.line_of(span.start) - 1
        start = lines.end_of_line(lines.starts[above]) if above >= 0 else 0
        return Edit(source, Span(start, lines.end_of_line(span.end)), "")
    return Edit(source, span, "")


def member_indent(found: Class) -> str:
    """That of the last member, which a new one has to line up with."""
    source = found.source
    declaration = found.declaration
    starts = [method.span.start for method in declaration.methods if not method.node.owner]
    starts += [slot.span.start for slot in declaration.slots]
    last = source.piece_at(declaration.span.end - 1)
    if last.start > declaration.span.start:
        starts.append(last.start + len(last.text) - len(last.text.lstrip(" \t")))
    lined_up = [start for start in starts if starts_line(source, start)]
    return source.lines.indent_at(max(lined_up)) if lined_up else "  "


def deeper(indent: str) -> str:
    if "\t" in indent:
        return indent + "\t"
    if len(indent) == 4:
        return indent + "    "
    return indent + "  "


def add_to_header(found: Class, line: str) -> Edit:
    source = found.source
    end = found.declaration.header.end
    indent = member_indent(found)
    if ends_line(source, end):
        return insert(source, source.lines.end_of_line(end), f"\n{indent}{line}")
    return insert(source, end, f"\n{indent}{line}\n{indent[:-1]}")


def set_version(found: Class, version: int) -> Edit:
    if clauses := found.declaration.clauses:
        argument = clauses[0].argument
        spaced = found.source.text[argument.start - 1] != ":"
        return replace(found.source, argument, str(version) if spaced else f" {version}")
    return add_to_header(found, f"shapeVersion: {version}")


def statement_separator(source: Source, start: int) -> str:
    """What goes between a new statement and the one at `start`."""
    return f"\n{source.lines.indent_at(start)}" if starts_line(source, start) else ". "
