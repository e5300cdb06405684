"""One action for all the uses that a rename by hand has left behind."""

from collections.abc import Iterator

from btshape.analysis.project import ProjectAnalysis
from btshape.edits.text import Fix, replace
from btshape.features.actions import Action
from btshape.inference.documents import uses_with_examples
from btshape.inference.search import sources_naming, whole_family
from btshape.inference.uses import Use
from btshape.rules.references import STALE_REFERENCE, first_owner, is_stale, new_name
from btshape.shapes.classes import Class


def with_changes_everywhere(project: ProjectAnalysis, actions: list[Action]) -> list[Action]:
    """Each follows the first action that changes one use of its field."""
    extended = []
    fixes: list[Fix] = []
    for action in actions:
        extended.append(action)
        finding = action.findings[0]
        if finding.rule is not STALE_REFERENCE:
            continue
        place = finding.related[0]
        owner = project.classes.around(place.source.path, place.span.start)
        fix = _change_everywhere(project, owner, finding.fields[0]) if owner else None
        if fix and fix not in fixes:
            fixes.append(fix)
            extended.append(Action(fix, action.findings, is_preferred=False))
    return extended


def _change_everywhere(project: ProjectAnalysis, owner: Class, old: str) -> Fix | None:
    new = new_name(project.of(owner), old)
    if new is None:
        return None
    uses = _stale_uses(project, owner, old, new)
    edits = [*dict.fromkeys(replace(use.source, use.span, use.respelled(new)) for use in uses)]
    if len(edits) < 2:
        return None
    return Fix(f"Change all {len(edits)} uses of `{old}` to `{new}`", edits)


def _stale_uses(project: ProjectAnalysis, owner: Class, old: str, new: str) -> Iterator[Use]:
    classes = project.classes
    top = first_owner(project.of(owner), old)
    family = whole_family(classes, project.index, top)
    for source in sources_naming(classes, project.index, family, old):
        for use in uses_with_examples(classes, source, {old}):
            if use.owner and use.owner in family and is_stale(project, use):
                if new_name(project.of(use.owner), old) == new:
                    yield use
