"""The working tree: files on disk under unsaved buffers, indexed by their headers.

These are the graph's inputs. Whatever changes them goes through this class, which reports it.
"""

import os
from collections.abc import Iterable, Iterator, Sequence

from btshape.shapes import stdlib
from btshape.shapes.tree import (
    MANIFEST,
    Package,
    file_stem,
    folders_above,
    is_fetched,
    is_under,
    package_from,
)
from btshape.syntax.source import Source
from btshape.tracking.answers import Inputs, tracked
from btshape.tracking.graph import Graph
from btshape.workspace.files import Disk, Stamp
from btshape.workspace.listing import Listing, list_package
from btshape.workspace.name_index import NameIndex


def is_source(path: str) -> bool:
    """A buffer that was never saved has no folder and counts as source."""
    return path.endswith(".bt") or not os.path.isabs(path)


class WorkingTree:
    """`folders` are where packages without a manifest end, outside git."""

    def __init__(self, graph: Graph, disk: Disk, folders: Iterable[str]) -> None:
        self.graph = graph
        self.disk = disk
        self.buffers: dict[str, Source] = {}
        self.stamps: dict[str, Stamp] = {}
        self.listings: dict[str, Listing] = {}
        self._folders = list(folders)
        self._is_provisional = False
        self._on_disk: dict[str, Source] = {}
        self._has_git: dict[str, bool] = {}
        self._members: set[str] = set()  # the source files that belong to a package
        self._deleted: set[str] = set()  # open files that are gone from the disk
        self._unread: dict[str, set[str]] = {}  # by root
        self._index = NameIndex(graph)
        self._texts: Inputs[str] = Inputs(graph)
        self._disk_texts: Inputs[str] = Inputs(graph)
        self._listed: Inputs[str] = Inputs(graph)
        self._git_folders: Inputs[str] = Inputs(graph)
        self._options: Inputs[str] = Inputs(graph)

    # ---- Files ----

    def peek(self, path: str) -> Source | None:
        if path not in self.stamps:
            self.stamps[path] = stamp = self.disk.stamp(path) if os.path.isabs(path) else None
            if stamp is not None:
                self._on_disk[path] = self.disk.read(path)
            self._reindex(path)
        return self._on_disk.get(path)

    def on_disk(self, path: str) -> Source | None:
        self._disk_texts.read(path)
        return self.peek(path)

    def source(self, path: str) -> Source | None:
        self._texts.read(path)
        return self.buffers.get(path) or self.peek(path)

    def is_open(self, path: str) -> bool:
        self._texts.read(path)
        return path in self.buffers

    def set_buffer(self, path: str, source: Source | None) -> None:
        was_open = self.buffers.pop(path, None) is not None
        if source:
            self.buffers[path] = source
        else:
            self._deleted.discard(path)
            self.peek(path)
        self._texts.changed(path)
        self._reindex(path)
        if was_open != (source is not None) and path not in self._members:
            self._listed.changed(self.package_of(path).root)

    def reload(self, path: str) -> None:
        self.stamps.pop(path, None)
        before = self._on_disk.pop(path, None)
        after = self.peek(path)
        if after:
            self._deleted.discard(path)
        elif before and path in self.buffers:
            self._deleted.add(path)
        if before and after and (before.text, before.unreadable) == (after.text, after.unreadable):
            self._on_disk[path] = before
        elif before or after:
            self._disk_texts.changed(path)
            if path not in self.buffers:
                self._texts.changed(path)
        self._reindex(path)

    def is_stale(self, path: str) -> bool:
        """Whether the file has changed on disk since it was read."""
        if stamp := self.stamps.get(path):
            return self.disk.stamp(path) != stamp
        was_missing = path in self.stamps and os.path.isabs(path)
        return was_missing and self.disk.stamp(path) is not None

    def is_member(self, path: str) -> bool:
        """Whether the compiler would find this source file."""
        self._texts.read(path)
        return path in self._members

    def include(self, path: str) -> None:
        """Counts a file as part of its package, although the compiler would not find it."""
        self._members.add(path)
        self.peek(path)
        self._reindex(path)

    def _reindex(self, path: str) -> None:
        if is_source(path):
            on_disk = self._on_disk.get(path) if path in self._members else None
            # A buffer that outlives its file, as after a move, declares nothing for the others.
            buffer = None if path in self._deleted else self.buffers.get(path)
            self._index.put(path, buffer or on_disk)

    def is_left_out(self, path: str) -> bool:
        return path in self.disk.left_out(os.path.dirname(path))

    def is_ignored(self, path: str) -> bool:
        """Whether git neither tracks it nor wants to."""
        return path in self._ignored_in(os.path.dirname(path))

    @tracked
    def _ignored_in(self, folder: str) -> set[str]:
        top = self._checkout_around(folder)
        if top is None or is_fetched(top):
            return set()
        for above in folders_above(os.path.join(folder, MANIFEST)):
            if is_under(above, top):
                self.on_disk(os.path.join(above, ".gitignore"))
        listing = self.listing(self.package_around(folder).root)
        return self.disk.ignored(top, listing.files_in(folder))

    def left_out_of(self, package: Package) -> list[str]:
        paths = (path for path in self.disk.left_out(package.root) if path.endswith(".bt"))
        return sorted(path for path in paths if self.package_of(path) == package)

    # ---- Packages ----

    @property
    def folders(self) -> list[str]:
        self._options.read("folders")
        return self._folders

    def set_folders(self, folders: Iterable[str]) -> None:
        self._folders = list(folders)
        self._options.changed("folders")

    def _holds_git(self, folder: str) -> bool:
        self._git_folders.read(folder)
        if folder not in self._has_git:
            self._has_git[folder] = os.path.exists(os.path.join(folder, ".git"))
        return self._has_git[folder]

    def refresh_git_folders(self) -> None:
        for folder, had_git in [*self._has_git.items()]:
            self._has_git[folder] = os.path.exists(os.path.join(folder, ".git"))
            if self._has_git[folder] != had_git:
                self._git_folders.changed(folder)

    def checkout_of(self, path: str) -> str | None:
        return self._checkout_around(os.path.dirname(path))

    @tracked
    def _checkout_around(self, folder: str) -> str | None:
        if not os.path.isabs(folder + os.sep):
            return None
        for above in folders_above(os.path.join(folder, MANIFEST)):
            is_fetched_root = is_fetched(above) and not is_fetched(os.path.dirname(above))
            if is_fetched_root or self._holds_git(above):
                return above
        return None

    @tracked
    def package_at(self, root: str) -> Package:
        manifest = self.on_disk(os.path.join(root, MANIFEST))
        return package_from(root, manifest.text) if manifest else Package(root, "")

    def package_of(self, path: str) -> Package:
        if not os.path.isabs(path):
            return Package("", "")
        return self.package_around(os.path.dirname(path))

    @tracked
    def package_around(self, folder: str) -> Package:
        top = self._checkout_around(folder)
        for above in folders_above(os.path.join(folder, MANIFEST)):
            if above == top or self.on_disk(os.path.join(above, MANIFEST)):
                return self.package_at(above)
        holders = [each for each in self.folders if is_under(folder, each)]
        return self.package_at(min(holders, key=len, default=folder))

    def packages_under(self, folder: str) -> list[Package]:
        """The package that the folder belongs to, and those inside the folder."""
        roots = [self.package_around(folder).root]
        for root in roots:
            roots += [nested for nested in self._nested(root) if is_under(nested, folder)]
        return [self.package_at(root) for root in roots]

    @tracked
    def _nested(self, root: str) -> list[str]:
        return self.listing(root).nested

    # ---- Listings ----

    def listing(self, root: str) -> Listing:
        self._listed.read(root)
        return self._listing(root)

    def _listing(self, root: str) -> Listing:
        if root not in self.listings:
            for _ in self.list_afresh(root):
                pass
        return self.listings[root]

    def list_afresh(self, root: str) -> Iterator[None]:
        # A stray file outside any project must not have the whole home folder searched.
        is_deep = bool(self.package_at(root).name) or root in self.folders or self._holds_git(root)
        listing = yield from list_package(self.disk, root, is_deep)
        before = self.listings.get(root)
        if listing == before:
            return
        self.listings[root] = listing
        if before:
            self._listed.changed(root)
        old = before.sources if before else set()
        gone = {
            path
            for path in old - listing.sources
            if not any(path in other.sources for other in self.listings.values())
        }
        self._members = (self._members - gone) | listing.sources
        self._unread[root] = listing.sources - self.stamps.keys()
        for path in gone | (listing.sources - old - self._unread[root]):
            self._reindex(path)
            self._texts.changed(path)

    def paths_of(self, package: Package) -> list[str]:
        """Of its source files, saved or not."""
        listed = self.listing(package.root).sources
        opened = (p for p in self.buffers if is_source(p) and self.package_of(p) == package)
        return sorted({*listed, *opened})

    def sources_of(self, package: Package) -> Sequence[Source]:
        return [source for source in map(self.source, self.paths_of(package)) if source]

    def read_package(self, root: str) -> None:
        self._listing(root)
        unread = self._unread[root]
        while unread:
            self.peek(unread.pop())

    # ---- Searching ----

    @property
    def is_provisional(self) -> bool:
        self._options.read("provisional")
        return self._is_provisional

    def set_provisional(self, is_provisional: bool) -> None:
        if is_provisional != self._is_provisional:
            self._is_provisional = is_provisional
            self._options.changed("provisional")

    def likely_declaring(self, name: str) -> Sequence[str]:
        for listing in self.listings.values():
            for path in listing.by_stem.get(file_stem(name), ()):
                self.peek(path)
        return self._index.declaring(name)

    def declaring(self, name: str, package: Package) -> Sequence[str]:
        def own(paths: Sequence[str]) -> list[str]:
            paths = [path for path in paths if self.package_of(path).root == package.root]
            # A scratch copy does not make a name ambiguous.
            wanted = [path for path in paths if len(paths) == 1 or not self.is_ignored(path)]
            return wanted or paths

        if self.is_provisional:
            self._listing(package.root)
            likely = own(self.likely_declaring(name))
            if likely or stdlib.is_standard(name):
                return likely
        self.read_package(package.root)
        return own(self._index.declaring(name))

    def subclassing(self, name: str) -> Sequence[str]:
        """Among the files read so far."""
        return self._index.subclassing(name)

    def names_starting(self, prefix: str) -> Iterator[str]:
        """That the files read so far may declare."""
        return self._index.names_starting(prefix)

    def containing(self, word: str) -> Sequence[str]:
        """In every package that has been listed."""
        self.read_listed()
        return self._index.containing(word)

    def naming(self, word: str) -> Sequence[str]:
        if self.is_provisional:
            return ()
        self.read_listed()
        return self._index.naming(word)

    def gather_words(self) -> Iterator[None]:
        return self._index.gather_words()

    def read_listed(self) -> None:
        for root in [*self.listings]:
            self.read_package(root)
