"""A repository's past as seen from where HEAD and the other branch stand now."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

from btshape.history.checkout import Checkout
from btshape.history.class_log import ClassLog, Place
from btshape.history.failures import CannotCheck
from btshape.history.git import Authorship, GitError
from btshape.history.log import Listing, Log, LoggedCommit, list_history
from btshape.history.snapshot import Snapshot, Snapshots
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Shape
from btshape.syntax import prefilter
from btshape.syntax.source import Source
from btshape.tracking.answers import never_same, tracked, tracked_by

_Result = TypeVar("_Result")


class Committed(NamedTuple):
    """The shapes that git has of one class. Of one version, the newest comes first."""

    last: tuple[Shape, ...] = ()  # each line's last shape at each version
    rivals: tuple[Shape, ...] = ()  # of a version that lines took apart and that are now merged
    unmerged: tuple[Shape, ...] = ()  # like `last`, on the branch that is compared against
    took_version_alone: frozenset[int] = frozenset()  # rival versions that that branch lacks
    is_cut_off: bool = False  # by a shallow clone
    unreadable: str | None = None  # why part of the history cannot be read


def _in_background(work: Callable[[], _Result]) -> Future[_Result]:
    worker = ThreadPoolExecutor(max_workers=1)
    future = worker.submit(work)
    worker.shutdown(wait=False)
    return future


class NamedBase(NamedTuple):
    ref: str
    is_exact: bool = False  # the ref itself is the base, and not its merge-base with HEAD


class GitHistory:
    """Raises CannotCheck."""

    def __init__(self, snapshots: Snapshots, checkout: Checkout, against: NamedBase | None) -> None:
        self.graph = snapshots.graph
        self._snapshots = snapshots
        self.repository = checkout.repository
        self._position = checkout.position
        assert self._position.head
        top = self.repository.top
        self.head = self.base = snapshots.of(top, self._position.head.id)
        self.merging = [snapshots.of(top, commit) for commit in self._position.merging]
        self.tip: Snapshot | None = None
        if against and against.is_exact:
            self.base = snapshots.of(top, checkout.commit_named(against.ref))
        elif against:
            tip, base = self._fork(checkout, against.ref)
            self.tip = snapshots.of(top, tip)
            self.base = snapshots.of(top, base)
        self.is_base_named = against is not None
        self._listed_head = snapshots.listed(top, self.head.commit)
        self._listing: Future[Listing] | None = None
        self._reading_ahead: Future[None] | None = None

    def _fork(self, checkout: Checkout, ref: str) -> tuple[str, str]:
        """The tip of `ref` and its merge-base with HEAD, as that will be after any merge."""
        tip = checkout.commit_named(ref)
        base = self.repository.merge_base(tip, self.head.commit, *self._position.merging)
        if base is None:
            remedy = "Name another base."
            if self._position.cut_off:
                remedy = f"This clone is shallow: run {checkout.fetch_command(ref)}."
            raise CannotCheck(f"`{ref}` and HEAD have no commit in common here. {remedy}")
        return tip, base

    def start_log(self) -> Future[Listing]:
        """Lets git walk the history while the files are being read."""
        if self._listing is None:
            heads = [each.commit for each in (self.head, *self.merging, self.tip) if each]
            links = self._listed_head.links
            self._listing = _in_background(partial(list_history, self.repository, heads, links))
        return self._listing

    def read_ahead(self) -> None:
        """Lets git give the newest versions of files before a first fix or rename needs them."""
        if self._reading_ahead is None:
            self._reading_ahead = _in_background(partial(self._read_versions, self.start_log()))

    def _read_versions(self, listing: Future[Listing]) -> None:
        changes = (each for each in listing.result().changes if each.path.endswith(".bt"))
        self._listed_head.blobs.read_ahead({each.old: each.path for each in changes if each.old})

    @cached_property
    def log(self) -> Log:
        """Raises GitError."""
        return Log(self._listed_head, self.start_log().result())

    def at_last_change(self, path: str) -> Snapshot:
        """The commit that last changed the file; HEAD if none has it. Raises GitError."""
        change = self.log.last_change(self.head.commit, path)
        return self._snapshots.of(self.repository.top, change.commit.id) if change else self.head

    def at_each_change(self, path: str) -> Iterator[Snapshot]:
        """The commits that changed the file, newest first. Raises GitError."""
        for change in self.log.changes_to(path):
            if change.new and self._is_merged(change.commit.id):
                yield self._snapshots.of(self.repository.top, change.commit.id)

    def is_cut_off_at(self, snapshot: Snapshot) -> bool:
        """Whether a shallow clone makes it seem to have changed every file."""
        return snapshot.commit in self._position.cut_off

    def every_version_of(self, path: str) -> list[Source]:
        """Newest first. Raises GitError."""
        changes = (each for each in self.log.changes_to(path) if self._is_merged(each.commit.id))
        blob_ids = dict.fromkeys(change.new for change in changes)
        return [self.log.blobs.source(path, blob_id) for blob_id in blob_ids if blob_id]

    def shrunk_versions_of(self, path: str) -> list[Source]:
        """Each text of the file that a commit made shorter or deleted. Raises GitError."""
        sources = []
        for change in self.log.changes_to(path):
            if change.old and self._is_merged(change.commit.id):
                old = self.log.blobs.source(path, change.old)
                new = self.log.blobs.source(path, change.new).text if change.new else ""
                if len(new) < len(old.text):
                    sources.append(old)
        return sources

    def _places(self, found: Class, now: Classes, *snapshots: Snapshot | None) -> list[Place]:
        counterparts = ((each, each.counterpart(found, now)) for each in snapshots if each)
        return [Place(snapshot.commit, then.path) for snapshot, then in counterparts if then]

    @tracked
    def _class_log(self, found: Class, now: Classes) -> ClassLog:
        heads = self._places(found, now, self.head, *self.merging, self.tip)
        return ClassLog(self._snapshots, self.log, found.name, heads)

    def _shapes(
        self, log: ClassLog, found: Class, now: Classes, places: list[Place]
    ) -> list[Shape]:
        listed = {each.commit: each for each in (self.head, *self.merging, self.tip) if each}
        shapes: list[Shape] = []
        for place in places:
            snapshot = listed.get(place.commit)
            then = snapshot.counterpart(found, now) if snapshot else None
            shape = snapshot.classes.shape(then) if snapshot and then else log.shape_at(place)
            if shape and shape not in shapes:
                shapes.append(shape)
        return shapes

    @tracked_by(never_same)
    def committed(self, found: Class, now: Classes) -> Committed:
        own_heads = self._places(found, now, self.head, *self.merging)
        other_head = self._places(found, now, self.tip)
        if not own_heads and not other_head:
            return Committed()
        try:
            log = self._class_log(found, now)
        except GitError as error:
            return Committed(unreadable=str(error))

        def shapes(by_version: dict[int, list[Place]]) -> tuple[Shape, ...]:
            places = [place for each in by_version.values() for place in each]
            return tuple(self._shapes(log, found, now, places))

        last = log.last_places(own_heads)
        rivals = log.rival_places(own_heads)
        unmerged = {
            version: [place for place in places if not self._is_merged(place.commit)]
            for version, places in log.last_places(other_head).items()
        }
        alone = (v for v, places in rivals.items() if not all(map(self._is_on_tip, places)))
        return Committed(
            shapes(last),
            shapes(rivals),
            shapes(unmerged),
            frozenset(alone),
            log.reaches(self._position.cut_off),
            log.unreadable,
        )

    @tracked
    def first_commits(self, found: Class, now: Classes) -> dict[int, Authorship]:
        """Of each version, the commit that first had it. Raises GitError."""
        heads = self._places(found, now, self.head, *self.merging)
        commits = self._class_log(found, now).first_commits(heads) if heads else {}
        return {
            version: self.repository.authorship(commit)
            for version, commit in commits.items()
            if commit not in self._position.cut_off
        }

    def last_snapshots(self, found: Class, now: Classes) -> list[Snapshot]:
        """Of its earlier versions and its rivals. Each has its own graph, and must not be kept."""
        places = self._last_places(found, now)
        return [self._class_log(found, now).snapshot_at(place) for place in places]

    def declared_the_same(self, found: Class, now: Classes, paths: list[str]) -> bool:
        """Whether, in each of those commits, these files surely had today's headers and fields."""
        sources = filter(None, map(now.tree.source, paths))
        today = {source.path: prefilter.declaring_part(source.text) for source in sources}
        for place in self._last_places(found, now):
            for path in paths:
                blob_id = LoggedCommit(self.log, place.commit).object_at(path)
                if blob_id is None or self.log.blobs.declaring_part(path, blob_id) != today[path]:
                    return False
        return True

    @tracked
    def _last_places(self, found: Class, now: Classes) -> list[Place]:
        try:
            log = self._class_log(found, now)
        except GitError:
            return []  # `committed` names the cause
        heads = self._places(found, now, self.head, *self.merging)
        last = [at for v, at in log.last_places(heads).items() if v < (found.version or 1)]
        rivals = log.rival_places(heads).values()
        return [*dict.fromkeys(place for places in (*last, *rivals) for place in places)]

    def _is_merged(self, commit: str) -> bool:
        heads = (self.head, *self.merging)
        return any(self.log.descends_from(head.commit, commit) for head in heads)

    def _is_on_tip(self, place: Place) -> bool:
        return self.tip is None or self.log.descends_from(self.tip.commit, place.commit)

    @tracked_by(never_same)
    def earlier_shapes(self, found: Class, now: Classes, version: int) -> list[Shape]:
        """Of that version, each shape that a later commit has added a field to, and HEAD's."""
        then = self.head.counterpart(found, now)
        if then is None:
            return []
        try:
            log = self._class_log(found, now)
        except GitError:
            return []  # `committed` names the cause
        ancestors = {each.name: each.path for each in self.head.classes.ancestry(then)[1:]}
        places = log.earlier_places(version, ancestors)
        if then.version == version:
            places.append(Place(self.head.commit, then.path))
        shapes = self._shapes(log, found, now, places)
        return [shape for shape in shapes if shape.complete and shape.has_instances]
