"""Where files come from: the disk, git's index, or a commit."""

import os
import stat
from collections.abc import Iterable

from btshape.history.checkout import Checkouts
from btshape.history.git import OF_INTEREST, GitError, Repository, top_of_repository
from btshape.shapes.tree import MANIFEST, SETTINGS, SKIPPED_FOLDERS, folders_above, is_fetched
from btshape.syntax.limits import size_limit
from btshape.syntax.source import Source, decode, too_large
from btshape.workspace.spelling import as_listed

# Changes when the file does; None when there is none.
Stamp = tuple[int, ...] | str | None


class _Indexed:
    """Some files of a repository, by their blobs."""

    def __init__(self, repository: Repository, blob_ids: dict[str, str]) -> None:
        self.repository = repository
        self.blob_ids = blob_ids
        self.folders: dict[str, dict[str, bool]] = {}
        for path in blob_ids:
            for depth, folder in enumerate(folders_above(path)):
                self.folders.setdefault(folder, {})[os.path.basename(path)] = depth > 0
                path = folder

    def read(self, path: str) -> Source:
        try:
            return decode(path, self.repository.blob(self.blob_ids[path]))
        except GitError as error:
            return Source(path, "", str(error))


class _Sparse(_Indexed):
    """The files outside a sparse checkout. A partial clone lacks the content of most."""

    def __init__(self, repository: Repository, stamp: object) -> None:
        outside = repository.staged_files(only_sparse=True)
        at_hand = {path: each for path, each in outside.items() if repository.has_object(each)}
        super().__init__(repository, at_hand)
        self.stamp = stamp
        self.left_out = outside.keys() - at_hand.keys()


class Disk:
    """What a sparse checkout does not put on the disk is taken from the index."""

    def __init__(self, checkouts: Checkouts) -> None:
        self._checkouts = checkouts
        self._sparse: dict[str, _Sparse] = {}

    def _sparse_around(self, folder: str) -> _Sparse | None:
        top = top_of_repository(folder)
        if top is None or is_fetched(top):
            return None
        checkout = self._checkouts.at(top)
        stamp = checkout.sparse_stamp()
        if stamp is None:
            return None
        if top not in self._sparse or self._sparse[top].stamp != stamp:
            self._sparse[top] = _Sparse(checkout.repository, stamp)
        return self._sparse[top]

    def left_out(self, folder: str) -> Iterable[str]:
        """The files of the folder's repository that are neither on the disk nor in git."""
        sparse = self._sparse_around(folder)
        return sparse.left_out if sparse else ()

    def ignored(self, top: str, paths: list[str]) -> set[str]:
        try:
            return self._checkouts.at(top).repository.ignored(paths)
        except GitError:
            return set()  # they are then checked like any other file

    def entries(self, folder: str) -> dict[str, bool]:
        """Whether each name is a folder. Raises OSError."""
        sparse = self._sparse_around(folder)
        entries = dict(sparse.folders.get(folder, {})) if sparse else {}
        try:
            with os.scandir(folder) as found:
                for entry in found:
                    # Like the compiler, this follows a link only to a file.
                    is_usable = not entry.is_symlink() or os.path.isfile(entry.path)
                    if is_usable and entry.name not in SKIPPED_FOLDERS:
                        entries[entry.name] = entry.is_dir()
        except (FileNotFoundError, NotADirectoryError):
            pass
        return entries

    def stamp(self, path: str) -> Stamp:
        try:
            status = os.stat(path)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            sparse = self._sparse_around(os.path.dirname(path))
            return sparse.blob_ids.get(path) if sparse else None
        except OSError as error:
            return (error.errno or 0,)  # it may be there, and `read` will say what is wrong
        if not stat.S_ISREG(status.st_mode):
            return None
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino

    def read(self, path: str) -> Source:
        try:
            with open(path, "rb", buffering=0) as file:
                fits = os.fstat(file.fileno()).st_size <= size_limit(path)
                return decode(path, file.readall()) if fits else too_large(path)
        except OSError as error:
            sparse = self._sparse_around(os.path.dirname(path))
            if sparse and path in sparse.blob_ids:
                return sparse.read(path)
            return Source(path, "", f"it cannot be read ({error.strerror})")


class _FromGit(Disk):
    """Files of one repository by their blobs, and its submodules by their commits.

    Other repositories and fetched files come from the disk.
    """

    def __init__(
        self, checkouts: Checkouts, top: str, files: dict[str, str], submodules: dict[str, str]
    ) -> None:
        super().__init__(checkouts)
        self._by_top = {top: _Indexed(checkouts.at(top).repository, files)}
        for folder, commit in submodules.items():
            if top_of_repository(folder) == folder:
                submodule = checkouts.at(folder).repository
                self._by_top[folder] = _Indexed(submodule, submodule.files(commit)[0])

    def _index_of(self, folder: str) -> _Indexed | None:
        return None if is_fetched(folder) else self._by_top.get(top_of_repository(folder) or "")

    def entries(self, folder: str) -> dict[str, bool]:
        index = self._index_of(folder)
        return index.folders.get(folder, {}) if index else super().entries(folder)

    def stamp(self, path: str) -> Stamp:
        index = self._holder(path) or self._index_of(os.path.dirname(path))
        return index.blob_ids.get(path) if index else super().stamp(path)

    def read(self, path: str) -> Source:
        index = self._holder(path)
        return index.read(path) if index else super().read(path)

    def _holder(self, path: str) -> _Indexed | None:
        return next((each for each in self._by_top.values() if path in each.blob_ids), None)


def staged_files(checkouts: Checkouts, top: str) -> Disk:
    repository = checkouts.at(top).repository
    left_out = set(Disk(checkouts).left_out(top))
    files = {path: each for path, each in repository.staged_files().items() if path not in left_out}
    return _FromGit(checkouts, top, files, repository.staged_submodules())


def committed_files(checkouts: Checkouts, top: str, ref: str) -> Disk:
    """As if the ref were checked out. Raises CannotCheck."""
    checkout = checkouts.at(top)
    commit = checkout.stand_at(ref)
    listed, _ = checkout.repository.files(commit)
    files = {path: each for path, each in listed.items() if path.endswith(OF_INTEREST)}
    submodules = {path: each for path, each in listed.items() if path not in files}
    for manifest in [path for path in files if os.path.basename(path) == MANIFEST]:
        settings = os.path.join(os.path.dirname(manifest), SETTINGS)
        if blob_id := checkout.repository.follow_link(commit, settings):
            files[settings] = blob_id
    for folder, pinned in submodules.items():
        if top_of_repository(folder) == folder:
            checkouts.at(folder).stand_at(pinned)
    return _FromGit(checkouts, top, files, submodules)


def real_path(path: str) -> str:
    """Without links, except for a link to a source file, which is compiled under its own path."""
    folder, name = os.path.split(os.path.abspath(path))
    if name.endswith(".bt") and not os.path.isdir(path):
        return as_listed(os.path.join(os.path.realpath(folder), name))
    return as_listed(os.path.realpath(path))
