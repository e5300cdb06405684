"""What every commit changed, from one pass over the log."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from btshape.history.blobs import Blobs
from btshape.history.git import Change, Commit, Repository
from btshape.history.snapshot import ListedCommit
from btshape.shapes import stdlib
from btshape.shapes.tree import file_stem


class Listing(NamedTuple):
    commits: list[Commit]
    changes: list[Change]


def list_history(repository: Repository, heads: Sequence[str], links: list[str]) -> Listing:
    commits = repository.commits(*heads)
    return Listing(commits, [*repository.changes(commits, links)])


class Log:
    def __init__(self, head: ListedCommit, listing: Listing) -> None:
        self.head = head
        self.blobs = head.blobs
        self._commits = {commit.id: commit for commit in listing.commits}
        self.ages = {commit.id: age for age, commit in enumerate(listing.commits)}
        self._by_path: dict[str, list[Change]] = defaultdict(list)
        self._by_commit: dict[str, list[Change]] = defaultdict(list)
        for change in dict.fromkeys(map(self._followed, listing.changes)):
            if change.old == change.new:
                continue
            self._by_path[change.path].append(change)
            self._by_commit[change.commit.id].append(change)

    def _followed(self, change: Change) -> Change:
        if not change.needs_following:
            return change
        follow = self.blobs.repository.follow_link
        commit = change.commit
        old = follow(commit.parents[0], change.path) if commit.parents else None
        return Change(commit, change.path, old, follow(commit.id, change.path))

    def changes_to(self, path: str) -> Sequence[Change]:
        """Newest first."""
        return self._by_path.get(path, ())

    def changes_in(self, commit: str) -> Sequence[Change]:
        return self._by_commit.get(commit, ())

    def descends_from(self, commit: str, ancestor: str) -> bool:
        """True of a commit and itself."""
        pending = [commit]
        seen = {commit}
        while pending:
            each = pending.pop()
            if self._is_on_first_parents(ancestor, each):
                return True
            for parent in self._commits[each].parents:
                if parent not in seen and self.ages[parent] <= self.ages[ancestor]:
                    seen.add(parent)
                    pending.append(parent)
        return False

    def last_change(self, commit: str, path: str) -> Change | None:
        """The one that gave the file the content that it has at the commit."""
        for change in self.changes_to(path):
            if self._is_on_first_parents(change.commit.id, commit):
                return change
        return None

    def _is_on_first_parents(self, ancestor: str, commit: str) -> bool:
        return self._first_parent_ranges[commit].start in self._first_parent_ranges[ancestor]

    @cached_property
    def _first_parent_ranges(self) -> dict[str, range]:
        """Numbers the commits so that those that follow one by first parents lie in its range."""
        sizes = dict.fromkeys(self._commits, 1)
        for commit in self._commits.values():
            if commit.parents:
                sizes[commit.parents[0]] += sizes[commit.id]
        ranges = {}
        next_free = {"": 0}
        for commit in reversed(self._commits.values()):
            parent = commit.parents[0] if commit.parents else ""
            start = next_free[parent]
            next_free[parent] += sizes[commit.id]
            next_free[commit.id] = start + 1
            ranges[commit.id] = range(start, start + sizes[commit.id])
        return ranges

    @cached_property
    def paths_by_stem(self) -> dict[str, list[str]]:
        """Of the files that are gone."""
        paths = defaultdict(list)
        for path in self._by_path.keys() - self.head.files.keys():
            paths[file_stem(os.path.basename(path))].append(path)
        return paths

    @cached_property
    def paths_by_name(self) -> dict[str, set[str]]:
        """Reads every version of every file."""
        paths = defaultdict(set)
        for path, changes in self._by_path.items():
            for blob_id in {change.new for change in changes if path.endswith(".bt")}:
                if blob_id:
                    for name in self.blobs.names(path, blob_id):
                        paths[name].add(path)
        return paths


class LoggedCommit:
    """A commit whose contents the log gives, without asking git."""

    def __init__(self, log: Log, commit: str) -> None:
        self.blobs: Blobs = log.blobs
        self.commit = commit
        self._log = log

    def object_at(self, path: str) -> str | None:
        change = self._log.last_change(self.commit, path)
        return change.new if change else None

    def paths_declaring(self, name: str) -> Iterable[str]:
        log = self._log
        likely = [*log.head.paths_declaring(name), *log.paths_by_stem.get(file_stem(name), ())]
        found = self._declaring_among(likely, name)
        if found or stdlib.is_standard(name):
            return found
        return self._declaring_among(log.paths_by_name.get(name, ()), name)

    def _declaring_among(self, paths: Iterable[str], name: str) -> list[str]:
        blob_ids = ((path, self.object_at(path)) for path in paths if path.endswith(".bt"))
        return [path for path, each in blob_ids if each and name in self.blobs.names(path, each)]
