"""Safe, faulty or not checked, for data of each earlier version."""

from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.chains.stages import Gap
from btshape.chains.tracing import Trace
from btshape.rules.rule import listed


class Verdict(NamedTuple):
    first: int
    last: int  # versions without a record are taken together
    state: str  # safe, faulty or not checked
    reason: str = ""
    dropped: tuple[str, ...] = ()

    @property
    def versions(self) -> str:
        return f"v{self.first}" if self.first == self.last else f"v{self.first} to v{self.last}"


def verdicts(analysis: ClassAnalysis) -> list[Verdict]:
    if not analysis.has_instances or analysis.version == 1:
        return []
    retired = analysis.baseline.retired_versions(analysis.found)
    known = {version: Verdict(version, version, "retired") for version in retired}
    for trace in analysis.chain.traces:
        verdict = _judge(analysis, trace)
        if trace.start not in known and (trace.recorded or verdict.state == "faulty"):
            known[trace.start] = verdict
    result, expected = [], 1
    for version in [*sorted(each for each in known if each < analysis.version), analysis.version]:
        if expected < version:
            result.append(
                Verdict(expected, version - 1, "not checked", "there is no record of that shape")
            )
        result += [known[version]] if version < analysis.version else []
        expected = version + 1
    return result


def _judge(analysis: ClassAnalysis, trace: Trace) -> Verdict:
    standing = [fault for fault in trace.faults if not analysis.accepts(fault.code, fault.field)]
    accepted = [fault.code for fault in trace.faults if fault.code != "field-lost"]
    state, reason = "safe", ""
    if standing:
        causes = (fault.code + (f" ({fault.field})" if fault.field else "") for fault in standing)
        state, reason = "faulty", listed(dict.fromkeys(causes), mark="")
    elif accepted:
        state, reason = "not checked", f"{accepted[0]} was accepted"
    elif trace.gap:
        state, reason = "not checked", _explained(analysis, trace.gap)
    return Verdict(trace.start, trace.start, state, reason, tuple(trace.dropped))


def _explained(analysis: ClassAnalysis, gap: Gap) -> str:
    hook = analysis.declaration.hooks.get(gap.step or 0)
    if hook is None:
        return gap.reason
    line = (
        f" on line {analysis.source.lines.line_of(hook.place(gap.site).start) + 1}"
        if gap.site
        else ""
    )
    return f"in `{hook.node.selector}`{line}, {gap.reason}"
