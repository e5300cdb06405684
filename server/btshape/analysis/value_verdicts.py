"""What the Values that a class holds, and the places where it is stored, add to its verdicts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.held import EMBEDDED_CODE, HeldCheck, annotated_values, held_checks
from btshape.analysis.homes import values_inside
from btshape.analysis.stored import STORED_CODE, StoredCheck, stored_checks, unknown_readers
from btshape.analysis.value_changes import as_first_written, value_change
from btshape.inference.kinds import NOTHING, instance_of, join

if TYPE_CHECKING:
    from btshape.chains.tracing import Trace


def _held(analysis: ClassAnalysis, trace: Trace) -> list[HeldCheck]:
    return [each for each in held_checks(analysis) if each.stored.version == trace.start]


def _stored(analysis: ClassAnalysis, trace: Trace) -> list[StoredCheck]:
    return [each for each in stored_checks(analysis) if each.stored.version == trace.start]


def _harmed(analysis: ClassAnalysis, trace: Trace) -> Iterator[tuple[str, str]]:
    """Each code with a field. What strikes a later version's data strikes this on its way."""
    fields = trace.stored.fields if trace.stored else {}
    for held in held_checks(analysis):
        if (held.stored.version or 1) >= trace.start:
            yield from ((EMBEDDED_CODE, it.root) for it in held.harms if it.root in fields)
    for stored in _stored(analysis, trace):
        if stored.is_certain:
            names = (n for it in stored.failures for n in it.harm.fields or stored.change.names)
            yield from ((STORED_CODE, name) for name in names)


def faults_in_values(analysis: ClassAnalysis, trace: Trace) -> list[str]:
    harmed = _harmed(analysis, trace)
    return [f"{code} ({name})" for code, name in harmed if not analysis.accepts(code, name)]


def closes_gap(analysis: ClassAnalysis, trace: Trace) -> bool:
    """A hook that looks into held Values is followed only once their old shapes are put in."""
    if trace.gap is None or trace.gap.step is None or trace.stored is None:
        return False
    for later in (each for each in analysis.chain.traces if each.start >= trace.start):
        if later.has_gap_in_reconcile or any(result.dead_ends for result in later.followed):
            return False
    alike = [
        each
        for each in _held(analysis, trace)
        if each.contents and each.stored.fields == trace.stored.fields
    ]
    return bool(alike) and all(each.rebuilding and not each.rebuilding.gap for each in alike)


def doubt_about_values(analysis: ClassAnalysis, trace: Trace) -> str | None:
    for code, _ in _harmed(analysis, trace):
        return f"{code} was accepted"
    held = _held(analysis, trace)
    for check in held:
        if check.rebuilding and check.rebuilding.gap:
            return f"given the Values that it held, {check.rebuilding.gap}"
    for stored in _stored(analysis, trace):
        if stored.failures:
            return "if it was serialised in that shape, no reader rebuilds it"
        if stored.gap or unknown_readers(analysis):
            return f"where it is read, {stored.gap or 'not every reader is known'}"
    return _unrecorded_values(analysis, trace, held)


def _unrecorded_values(analysis: ClassAnalysis, trace: Trace, held: list[HeldCheck]) -> str | None:
    """Only a commit tells which shape of a Value went with which version of its holder."""
    traces = (each for each in analysis.chain.traces if each.start >= trace.start)
    read = [it for each in traces for step in each.followed for it, _ in step.value_fields_read]
    read = [found for found in read if not any(found in each.past for each in held)]
    named = annotated_values(analysis, trace.stored) if trace.stored and not held else []
    roots = join(NOTHING, *map(instance_of, (*named, *read)))
    for found in sorted(values_inside(analysis.classes, roots), key=lambda each: each.name):
        value = analysis.project.of(found)
        shapes = (as_first_written(record.shape) for record in value.records)
        if not value.is_transient and any(value_change(value, each).names for each in shapes):
            return f"nothing records which shape of `{found.name}` that data holds"
    return None
