"""The shapes that were saved in the editor, any of which may have been loaded into live actors."""

from collections.abc import Iterable, Sequence

from btshape.history.records import Origin, Record
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Shape
from btshape.shapes.tree import Index, Package, is_under
from btshape.syntax.source import Source
from btshape.tracking.answers import Inputs

# The package's root, or the file's path where the name is not unique there; and the name.
_ClassKey = tuple[str, str]
_ByVersion = dict[int, Shape]


class Saves:
    """Also the tree of files as last saved: the open ones are kept here, the rest are on disk."""

    def __init__(self, working: Index) -> None:
        self.working = working
        self.graph = working.graph
        self.open_files: dict[str, Source] = {}
        self.last: dict[_ClassKey, _ByVersion] = {}
        self.first: dict[_ClassKey, _ByVersion] = {}
        self.classes = Classes(self)
        self._files: Inputs[str] = Inputs(self.graph)
        self._declarations: Inputs[str] = Inputs(self.graph)
        self._kept: Inputs[str] = Inputs(self.graph)

    def source(self, path: str) -> Source | None:
        self._files.read(path)
        return self.open_files.get(path) or self.working.on_disk(path)

    def package_of(self, path: str) -> Package:
        return self.working.package_of(path)

    def package_at(self, root: str) -> Package:
        return self.working.package_at(root)

    def declaring(self, name: str, package: Package) -> Sequence[str]:
        self._declarations.read(name)
        saved = (
            path
            for path, source in self.open_files.items()
            if name in source.headers.names
            and self.package_of(path) == package
            and self.working.on_disk(path)
        )
        return sorted({*self.working.declaring(name, package), *saved})

    def subclassing(self, name: str) -> Sequence[str]:
        return self.working.subclassing(name)

    def naming(self, word: str) -> Sequence[str]:
        return self.working.naming(word)

    def replace(self, path: str, source: Source | None) -> None:
        """With None, the file counts as it is on disk."""
        before = self.open_files.pop(path, None)
        if source:
            self.open_files[path] = source
        self._files.changed(path)
        for each in filter(None, (before, source)):
            for name in each.headers.names:
                self._declarations.changed(name)

    def _key(self, found: Class) -> _ClassKey:
        package = self.package_of(found.path)
        is_unique = len(self.classes.paths_in(found.name, package)) < 2
        return (package.root if is_unique else found.path, found.name)

    def keep(self, saved: Iterable[Class]) -> None:
        """Remembers the shapes of these classes of this tree, which is about to change."""
        for found in saved:
            shape = self.classes.shape(found)
            key = self._key(found)
            if shape.version and shape.legible:
                self.last.setdefault(key, {})[shape.version] = shape
                self.first.setdefault(key, {}).setdefault(shape.version, shape)
                self._kept.changed(found.name)

    def discard_later_versions(self, path: str) -> None:
        if not self.last:
            return
        for found in self.classes.declared_in(path):
            for table in (self.last, self.first):
                shapes = table.get(self._key(found), {})
                for version in [each for each in shapes if found.version and each > found.version]:
                    del shapes[version]
                    self._kept.changed(found.name)

    def discard_under(self, folder: str) -> None:
        for table in (self.last, self.first):
            for place, name in [key for key in table if is_under(key[0], folder)]:
                del table[place, name]
                self._kept.changed(name)

    def records(self, found: Class, with_first_sight: bool) -> list[Record]:
        self._kept.read(found.name)
        key = self._key(found)
        last = dict(self.last.get(key, {}))
        saved = self.classes.named_in(found.path, found.name, found.repetition)
        if saved and saved.version:
            last[saved.version] = self.classes.shape(saved)
        records = [Record(version, shape, Origin.SAVE) for version, shape in last.items()]
        if not with_first_sight:
            return records
        first = self.first.get(key, {})
        return [Record(v, shape, Origin.FIRST_SIGHT) for v, shape in first.items()] + records
