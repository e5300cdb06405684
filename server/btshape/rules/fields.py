"""Fields that come out of the chain lost, stale or of the wrong type."""

from collections.abc import Iterator
from functools import partial

from btshape.analysis.classes import ClassAnalysis
from btshape.chains.arrival import Fault
from btshape.edits.conversions import converted
from btshape.edits.hooks import extend
from btshape.edits.operations import Drafter, Operation, drop, keep
from btshape.edits.text import Edit, Fix, insert, statement_separator
from btshape.rules.chain_faults import data_from, grouped, written_in
from btshape.rules.findings import finding_on
from btshape.rules.migration_fixes import step_fixes
from btshape.rules.rule import Finding, Rule, it, listed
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


def _stored(analysis: ClassAnalysis, faults: list[Fault]) -> list[Field]:
    """Each field as it last was."""
    shapes = analysis.chain.shapes
    return [*{f.field: shapes[f.start].fields[f.field] for f in faults if f.field}.values()]


def _amend(analysis: ClassAnalysis, step: int, operations: list[Operation]) -> list[Edit]:
    return extend(analysis.found, step, operations, analysis.needs_annotations)


def _hook_place(analysis: ClassAnalysis, step: int | None) -> Span | None:
    hook = analysis.declaration.hooks.get(step or 0)
    return hook.selector_span if hook else None


def check_fields(analysis: ClassAnalysis) -> Iterator[Finding]:
    if analysis.has_instances:
        for check in (_check_lost, _check_types, _check_reused):
            yield from check(analysis)


def _check_lost(analysis: ClassAnalysis) -> Iterator[Finding]:
    for group in grouped(analysis, FIELD_LOST, lambda fault: (fault.step, fault.value)):
        # A drop at the current version has its own warning, or its own acceptance.
        unbumped = {field.name for field in analysis.changes.dropped}
        faults = [
            f
            for f in group
            if f.field not in unbumped and not analysis.accepts(DROPPED.code, f.field)
        ]
        if not faults:
            continue
        names, step, added = _names(faults), faults[0].step or 1, faults[0].value
        hook, keys = (
            analysis.declaration.hooks.get(step),
            listed(f"#{name}" for name in _names(faults)),
        )
        loss = f"`{analysis.name}` {data_from(faults)} loses {listed(names)}"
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
        place = hook.place(write[0]) if hook and write else _hook_place(analysis, step)
        fixes = partial(_mend_loss, analysis, step, _stored(analysis, faults), added)
        yield finding_on(analysis, FIELD_LOST, message, place, names, fixes)


def _mend_loss(
    analysis: ClassAnalysis, step: int, lost: list[Field], added: tuple[str, ...]
) -> Iterator[Fix]:
    hook = analysis.declaration.hooks.get(step)
    if added:
        after = next(shape for version, shape in analysis.chain.shapes.items() if version > step)
        unwritten = [
            after.fields[name]
            for name in added
            if name in after.fields and not written_in(hook, name)
        ]
        retyped = [] if hook else analysis.since(analysis.chain.shapes.get(step, after)).retyped
        yield from step_fixes(
            analysis, step, Difference(unwritten, lost, retyped if after is analysis.shape else [])
        )
    elif hook and hook.node.body:
        data, names = hook.node.parameters[0].name, listed(field.name for field in lost)
        drafter = analysis.drafter(step)
        yield Fix(
            f"Carry {names} over",
            _amend(analysis, step, [keep(f.name, data, drafter.is_sure(f)) for f in lost]),
        )
        start = hook.place(hook.node.body[0]).start
        separator = statement_separator(analysis.source, start)
        removals = "".join(f"{data} := {drop(field.name).write(data)}{separator}" for field in lost)
        yield Fix(f"Drop {names} on purpose", [insert(analysis.source, start, removals)])


def _check_types(analysis: ClassAnalysis) -> Iterator[Finding]:
    unbumped = {change.new.name for change in analysis.changes.misfits}
    for faults in grouped(analysis, WRONG_TYPE, lambda fault: (fault.field, fault.step)):
        fault = faults[0]
        assert fault.field
        if fault.field in unbumped:
            continue
        field, hook = (
            analysis.shape.fields[fault.field],
            analysis.declaration.hooks.get(fault.step or 0),
        )
        write = written_in(hook, field.name)
        kind = types.union([each.value for each in faults])
        message = (
            f"For `{analysis.name}` {data_from(faults)}, `{field.name}` arrives as `{kind}` but is "
            "declared "
            f"`{field.type}`. Reconcile keeps it unchecked: convert it in a hook."
        )
        place = hook.place(write[1]) if hook and write else analysis.place_of(field.name)
        yield finding_on(
            analysis,
            WRONG_TYPE,
            message,
            place,
            [field.name],
            partial(_convert, analysis, field, faults),
        )


def _convert(analysis: ClassAnalysis, field: Field, faults: list[Fault]) -> Iterator[Fix]:
    kind = types.union([fault.value for fault in faults])
    step = faults[0].step or max(fault.start for fault in faults)
    hook = analysis.declaration.hooks.get(step)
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
            [insert(analysis.source, start, "("), insert(analysis.source, end, ") rounded")],
        )
    elif faults[0].step is None or converted("v", kind, field, analysis.lineage):
        drafter = Drafter(analysis.shape, analysis.chain.keys_before(step + 1), analysis.lineage)
        operation = drafter.carry(field, field, kind)
        yield Fix(
            f"Convert `{field.name}` in `{hook_selector(step)}`",
            _amend(analysis, step, [operation]),
        )


def _check_reused(analysis: ClassAnalysis) -> Iterator[Finding]:
    for faults in grouped(analysis, REUSED_NAME, lambda fault: fault.field):
        name, step = _names(faults)[0], max(fault.start for fault in faults)
        message = (
            f"`{analysis.name}` retired `{name}` in v{faults[-1].value}, and {data_from(faults)} "
            "still carries the "
            f"old value, which would come back. Remove `#{name}` in `{hook_selector(step)}`, or "
            "choose another name."
        )
        fix = partial(_remove_old, analysis, name, step)
        yield finding_on(analysis, REUSED_NAME, message, analysis.place_of(name), [name], fix)


def _remove_old(analysis: ClassAnalysis, name: str, step: int) -> list[Fix]:
    return [
        Fix(
            f"Remove the old `#{name}` in `{hook_selector(step)}`",
            _amend(analysis, step, [drop(name)]),
        )
    ]
