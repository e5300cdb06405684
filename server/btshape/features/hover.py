"""Hover text, in Markdown."""

from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.project import ProjectAnalysis
from btshape.features import markdown
from btshape.features.chain_view import (
    Step,
    chain_view,
    declaration_of,
    describe_changes,
    describe_verdict,
    first_version,
)
from btshape.features.cursor import Word, class_at, field_use_at, word_at
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source
from btshape.tracking.answers import tracked


class Hover(NamedTuple):
    markdown: str
    span: Span


def hover(project: ProjectAnalysis, source: Source, offset: int) -> Hover | None:
    word = word_at(source, offset)
    if word is None:
        return None
    text = _describe(project, source, word)
    return Hover(text, word.span) if text else None


def _describe(project: ProjectAnalysis, source: Source, word: Word) -> str | None:
    if found := class_at(project.classes, source, word):
        return class_history(project.of(found))
    if around := project.classes.around(source.path, word.span.start):
        analysis = project.of(around)
        at = word.span.start
        if any(clause.span.covers(at) for clause in around.declaration.clauses):
            return class_history(analysis)
        for step, hook in around.declaration.hooks.items():
            if hook.selector_span.covers(at):
                return class_history(analysis)
            is_name_in_hook = hook.span.covers(at) and word.token_type == "NAME"
            if is_name_in_hook and word.text == hook.node.parameters[0].name:
                return _parameter(analysis, step, word.text)
    use = field_use_at(project.classes, source, word)
    return _field(project.of(use.owner), use.name) if use and use.owner else None


@tracked
def class_history(analysis: ClassAnalysis) -> str:
    view = chain_view(analysis)
    version = f"shape version {analysis.version}" if analysis.version else "version not known"
    blocks = [f"**{markdown.text(analysis.name)}** · {version}"]
    blocks.append("\n".join(map(_step_item, view.steps)))
    blocks.append(
        "\n".join(
            f"- Data from {each.versions}: **{each.state}**{markdown.prose(describe_verdict(each))}"
            for each in view.verdicts
        )
    )
    blocks.append(_field_list(analysis))
    blocks += map(markdown.prose, view.notes)
    text = "\n\n".join(filter(None, blocks))
    # Without a rule between them, Markdown would make one list of the steps and the verdicts.
    return text.replace("\n\n- Data", "\n\n---\n\n- Data", 1)


def _step_item(step: Step) -> str:
    what = f"`{step.hook}`" if step.hook else "structural fallback"
    if changes := describe_changes(step):
        what += f" · {changes}"
    item = f"- v{step.first} → v{step.last}: {markdown.prose(what)}"
    if step.doc.strip():
        item += f"  \n  *{markdown.prose(step.doc)}*"
    return item


def _field_list(analysis: ClassAnalysis) -> str:
    lines = []
    for field in analysis.shape.fields.values():
        line = declaration_of(field)
        if field.owner != analysis.name:
            line += f"  // inherited from {field.owner}"
        lines.append(line)
    return markdown.block("\n".join(lines)) if lines else "No fields."


def _field(analysis: ClassAnalysis, name: str) -> str:
    field = analysis.shape.fields[name]
    facts = f"Declared in `{field.owner}`"
    if analysis.version:
        since, exact = first_version(analysis, name)
        facts += f" · in `{analysis.name}` since v{since}"
        if not exact:
            facts += " or earlier"
    holders = analysis.classes.ancestry(analysis.found)
    docs = (
        each.source.doc(slot.span.start)
        for each in holders
        if (slot := each.declaration.slot(name))
    )
    return "\n\n".join(
        filter(None, [markdown.block(declaration_of(field)), facts, markdown.prose(next(docs, ""))])
    )


def _parameter(analysis: ClassAnalysis, step: int, name: str) -> str:
    keys = analysis.keys_before(step) if analysis.has_instances else None
    if not keys:
        return (
            f"`{name}` is the data of version {step}. "
            "Its keys are not known: no recorded shape reaches this step."
        )
    blocks = [f"`{name}` is the data as it reaches step {step}, from every recorded version."]
    for title, sure in (("Surely there:", True), ("Possibly there:", False)):
        lines = [
            f"#{key}" + (f" :: {known.type}" if known.type else "")
            for key, known in keys.items()
            if known.sure == sure
        ]
        if lines:
            blocks += [title, markdown.block("\n".join(lines))]
    return "\n\n".join(blocks)
