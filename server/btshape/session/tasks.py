"""Work that is done a little at a time: a generator that yields wherever it can pause."""

from collections import deque
from collections.abc import Iterator


class Tasks:
    """They are done in the order in which they were added."""

    def __init__(self) -> None:
        self._waiting: deque[Iterator[None]] = deque()

    @property
    def is_running(self) -> bool:
        return bool(self._waiting)

    def add(self, steps: Iterator[None]) -> None:
        self._waiting.append(steps)

    def start(self, steps: Iterator[None]) -> None:
        """In place of any others."""
        self._waiting = deque([steps])

    def step(self) -> bool:
        """False if there was nothing to do."""
        waiting = self._waiting  # the step may start another in its place
        if not waiting:
            return False
        if next(waiting[0], True):
            waiting.popleft()
        return True
