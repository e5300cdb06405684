"""Decides which files of a project can have findings, so that the rest are never parsed."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from btshape.shapes.family import heirs
from btshape.shapes.tree import Package, is_under
from btshape.syntax.source import Source
from btshape.workspace.dependents import with_aliases
from btshape.workspace.workspace import Depth, Workspace

_MARKS = ("shapeVersion", "igrateFrom", "igratefrom", "Deprecated")


class Job(NamedTuple):
    path: str
    depth: Depth


class Survey:
    """`steps` works out `jobs`, `changed` and `notable`, pausing so that a server can answer."""

    def __init__(
        self, workspace: Workspace, packages: Iterable[Package], everything: bool = False
    ) -> None:
        self.workspace, self.tree, self.everything = workspace, workspace.tree, everything
        self.packages = list(packages)
        self.jobs: list[Job] = []
        self.changed: set[str] = set()  # the classes and aliases that may differ from the base
        self.notable: set[str] = set()  # the classes that may have retired or deprecated fields
        self._sources: dict[str, Source] = {}
        self._changed_files: set[str] = set()  # those that differ from the base
        self._marked_files: set[str] = set()  # those with a history or hooks of their own

    def steps(self) -> Iterator[None]:
        packages = self.packages.copy()
        for package in packages:
            packages += [
                each
                for each in map(self.tree.package_at, package.dependencies)
                if each not in packages
            ]
            yield from self._compare(package)
        # A changed alias changes the classes that use it, and so their descendants.
        aliasing = self.tree.aliasing()
        aliases = {name for each in aliasing for name in each.headers.names}
        aliases &= with_aliases(self.changed, aliasing)
        for source in self._sources.values() if aliases else ():
            self.changed.update(source.headers.names if source.names_any(aliases) else ())
            yield
        yield from (None for _ in heirs(self.tree, self.changed))
        marked = (self._sources[path] for path in self._marked_files)
        self.notable = self.changed | {name for each in marked for name in each.headers.names}
        yield from (None for _ in heirs(self.tree, self.notable))
        yield from self._choose()

    def _compare(self, package: Package) -> Iterator[None]:
        history = self.workspace.setup(package).history
        base, head = history.base, history.git.head if history.git else None
        is_recorded_elsewhere = history.lock or history.base_lock or history.release
        paths = sorted(self.tree.listing(package.root).sources)
        for path in paths:
            if source := self.tree.source(path):
                self._sources[path] = source
                if base is None or base.differs(source):
                    self._changed_files.add(path)
                    self.changed.update(source.headers.names)
                elif is_recorded_elsewhere or any(mark in source.text for mark in _MARKS):
                    self._marked_files.add(path)
                    if history.git and history.lock is None and "shapeVersion" in source.text:
                        history.git.start_log()
                elif head and head is not base and head.differs(source):
                    self._marked_files.add(path)
                yield
        if base is None:
            return
        for path in base.files.keys() - (set(paths) - self._changed_files):
            is_own = path.endswith(".bt") and is_under(path, package.root)
            if is_own and base.package_of(path).root == package.root and (old := base.source(path)):
                self.changed.update(old.headers.names)
                yield

    def _choose(self) -> Iterator[None]:
        suspects = self.notable | _in_cycles(self._sources.values())
        roots = {package.root for package in self.packages}
        for path, source in self._sources.items():
            if self.tree.package_of(path).root in roots:
                is_suspect = path in self._marked_files or not suspects.isdisjoint(
                    source.headers.names
                )
                if self.everything or path in self._changed_files:
                    self.jobs.append(Job(path, Depth.BODIES))
                elif is_suspect or source.names_any(self.changed):
                    self.jobs.append(Job(path, Depth.SHAPES))
                elif source.names_any(self.notable):
                    self.jobs.append(Job(path, Depth.REFERENCES))
                yield
        for package in self.packages if self.notable else ():
            self.jobs += [
                Job(path, Depth.REFERENCES) for path in self.workspace.documents_of(package)
            ]


def _in_cycles(sources: Iterable[Source]) -> set[str]:
    """The names that remain when classes without subclasses are taken away again and again."""
    parents: dict[str, set[str]] = {}
    for source in sources:
        for name in source.headers.names:
            parents.setdefault(name, set()).update(source.headers.superclasses)
    children = Counter(parent for each in parents.values() for parent in each)
    leaves = [name for name in parents if not children[name]]
    for leaf in leaves:
        for parent in parents.pop(leaf, ()):
            children[parent] -= 1
            leaves += [parent] * (not children[parent])
    return set(parents)
