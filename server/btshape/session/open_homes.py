"""Finds the homes of the open files' Values in idle time, and keeps them current.

A first edit, a hover and each code lens then find them ready.
"""

from collections.abc import Iterator
from contextlib import suppress

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.homes import holdings, stored_by, storings, untyped_calls
from btshape.inference.holders import strays
from btshape.inference.program import is_value
from btshape.inference.stores import files_with_stores
from btshape.session.tasks import Tasks
from btshape.workspace.workspace import Workspace


class OpenHomes:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._tasks = Tasks()

    def ask_for(self, path: str) -> None:
        self._tasks.add(self._find(path))

    def step(self) -> bool:
        """False if there was nothing to do."""
        return self._tasks.step()

    def _find(self, path: str) -> Iterator[None]:
        classes = self._workspace.classes
        # Checking a file meets the same failure, and reports it.
        with suppress(Exception):
            if self._values_in(path):
                for each in files_with_stores(classes):
                    stored_by(classes, each)
                    yield
        self._workspace.graph.watch(self._keep, path)

    def _values_in(self, path: str) -> list[ClassAnalysis]:
        if not self._workspace.tree.is_open(path):
            return []
        declared = self._workspace.project.classes_in(path)
        return [each for each in declared if is_value(each.classes, each.found)]

    def _keep(self, path: str) -> None:
        with suppress(Exception):
            for value in self._values_in(path):
                holdings(value)
                storings(value)
                untyped_calls(value)
                strays(value.classes, value.found)
