"""Applies the fixes that involve no guess."""

from btshape.edits.text import Edit, apply
from btshape.history.git import CannotCheck
from btshape.rules.rule import Finding
from btshape.syntax.source import Source
from btshape.workspace.batch import check_paths
from btshape.workspace.files import encoded_as_before, write_atomically
from btshape.workspace.workspace import Workspace

_MOST_ROUNDS = 50


def fix_paths(workspace: Workspace, paths: list[str]) -> int:
    """Works in memory until nothing is left to fix, then writes. Answers the number of fixes."""
    tree, count = workspace.tree, 0
    for _ in range(_MOST_ROUNDS):
        applied = _one_round(workspace, check_paths(workspace, paths).findings)
        count += applied
        workspace.invalidate()
        if not applied:
            break
    for path in tree.buffers:
        if tree.disk.stamp(path) != tree.stamps[path]:
            raise CannotCheck(f"{path} changed meanwhile, so nothing was written. Run again.")
    write_atomically({path: encoded_as_before(source) for path, source in tree.buffers.items()})
    return count


def _one_round(workspace: Workspace, findings: list[Finding]) -> int:
    """At most one kind of fix for each file, since a fix can change what the next should be."""
    edits: dict[Source, list[Edit]] = {}
    count = 0
    for finding in sorted(findings, key=lambda each: not each.is_loud):
        fix = next((fix for fix in finding.fixes() if fix.certain), None)
        sources = {edit.source for edit in fix.edits} if fix else set()
        if not fix or not sources or any(source.full_outline.faults for source in sources):
            continue
        is_respelling = finding.rule.group == "References"
        taken = [edit for source in sources for edit in edits.get(source, ())]
        overlaps = any(
            e.span.start <= finding.span.end and finding.span.start <= e.span.end for e in taken
        )
        if not taken or (is_respelling and not overlaps):
            count += 1
            for edit in fix.edits:
                edits.setdefault(edit.source, []).append(edit)
    for source, changes in edits.items():
        fixed = source.edited(apply(source.text, changes))
        if fixed.full_outline.faults:
            raise CannotCheck(
                f"A fix would break {source.path}, so nothing was written. Fix it by hand."
            )
        workspace.tree.set_buffer(source.path, fixed)
    return count
