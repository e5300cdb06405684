"""A tree of files as it would be after some edits, which only a trial of those edits sees."""

from collections.abc import Iterable, Sequence

from btshape.edits.text import Edit, apply
from btshape.shapes.tree import Package, Tree
from btshape.syntax.source import Source
from btshape.tracking.graph import Graph


class SupposedTree:
    """A file is edited when it is first read. The edits must not add or rename a class."""

    def __init__(self, actual: Tree, edits: Iterable[Edit]) -> None:
        self.graph = Graph()  # it dies with the trial
        self._actual = actual
        self._edits: dict[str, list[Edit]] = {}
        for edit in edits:
            self._edits.setdefault(edit.source.path, []).append(edit)
        self._edited: dict[str, Source] = {}

    def source(self, path: str) -> Source | None:
        if edits := self._edits.pop(path, None):
            before = edits[0].source
            self._edited[path] = before.edited(apply(before.text, edits))
        return self._edited.get(path) or self._actual.source(path)

    def package_of(self, path: str) -> Package:
        return self._actual.package_of(path)

    def package_at(self, root: str) -> Package:
        return self._actual.package_at(root)

    def declaring(self, name: str, package: Package) -> Sequence[str]:
        return self._actual.declaring(name, package)

    def subclassing(self, name: str) -> Sequence[str]:
        return self._actual.subclassing(name)

    def naming(self, word: str) -> Sequence[str]:
        return self._actual.naming(word)
