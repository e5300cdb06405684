"""The folders that make up a project, as plain data that another thread may use."""

import os
from typing import NamedTuple

from btshape.shapes.tree import MANIFEST, is_under
from btshape.workspace.workspace import Workspace


class ProjectFolders(NamedTuple):
    roots: tuple[str, ...]  # a Beamtalk workspace that was started in one is the project's
    checkout: str | None

    def root_at(self, folder: str) -> str | None:
        """As btshape spells it, which may differ by links or by case."""
        return next((each for each in self.roots if _comparable(each) == _comparable(folder)), None)

    def holds(self, path: str) -> bool:
        """Whether the path, or what it links to, may have come with the project."""
        home = _comparable(os.path.expanduser("~"))
        folders = {_comparable(each) for each in (*self.roots, self.checkout) if each}
        # A home folder under git is no reason to distrust all that is installed in it.
        folders.discard(home)
        places = (_comparable(os.path.dirname(path)), _comparable(path))
        return any(is_under(place, folder) for place in places for folder in folders)


def project_folders(workspace: Workspace, folder: str) -> ProjectFolders:
    """Of the package around the folder, and of those inside it."""
    tree = workspace.tree
    roots = [package.root for package in tree.packages_under(folder)]
    checkout = tree.checkout_of(os.path.join(folder, MANIFEST))
    # With no manifest of its own, the top of a repository can only load the packages below it.
    if checkout and checkout not in roots and not tree.package_at(checkout).name:
        roots.append(checkout)
    return ProjectFolders(tuple(roots), checkout)


def _comparable(path: str) -> str:
    return os.path.normcase(os.path.realpath(path))
