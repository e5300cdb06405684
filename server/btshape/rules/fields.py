"""Fields that come out of the chain lost, stale or of the wrong type."""

from collections.abc import Iterator
from functools import partial

from btshape.chain.arrival import Fault
from btshape.edits.conversions import converted
from btshape.edits.hooks import extend
from btshape.edits.operations import Drafter, Operation, drop, keep
from btshape.edits.text import Edit, Fix, insert, statement_separator
from btshape.rules.chain_faults import data_from, grouped, written_in
from btshape.rules.migration_fixes import step_fixes
from btshape.rules.rule import Finding, Rule, it, listed
from btshape.rules.subject import Subject
from btshape.rules.unbumped import DROPPED
from btshape.shapes import types
from btshape.shapes.difference import Difference
from btshape.shapes.model import Field
from btshape.shapes.naming import hook_selector
from btshape.syntax.nodes import Send, Span, ungrouped

FIELD_LOST = Rule(
    "field-lost",
    "warning",
    "Chains",
    """
    A stored value does not arrive, and no hook reads or removes it. Either its field is still
    declared, and a hook overwrites it or leaves it out of a new Dictionary; or the step that drops
    it also adds a field, which looks like a rename. Carry the value over, or say that the loss is
    meant with `removeKey:`.
    """,
)
WRONG_TYPE = Rule(
    "wrong-field-type",
    "warning",
    "Chains",
    """
    A value arrives with a type that its field does not admit. Reconcile never checks types, so the
    instance fails later, far from the cause. Often a retyped field is not converted, or `/`, which
    always answers a Float, feeds an Integer field where `div:` was meant.
    """,
)
REUSED_NAME = Rule(
    "reused-field-name",
    "warning",
    "Chains",
    """
    A name that an earlier version retired is declared again. Nothing is dropped between steps, so
    the oldest data still carries the old value, which comes back in place of the default. Remove
    the key in the step that retired it, or choose another name.
    """,
)


def _names(faults: list[Fault]) -> list[str]:
    return [*dict.fromkeys(fault.field for fault in faults if fault.field)]


def _stored(subject: Subject, faults: list[Fault]) -> list[Field]:
    """Each field as it last was."""
    shapes = subject.chain.shapes
    return [*{f.field: shapes[f.start].fields[f.field] for f in faults if f.field}.values()]


def _amend(subject: Subject, step: int, operations: list[Operation]) -> list[Edit]:
    return extend(subject.found, step, operations, subject.needs_annotations)


def _hook_place(subject: Subject, step: int | None) -> Span | None:
    hook = subject.declaration.hooks.get(step or 0)
    return hook.selector_span if hook else None


def check_fields(subject: Subject) -> Iterator[Finding]:
    if subject.has_instances:
        for check in (_check_lost, _check_types, _check_reused):
            yield from check(subject)


def _check_lost(subject: Subject) -> Iterator[Finding]:
    for group in grouped(subject, FIELD_LOST, lambda fault: (fault.step, fault.value)):
        # A drop at the current version has its own warning, or its own acceptance.
        unbumped = {field.name for field in subject.changes.dropped}
        faults = [
            f for f in group if f.field not in unbumped and not subject.accepts(DROPPED, f.field)
        ]
        if not faults:
            continue
        names, step, added = _names(faults), faults[0].step or 1, faults[0].value
        hook, keys = (
            subject.declaration.hooks.get(step),
            listed(f"#{name}" for name in _names(faults)),
        )
        loss = f"`{subject.name}` {data_from(faults)} loses {listed(names)}"
        write = written_in(hook, names[0])
        if added:
            advice = (
                f"If that is a rename, carry {keys} over in `{hook_selector(step)}`; if not, "
                f"remove {it(names)} there."
            )
            message = f"{loss}, while that step adds {listed(added)}. {advice}"
        else:
            how = "overwrites" if write else "leaves out"
            message = (
                f"{loss}: `{hook_selector(step)}` {how} what is stored. Carry {keys} over, or "
                f"remove {it(names)} first."
            )
        place = hook.place(write[0]) if hook and write else _hook_place(subject, step)
        fixes = partial(_mend_loss, subject, step, _stored(subject, faults), added)
        yield subject.finding(FIELD_LOST, message, place, names, fixes)


