"""How often things are measured, and the check that each answer was the right one."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

RUNS = 3  # of a whole process, for a median
MOST_SAMPLES = 100
FEWEST_SAMPLES = 20  # of fewer, the p95 is the slowest
SERIES_SECONDS = 3
# Lets the server return to its background work, so that the next request has to interrupt it.
PAUSE = 0.002
# The least that a person takes to read what has appeared and ask for something.
GLANCE = 1.0
_Item = TypeVar("_Item")


class WrongAnswer(Exception):
    pass


def require(is_right: object, expected: str, answer: object) -> None:
    if not is_right:
        raise WrongAnswer(f"expected {expected}, got {str(answer)[:400]}")


def codes(diagnostics: list[dict[str, Any]]) -> set[str]:
    return {each.get("code") for each in diagnostics}


def series(items: Iterable[_Item]) -> Iterator[_Item]:
    """Ends early for a slow server, to bound the whole run."""
    deadline = time.monotonic() + SERIES_SECONDS
    for count, item in enumerate(islice(items, MOST_SAMPLES)):
        if count >= FEWEST_SAMPLES and time.monotonic() > deadline:
            return
        yield item


def timed(action: Callable[..., _Item], *arguments: object) -> tuple[float, _Item]:
    start = time.perf_counter()
    result = action(*arguments)
    return time.perf_counter() - start, result


def p95(samples: list[float] | None) -> float | None:
    """By nearest rank, so the slowest of fewer than 20."""
    return sorted(samples)[math.ceil(len(samples) * 0.95) - 1] if samples else None
