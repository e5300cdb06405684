"""What the editor's saves have put into live actors."""

from collections.abc import Iterable, Sequence

from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Record, Shape
from btshape.shapes.tree import Index, Package, is_under
from btshape.syntax.source import Source

_ByVersion = dict[int, Shape]


class Saves:
    """Also the tree of files as last saved: the open ones are kept here, the rest are on disk."""

    def __init__(self, working: Index) -> None:
        self.working = working
        self.open_files: dict[str, Source] = {}
        self._last: dict[tuple[str, str], _ByVersion] = {}
        self._first: dict[tuple[str, str], _ByVersion] = {}
        self.classes = Classes(self)

    def package_of(self, path: str) -> Package:
        return self.working.package_of(path)

    def package_at(self, root: str) -> Package:
        return self.working.package_at(root)

    def declaring(self, name: str, package: Package, thorough: bool) -> Sequence[Source]:
        current = self.working.declaring(name, package, thorough)
        return [source for source in current if source.path not in self.open_files] + [
            source
            for path, source in self.open_files.items()
            if name in source.headers.names and self.package_of(path) == package
        ]

    def replace(self, path: str, source: Source | None) -> None:
        """With None, the file counts as it is on disk."""
        self.open_files.pop(path, None)
        if source:
            self.open_files[path] = source
        self.refresh()

    def refresh(self) -> None:
        """Call this when a file has changed on disk."""
        self.classes = Classes(self)

    def _key(self, found: Class) -> tuple[str, str]:
        package = self.package_of(found.path)
        unique = len(self.working.declaring(found.name, package, thorough=False)) < 2
        return (package.root if unique else found.path, found.name)

    def _saved_shape(self, found: Class) -> Shape | None:
        source = self.open_files.get(found.path, found.source)
        declaration = source.outline.named(found.name)
        return self.classes.shape(Class(source, declaration)) if declaration else None

    def keep(self, affected: Iterable[Class]) -> None:
        """Remembers the saved shapes of classes that are about to be saved again."""
        for found in affected:
            shape = self._saved_shape(found)
            if shape and shape.version and shape.legible:
                self._last.setdefault(self._key(found), {})[shape.version] = shape
                self._first.setdefault(self._key(found), {}).setdefault(shape.version, shape)

    def discard_above(self, found: Class) -> None:
        for table in (self._last, self._first):
            shapes = table.get(self._key(found), {})
            for version in [each for each in shapes if each > (found.declaration.version or each)]:
                del shapes[version]

    def discard_under(self, folder: str) -> None:
        for table in (self._last, self._first):
            for key in [key for key in table if is_under(key[0], folder)]:
                del table[key]
        self.refresh()

    @property
    def has_kept(self) -> bool:
        return bool(self._last)

    def records(self, found: Class, with_first_sight: bool) -> list[Record]:
        key = self._key(found) if self._last else ("", "")
        last = self._last.get(key, {})
        if (shape := self._saved_shape(found)) and shape.version:
            last = last | {shape.version: shape}
        first = self._first.get(key, {}) if with_first_sight else {}
        return [
            *(Record(version, shape, "seen") for version, shape in first.items()),
            *(Record(version, shape, "saved") for version, shape in last.items()),
        ]
