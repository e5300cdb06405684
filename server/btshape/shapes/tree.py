"""The read-only view of files that the working tree, a snapshot and the last saves all offer."""

import os
import tomllib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Protocol, runtime_checkable

from btshape.syntax.source import Source
from btshape.tracking.graph import Graph

MANIFEST = "beamtalk.toml"
SETTINGS = "btshape.toml"
LOCK = "shapes.lock"
DEPENDENCY_LOCK = "beamtalk.lock"
SKIPPED_FOLDERS = frozenset({".git", "target", "node_modules", "_build"})
_FETCHED = os.path.join(os.sep + "_build", "deps", "")


class Package(NamedTuple):
    root: str
    name: str  # empty without a manifest
    dependencies: tuple[str, ...] = ()  # their roots


class Tree(Protocol):
    """Every method reports to the graph what it has read."""

    graph: Graph

    def source(self, path: str) -> Source | None: ...

    def package_of(self, path: str) -> Package: ...

    def package_at(self, root: str) -> Package: ...

    def declaring(self, name: str, package: Package) -> Sequence[str]:
        """The package's files that may declare the class or alias."""

    def subclassing(self, name: str) -> Sequence[str]:
        """The files that may declare a subclass of the class."""

    def naming(self, word: str) -> Sequence[str]:
        """The files that hold the whole word; none while an editor waits for the index."""


@runtime_checkable
class Index(Tree, Protocol):
    """The working tree, which can also be searched from a class to those that depend on it."""

    @property
    def is_provisional(self) -> bool:
        """While an editor waits for the index, classes are looked for by their files' names."""

    def likely_declaring(self, name: str) -> Sequence[str]:
        """In any package, among the files read so far and those that are named after it."""

    def on_disk(self, path: str) -> Source | None:
        """Whereas `source` gives the unsaved text of an open file."""

    def peek(self, path: str) -> Source | None:
        """As on disk, for a caller whose result does not depend on the answer."""

    def checkout_of(self, path: str) -> str | None:
        """The top folder of the repository or fetched dependency that holds the path."""

    def is_left_out(self, path: str) -> bool:
        """Whether the file is outside a sparse checkout, and git lacks its content."""

    def packages_under(self, folder: str) -> list[Package]: ...

    def paths_of(self, package: Package) -> list[str]: ...

    def containing(self, word: str) -> Sequence[str]: ...

    def read_listed(self) -> None:
        """Afterwards, `subclassing` misses nothing in the packages that have been listed."""


def reachable_packages(tree: Tree, packages: Iterable[Package]) -> list[Package]:
    """The packages, then their dependencies, nearest first."""
    reached = [*packages]
    for package in reached:
        for dependency in map(tree.package_at, package.dependencies):
            if dependency not in reached:
                reached.append(dependency)
    return reached


def paths_naming(word: str, sources: Iterable[Source]) -> list[str]:
    """An operator counts wherever it stands."""
    if not word.isidentifier():
        return sorted(source.path for source in sources if word in source.text)
    spaced = f" {word} "
    return sorted(source.path for source in sources if spaced in source.vocabulary)


def toml_table(text: str) -> dict[str, Any]:
    """Empty for text that does not parse, which the settings report."""
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        return {}


def dependencies_in(manifest: dict[str, Any]) -> dict[str, Any]:
    table = manifest.get("dependencies")
    return table if isinstance(table, dict) else {}


def package_from(root: str, manifest_text: str) -> Package:
    """A manifest that does not parse still marks a package."""
    manifest = toml_table(manifest_text)
    header = manifest.get("package")
    name = header.get("name") if isinstance(header, dict) else None
    roots = (_dependency_root(root, *each) for each in dependencies_in(manifest).items())
    return Package(root, str(name or os.path.basename(root)), tuple(roots))


def _dependency_root(root: str, name: str, entry: object) -> str:
    path = entry.get("path") if isinstance(entry, dict) else None
    if isinstance(path, str) and "\0" not in path:
        return os.path.realpath(os.path.join(root, path))
    # Everything fetched, indirect dependencies too, lies side by side in the top package.
    return os.path.join(fetcher_of(root), "_build", "deps", name)


def is_fetched(path: str) -> bool:
    """Whether it lies in a dependency that Beamtalk checked out."""
    return _FETCHED in path


def fetcher_of(path: str) -> str:
    """The root of the package for which the dependency at this path was fetched."""
    return path.partition(_FETCHED)[0]


def file_stem(name: str) -> str:
    """The class `OrderLine` and the file `order_line.bt` have the same one."""
    return name.removesuffix(".bt").replace("_", "").lower()


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def relative_path(path: str, folder: str | None = None) -> str:
    """With slashes, from the folder or the working directory. On another drive it stays whole."""
    with suppress(ValueError):
        path = os.path.relpath(path, folder)
    return path.replace(os.sep, "/")


def folders_above(path: str) -> Iterable[str]:
    while (parent := os.path.dirname(path)) != path:
        yield (path := parent)
