"""Where files come from: the disk, or what is staged in git."""

import os
import stat
import tempfile
from collections.abc import Iterator, Mapping

from btshape.history.git import CannotCheck, Repository
from btshape.shapes.tree import SKIPPED_FOLDERS, folders_above, is_fetched, is_under
from btshape.syntax.limits import size_limit
from btshape.syntax.source import Source, decode, too_large

Stamp = tuple[int, ...] | None
_BOM = b"\xef\xbb\xbf"


class Disk:
    def entries(self, folder: str) -> Iterator[tuple[str, bool]]:
        """Each name and whether it is a folder. Like the compiler, this skips symbolic links."""
        try:
            with os.scandir(folder) as found:
                for entry in found:
                    if not entry.is_symlink() and entry.name not in SKIPPED_FOLDERS:
                        yield entry.name, entry.is_dir()
        except (FileNotFoundError, NotADirectoryError):
            return

    def stamp(self, path: str) -> Stamp:
        """Changes when the file does; None when there is none."""
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            return None
        is_file = stat.S_ISREG(status.st_mode)
        return (
            (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)
            if is_file
            else None
        )

    def read(self, path: str) -> Source:
        try:
            with open(path, "rb", buffering=0) as file:
                fits = os.fstat(file.fileno()).st_size <= size_limit(path)
                return decode(path, file.readall()) if fits else too_large(path)
        except OSError as error:
            return Source(path, "", f"it cannot be read ({error.strerror})")


class Staged(Disk):
    """The index of one repository. What lies outside it, or was fetched, comes from the disk."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.blobs = repository.staged_files()
        self.folders: dict[str, dict[str, bool]] = {}
        for path in self.blobs:
            for depth, folder in enumerate(folders_above(path)):
                self.folders.setdefault(folder, {})[os.path.basename(path)] = depth > 0
                path = folder

    def _covers(self, path: str) -> bool:
        return is_under(path, self.repository.top) and not is_fetched(path)

    def entries(self, folder: str) -> Iterator[tuple[str, bool]]:
        return (
            iter(self.folders.get(folder, {}).items())
            if self._covers(folder)
            else super().entries(folder)
        )

    def stamp(self, path: str) -> Stamp:
        return (() if path in self.blobs else None) if self._covers(path) else super().stamp(path)

    def read(self, path: str) -> Source:
        found = self.repository.read(self.blobs[path]) if path in self.blobs else None
        return decode(path, found[1]) if found else super().read(path)


def write_atomically(contents: Mapping[str, bytes]) -> None:
    """Every file is written out in full before any is replaced."""
    drafts: dict[str, str] = {}
    try:
        for path, data in contents.items():
            handle, drafts[path] = tempfile.mkstemp(
                dir=os.path.dirname(path) or ".", prefix=".btshape"
            )
            with open(handle, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(handle)
            os.chmod(drafts[path], os.stat(path).st_mode if os.path.exists(path) else 0o644)
        for path in contents:
            os.replace(drafts.pop(path), path)
    except OSError as error:
        raise CannotCheck(f"{path} cannot be written: {error.strerror}.") from None
    finally:
        for draft in drafts.values():
            os.unlink(draft)


def encoded_as_before(source: Source) -> bytes:
    with open(source.path, "rb") as file:
        return _BOM * (file.read(3) == _BOM) + source.text.encode()
