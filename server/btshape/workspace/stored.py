"""Files of stored data."""

import os
import stat

from btshape.history.failures import CannotCheck
from btshape.storage.decoding import Terms
from btshape.storage.terms import MOST_BYTES, TOO_LARGE, BadTerm
from btshape.workspace.writing import write_atomically


def stored_terms(path: str) -> Terms:
    """Raises BadTerm."""
    try:
        status = os.stat(path)
        # Opening a pipe could wait for ever.
        if not stat.S_ISREG(status.st_mode):
            raise BadTerm("it is not a regular file")
        if status.st_size > MOST_BYTES:
            raise BadTerm(f"it is {TOO_LARGE}")
        with open(path, "rb") as file:
            return Terms(file.read(status.st_size))
    except OSError as error:
        raise BadTerm(f"it cannot be read ({error.strerror})") from None


def write_term(path: str, data: bytes) -> None:
    # The write replaces what is there, which must not happen to a device or a pipe.
    if os.path.exists(path) and not os.path.isfile(path):
        raise CannotCheck(f"{path} cannot be written: it is not a regular file.")
    write_atomically({os.path.realpath(path) if os.path.islink(path) else path: data})
