"""The files of any commit, by their ids. An id fixes the content, so nothing here goes stale."""

import os
from functools import lru_cache

from btshape.history.git import LINK_TO_NOTHING, GitError, Repository
from btshape.shapes.tree import MANIFEST, Index, Package, package_from
from btshape.syntax.limits import size_limit
from btshape.syntax.prefilter import Headers
from btshape.syntax.source import Source, too_large

_MOST_KEPT = 2048


class MissingBlob(Source):
    """A file that the commit has and git cannot give."""


class Blobs:
    def __init__(self, repository: Repository, working: Index) -> None:
        self.repository = repository
        self.working = working
        self._read = lru_cache(maxsize=_MOST_KEPT)(self._read_afresh)
        self._headers: dict[str, Headers] = {}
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
        data = self.repository.blob(blob_id)
        if len(data) > size_limit(path):
            return too_large(path)
        # A commit cannot be saved again as UTF-8, and names and types are ASCII in any case.
        text = data.decode("utf-8-sig", errors="replace")
        # Most members of an earlier version are still there, and need no second parse.
        current = self.working.peek(path) if path.endswith(".bt") else None
        return current.edited(text) if current else Source(path, text)

    def names(self, path: str, blob_id: str) -> tuple[str, ...]:
        """Of the classes and aliases that it may declare."""
        if blob_id not in self._headers:
            source = self.source(path, blob_id)
            if source.unreadable:
                return ()
            self._headers[blob_id] = source.headers
        return self._headers[blob_id].names

    def package(self, root: str, manifest_id: str) -> Package:
        if (root, manifest_id) not in self._packages:
            manifest = self.source(os.path.join(root, MANIFEST), manifest_id)
            if manifest.unreadable:
                return package_from(root, "")
            self._packages[root, manifest_id] = package_from(root, manifest.text)
        return self._packages[root, manifest_id]
