"""The fixes that write a migration for one class."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.drafts import Draft, StepDraft, draft_step, shape_after
from btshape.analysis.wording import listed
from btshape.edits.operations import Drafter, Operation
from btshape.edits.pairing import Pairing
from btshape.edits.pairing import Renames as Renames
from btshape.edits.text import Edit, Fix
from btshape.history.records import Origin, Record
from btshape.shapes.difference import Difference
from btshape.syntax.declarations import MAX_VERSION

if TYPE_CHECKING:
    from btshape.analysis.refactorings import Refactoring

ASKS_LATER = "ask about the other fields"
_MOST_CANDIDATES = 5
_MOST_SINGLE_ANSWERS = 9


class Answer(NamedTuple):
    """What the user may say that a change means."""

    title: str
    renames: Renames
    # The dropped fields that it leaves to be asked about next.
    left_open: frozenset[str] = frozenset()
    refactoring: "Refactoring | None" = None

    def titled(self, deed: str) -> str:
        return (
            f"{self.title}: {deed}, and {ASKS_LATER}" if self.left_open else f"{self.title}: {deed}"
        )

    def part_of(self, difference: Difference) -> Difference:
        """What renames, drops and conversions are to cover."""
        if self.refactoring:
            difference = self.refactoring.rest_of(difference)
        if not self.left_open:
            return difference
        return Difference(
            [field for field in difference.added if field.name in self.renames.values()],
            [field for field in difference.dropped if field.name not in self.left_open],
            difference.retyped,
        )

    def plan(self, difference: Difference, drafter: Drafter) -> list[Operation]:
        return self.refactored(drafter) + drafter.plan(self.part_of(difference), self.renames)

    def refactored(self, drafter: Drafter) -> list[Operation]:
        return self.refactoring.plan(drafter) if self.refactoring else []


def readings(difference: Difference) -> Iterator[tuple[str, Renames]]:
    """The ways to read a whole change, most likely first: a title and the renames for each."""
    for answer in [*_renamings(Pairing(difference)), _without_renames(difference)]:
        yield answer.title, answer.renames


def answers(pairing: Pairing) -> list[Answer]:
    """Most likely first. Where the pairings are many, each field can be settled alone."""
    added, dropped, _ = pairing.difference
    renamings = _renamings(pairing)
    if len(dropped) > 1 and len(added) > 1:
        renamings = [*renamings[:1], *_single_answers(pairing)]
    return [*renamings, _without_renames(pairing.difference)]


def _renamings(pairing: Pairing) -> list[Answer]:
    dropped = [field.name for field in pairing.difference.dropped]
    found: list[Answer] = []
    for old, new in pairing.pairs:
        renames = pairing.likeliest({old: new})
        if all(renames != each.renames for each in found):
            found.append(Answer(_title(dropped, renames), renames))
        if len(found) == _MOST_CANDIDATES:
            break
    return found


def _title(dropped: list[str], renames: Renames) -> str:
    pairs = [f"`{name}` to `{renames[name]}`" for name in dropped if name in renames]
    drops = [name for name in dropped if name not in renames]
    title = f"Renamed {listed(pairs, mark='')}"
    return f"{title}; drop {listed(drops)}" if drops else title


def _single_answers(pairing: Pairing) -> list[Answer]:
    """For every field if they are few, and else for the first."""
    dropped = [field.name for field in pairing.difference.dropped]
    asked = dropped if len(pairing.pairs) <= _MOST_SINGLE_ANSWERS else dropped[:1]
    found = [
        Answer(f"`{old}` became `{new}`", {old: new}, frozenset(dropped) - {old})
        for name in asked
        for old, new in pairing.pairs
        if old == name
    ]
    if asked != dropped:
        found.append(Answer(f"`{dropped[0]}` is gone", {}, frozenset(dropped[1:])))
    return found


def _without_renames(difference: Difference) -> Answer:
    if difference.dropped:
        return Answer(f"Drop {listed(field.name for field in difference.dropped)}", {})
    if difference.misfits:
        return Answer(f"Convert {listed(change.new.name for change in difference.misfits)}", {})
    return Answer("Migrate", {})


def may_be_rename(difference: Difference) -> bool:
    return bool(difference.dropped and difference.added)


def is_no_guess(difference: Difference, operations: list[Operation]) -> bool:
    needs_thought = any(operation.to_do or operation.is_guess for operation in operations)
    return not may_be_rename(difference) and not needs_thought


def pairing_at(analysis: ClassAnalysis, step: int, difference: Difference) -> Pairing:
    """For a change since the last version on record up to that step."""
    before = [record.shape for record in _last_records(analysis, step)]
    return Pairing(
        _with_free_targets(analysis, step, difference), before, shape_after(analysis, step)
    )


def _last_records(analysis: ClassAnalysis, step: int) -> list[Record]:
    records = [record for record in analysis.records if record.version <= step]
    last = max((record.version for record in records), default=0)
    return [record for record in records if record.version == last]


def _with_free_targets(analysis: ClassAnalysis, step: int, difference: Difference) -> Difference:
    """A field that only a save lacked still holds its own data, so nothing may move into it."""
    dropped = {field.name for field in difference.dropped}
    lasting = (
        it.shape.fields for it in _last_records(analysis, step) if it.origin is not Origin.SAVE
    )
    taken = {name for fields in lasting if not dropped.isdisjoint(fields) for name in fields}
    return difference._replace(added=[it for it in difference.added if it.name not in taken])


def answers_at(analysis: ClassAnalysis, step: int, difference: Difference) -> list[Answer]:
    """Most likely first, with the refactorings."""
    likely, others = refactored_answers(analysis, step, difference)
    return [*likely, *answers(pairing_at(analysis, step, difference)), *others]


def refactored_answers(
    analysis: ClassAnalysis, step: int, difference: Difference
) -> tuple[list[Answer], list[Answer]]:
    """The likely ones and the others, without any that its trial proves wrong."""
    # Only a request for fixes needs this module.
    from btshape.analysis.refactorings import refactorings

    likely: list[Answer] = []
    others: list[Answer] = []
    for refactoring in refactorings(analysis, _with_free_targets(analysis, step, difference)):
        keys = analysis.drafter_after(step).keys
        if keys and any(field.name not in keys for field in refactoring.sources):
            continue  # a hook has removed it
        rest = refactoring.rest_of(difference)
        answer = Answer(refactoring.title, {}, refactoring=refactoring)
        if rest.dropped:
            title, renames, *_ = answers(pairing_at(analysis, step, rest))[0]
            answer = answer._replace(title=f"{answer.title}; {title}", renames=renames)
        breaches = Draft([_draft(analysis, step, difference, answer)]).breaches()
        if not any(breach.is_proven for _, breach in breaches):
            (likely if refactoring.is_likely else others).append(answer)
    return likely, others


def _draft(analysis: ClassAnalysis, step: int, difference: Difference, answer: Answer) -> StepDraft:
    return draft_step(analysis, step, lambda drafter: answer.plan(difference, drafter))


def bump_fixes(analysis: ClassAnalysis, difference: Difference) -> Iterator[Fix]:
    """For a change against a record of the current version."""
    version = analysis.version
    if version >= MAX_VERSION:
        return
    yield from step_fixes(analysis, version, difference)
    if not analysis.is_uncommitted:
        return
    for answer in answers_at(analysis, version, difference):
        # What is left open would be asked about again in the same words.
        if answer.left_open:
            continue
        draft = _draft(analysis, version - 1, difference, answer)
        if not draft.bumps:
            title = f"{answer.title}: extend step {version - 1}, which live actors may have passed"
            yield Fix(title, draft.edits)


def step_fixes(
    analysis: ClassAnalysis, step: int, difference: Difference, other_edits: Sequence[Edit] = ()
) -> Iterator[Fix]:
    """For a change that this step has to handle."""
    for answer in answers_at(analysis, step, difference):
        yield fix_for(analysis, step, difference, answer, other_edits)


def fix_for(
    analysis: ClassAnalysis,
    step: int,
    difference: Difference,
    answer: Answer,
    other_edits: Sequence[Edit] = (),
) -> Fix:
    draft = _draft(analysis, step, difference, answer)
    return Draft([draft], other_edits).fix(answer.titled(draft.title), may_be_rename(difference))
