"""Which files belong to a package."""

import os
from collections import defaultdict
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path

from btshape.shapes.tree import MANIFEST, file_stem
from btshape.workspace.files import Disk


class Listing:
    def __init__(self) -> None:
        self.sources: set[str] = set()
        self.others: set[str] = set()
        self.nested: list[str] = []  # the roots of packages inside it
        self.closed: dict[str, str] = {}  # folders that cannot be listed, and why
        self.by_folder: dict[str, list[str]] = {}
        self.by_stem: dict[str, list[str]] = defaultdict(list)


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
        prefix = os.path.join(folder, "")
        listing.by_folder[folder] = [prefix + name for name in entries if not entries[name]]
        for name, is_folder in entries.items():
            if is_folder:
                if is_deep:
                    folders.append(prefix + name)
            elif name.endswith(".bt"):
                listing.sources.add(prefix + name)
                listing.by_stem[file_stem(name)].append(prefix + name)
            else:
                listing.others.add(prefix + name)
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
