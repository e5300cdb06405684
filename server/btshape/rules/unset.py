"""Fields that existing data lacks and reconcile cannot fill."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from btshape.chain.arrival import Fault, unset_outcome
from btshape.edits.hooks import bump, extend
from btshape.edits.operations import to_do
from btshape.edits.text import Fix, insert
from btshape.rules.chain_faults import data_from, failure, grouped
from btshape.rules.rule import Finding, Rule, it, listed
from btshape.rules.subject import Subject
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


def check_unset(subject: Subject) -> Iterator[Finding]:
    if subject.shape.abstract:
        yield from _check_descendants(subject)
    elif faults := _faults(subject):
        names = [*dict.fromkeys(fault.field or "" for fault in faults)]
        message = (
            f"`{subject.name}` {data_from(faults)} lacks {listed(names)}, so "
            f"{_fate(subject, faults[0])}. Give {it(names)} a default."
        )
        fixes = partial(_fill, subject, names, max(fault.start for fault in faults))
        yield subject.finding(LEFT_UNSET, message, subject.place_of(names[0]), names, fixes)


def _fate(subject: Subject, fault: Fault) -> str:
    if fault.detail == "fail":
        return f"reconcile fails and {failure(subject)}"
    return "reconcile puts `nil` there, against the annotation"


def _faults(subject: Subject) -> list[Fault]:
    # After a drop, the new field is more likely the other half of a rename.
    dropped = subject.changes.dropped
    if not subject.has_instances or not all(
        subject.accepts(DROPPED, each.name) for each in dropped
    ):
        return []
    faults = [fault for group in grouped(subject, LEFT_UNSET, lambda _: 0) for fault in group]
    added = {field.name for field in subject.changes.added}
    for field in (each for each in subject.shape.fields.values() if each.default is None):
        befores = (record.shape.fields.get(field.name) for record in subject.peers)
        if field.name in added or any(before and before.may_be_absent for before in befores):
            outcome = unset_outcome(subject.shape, field, subject.lineage)
            if outcome and not subject.accepts(LEFT_UNSET, field.name):
                faults.append(Fault(LEFT_UNSET.code, subject.version, field.name, detail=outcome))
    return faults


def _check_descendants(subject: Subject) -> Iterator[Finding]:
    """An abstract class hears of what its new fields do to descendants that have not bumped."""
    new = [f.name for f in subject.changes.added if f.owner == subject.name and f.default is None]
    heirs = map(subject.scene.subject, subject.descendants() if new else ())
    pairs = ((heir, [f for f in _faults(heir) if f.field in new]) for heir in heirs if heir.peers)
    harmed = list(islice((pair for pair in pairs if pair[1]), _MOST_NAMED))
    if harmed:
        heir, faults = harmed[0]
        names = [*dict.fromkeys(fault.field or "" for fault in faults)]
        message = (
            f"`{subject.name}` adds {listed(names)}, which existing instances of descendants "
            f"({listed(each.name for each, _ in harmed)}) lack, so {_fate(heir, faults[0])}. "
            f"Give {it(names)} a default."
        )
        fixes = partial(_give_defaults, subject, names)
        yield subject.finding(LEFT_UNSET, message, subject.place_of(names[0]), names, fixes)


def _empty_value(field: Field) -> str | None:
    kind = min(types.members(field.meaning or types.NIL), key=lambda kind: kind != types.NIL)
    return str(kind) if kind.kind == "symbol" else _EMPTY.get(types.class_name(kind) or "")


def _give_defaults(subject: Subject, names: list[str]) -> Iterator[Fix]:
    edits = []
    for field in (subject.shape.fields[name] for name in names):
        for holder in subject.classes.ancestry(subject.found):
            if (slot := holder.declaration.slot(field.name)) and (value := _empty_value(field)):
                edits.append(insert(holder.source, slot.span.end, f" = {value}"))
                break
    if len(edits) == len(names):
        yield Fix(f"Give {listed(names)} a default", edits)


def _fill(subject: Subject, names: list[str], step: int) -> Iterator[Fix]:
    yield from _give_defaults(subject, names)
    operations, typed = (
        [to_do(f"give #{name} a value") for name in names],
        subject.needs_annotations,
    )
    if step == subject.version:
        edits = bump(subject.found, operations, typed)
    else:
        edits = extend(subject.found, step, operations, typed)
    yield Fix(f"Fill {listed(names)} in `{hook_selector(step)}`", edits)
