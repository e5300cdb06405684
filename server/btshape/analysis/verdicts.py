"""Safe, faulty or not checked, for data of each earlier version."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.conflicts import strikes_one_side
from btshape.analysis.value_verdicts import closes_gap, doubt_about_values, faults_in_values
from btshape.analysis.wording import listed
from btshape.chains.faults import Fault, FieldLost
from btshape.tracking.answers import tracked

if TYPE_CHECKING:
    from btshape.chains.steps import Gap
    from btshape.chains.tracing import Trace


class VerdictState(StrEnum):
    SAFE = "safe"
    FAULTY = "faulty"
    NOT_CHECKED = "not checked"
    RETIRED = "retired"  # the lock says that no data of that version is left


class Verdict(NamedTuple):
    first: int
    last: int  # versions without a record are taken together
    state: VerdictState
    reason: str = ""
    dropped: tuple[str, ...] = ()

    @property
    def versions(self) -> str:
        return f"v{self.first}" if self.first == self.last else f"v{self.first} to v{self.last}"


@tracked
def verdicts(analysis: ClassAnalysis) -> list[Verdict]:
    if not analysis.has_lasting_instances or analysis.version == 1:
        return []
    known = {
        version: Verdict(version, version, VerdictState.RETIRED)
        for version in analysis.baseline.retired_versions(analysis.found)
        if version < analysis.version
    }
    for trace in analysis.chain.traces:
        verdict = _judge(analysis, trace)
        if trace.stored is not None or verdict.state is VerdictState.FAULTY:
            known[trace.start] = _worse(known.get(trace.start, verdict), verdict)
    result = []
    first_unlisted = 1
    for version in sorted(known):
        if first_unlisted < version:
            result.append(_unrecorded(first_unlisted, version - 1))
        result.append(known[version])
        first_unlisted = version + 1
    if first_unlisted < analysis.version:
        result.append(_unrecorded(first_unlisted, analysis.version - 1))
    return result


def _worse(one: Verdict, other: Verdict) -> Verdict:
    """For two shapes of one version."""
    order = [VerdictState.RETIRED, VerdictState.FAULTY, VerdictState.NOT_CHECKED, VerdictState.SAFE]
    worse = min(one, other, key=lambda verdict: order.index(verdict.state))
    return worse._replace(dropped=tuple(dict.fromkeys(one.dropped + other.dropped)))


def _unrecorded(first: int, last: int) -> Verdict:
    return Verdict(first, last, VerdictState.NOT_CHECKED, "there is no record of that shape")


def _judge(analysis: ClassAnalysis, trace: Trace) -> Verdict:
    def verdict(state: VerdictState, reason: str = "") -> Verdict:
        return Verdict(trace.start, trace.start, state, reason, tuple(trace.dropped))

    standing = [fault for fault in trace.faults if not _is_accepted(analysis, fault)]
    if causes := [*map(_cause, standing), *faults_in_values(analysis, trace)]:
        return verdict(VerdictState.FAULTY, listed(dict.fromkeys(causes), mark=""))
    # An accepted loss is a drop, which the verdict names. Any other fault still strikes.
    accepted = [fault for fault in trace.faults if not isinstance(fault, FieldLost)]
    if accepted:
        return verdict(VerdictState.NOT_CHECKED, f"{accepted[0].code} was accepted")
    if trace.gap and not closes_gap(analysis, trace):
        return verdict(VerdictState.NOT_CHECKED, _explained(analysis, trace.gap))
    if reason := doubt_about_values(analysis, trace):
        return verdict(VerdictState.NOT_CHECKED, reason)
    early = (fault for fault in analysis.early_faults if fault.start == trace.start)
    if names := [*dict.fromkeys(fault.field for fault in early)]:
        reason = f"it fails for any data from before {listed(names)} joined (missing-key)"
        return verdict(VerdictState.NOT_CHECKED, reason)
    return verdict(VerdictState.SAFE)


def _is_accepted(analysis: ClassAnalysis, fault: Fault) -> bool:
    if analysis.accepts(fault.code, fault.field):
        return True
    return strikes_one_side(analysis, [fault]) and analysis.accepts("version-conflict", fault.field)


def _cause(fault: Fault) -> str:
    return f"{fault.code} ({fault.field})" if fault.field else fault.code


def _explained(analysis: ClassAnalysis, gap: Gap) -> str:
    hook = analysis.declaration.hooks.get(gap.step or 0)
    if hook is None:
        return gap.reason
    if gap.site is None:
        return f"in `{hook.node.selector}`, {gap.reason}"
    line = analysis.source.lines.line_of(hook.place(gap.site).start) + 1
    return f"in `{hook.node.selector}` on line {line}, {gap.reason}"
