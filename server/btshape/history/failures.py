"""The two ways of saying that something was not checked. Neither is ever an empty result."""

import os
import traceback
from typing import NamedTuple


class CannotCheck(Exception):
    """The command cannot go on; the message gives the cause and the remedy."""


class Omission(NamedTuple):
    """Something that a check left out. Those that differ only in `name` make one sentence."""

    before: str
    name: str  # of a class, a package or a file; may be empty
    after: str  # the cause and the remedy
    is_failure: bool = False  # a baseline should exist and cannot be read


def describe_failure(error: Exception) -> str:
    """An exception that nobody expected, in one line that is of use in a report."""
    return f"{kind_and_place(error)} ({str(error)[:200]})"


def kind_and_place(error: Exception) -> str:
    """Without its text, which may quote users' data."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {os.path.basename(frame.filename)}:{frame.lineno}"
