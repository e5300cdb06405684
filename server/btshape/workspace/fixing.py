"""Applies the fixes that involve no guess."""

import os

from btshape.edits.text import Edit, Fix, apply
from btshape.history.failures import CannotCheck
from btshape.rules.rule import Finding, Group
from btshape.syntax.source import Source
from btshape.workspace.batch import check_paths
from btshape.workspace.workspace import Workspace
from btshape.workspace.writing import encoded_as_before, write_atomically

_MOST_ROUNDS = 50


def fix_paths(workspace: Workspace, paths: list[str]) -> int:
    """Works in memory until nothing is left to fix, then writes. Answers the number of fixes."""
    tree = workspace.tree
    count = 0
    for _ in range(_MOST_ROUNDS):
        applied = _one_round(workspace, check_paths(workspace, paths).findings)
        count += applied
        if not applied:
            break
    for path in tree.buffers:
        if tree.is_stale(path):
            raise CannotCheck(f"{path} changed meanwhile, so nothing was written. Run again.")
    write_atomically({path: encoded_as_before(source) for path, source in tree.buffers.items()})
    return count


def _can_be_applied(fix: Fix) -> bool:
    """A file outside a sparse checkout is not there to be written."""
    sources = {edit.source for edit in fix.edits}
    return bool(sources) and all(not each.faults and os.path.exists(each.path) for each in sources)


def _one_round(workspace: Workspace, findings: list[Finding]) -> int:
    """At most one kind of fix for each file, since a fix can change what the next should be."""
    edits: dict[Source, list[Edit]] = {}
    count = 0
    for finding in sorted(findings, key=lambda each: not each.is_loud):
        fix = next((fix for fix in finding.fixes() if fix.certain), None)
        if fix is None or not _can_be_applied(fix):
            continue
        is_respelling = finding.rule.group == Group.REFERENCES
        sources = {edit.source for edit in fix.edits}
        taken = [edit.span for source in sources for edit in edits.get(source, ())]
        overlaps = any(
            span.start <= finding.span.end and finding.span.start <= span.end for span in taken
        )
        if not taken or (is_respelling and not overlaps):
            count += 1
            for edit in fix.edits:
                edits.setdefault(edit.source, []).append(edit)
    for source, changes in edits.items():
        fixed = source.edited(apply(source.text, changes))
        if fixed.faults:
            raise CannotCheck(
                f"A fix would break {source.path}, so nothing was written. Fix it by hand."
            )
        workspace.tree.set_buffer(source.path, fixed)
    return count
