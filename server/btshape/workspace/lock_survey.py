"""Tells which files a lock has nothing to say about, so that they need no check.

Every class has to be parsed for that, but nothing of it is remembered. Checking them all, and
keeping those answers, would take twice the time and the memory.
"""

from collections.abc import Iterable, Iterator

from btshape.edits.supposed import SupposedTree
from btshape.history.lock import Entry, Lock, LockKey, locked_ancestors
from btshape.shapes.classes import Class, Classes
from btshape.workspace.tree import WorkingTree

_MOST_ANSWERS = 10_000


def classes_as_locked(
    tree: WorkingTree, locks: list[Lock], paths: Iterable[str]
) -> Iterator[tuple[str, list[str] | None]]:
    """For each file, the names of its classes; None unless they all agree with the locks."""
    classes = Classes(SupposedTree(tree, []))  # with a graph of its own
    for path in paths:
        try:
            names = _names_if_as_locked(classes, locks, path)
        except Exception:
            names = None  # the file's check meets the same failure, and reports it
        if names is not None:
            _forget(tree, path, names)
        if len(classes.graph) > _MOST_ANSWERS:
            classes.graph.clear()
        yield path, names
    classes.graph.clear()


def _forget(tree: WorkingTree, path: str, names: list[str]) -> None:
    if source := tree.source(path):
        source.forget_bodies()
        # The check of a descendant may yet need it.
        if not any(map(tree.subclassing, names)):
            source.forget_outline()


def _names_if_as_locked(classes: Classes, locks: list[Lock], path: str) -> list[str] | None:
    source = classes.tree.source(path)
    if source is None or source.outline.faults:
        return None
    declared = classes.declared_in(path)
    if all(_agrees(classes, found, lock) for found in declared for lock in locks):
        return [found.name for found in declared]
    return None


def _agrees(classes: Classes, found: Class, lock: Lock) -> bool:
    """Whether the lock has nothing of its name, or just its present shape."""
    entries = lock.named(found.name)
    if not entries:
        return True
    shape = classes.shape(found)
    as_locked = shape._replace(ancestors=locked_ancestors(shape))
    return entries == {LockKey(found.name): Entry({1: as_locked})}
