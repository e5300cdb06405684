"""Finds the last committed shape of each version of a class, in one pass over the log."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from btshape.history.git import Change, Commit, Repository
from btshape.history.revision import Blobs, Revision
from btshape.shapes.classes import Class
from btshape.shapes.model import Shape
from btshape.syntax.source import Source

Listing = tuple[list[Commit], list[Change]]


def list_history(repository: Repository, head: str) -> Listing:
    commits = repository.commits(head)
    return commits, list(repository.changes(commits))


class Log:
    def __init__(self, blobs: Blobs, head: str, listing: Listing) -> None:
        self.blobs, self.head = blobs, head
        commits, changes = listing
        self._ages = {commit.id: age for age, commit in enumerate(commits)}
        self._is_linear = all(len(commit.parents) < 2 for commit in commits)
        self._by_path: dict[str, list[Change]] = defaultdict(list)
        self._by_commit: dict[str, list[Change]] = defaultdict(list)
        for change in changes:
            self._by_path[change.path].append(change)
            self._by_commit[change.commit.id].append(change)
        self._versions: dict[tuple[str, str], dict[int, Shape]] = {}

    def _blob_at(self, commit: str, path: str) -> str | None:
        changes = self._by_path.get(path, [])
        if self._is_linear or len(changes) < 2:
            age = self._ages[commit]
            return next((change.new for change in changes if change.age >= age), None)
        found = self.blobs.repository.read(f"{commit}:{self.blobs.repository.relative(path)}")
        return found[0] if found else None

    def _declared(self, name: str, path: str, blob: str | None) -> Source | None:
        if blob is None or not path.endswith(".bt") or name not in self.blobs.names(path, blob):
            return None
        source = self.blobs.source(path, blob)
        return source if source.declares(name) else None

    def _version(self, name: str, path: str, blob: str | None) -> int | None:
        source = self._declared(name, path, blob)
        if source and "shapeVersion" not in source.text:
            return 1
        declaration = source.outline.named(name) if source else None
        return declaration.version if declaration else None

    def _changes_to(self, name: str, path: str) -> Iterator[Change]:
        """Follows the class into each file that it left in the commit where it arrived."""
        paths = [path]
        for each in paths:
            for change in self._by_path.get(each, ()):
                yield change
                if change.commit.parents and not self._declared(name, each, change.old):
                    paths += [
                        other.path
                        for other in self._by_commit[change.commit.id]
                        if other.path not in paths
                        and self._declared(name, other.path, other.old)
                        and not self._declared(name, other.path, other.new)
                    ]

    def versions(self, name: str, path: str) -> dict[int, Shape]:
        """`path` is the class's file at the head."""
        if (name, path) not in self._versions:
            self._versions[name, path] = self._search(name, path)
        return self._versions[name, path]

    def _search(self, name: str, path: str) -> dict[int, Shape]:
        changes = list(self._changes_to(name, path))
        written = {change.new: change.age for change in sorted(changes, key=lambda c: c.age)}
        # Where branches disagree, the text that was written last wins.
        ends = [c for c in changes if c.commit.parents and c.old]
        ends.sort(key=lambda change: (written.get(change.old, len(self._ages)), change.age))
        shapes: dict[int, Shape] = {}
        for change in ends:
            version = self._version(name, change.path, change.old)
            if (
                version
                and version not in shapes
                and version != self._version(name, change.path, change.new)
            ):
                commit = change.commit.parents[0]
                revision = Revision(self.blobs, commit, partial(self._blob_at, commit))
                source = revision.source(change.path)
                if source and (declaration := source.outline.named(name)):
                    shapes[version] = revision.classes.shape(Class(source, declaration))
        return shapes

    def raised_apart_from(self, tip: str, name: str, path: str, version: int) -> bool:
        """Whether a commit that `tip` lacks raised the class to this version by itself."""
        own = {commit.id for commit in self.blobs.repository.commits(self.head, f"^{tip}")}
        return any(
            change.commit.id in own
            and len(change.commit.parents) == 1
            and self._version(name, change.path, change.new) == version
            and (self._version(name, change.path, change.old) or version) < version
            for change in self._changes_to(name, path)
        )
