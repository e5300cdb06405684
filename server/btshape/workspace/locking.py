"""Works out what a package's lock should hold."""

from collections.abc import Iterable

from btshape.analysis.classes import ClassAnalysis
from btshape.history.git import CannotCheck
from btshape.history.lock import Entry, Lock, extended
from btshape.shapes.classes import classes_in
from btshape.shapes.model import Shape
from btshape.shapes.tree import Package
from btshape.workspace.workspace import Workspace


def _lockable(workspace: Workspace, package: Package) -> Iterable[ClassAnalysis]:
    for source in workspace.tree.sources_of(package):
        for analysis in map(workspace.project.of, classes_in(source)):
            shape = analysis.shape
            can_store = (
                shape.fields or analysis.version > 1 or {"Actor", "Value"} & {*shape.ancestors}
            )
            if shape.stores_state and can_store and not workspace.is_excluded(source.path):
                yield analysis


def _parses(shape: Shape) -> bool:
    return shape.legible and all(field.known for field in shape.fields.values())


def shipped(workspace: Workspace, package: Package) -> Lock:
    """The lock as it stands; on first use, the versions that git knows."""
    history = workspace.setup(package).history
    stored = history.base_lock if history.lock is None else history.lock
    lock = {key: Entry(dict(each.versions), set(each.retired)) for key, each in stored.items()}
    if history.lock is not None:
        return lock
    for analysis in _lockable(workspace, package):
        for version, shape, _ in analysis.records:
            if _parses(shape):
                entry = lock.setdefault(history.lock_key(analysis.found, analysis.classes), Entry())
                if version not in entry.retired:
                    entry.versions.setdefault(version, shape)
    return lock


def retire(workspace: Workspace, package: Package, lock: Lock, name: str, version: int) -> bool:
    """Answers whether the lock knows that version of the class."""
    entries = [
        entry
        for key, entry in lock.items()
        if key[0] == name and version in (*entry.versions, *entry.retired)
    ]
    for source in workspace.project.classes.in_package(name, package) if entries else ():
        if (declaration := source.outline.named(name)) and declaration.version == version:
            raise CannotCheck(
                f"`{name}` is at version {version} now, so that version cannot be retired."
            )
    for entry in entries:
        entry.versions.pop(version, None)
        entry.retired.add(version)
    return bool(entries)


def with_current_shapes(workspace: Workspace, package: Package, lock: Lock) -> Lock:
    history = workspace.setup(package).history
    for analysis in _lockable(workspace, package):
        shape = analysis.shape
        if not analysis.version or not _parses(shape):
            raise CannotCheck(f"`{analysis.name}` does not parse, so its shape cannot be locked.")
        entry = lock.setdefault(history.lock_key(analysis.found, analysis.classes), Entry())
        before = entry.versions.get(analysis.version)
        if before and shape.missing_ancestor and not before.missing_ancestor:
            missing = (
                f"`{shape.missing_ancestor}`, an ancestor of `{analysis.name}`, cannot be found"
            )
            raise CannotCheck(f"{missing}. Fetch the dependencies first.")
        entry.retired.discard(analysis.version)
        entry.versions[analysis.version] = extended(before, shape) if before else shape
    return lock
