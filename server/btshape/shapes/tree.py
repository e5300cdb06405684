"""The read-only view of files that the working tree, a revision and the last saves all offer."""

import os
import tomllib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

from btshape.syntax.source import Source

MANIFEST = "beamtalk.toml"
LOCK = "shapes.lock"
SKIPPED_FOLDERS = frozenset({".git", "target", "node_modules", "_build"})
_FETCHED = os.path.join(os.sep + "_build", "deps", "")


class Package(NamedTuple):
    root: str
    name: str  # empty without a manifest
    dependencies: tuple[str, ...] = ()  # their roots


class Tree(Protocol):
    def package_of(self, path: str) -> Package: ...

    def package_at(self, root: str) -> Package: ...

    def declaring(self, name: str, package: Package, thorough: bool) -> Sequence[Source]:
        """Files of the package that may declare the class or alias.

        Unless `thorough`, a tree that is not indexed yet may go by file names alone.
        """


class Index(Tree, Protocol):
    """The working tree, which can also be searched from a class to those that depend on it."""

    def on_disk(self, path: str) -> Source | None: ...

    def source(self, path: str) -> Source | None:
        """The unsaved text if the file is open."""

    def sources_of(self, package: Package) -> Sequence[Source]: ...

    def declares_anywhere(self, name: str) -> bool: ...

    def subclassing(self, name: str) -> Sequence[Source]: ...

    def containing(self, words: Iterable[str]) -> Sequence[Source]: ...

    def naming(self, names: Iterable[str]) -> Sequence[Source]: ...


@lru_cache(maxsize=256)
def read_manifest(text: str) -> dict[str, Any]:
    """Raises TOMLDecodeError."""
    return tomllib.loads(text)


def package_from(root: str, manifest: str) -> Package:
    """A manifest that does not parse still marks a package."""
    try:
        tables = read_manifest(manifest)
    except (tomllib.TOMLDecodeError, RecursionError):
        tables = {}
    header, wanted = tables.get("package"), tables.get("dependencies")
    name = header.get("name") if isinstance(header, dict) else None
    # Everything fetched, indirect dependencies too, lies side by side in the top package.
    top = root.partition(_FETCHED)[0]
    dependencies = [
        os.path.realpath(os.path.join(root, entry["path"]))
        if isinstance(entry, dict)
        and isinstance(entry.get("path"), str)
        and "\0" not in entry["path"]
        else os.path.join(top, "_build", "deps", key)
        for key, entry in (wanted.items() if isinstance(wanted, dict) else ())
    ]
    return Package(root, str(name or os.path.basename(root)), tuple(dependencies))


def is_fetched(path: str) -> bool:
    """Whether it lies in a dependency that Beamtalk checked out."""
    return _FETCHED in path


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def folders_above(path: str) -> Iterable[str]:
    while (parent := os.path.dirname(path)) != path:
        yield (path := parent)
