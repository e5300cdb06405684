"""The workspace around the working directory, and finding a class in it by name."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from btshape.cli.terminal import shown_path
from btshape.features.summary import omission_sentences
from btshape.history.failures import CannotCheck
from btshape.rules.chain_faults import nearest
from btshape.shapes.classes import Class
from btshape.shapes.tree import Package
from btshape.workspace.workspace import Workspace


@contextmanager
def opened(against: str | None = None) -> Iterator[tuple[Workspace, list[Package]]]:
    """Raises CannotCheck if a manifest or a lock cannot be used."""
    here = os.path.realpath(".")
    with closing(Workspace([here], against)) as workspace:
        packages = workspace.tree.packages_under(here)
        for package in packages:
            for problem in workspace.setup(package).problems:
                raise CannotCheck(
                    f"{shown_path(package.root)}: {problem.message}".removeprefix(".: ")
                )
            for sentence in omission_sentences(
                o for o in workspace.setup(package).omissions if o.is_failure
            ):
                raise CannotCheck(sentence)
        yield workspace, packages


def classes_named(workspace: Workspace, packages: list[Package], name: str) -> list[Class]:
    """`package@Class` picks one package. Raises CannotCheck if there is none."""
    qualifier, _, name = name.rpartition("@")
    classes = workspace.classes
    chosen = [package for package in packages if qualifier in ("", package.name)]
    found = [each for package in chosen for each in classes.in_package(name, package)]
    nearby = (classes.find(name, os.path.join(p.root, "x"), qualifier or None) for p in packages)
    found = found or [*dict.fromkeys(filter(None, nearby))]
    if not found:
        known = {
            n
            for package in packages
            for s in workspace.tree.sources_of(package)
            for n in s.headers.names
        }
        guess = "".join(f" Did you mean `{each}`?" for each in nearest(name, known)[:1])
        raise CannotCheck(f"There is no class `{name}` here.{guess}")
    return found


def class_named(workspace: Workspace, packages: list[Package], name: str) -> Class:
    first, *others = classes_named(workspace, packages, name)
    if others:
        paths = ", ".join(shown_path(each.path) for each in (first, *others))
        raise CannotCheck(
            f"`{name}` is declared in {paths}. Write `package@{name}`, or run this in its package."
        )
    return first
