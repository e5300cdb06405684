"""`btshape check`."""

import os
import sys
from argparse import Namespace
from collections import Counter
from contextlib import closing

from btshape.cli.reports import REPORTS
from btshape.cli.terminal import counted, printable, with_progress
from btshape.features.verdicts import verdicts
from btshape.history.git import CannotCheck, Repository, top_of_repository
from btshape.rules.files import UNREADABLE_FILE
from btshape.rules.rule import SEVERITIES, listed
from btshape.shapes.classes import classes_in
from btshape.workspace.batch import Report, check_paths
from btshape.workspace.files import Staged
from btshape.workspace.fixing import fix_paths
from btshape.workspace.workspace import Workspace


def run(options: Namespace) -> int:
    for path in options.paths:
        if not os.path.exists(path):
            raise CannotCheck(f"{path} does not exist.")
    paths = [*map(os.path.realpath, options.paths)]
    folders = [path if os.path.isdir(path) else os.path.dirname(path) for path in paths]
    disk = _staged(folders[0]) if options.staged else None
    with closing(Workspace([os.path.realpath("."), *folders], options.against, disk)) as workspace:
        fixed = fix_paths(workspace, paths) if options.fix else 0
        report = check_paths(workspace, paths, options.all, with_progress)
        summary = f"Applied {counted(fixed, 'fix')}. " * options.fix + _summary(workspace, report)
        print(REPORTS[options.format](report.findings, printable(summary)))
    troubles = [finding for finding in report.findings if finding.rule is UNREADABLE_FILE]
    if options.format != "text":
        for finding in troubles:
            print(printable(f"btshape: {finding.message}"), file=sys.stderr)
    return 2 if troubles else int(any(finding.is_loud for finding in report.findings))


def _staged(folder: str) -> Staged:
    top = top_of_repository(folder)
    if top is None:
        raise CannotCheck("--staged needs a git repository.")
    return Staged(Repository(top))


def _summary(workspace: Workspace, report: Report) -> str:
    counts = Counter(finding.severity for finding in report.findings)
    found = ", ".join(
        counted(counts[each], each.replace("info", "note")) for each in SEVERITIES if counts[each]
    )
    sentences = [f"Checked {counted(report.file_count, 'file')}: {found or 'no findings'}."]
    for package in report.packages:
        if (
            workspace.tree.listing(package.root).sources
            and not workspace.setup(package).history.has_baseline
        ):
            name = f" for `{package.name}`" * bool(package.name)
            sentences.append(
                f"No baseline{name} ({workspace.why_no_git(package)}), so changes were not checked."
            )
    sources = (workspace.tree.source(path) for path in report.paths if path.endswith(".bt"))
    unchecked = [
        found.name
        for source in sources
        if source and "shapeVersion" in source.text and not workspace.is_excluded(source.path)
        for found in classes_in(source)
        if any(each.state == "not checked" for each in verdicts(workspace.project.of(found)))
    ]
    if unchecked:
        sentences.append(
            f"Chains not checked in full: {listed(unchecked)} (`btshape show` says why)."
        )
    return " ".join(sentences)
