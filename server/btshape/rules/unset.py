"""Fields that existing data lacks and reconcile cannot fill."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from btshape.analysis.classes import ClassAnalysis
from btshape.chains.arrival import Fault, unset_outcome
from btshape.edits.hooks import bump, extend
from btshape.edits.operations import to_do
from btshape.edits.text import Fix, insert
from btshape.rules.chain_faults import data_from, failure, grouped
from btshape.rules.findings import finding_on
from btshape.rules.rule import Finding, Rule, it, listed
from btshape.rules.unbumped import DROPPED
from btshape.shapes import types
from btshape.shapes.model import Field
from btshape.shapes.naming import hook_selector

LEFT_UNSET = Rule(
    "field-left-unset",
    "warning",
    "Chains",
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
        names = [*dict.fromkeys(fault.field or "" for fault in faults)]
        message = (
            f"`{analysis.name}` {data_from(faults)} lacks {listed(names)}, so "
            f"{_fate(analysis, faults[0])}. Give {it(names)} a default."
        )
        fixes = partial(_fill, analysis, names, max(fault.start for fault in faults))
        yield finding_on(analysis, LEFT_UNSET, message, analysis.place_of(names[0]), names, fixes)


def _fate(analysis: ClassAnalysis, fault: Fault) -> str:
    if fault.detail == "fail":
        return f"reconcile fails and {failure(analysis)}"
    return "reconcile puts `nil` there, against the annotation"


def _faults(analysis: ClassAnalysis) -> list[Fault]:
    # After a drop, the new field is more likely the other half of a rename.
    dropped = analysis.changes.dropped
    if not analysis.has_instances or not all(
        analysis.accepts(DROPPED.code, each.name) for each in dropped
    ):
        return []
    faults = [fault for group in grouped(analysis, LEFT_UNSET, lambda _: 0) for fault in group]
    added = {field.name for field in analysis.changes.added}
    for field in (each for each in analysis.shape.fields.values() if each.default is None):
        befores = (record.shape.fields.get(field.name) for record in analysis.same_version_records)
        if field.name in added or any(before and before.may_be_absent for before in befores):
            outcome = unset_outcome(analysis.shape, field, analysis.lineage)
            if outcome and not analysis.accepts(LEFT_UNSET.code, field.name):
                faults.append(Fault(LEFT_UNSET.code, analysis.version, field.name, detail=outcome))
    return faults


def _check_descendants(analysis: ClassAnalysis) -> Iterator[Finding]:
    """An abstract class hears of what its new fields do to descendants that have not bumped."""
    new = [f.name for f in analysis.changes.added if f.owner == analysis.name and f.default is None]
    heirs = analysis.descendants() if new else iter(())
    pairs = (
        (heir, [f for f in _faults(heir) if f.field in new])
        for heir in heirs
        if heir.same_version_records
    )
    harmed = list(islice((pair for pair in pairs if pair[1]), _MOST_NAMED))
    if harmed:
        heir, faults = harmed[0]
        names = [*dict.fromkeys(fault.field or "" for fault in faults)]
        message = (
            f"`{analysis.name}` adds {listed(names)}, which existing instances of descendants "
            f"({listed(each.name for each, _ in harmed)}) lack, so {_fate(heir, faults[0])}. "
            f"Give {it(names)} a default."
        )
        fixes = partial(_give_defaults, analysis, names)
        yield finding_on(analysis, LEFT_UNSET, message, analysis.place_of(names[0]), names, fixes)


def _empty_value(field: Field) -> str | None:
    kind = min(types.members(field.meaning or types.NIL), key=lambda kind: kind != types.NIL)
    return str(kind) if kind.kind == "symbol" else _EMPTY.get(types.class_name(kind) or "")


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
    operations, typed = (
        [to_do(f"give #{name} a value") for name in names],
        analysis.needs_annotations,
    )
    if step == analysis.version:
        edits = bump(analysis.found, operations, typed)
    else:
        edits = extend(analysis.found, step, operations, typed)
    yield Fix(f"Fill {listed(names)} in `{hook_selector(step)}`", edits)
