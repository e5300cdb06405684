"""Completions: the next hook, `shapeVersion:`, a hook's keys, fields, classes and templates."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.drafts import draft_step
from btshape.edits.hooks import lines_of, signature, summary
from btshape.edits.text import deeper, member_indent
from btshape.features import markdown
from btshape.features.chain_view import declaration_of
from btshape.features.class_names import class_names
from btshape.features.completion_items import Completion, CompletionKind
from btshape.features.cursor import is_in_code
from btshape.features.templates import class_templates, hook_templates, member_templates
from btshape.rules.migration_fixes import pairing_at
from btshape.shapes.difference import Difference, compare
from btshape.shapes.naming import hook_selector
from btshape.syntax.declarations import ClassDeclaration
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source
from btshape.workspace.workspace import Workspace

_NEW_MEMBER = re.compile(r"([ \t]*)(class[ \t]+)?(\w*:?)[ \t]*")
_AFTER_MARK = re.compile(r"(#|\bself\.)(\w*)\Z")
_WORD = re.compile(r"\w*")
_MOST_STEPS = 20
_SHORTEST_HOOK_START = 3


class _Insertion(NamedTuple):
    """Where a new member goes, and what has been typed of it."""

    span: Span
    margin: str  # the indent that the completion has to bring along
    member_indent: str
    word: str
    typed_class: bool  # the line starts with `class`
    keeps_class: bool  # and that word is outside `span`
    surplus_indent: Span | None = None  # the line stands at the depth of a method's body


def completions(
    workspace: Workspace, source: Source, offset: int, with_names: bool = True
) -> list[Completion]:
    """Without names, it leaves out the classes and fields that Beamtalk's own server offers."""
    if not is_in_code(source, offset):
        return []
    offers = _other_than_classes(workspace, source, offset)
    if not with_names:
        return [each for each in offers if each.kind is not CompletionKind.FIELD]
    return offers + class_names(workspace, source, offset)


def _other_than_classes(workspace: Workspace, source: Source, offset: int) -> list[Completion]:
    line = Span(source.lines.start_of_line(offset), source.lines.end_of_line(offset))
    found = workspace.classes.around(source.path, offset)
    if found is None:
        is_first_word = _WORD.fullmatch(source.text, line.start, line.end)
        has_definition = source.outline.classes or source.outline.protocols
        return [*class_templates(source, line)] if is_first_word and not has_definition else []
    analysis = workspace.project.of(found)
    if marked := _AFTER_MARK.search(source.text, max(line.start, offset - 300), offset):
        rest = _WORD.match(source.text, offset)
        span = Span(marked.start(2), rest.end() if rest else offset)
        names = _names(analysis, marked[1], span)
        # With a finished name selected, Enter changes nothing and makes a new line.
        return sorted(names, key=lambda each: each.text != source.excerpt(span))
    if in_hook := [*hook_templates(analysis, offset)]:
        return in_hook
    typed = _NEW_MEMBER.fullmatch(source.text, line.start, line.end)
    if typed is None or not _is_at_word(typed, offset):
        return []
    # What is half-typed on this line would distort the class, so it is judged without it.
    blanked = source.edited(
        source.text[: line.start] + " " * (line.end - line.start) + source.text[line.end :]
    )
    with workspace.supposing(blanked):
        found = workspace.classes.around(source.path, offset)
        return [*_members(workspace.project.of(found), typed, offset)] if found else []


def _is_at_word(typed: re.Match[str], offset: int) -> bool:
    _, class_prefix, word = typed.groups()
    start, end = typed.span(3)
    if word:
        return start <= offset <= end
    return not class_prefix or offset >= start


def _names(analysis: ClassAnalysis, mark: str, span: Span) -> Iterator[Completion]:
    method = analysis.found.with_all_methods.method_at(span.start)
    if method is None:
        return
    if mark != "#" and not method.node.class_side:
        for name, field in analysis.shape.fields.items():
            yield Completion(name, CompletionKind.FIELD, span, name, name, declaration_of(field))
    elif mark == "#" and method.step and method.node.class_side:
        for name, detail in _key_details(analysis, method.step).items():
            yield Completion(f"#{name}", CompletionKind.KEY, span, name, name, detail)


def _key_details(analysis: ClassAnalysis, step: int) -> dict[str, str]:
    """The keys that reach the step, then the fields that the next shape adds."""
    details = {}
    for name, key in (analysis.keys_before(step) or {}).items():
        if name.isidentifier():
            presence = "surely" if key.sure else "possibly"
            details[name] = f"{key.type or 'untyped'}, {presence} there"
    later = (shape for version, shape in analysis.chain.shapes.items() if version > step)
    after = next(later, analysis.shape)
    for name in after.fields:
        details.setdefault(name, f"new in v{after.version}")
    return details


