"""`btshape accept`."""

import os
from argparse import Namespace
from contextlib import closing

from btshape.analysis.wording import counted, listed
from btshape.cli.check import folders_of, given_paths
from btshape.cli.explain import rule_named
from btshape.cli.reports import as_text
from btshape.cli.terminal import printable, shown_path, with_progress
from btshape.features.summary import omission_sentences
from btshape.history.failures import CannotCheck
from btshape.rules.findings import one_line
from btshape.rules.rule import Finding, Severity
from btshape.workspace.accepting import Comment, accept
from btshape.workspace.batch import Report, check_paths
from btshape.workspace.workspace import Workspace


def run(options: Namespace) -> int:
    if not one_line(options.reason):
        raise CannotCheck("--reason is empty. Say why the existing data can bear this.")
    for code in options.codes:
        _require_acceptable(code)
    paths = given_paths(options)
    folders = [os.path.realpath("."), *folders_of(paths)]
    with closing(Workspace(folders, options.against)) as workspace:
        before = check_paths(workspace, paths, with_progress)
        if before.status == 2:
            raise CannotCheck(f"{_first_failure(before)} Nothing was written.")
        comments = accept(workspace, paths, _chosen(before, options.codes), options.reason)
        after = check_paths(workspace, paths)
        left = _chosen(after, options.codes)
        sentences = [f"Wrote {counted(len(comments), 'ignore comment')}."]
        if left:
            sentences.append(f"Not accepted: the {counted(len(left), 'finding')} above.")
        if others := len(_chosen(after, [])) - len(left):
            sentences.append(f"Left {counted(others, 'finding')} with another code.")
        sentences += omission_sentences(after.omissions)
        for comment in comments:
            print(printable(_described(comment)))
        print(as_text(left, printable(" ".join(sentences))))
    return 1 if left else 0


def _require_acceptable(code: str) -> None:
    if rule_named(code).severity is Severity.ERROR:
        raise CannotCheck(f"`{code}` is an error, which has to be fixed.")


def _first_failure(report: Report) -> str:
    if report.failed_files:
        finding = report.failed_files[0]
        return f"{shown_path(finding.source.path)}: {finding.message}"
    return omission_sentences(each for each in report.omissions if each.is_failure)[0]


def _chosen(report: Report, codes: list[str]) -> list[Finding]:
    loud = (finding for finding in report.findings if finding.is_loud)
    return [finding for finding in loud if not codes or finding.rule.code in codes]


def _described(comment: Comment) -> str:
    host, rule, fields = comment
    line = f"{shown_path(host.path)}: `{host.name}` accepts {rule.code}"
    return f"{line} for {listed(fields)}" if fields else line
