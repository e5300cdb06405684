"""Files of stored data."""

import os
import stat
from collections.abc import Iterator
from typing import NamedTuple

from btshape.history.failures import CannotCheck
from btshape.storage.term_files import Terms, starts_as_term
from btshape.storage.terms import MOST_BYTES, TOO_LARGE, BadTerm
from btshape.workspace.writing import write_atomically


class StoredFile(NamedTuple):
    path: str
    is_named: bool  # by the user, rather than found in a folder


def stored_files(paths: list[str]) -> list[StoredFile]:
    """The files, and those in the folders at any depth. Each comes once, whatever leads to it."""
    files: dict[str, StoredFile] = {}
    for path in paths:
        found = _files_under(path) if os.path.isdir(path) else [StoredFile(path, is_named=True)]
        for file in found:
            files.setdefault(os.path.realpath(file.path), file)
    return [*files.values()]


def _files_under(folder: str) -> Iterator[StoredFile]:
    """A link to a folder is not entered, and comes as a file."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        raise CannotCheck(f"{folder} cannot be read ({error.strerror}).") from None
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from _files_under(entry.path)
        else:
            yield StoredFile(entry.path, is_named=False)


def stored_terms(path: str, is_named: bool) -> Terms | None:
    """None for a file in a folder that is of another kind. Raises BadTerm."""
    try:
        status = os.stat(path)
        # Opening a pipe could wait for ever.
        if not stat.S_ISREG(status.st_mode):
            if not is_named:
                return None
            raise BadTerm("it is not a regular file")
        with open(path, "rb") as file:
            if not is_named and not starts_as_term(file.peek(1)):
                return None
            if status.st_size > MOST_BYTES:
                raise BadTerm(f"it is {TOO_LARGE}")
            return Terms(file.read(status.st_size), first_may_be_torn=not is_named)
    except OSError as error:
        raise BadTerm(f"it cannot be read ({error.strerror})") from None


def write_term(path: str, data: bytes) -> None:
    # The write replaces what is there, which must not happen to a device or a pipe.
    if os.path.exists(path) and not os.path.isfile(path):
        raise CannotCheck(f"{path} cannot be written: it is not a regular file.")
    write_atomically({os.path.realpath(path) if os.path.islink(path) else path: data})
