"""The fixes that migrate an ancestor together with its descendants.

Each descendant's own change says what its hook has to do. A call of the ancestor's hook is only a
shorter way to write that, and is used where it does the same.
"""

from collections.abc import Iterator
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.drafts import Draft, Plan, StepDraft, draft_step
from btshape.analysis.wording import listed
from btshape.edits.forms import distinct
from btshape.edits.operations import Drafter, promises_of
from btshape.edits.pairing import Renames
from btshape.edits.text import Fix
from btshape.rules.migration_fixes import ASKS_LATER, Answer, answers_at, may_be_rename, pairing_at
from btshape.shapes.difference import Difference
from btshape.shapes.model import Field
from btshape.shapes.types import admits


class Change(NamedTuple):
    """What has become of a class since it was at some version."""

    analysis: ClassAnalysis
    since: int
    difference: Difference


class _Member(NamedTuple):
    """A descendant, with what one fix is to do for it."""

    change: Change  # without the fields that are left open
    renames: Renames
    claims: list[str]  # what the ancestor's answer does not say of it


def family_fixes(ancestor: Change, descendants: list[Change]) -> Iterator[Fix]:
    """Bumps the ancestor, unless it has been, and each descendant."""
    analysis, since, difference = ancestor
    names = listed(descendant.analysis.name for descendant in descendants)
    is_guess = any(may_be_rename(descendant.difference) for descendant in descendants)
    if steps := [step for step in analysis.found.hook_steps if since <= step < analysis.version]:
        carried = Answer("", analysis.chain.renames(since, analysis.version, difference))
        handled = ancestor._replace(difference=_handled_part(ancestor, carried.renames))
        for members, note in _readings(handled.difference, carried, descendants):
            draft, has_calls = _catch_up(handled, steps, members)
            how = "and call" if has_calls else "and repeat"
            yield draft.fix(f"Bump {names} {how} the step of `{analysis.name}`{note}", is_guess)
        return
    if not analysis.has_instances:
        difference = felt_part(difference, [descendant.difference for descendant in descendants])
    for answer in answers_at(analysis, since, difference):
        below = _beside_refactoring(answer, descendants)
        if below is None:
            continue
        for members, note in _readings(difference, answer, below):
            settled = ancestor._replace(difference=answer.part_of(difference))
            draft = _migrate_together(settled, answer, members)
            is_included = draft.steps[0].analysis is analysis
            who = f"`{analysis.name}` with {names}" if is_included else names
            title = answer.titled(f"bump {who}{note}")
            yield draft.fix(title, is_guess or may_be_rename(difference))


def _beside_refactoring(answer: Answer, descendants: list[Change]) -> list[Change] | None:
    """What else has changed in each; None unless the answer's refactoring suits them all."""
    refactoring = answer.refactoring
    if refactoring is None:
        return descendants
    if not all(refactoring.suits(each.difference) for each in descendants):
        return None
    return [each._replace(difference=refactoring.rest_of(each.difference)) for each in descendants]


def _readings(
    inherited: Difference, answer: Answer, descendants: list[Change]
) -> Iterator[tuple[list[_Member], str]]:
    """With the likeliest answer to what only a descendant raises; then with that left open."""
    guessed = [_guessing(each, inherited, answer) for each in descendants]
    claims = [claim for member in guessed for claim in member.claims]
    yield guessed, f" ({listed(claims, mark='')})" if claims else ""
    unclear = [each for each in descendants if _raises_a_question(each, inherited, answer)]
    if unclear:
        names = dict.fromkeys(each.analysis.name for each in unclear)
        members = [
            _asking(each, answer) if each.analysis.name in names else member
            for each, member in zip(descendants, guessed, strict=True)
        ]
        yield members, f" ({ASKS_LATER} of {listed(names)})"


def _raises_a_question(descendant: Change, inherited: Difference, answer: Answer) -> bool:
    """Whether a field may have become another in a way that the ancestor knows nothing of."""
    added, dropped, _ = descendant.difference
    known = {field.name for field in (*inherited.added, *inherited.dropped)}
    pairs = (
        (old.name, new.name)
        for old in dropped
        for new in added
        if old.name not in answer.renames and new.name not in answer.renames.values()
    )
    return any(not known.issuperset(pair) for pair in pairs)


def _guessing(descendant: Change, inherited: Difference, answer: Answer) -> _Member:
    analysis, since, difference = descendant
    own = _without(difference, inherited, answer.renames)
    guesses = pairing_at(analysis, since, own).likeliest() if may_be_rename(own) else {}
    untold = own.dropped
    # A title that only points to written hooks does not say what they drop.
    if not answer.title and _raises_a_question(descendant, inherited, answer):
        untold = [field for field in difference.dropped if field.name not in answer.renames]
    claims = [
        f"`{analysis.name}` renames `{field.name}` to `{guesses[field.name]}`"
        if field.name in guesses
        else f"`{analysis.name}` drops `{field.name}`"
        for field in untold
    ]
    whole = answer._replace(renames={**answer.renames, **guesses})
    return _Member(descendant._replace(difference=whole.part_of(difference)), whole.renames, claims)


