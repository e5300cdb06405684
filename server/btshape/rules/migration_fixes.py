"""The fixes that write a migration: for one class, or for an ancestor and its descendants."""

from collections.abc import Iterator, Mapping

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.wording import listed
from btshape.chains.tracing import Key
from btshape.edits.hooks import bump, extend
from btshape.edits.operations import Drafter, Operation, drop, likely_renames, likeness
from btshape.edits.text import Edit, Fix
from btshape.history.records import Origin
from btshape.shapes.difference import Difference
from btshape.shapes.model import Shape
from btshape.syntax.declarations import MAX_VERSION

_MOST_CANDIDATES = 5
Renames = Mapping[str, str]


def readings(difference: Difference) -> Iterator[tuple[str, Renames]]:
    """The ways to read a change, most likely first: a title and the renames for each."""
    dropped = [field.name for field in difference.dropped]
    pairs = [(old, new) for old in difference.dropped[:20] for new in difference.added[:20]]
    seen: list[Renames] = []
    for old, new in sorted(pairs, key=lambda pair: -likeness(*pair)):
        renames = likely_renames(difference, {old.name: new.name})
        if renames not in seen and len(seen) < _MOST_CANDIDATES:
            seen.append(renames)
            others = [f"`{a}` to `{b}`" for a, b in renames.items() if a != old.name]
            others += [f"drop `{name}`" for name in dropped if name not in renames]
            yield f"Renamed to `{new.name}` ({'; '.join([f'from `{old.name}`', *others])})", renames
    retyped = [change.new.name for change in difference.misfits]
    yield (
        (
            f"Drop {listed(dropped)}"
            if dropped
            else f"Convert {listed(retyped)}"
            if retyped
            else "Migrate"
        ),
        {},
    )


def is_no_guess(difference: Difference, operations: list[Operation]) -> bool:
    may_be_rename = difference.dropped and difference.added
    return not may_be_rename and not any(operation.to_do for operation in operations)


def is_uncommitted(analysis: ClassAnalysis) -> bool:
    """Whether only the editor's saves know the current version."""
    lasting = [record for record in analysis.records if record.origin is not Origin.SAVE]
    return analysis.version > 1 and all(record.version < analysis.version for record in lasting)


def bump_fixes(analysis: ClassAnalysis, difference: Difference) -> Iterator[Fix]:
    """For a change against a record of the current version."""
    version, typed = analysis.version, analysis.needs_annotations
    if version >= MAX_VERSION:
        return
    drafter = analysis.drafter(version)
    plans = [(title, drafter.plan(difference, renames)) for title, renames in readings(difference)]
    has_hook = version in analysis.declaration.hooks
    for title, operations in plans:
        certain = (
            is_no_guess(difference, operations) and not is_uncommitted(analysis) and not has_hook
        )
        yield Fix(
            f"{title}: bump to {version + 1}", bump(analysis.found, operations, typed), certain
        )
    if is_uncommitted(analysis):
        for title, operations in plans:
            edits = extend(analysis.found, version - 1, operations, typed)
            yield Fix(
                f"{title}: extend step {version - 1}, which live actors may have passed", edits
            )


def step_fixes(analysis: ClassAnalysis, step: int, difference: Difference) -> Iterator[Fix]:
    """For a change that a step below the current version has to handle."""
    drafter = Drafter(analysis.shape, analysis.keys_before(step + 1), analysis.lineage)
    is_new = step not in analysis.declaration.hooks
    for title, renames in readings(difference):
        operations = drafter.plan(difference, renames)
        edits = extend(analysis.found, step, operations, analysis.needs_annotations)
        title = f"{title}: {'write' if is_new else 'extend'} `migrateFromV{step}:`"
        yield Fix(title, edits, is_new and is_no_guess(difference, operations))


def family_fixes(
    ancestor: ClassAnalysis, difference: Difference, heirs: list[ClassAnalysis]
) -> Iterator[Fix]:
    """Bumps the ancestor, unless it has been, and each heir, whose hook calls the ancestor's."""
    names = listed(heir.name for heir in heirs)
    before = max(
        (
            r.version
            for r in ancestor.records
            if r.version <= ancestor.version and _has_changed(ancestor, r.shape)
        ),
        default=ancestor.version,
    )
    if before < ancestor.version and any(
        before <= step < ancestor.version for step in ancestor.declaration.hooks
    ):
        steps = [step for step in ancestor.declaration.hooks if before <= step < ancestor.version]
        edits = [
            edit
            for heir in heirs
            for edit in _inherit(heir, ancestor, steps, difference, guard=True)
        ]
        yield Fix(
            f"Bump {names} and call the step of `{ancestor.name}`",
            edits,
            _all_certain(heirs, difference),
        )
        return
    # The one hook serves the data of the whole family.
    drafters = [each.drafter(each.version) for each in heirs]
    drafters += [ancestor.drafter(before)] if ancestor.has_instances else []
    fields = [*difference.dropped, *(change.old for change in difference.misfits)]
    keys = {
        field.name: Key(all(each.is_sure(field) for each in drafters), None) for field in fields
    }
    drafter = Drafter(
        next((h.shape for h in heirs if h.shape.typed), ancestor.shape), keys, ancestor.lineage
    )
    for title, renames in readings(difference):
        operations, typed = drafter.plan(difference, renames), ancestor.needs_annotations
        edits = (
            bump(ancestor.found, operations, typed)
            if before == ancestor.version
            else extend(ancestor.found, before, operations, typed)
        )
        edits += [
            edit
            for heir in heirs
            for edit in _inherit(heir, ancestor, [before], difference, guard=False)
        ]
        certain = is_no_guess(difference, operations) and _all_certain(heirs, difference)
        yield Fix(f"{title}: bump `{ancestor.name}` with {names}", edits, certain)


def _has_changed(analysis: ClassAnalysis, earlier: Shape) -> bool:
    difference = analysis.since(earlier)
    return bool(difference.dropped or difference.misfits)


def _own_part(heir: ClassAnalysis, inherited: Difference) -> Difference:
    covered = {field.name for field in (*inherited.added, *inherited.dropped)}
    covered |= {change.new.name for change in inherited.retyped}
    added, dropped, retyped = heir.changes
    return Difference(
        [field for field in added if field.name not in covered],
        [field for field in dropped if field.name not in covered],
        [change for change in retyped if change.new.name not in covered],
    )


def _all_certain(heirs: list[ClassAnalysis], inherited: Difference) -> bool:
    return not any(is_uncommitted(heir) or any(_own_part(heir, inherited)) for heir in heirs)


def _inherit(
    heir: ClassAnalysis,
    ancestor: ClassAnalysis,
    steps: list[int],
    inherited: Difference,
    guard: bool,
) -> list[Edit]:
    drafter, own = heir.drafter(heir.version), _own_part(heir, inherited)
    needs = [*inherited.dropped, *(change.old for change in inherited.misfits)] if guard else []
    operations = [
        drafter.delegate(ancestor.name, step, needs if step == steps[0] else []) for step in steps
    ]
    if guard and own.added:
        operations += [drop(field.name) for field in inherited.dropped]
    operations += drafter.plan(own, likely_renames(own))
    return bump(heir.found, operations, heir.needs_annotations)
