"""Which btshape is measured."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

_pythons = [sys.executable]


def btshape(*arguments: str) -> list[str]:
    return [_pythons[-1], "-m", "btshape", *arguments]


@contextmanager
def installed_for(python: Path | str) -> Iterator[None]:
    _pythons.append(str(python))
    try:
        with patch.dict(os.environ):
            os.environ.pop("PYTHONPATH", None)  # it would put this btshape in the other's place
            yield
    finally:
        _pythons.pop()