def _asking(descendant: Change, answer: Answer) -> _Member:
    """Its other dropped fields get a warning of their own afterwards."""
    dropped = frozenset(field.name for field in descendant.difference.dropped)
    part = answer._replace(left_open=dropped.difference(answer.renames))
    settled = descendant._replace(difference=part.part_of(descendant.difference))
    return _Member(settled, answer.renames, [])


def felt_part(difference: Difference, below: list[Difference]) -> Difference:
    """Without what no descendant notices, such as a field that has only moved down."""
    harmed = {name for each in below for name in each.harmed_names}
    added = {field.name for each in below for field in each.added}
    return Difference(
        [field for field in difference.added if field.name in added],
        [field for field in difference.dropped if field.name in harmed],
        [change for change in difference.retyped if change.new.name in harmed],
    )


def _handled_part(ancestor: Change, carried: Renames) -> Difference:
    """Without what has changed since its hooks were written."""
    analysis, since, (added, dropped, retyped) = ancestor
    keys = analysis.keys_from(analysis.chain.shapes[since], since, analysis.version)
    if not keys:  # the hooks cannot be followed
        return ancestor.difference

    def is_converted(new: Field) -> bool:
        kind = keys[new.name].type if new.name in keys else None
        return kind is None or admits(new.meaning, kind, analysis.lineage)

    return Difference(
        [field for field in added if field.name in keys],
        [field for field in dropped if field.name in carried or field.name not in keys],
        [change for change in retyped if is_converted(change.new)],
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


def _alone(member: _Member, first: Plan = lambda _: []) -> StepDraft:
    analysis, since, difference = member.change
    return draft_step(analysis, since, lambda it: first(it) + it.plan(difference, member.renames))


def _calling(member: _Member, ancestor: Change, steps: list[int], needs: list[Field]) -> StepDraft:
    """The call promises what the descendant's own hook would for those fields."""
    (analysis, since, difference), renames, _ = member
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


def _migrate_together(ancestor: Change, answer: Answer, members: list[_Member]) -> Draft:
    renames = answer.renames
    analysis, step, difference = ancestor
    own_forms = analysis.drafter_after(step).forms
    drafts, callers, forms = [], [], [*own_forms]
    for member in members:
        if _can_call(member.change, ancestor, renames):
            draft = _calling(member, ancestor, [step], needs=[])
            callers.append(draft.analysis)
            forms += draft.forms
        else:
            draft = _alone(member, answer.refactored)
        drafts.append(draft)
    if not callers and not analysis.has_instances:
        return Draft(drafts)
    strictest = next((each.shape for each in callers if each.shape.typed), analysis.shape)
    drafter = Drafter.of_forms(strictest, distinct(forms), analysis.lineage)
    operations = answer.refactored(drafter) + drafter.plan(difference, renames)
    return Draft([StepDraft(analysis, step, operations, own_forms), *drafts])


def _can_call(descendant: Change, ancestor: Change, renames: Renames) -> bool:
    """Whether all that the ancestor's new hook does is right for the descendant."""
    new_fields = {field.name: field for field in descendant.difference.added}
    targets = (field for field in ancestor.difference.added if field.name in renames.values())
    has_same_targets = all(new_fields.get(field.name) == field for field in targets)
    return has_same_targets and _has_all_of(descendant.difference, ancestor.difference)


def _catch_up(ancestor: Change, steps: list[int], members: list[_Member]) -> tuple[Draft, bool]:
    """Only a trial can tell whether hooks that are written already suit a descendant.

    Also answers whether they suit any.
    """
    difference = ancestor.difference
    needs = [*difference.dropped, *(change.old for change in difference.misfits)]
    calls = {
        member.change.analysis: _calling(member, ancestor, steps, needs)
        for member in members
        if _has_all_of(member.change.difference, difference)
    }
    for draft, breach in Draft([*calls.values()]).breaches():
        if breach.is_proven:
            calls.pop(draft.analysis, None)
    drafts = [calls.get(it.change.analysis) or _alone(_short_of(ancestor, it)) for it in members]
    return Draft(drafts), bool(calls)


def _short_of(ancestor: Change, member: _Member) -> _Member:
    """Leaves open the fields that the ancestor's hook may use in a way that cannot be copied."""
    added, dropped, _ = ancestor.difference
    if all(field.name in member.renames.values() for field in added):
        return member
    unclear = frozenset(field.name for field in dropped).difference(member.renames)
    difference = Answer("", member.renames, unclear).part_of(member.change.difference)
    return member._replace(change=member.change._replace(difference=difference))
