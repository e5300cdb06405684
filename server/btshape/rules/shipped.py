"""Hooks that were changed or deleted after they had shipped."""

from collections.abc import Iterator
from functools import partial

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.shipped import CHANGED_CODE, HookChange, has_only_old_comments, hook_changes
from btshape.chains.comparisons import Differs, NotCompared
from btshape.edits.text import Fix
from btshape.rules.findings import finding_on
from btshape.rules.rule import Finding, Group, Rule, Severity
from btshape.shapes.naming import hook_selector

MIGRATION_CHANGED = Rule(
    CHANGED_CODE,
    Severity.WARNING,
    Group.CHAINS,
    """
    A hook that has shipped is gone, or gives another result for data that it used to migrate. What
    has passed it will never meet it again, so that data and data migrated from now on disagree.
    A hook has shipped if its step is in the [lock](lock.md), or in the base that `--against` or
    the `base` setting names.

    Behaviour is compared, not text, and the message shows one input with both results. A new
    layout, other names, or a guard for data that used to fail is no change; another result from a
    helper is one. Where two bodies differ and the evaluator cannot tell whether their results do,
    the finding is info and says why.
    So is a hook that changes data at a step that shipped without one.

    Restore the hook, and make the change in a new step, which all data passes. If the hook was
    wrong and no data has passed it, accept the finding; `btshape lock` then records the new hook.
    An ignore comment that has shipped accepts no later change.
    """,
)


def check_shipped(analysis: ClassAnalysis) -> Iterator[Finding]:
    for change in hook_changes(analysis):
        shipped, comparison = change
        hook = analysis.declaration.hooks.get(shipped.step)
        if hook and shipped.text is None:
            continue  # the summary names it
        place = hook.selector_span if hook else analysis.version_place
        names = comparison.fields if isinstance(comparison, Differs) else ()
        fixes = partial(_fixes, analysis, change)
        message = _changed(analysis, change) if hook else _gone(analysis, change)
        finding = finding_on(analysis, MIGRATION_CHANGED, message, place, names, fixes)
        if hook and (isinstance(comparison, NotCompared) or not shipped.text):
            finding = finding._replace(severity=Severity.INFO)
        if has_only_old_comments(analysis, shipped):
            message += " The ignore comment shipped too, so it accepts nothing new."
            finding = finding._replace(message=message, outlasts_comments=True)
        yield finding


def _changed(analysis: ClassAnalysis, change: HookChange) -> str:
    shipped, comparison = change
    selector = hook_selector(shipped.step)
    if not shipped.text:
        return (
            f"`{analysis.name}` data that is already at v{shipped.step + 1} never meets "
            f"`{selector}`, as that step shipped {shipped.where} without a hook. "
            "If it needs this, add a new step."
        )
    if isinstance(comparison, NotCompared):
        return (
            f"`{selector}` of `{analysis.name}` is not the code that shipped {shipped.where}, and "
            f"the two cannot be compared: {comparison.reason}. "
            "If their results differ, restore it and add a new step."
        )
    return (
        f"Migrated and unmigrated `{analysis.name}` data will disagree: `{selector}` shipped "
        f"{shipped.where}, and {comparison}. Restore it, and make the change in a new step."
    )


def _gone(analysis: ClassAnalysis, change: HookChange) -> str:
    shipped, comparison = change
    message = (
        f"Old data of `{analysis.name}` is no longer migrated: `{hook_selector(shipped.step)}` "
        f"shipped {shipped.where} and is gone"
    )
    if isinstance(comparison, Differs):
        message += f", and {comparison}"
    return f"{message}. Restore it."


def _fixes(analysis: ClassAnalysis, change: HookChange) -> Iterator[Fix]:
    # Drafting needs the evaluator, which is slow to import.
    from btshape.rules.shipped_fixes import shipped_fixes

    return shipped_fixes(analysis, change.shipped)