def _mend_loss(
    subject: Subject, step: int, lost: list[Field], added: tuple[str, ...]
) -> Iterator[Fix]:
    hook = subject.declaration.hooks.get(step)
    if added:
        after = next(shape for version, shape in subject.chain.shapes.items() if version > step)
        unwritten = [
            after.fields[name]
            for name in added
            if name in after.fields and not written_in(hook, name)
        ]
        retyped = [] if hook else subject.since(subject.chain.shapes.get(step, after)).retyped
        yield from step_fixes(
            subject, step, Difference(unwritten, lost, retyped if after is subject.shape else [])
        )
    elif hook and hook.node.body:
        data, names = hook.node.parameters[0].name, listed(field.name for field in lost)
        drafter = subject.drafter(step)
        yield Fix(
            f"Carry {names} over",
            _amend(subject, step, [keep(f.name, data, drafter.is_sure(f)) for f in lost]),
        )
        start = hook.place(hook.node.body[0]).start
        separator = statement_separator(subject.source, start)
        removals = "".join(f"{data} := {drop(field.name).write(data)}{separator}" for field in lost)
        yield Fix(f"Drop {names} on purpose", [insert(subject.source, start, removals)])


def _check_types(subject: Subject) -> Iterator[Finding]:
    unbumped = {change.new.name for change in subject.changes.misfits}
    for faults in grouped(subject, WRONG_TYPE, lambda fault: (fault.field, fault.step)):
        fault = faults[0]
        assert fault.field
        if fault.field in unbumped:
            continue
        field, hook = (
            subject.shape.fields[fault.field],
            subject.declaration.hooks.get(fault.step or 0),
        )
        write = written_in(hook, field.name)
        kind = types.union([each.value for each in faults])
        message = (
            f"For `{subject.name}` {data_from(faults)}, `{field.name}` arrives as `{kind}` but is "
            "declared "
            f"`{field.type}`. Reconcile keeps it unchecked: convert it in a hook."
        )
        place = hook.place(write[1]) if hook and write else subject.place_of(field.name)
        yield subject.finding(
            WRONG_TYPE, message, place, [field.name], partial(_convert, subject, field, faults)
        )


def _convert(subject: Subject, field: Field, faults: list[Fault]) -> Iterator[Fix]:
    kind = types.union([fault.value for fault in faults])
    step = faults[0].step or max(fault.start for fault in faults)
    hook = subject.declaration.hooks.get(step)
    write = written_in(hook, field.name) if faults[0].step else None
    quotient = ungrouped(write[1]) if write else None
    if (
        hook
        and isinstance(quotient, Send)
        and quotient.selector == "/"
        and str(field.meaning) == "Integer"
    ):
        start, end = hook.place(quotient)
        yield Fix(
            "Round the quotient",
            [insert(subject.source, start, "("), insert(subject.source, end, ") rounded")],
        )
    elif faults[0].step is None or converted("v", kind, field, subject.lineage):
        drafter = Drafter(subject.shape, subject.chain.keys_before(step + 1), subject.lineage)
        operation = drafter.carry(field, field, kind)
        yield Fix(
            f"Convert `{field.name}` in `{hook_selector(step)}`", _amend(subject, step, [operation])
        )


def _check_reused(subject: Subject) -> Iterator[Finding]:
    for faults in grouped(subject, REUSED_NAME, lambda fault: fault.field):
        name, step = _names(faults)[0], max(fault.start for fault in faults)
        message = (
            f"`{subject.name}` retired `{name}` in v{faults[-1].value}, and {data_from(faults)} "
            "still carries the "
            f"old value, which would come back. Remove `#{name}` in `{hook_selector(step)}`, or "
            "choose another name."
        )
        fix = partial(_remove_old, subject, name, step)
        yield subject.finding(REUSED_NAME, message, subject.place_of(name), [name], fix)


def _remove_old(subject: Subject, name: str, step: int) -> list[Fix]:
    return [
        Fix(
            f"Remove the old `#{name}` in `{hook_selector(step)}`",
            _amend(subject, step, [drop(name)]),
        )
    ]
