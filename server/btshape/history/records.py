"""Gathers every record of a class from the sources that a package has."""

import os
from collections.abc import MutableMapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from weakref import WeakKeyDictionary

from btshape.history.git import Commit
from btshape.history.lock import Entry, Lock, LockError, extended, parse_lock
from btshape.history.log import Listing, Log, list_history
from btshape.history.revision import Blobs, Revision
from btshape.history.saves import Saves
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Record, Shape
from btshape.shapes.tree import LOCK, Package
from btshape.syntax.declarations import ClassDeclaration


class GitHistory:
    """One repository while its HEAD stays where it is."""

    def __init__(self, blobs: Blobs, head: Commit) -> None:
        self.blobs, self.commit = blobs, head
        self._revisions: dict[str, Revision] = {}
        self._forks: dict[str, tuple[str, str]] = {}
        self._listing: Future[Listing] | None = None
        self.head = self.revision(head.id)

    def revision(self, commit: str) -> Revision:
        if commit not in self._revisions:
            self._revisions[commit] = Revision(self.blobs, commit)
        return self._revisions[commit]

    def fork(self, ref: str) -> tuple[Revision, Revision]:
        """The tip of the ref and the base. Raises CannotCheck."""
        tip, base = self._forks[ref] = self._forks.get(ref) or self.blobs.repository.fork_point(ref)
        return self.revision(tip), self.revision(base)

    def has_moved(self) -> bool:
        repository = self.blobs.repository
        tips = ((repository.tip_of(ref), tip) for ref, (tip, _) in self._forks.items())
        return repository.commit("HEAD") != self.commit or any(
            not now or now.id != tip for now, tip in tips
        )

    def start_log(self) -> Future[Listing]:
        """Lets git walk the history while the files are being read."""
        if self._listing is None:
            worker = ThreadPoolExecutor(max_workers=1)
            self._listing = worker.submit(list_history, self.blobs.repository, self.commit.id)
            worker.shutdown(wait=False)
        return self._listing

    @cached_property
    def log(self) -> Log:
        return Log(self.blobs, self.commit.id, self.start_log().result())


@dataclass(eq=False)
class History:
    package: Package
    git: GitHistory | None = None
    base: Revision | None = None
    tip: Revision | None = None  # of the branch that is compared against
    release: dict[str, Shape] | None = None
    lock: Lock | None = None
    saves: Saves | None = None
    _remembered_for: Classes | None = None
    _remembered: MutableMapping[ClassDeclaration, list[Record]] = field(
        default_factory=WeakKeyDictionary
    )

    @property
    def has_baseline(self) -> bool:
        return bool(self.base or self.release is not None or self.lock is not None)

    @cached_property
    def base_lock(self) -> Lock:
        """Deleting the lock, or writing it afresh, forgets nothing that the base has locked."""
        root = self.base.same_package(self.package).root if self.base else ""
        source = self.base.source(os.path.join(root, LOCK)) if self.base else None
        try:
            return parse_lock(source.text) if source else {}
        except LockError:
            return {}

    def lock_key(self, found: Class, now: Classes) -> tuple[str, str]:
        by_path = (found.name, os.path.relpath(found.path, self.package.root).replace(os.sep, "/"))
        if by_path in (self.lock or {}):
            return by_path
        twins = now.in_package(found.name, self.package, thorough=False)
        return (found.name, "") if len(twins) < 2 or self._held_the_name_first(found) else by_path

    def _held_the_name_first(self, found: Class) -> bool:
        before = self.base.classes.in_package(found.name, self.package) if self.base else []
        return (found.name, "") in (self.lock or {}) and [each.path for each in before] == [
            found.path
        ]

    def base_record(self, found: Class, now: Classes) -> Record | None:
        if self.release is not None:
            shape = self.release.get(found.name)
            return shape and Record(shape.version or 1, _completed(shape, found, now), "release")
        before = self.base.counterpart(found, now) if self.base else None
        if self.base is None or before is None or before.declaration.version is None:
            return None
        return Record(before.declaration.version, self.base.classes.shape(before), "base")

    def committed_versions(self, found: Class, now: Classes) -> list[Record]:
        """The last committed shape of each version below the current one."""
        version = found.declaration.version or 1
        before = self.git.head.counterpart(found, now) if self.git and version > 1 else None
        if not self.git or not before:
            return []
        committed = before.declaration.version
        shapes = {} if committed == 1 else self.git.log.versions(before.name, before.path)
        if committed:
            shapes = shapes | {committed: self.git.head.classes.shape(before)}
        return [Record(each, shape, "git") for each, shape in shapes.items() if each < version]

    def records(self, found: Class, now: Classes) -> list[Record]:
        """For each version, the record that chains should start from comes first."""
        # Any save or outside edit renews the saves' classes, and so what is remembered here.
        saved = self.saves.classes if self.saves else None
        if saved is not self._remembered_for:
            self._remembered.clear()
            self._remembered_for = saved
        if found.declaration not in self._remembered:
            self._remembered[found.declaration] = self._gather(found, now)
        return self._remembered[found.declaration]

    def _gather(self, found: Class, now: Classes) -> list[Record]:
        base = self.base_record(found, now)
        records = []
        if self.lock is not None or self.base_lock:
            key = self.lock_key(found, now)
            entry = (self.lock or {}).get(key, Entry())
            for locked in (self.base_lock.get(key, Entry()), entry):
                records += [
                    Record(v, shape, "lock")
                    for v, shape in locked.versions.items()
                    if v not in entry.retired
                ]
            base = None if base and base.version in entry.retired else base
        records += [base] if base else []
        if self.lock is None:
            records += self.committed_versions(found, now)
        if self.saves:
            records += self.saves.records(found, with_first_sight=self.git is None)
        return records


def starting_shapes(records: list[Record], below: int) -> dict[int, Shape]:
    shapes: dict[int, Shape] = {}
    locked = set()
    for version, shape, origin in records:
        if version >= below:
            continue
        if version not in shapes:
            shapes[version] = shape
        elif version in locked and origin in ("lock", "base") and shape.complete:
            # Fields that came after the lock are ones that only some stored data has.
            joined = extended(shapes[version], shape).fields
            shapes[version] = shapes[version]._replace(fields=joined | shapes[version].fields)
        if origin == "lock":
            locked.add(version)
    return shapes


def _completed(released: Shape, found: Class, now: Classes) -> Shape:
    """A release keeps names and types alone, so the rest is taken to be as it is now."""
    current = now.shape(found)
    fields = {}
    for name, stored in released.fields.items():
        same = current.fields.get(name)
        meaning = stored.type and now.meaning(stored.type, found.path)
        fields[name] = stored._replace(
            meaning=meaning, late=bool(same and same.late), owner=same.owner if same else ""
        )
    return Shape(released.name, released.version, fields, current.ancestors)
