"""The next content of one file, on the disk but not yet in its place.

On Linux a draft has no name until the instant before it replaces its file, so the system removes
it however the process ends. Its name follows from the file's, so the next draft clears away one
that was left.
"""

import errno
import hashlib
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

if sys.platform == "linux":
    import resource

_NEW_FILE_MODE = 0o644
_SPARE_HANDLES = 64


class Draft:
    """Its methods raise OSError."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self._data = data
        self._folder, name = os.path.split(path)
        digest = hashlib.sha256(os.fsencode(name)).hexdigest()[:16]
        self._temporary = os.path.join(self._folder, f".btshape-{digest}")
        self._nameless: int | None = None
        self._has_name = False
        self._status: os.stat_result | None = None
        self._before: bytes | None = None

    def write(self) -> None:
        with suppress(FileNotFoundError), open(self.path, "rb") as file:
            self._status = os.fstat(file.fileno())
            self._before = file.read()
        if self._status and not self._status.st_mode & 0o222:
            raise PermissionError(errno.EACCES, "it is read-only")
        with suppress(FileNotFoundError):
            os.unlink(self._temporary)
        self._nameless = _open_nameless(self._folder)
        if self._nameless is None:
            self._write_named()
        else:
            self._fill(self._nameless)

    def sync(self) -> None:
        if self._nameless is not None:
            os.fsync(self._nameless)

    def replace_file(self) -> None:
        if self._nameless is not None:
            self._give_name(self._nameless)
        os.replace(self._temporary, self.path)
        self._has_name = False
        self.close()

    def undo(self) -> None:
        """Puts back what `replace_file` replaced."""
        if self._before is None:
            os.unlink(self.path)
            return
        with closing(Draft(self.path, self._before)) as original:
            original.write()
            original.sync()
            original.replace_file()

    def close(self) -> None:
        if self._nameless is not None:
            os.close(self._nameless)
            self._nameless = None
        if self._has_name:
            with suppress(OSError):
                os.unlink(self._temporary)

    def _write_named(self) -> None:
        with open(self._temporary, "xb") as file:
            self._has_name = True
            self._fill(file.fileno())
            os.fsync(file.fileno())

    def _fill(self, handle: int) -> None:
        if sys.platform != "win32":
            if self._status:
                with suppress(OSError):  # only root may give a file away
                    os.fchown(handle, self._status.st_uid, self._status.st_gid)
            os.fchmod(
                handle, stat.S_IMODE(self._status.st_mode) if self._status else _NEW_FILE_MODE
            )
        with open(handle, "wb", closefd=False) as file:
            file.write(self._data)

    def _give_name(self, handle: int) -> None:
        try:
            # Python follows the link only if it is given a handle, which an absolute path ignores.
            os.link(f"/proc/self/fd/{handle}", self._temporary, src_dir_fd=handle)
            self._has_name = True
        except OSError:
            self._write_named()


def _open_nameless(folder: str) -> int | None:
    """None where the system or the file system has no such files, or too many are open."""
    if sys.platform != "linux":
        return None
    try:
        handle = os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o600)
    except OSError:
        return None
    if handle + _SPARE_HANDLES > resource.getrlimit(resource.RLIMIT_NOFILE)[0]:
        os.close(handle)
        return None
    return handle


@contextmanager
def allow_many_drafts(count: int) -> Iterator[None]:
    """A nameless draft stays open, and the usual limit is 1,024 open files."""
    if sys.platform != "linux":
        yield
        return
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(soft + count, hard), hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
