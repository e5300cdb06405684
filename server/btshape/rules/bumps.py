"""Versions that rose without a hook, fell, or were taken twice."""

from collections.abc import Iterator
from functools import partial

from btshape.analysis.classes import ClassAnalysis
from btshape.edits.hooks import new_hook
from btshape.edits.text import Fix, replace, set_version
from btshape.rules.findings import finding_on
from btshape.rules.migration_fixes import step_fixes
from btshape.rules.rule import Finding, Rule, it, listed
from btshape.shapes.classes import Class
from btshape.shapes.difference import Difference
from btshape.shapes.naming import hook_selector
from btshape.syntax.nodes import Span

BUMP_WITHOUT_MIGRATION = Rule(
    "bump-without-migration",
    "info",
    "Changes",
    """
    The version rose and a new step has no hook, so reconcile alone fits the data to the new shape:
    it drops what is undeclared and defaults what is new. `beamtalk release --upgrade-from` rejects
    a bump without a hook, even a harmless one.

    Write the hook before you save. A reload stamps the new version on live actors, and a hook added
    afterwards never runs for them.
    """,
)
VERSION_DECREASED = Rule(
    "version-decreased",
    "warning",
    "Changes",
    """
    The version is lower than a recorded one. There are no downgrade hooks: newer data is reconciled
    and stamped with the lower version, and going up again runs the hooks on data that is already
    converted. To undo a change, bump again and write the reverse hook.
    """,
)
VERSION_CONFLICT = Rule(
    "version-conflict",
    "warning",
    "Changes",
    """
    With `--against`, the other branch has taken the same new version for another shape. Git merges
    the identical `shapeVersion:` lines silently, and data stamped by one branch then skips the
    other's hook. The fix gives your change the next version and your hook the next step.
    """,
)
_LONGEST_JUMP = 20


def _version_place(analysis: ClassAnalysis) -> Span | None:
    return analysis.declaration.clauses[0].span if analysis.declaration.clauses else None


def check_bump(analysis: ClassAnalysis) -> Iterator[Finding]:
    if not analysis.has_instances or not analysis.records:
        return
    highest = max(record.version for record in analysis.records)
    if highest > analysis.version:
        message = (
            f"`{analysis.name}` goes down from version {highest} to {analysis.version}. There are "
            "no downgrade hooks, so newer instances lose what this shape lacks. "
            f"Keep {highest}, or go up."
        )
        fix = Fix(f"Restore version {highest}", [set_version(analysis.found, highest)])
        yield finding_on(
            analysis, VERSION_DECREASED, message, _version_place(analysis), fixes=lambda: [fix]
        )
    else:
        yield from _check_new_steps(analysis)
        yield from _check_conflict(analysis)


def _check_new_steps(analysis: ClassAnalysis) -> Iterator[Finding]:
    # The editor's own saves must not clear this, so they count only when nothing else does.
    lasting = [record for record in analysis.records if record.origin in ("base", "release")]
    lasting = lasting or [record for record in analysis.records if record.origin == "lock"]
    earlier = [record for record in analysis.records if record.version < analysis.version]
    before = max(lasting or earlier, key=lambda record: record.version, default=None)
    if before is None or before.version == analysis.version:
        return
    hooks = analysis.declaration.hooks
    # In a leap, such as to a date, the numbers in between were never versions.
    is_leap = analysis.version - before.version > _LONGEST_JUMP
    steps = [before.version] if is_leap else range(before.version, analysis.version)
    missing = [step for step in steps if step not in hooks]
    if not missing:
        return
    step = missing[0]
    before = max(earlier, key=lambda record: record.version if record.version <= step else 0)
    difference = analysis.since(before.shape)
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
    loss = (
        f", so existing instances lose {listed(dropped)} (write the hook before a reload drops "
        f"{it(dropped)})"
    )
    message = (
        f"`{analysis.name}` is at version {analysis.version} with no `{hook_selector(step)}`"
        f"{loss if dropped else ''}. `beamtalk release --upgrade-from` wants a hook for each bump."
    )
    fixes = partial(_write_hooks, analysis, missing, difference)
    finding = finding_on(
        analysis, BUMP_WITHOUT_MIGRATION, message, _version_place(analysis), dropped, fixes
    )
    yield finding._replace(lossy=bool(dropped))


def _write_hooks(
    analysis: ClassAnalysis, steps: list[int], difference: Difference
) -> Iterator[Fix]:
    """The first hook does the work, and any others pass the data on."""
    others = [new_hook(analysis.found, step, [], analysis.needs_annotations) for step in steps[1:]]
    for fix in step_fixes(analysis, steps[0], difference):
        yield fix._replace(edits=[*fix.edits, *others])


def _check_conflict(analysis: ClassAnalysis) -> Iterator[Finding]:
    history, version = analysis.history, analysis.version
    theirs = (
        history.tip.counterpart(analysis.found, analysis.classes)
        if history.tip and version > 1
        else None
    )
    if not (history.git and history.tip and theirs) or theirs.declaration.version != version:
        return
    difference = analysis.since(history.tip.classes.shape(theirs))
    names = [field.name for field in (*difference.added, *difference.dropped)]
    names += [change.new.name for change in difference.misfits]
    base = history.base_record(analysis.found, analysis.classes)
    if not names or base is None:
        return
    # Once the other branch is merged in, only the log shows that both bumped.
    if base.version < version or history.git.log.raised_apart_from(
        history.tip.commit, analysis.name, analysis.found.path, version
    ):
        message = (
            f"The other branch has also taken version {version} of `{analysis.name}`, for a shape "
            "that "
            f"differs in {listed(names)}. Its instances would skip your hook. Renumber yours to "
            f"{version + 1}."
        )
        fixes = partial(_renumber, analysis, theirs)
        yield finding_on(
            analysis, VERSION_CONFLICT, message, _version_place(analysis), names, fixes
        )


def _renumber(analysis: ClassAnalysis, theirs: Class) -> list[Fix]:
    step = analysis.version - 1
    taken = theirs.declaration.hooks.get(step)
    their_text = theirs.source.excerpt(taken.span).split() if taken else None
    edits = [set_version(analysis.found, analysis.version + 1)] + [
        replace(analysis.source, method.selector_span, hook_selector(step + 1))
        for method in analysis.declaration.methods
        if method.step == step and analysis.source.excerpt(method.span).split() != their_text
    ]
    return [Fix(f"Renumber to version {analysis.version + 1}", edits)]
