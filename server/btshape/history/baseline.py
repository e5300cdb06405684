"""Gathers every record of a class from the sources that its package has."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from btshape.history.failures import Omission
from btshape.history.git import GitError
from btshape.history.git_history import Committed, GitHistory
from btshape.history.lock import Entry, Lock, LockKey, merged
from btshape.history.lock_entries import assign_entries
from btshape.history.records import Origin, Record
from btshape.history.release import Release
from btshape.history.saves import Saves
from btshape.history.snapshot import Snapshot
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Shape
from btshape.shapes.tree import LOCK, Package
from btshape.tracking.answers import never_same, tracked, tracked_by


@dataclass(eq=False)
class Baseline:
    """What a package is compared with. A commit, a new lock or new settings make a new one."""

    package: Package
    now: Classes
    git: GitHistory | None = None
    release: Release | None = None
    lock: Lock | None = None
    # Deleting the lock, or writing it afresh, forgets nothing that these commits have locked.
    committed_locks: list[Lock] = field(default_factory=list)
    saves: Saves | None = None

    def __post_init__(self) -> None:
        self.graph = self.now.graph
        self.locks = [lock for lock in (*self.committed_locks, self.lock) if lock is not None]

    @property
    def base(self) -> Snapshot | None:
        return self.git.base if self.git and self.release is None else None

    @property
    def lies_outside_git(self) -> bool:
        """Whether it has records that comparing files with the base does not reveal."""
        return bool(self.locks) or self.release is not None

    # ---- The lock ----

    def assignment(self, lock: Lock, name: str) -> dict[LockKey, Class]:
        entries = lock.named(name)
        namesakes = self.now.in_package(name, self.package) if entries else []
        return assign_entries(entries, namesakes, self.now, partial(self._first_holder, name))

    def _first_holder(self, name: str) -> Class | None:
        """The class that had the name alone when the lock was last committed."""
        if self.git is None:
            return None
        try:
            then = self.git.at_last_change(os.path.join(self.package.root, LOCK))
        except GitError:
            return None
        if len(then.classes.in_package(name, then.same_package(self.package))) != 1:
            return None
        namesakes = self.now.in_package(name, self.package)
        return next((found for found in namesakes if then.counterpart(found, self.now)), None)

    def entry_in(self, lock: Lock, found: Class) -> Entry:
        assignment = self.assignment(lock, found.name)
        return merged([lock[key] for key in sorted(assignment) if assignment[key] is found])

    def retired_versions(self, found: Class) -> set[int]:
        return self.entry_in(self.lock, found).retired if self.lock else set()

    # ---- Records ----

    def base_record(self, found: Class) -> Record | None:
        if self.release is not None:
            if self.now.find(found.name, os.path.join(self.package.root, LOCK)) not in (
                found,
                None,
            ):
                return None  # the release holds its namesake
            shape = self.release.get(found.name)
            return shape and Record(
                shape.version or 1, self._completed(shape, found), Origin.RELEASE
            )
        return self._record_in(self.base, found, Origin.BASE) if self.base else None

    def head_record(self, found: Class) -> Record | None:
        return self._record_in(self.git.head, found, Origin.LOG) if self.git else None

    def _record_in(self, snapshot: Snapshot, found: Class, origin: Origin) -> Record | None:
        then = snapshot.counterpart(found, self.now)
        if then is None or then.version is None:
            return None
        return Record(then.version, snapshot.classes.shape(then), origin)

    def _completed(self, released: Shape, found: Class) -> Shape:
        """A release keeps names and types alone, so the rest is taken to be as it is now."""
        current = self.now.shape(found)
        fields = {}
        for name, stored in released.fields.items():
            meaning = stored.type and self.now.meaning(stored.type, found.path)
            fields[name] = stored._replace(meaning=meaning)
            if same := current.fields.get(name):
                fields[name] = fields[name]._replace(late=same.late, owner=same.owner)
        return Shape(released.name, released.version, fields, current.ancestors)

    def committed(self, found: Class) -> Committed:
        """At version 1 there is no chain, and the log is not read."""
        if self.git is None or (found.version or 1) == 1:
            return Committed()
        return self.git.committed(found, self.now)

    @tracked_by(never_same)
    def records(self, found: Class) -> list[Record]:
        """Of one version, the record that its chain should mainly start from comes first."""
        retired = self.retired_versions(found)
        records = [each for each in self._lasting_records(found) if each.version not in retired]
        if self.saves:
            records += self.saves.records(found, with_first_sight=self.git is None)
        return records

    def _lasting_records(self, found: Class) -> Iterator[Record]:
        for lock in self.locks:
            for version, shape in self.entry_in(lock, found).versions.items():
                yield Record(version, shape, Origin.LOCK)
        if base := self.base_record(found):
            yield base
        if self.git is None:
            return
        committed = self.committed(found)
        for shape in (*committed.last, *committed.rivals):
            if shape.version and shape.version < (found.version or 1):
                yield Record(shape.version, shape, Origin.LOG)
        for snapshot in self.git.merging:
            if merging := self._record_in(snapshot, found, Origin.MERGING):
                yield merging

    @tracked
    def omissions(self, found: Class) -> list[Omission]:
        """What the records lack, although they should have it."""
        omissions = []
        then = self.base.counterpart(found, self.now) if self.base else None
        if then and then.version is None:
            after = " were not checked: its header does not parse in the base."
            omissions.append(Omission("Changes to ", found.name, after))
        committed = self.committed(found)
        if committed.unreadable:
            after = f" cannot be read: {committed.unreadable}"
            omissions.append(Omission("Earlier shapes of ", found.name, after))
        elif committed.is_cut_off and not (self.lock and self.assignment(self.lock, found.name)):
            after = " lie beyond this shallow clone. Run `git fetch --unshallow`."
            omissions.append(Omission("Earlier shapes of ", found.name, after))
        return omissions
