"""Prepares, in idle time, what a fix or a rename in an open file needs of its descendants.

Each of them gets a hook, so with hundreds the first request would otherwise take half a second.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.crossings import gained_by_neighbours
from btshape.edits.text import member_indent
from btshape.rules.unbumped import DROPPED, RETYPED
from btshape.session.tasks import Tasks
from btshape.shapes.family import files_of_descendants
from btshape.tracking.answers import tracked
from btshape.workspace.workspace import Workspace


class OpenFamilies:
    def __init__(self, workspace: Workspace) -> None:
        self.graph = workspace.graph
        self._workspace = workspace
        self._tasks = Tasks()
        self._members: dict[str, set[str]] = {}  # by an open file, it and its descendants' files
        self._undrafted: dict[str, None] = {}

    def open(self, path: str) -> None:
        self._tasks.add(self._prepare(path))

    def close(self, path: str) -> None:
        for member in self._members.pop(path, ()):
            if source := self._workspace.tree.peek(member):
                source.forget_bodies()

    def note_edit(self, path: str) -> None:
        if path in self._workspace.tree.buffers:
            self._undrafted[path] = None

    def includes(self, path: str) -> bool:
        return any(path in members for members in self._members.values())

    def step(self, should_stop: Callable[[], bool]) -> bool:
        """False if there was nothing to do."""
        if self._tasks.step():
            return True
        path = next(iter(self._undrafted), None)
        if path and self.graph.attempt(partial(self._draft, path), should_stop):
            del self._undrafted[path]
        return path is not None

    def _prepare(self, path: str) -> Iterator[None]:
        tree = self._workspace.tree
        if source := tree.buffers.get(path):
            below = files_of_descendants(tree, source.headers.classes)
            self._members[path] = members = {each.path for each in (source, *below)}
            for member in sorted(members):
                self.graph.watch(self._keep, member, path)
                yield

    @tracked
    def _is_open(self, path: str) -> bool:
        """Unlike the tree's own answer, this one outlasts a keystroke."""
        return self._workspace.tree.is_open(path)

    def _keep(self, member: str, opened: str) -> None:
        """A watch, since the graph drops the answers that nobody reads."""
        # Checking the file meets the same failure, and reports it.
        with suppress(Exception):
            if self._is_open(opened):
                for analysis in self._workspace.project.classes_in(member):
                    _look_up_what_drafts_need(analysis)

    def _draft(self, path: str) -> None:
        """The graph keeps a family's fixes until the next edit."""
        # The request for them meets the same failure.
        with suppress(Exception):
            for finding in self._workspace.check(path).findings:
                if finding.rule in (DROPPED, RETYPED):
                    next(iter(finding.fixes()), None)


def _look_up_what_drafts_need(analysis: ClassAnalysis) -> None:
    """Only what is slow to find and outlasts a change of the ancestor's fields."""
    member_indent(analysis.found)
    if committed := analysis.baseline.base_record(analysis.found):
        gained_by_neighbours(analysis, committed.shape)
    if git := analysis.baseline.git:
        git.earlier_shapes(analysis.found, analysis.classes, analysis.version)
