"""Safe, faulty or not checked, for data of each earlier version."""

from typing import NamedTuple

from btshape.chain.stages import Gap
from btshape.chain.tracing import Trace
from btshape.rules.rule import listed
from btshape.rules.subject import Subject


class Verdict(NamedTuple):
    first: int
    last: int  # versions without a record are taken together
    state: str  # safe, faulty or not checked
    reason: str = ""
    dropped: tuple[str, ...] = ()

    @property
    def versions(self) -> str:
        return f"v{self.first}" if self.first == self.last else f"v{self.first} to v{self.last}"


def verdicts(subject: Subject) -> list[Verdict]:
    if not subject.has_instances or subject.version == 1:
        return []
    entry = (subject.history.lock or {}).get(
        subject.history.lock_key(subject.found, subject.classes)
    )
    known = {
        version: Verdict(version, version, "retired")
        for version in (entry.retired if entry else ())
    }
    for trace in subject.chain.traces:
        verdict = _judge(subject, trace)
        if trace.start not in known and (trace.recorded or verdict.state == "faulty"):
            known[trace.start] = verdict
    result, expected = [], 1
    for version in [*sorted(each for each in known if each < subject.version), subject.version]:
        if expected < version:
            result.append(
                Verdict(expected, version - 1, "not checked", "there is no record of that shape")
            )
        result += [known[version]] if version < subject.version else []
        expected = version + 1
    return result


def _judge(subject: Subject, trace: Trace) -> Verdict:
    standing = [fault for fault in trace.faults if not subject.accepts(fault.code, fault.field)]
    accepted = [fault.code for fault in trace.faults if fault.code != "field-lost"]
    state, reason = "safe", ""
    if standing:
        causes = (fault.code + (f" ({fault.field})" if fault.field else "") for fault in standing)
        state, reason = "faulty", listed(dict.fromkeys(causes), mark="")
    elif accepted:
        state, reason = "not checked", f"{accepted[0]} was accepted"
    elif trace.gap:
        state, reason = "not checked", _explained(subject, trace.gap)
    return Verdict(trace.start, trace.start, state, reason, tuple(trace.dropped))


def _explained(subject: Subject, gap: Gap) -> str:
    hook = subject.declaration.hooks.get(gap.step or 0)
    if hook is None:
        return gap.reason
    line = (
        f" on line {subject.source.lines.line_of(hook.place(gap.site).start) + 1}"
        if gap.site
        else ""
    )
    return f"in `{hook.node.selector}`{line}, {gap.reason}"
