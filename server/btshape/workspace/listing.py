"""Which files belong to a package."""

import os
from collections import defaultdict
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from btshape.shapes.tree import MANIFEST, file_stem
from btshape.workspace.files import Disk


@dataclass
class Listing:
    """Most are only compared with the one before and thrown away, so paths are made on demand."""

    file_names: dict[str, list[str]] = field(default_factory=dict)  # by folder
    nested: list[str] = field(default_factory=list)  # the roots of packages inside it
    closed: dict[str, str] = field(default_factory=dict)  # folders that cannot be listed, and why

    def files_in(self, folder: str) -> list[str]:
        prefix = os.path.join(folder, "")
        return [prefix + name for name in self.file_names.get(folder, ())]

    @cached_property
    def _files(self) -> list[str]:
        return [path for folder in self.file_names for path in self.files_in(folder)]

    @cached_property
    def sources(self) -> set[str]:
        return {path for path in self._files if path.endswith(".bt")}

    @cached_property
    def others(self) -> set[str]:
        return {path for path in self._files if not path.endswith(".bt")}

    @cached_property
    def by_stem(self) -> dict[str, list[str]]:
        sources = defaultdict(list)
        for path in self._files:
            if path in self.sources:
                sources[file_stem(path.rpartition(os.sep)[2])].append(path)
        return sources


def list_package(disk: Disk, root: str, is_deep: bool) -> Generator[None, None, Listing]:
    """Yields after each folder, so that the server can answer in between."""
    listing = Listing()
    folders = [root] if root else []
    for folder in folders:
        try:
            entries = disk.entries(folder)
        except OSError as error:
            listing.closed[folder] = f"the folder cannot be read ({error.strerror})"
            continue
        if folder != root and (MANIFEST in entries or os.path.exists(os.path.join(folder, ".git"))):
            if not _is_worktree(folder):
                listing.nested.append(folder)
            continue
        listing.file_names[folder] = [name for name in entries if not entries[name]]
        if is_deep:
            folders += [os.path.join(folder, name) for name in entries if entries[name]]
        yield
    listing.nested.sort()
    return listing


def _is_worktree(folder: str) -> bool:
    """Whether it is another branch of a repository around it, and so no part of this one."""
    with suppress(OSError, ValueError):
        pointer = Path(folder, ".git").read_text(encoding="utf-8").removeprefix("gitdir:")
        git_folder = Path(folder, pointer.strip()).resolve()
        has_a_repository_above = any((each / ".git").exists() for each in Path(folder).parents)
        return (git_folder / "commondir").exists() and has_a_repository_above
    return False
