"""The trial of a fix that the drafter did not write: its edits are made in memory and checked."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from typing import NamedTuple

from btshape.edits.text import Edit, Fix
from btshape.history.failures import CannotCheck
from btshape.rules.catalog import check_class
from btshape.rules.embedded import EMBEDDED_VALUE
from btshape.rules.rule import Finding, Group
from btshape.rules.stored import STORED_VALUE
from btshape.workspace.editing import edited_sources
from btshape.workspace.offers import Place, by_place, is_unbumped
from btshape.workspace.workspace import Workspace

_Harms = Counter[tuple[str, str | None]]  # by code and class


class _Candidate(NamedTuple):
    finding: Finding
    fix: Fix

    @property
    def paths(self) -> set[str]:
        return {self.finding.source.path, *(edit.source.path for edit in self.fix.edits)}


def with_tried_fixes(workspace: Workspace, findings: list[Finding]) -> list[Finding]:
    """A fix that fails its trial becomes a guess."""
    trials = _Trials(workspace, findings)
    return [finding._replace(fixes=partial(trials.fixes, finding)) for finding in findings]


class _Trials:
    """Fixes are tried together, since each trial of a holder's fix looks at all holders again."""

    def __init__(self, workspace: Workspace, findings: list[Finding]) -> None:
        self._workspace = workspace
        self._findings = findings

    def fixes(self, finding: Finding) -> Iterator[Fix]:
        for fix in finding.fixes():
            is_trusted = not _needs_trial(finding, fix) or (id(finding), fix.title) in self._passed
            yield fix if is_trusted else fix._replace(certain=False)

    @cached_property
    def _passed(self) -> set[tuple[int, str]]:
        batches = _batches([*self._candidates()])
        passed = (each for batch in batches for each in self._passing(batch))
        return {(id(finding), fix.title) for finding, fix in passed}

    def _candidates(self) -> Iterator[_Candidate]:
        """The drafter has tried the fixes of unbumped classes, which are costly to work out."""
        for finding in self._findings:
            if is_unbumped(finding) or finding.rule.group is Group.REFERENCES:
                continue
            # Whoever asks for this finding's fixes meets the same failure, and reports it.
            with suppress(Exception):
                untried = [fix for fix in finding.fixes() if _needs_trial(finding, fix)]
                yield from (_Candidate(finding, fix) for fix in untried)

    def _passing(self, batch: list[_Candidate]) -> list[_Candidate]:
        """Each ends its own harm to data, and brings no other to the files that it touches."""
        paths = sorted({path for each in batch for path in each.paths})
        before = {path: self._harms_in(path) for path in paths}
        try:
            sources = edited_sources(dict.fromkeys(it for each in batch for it in each.fix.edits))
        except CannotCheck:
            return [each for each in batch if len(batch) > 1 and self._passing([each])]
        with ExitStack() as edits:
            for source in sources.values():
                edits.enter_context(self._workspace.supposing(source))
            after = {path: self._harms_in(path) for path in paths}

        def passes(candidate: _Candidate) -> bool:
            home, kind = candidate.finding.source.path, _kind(candidate.finding)
            is_ended = after[home][kind] < max(before[home][kind], 1)
            return is_ended and all(after[path] <= before[path] for path in candidate.paths)

        return [*filter(passes, batch)]

    def _harms_in(self, path: str) -> _Harms:
        """What the evaluator finds, running each chain and reader on every known shape."""
        analyses = self._workspace.project.classes_in(path)
        findings = (finding for analysis in analyses for finding in check_class(analysis))
        return Counter(_kind(each) for each in findings if each.is_loud and _is_about_data(each))


def _needs_trial(finding: Finding, fix: Fix) -> bool:
    """A respelling changes no data."""
    return fix.certain and not fix.is_tried and finding.rule.group is not Group.REFERENCES


def _batches(candidates: list[_Candidate]) -> Iterator[list[_Candidate]]:
    """No two of one batch edit a class in different ways."""
    while candidates:
        taken: dict[Place, list[Edit]] = {}
        batch, clashing = [], []
        for candidate in candidates:
            edits = by_place(candidate.fix)
            if all(taken.get(place, own) == own for place, own in edits.items()):
                taken.update(edits)
                batch.append(candidate)
            else:
                clashing.append(candidate)
        yield batch
        candidates = clashing


def _is_about_data(finding: Finding) -> bool:
    return finding.rule.group is Group.CHAINS or finding.rule in (EMBEDDED_VALUE, STORED_VALUE)


def _kind(finding: Finding) -> tuple[str, str | None]:
    return finding.rule.code, finding.class_name
