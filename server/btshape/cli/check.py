"""`btshape check`."""

import os
import sys
from argparse import Namespace
from collections import Counter
from contextlib import closing
from functools import partial

from btshape.analysis.wording import counted, listed
from btshape.cli.pre_commit import Plan, plan_for_pre_commit
from btshape.cli.reports import REPORTS
from btshape.cli.terminal import printable, shown_path, with_progress
from btshape.features.summary import omission_sentences
from btshape.history.failures import CannotCheck
from btshape.history.git import top_of_repository
from btshape.rules.rule import SEVERITIES, Severity
from btshape.workspace.batch import Report, check_paths
from btshape.workspace.files import Disk, real_path, staged_files
from btshape.workspace.fixing import Fixed, fix_paths
from btshape.workspace.trying import with_tried_fixes
from btshape.workspace.workspace import Workspace


def run(options: Namespace) -> int:
    paths = given_paths(options)
    folders = folders_of(paths)
    top = top_of_repository(folders[0])
    plan = _plan(top, options)
    workspace = Workspace(
        [os.path.realpath("."), *folders],
        options.against or plan.against,
        default_base=plan.default_base,
        files=partial(staged_files, top=top) if top and plan.is_staged else Disk,
        all_bodies=options.all,
    )
    with closing(workspace):
        sentences = []
        if plan.default_base and not options.against:
            sentences.append(f"The base is `{plan.default_base}`, unless the settings name one.")
        if options.fix:
            sentences += _about_fixes(fix_paths(workspace, paths))
        report = check_paths(workspace, paths, with_progress)
        shown = with_tried_fixes(workspace, report.findings)
        if options.format == "text" and not options.hints:
            shown = [each for each in shown if each.severity is not Severity.HINT]
        sentences.append(_totals(report))
        if len(shown) < len(report.findings):
            sentences.append("`--hints` lists the hints.")
        sentences += omission_sentences(report.omissions)
        print(REPORTS[options.format](shown, printable(" ".join(sentences))))
    if options.format != "text":
        failures = omission_sentences(each for each in report.omissions if each.is_failure)
        for message in (*(each.message for each in report.failed_files), *failures):
            print(printable(f"btshape: {message}"), file=sys.stderr)
    return report.status


def given_paths(options: Namespace) -> list[str]:
    """Raises CannotCheck if they, or the base to compare them with, are evidently mistyped."""
    if options.against == "":
        raise CannotCheck("--against is empty. Is a variable unset?")
    for path in options.paths:
        if not os.path.exists(path):
            raise CannotCheck(f"{path} does not exist.")
    return [*map(real_path, options.paths)]


def folders_of(paths: list[str]) -> list[str]:
    return [path if os.path.isdir(path) else os.path.dirname(path) for path in paths]


def _about_fixes(fixed: Fixed) -> list[str]:
    sentences = [f"Applied {counted(fixed.fix_count, 'fix')}."]
    if fixed.obstacles:
        causes = (f"`{shown_path(path)}` {why}" for path, why in fixed.obstacles.items())
        sentences.append(f"Held back others, because {listed(causes, mark='')}.")
    return sentences


def _plan(top: str | None, options: Namespace) -> Plan:
    if not options.staged and not options.pre_commit:
        return Plan()
    if top is None:
        raise CannotCheck("--staged and --pre-commit need a git repository.")
    return plan_for_pre_commit(top) if options.pre_commit else Plan(is_staged=True)


def _totals(report: Report) -> str:
    counts = Counter(finding.severity for finding in report.findings)
    found = ", ".join(
        counted(counts[each], each.replace("info", "note")) for each in SEVERITIES if counts[each]
    )
    if not found:
        found = "no findings in what could be checked" if report.omissions else "no findings"
    return f"Checked {counted(report.file_count, 'file')}: {found}."
