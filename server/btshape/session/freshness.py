"""Edits must fit the files as they are now, and not as the last poll saw them."""

import os
from collections.abc import Iterable

from btshape.session.session import Session
from btshape.shapes.tree import reachable_packages
from btshape.workspace.batch import select


def read_again(session: Session, paths: Iterable[str]) -> bool:
    """Those of the closed files that have changed. Answers whether any had."""
    tree = session.tree
    changed = [path for path in paths if path not in tree.buffers and tree.is_stale(path)]
    for path in changed:
        session.saved(path)
    return bool(changed)


def read_everything(session: Session, around: str) -> None:
    """For a search that must miss nothing, even if indexing has not ended."""
    tree = session.tree
    for root, before in [*tree.listings.items()]:
        for _ in tree.list_afresh(root):
            pass
        if tree.listings[root] is before:
            continue
        for path in sorted(before.sources ^ tree.listings[root].sources):
            if path not in tree.buffers:
                session.saved(path)
    read_again(session, [*tree.stamps])
    in_view = reachable_packages(tree, session.reporting.packages())
    for package in in_view:
        tree.read_package(package.root)
    tree.set_provisional(False)
    # The editor's folder may be one package of a repository, whose others use it.
    home = tree.package_of(around)
    git = session.workspace.baseline(home).git
    if git and any(os.path.dirname(path) not in tree.listings for path in git.head.manifests()):
        select(session.workspace, [home])
