"""What happens when old code meets new data. No hook runs downwards: there is only reconcile."""

from collections.abc import Iterable, Iterator

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.field_changes import FieldChanges, field_changes
from btshape.analysis.homes import holdings, storings
from btshape.analysis.judgements import Judgement, judged
from btshape.analysis.wording import it, listed, sentence
from btshape.evaluator.reconcile import WhenAbsent, unset_outcome
from btshape.shapes.difference import Retype
from btshape.shapes.model import Field, Shape
from btshape.shapes.types import Lineage, admits, overlaps, says_nothing


def discarded(changes: FieldChanges) -> list[str]:
    """Every field of the new shape that the old one lacks."""
    return [name for name in changes.new.fields if name not in changes.old.fields]


def rollback_to(analysis: ClassAnalysis, old: Shape) -> Judgement:
    changes = field_changes(analysis, old, analysis.shape)
    return rollback(changes, analysis.lineage, is_bare(analysis))


def is_bare(analysis: ClassAnalysis) -> bool:
    """Whether some of its instances live where they are never reconciled."""
    return analysis.shape.is_value and bool(holdings(analysis) or storings(analysis))


def rollback(
    changes: FieldChanges, lineage: Lineage, is_bare: bool = False, doubts: Iterable[str] = ()
) -> Judgement:
    retypes = [it for it in changes.difference.retyped if it.new.name not in changes.converted]
    clashing = [each for each in retypes if _has_nothing_in_common(each, lineage)]
    widened = [each for each in retypes if each not in clashing and _is_wider(each, lineage)]
    faults = [
        *_carried_away(changes),
        *_converted(changes),
        *(f"Old code would misread `{each.new.name}`, retyped {each}." for each in clashing),
        *_unfilled(changes, lineage, is_bare),
    ]
    return judged(faults, [*doubts, *_doubts(changes, widened)], _notes(changes, is_bare))


def _doubts(changes: FieldChanges, widened: list[Retype]) -> Iterator[str]:
    for each in widened:
        yield f"`{each.new.name}`, retyped {each}, may hold a value that old code does not expect."
    if (changes.new.version or 1) < (changes.old.version or 1):
        yield "Going back raises its version and runs hooks; compare the two sides the other way."
    if changes.doubt:
        yield sentence(changes.doubt)
    if not all(shape.complete and shape.is_whole for shape in (changes.old, changes.new)):
        yield "Not all of its fields are known."
    are_kinds_known = changes.old.ancestors and changes.new.ancestors
    if are_kinds_known and changes.old.is_value != changes.new.is_value:
        yield "It is an Actor on one side and a Value on the other."
    if names := [name for name in changes.lost if _is_set_by_code(changes.old.fields[name])]:
        yield f"Old code finds `nil` in {listed(names)}, as `initialize` does not run again."
    if names := [name for name in changes.lost if _is_released(changes.old.fields[name])]:
        yield f"A release does not say whether old code has a default for {listed(names)}."


def _is_set_by_code(field: Field) -> bool:
    return not (_is_released(field) or field.late or field.default or field.type)


def _is_released(field: Field) -> bool:
    return not field.owner


def _carried_away(changes: FieldChanges) -> Iterator[str]:
    for old, new in changes.renamed.items():
        yield f"Loses `{new}`, which old code knows as `{old}`."
    for names, targets in changes.moves:
        yield f"Loses {listed(names)}, which went into {listed(targets)}."


def _converted(changes: FieldChanges) -> Iterator[str]:
    if names := changes.converted:
        yield (
            f"Old code would misread the converted {listed(names)}, "
            f"and a second upgrade would convert {it(names)} twice."
        )
    if names := changes.filled:
        yield f"Old code would read a converted value where {listed(names)} was `nil`."


def _has_nothing_in_common(change: Retype, lineage: Lineage) -> bool:
    old, new = change.old.meaning, change.new.meaning
    return old is not None and new is not None and not overlaps(old, new, lineage)


def _is_wider(change: Retype, lineage: Lineage) -> bool:
    """For a field that had no annotation, the default shows what old code expects."""
    old, new = change.old.meaning, change.new.meaning
    if old is None or says_nothing(old):
        return not change.compatible
    return new is None or not admits(old, new, lineage)


def _unfilled(changes: FieldChanges, lineage: Lineage, is_bare: bool) -> Iterator[str]:
    """The old fields that new data lacks, and that nothing fills."""
    old, new = changes.old, changes.new
    lacking = [name for name in old.fields if name not in new.fields]
    if is_bare and lacking:
        yield f'Held or stored ones lack {listed(lacking)}, so old code raises "key not found".'
        return
    for name, field in old.fields.items():
        outcome = unset_outcome(old, field, lineage)
        if _is_released(field) or (name in new.fields and not new.fields[name].late):
            continue
        if outcome is WhenAbsent.FAILS:
            yield f"Reconcile fails, as the old class is typed and `{name}` has no default."
        elif outcome is WhenAbsent.GETS_NIL:
            yield f"`{name}` becomes `nil`, against its old annotation."


def _notes(changes: FieldChanges, is_bare: bool) -> Iterator[str]:
    carried = {*changes.renamed.values(), *(it for each in changes.moved.values() for it in each)}
    if names := [name for name in discarded(changes) if name not in carried]:
        unused = ", except in held or stored ones" if is_bare else ""
        yield f"Discards the new {listed(names)}{unused}."
    if not changes.doubt and (names := changes.lost):
        yield f"Does not bring back what was in {listed(names)}."
    if names := changes.reset:
        yield f"A second upgrade would reset {listed(names)} again."
