"""The shapes that one class has had in the log.

A line of history leaves a version at a commit that changes the number, or has it still at a head.
The shape that it has then is its last shape at that version.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from btshape.history.git import Change
from btshape.history.log import Log, LoggedCommit
from btshape.history.snapshot import Snapshot, Snapshots
from btshape.shapes.model import Shape
from btshape.syntax.declarations import ClassDeclaration
from btshape.tracking.graph import Graph


class Place(NamedTuple):
    commit: str
    path: str


class _Own(NamedTuple):
    """What the class's file alone tells."""

    version: int | None
    superclass: str | None
    fields: frozenset[str]


class _Edit(NamedTuple):
    """One commit's change to the class, which may also have moved it."""

    change: Change
    before: Place | None
    old: _Own | None
    new: _Own | None

    @property
    def commit(self) -> str:
        return self.change.commit.id

    @property
    def after(self) -> Place:
        return Place(self.commit, self.change.path)

    @property
    def is_merge(self) -> bool:
        return len(self.change.commit.parents) > 1

    @property
    def old_version(self) -> int | None:
        return self.old.version if self.old else None

    @property
    def new_version(self) -> int | None:
        return self.new.version if self.new else None


class ClassLog:
    """`heads` are the class's places at the commits that the log was listed from."""

    def __init__(self, snapshots: Snapshots, log: Log, name: str, heads: Iterable[Place]) -> None:
        self._snapshots = snapshots
        self._log = log
        self._name = name
        self._heads = [*heads]
        # By a file's declaring part and a class's name.
        self._owns: dict[tuple[str | None, str], _Own | None] = {}
        self._gains: dict[str, list[str]] = {}
        self.unreadable: str | None = None  # why a version of the file could not be read
        self._edits = sorted(self._find_edits(), key=lambda edit: log.ages[edit.commit])

    # ---- The edits ----

    def _own(self, path: str, blob_id: str | None, name: str) -> _Own | None:
        if blob_id is None or not path.endswith(".bt"):
            return None
        blobs = self._log.blobs
        # Most commits change only methods, and such versions of the file need one parse in all.
        key = (blobs.declaring_part(path, blob_id), name)
        if key not in self._owns:
            source = blobs.source(path, blob_id)
            self.unreadable = self.unreadable or source.unreadable
            found = source.outline.named(name)
            self._owns[key] = _own_part(found) if found else None
        return self._owns[key]

    def _read_changes_to(self, path: str) -> Sequence[Change]:
        changes = self._log.changes_to(path)
        self._log.blobs.read_versions(path, (each.old for each in changes if each.old))
        return changes

    def _find_edits(self) -> Iterator[_Edit]:
        """Follows the class back through the files that it has moved from."""
        paths = [*dict.fromkeys(head.path for head in self._heads)]
        for path in paths:
            for change in self._read_changes_to(path):
                # The newest is likely the file on disk, which is parsed already.
                new = self._own(path, change.new, self._name)
                old = self._own(path, change.old, self._name)
                origin = path
                if new and not old and (moved := self._left_in(change)):
                    origin = moved.path
                    old = self._own(moved.path, moved.old, self._name)
                    if origin not in paths:
                        paths.append(origin)
                if old or new:
                    before = Place(change.commit.parents[0], origin) if old else None
                    yield _Edit(change, before, old, new)

    def _left_in(self, arrival: Change) -> Change | None:
        """The change of the same commit that took the class out of another file."""
        if not arrival.commit.parents:
            return None
        for other in self._log.changes_in(arrival.commit.id):
            if not other.old or not other.path.endswith(".bt"):
                continue
            if self._name in self._log.blobs.names(other.path, other.old):
                had_it = self._own(other.path, other.old, self._name)
                if had_it and not self._own(other.path, other.new, self._name):
                    return other
        return None

    def _version_at(self, place: Place) -> int | None:
        blob_id = LoggedCommit(self._log, place.commit).object_at(place.path)
        own = self._own(place.path, blob_id, self._name)
        return own.version if own else None

    def snapshot_at(self, place: Place) -> Snapshot:
        # Its own graph dies with it; what it reads of the working tree is noted for the caller.
        return Snapshot(self._snapshots, LoggedCommit(self._log, place.commit), Graph())

    def shape_at(self, place: Place) -> Shape | None:
        snapshot = self.snapshot_at(place)
        found = snapshot.classes.named_in(place.path, self._name)
        return snapshot.classes.shape(found) if found else None

    def reaches(self, commits: frozenset[str]) -> bool:
        """Whether the class was first seen in one of the commits."""
        return any(edit.commit in commits and not edit.old for edit in self._edits)

    def first_commits(self, heads: list[Place]) -> dict[int, str]:
        """For each version, the oldest commit that brought it in."""
        return {
            edit.new_version: edit.commit
            for edit in self._edits_before(heads)
            if edit.new_version and edit.new_version != edit.old_version
        }

    # ---- Last shapes ----

    def last_places(self, heads: Iterable[Place]) -> dict[int, list[Place]]:
        """For each version, where each line that leads to these heads had it last; newest first."""
        heads = [*heads]
        edits = self._edits_before(heads)
        versions = {edit.old_version for edit in edits} | {*map(self._version_at, heads)}
        return {v: self._last_places(v, edits, heads) for v in sorted(filter(None, versions))}

    def _edits_before(self, heads: list[Place]) -> list[_Edit]:
        descends = self._log.descends_from
        return [e for e in self._edits if any(descends(head.commit, e.commit) for head in heads)]

    def _last_places(self, version: int, edits: list[_Edit], heads: list[Place]) -> list[Place]:
        descends = self._log.descends_from
        places = [head for head in heads if self._version_at(head) == version]
        exits = [edit for edit in edits if edit.old_version == version != edit.new_version]
        for edit in sorted(exits, key=lambda edit: edit.is_merge):
            assert edit.before
            came_back = any(descends(place.commit, edit.commit) for place in places)
            if not came_back and not (edit.is_merge and self._is_behind(edit.before, places)):
                places.append(edit.before)
        # A line whose changes a merge has overruled shows no exit of its own.
        for edit in edits:
            if edit.new_version == version and not edit.is_merge:
                if not any(descends(place.commit, edit.commit) for place in places):
                    places.append(edit.after)
        return sorted(set(places), key=lambda place: (self._log.ages[place.commit], place.path))

    def _is_behind(self, place: Place, others: list[Place]) -> bool:
        """Whether its line merely kept a text that another line went on from."""
        written = self._log.last_change(*place)
        return written is not None and any(
            self._log.descends_from(other.commit, written.commit.id)
            and self._log.last_change(*other) != written
            for other in others
        )

    def rival_places(self, heads: Iterable[Place]) -> dict[int, list[Place]]:
        """For each version that two lines took apart from each other, where each had it last."""
        edits = self._edits_before([*heads])
        bumps: dict[int, list[_Edit]] = {}
        for edit in edits:
            old = edit.old_version
            new = edit.new_version
            if old and new and old < new and not edit.is_merge:
                bumps.setdefault(new, []).append(edit)
        rivals: dict[int, dict[Place, None]] = {}
        for version, takers in bumps.items():
            for newer, older in combinations(takers, 2):
                if not self._log.descends_from(newer.commit, older.commit):
                    places = rivals.setdefault(version, {})
                    places[self._last_apart(newer, older, edits)] = None
                    places[self._last_apart(older, newer, edits)] = None
        return {version: [*places] for version, places in rivals.items()}

    def _last_apart(self, bump: _Edit, rival: _Edit, edits: list[_Edit]) -> Place:
        descends = self._log.descends_from
        return next(
            edit.after
            for edit in edits
            if edit.new_version == bump.new_version
            and descends(edit.commit, bump.commit)
            and not descends(edit.commit, rival.commit)
        )

    # ---- The shapes before the last ----

    def earlier_places(self, version: int, ancestors: Mapping[str, str]) -> list[Place]:
        """Where the class, at this version, may have had fewer fields than afterwards.

        `ancestors` gives the path of each ancestor by its name.
        """
        places = [
            edit.before
            for edit in self._edits
            if edit.before and edit.new_version == version and _may_gain(edit.old, edit.new)
        ]
        paths = {edit.change.path for edit in self._edits}
        for name, path in ancestors.items():
            for parent in self._commits_before_gains(name, path):
                places += [Place(parent, each) for each in sorted(paths)]
        if not all(map(self._was_always_there, ancestors.values())):
            places += [e.after for e in self._edits if e.new_version == version != e.old_version]
        return [place for place in dict.fromkeys(places) if self._version_at(place) == version]

    def _commits_before_gains(self, name: str, path: str) -> list[str]:
        if name not in self._gains:
            self._gains[name] = [
                change.commit.parents[0]
                for change in self._read_changes_to(path)
                if _may_gain(self._own(path, change.old, name), self._own(path, change.new, name))
            ]
        return self._gains[name]

    def _was_always_there(self, path: str) -> bool:
        """False for an ancestor that is newer than the class, has moved, or is a dependency's."""
        changes = self._log.changes_to(path)
        if not changes or not self._edits:
            return False
        return self._log.ages[changes[-1].commit.id] >= self._log.ages[self._edits[-1].commit]


def _own_part(declaration: ClassDeclaration) -> _Own:
    superclass = declaration.superclass.name if declaration.superclass else None
    return _Own(declaration.version, superclass, frozenset(slot.name for slot in declaration.slots))


def _may_gain(old: _Own | None, new: _Own | None) -> bool:
    if old is None or new is None:
        return False
    return old.superclass != new.superclass or not new.fields <= old.fields
