"""Which btshape is measured."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_pythons = [sys.executable]


def btshape(*arguments: str) -> list[str]:
    return [_pythons[-1], "-m", "btshape", *arguments]


@contextmanager
def installed_for(python: Path | str) -> Iterator[None]:
    _pythons.append(str(python))
    try:
        yield
    finally:
        _pythons.pop()
