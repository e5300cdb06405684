"""A commit, with its dependencies as they were then, as a tree to look classes up in."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Protocol

from btshape.history.blobs import Blobs
from btshape.history.checkout import Checkouts
from btshape.history.git import GitError
from btshape.history.pins import pin_in
from btshape.shapes import stdlib
from btshape.shapes.classes import Class, Classes
from btshape.shapes.tree import (
    MANIFEST,
    Index,
    Package,
    Tree,
    folders_above,
    is_fetched,
    is_under,
    paths_naming,
)
from btshape.syntax.source import Source
from btshape.tracking.answers import tracked
from btshape.tracking.graph import Graph


class Contents(Protocol):
    """What one commit holds."""

    blobs: Blobs
    commit: str

    def object_at(self, path: str) -> str | None:
        """The id of a file, or of a submodule's commit."""

    def paths_declaring(self, name: str) -> Iterable[str]: ...


class ListedCommit:
    """A commit that git lists in full. Raises GitError if it cannot."""

    def __init__(self, blobs: Blobs, commit: str) -> None:
        self.blobs = blobs
        self.commit = commit
        self.files, self.links = blobs.repository.files(commit)

    def object_at(self, path: str) -> str | None:
        return self.files.get(path)

    def paths_declaring(self, name: str) -> Iterable[str]:
        working = self.blobs.working
        if working.is_provisional:
            likely = [
                path
                for path in working.likely_declaring(name)
                if path in self.files and name in self.blobs.names(path, self.files[path])
            ]
            if likely or stdlib.is_standard(name):
                return likely
        return self._paths_by_name.get(name, ())

    @cached_property
    def sources(self) -> list[Source]:
        files = (each for each in self.files.items() if each[0].endswith(".bt"))
        return [self.blobs.source(path, blob_id) for path, blob_id in files]

    @cached_property
    def _paths_by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path, blob_id in self.files.items():
            if path.endswith(".bt"):
                for name in self.blobs.names(path, blob_id):
                    paths[name].append(path)
        return paths


class Snapshots:
    """Makes the snapshots of all repositories."""

    def __init__(self, working: Index, checkouts: Checkouts) -> None:
        self.working = working
        self.checkouts = checkouts
        self.graph = working.graph
        self._blobs: dict[str, Blobs] = {}

    def blobs(self, top: str) -> Blobs:
        if top not in self._blobs:
            self._blobs[top] = Blobs(self.checkouts.at(top).repository, self.working)
        return self._blobs[top]

    @tracked
    def listed(self, top: str, commit: str) -> ListedCommit:
        self.checkouts.at(top).depend_on_objects()
        return ListedCommit(self.blobs(top), commit)

    @tracked
    def of(self, top: str, commit: str) -> Snapshot:
        """Raises GitError."""
        return Snapshot(self, self.listed(top, commit), self.graph)


