"""A version that two branches have taken."""

from collections.abc import Iterator, Sequence
from functools import partial

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.conflicts import harm_of_merge, strikes_one_side, unmerged_rival
from btshape.analysis.wording import listed
from btshape.chains.faults import Fault
from btshape.edits.text import Fix, replace, set_version
from btshape.rules.findings import finding_on
from btshape.rules.rule import Finding, Group, Rule, Severity
from btshape.shapes.classes import Class
from btshape.shapes.naming import hook_selector

VERSION_CONFLICT = Rule(
    "version-conflict",
    Severity.WARNING,
    Group.CHANGES,
    """
    Two branches have taken one version for different shapes. Git merges the identical
    `shapeVersion:` lines silently, and data stamped by one branch then skips the other's hook.

    With `--against`, this is found before the merge, also where the other branch has since moved
    past that version. The fix gives your change the next version and your hook the next step.

    During and after a merge it is found with no option, if data of either side loses a field or
    keeps one of the wrong type. Bump once more, with a hook that handles both sides' data. If one
    side's version never ran anywhere, accept the finding.
    """,
)


def check_conflict(analysis: ClassAnalysis) -> Iterator[Finding]:
    if not analysis.has_instances or analysis.version == 1:
        return
    if finding := _after_merge(analysis) or _before_merge(analysis):
        yield finding


def or_conflict(
    analysis: ClassAnalysis, faults: Sequence[Fault], rule: Rule, message: str
) -> tuple[Rule, str]:
    """A later step that handles only one side's data leaves the conflict standing."""
    if not strikes_one_side(analysis, faults):
        return rule, message
    cause = f"Both sides of a merge took version {faults[0].start}, and this concerns one of them."
    return VERSION_CONFLICT, f"{message} {cause}"


def _after_merge(analysis: ClassAnalysis) -> Finding | None:
    names = harm_of_merge(analysis)
    version = analysis.version
    if not names:
        return None
    message = (
        f"Both sides of a merge took version {version} of `{analysis.name}`, so no hook runs for "
        f"their instances, which lose or mistype {listed(names)}. "
        f"Bump to {version + 1} and handle both shapes in `{hook_selector(version)}`."
    )
    return finding_on(analysis, VERSION_CONFLICT, message, analysis.version_place, names)


def _before_merge(analysis: ClassAnalysis) -> Finding | None:
    rival = unmerged_rival(analysis)
    git = analysis.baseline.git
    version = analysis.version
    if rival is None or git is None or git.tip is None:
        return None
    difference = analysis.since(rival)
    names = [field.name for field in difference.added] + difference.harmed_names
    if not names:
        return None
    message = (
        f"The other branch has also taken version {version} of `{analysis.name}`, for a shape that "
        f"differs in {listed(names)}."
    )
    theirs = git.tip.counterpart(analysis.found, analysis.classes)
    place = analysis.version_place
    if theirs is None or theirs.version != version:
        message += (
            " It has since moved on, and its hooks would take your instances for its own. "
            "Bring in its shape and hooks first, then bump."
        )
        return finding_on(analysis, VERSION_CONFLICT, message, place, names)
    message += f" Its instances would skip your hook. Renumber yours to {version + 1}."
    fixes = partial(_renumber, analysis, theirs)
    return finding_on(analysis, VERSION_CONFLICT, message, place, names, fixes)


def _renumber(analysis: ClassAnalysis, theirs: Class) -> list[Fix]:
    source = analysis.source
    step = analysis.version - 1
    taken = theirs.declaration.hooks.get(step)
    their_words = theirs.source.excerpt(taken.span).split() if taken else None
    edits = [set_version(analysis.found, analysis.version + 1)]
    for method in analysis.declaration.methods:
        if method.step == step and source.excerpt(method.span).split() != their_words:
            edits.append(replace(source, method.selector_span, hook_selector(step + 1)))
    return [Fix(f"Renumber to version {analysis.version + 1}", edits)]
