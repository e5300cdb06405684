"""Versions that rose without a hook, or fell."""

from collections.abc import Iterator
from functools import partial

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.saved_only import is_below_saves_only
from btshape.analysis.wording import it, listed
from btshape.edits.hooks import new_hook
from btshape.edits.text import Fix, set_version
from btshape.history.records import Origin, Record
from btshape.rules.findings import finding_on
from btshape.rules.migration_fixes import step_fixes
from btshape.rules.rule import Finding, Group, Rule, Severity
from btshape.shapes.difference import Difference
from btshape.shapes.naming import hook_selector

BUMP_WITHOUT_MIGRATION = Rule(
    "bump-without-migration",
    Severity.INFO,
    Group.CHANGES,
    """
    The version rose and a new step has no hook, so reconcile alone fits the data to the new shape:
    it drops what is undeclared and defaults what is new. `beamtalk release --upgrade-from` rejects
    a bump without a hook, even a harmless one.

    Write the hook before you reload the class. A reload stamps the new version on live actors, and
    a hook added afterwards never runs for them.
    """,
)
VERSION_DECREASED = Rule(
    "version-decreased",
    Severity.WARNING,
    Group.CHANGES,
    """
    The version is lower than a recorded one. There are no downgrade hooks: newer data is reconciled
    and stamped with the lower version, and going up again runs the hooks on data that is already
    converted. To undo a change, bump again and write the reverse hook.
    """,
)
_LONGEST_JUMP = 20


def check_bump(analysis: ClassAnalysis) -> Iterator[Finding]:
    if not analysis.has_instances or not analysis.records:
        return
    highest = max(record.version for record in analysis.records)
    if highest > analysis.version:
        message = _decrease_message(analysis, highest)
        fix = Fix(f"Restore version {highest}", [set_version(analysis.found, highest)])
        yield finding_on(
            analysis, VERSION_DECREASED, message, analysis.version_place, fixes=lambda: [fix]
        )
    else:
        yield from _check_new_steps(analysis)


def _decrease_message(analysis: ClassAnalysis, highest: int) -> str:
    change = f"`{analysis.name}` goes down from version {highest} to {analysis.version}."
    if is_below_saves_only(analysis):
        return (
            f"{change} If that save was ever loaded, its instances lose what this shape lacks: "
            f"keep {highest}, or go up. If not, there is nothing to do."
        )
    return (
        f"{change} There are no downgrade hooks, so newer instances lose what this shape lacks. "
        f"Keep {highest}, or go up."
    )


def _lasting_records(analysis: ClassAnalysis) -> list[Record]:
    for origins in ((Origin.BASE, Origin.RELEASE), (Origin.LOCK,)):
        if records := [record for record in analysis.records if record.origin in origins]:
            return records
    return []


def _check_new_steps(analysis: ClassAnalysis) -> Iterator[Finding]:
    earlier = [record for record in analysis.records if record.version < analysis.version]
    # The editor's own saves must not clear this, so they count only when nothing else does.
    records = _lasting_records(analysis) or earlier
    before = max(records, key=lambda record: record.version, default=None)
    if before is None or before.version == analysis.version:
        return
    hooks = analysis.declaration.hooks
    # In a leap, such as to a date, the numbers in between were never versions.
    is_leap = analysis.version - before.version > _LONGEST_JUMP
    steps = [before.version] if is_leap else range(before.version, analysis.version)
    # A method that is meant as the hook has a finding of its own, and an empty hook would hide it.
    missing = [step for step in steps if step not in hooks and step not in analysis.chain.blocked]
    if not missing:
        return
    step = missing[0]
    before = max(earlier, key=lambda record: record.version if record.version <= step else 0)
    shapes = [record.shape for record in earlier if record.version == before.version]
    difference = Difference.combined([*map(analysis.since, shapes)])
    stored = {
        name
        for trace in analysis.chain.traces
        if trace.start == before.version
        for name in trace.dropped
    }
    dropped = [field.name for field in difference.dropped if field.name in stored]
    if any(at >= before.version for at in hooks):
        difference = difference._replace(
            dropped=[f for f in difference.dropped if f.name in stored], retyped=[]
        )
    message = f"`{analysis.name}` is at version {analysis.version} with no `{hook_selector(step)}`"
    if dropped:
        message += (
            f", so existing instances lose {listed(dropped)} "
            f"(write the hook before a reload drops {it(dropped)})"
        )
    message += ". `beamtalk release --upgrade-from` wants a hook for each bump."
    fixes = partial(_write_hooks, analysis, missing, difference)
    finding = finding_on(
        analysis, BUMP_WITHOUT_MIGRATION, message, analysis.version_place, dropped, fixes
    )
    yield finding._replace(lossy=bool(dropped))


def _write_hooks(
    analysis: ClassAnalysis, steps: list[int], difference: Difference
) -> Iterator[Fix]:
    """The first hook does the work, and any others pass the data on."""
    others = [new_hook(analysis.found, step, [], analysis.needs_annotations) for step in steps[1:]]
    return step_fixes(analysis, steps[0], difference, others)
