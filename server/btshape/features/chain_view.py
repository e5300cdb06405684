"""A class's chain, step by step, for hover and `show`."""

from itertools import pairwise
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.verdicts import Verdict, verdicts
from btshape.features.homes import home_notes
from btshape.features.summary import omission_sentences
from btshape.shapes.difference import Difference, compare
from btshape.shapes.model import Field
from btshape.storage.envelopes import not_serialisable
from btshape.tracking.answers import tracked

VALUE_NOTE = (
    "Hooks of a Value run only on envelopes, or where an upgrader or `migrateShape:from:` calls "
    "them: never by themselves on a held Value, or on what `Binary deserialize:` reads back."
)


class Step(NamedTuple):
    first: int
    last: int  # steps with neither a hook nor a record are taken together
    hook: str | None
    doc: str
    since: int | None  # the recorded version that `changes` starts from
    changes: Difference | None
    renamed: dict[str, str]  # of the dropped fields, those that the hook carries to an added one


class ChainView(NamedTuple):
    steps: list[Step]
    verdicts: list[Verdict]
    notes: list[str]


def chain_view(analysis: ClassAnalysis) -> ChainView:
    return ChainView(_steps(analysis), verdicts(analysis), _notes(analysis))


@tracked
def _steps(analysis: ClassAnalysis) -> list[Step]:
    hooks = analysis.found.hook_docs
    version = analysis.version
    shapes = analysis.chain.shapes if version > 1 else {}
    marks = {1, version or 1, *shapes, *hooks, *(step + 1 for step in hooks)}
    steps = []
    recorded = None
    for first, last in pairwise(sorted(mark for mark in marks if mark <= version)):
        hook = analysis.found.hook(first)
        if first in shapes:
            recorded = first
        changes = None
        renamed = {}
        if recorded and last in shapes:
            changes = compare(shapes[recorded], shapes[last], analysis.lineage)
            if changes.added and changes.dropped:
                renamed = analysis.chain.renames(recorded, last, changes)
        selector = hook.selector if hook else None
        steps.append(Step(first, last, selector, hooks.get(first, ""), recorded, changes, renamed))
    return steps


@tracked
def _notes(analysis: ClassAnalysis) -> list[str]:
    shape = analysis.shape
    notes = home_notes(analysis)
    if shape.missing_ancestor:
        notes.append(f"`{shape.missing_ancestor}` cannot be found, so its fields are not known.")
    why = analysis.why_transient
    if why is None:
        notes += omission_sentences(analysis.baseline.omissions(analysis.found))
    elif shape.stores_state:
        notes.append(f"It is transient, so its changes and its chain are not checked: {why}.")
    if shape.abstract and analysis.found.hook_steps:
        notes.append("It is abstract: its hooks run only where a descendant calls them.")
    if shape.is_value and analysis.version > 1:
        notes.append(VALUE_NOTE)
    for field, reason in not_serialisable(analysis.classes, analysis.found):
        notes.append(f"`{field}` is not serialisable for storage: {reason}.")
    return notes


def describe_changes(step: Step) -> str:
    """With names and types between backticks."""
    if step.changes is None:
        return ""
    added, dropped, retyped = step.changes
    added = [field for field in added if field.name not in step.renamed.values()]
    dropped = [field for field in dropped if field.name not in step.renamed]
    parts = [f"`{old}` → `{new}`" for old, new in step.renamed.items()]
    parts += [
        f"{verb} " + ", ".join(f"`{field.name}`" for field in fields)
        for verb, fields in (("adds", added), ("drops", dropped))
        if fields
    ]
    parts += [f"retypes `{change.new.name}` {change}" for change in retyped]
    text = "; ".join(parts) or "no field changes"
    if step.since != step.first:
        text += f" (since v{step.since})"
    return text


def describe_verdict(verdict: Verdict) -> str:
    text = ""
    if verdict.reason:
        text += f": {verdict.reason}"
    if verdict.dropped:
        text += "; drops " + ", ".join(f"`{name}`" for name in verdict.dropped)
    return text


def declaration_of(field: Field) -> str:
    text = f"late {field.name}" if field.late else field.name
    if field.type:
        text += f" :: {field.type}"
    if default := " ".join((field.default or "").split()):
        text += f" = {default[:80]}"
    return text


def first_version(analysis: ClassAnalysis, name: str) -> tuple[int, bool]:
    """Since which version the field has been there, and whether the one before is known."""
    since = analysis.version
    for version, shape in reversed(analysis.chain.shapes.items()):
        if name not in shape.fields:
            return since, True
        since = version
    return since, since == 1
