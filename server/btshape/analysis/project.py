"""The project as the rules and features see it."""

from collections.abc import Callable
from typing import Protocol
from weakref import WeakValueDictionary

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.transience import TransientSetting
from btshape.history.baseline import Baseline
from btshape.history.snapshot import Snapshots
from btshape.shapes.classes import Class, Classes
from btshape.shapes.tree import Index, Package
from btshape.syntax.source import Source


class Candidates(Protocol):
    """Where it is worth looking. Each answer may hold too much, and never too little."""

    def files_of_values_in(self, path: str) -> list[str]: ...

    def users_of(self, package: Package) -> list[Package]: ...

    def changed_files(self) -> list[str]: ...

    def is_as_locked(self, name: str, package: Package) -> bool:
        """Unlike the others, this one errs towards False."""

    def watched_fields_in(self, source: Source) -> set[str]: ...

    def files_watching(self, field: str) -> list[str]: ...


class ProjectAnalysis:
    def __init__(
        self,
        index: Index,
        classes: Classes,
        baseline_of: Callable[[Package], Baseline],
        transient_setting: Callable[[Package], TransientSetting],
        candidates: Candidates,
        snapshots: Snapshots,
    ) -> None:
        self.index = index
        self.classes = classes
        self.baseline_of = baseline_of
        self.transient_setting = transient_setting
        self.candidates = candidates
        self.snapshots = snapshots
        self._analyses: WeakValueDictionary[Class, ClassAnalysis] = WeakValueDictionary()

    def of(self, found: Class) -> ClassAnalysis:
        analysis = self._analyses.get(found)
        if analysis is None:
            analysis = self._analyses[found] = ClassAnalysis(self, found)
        return analysis

    def classes_in(self, path: str) -> list[ClassAnalysis]:
        return [*map(self.of, self.classes.declared_in(path))]
