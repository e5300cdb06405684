"""Tells the editor how far indexing is, and what was not checked."""

import time
from typing import NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from btshape.features.comparisons import Compared, Comparisons
from btshape.features.summary import omission_sentences
from btshape.session.session import Session

_PROGRESS_AFTER = 0.3


class Status(NamedTuple):
    state: str
    files: int
    unchecked: list[str]  # sentences, each with its remedy
    failures: list[str]  # those of them that would make `btshape check` exit with 2
    compared: Compared

    def as_json(self) -> dict[str, object]:
        return {
            "state": self.state,
            "files": self.files,
            "unchecked": self.unchecked,
            "failures": self.failures,
            "comparedWith": self.compared.sentences,
            "lacksBaseline": self.compared.lacks_baseline,
        }


def status_of(session: Session, comparisons: Comparisons, before: Status | None) -> Status:
    state = "indexing" if session.is_indexing else "ready"
    compared = Compared([], False) if session.is_indexing else comparisons.current()
    if before and not session.reporting.take_change_of_omissions():
        return before._replace(state=state, files=session.file_count, compared=compared)
    omissions = [*session.reporting.omissions]
    failures = omission_sentences(each for each in omissions if each.is_failure)
    return Status(state, session.file_count, omission_sentences(omissions), failures, compared)


class Progress:
    """Shown only when indexing takes a while."""

    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._since: float | None = None
        self._token: str | None = None

    def update(self, is_indexing: bool) -> None:
        progress = self._server.work_done_progress
        now = time.monotonic()
        if not is_indexing:
            if self._token in progress.tokens:
                progress.end(self._token, types.WorkDoneProgressEnd())
            self._since = self._token = None
        elif self._since is None:
            self._since = now
        elif self._token is None and now - self._since > _PROGRESS_AFTER:
            token = self._token = f"btshape-{now}"
            progress.create(token, lambda *_: self._begin(token))

    def _begin(self, token: str) -> None:
        progress = self._server.work_done_progress
        progress.begin(token, types.WorkDoneProgressBegin("Indexing Beamtalk classes"))
        if token != self._token:
            progress.end(token, types.WorkDoneProgressEnd())