def _members(analysis: ClassAnalysis, typed: re.Match[str], offset: int) -> Iterator[Completion]:
    declaration = analysis.found.with_all_methods
    insertion = _insertion(analysis, declaration, typed, offset)
    if insertion is None:
        return
    is_bare_word = not insertion.typed_class and insertion.surplus_indent is None
    if is_bare_word and _may_take_version(analysis.source, declaration, offset):
        yield _version_clause(analysis, insertion)
    if offset >= declaration.header.end:
        for step in _missing_steps(analysis):
            yield _hook(analysis, step, insertion)
        if is_bare_word and len(typed[1]) <= len(insertion.member_indent):
            yield from member_templates(analysis, insertion.word, insertion.span, insertion.margin)


def _member_spans(declaration: ClassDeclaration) -> list[Span]:
    slots = [slot.span for slot in declaration.slots]
    return slots + [method.span for method in declaration.methods]


def _insertion(
    analysis: ClassAnalysis, declaration: ClassDeclaration, typed: re.Match[str], offset: int
) -> _Insertion | None:
    """None where no member can start."""
    members = _member_spans(declaration)
    is_in_member = any(member.start < offset < member.end for member in members)
    if declaration.native or offset < declaration.name_span.end or is_in_member:
        return None
    word = typed[3]
    typed_class = bool(typed[2])
    span = Span(*typed.span(3)) if word else Span(offset, offset)
    code_start = typed.end(1) if word or typed_class else offset
    column = code_start - typed.start()
    indent = member_indent(analysis.found)
    margin = indent if column == 0 and not typed_class else ""
    insertion = _Insertion(span, margin, indent, word, typed_class, keeps_class=typed_class)

    above = [method for method in declaration.methods if method.span.start < offset]
    if not above or any(above[-1].span.start < member.start < offset for member in members):
        return insertion
    method_above = above[-1]
    if method_above.node.owner:
        return None
    if column <= len(analysis.source.lines.indent_at(method_above.span.start)):
        return insertion
    if not typed_class and word and not _may_start_hook(word):
        return None
    # The method's body has ended, so the editor's indent is all that is wrong.
    surplus = Span(min(typed.start() + len(indent), code_start), code_start)
    return insertion._replace(surplus_indent=surplus)


def _may_start_hook(word: str) -> bool:
    """A shorter word, or one that only looks alike, is a statement."""
    is_start = "class".startswith(word) or "migrateFromV".startswith(word.rstrip("0123456789:"))
    return is_start and len(word) >= _SHORTEST_HOOK_START


def _may_take_version(source: Source, declaration: ClassDeclaration, offset: int) -> bool:
    since_header = source.text[declaration.header.end : offset]
    if declaration.clauses or "uses:" in since_header:
        return False
    follows_member = any(member.start < offset for member in _member_spans(declaration))
    return not since_header.strip() or not follows_member


def _version_clause(analysis: ClassAnalysis, insertion: _Insertion) -> Completion:
    version = str(max([1, *(record.version for record in analysis.records)]) + 1)
    text = f"{insertion.margin}shapeVersion: {version}"
    return Completion(
        "shapeVersion:",
        CompletionKind.CLAUSE,
        insertion.span,
        text,
        filter_text="shapeVersion:",
        detail="This shape's version",
        placeholders=(Span(len(text) - len(version), len(text)),),
    )


def _hook(analysis: ClassAnalysis, step: int, insertion: _Insertion) -> Completion:
    heading = signature(step, analysis.needs_annotations)
    difference = _difference(analysis, step)
    renames = pairing_at(analysis, step, difference).likeliest()
    operations = draft_step(analysis, step, lambda it: it.plan(difference, renames)).operations
    lines = lines_of(operations, "old")
    first_line = heading.removeprefix("class ") if insertion.keeps_class else heading
    body_indent = deeper(insertion.member_indent).removeprefix(insertion.member_indent)
    line_break = "\n" + insertion.margin + body_indent
    text = insertion.margin + line_break.join([first_line, *lines])
    is_typing_class = insertion.word != "" and "class".startswith(insertion.word)
    replaces_class = (insertion.typed_class or is_typing_class) and not insertion.keeps_class
    return Completion(
        heading,
        CompletionKind.HOOK,
        insertion.span,
        text,
        filter_text=heading if replaces_class else hook_selector(step),
        detail=summary(step, operations).replace("`", ""),
        placeholders=() if operations else (Span(len(text) - len(lines[-1]), len(text)),),
        surplus_indent=insertion.surplus_indent,
        documentation=markdown.block("\n  ".join([heading, *lines])),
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
    stored = (record.shape for record in analysis.records if record.version == before)
    return Difference.combined([compare(it, shapes[after], analysis.lineage) for it in stored])
