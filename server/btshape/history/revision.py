"""A commit as a tree of files that classes can be looked up in."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

from btshape.history.git import Repository
from btshape.shapes.classes import Class, Classes
from btshape.shapes.tree import (
    MANIFEST,
    Index,
    Package,
    folders_above,
    is_fetched,
    is_under,
    package_from,
)
from btshape.syntax.source import Source, decode

_blob_ids: WeakKeyDictionary[Source, str] = WeakKeyDictionary()


def is_blob(source: Source, blob: str) -> bool:
    """Whether the text hashes to the id, which saves reading the blob."""
    if _blob_ids.get(source) == blob:
        return True
    data = source.text.encode(errors="replace")
    for form in (data, data.replace(b"\r\n", b"\n")) if b"\r" in data else (data,):
        digest = (hashlib.sha1 if len(blob) == 40 else hashlib.sha256)(
            b"blob %d\0%b" % (len(form), form)
        )
        if digest.hexdigest() == blob:
            _blob_ids[source] = blob
            return True
    return False


class Blobs:
    """The files of any commit. One that is the same on disk shares its parse."""

    def __init__(self, repository: Repository, working: Index) -> None:
        self.repository, self.working = repository, working
        self.source = lru_cache(maxsize=2048)(self._source)
        self._names: dict[str, tuple[str, ...]] = {}

    def names(self, path: str, blob: str) -> tuple[str, ...]:
        if blob not in self._names:
            self._names[blob] = self.source(path, blob).headers.names
        return self._names[blob]

    def _source(self, path: str, blob: str) -> Source:
        current = self.working.on_disk(path) if path.endswith(".bt") else None
        if current and not current.unreadable and is_blob(current, blob):
            return current
        found = self.repository.read(blob)
        return decode(path, found[1]) if found else Source(path, "", "git lacks its content")


class Revision:
    """`blob_at` finds one path's blob without listing the whole commit."""

    def __init__(
        self, blobs: Blobs, commit: str, blob_at: Callable[[str], str | None] | None = None
    ) -> None:
        self.blobs, self.commit, self.working = blobs, commit, blobs.working
        self.top = blobs.repository.top
        self._blob_at = blob_at
        self._packages: dict[str, Package] = {}
        self.classes = Classes(self)

    @cached_property
    def files(self) -> dict[str, str]:
        return self.blobs.repository.files(self.commit)

    def source(self, path: str) -> Source | None:
        blob = self._blob_at(path) if self._blob_at else self.files.get(path)
        return self.blobs.source(path, blob) if blob else None

    def differs(self, source: Source) -> bool:
        blob = self.files.get(source.path)
        if blob is None or source.unreadable:
            return True
        if is_blob(source, blob):
            return False
        before = self.blobs.source(source.path, blob).text
        return before.replace("\r\n", "\n") != source.text.replace("\r\n", "\n")

    def _is_outside(self, path: str) -> bool:
        """Fetched dependencies and other repositories are taken as they are now."""
        return not is_under(path, self.top) or is_fetched(path[len(self.top) :])

    def package_of(self, path: str) -> Package:
        folder = os.path.dirname(path)
        if folder not in self._packages:
            self._packages[folder] = self._enclosing_package(path)
        return self._packages[folder]

    def _enclosing_package(self, path: str) -> Package:
        if self._is_outside(path):
            return self.working.package_of(path)
        for folder in folders_above(path):
            if manifest := self.source(os.path.join(folder, MANIFEST)):
                return package_from(folder, manifest.text)
            if folder == self.top:
                break
        # A manifest that is newer than this commit still says where the package is.
        return self.working.package_of(path)

    def package_at(self, root: str) -> Package:
        manifest = None if self._is_outside(root) else self.source(os.path.join(root, MANIFEST))
        return package_from(root, manifest.text) if manifest else self.working.package_at(root)

    def _is_foreign(self, package: Package) -> bool:
        nested = package.root != self.top and os.path.exists(os.path.join(package.root, ".git"))
        return nested or self._is_outside(os.path.join(package.root, MANIFEST))

    def declaring(self, name: str, package: Package, thorough: bool) -> Sequence[Source]:
        if thorough and not self._is_foreign(package):
            paths = self._paths_by_name.get(name, [])
        else:
            current = self.working.declaring(name, self.working.package_at(package.root), thorough)
            if current and self._is_foreign(package):
                return current
            paths = [source.path for source in current]
        sources = (
            self.source(path) for path in paths if self.package_of(path).root == package.root
        )
        return [source for source in sources if source]

    @cached_property
    def _paths_by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path, blob in self.files.items():
            if path.endswith(".bt"):
                for name in self.blobs.names(path, blob):
                    paths[name].append(path)
        return paths

    def same_package(self, current: Package) -> Package:
        """The package as it was, even if its folder has moved."""
        if current.name and not self.source(os.path.join(current.root, MANIFEST)):
            roots = (
                os.path.dirname(path) for path in self.files if os.path.basename(path) == MANIFEST
            )
            for package in map(self.package_at, roots):
                if package.name == current.name and not self.working.package_at(package.root).name:
                    return package
        return self.package_at(current.root)

    def counterpart(self, found: Class, now: Classes) -> Class | None:
        """The same class in this commit: by package and name, or by path if that is ambiguous."""
        source = self.source(found.path)
        if not (source and source.outline.named(found.name)):
            home = self.working.package_of(found.path)
            before = self.classes.in_package(found.name, self.same_package(home))
            current = now.in_package(found.name, home) if before else []
            arrived = [each for each in current if each.path not in {old.path for old in before}]
            left = [each for each in before if each.path not in {new.path for new in current}]
            source = left[0] if len(left) == len(arrived) == 1 else None
        declaration = source and source.outline.named(found.name)
        return Class(source, declaration) if source and declaration else None
