"""The fixes that migrate an ancestor together with its descendants."""

from collections.abc import Iterator

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.wording import listed
from btshape.chains.keys import Key
from btshape.edits.hooks import bump, extend
from btshape.edits.operations import Drafter, drop, likely_renames
from btshape.edits.text import Edit, Fix
from btshape.rules.migration_fixes import is_no_guess, is_uncommitted, readings
from btshape.shapes.difference import Difference
from btshape.shapes.model import Field, Shape


def family_fixes(
    ancestor: ClassAnalysis, difference: Difference, descendants: list[ClassAnalysis]
) -> Iterator[Fix]:
    """Bumps the ancestor, unless it has been, and each descendant, whose hook calls its hook."""
    names = listed(descendant.name for descendant in descendants)
    before = _version_before_change(ancestor)
    steps = [step for step in ancestor.declaration.hooks if before <= step < ancestor.version]
    if steps:
        edits = []
        for descendant in descendants:
            edits += _inherit(descendant, ancestor, steps, difference, guard=True)
        title = f"Bump {names} and call the step of `{ancestor.name}`"
        yield Fix(title, edits, _all_certain(descendants, difference))
        return
    drafter = _family_drafter(ancestor, before, difference, descendants)
    for title, renames in readings(difference):
        operations = drafter.plan(difference, renames)
        if before == ancestor.version:
            edits = bump(ancestor.found, operations, ancestor.needs_annotations)
        else:
            edits = extend(ancestor.found, before, operations, ancestor.needs_annotations)
        for descendant in descendants:
            edits += _inherit(descendant, ancestor, [before], difference, guard=False)
        certain = is_no_guess(difference, operations) and _all_certain(descendants, difference)
        yield Fix(f"{title}: bump `{ancestor.name}` with {names}", edits, certain)


def _version_before_change(analysis: ClassAnalysis) -> int:
    changed = (
        record.version
        for record in analysis.records
        if record.version <= analysis.version and _has_changed(analysis, record.shape)
    )
    return max(changed, default=analysis.version)


def _family_drafter(
    ancestor: ClassAnalysis, step: int, difference: Difference, descendants: list[ClassAnalysis]
) -> Drafter:
    """For the ancestor's hook, which serves the data of the whole family."""
    drafters = [descendant.drafter(descendant.version) for descendant in descendants]
    if ancestor.has_instances:
        drafters.append(ancestor.drafter(step))
    keys = {
        field.name: Key(all(drafter.is_sure(field) for drafter in drafters), None)
        for field in _harmed_fields(difference)
    }
    typed_shapes = (descendant.shape for descendant in descendants if descendant.shape.typed)
    return Drafter(next(typed_shapes, ancestor.shape), keys, ancestor.lineage)


def _harmed_fields(difference: Difference) -> list[Field]:
    return [*difference.dropped, *(change.old for change in difference.misfits)]


def _has_changed(analysis: ClassAnalysis, earlier: Shape) -> bool:
    difference = analysis.since(earlier)
    return bool(difference.dropped or difference.misfits)


def _own_part(descendant: ClassAnalysis, inherited: Difference) -> Difference:
    covered = {field.name for field in (*inherited.added, *inherited.dropped)}
    covered |= {change.new.name for change in inherited.retyped}
    added, dropped, retyped = descendant.changes
    return Difference(
        [field for field in added if field.name not in covered],
        [field for field in dropped if field.name not in covered],
        [change for change in retyped if change.new.name not in covered],
    )


def _all_certain(descendants: list[ClassAnalysis], inherited: Difference) -> bool:
    return not any(
        is_uncommitted(descendant) or any(_own_part(descendant, inherited))
        for descendant in descendants
    )


def _inherit(
    descendant: ClassAnalysis,
    ancestor: ClassAnalysis,
    steps: list[int],
    inherited: Difference,
    guard: bool,
) -> list[Edit]:
    drafter = descendant.drafter(descendant.version)
    own = _own_part(descendant, inherited)
    first_step, *later_steps = steps
    needs = _harmed_fields(inherited) if guard else []
    operations = [drafter.delegate(ancestor.name, first_step, needs)]
    operations += [drafter.delegate(ancestor.name, step, []) for step in later_steps]
    if guard and own.added:
        operations += [drop(field.name) for field in inherited.dropped]
    operations += drafter.plan(own, likely_renames(own))
    return bump(descendant.found, operations, descendant.needs_annotations)
