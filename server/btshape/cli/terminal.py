"""Colour, progress bars, and users' text on a terminal."""

import os
import re
import sys
from collections.abc import Iterable
from typing import TypeVar

from btshape.shapes.tree import relative_path

_Item = TypeVar("_Item")
_STYLES = {
    "error": "1;31",
    "warning": "1;33",
    "info": "1;34",
    "hint": "1;36",
    "good": "1;32",
    "bold": "1",
    "dim": "2",
}
VERDICT_STYLES = {"safe": "good", "faulty": "error", "not checked": "warning", "retired": "dim"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Control characters in a file must not steer the terminal."""
    return _CONTROL.sub("\ufffd", text)


def styled(text: str, style: str) -> str:
    wanted = (
        sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )
    return f"\033[{_STYLES[style]}m{printable(text)}\033[0m" if wanted else printable(text)


def with_progress(
    items: Iterable[_Item], unit: str = "file", total: int | None = None
) -> Iterable[_Item]:
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm  # slow to import, and needed on a terminal only

    return tqdm(items, unit=unit, total=total, delay=0.5, leave=False)


def shown_path(path: str) -> str:
    return relative_path(path)
