"""Rehearses on live actors when asked, and finds out when that is worth offering.

`btshape.live` is imported late, as most sessions have no use for it. The states that are read stay
in this process: only the report is sent, and an unexpected error is named without its text.
"""

import math
import os
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING

from btshape.features.presave import pop_up
from btshape.history.failures import CannotCheck, kind_and_place
from btshape.lsp.errands import Errands
from btshape.session.freshness import read_again
from btshape.session.session import Session

if TYPE_CHECKING:
    from btshape.live.folders import ProjectFolders
    from btshape.live.reading import Reading

Reply = dict[str, str]

_ASK_AGAIN_AFTER = 3.0
_BELIEVED_FOR = 10.0


def _folders_around(session: Session, path: str) -> "ProjectFolders":
    from btshape.live.folders import project_folders

    return project_folders(session.workspace, os.path.dirname(path))


def start_rehearsal(session: Session, errands: Errands, path: str) -> Future[Reply]:
    """For the project of that file."""
    from btshape.live.reading import read_actors

    reply: Future[Reply] = Future()

    def finish(reading: "Future[Reading]") -> None:
        if not reply.cancelled():
            reply.set_result(_reply_to(session, reading))

    if os.path.isabs(path):
        errands.start(partial(read_actors, _folders_around(session, path)), finish)
    else:
        reply.set_result(_failure("This is no file of a project, so it has no live actors."))
    return reply


def _reply_to(session: Session, reading: "Future[Reading]") -> Reply:
    from btshape.live import report
    from btshape.live.rehearsal import rehearse

    try:
        read_again(session, [*session.tree.stamps])
        rehearsal = rehearse(session.workspace, reading.result())
        when = (
            f"Rehearsed at {time.strftime('%H:%M:%S')}, with any unsaved changes. Nothing was "
            "reloaded. This page does not follow later edits: rehearse again for those."
        )
        page = f"{report.as_markdown(rehearsal)}\n{when}\n"
        return {"summary": report.summary(rehearsal), "markdown": page}
    except CannotCheck as error:
        return _failure(str(error))
    except Exception as error:
        return _failure(f"The rehearsal failed with {kind_and_place(error)}. Please report this.")


def _failure(message: str) -> Reply:
    return {"failure": pop_up(message)}


class RunningWorkspaces:
    """Asks ahead of a lossy save, so that its warning can offer a rehearsal without waiting."""

    def __init__(self, session: Session, errands: Errands) -> None:
        self._session = session
        self._errands = errands
        # All by file.
        self._expected: set[str] = set()
        self._asked_at: dict[str, float] = {}
        self._seen_at: dict[str, float] = {}
        self._if_running: dict[str, Callable[[], None]] = {}
        self._being_asked: set[str] = set()

    def expect_a_warning(self, path: str) -> None:
        if self._age(self._asked_at, path) > _ASK_AGAIN_AFTER:
            self._expected.add(path)

    def was_just_seen(self, path: str) -> bool:
        return self._age(self._seen_at, path) < _BELIEVED_FOR

    def when_running(self, path: str, action: Callable[[], None]) -> None:
        """Does it once the next answer comes, if the file's project has a workspace running."""
        self._if_running[path] = action
        self._expected.add(path)

    def ask(self) -> None:
        """For idle time. A file has one question open at most, however slow `beamtalk` is."""
        for path in self._expected - self._being_asked:
            self._expected.remove(path)
            if os.path.isabs(path):
                self._ask_about(path)

    def _ask_about(self, path: str) -> None:
        from btshape.live.nodes import is_running

        question = partial(is_running, _folders_around(self._session, path))
        self._asked_at[path] = self._session.clock()
        self._being_asked.add(path)
        self._errands.start(question, partial(self._take_answer, path))

    def _take_answer(self, path: str, is_running: Future[bool]) -> None:
        self._being_asked.remove(path)
        action = self._if_running.pop(path, None)
        self._seen_at.pop(path, None)
        if is_running.result():
            self._seen_at[path] = self._session.clock()
            if action:
                action()

    def _age(self, times: dict[str, float], path: str) -> float:
        return self._session.clock() - times.get(path, -math.inf)