class Snapshot:
    def __init__(self, snapshots: Snapshots, contents: Contents, graph: Graph) -> None:
        self.graph = graph
        self.contents = contents
        self.working = snapshots.working
        self.commit = contents.commit
        self.top = contents.blobs.repository.top
        self.classes = Classes(self)
        self._snapshots = snapshots

    # ---- Which tree holds a path ----

    def _holder(self, path: str) -> Tree | None:
        """None for a dependency that cannot be had as it was."""
        top = self.working.checkout_of(path)
        return self if top == self.top else self._dependency(top)

    @tracked
    def _dependency(self, top: str | None) -> Tree | None:
        if top is None:
            return None
        if is_fetched(top):
            pin = pin_in(self, top)
            if pin.is_same_as(pin_in(self.working, top)):
                return self.working
            return self._other_repository(top, pin.revision)
        if is_under(top, self.top) and (holder := self._holder(top)):
            if isinstance(holder, Snapshot) and (commit := holder.contents.object_at(top)):
                return self._other_repository(top, commit)
            if self.contents.object_at(os.path.join(top, MANIFEST)):
                return self  # it has become a repository of its own since
        # Nothing ties the two repositories together but that both are at their last commit.
        head = self._snapshots.checkouts.at(self.top).position.head
        return self._other_repository(top, "HEAD" if head and head.id == self.commit else None)

    def _other_repository(self, top: str, revision: str | None) -> Snapshot | None:
        if revision is None or not os.path.exists(os.path.join(top, ".git")):
            return None
        try:
            commit = self._snapshots.checkouts.at(top).ref(revision)
            return self._snapshots.of(top, commit.id) if commit else None
        except GitError:
            return None  # the classes that inherit from it are named as not compared

    def holder_of(self, package: Package) -> Tree | None:
        return self._holder(os.path.join(package.root, MANIFEST))

    def why_not_had(self, package: Package) -> str | None:
        """The remedy, for a dependency that this commit had and that cannot be had as it was."""
        top = self.working.checkout_of(os.path.join(package.root, MANIFEST))
        if self.holder_of(package) is not None:
            return None
        if top is None:
            return "Put it under git."
        if is_fetched(top):
            pin = pin_in(self, top)
            if pin.revision:
                return f"Fetch `{pin.revision.removeprefix('refs/tags/')}` in its folder."
            return "Commit beamtalk.lock, which pins it."
        if self.contents.object_at(top):
            return "Run `git fetch` in the submodule."
        return "Make it a submodule or a pinned dependency, or keep a lock."

    def is_behind_its_new_pin(self, package: Package) -> bool:
        """Whether a fetched dependency is pinned anew since this commit, and not checked out so."""
        top = self.working.checkout_of(os.path.join(package.root, MANIFEST))
        if top is None or not is_fetched(top) or not os.path.exists(os.path.join(top, ".git")):
            return False
        pin = pin_in(self.working, top)
        if pin.revision is None or pin.is_same_as(pin_in(self, top)):
            return False
        checkout = self._snapshots.checkouts.at(top)
        return (
            checkout.position.head is None or checkout.ref(pin.revision) != checkout.position.head
        )

    # ---- As a tree ----

    def source(self, path: str) -> Source | None:
        holder = self._holder(path)
        if holder is not self:
            return holder.source(path) if holder else None
        blob_id = self.contents.object_at(path)
        return self.contents.blobs.source(path, blob_id) if blob_id else None

    def package_of(self, path: str) -> Package:
        return self._package_around(os.path.dirname(path))

    @tracked
    def _package_around(self, folder: str) -> Package:
        path = os.path.join(folder, MANIFEST)
        holder = self._holder(path)
        if holder is not self:
            return (holder or self.working).package_of(path)
        for above in folders_above(path):
            if manifest := self.contents.object_at(os.path.join(above, MANIFEST)):
                return self.contents.blobs.package(above, manifest)
            if above == self.top:
                break
        # A manifest that is newer than this commit still says where the package is.
        return self.working.package_of(path)

    @tracked
    def package_at(self, root: str) -> Package:
        path = os.path.join(root, MANIFEST)
        holder = self._holder(path)
        if holder is self and (manifest := self.contents.object_at(path)):
            return self.contents.blobs.package(root, manifest)
        return (holder if holder and holder is not self else self.working).package_at(root)

    def declaring(self, name: str, package: Package) -> Sequence[str]:
        holder = self.holder_of(package)
        if holder is not self:
            return holder.declaring(name, package) if holder else ()
        paths = sorted(set(self.contents.paths_declaring(name)))
        return [path for path in paths if self.package_of(path).root == package.root]

    def subclassing(self, name: str) -> Sequence[str]:
        sources = filter(None, map(self.source, self.naming(name)))
        return [source.path for source in sources if name in source.headers.superclasses]

    @tracked
    def naming(self, word: str) -> Sequence[str]:
        """A commit that is not listed in full cannot be searched."""
        if self.working.is_provisional or not isinstance(self.contents, ListedCommit):
            return ()
        elsewhere = (path for path in self.working.naming(word) if self._holder(path) is not self)
        return sorted({*paths_naming(word, self.contents.sources), *elsewhere})

    # ---- Against the working tree ----

    def differs(self, source: Source) -> bool:
        if self._holder(source.path) is self:
            blob_id = self.contents.object_at(source.path)
            if blob_id and not source.unreadable and source.is_blob(blob_id):
                return False
        before = self.source(source.path)
        if before is None or before.unreadable or source.unreadable:
            return True
        return before.text.replace("\r\n", "\n") != source.text.replace("\r\n", "\n")

    def paths_of(self, package: Package) -> list[str]:
        """Its source files. The commit must be one that is listed in full."""
        holder = self.holder_of(package)
        if not isinstance(holder, Snapshot):
            return []
        assert isinstance(holder.contents, ListedCommit)
        inside = os.path.join(package.root, "")
        return [
            path
            for path in holder.contents.files
            if path.startswith(inside)
            and path.endswith(".bt")
            and holder.package_of(path).root == package.root
        ]

    def manifests(self) -> list[str]:
        """The commit must be one that is listed in full."""
        assert isinstance(self.contents, ListedCommit)
        return [path for path in self.contents.files if path.endswith(os.sep + MANIFEST)]

    @tracked
    def same_package(self, current: Package) -> Package:
        """The package as it was, even if its folder has moved."""
        is_in_place = self.source(os.path.join(current.root, MANIFEST)) is not None
        if current.name and not is_in_place:
            for path in self.manifests():
                package = self.package_at(os.path.dirname(path))
                is_gone = not self.working.package_at(package.root).name
                if package.name == current.name and is_gone:
                    return package
        return self.package_at(current.root)

    @tracked
    def counterpart(self, found: Class, now: Classes) -> Class | None:
        """The same class in this commit: in the same file, or else in the one that it has left."""
        if same_file := self.classes.named_in(found.path, found.name, found.repetition):
            return same_file
        name = found.name
        home = self.working.package_of(found.path)
        before = self.classes.in_package(name, self.same_package(home))
        left = [old for old in before or self._elsewhere(name) if _has_left(old, now)]
        arrived = [new for new in now.in_package(name, home) if _has_left(new, self.classes)]
        if len(left) == len(arrived) == 1:
            return left[0]
        # Several of one name have moved. Each is known by its file's name and its top folder.
        alike = [old for old in left if self._address(old) == self._address(found)]
        return alike[0] if len(alike) == 1 else None

    def _elsewhere(self, name: str) -> list[Class]:
        """In any package of the repository."""
        paths = sorted(set(self.contents.paths_declaring(name)))
        return [old for path in paths if (old := self.classes.named_in(path, name))]

    @staticmethod
    def _address(found: Class) -> tuple[str, str]:
        relative = os.path.relpath(found.path, found.tree.package_of(found.path).root)
        return relative.split(os.sep)[0], os.path.basename(relative)


def _has_left(found: Class, other: Classes) -> bool:
    package = other.tree.package_of(found.path)
    return found.path not in other.paths_in(found.name, package)
