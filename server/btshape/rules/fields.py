"""Fields that come out of the chain lost, stale or of the wrong type."""

from collections.abc import Iterator
from functools import partial

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.drafts import calls_of, draft_step
from btshape.analysis.wording import it, listed
from btshape.chains.faults import FieldLost, ReusedName, UndeclaredKey, WrongType
from btshape.edits.hooks import extend, reword
from btshape.edits.operations import Operation, drop, keep
from btshape.edits.promises import Moves
from btshape.edits.text import Edit, Fix, insert, statement_separator
from btshape.rules.chain_faults import data_from, failing, grouped, written_in
from btshape.rules.conflicts import or_conflict
from btshape.rules.findings import finding_on
from btshape.rules.migration_fixes import answers_at, fix_for
from btshape.rules.rule import Finding, Group, Rule, Severity
from btshape.rules.unbumped import DROPPED
from btshape.shapes import types
from btshape.shapes.difference import Difference
from btshape.shapes.model import Field
from btshape.shapes.naming import hook_selector
from btshape.syntax.nodes import Send, Type, ungrouped

FIELD_LOST = Rule(
    FieldLost.code,
    Severity.WARNING,
    Group.CHAINS,
    """
    A stored value does not arrive. Either its field is still declared, and a hook overwrites it or
    leaves it out of a new Dictionary; or the step that drops it also adds a field, which looks like
    a rename. Carry the value over, or say that the loss is meant with `removeKey:`.

    A botched rename counts too: the hook reads the old key, or a misspelling of it, and the value
    reaches the new field on no path. A value that only one branch needs is not lost.
    """,
)
WRONG_TYPE = Rule(
    WrongType.code,
    Severity.WARNING,
    Group.CHAINS,
    """
    A value arrives with a type that its field does not admit. Reconcile never checks types, so the
    instance fails later, far from the cause. Often a retyped field is not converted, or `/`, which
    always answers a Float, feeds an Integer field where `div:` was meant.
    """,
)
REUSED_NAME = Rule(
    ReusedName.code,
    Severity.WARNING,
    Group.CHAINS,
    """
    A name that an earlier version retired is declared again, with or without a bump. Nothing is
    dropped between steps, so the oldest data still carries the old value, which comes back in place
    of the default. Remove the key in the step that retired it, or choose another name.
    """,
)


def _amend(analysis: ClassAnalysis, step: int, operations: list[Operation]) -> list[Edit]:
    return extend(analysis.found, step, operations, analysis.needs_annotations)


def check_fields(analysis: ClassAnalysis) -> Iterator[Finding]:
    if analysis.has_instances:
        for check in (_check_lost, _check_types, _check_reused):
            yield from check(analysis)


def _check_lost(analysis: ClassAnalysis) -> Iterator[Finding]:
    for group in grouped(analysis, FieldLost, lambda fault: (fault.step, fault.added)):
        # A drop at the current version has its own warning, or its own acceptance.
        unbumped = {field.name for field in analysis.changes.dropped}
        faults = [
            fault
            for fault in group
            if fault.field not in unbumped and not analysis.accepts(DROPPED.code, fault.field)
        ]
        if faults:
            yield _field_lost(analysis, faults)


def _field_lost(analysis: ClassAnalysis, faults: list[FieldLost]) -> Finding:
    # Each field as it last was.
    lost = {fault.field: fault.stored.fields[fault.field] for fault in faults}
    names = [*lost]
    keys = listed(f"#{name}" for name in names)
    step = faults[0].step or 1
    added = faults[0].added
    hook = analysis.declaration.hooks.get(step)
    write = written_in(hook, names[0])
    loss = f"`{analysis.name}` {data_from(faults)} loses {listed(names)}"
    if added:
        outcome = f"{loss}, while that step adds {listed(added)}"
        if fails_on := faults[0].fails_on:
            outcome = (
                f"{failing(analysis, faults)}: they have {listed(names)} but lack "
                f"{listed(fails_on)}, so reconcile fails"
            )
        message = (
            f"{outcome}. "
            f"If that is a rename, carry {keys} over in `{hook_selector(step)}`; "
            f"if not, remove {it(names)} there."
        )
        botched = {fault.field for fault in faults if fault.is_botched}
        fixes = partial(_mend_rename, analysis, step, [*lost.values()], added, botched)
    else:
        how = "overwrites" if write else "leaves out"
        message = (
            f"{loss}: `{hook_selector(step)}` {how} what is stored. "
            f"Carry {keys} over, or remove {it(names)} first."
        )
        fixes = partial(_mend_hook, analysis, step, [*lost.values()])
    place = None
    if hook:
        place = hook.place_or_selector(write.key if write else None)
    rule, message = or_conflict(analysis, faults, FIELD_LOST, message)
    return finding_on(analysis, rule, message, place, names, fixes)


def _mend_rename(
    analysis: ClassAnalysis, step: int, lost: list[Field], added: tuple[str, ...], botched: set[str]
) -> Iterator[Fix]:
    # Another statement at its end mends a hook only while the value is still there.
    keys = analysis.drafter_after(step).keys or {}
    lost = [field for field in lost if field.name not in botched or field.name in keys]
    if not lost:
        return
    hook = analysis.declaration.hooks.get(step)
    shapes = analysis.chain.shapes
    after = next(shape for version, shape in shapes.items() if version > step)
    fed = {name for name, key in keys.items() if key.sure}
    unwritten = [
        after.fields[name]
        for name in added
        if name in after.fields and name not in fed and not written_in(hook, name)
    ]
    retyped = []
    if hook is None and after == analysis.shape:
        retyped = analysis.since(shapes.get(step, after)).retyped
    difference = Difference(unwritten, lost, retyped)
    # Such a key has its own warning, and may be what another new field is waiting for.
    strays = {fault.field for fault in analysis.faults if isinstance(fault, UndeclaredKey)}
    strays -= {field.name for field in lost}
    for answer in answers_at(analysis, step, difference):
        answer = answer._replace(left_open=answer.left_open | strays)
        # Dropping a value that the hook has read still looks like a rename gone wrong.
        if answer.renames or botched.isdisjoint(field.name for field in lost):
            yield fix_for(analysis, step, difference, answer)


