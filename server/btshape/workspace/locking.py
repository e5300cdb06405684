"""Works out what a package's lock should hold."""

import os
from collections.abc import Iterator
from contextlib import suppress

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.homes import storings
from btshape.history.baseline import Baseline
from btshape.history.failures import CannotCheck
from btshape.history.lock import (
    Entry,
    Lock,
    LockedHook,
    LockError,
    LockKey,
    extended,
    merged,
    parse_lock,
)
from btshape.history.lock_entries import path_in_lock
from btshape.history.records import Origin
from btshape.history.shipped import calls_digest, held_in_lock, hook_text
from btshape.shapes.classes import Class
from btshape.shapes.model import Shape
from btshape.shapes.tree import LOCK, Package
from btshape.workspace.workspace import Workspace


def _lockable(workspace: Workspace, package: Package) -> Iterator[ClassAnalysis]:
    for path in workspace.tree.paths_of(package):
        if workspace.is_excluded(path) or workspace.is_ignored(path):
            continue
        for analysis in workspace.project.classes_in(path):
            if analysis.is_transient and not storings(analysis):
                continue
            shape = analysis.shape
            is_of_storing_kind = not {"Actor", "Value"}.isdisjoint(shape.ancestors)
            if shape.stores_state and (shape.fields or analysis.version > 1 or is_of_storing_kind):
                yield analysis


def _parses(shape: Shape) -> bool:
    return shape.legible and all(field.known for field in shape.fields.values())


def _key_of(baseline: Baseline, found: Class) -> LockKey:
    by_path = LockKey(found.name, path_in_lock(found))
    has_namesake = len(baseline.now.in_package(found.name, baseline.package)) > 1
    return by_path if has_namesake or by_path in (baseline.lock or {}) else LockKey(found.name)


def _rekeyed(baseline: Baseline, lock: Lock) -> Lock:
    """Each entry under the key that its class has now."""
    entries: dict[LockKey, list[Entry]] = {}
    for key in sorted(lock):
        found = baseline.assignment(lock, key.name).get(key)
        entries.setdefault(_key_of(baseline, found) if found else key, []).append(lock[key])
    return Lock({key: merged(each) for key, each in entries.items()})


def current_lock(workspace: Workspace, package: Package) -> Lock:
    """A copy of the lock as it stands, with what the base and HEAD have locked."""
    baseline = workspace.baseline(package)
    lock = Lock()
    for each in reversed(baseline.locks):
        _add_what_is_missing(lock, _rekeyed(baseline, each))
    return lock


def _add_what_is_missing(lock: Lock, earlier: Lock) -> None:
    for key, entry in earlier.items():
        lock[key] = merged([entry, lock[key]]) if key in lock else entry


def add_history(workspace: Workspace, package: Package, lock: Lock) -> None:
    """Adds what any earlier lock had of today's classes, and the versions that only git knows."""
    baseline = workspace.baseline(package)
    analyses = {_key_of(baseline, each.found): each for each in _lockable(workspace, package)}
    for earlier in _earlier_locks(baseline):
        entries = _rekeyed(baseline, earlier)
        _add_what_is_missing(lock, Lock({key: entries[key] for key in entries.keys() & analyses}))
    for key, analysis in analyses.items():
        _require_whole_history(analysis, lock.get(key, Entry()))
        for version, shape, origin in analysis.records:
            is_first_use = baseline.lock is None and origin is Origin.BASE
            if _parses(shape) and (version < analysis.version or is_first_use):
                entry = lock.setdefault(key, Entry())
                if version not in entry.retired:
                    entry.versions.setdefault(version, shape)


def _earlier_locks(baseline: Baseline) -> Iterator[Lock]:
    if baseline.git is None:
        return
    for source in baseline.git.every_version_of(os.path.join(baseline.package.root, LOCK)):
        if source.unreadable:
            raise CannotCheck(f"An earlier {LOCK} cannot be read: {source.unreadable}")
        # One that was committed with a merge conflict was never in force.
        with suppress(LockError):
            yield parse_lock(source.text)


def _require_whole_history(analysis: ClassAnalysis, entry: Entry) -> None:
    committed = analysis.baseline.committed(analysis.found)
    if entry.versions or entry.retired:
        return
    lost = f"The lock would lack the earlier versions of `{analysis.name}`"
    if committed.unreadable:
        raise CannotCheck(f"{lost}: {committed.unreadable}")
    if committed.is_cut_off and all(shape.version != 1 for shape in committed.last):
        raise CannotCheck(f"{lost}, as this clone is shallow. Run `git fetch --unshallow`.")


def retire(workspace: Workspace, package: Package, lock: Lock, name: str, version: int) -> bool:
    """Answers whether the lock knows that version of the class."""
    named = (entry for key, entry in lock.items() if key.name == name)
    entries = [entry for entry in named if version in entry.versions or version in entry.retired]
    if entries and any(
        each.version == version for each in workspace.classes.in_package(name, package)
    ):
        raise CannotCheck(
            f"`{name}` is at version {version} now, so that version cannot be retired."
        )
    for entry in entries:
        entry.versions.pop(version, None)
        entry.retired.add(version)
    return bool(entries)


def add_current_shapes(workspace: Workspace, package: Package, lock: Lock) -> None:
    baseline = workspace.baseline(package)
    for analysis in _lockable(workspace, package):
        shape = analysis.shape
        name = analysis.name
        if not analysis.version or not _parses(shape):
            raise CannotCheck(f"`{name}` does not parse, so its shape cannot be locked.")
        entry = lock.setdefault(_key_of(baseline, analysis.found), Entry())
        before = entry.versions.get(analysis.version)
        if before and shape.missing_ancestor and not before.missing_ancestor:
            raise CannotCheck(
                f"`{shape.missing_ancestor}`, an ancestor of `{name}`, cannot be found. "
                "Fetch the dependencies first."
            )
        entry.retired.discard(analysis.version)
        entry.versions[analysis.version] = extended(before, shape) if before else shape


def add_current_hooks(workspace: Workspace, package: Package, lock: Lock) -> None:
    """For a lock that has the current shapes."""
    baseline = workspace.baseline(package)
    for analysis in _lockable(workspace, package):
        entry = lock[_key_of(baseline, analysis.found)]
        entry.hooks = {}
        for step, hook in analysis.declaration.hooks.items():
            if step < analysis.version:
                held = held_in_lock(entry, step)
                calls = calls_digest(analysis.classes, analysis.found, hook.node, held)
                entry.hooks[step] = LockedHook(hook_text(analysis.source, hook), calls)
