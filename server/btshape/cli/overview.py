"""`btshape show` with no arguments: a line for each class that has state."""

from collections.abc import Container
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.homes import storings
from btshape.analysis.judgements import WORST_FIRST
from btshape.analysis.omissions import change_omissions
from btshape.analysis.verdicts import VerdictState, verdicts
from btshape.analysis.wording import counted, listed
from btshape.cli.terminal import VERDICT_STYLES, printable, styled
from btshape.features.homes import home_titles
from btshape.features.standing import standing_findings
from btshape.features.summary import omission_sentences

_HEADINGS = ("Class", "Version", "Fields", "Homes")


class _Line(NamedTuple):
    cells: tuple[str, ...]
    state: VerdictState | None  # None if there is no earlier version and nothing is wrong
    remark: str


def overview(analyses: list[ClassAnalysis], selected: Container[str]) -> str:
    """Only the `selected` files can have findings."""
    with_state = [each for each in analyses if _has_state(each)]
    lines = [_line(each, each.found.path in selected) for each in with_state]
    lines.sort(key=lambda line: ((*WORST_FIRST, None).index(line.state), line.cells))
    closing = f"{counted(len(lines), 'class')} with state"
    if others := len(analyses) - len(lines):
        closing += f", and {others} abstract, transient or without fields"
    closing += ". `btshape show CLASS` gives the fields and the chain of one."
    if not lines:
        return closing if analyses else "There are no classes here."
    omissions = (it for each in with_state for it in each.baseline.omissions(each.found))
    gaps = map(printable, omission_sentences(omissions))
    rows = [_HEADINGS, *(line.cells for line in lines)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    heading, *table = ("  ".join(map(str.ljust, row, widths)) for row in rows)
    table = [f"{printable(row)}  {_verdict(line)}" for row, line in zip(table, lines, strict=True)]
    return "\n".join([styled(f"{heading}  Old data", "bold"), *table, "", *gaps, closing])


def _has_state(analysis: ClassAnalysis) -> bool:
    shape = analysis.shape
    if not shape.has_instances or not (shape.fields or analysis.version > 1):
        return False
    return not analysis.is_transient or bool(storings(analysis))


def _line(analysis: ClassAnalysis, may_have_findings: bool) -> _Line:
    name = analysis.title.replace("`", "")
    places = ["actor"] if "Actor" in analysis.shape.ancestors else [*home_titles(analysis)]
    version = str(analysis.version or "?")
    cells = (name, version, str(len(analysis.shape.fields)), "; ".join(places) or "none in sight")
    if not may_have_findings:
        return _Line(cells, None, "")
    if codes := [finding.rule.code for finding in standing_findings(analysis)]:
        return _Line(cells, VerdictState.FAULTY, f": {', '.join(dict.fromkeys(codes))}")
    for state in (VerdictState.FAULTY, VerdictState.NOT_CHECKED):
        if alike := [each for each in verdicts(analysis) if each.state is state]:
            spans = listed((each.versions for each in alike), mark="")
            return _Line(cells, state, printable(f" from {spans}: {alike[-1].reason}"))
    if any(change_omissions(analysis)):
        return _Line(cells, VerdictState.NOT_CHECKED, "")
    is_safe = any(each.state is VerdictState.SAFE for each in verdicts(analysis))
    return _Line(cells, VerdictState.SAFE if is_safe else None, "")


def _verdict(line: _Line) -> str:
    if line.state is None:
        return styled("no earlier version", "dim")
    return styled(line.state, VERDICT_STYLES[line.state]) + line.remark
