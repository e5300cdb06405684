"""Reads files of stored data. They are never opened for writing."""

import os
import stat

from btshape.chain.terms import MOST_BYTES, TOO_LARGE, BadTerm, Terms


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
