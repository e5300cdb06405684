"""The working tree: files on disk under unsaved buffers, indexed by their headers."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from btshape.history.git import top_of_repository
from btshape.shapes.tree import MANIFEST, Package, folders_above, is_under, package_from
from btshape.syntax.source import Source
from btshape.workspace.files import Disk, Stamp


def _stem(name: str) -> str:
    """`OrderLine` and `order_line.bt` agree."""
    return name.removesuffix(".bt").replace("_", "").lower()


def is_source(path: str) -> bool:
    """A buffer that was never saved has no folder and counts as source."""
    return path.endswith(".bt") or not os.path.isabs(path)


class Listing:
    """The files of one package."""

    def __init__(self) -> None:
        self.sources: set[str] = set()
        self.others: set[str] = set()
        self.nested: list[str] = []  # the roots of packages inside it
        self.closed: dict[str, str] = {}  # folders that cannot be listed, and why
        self.by_stem: dict[str, list[str]] = defaultdict(list)
        self.unread: list[str] = []


class WorkingTree:
    """`folders` are where packages without a manifest end, outside git."""

    def __init__(self, disk: Disk, folders: Iterable[str]) -> None:
        self.disk, self.folders = disk, list(folders)
        self.buffers: dict[str, Source] = {}
        self.stamps: dict[str, Stamp] = {}
        self.listings: dict[str, Listing] = {}
        self._on_disk: dict[str, Source] = {}
        self._packages: dict[str, Package] = {}
        self._package_of_folder: dict[str, Package] = {}
        self._indexed: dict[str, Source] = {}
        self._declaring: dict[str, set[str]] = defaultdict(set)
        self._subclassing: dict[str, set[str]] = defaultdict(set)

    def on_disk(self, path: str) -> Source | None:
        if path not in self.stamps:
            self.stamps[path] = stamp = self.disk.stamp(path) if os.path.isabs(path) else None
            if stamp is not None:
                self._on_disk[path] = self.disk.read(path)
            self._index(path)
        return self._on_disk.get(path)

    def source(self, path: str) -> Source | None:
        return self.buffers.get(path) or self.on_disk(path)

    def is_open(self, path: str) -> bool:
        return path in self.buffers

    def set_buffer(self, path: str, source: Source | None) -> None:
        self.buffers.pop(path, None)
        if source:
            self.buffers[path] = source
        self._index(path)

    def reload(self, path: str) -> None:
        self.stamps.pop(path, None)
        self._on_disk.pop(path, None)
        self.on_disk(path)

    def forget_packages(self) -> None:
        self._packages.clear()
        self._package_of_folder.clear()
        self.listings.clear()

    def _index(self, path: str) -> None:
        old = self._indexed.pop(path, None)
        new = (self.buffers.get(path) or self._on_disk.get(path)) if is_source(path) else None
        for source, update in ((old, set.discard), (new, set.add)):
            for name in source.headers.names if source else ():
                update(self._declaring[name], path)
                if not self._declaring[name]:
                    del self._declaring[name]
            for name in source.headers.superclasses if source else ():
                update(self._subclassing[name], path)
        if new:
            self._indexed[path] = new

    def package_at(self, root: str) -> Package:
        if root not in self._packages:
            manifest = self.on_disk(os.path.join(root, MANIFEST))
            self._packages[root] = (
                package_from(root, manifest.text) if manifest else Package(root, "")
            )
        return self._packages[root]

    def package_of(self, path: str) -> Package:
        folder = path.rpartition(os.sep)[0]
        if folder not in self._package_of_folder:
            self._package_of_folder[folder] = self.package_at(self._root_of(path))
        return self._package_of_folder[folder]

    def _root_of(self, path: str) -> str:
        if not os.path.isabs(path):
            return ""
        top = top_of_repository(os.path.dirname(path))
        for folder in folders_above(path):
            if self.on_disk(os.path.join(folder, MANIFEST)):
                return folder
            if folder == top:
                return folder
        holders = [folder for folder in self.folders if is_under(path, folder)]
        return min(holders, key=len, default=os.path.dirname(path))

    def listing(self, root: str) -> Listing:
        if root not in self.listings:
            for _ in self.list_afresh(root):
                pass
        return self.listings[root]

    def list_afresh(self, root: str) -> Iterator[None]:
        """Yields after each folder, so that the server can answer in between."""
        listing = Listing()
        # A stray file outside any project must not have the whole home folder searched.
        deep = self.package_at(root).name or root in self.folders or top_of_repository(root) == root
        folders = [root] if root else []
        for folder in folders:
            try:
                entries = dict(self.disk.entries(folder))
            except OSError as error:
                listing.closed[folder] = f"the folder cannot be read ({error.strerror})"
                continue
            if folder != root and (
                MANIFEST in entries or os.path.exists(os.path.join(folder, ".git"))
            ):
                listing.nested.append(folder)
                continue
            prefix = os.path.join(folder, "")
            for name, is_folder in entries.items():
                if is_folder:
                    folders += [prefix + name] if deep else []
                elif name.endswith(".bt"):
                    listing.sources.add(prefix + name)
                    listing.by_stem[_stem(name)].append(prefix + name)
                else:
                    listing.others.add(prefix + name)
            yield
        listing.unread = [path for path in listing.sources if path not in self.stamps]
        self.listings[root] = listing

    def packages_under(self, folder: str) -> list[Package]:
        """The package that the folder belongs to, and those inside the folder."""
        roots = [self.package_of(os.path.join(folder, MANIFEST)).root]
        for root in roots:
            roots += [nested for nested in self.listing(root).nested if is_under(nested, folder)]
        return [self.package_at(root) for root in roots]

    def sources_of(self, package: Package) -> Sequence[Source]:
        opened = (
            path for path in self.buffers if is_source(path) and self.package_of(path) == package
        )
        paths = sorted({*self.listing(package.root).sources, *opened})
        return [source for source in map(self.source, paths) if source]

    def _read_all(self, listings: Iterable[Listing]) -> None:
        for listing in listings:
            while listing.unread:
                self.on_disk(listing.unread.pop())

    def _at(self, paths: Iterable[str]) -> list[Source]:
        return [self._indexed[path] for path in sorted(paths)]

    def declaring(self, name: str, package: Package, thorough: bool) -> Sequence[Source]:
        listing = self.listing(package.root)
        if thorough:
            self._read_all([listing])
        for path in listing.by_stem.get(_stem(name), ()) if listing.unread else ():
            self.on_disk(path)
        paths = self._declaring.get(name, ())
        return self._at(path for path in paths if self.package_of(path).root == package.root)

    def declares_anywhere(self, name: str) -> bool:
        self._read_all(self.listings.values())
        return name in self._declaring

    def subclassing(self, name: str) -> Sequence[Source]:
        """Among the files read so far."""
        return self._at(self._subclassing.get(name, ()))

    def naming(self, names: Iterable[str]) -> Sequence[Source]:
        self._read_all(self.listings.values())
        wanted = set(names)
        return self._at(path for path, source in self._indexed.items() if source.names_any(wanted))

    def containing(self, words: Iterable[str]) -> Sequence[Source]:
        sources = self._indexed.items()
        return self._at({path for word in words for path, source in sources if word in source.text})

    def aliasing(self) -> list[Source]:
        return [source for source in self._indexed.values() if source.headers.has_aliases]
