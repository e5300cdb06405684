"""The workspace around the working directory, and finding a class in it by name."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

from btshape.cli.terminal import shown_path
from btshape.features.summary import omission_sentences
from btshape.history.failures import CannotCheck
from btshape.history.git import top_of_repository
from btshape.rules.chain_faults import nearest
from btshape.shapes.classes import Class
from btshape.shapes.tree import Package
from btshape.workspace.files import Disk, committed_files
from btshape.workspace.workspace import Workspace


@contextmanager
def opened(
    against: str | None = None,
    *,
    counts_saves: bool = False,
    exactly: bool = False,
    at: str | None = None,
) -> Iterator[tuple[Workspace, list[Package]]]:
    """`at` is a ref to take for the working tree. Raises CannotCheck for a bad manifest or lock."""
    here = os.path.realpath(".")
    files = partial(committed_files, top=_repository_for(at), ref=at) if at else Disk
    workspace = Workspace([here], against, exactly=exactly, files=files, counts_saves=counts_saves)
    with closing(workspace):
        packages = workspace.tree.packages_under(here)
        for package in packages:
            _require_usable(workspace, package)
        yield workspace, packages


def _repository_for(ref: str) -> str:
    top = top_of_repository(os.path.realpath("."))
    if top is None:
        raise CannotCheck(f"`{ref}` cannot be compared with: this is not a git repository.")
    return top


def _require_usable(workspace: Workspace, package: Package) -> None:
    setup = workspace.setup(package)
    if setup.problems:
        message = f"{shown_path(package.root)}: {setup.problems[0].message}"
        raise CannotCheck(message.removeprefix(".: "))
    failures = [omission for omission in setup.omissions if omission.is_failure]
    if failures:
        raise CannotCheck(omission_sentences(failures)[0])


def classes_named(workspace: Workspace, packages: list[Package], name: str) -> list[Class]:
    """`package@Class` picks one package. Raises CannotCheck if there is none."""
    qualifier, _, name = name.rpartition("@")
    classes = workspace.classes
    chosen = [package for package in packages if qualifier in ("", package.name)]
    found = [each for package in chosen for each in classes.in_package(name, package)]
    if found:
        return found
    paths = (os.path.join(package.root, "x") for package in packages)
    nearby = (classes.find(name, path, qualifier or None) for path in paths)
    if found := [*dict.fromkeys(filter(None, nearby))]:
        return found
    sources = (source for package in packages for source in workspace.tree.sources_of(package))
    known = {declared for source in sources for declared in source.headers.names}
    message = f"There is no class `{name}` here."
    if guesses := nearest(name, known):
        message += f" Did you mean `{guesses[0]}`?"
    raise CannotCheck(message)


def class_named(workspace: Workspace, packages: list[Package], name: str) -> Class:
    """One under src/ goes before its namesakes among the tests."""
    found = classes_named(workspace, packages, name)
    first, *others = [each for each in found if workspace.classes.is_shipped(each.path)] or found
    if others:
        paths = ", ".join(shown_path(each.path) for each in (first, *others))
        raise CannotCheck(
            f"`{name}` is declared in {paths}. Write `package@{name}`, or run this in its package."
        )
    return first
