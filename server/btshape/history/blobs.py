"""The files of any commit, by their ids. An id fixes the content, so nothing here goes stale."""

import os
import sys
from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import closing
from functools import lru_cache

from btshape.history.git import LINK_TO_NOTHING, GitError, Repository
from btshape.shapes.tree import MANIFEST, Index, Package, package_from
from btshape.syntax import prefilter
from btshape.syntax.limits import size_limit
from btshape.syntax.prefilter import Headers
from btshape.syntax.source import Source, too_large

_MOST_KEPT = 2048
_MOST_KEPT_WITH_BODIES = 64
_MOST_FETCHED = 50
_MOST_BYTES_READ_AHEAD = 32 << 20  # about half a second of git's time


class MissingBlob(Source):
    """A file that the commit has and git cannot give."""


def _text_of(path: str, data: bytes) -> str | None:
    """None if it is too large."""
    if len(data) > size_limit(path):
        return None
    # A commit cannot be saved again as UTF-8, and names and types are ASCII in any case.
    return data.decode(errors="replace").removeprefix("\ufeff")


class Blobs:
    def __init__(self, repository: Repository, working: Index) -> None:
        self.repository = repository
        self.working = working
        self._read = lru_cache(maxsize=_MOST_KEPT)(self._read_afresh)
        self._fetched: dict[str, bytes] = {}
        self._with_bodies: deque[Source] = deque()
        self._headers: dict[str, Headers] = {}
        self._declaring_parts: dict[str, str] = {}
        self._bytes_read_ahead = 0
        self._packages: dict[tuple[str, str], Package] = {}

    def source(self, path: str, blob_id: str) -> Source:
        """One that is the same on disk is not read from git, and shares its parse."""
        if blob_id == LINK_TO_NOTHING:
            return Source(path, "", "it is a link to a file that is not committed here")
        current = self.working.peek(path)
        if current and not current.unreadable and current.is_blob(blob_id):
            return current
        try:
            return self._read(path, blob_id)
        except GitError as error:
            return MissingBlob(path, "", str(error))

    def _read_afresh(self, path: str, blob_id: str) -> Source:
        data = self._fetched.pop(blob_id, None) or self.repository.blob(blob_id)
        text = _text_of(path, data)
        if text is None:
            return too_large(path)
        # Most members of an earlier version are still there, and need no second parse.
        current = self.working.peek(path) if path.endswith(".bt") else None
        source = current.edited(text) if current else Source(path, text)
        self._with_bodies.append(source)
        if len(self._with_bodies) > _MOST_KEPT_WITH_BODIES:
            self._with_bodies.popleft().forget_bodies()
        return source

    def names(self, path: str, blob_id: str) -> tuple[str, ...]:
        """Of the classes and aliases that it may declare."""
        if blob_id not in self._headers:
            source = self.source(path, blob_id)
            if source.unreadable:
                return ()
            self._headers[blob_id] = source.headers
        return self._headers[blob_id].names

    def declaring_part(self, path: str, blob_id: str) -> str | None:
        """As the prefilter has it; None if the file cannot be read."""
        if blob_id not in self._declaring_parts:
            source = self.source(path, blob_id)
            if source.unreadable:
                return None
            self._keep_declaring_part(blob_id, source.text)
        return self._declaring_parts[blob_id]

    def read_versions(self, path: str, blob_ids: Iterable[str]) -> None:
        """Prepares `declaring_part`, asking git for many at a time."""
        unread = [each for each in dict.fromkeys(blob_ids) if each not in self._declaring_parts]
        for first in range(0, len(unread), _MOST_FETCHED):
            batch = unread[first : first + _MOST_FETCHED]
            self._fetched = self.repository.blobs_at_hand(batch)
            for blob_id in batch:
                self.declaring_part(path, blob_id)
        self._fetched = {}

    def _keep_declaring_part(self, blob_id: str, text: str) -> None:
        # Most versions of a file have the same one.
        self._declaring_parts[blob_id] = sys.intern(prefilter.declaring_part(text))

    def read_ahead(self, paths_by_id: Mapping[str, str]) -> None:
        """Prepares `declaring_part`, within a budget. Any thread may call this."""
        blob_ids = [each for each in paths_by_id if each not in self._declaring_parts]
        with closing(self.repository.leading_blobs(blob_ids)) as contents:
            for blob_id, data in zip(blob_ids, contents, strict=False):
                self._bytes_read_ahead += len(data)
                if self._bytes_read_ahead > _MOST_BYTES_READ_AHEAD:
                    return
                if text := _text_of(paths_by_id[blob_id], data):
                    self._keep_declaring_part(blob_id, text)

    def package(self, root: str, manifest_id: str) -> Package:
        if (root, manifest_id) not in self._packages:
            manifest = self.source(os.path.join(root, MANIFEST), manifest_id)
            if manifest.unreadable:
                return package_from(root, "")
            self._packages[root, manifest_id] = package_from(root, manifest.text)
        return self._packages[root, manifest_id]
