"""Finds the class that a stored Value or envelope names."""

import os

from btshape.evaluator.errors import NotFollowed, Raised
from btshape.shapes.classes import Class, Classes
from btshape.shapes.tree import Package, reachable_packages, relative_path


def class_seen_from(classes: Classes, packages: list[Package], name: str, when: str = "") -> Class:
    """Raises Raised if there surely is none, and NotFollowed if that cannot be told.

    `when` ends their messages, for another state of the code than the present one.
    """
    qualifier, _, name = name.rpartition("@")
    paths = (os.path.join(package.root, "x") for package in packages)
    nearby = (classes.find(name, path, qualifier or None) for path in paths)
    found = [*dict.fromkeys(filter(None, nearby))]
    if len(found) == 1:
        return found[0]
    require_absence(classes, packages, name, f"`{name}` is ambiguous{when}")
    raise Raised(f"there is no class `{name}`{when}")


def require_absence(classes: Classes, packages: list[Package], name: str, doubt: str) -> None:
    """A class that was not found may be ambiguous, or in a dependency that is not there."""
    reachable = reachable_packages(classes.tree, packages)
    if any(classes.tree.declaring(name, package) for package in reachable):
        raise NotFollowed(doubt)
    for package in reachable[len(packages) :]:
        if not package.name:
            folder = path_from(packages[0], package.root)
            raise NotFollowed(f"`{name}` may be in the dependency {folder}, which is missing")


def path_from(package: Package, path: str) -> str:
    try:
        return relative_path(path, package.root)
    except ValueError:  # on another drive
        return path
