"""Work that waits for another program, in a thread of its own, so that the main loop goes on."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from threading import Thread
from typing import TypeVar

_Outcome = TypeVar("_Outcome")


class Errands:
    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._returned: deque[Callable[[], None]] = deque()

    def start(
        self, blocking: Callable[[], _Outcome], then: Callable[[Future[_Outcome]], None]
    ) -> None:
        """`blocking` must use nothing of the session. `then` runs in the main loop's idle time."""

        def run() -> None:
            outcome: Future[_Outcome] = Future()
            try:
                outcome.set_result(blocking())
            except Exception as error:
                outcome.set_exception(error)
            self._returned.append(partial(then, outcome))
            self._wake()

        Thread(target=run, daemon=True).start()

    def finish(self) -> None:
        while self._returned:
            self._returned.popleft()()
