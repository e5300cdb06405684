"""Fields that existing data lacks and reconcile cannot fill."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.drafts import draft_step
from btshape.analysis.wording import it, listed
from btshape.chains.faults import LeftUnset
from btshape.edits.operations import fill_by_hand
from btshape.edits.text import Fix, insert
from btshape.evaluator.reconcile import WhenAbsent, unset_outcome
from btshape.rules.chain_faults import data_from, failing, unaccepted
from btshape.rules.findings import finding_on
from btshape.rules.rule import Finding, Group, Rule, Severity
from btshape.rules.unbumped import DROPPED
from btshape.shapes import types
from btshape.shapes.model import Field, Shape
from btshape.shapes.naming import hook_selector

LEFT_UNSET = Rule(
    LeftUnset.code,
    Severity.WARNING,
    Group.CHAINS,
    """
    Existing data lacks a field that has no default. On a `typed` class reconcile then fails; on
    others it puts `nil`, whatever the annotation says. `initialize` does not run for existing
    instances. Give the field a default, make it `late`, or fill it in a hook.
    """,
)
_EMPTY = {
    "Nil": "nil", "Integer": "0", "Number": "0", "Float": "0.0", "String": '""', "Boolean": "false",
    "List": "#()", "Array": "#[]", "Dictionary": "#{}", "Set": "Set new",
}  # fmt: skip
_MOST_NAMED = 5


def check_unset(analysis: ClassAnalysis) -> Iterator[Finding]:
    if analysis.shape.abstract:
        yield from _check_descendants(analysis)
    elif faults := _faults(analysis):
        names = _names(faults)
        message = f"{_harm(analysis, faults)}. Give {it(names)} a default."
        fixes = partial(_fill, analysis, names, max(fault.start for fault in faults))
        yield finding_on(analysis, LEFT_UNSET, message, analysis.place_of(names[0]), names, fixes)


def _names(faults: list[LeftUnset]) -> list[str]:
    return [*dict.fromkeys(fault.field for fault in faults)]


def _harm(analysis: ClassAnalysis, faults: list[LeftUnset]) -> str:
    names = listed(_names(faults))
    if faults[0].outcome is WhenAbsent.FAILS:
        return f"{failing(analysis, faults)}: they lack {names}, so reconcile fails"
    return f"`{analysis.name}` {data_from(faults)} gets `nil` in {names}, against the annotation"


def _faults(analysis: ClassAnalysis) -> list[LeftUnset]:
    if not analysis.has_instances:
        return []
    # After a drop, the new field is more likely the other half of a rename.
    if not all(analysis.accepts(DROPPED.code, each.name) for each in analysis.changes.dropped):
        return []
    return [*unaccepted(analysis, LeftUnset), *_faults_without_bump(analysis)]


def _faults_without_bump(analysis: ClassAnalysis) -> Iterator[LeftUnset]:
    """Of data that has the current version, which no chain starts from."""
    for field in analysis.shape.fields.values():
        if field.default is not None or not (stored := _shape_that_may_lack(analysis, field.name)):
            continue
        outcome = unset_outcome(analysis.shape, field, analysis.lineage)
        if outcome and not analysis.accepts(LEFT_UNSET.code, field.name):
            yield LeftUnset(analysis.version, stored, field.name, outcome)


def _shape_that_may_lack(analysis: ClassAnalysis, name: str) -> Shape | None:
    """Among the records of the current version."""
    is_added = any(field.name == name for field in analysis.changes.added)
    for record in analysis.same_version_records:
        before = record.shape.fields.get(name)
        if before is None and is_added:
            return record.shape
        if before is not None and before.may_be_absent:
            return record.shape
    return None


def _check_descendants(analysis: ClassAnalysis) -> Iterator[Finding]:
    """An abstract class hears of what its new fields do to descendants that have not bumped."""
    new_names = [
        field.name
        for field in analysis.changes.added
        if field.owner == analysis.name and field.default is None
    ]
    if not new_names:
        return
    harmed = [*islice(_harmed_descendants(analysis, new_names), _MOST_NAMED)]
    if not harmed:
        return
    first, faults = harmed[0]
    names = _names(faults)
    message = f"{_harm(first, faults)}. Give {it(names)} a default."
    if others := [descendant.title for descendant, _ in harmed[1:]]:
        message += f" The same goes for {listed(others, mark='')}."
    fixes = partial(_give_defaults, analysis, names)
    yield finding_on(analysis, LEFT_UNSET, message, analysis.place_of(names[0]), names, fixes)


def _harmed_descendants(
    analysis: ClassAnalysis, names: list[str]
) -> Iterator[tuple[ClassAnalysis, list[LeftUnset]]]:
    for descendant in analysis.descendants():
        if descendant.is_transient or not descendant.same_version_records:
            continue
        if faults := [fault for fault in _faults(descendant) if fault.field in names]:
            yield descendant, faults


def _empty_value(field: Field) -> str | None:
    members = types.members(field.meaning or types.NIL)
    kind = types.NIL if types.NIL in members else members[0]
    if kind.kind == "symbol":
        return str(kind)
    return _EMPTY.get(types.class_name(kind) or "")


def _give_defaults(analysis: ClassAnalysis, names: list[str]) -> Iterator[Fix]:
    edits = []
    for field in (analysis.shape.fields[name] for name in names):
        for holder in analysis.classes.ancestry(analysis.found):
            if (slot := holder.declaration.slot(field.name)) and (value := _empty_value(field)):
                edits.append(insert(holder.source, slot.span.end, f" = {value}"))
                break
    if len(edits) == len(names):
        yield Fix(f"Give {listed(names)} a default", edits)


def _fill(analysis: ClassAnalysis, names: list[str], step: int) -> Iterator[Fix]:
    yield from _give_defaults(analysis, names)
    draft = draft_step(analysis, step, lambda _: [*map(fill_by_hand, names)])
    yield Fix(f"Fill {listed(names)} in `{hook_selector(draft.step)}`", draft.edits)
