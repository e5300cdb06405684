"""Which revision of a fetched dependency a tree asks for."""

import os
from typing import NamedTuple

from btshape.shapes.tree import (
    DEPENDENCY_LOCK,
    MANIFEST,
    Tree,
    dependencies_in,
    fetcher_of,
    toml_table,
)


class Pin(NamedTuple):
    locked: str | None  # the commit in beamtalk.lock
    wanted: object  # the manifest's entry; all its entries, for an indirect dependency

    def is_same_as(self, other: "Pin") -> bool:
        if self.locked and other.locked:
            return self.locked == other.locked
        follows_a_branch = isinstance(self.wanted, dict) and "branch" in self.wanted
        return self.wanted == other.wanted and not follows_a_branch

    @property
    def revision(self) -> str | None:
        """A name for it that git understands, if it is fixed."""
        if self.locked or not isinstance(self.wanted, dict):
            return self.locked
        if isinstance(tag := self.wanted.get("tag"), str):
            return f"refs/tags/{tag}"
        commit = self.wanted.get("rev")
        return commit if isinstance(commit, str) else None


def pin_in(tree: Tree, dependency_root: str) -> Pin:
    fetcher = fetcher_of(dependency_root)
    name = os.path.basename(dependency_root)
    manifest = tree.source(os.path.join(fetcher, MANIFEST))
    wanted = dependencies_in(toml_table(manifest.text if manifest else ""))
    lock = tree.source(os.path.join(fetcher, DEPENDENCY_LOCK))
    entries = toml_table(lock.text if lock else "").get("package")
    return Pin(_locked_commit(entries, name), wanted.get(name, [*wanted.items()]))


def _locked_commit(entries: object, name: str) -> str | None:
    if not isinstance(entries, list):
        return None
    for entry in entries:
        if isinstance(entry, dict) and entry.get("name") == name:
            commit = entry.get("sha")
            return commit if isinstance(commit, str) else None
    return None
