"""The shapes that were saved in the editor, any of which may have been loaded into live actors."""

from collections.abc import Collection, Iterable, Sequence
from enum import Enum, auto

from btshape.history.records import Origin, Record
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Shape
from btshape.shapes.tree import Index, Package, is_under
from btshape.syntax.source import Source
from btshape.tracking.answers import Inputs

# The package's root, or the file's path where the name is not unique there; and the name.
_ClassKey = tuple[str, str]
_ByVersion = dict[int, Shape]


class Silence(Enum):
    """Which saves of a class no longer count, since their loss was warned of once."""

    NEW_VERSIONS = auto()  # those above its version
    NEW_CLASS = auto()  # those of its version too


class Saves:
    """Also the tree of files as last saved: the open ones are kept here, the rest are on disk."""

    def __init__(self, working: Index) -> None:
        self.working = working
        self.graph = working.graph
        self.open_files: dict[str, Source] = {}
        self.last: dict[_ClassKey, _ByVersion] = {}
        self.first: dict[_ClassKey, _ByVersion] = {}
        self._held: dict[_ClassKey, list[Shape]] = {}
        self._silences: dict[_ClassKey, Silence] = {}
        self._written_here: set[_ClassKey] = set()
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

    def note_written(self, path: str, declared_before: Collection[str]) -> None:
        """A class that a save brings into being has no first sight."""
        for found in self.classes.declared_in(path):
            if found.name not in declared_before and self._key(found) not in self.first:
                self._written_here.add(self._key(found))
                self._kept.changed(found.name)

    def hold(self, found: Class) -> None:
        """Its last saved shape stays on record beside later ones, until it is released."""
        if shape := self._last_saved(found):
            self._held.setdefault(self._key(found), []).append(shape)
            self._kept.changed(found.name)

    def release(self, found: Class, from_version: int) -> bool:
        """Answers whether a shape of a lower version stays, as the hook was drafted for it too."""
        held = self._held.get(self._key(found), [])
        staying = [shape for shape in held if (shape.version or 1) < from_version]
        if staying != held:
            self._held[self._key(found)] = staying
            self._kept.changed(found.name)
        return bool(staying)

    def silence(self, found: Class, silence: Silence | None) -> None:
        if silence:
            self._silences[self._key(found)] = silence
        else:
            self._silences.pop(self._key(found), None)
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
        for table in (self.last, self.first, self._held):
            for place, name in [key for key in table if is_under(key[0], folder)]:
                del table[place, name]
                self._kept.changed(name)

    def _last_saved(self, found: Class) -> Shape | None:
        saved = self.classes.named_in(found.path, found.name, found.repetition)
        return self.classes.shape(saved) if saved and saved.version else None

    def records(self, found: Class, with_first_sight: bool) -> list[Record]:
        self._kept.read(found.name)
        key = self._key(found)
        last = dict(self.last.get(key, {}))
        if saved := self._last_saved(found):
            last[saved.version or 1] = saved
        held = self._held.get(key, [])
        counted = (
            shape
            for version, shape in last.items()
            if shape not in held and not self._is_silenced(found, key, version)
        )
        records = [Record(shape.version or 1, shape, Origin.SAVE) for shape in (*held, *counted)]
        if not with_first_sight or key in self._written_here:
            return records
        first = self.first.get(key, last)
        return [Record(v, shape, Origin.FIRST_SIGHT) for v, shape in first.items()] + records

    def _is_silenced(self, found: Class, key: _ClassKey, version: int) -> bool:
        """Not while the warning is held, as its fix has to allow for every save."""
        silence = self._silences.get(key)
        if silence is None or found.version is None:
            return False
        if any((shape.version or 1) >= found.version for shape in self._held.get(key, ())):
            return False
        return version > found.version or (
            version == found.version and silence is Silence.NEW_CLASS
        )
