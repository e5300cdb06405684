"""The fixes that migrate an ancestor together with its descendants.

Each descendant's own change says what its hook has to do. A call of the ancestor's hook is only a
shorter way to write that, and is used where it does the same.
"""

from collections.abc import Iterator
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.drafts import Draft, StepDraft, draft_step
from btshape.analysis.wording import listed
from btshape.edits.forms import distinct
from btshape.edits.operations import Drafter, promises_of
from btshape.edits.pairing import Renames
from btshape.edits.text import Fix
from btshape.rules.migration_fixes import Answer, answers, may_be_rename, pairing_at
from btshape.shapes.difference import Difference
from btshape.shapes.model import Field


class Change(NamedTuple):
    """What has become of a class since it was at some version."""

    analysis: ClassAnalysis
    since: int
    difference: Difference


def family_fixes(ancestor: Change, descendants: list[Change]) -> Iterator[Fix]:
    """Bumps the ancestor, unless it has been, and each descendant."""
    analysis, since, difference = ancestor
    names = listed(descendant.analysis.name for descendant in descendants)
    is_guess = any(may_be_rename(descendant.difference) for descendant in descendants)
    if steps := [step for step in analysis.found.hook_steps if since <= step < analysis.version]:
        draft = _catch_up(ancestor, steps, descendants)
        yield draft.fix(f"Bump {names} and call the step of `{analysis.name}`", is_guess)
        return
    if not analysis.has_instances:
        felt = felt_part(difference, [descendant.difference for descendant in descendants])
        ancestor = ancestor._replace(difference=felt)
    for answer in answers(pairing_at(analysis, since, ancestor.difference)):
        draft = _migrate_together(ancestor, answer, descendants)
        title = f"{answer.title}: bump `{analysis.name}` with {names}"
        if draft.steps[0].analysis is not analysis:
            title = f"{answer.title}: bump {names}"
        yield draft.fix(title, is_guess or may_be_rename(ancestor.difference))


def felt_part(difference: Difference, below: list[Difference]) -> Difference:
    """Without what no descendant notices, such as a field that has only moved down."""
    harmed = {name for each in below for name in each.harmed_names}
    added = {field.name for each in below for field in each.added}
    return Difference(
        [field for field in difference.added if field.name in added],
        [field for field in difference.dropped if field.name in harmed],
        [change for change in difference.retyped if change.new.name in harmed],
    )


def _has_all_of(difference: Difference, inherited: Difference) -> bool:
    """Whether the same fields are dropped, and the same ones retyped in the same way."""

    def harm(of: Difference) -> set[object]:
        retypes = ((each.new.name, each.new.meaning) for each in of.misfits)
        return {*(field.name for field in of.dropped), *retypes}

    return harm(inherited) <= harm(difference)


def _without(difference: Difference, handled: Difference, renames: Renames) -> Difference:
    names = {*handled.harmed_names, *renames.values()}
    return Difference(
        [field for field in difference.added if field.name not in names],
        [field for field in difference.dropped if field.name not in names],
        [change for change in difference.retyped if change.new.name not in names],
    )


def _with_own_guesses(descendant: Change, inherited: Difference, renames: Renames) -> Renames:
    """The ancestor's fields are as the answer says, and the descendant's own as is most likely."""
    own = _without(descendant.difference, inherited, renames)
    if not may_be_rename(own):
        return renames
    return {**renames, **pairing_at(descendant.analysis, descendant.since, own).likeliest()}


def _alone(descendant: Change, renames: Renames) -> StepDraft:
    analysis, since, difference = descendant
    return draft_step(analysis, since, lambda drafter: drafter.plan(difference, renames))


def _calling(
    descendant: Change, ancestor: Change, steps: list[int], renames: Renames, needs: list[Field]
) -> StepDraft:
    """The call promises what the descendant's own hook would for those fields."""
    analysis, since, difference = descendant
    drafter = analysis.drafter_after(since)
    inherited = ancestor.difference
    passed_on = {old: new for old, new in renames.items() if old in inherited.harmed_names}
    own = _without(difference, inherited, passed_on)
    # The ancestor's hook also fills the fields that it adds.
    filled = {field.name for field in inherited.added} - {*renames.values()}
    own = own._replace(added=[field for field in own.added if field.name not in filled])
    promises = promises_of(drafter.plan(_without(difference, own, {}), passed_on))
    first, *later = steps
    name = ancestor.analysis.name
    operations = [drafter.delegate(name, first, needs, promises)]
    operations += [drafter.delegate(name, step, []) for step in later]
    return StepDraft(analysis, since, operations + drafter.plan(own, renames), drafter.forms)


def _migrate_together(ancestor: Change, answer: Answer, descendants: list[Change]) -> Draft:
    def settled(change: Change) -> Change:
        if not answer.left_open:
            return change
        return change._replace(difference=answer.part_of(change.difference))

    whole = ancestor.difference
    ancestor = settled(ancestor)
    analysis, step, difference = ancestor
    own_forms = analysis.drafter_after(step).forms
    drafts, callers, forms = [], [], [*own_forms]
    for descendant in descendants:
        renames = _with_own_guesses(descendant, whole, answer.renames)
        descendant = settled(descendant)
        if _can_call(descendant, ancestor, answer.renames):
            callers.append(descendant.analysis)
            drafts.append(_calling(descendant, ancestor, [step], renames, needs=[]))
            forms += drafts[-1].forms
        else:
            drafts.append(_alone(descendant, renames))
    if not callers and not analysis.has_instances:
        return Draft(drafts)
    strictest = next((each.shape for each in callers if each.shape.typed), analysis.shape)
    drafter = Drafter.of_forms(strictest, distinct(forms), analysis.lineage)
    operations = drafter.plan(difference, answer.renames)
    return Draft([StepDraft(analysis, step, operations, own_forms), *drafts])


def _can_call(descendant: Change, ancestor: Change, renames: Renames) -> bool:
    """Whether all that the ancestor's new hook does is right for the descendant."""
    new_fields = {field.name: field for field in descendant.difference.added}
    targets = (field for field in ancestor.difference.added if field.name in renames.values())
    has_same_targets = all(new_fields.get(field.name) == field for field in targets)
    return has_same_targets and _has_all_of(descendant.difference, ancestor.difference)


def _catch_up(ancestor: Change, steps: list[int], descendants: list[Change]) -> Draft:
    """Only a trial can tell whether hooks that are already written suit a descendant."""
    analysis, since, difference = ancestor
    carried = analysis.chain.renames(since, analysis.version, difference)
    needs = [*difference.dropped, *(change.old for change in difference.misfits)]
    renames = {each.analysis: _with_own_guesses(each, difference, carried) for each in descendants}
    calls = {
        each.analysis: _calling(each, ancestor, steps, renames[each.analysis], needs)
        for each in descendants
        if _has_all_of(each.difference, difference)
    }
    for draft, breach in Draft([*calls.values()]).breaches():
        if breach.is_proven:
            calls.pop(draft.analysis, None)
    return Draft([calls.get(it.analysis) or _alone(it, renames[it.analysis]) for it in descendants])
