"""Completions: the next hook, `shapeVersion:`, a hook's keys, and fields after `self.`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.edits.hooks import signature, statements, summary
from btshape.edits.operations import likely_renames
from btshape.edits.text import deeper, member_indent
from btshape.features import markdown
from btshape.features.chain_view import declaration_of
from btshape.features.cursor import is_in_code
from btshape.shapes.difference import Difference, compare
from btshape.shapes.naming import hook_selector
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source
from btshape.workspace.workspace import Workspace

_NEW_MEMBER = re.compile(r"([ \t]*)(class[ \t]+)?(\w*:?)[ \t]*")
_AFTER_MARK = re.compile(r"(#|\bself\.)(\w*)\Z")
_WORD = re.compile(r"\w*")
_MOST_STEPS = 20


class Completion(NamedTuple):
    label: str
    kind: str  # hook, clause or field
    span: Span  # what it replaces
    text: str  # further lines are indented relative to the line that it starts on
    filter_text: str
    detail: str = ""
    selection: Span | None = None  # within `text`: what the user will most likely type over
    documentation: str = ""  # Markdown


def completions(workspace: Workspace, source: Source, offset: int) -> list[Completion]:
    found = workspace.classes.around(source.path, offset)
    if found is None or not is_in_code(source, offset):
        return []
    line = Span(source.lines.start_of_line(offset), source.lines.end_of_line(offset))
    if marked := _AFTER_MARK.search(source.text, max(line.start, offset - 300), offset):
        rest = _WORD.match(source.text, offset)
        span = Span(marked.start(2), rest.end() if rest else offset)
        return [*_names(workspace.project.of(found), marked[1], span)]
    typed = _NEW_MEMBER.fullmatch(source.text, line.start, line.end)
    if (
        typed is None
        or (typed[2] and offset < typed.start(3))
        or (typed[3] and not typed.start(3) <= offset <= typed.end(3))
    ):
        return []
    # What is half-typed on this line would distort the class, so it is judged without it.
    blanked = source.edited(
        source.text[: line.start] + " " * (line.end - line.start) + source.text[line.end :]
    )
    with workspace.supposing(blanked):
        found = workspace.classes.around(source.path, offset)
        return [*_members(workspace.project.of(found), typed, offset)] if found else []


def _names(analysis: ClassAnalysis, mark: str, span: Span) -> Iterator[Completion]:
    declaration = analysis.found.with_all_methods
    method = declaration.method_at(span.start)
    if method is None:
        return
    if mark != "#" and not method.node.class_side:
        for name, field in analysis.shape.fields.items():
            yield Completion(name, "field", span, name, name, declaration_of(field))
    elif mark == "#" and method.step and method.node.class_side:
        details = {
            name: f"{key.type or 'untyped'}, {'surely' if key.sure else 'possibly'} there"
            for name, key in (analysis.keys_before(method.step) or {}).items()
            if name.isidentifier()
        }
        after = next(
            (s for v, s in analysis.chain.shapes.items() if v > method.step), analysis.shape
        )
        details |= {
            name: f"new in v{after.version}" for name in after.fields if name not in details
        }
        for name, detail in details.items():
            yield Completion(f"#{name}", "field", span, name, name, detail)


def _members(analysis: ClassAnalysis, typed: re.Match[str], offset: int) -> Iterator[Completion]:
    source, found = analysis.source, analysis.found
    declaration = found.with_all_methods
    word = typed[3]
    span = Span(*typed.span(3)) if word else Span(offset, offset)
    column = (typed.end(1) if word or typed[2] else offset) - typed.start()
    members = [slot.span for slot in declaration.slots] + [m.span for m in declaration.methods]
    above = [method for method in declaration.methods if method.span.start < offset]
    if (
        declaration.native
        or offset < declaration.name_span.end
        or any(s.start < offset < s.end for s in members)
    ):
        return
    indent = member_indent(found)
    margin = indent if column == 0 and not typed[2] else ""
    has_class = bool(typed[2])
    last = above[-1] if above else None
    if last and not any(last.span.start < member.start < offset for member in members):
        is_deeper = column > len(source.lines.indent_at(last.span.start))
        if last.node.owner or (is_deeper and not has_class):
            return
        if is_deeper:
            # No statement starts with `class`, so the editor's indent is all that is wrong.
            span, margin, has_class = Span(typed.start(), span.end), indent, False
    in_header = not source.text[declaration.header.end : offset].strip() or not any(
        s.start < offset for s in members
    )
    if (
        in_header
        and not declaration.clauses
        and not typed[2]
        and "uses:" not in source.text[declaration.header.end : offset]
    ):
        version = str(max([1, *(record.version for record in analysis.records)]) + 1)
        text = f"{margin}shapeVersion: {version}"
        selection: Span | None = Span(len(text) - len(version), len(text))
        yield Completion(
            "shapeVersion:",
            "clause",
            span,
            text,
            "shapeVersion:",
            "This shape's version",
            selection,
        )
    if offset < declaration.header.end:
        return
    for step in _missing_steps(analysis):
        heading = signature(step, analysis.needs_annotations)
        difference = _difference(analysis, step)
        operations = analysis.drafter(step).plan(difference, likely_renames(difference))
        lines = statements(operations, "old")
        break_line = "\n" + margin + deeper(indent)[len(indent) :]
        text = (
            margin
            + (heading.removeprefix("class ") if has_class else heading)
            + break_line
            + break_line.join(lines)
        )
        starts_with_class = typed[2] or (word and "class".startswith(word))
        key = heading if starts_with_class and not has_class else hook_selector(step)
        selection = None if operations else Span(len(text) - len(lines[-1]), len(text))
        preview = markdown.block("\n  ".join([heading, *lines]))
        yield Completion(
            heading,
            "hook",
            span,
            text,
            key,
            summary(step, operations).replace("`", ""),
            selection,
            preview,
        )


def _missing_steps(analysis: ClassAnalysis) -> list[int]:
    recent = range(max(1, analysis.version - _MOST_STEPS), analysis.version)
    recorded = (record.version for record in analysis.records if record.version < analysis.version)
    return sorted({*recent, *recorded} - analysis.declaration.hooks.keys(), reverse=True)


def _difference(analysis: ClassAnalysis, step: int) -> Difference:
    """Between the recorded shapes around the step, unless another hook stands between them."""
    shapes = analysis.chain.shapes
    before = max((version for version in shapes if version <= step), default=None)
    after = min(version for version in shapes if version > step)
    if before is None or any(before <= other < after for other in analysis.declaration.hooks):
        return Difference([], [], [])
    return compare(shapes[before], shapes[after], analysis.lineage)