def _mend_hook(analysis: ClassAnalysis, step: int, lost: list[Field]) -> Iterator[Fix]:
    hook = analysis.declaration.hooks.get(step)
    if hook is None or not hook.node.body:
        return
    data = hook.node.parameters[0].name
    names = listed(field.name for field in lost)
    drafter = analysis.drafter(step)
    operations = [keep(field.name, data, drafter.is_sure(field)) for field in lost]
    yield Fix(f"Carry {names} over", _amend(analysis, step, operations))
    start = hook.place(hook.node.body[0]).start
    separator = statement_separator(analysis.source, start)
    removals = "".join(f"{data} := {drop(field.name).write(data)}{separator}" for field in lost)
    drops = [drop(field.name).summary for field in lost]
    comment = reword(analysis.found, step, lambda deeds: drops + deeds)
    yield Fix(f"Drop {names} on purpose", [*comment, insert(analysis.source, start, removals)])


def _check_types(analysis: ClassAnalysis) -> Iterator[Finding]:
    unbumped = {change.new.name for change in analysis.changes.misfits}
    for faults in grouped(analysis, WrongType, lambda fault: (fault.field, fault.step)):
        if faults[0].field in unbumped:
            continue
        field = analysis.shape.fields[faults[0].field]
        hook = analysis.declaration.hooks.get(faults[0].step or 0)
        write = written_in(hook, field.name)
        actual = types.union([fault.actual for fault in faults])
        misfit = f"`{field.name}` arrives as `{actual}` but is declared `{field.type}`"
        message = (
            f"`{analysis.name}` {data_from(faults)} gets a value of the wrong type: "
            f"{faults[0].example or misfit}. Convert it in a hook."
        )
        place = hook.place(write.value) if hook and write else analysis.place_of(field.name)
        fixes = partial(_convert, analysis, field, actual, faults)
        rule, message = or_conflict(analysis, faults, WRONG_TYPE, message)
        yield finding_on(analysis, rule, message, place, [field.name], fixes)


def _convert(
    analysis: ClassAnalysis, field: Field, actual: Type, faults: list[WrongType]
) -> Iterator[Fix]:
    writing_step = faults[0].step
    if writing_step and (fix := _round_quotient(analysis, field, writing_step)):
        yield fix
        return
    arriving = field._replace(meaning=actual, default=None)
    step = writing_step or max(fault.start for fault in faults)
    draft = draft_step(analysis, step, lambda drafter: [drafter.carry(arriving, field)])
    (operation,) = draft.operations
    changes_nothing = any(isinstance(promise, Moves) for promise in operation.promises)
    if not changes_nothing and (writing_step is None or not operation.to_do):
        yield Fix(f"Convert `{field.name}` in `{hook_selector(draft.step)}`", draft.edits)


def _round_quotient(analysis: ClassAnalysis, field: Field, step: int) -> Fix | None:
    """For a hook that puts the result of `/` into an Integer field."""
    hook = analysis.declaration.hooks.get(step)
    write = written_in(hook, field.name)
    if hook is None or write is None or str(field.meaning) != "Integer":
        return None
    quotient = ungrouped(write.value)
    if not isinstance(quotient, Send) or quotient.selector != "/":
        return None
    start, end = hook.place(quotient)
    edits = [insert(analysis.source, start, "("), insert(analysis.source, end, ") rounded")]
    return Fix("Round the quotient", edits)


def _check_reused(analysis: ClassAnalysis) -> Iterator[Finding]:
    for faults in grouped(analysis, ReusedName, lambda fault: fault.field):
        if _has_only_moved(analysis, faults[0]):
            continue
        name = faults[0].field
        step = max(fault.start for fault in faults)
        message = (
            f"`{analysis.name}` retired `{name}` in v{faults[-1].retired_in}, "
            f"and {data_from(faults)} still carries the old value, which would come back. "
            f"Remove `#{name}` in `{hook_selector(step)}`, or choose another name."
        )
        fixes = partial(_remove_old, analysis, name, step)
        yield finding_on(analysis, REUSED_NAME, message, analysis.place_of(name), [name], fixes)


def _has_only_moved(analysis: ClassAnalysis, fault: ReusedName) -> bool:
    """A field that moves to another file is in neither between the saves of the two."""
    stored = fault.stored and fault.stored.fields.get(fault.field)
    has_moved = stored and stored.owner not in ("", analysis.shape.fields[fault.field].owner)
    lacking = (each for each in analysis.records if each.shape.surely_lacks(fault.field))
    since = (record for record in lacking if record.version > fault.start)
    return bool(has_moved) and all(record.is_from_editor for record in since)


def _remove_old(analysis: ClassAnalysis, name: str, step: int) -> list[Fix]:
    for call in calls_of(analysis, step):
        faults = (fault for fault in call.caller.faults if isinstance(fault, ReusedName))
        if name in call.caller.shape.fields and all(fault.field != name for fault in faults):
            return []  # the descendant has had the field all along
    edits = _amend(analysis, step, [drop(name)])
    return [Fix(f"Remove the old `#{name}` in `{hook_selector(step)}`", edits)]
