"""Writes ignore comments for the warnings that stand."""

from collections.abc import Iterator
from typing import NamedTuple

from btshape.rules.findings import ignore_comment
from btshape.rules.removed import CLASS_REMOVED
from btshape.rules.rule import Finding, Rule, Severity
from btshape.shapes.classes import Class
from btshape.shapes.tree import is_under
from btshape.workspace.batch import check_paths
from btshape.workspace.editing import edit_buffers, why_not_editable
from btshape.workspace.workspace import Workspace
from btshape.workspace.writing import write_sources


class Comment(NamedTuple):
    host: Class
    rule: Rule
    fields: tuple[str, ...]


class _Warning(NamedTuple):
    """One field of a finding, which stays the same while comments move the text."""

    host: Class
    rule: Rule
    field: str | None


def _can_be_accepted(rule: Rule) -> bool:
    """What a setting makes an error can be. A removed class has nowhere to hold a comment."""
    return rule.severity is not Severity.ERROR and rule is not CLASS_REMOVED


def accept(
    workspace: Workspace, paths: list[str], findings: list[Finding], reason: str
) -> list[Comment]:
    """Only these findings: one that a comment uncovers has not been seen by anyone.

    Ancestors go first, since a comment there may cover a whole family.
    """

    def depth(warning: _Warning) -> int:
        return len(workspace.classes.ancestry(warning.host))

    written: list[Comment] = []
    pending = [*_warnings(workspace, paths, findings)]
    while pending:
        least = min(map(depth, pending))
        comments = _comments([each for each in pending if depth(each) == least])
        deeper = [each for each in pending if depth(each) > least]
        edit_buffers(workspace.tree, [ignore_comment(*each, reason) for each in comments])
        written += comments
        standing = set(_warnings(workspace, paths, check_paths(workspace, paths).findings))
        pending = [each for each in deeper if each in standing]
    write_sources(workspace.tree, workspace.tree.buffers.values())
    return written


def _warnings(
    workspace: Workspace, paths: list[str], findings: list[Finding]
) -> Iterator[_Warning]:
    for finding in findings:
        host = _host(workspace, paths, finding) if _can_be_accepted(finding.rule) else None
        if host and not why_not_editable(host.source):
            for field in finding.fields or (None,):
                yield _Warning(host, finding.rule, field)


def _host(workspace: Workspace, paths: list[str], finding: Finding) -> Class | None:
    """The class that it stands in. A use in a document is accepted by the field's own class."""
    path = finding.source.path
    if path.endswith(".bt") and (around := workspace.classes.around(path, finding.span.start)):
        return around
    for source, span, _ in finding.related:
        is_chosen = any(is_under(source.path, each) for each in paths)
        owner = workspace.classes.around(source.path, span.start) if is_chosen else None
        if owner and owner.name == finding.class_name:
            return owner
    return None


def _comments(warnings: list[_Warning]) -> list[Comment]:
    """One for each class and rule. A warning without a field needs a comment that names none."""
    grouped: dict[tuple[Class, Rule], list[str | None]] = {}
    for host, rule, field in dict.fromkeys(warnings):
        grouped.setdefault((host, rule), []).append(field)
    return [
        Comment(host, rule, () if None in fields else tuple(filter(None, fields)))
        for (host, rule), fields in grouped.items()
    ]
