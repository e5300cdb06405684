"""Bumps a class and its descendants for a field whose unit or meaning changes, but not its type."""

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.drafts import Draft, StepDraft
from btshape.analysis.project import ProjectAnalysis
from btshape.edits.forms import distinct
from btshape.edits.operations import Drafter, Operation, guarded, to_do
from btshape.edits.promises import Feeds
from btshape.edits.text import Fix
from btshape.rules.unbumped import harm
from btshape.shapes.model import Field
from btshape.shapes.tree import is_fetched
from btshape.syntax.declarations import MAX_VERSION
from btshape.syntax.source import Source


def field_conversions(project: ProjectAnalysis, source: Source, line: int) -> list[Fix]:
    """For the fields that are declared on that line."""
    if not source.path.endswith(".bt") or is_fetched(source.path):
        return []
    fixes = (
        _bump_and_convert(analysis, analysis.shape.fields[slot.name])
        for analysis in project.classes_in(source.path)
        for slot in analysis.declaration.slots
        if slot.parsed and source.lines.line_of(slot.name_span.start) == line
    )
    return [fix for fix in fixes if fix]


def _bump_and_convert(owner: ClassAnalysis, field: Field) -> Fix | None:
    family = [each for each in (owner, *owner.descendants()) if each.has_lasting_instances]
    below = [each for each in family if each is not owner]
    is_stored = any(field.name in it.shape.fields for each in family for it in each.records)
    if not is_stored or not all(map(_can_bump, [owner, *below])):
        return None
    step = owner.version
    drafters = {each: each.drafter(each.version) for each in family}
    forms = distinct([form for drafter in drafters.values() for form in drafter.forms])
    operations = _conversion(Drafter.of_forms(owner.shape, forms, owner.lineage), field)
    steps = [StepDraft(owner, step, operations, forms)]
    for each in below:
        call = drafters[each].delegate(owner.name, step, [], [Feeds(field.name, field.name)])
        steps.append(StepDraft(each, each.version, [call], drafters[each].forms))
    who = f"`{owner.name}` with its subclasses" if below else f"to {step + 1}"
    return Draft(steps).fix(f"Bump {who} and convert `{field.name}`", is_guess=True)


def _can_bump(analysis: ClassAnalysis) -> bool:
    """Not over a standing change, whose warning the bump would end without handling it."""
    version = analysis.version
    if not 0 < version < MAX_VERSION or version in analysis.found.hook_steps:
        return False
    if any(record.version > version for record in analysis.records):
        return False
    return analysis.shape.is_whole and not harm(analysis, analysis.changes).harmed_names


def _conversion(drafter: Drafter, field: Field) -> list[Operation]:
    name = field.name

    def write(data: str) -> str:
        return f"{data} at: #{name} put: ({data} at: #{name})"

    put = guarded(name, drafter.is_sure(field), write)
    # The comment has to stay true once the to-do is done.
    task = to_do(f"convert #{name} below")._replace(summary="")
    return [task, Operation(f"converts `{name}`", put, (Feeds(name, name),))]
