"""Editors answer when they are ready, so every observation is polled."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Only ever used up by a failing test.
PATIENCE_SECONDS = 40


def eventually(observe: Callable[[], T], accept: Callable[[T], object] = bool) -> T:
    """The first observation that is accepted; fails with the last one if none is."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not accept(seen := observe()):
        assert time.monotonic() < deadline, f"gave up waiting; last seen:\n{seen}"
        time.sleep(0.05)
    return seen


def eventually_contains(observe: Callable[[], str], *parts: str) -> str:
    return eventually(observe, lambda text: all(part in text for part in parts))


def eventually_lacks(observe: Callable[[], str], part: str) -> str:
    return eventually(observe, lambda text: part not in text)
