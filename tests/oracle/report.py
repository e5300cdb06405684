"""The figures, and the hooks behind each."""

from dataclasses import dataclass

from tests.oracle.compare import Agreement


@dataclass(frozen=True)
class Figure:
    title: str
    cases: list[str]
    total: int
    is_fault: bool = False


def figures(comparisons):
    sound = [each for each in comparisons if not each.hook.planted_bug]
    buggy = [each for each in comparisons if each.hook.planted_bug]
    runs = sum(len(each.dry_runs) for each in comparisons)
    unchecked = [_case(each, each.reason) for each in sound if each.verdict == "not checked"]
    caught = [_case(each, each.warnings[0]) for each in buggy if each.warnings]
    missed = [each for each in buggy if not each.warnings]
    undecided = [_bug(each) for each in missed if each.verdict != "safe"]
    called_safe = [_bug(each) for each in buggy if each.verdict == "safe"]
    warned = [_case(each, " | ".join(each.warnings)) for each in sound if each.warnings]
    different = _dry_runs(comparisons, Agreement.DIFFERENT)
    return [
        Figure("Sound hooks not checked", unchecked, len(sound)),
        Figure("Planted bugs caught", caught, len(buggy)),
        Figure("Planted bugs not checked", undecided, len(buggy)),
        Figure("Hooks wrongly called safe", called_safe, len(buggy), is_fault=True),
        Figure("Sound hooks wrongly warned about", warned, len(sound), is_fault=True),
        Figure("Dry runs that differ from the real answer", different, runs, is_fault=True),
        Figure("Dry runs with no answer", _dry_runs(comparisons, Agreement.UNKNOWN), runs),
    ]


def report(title, comparisons, verbose):
    """The table, then the cases where btshape is wrong, or with `verbose` all the cases."""
    rows = figures(comparisons)
    width = max(len(row.title) for row in rows)
    lines = [f"{title}: {len(comparisons)} model-labelled hooks", ""]
    for row in rows:
        share = len(row.cases) / max(row.total, 1)
        lines.append(f"{row.title:{width}}  {len(row.cases):3} of {row.total:3}  {share:4.0%}")
    for row in rows:
        if row.cases and (row.is_fault or verbose):
            lines += ["", f"{row.title}:", *(f"  {case}" for case in row.cases)]
    return "\n".join(lines) + "\n"


def _case(comparison, detail):
    return f"{comparison.hook.topic}/{comparison.hook.name}: {detail}"


def _bug(comparison):
    return _case(comparison, f"{comparison.hook.bug.value}, {comparison.hook.bug_description}")


def _dry_runs(comparisons, agreement):
    return [
        _case(comparison, f"on {run.input}: {run.detail}")
        for comparison in comparisons
        for run in comparison.dry_runs
        if run.agreement is agreement
    ]
