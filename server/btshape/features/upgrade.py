"""Whether the data of one earlier shape gets through an upgrade, in plain words."""

from collections.abc import Iterable, Iterator

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.field_changes import FieldChanges
from btshape.analysis.held import EMBEDDED_CODE, held_checks, held_out_of_reach, holders_at_risk
from btshape.analysis.judgements import Judgement, judged
from btshape.analysis.omissions import change_omissions
from btshape.analysis.stored import STORED_CODE, stored_checks
from btshape.analysis.verdicts import Verdict, VerdictState, verdicts
from btshape.analysis.wording import listed, sentence
from btshape.evaluator.reconcile import unset_outcome
from btshape.features.class_diff import HookDiff
from btshape.features.standing import standing_findings
from btshape.features.summary import omission_sentences
from btshape.shapes.naming import hook_selector


def upgrade(
    analysis: ClassAnalysis, changes: FieldChanges, hooks: Iterable[HookDiff] = ()
) -> Judgement:
    """The settings' severities play no part, and a fault that is accepted is still not safe."""
    start = changes.old.version or 1
    own = _verdict_from(analysis, start)
    faults = [finding.message for finding in standing_findings(analysis)]
    if own and own.state is VerdictState.FAULTY and not faults:
        faults.append(sentence(own.reason))
    doubts = [*_accepted(analysis, changes), *_doubts_of_holders(analysis)]
    if earlier := [hook_selector(hook.step) for hook in hooks if hook.step < start]:
        doubts.append(f"Data that is already at v{start} never met {listed(earlier)} as it is now.")
    if changes.old.is_value and (gone := _former_ancestors(changes)):
        doubts.append(f"Fields that expect {listed(gone)} may hold old ones, which no longer fit.")
    elif changes.old.ancestors and changes.new.is_value and not changes.old.is_value:
        doubts.append("It is now a Value, so no hook reaches its old actors.")
    doubts += omission_sentences(change_omissions(analysis))
    if own and own.state is VerdictState.NOT_CHECKED:
        doubts.append(sentence(own.reason))
    if own and own.state is VerdictState.RETIRED:
        doubts.append(f"The lock has retired v{start}.")
    if missing := analysis.shape.missing_ancestor:
        doubts.append(f"The fields of its ancestor `{missing}` are not known.")
    notes = []
    if not faults and (names := changes.given_up):
        notes.append(f"Drops what is in {listed(names)} on purpose.")
    if not faults and (names := changes.unmentioned):
        notes.append(f"Drops what is in {listed(names)}, which no hook mentions.")
    return judged(faults, doubts, [*notes, *_older_data(analysis, start)])


def _former_ancestors(changes: FieldChanges) -> list[str]:
    return [name for name in changes.old.ancestors if name not in changes.new.ancestors]


def _verdict_from(analysis: ClassAnalysis, start: int) -> Verdict | None:
    return next((each for each in verdicts(analysis) if each.first <= start <= each.last), None)


def _accepted(analysis: ClassAnalysis, changes: FieldChanges) -> Iterator[str]:
    """Harm that only an ignore comment keeps quiet. With a bump, the verdict tells of it."""
    strikes = [(EMBEDDED_CODE, it.root) for each in held_checks(analysis) for it in each.harms]
    for check in stored_checks(analysis):
        if check.is_certain and check.failures:
            strikes += [(STORED_CODE, name) for name in check.change.names]
    if changes.old.version == analysis.version:
        difference = analysis.since(changes.old)
        strikes += [("retyped-without-bump", each.new.name) for each in difference.misfits]
        for field in difference.added:
            if unset_outcome(analysis.shape, field, analysis.lineage):
                strikes.append(("field-left-unset", field.name))
    for code, name in strikes:
        if analysis.accepts(code, name):
            yield f"An ignore comment accepts {code} for `{name}`."


def _doubts_of_holders(value: ClassAnalysis) -> Iterator[str]:
    for holding in held_out_of_reach(value):
        yield f"It is {holding.route}, whose package cannot rebuild it."
    for holder in map(value.project.of, holders_at_risk(value)):
        for check in held_checks(holder):
            if value.found not in check.past:
                continue
            if any(holder.accepts(EMBEDDED_CODE, each.root) for each in check.harms):
                yield f"An ignore comment accepts {EMBEDDED_CODE} in `{holder.name}`."
            verdict = _verdict_from(holder, check.stored.version or 1)
            if verdict and verdict.state is not VerdictState.SAFE:
                yield f"The upgrade of its holder `{holder.name}` is {verdict.state}."


def _older_data(analysis: ClassAnalysis, start: int) -> Iterator[str]:
    older = [each for each in verdicts(analysis) if each.last < start]
    if spans := [each.versions for each in older if each.state is VerdictState.NOT_CHECKED]:
        yield f"Data that is still at {listed(spans, mark='')} was not checked."
