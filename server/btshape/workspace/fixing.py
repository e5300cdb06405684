"""Applies the fixes that involve no guess."""

import sys
from bisect import bisect_left, insort
from collections.abc import Callable
from typing import NamedTuple

from btshape.edits.text import Edit, Fix
from btshape.history.failures import CannotCheck
from btshape.rules.rule import Finding, Group
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source
from btshape.workspace.batch import check_paths
from btshape.workspace.editing import edit_buffers, why_not_editable
from btshape.workspace.offers import Offers, Place, by_place, place_of
from btshape.workspace.trying import with_tried_fixes
from btshape.workspace.workspace import Workspace
from btshape.workspace.writing import write_sources

# A fix may uncover another finding, so a round need not leave fewer.
_MOST_ROUNDS_WITHOUT_PROGRESS = 20


class Fixed(NamedTuple):
    fix_count: int
    obstacles: dict[str, str]  # by path, why a fix that needs the file was held back


def fix_paths(workspace: Workspace, paths: list[str]) -> Fixed:
    """Works in memory until nothing is left to fix, then writes."""
    tree = workspace.tree
    fix_count = 0
    fewest_findings = sys.maxsize
    rounds_without_progress = 0
    while True:
        findings = with_tried_fixes(workspace, check_paths(workspace, paths).findings)
        this_round = _Round(findings, workspace.is_excluded)
        if not this_round.mended:
            write_sources(tree, tree.buffers.values())
            return Fixed(fix_count, this_round.obstacles)
        if len(findings) < fewest_findings:
            fewest_findings = len(findings)
            rounds_without_progress = 0
        else:
            rounds_without_progress += 1
        if rounds_without_progress > _MOST_ROUNDS_WITHOUT_PROGRESS:
            stubborn = this_round.mended[0]
            raise CannotCheck(
                f"The fix for `{stubborn.rule.code}` in {stubborn.source.path} does not settle, "
                "so nothing was written. Make it by hand."
            )
        fix_count += len(this_round.mended)
        edit_buffers(tree, this_round.edits)


class _Round:
    """The fixes that can go in together.

    A class gets one, since a fix can change what the next should be. Fixes may share their edits to
    a class, as those of a Value's holders do. A respelling needs only its own span to be free.
    """

    def __init__(self, findings: list[Finding], is_excluded: Callable[[str], bool]) -> None:
        self._is_excluded = is_excluded
        self.mended: list[Finding] = []
        self.edits: list[Edit] = []
        self.obstacles: dict[str, str] = {}
        self._offers = Offers()
        self._edits_by_place: dict[Place, list[Edit]] = {}
        self._sorted_spans: dict[Source, list[Span]] = {}
        for finding in sorted(findings, key=lambda each: (_is_respelling(each), not each.is_loud)):
            fix = self._certain_fix(finding)
            if fix and self._can_be_written(fix):
                self._take(finding, fix)

    def _certain_fix(self, finding: Finding) -> Fix | None:
        if not _is_respelling(finding) and place_of(finding) in self._edits_by_place:
            return None
        if self._offers.fixed_with(finding):
            return None
        return next((fix for fix in self._offers.fixes(finding) if fix.certain), None)

    def _can_be_written(self, fix: Fix) -> bool:
        sources = dict.fromkeys(edit.source for edit in fix.edits)
        obstacles = {source.path: why for source in sources if (why := self._obstacle_in(source))}
        self.obstacles.update(obstacles)
        return not obstacles

    def _obstacle_in(self, source: Source) -> str | None:
        if self._is_excluded(source.path):
            return "is excluded in the settings"
        return "has a syntax error" if source.faults else why_not_editable(source)

    def _take(self, finding: Finding, fix: Fix) -> None:
        """Unless it clashes with one that is taken; the next round then asks again."""
        taken = self._edits_by_place
        fresh = {place: own for place, own in by_place(fix).items() if taken.get(place) != own}
        if not _is_respelling(finding) and any(place in taken for place in fresh):
            return
        edits = [edit for own in fresh.values() for edit in own]
        if not edits or any(map(self._touches_another, edits)):
            return
        self.mended.append(finding)
        self.edits += edits
        taken.update(fresh)
        for edit in edits:
            insort(self._sorted_spans.setdefault(edit.source, []), edit.span)

    def _touches_another(self, edit: Edit) -> bool:
        spans = self._sorted_spans.get(edit.source, [])
        following = bisect_left(spans, edit.span.start, key=lambda span: span.end)
        return following < len(spans) and spans[following].start <= edit.span.end


def _is_respelling(finding: Finding) -> bool:
    return finding.rule.group == Group.REFERENCES
