"""Keeps the history pages that an editor has open equal to what a fresh one would say."""

import logging
import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from btshape.features import markdown
from btshape.history.failures import describe_failure
from btshape.session.session import Session
from btshape.shapes.classes import Class
from btshape.tracking.answers import tracked
from btshape.workspace.tree import is_source

_log = logging.getLogger(__name__)
_PAUSE_IN_TYPING = 0.2


class Page(NamedTuple):
    path: str  # of the file that it was opened from
    class_name: str
    address: str  # the editor's own name for that file


class OpenHistories:
    """A page is no watch of the graph, since that would be worked out after every keystroke."""

    def __init__(self, session: Session, send: Callable[[Page, str], None]) -> None:
        self.graph = session.graph
        self._session = session
        self._send = send
        self._sent: dict[Page, str | None] = {}
        self._quiet_from = 0.0

    def follow(self, pages: Iterable[Page]) -> None:
        """In place of any others. Each is sent again."""
        self._sent = dict.fromkeys(pages)

    def note_edit(self) -> None:
        self._quiet_from = self._session.clock() + _PAUSE_IN_TYPING

    def refresh(self, should_stop: Callable[[], bool]) -> float:
        """Sends the pages that have changed. Answers how soon it needs another call."""
        if not self._sent:
            return math.inf
        if (wait := self._quiet_from - self._session.clock()) > 0:
            return wait
        for page, sent in self._sent.items():
            if not self.graph.attempt(partial(self._content, page), should_stop):
                return 0
            if (content := self._content(page)) != sent:
                self._sent[page] = content
                self._send(page, content)
        return math.inf

    @tracked
    def _content(self, page: Page) -> str:
        # It needs the evaluator, which is slow to import.
        from btshape.features.history_page import history_page

        try:
            if found := self._class_of(page):
                return history_page(self._session.workspace.project.of(found))
            note = f"There is no class `{page.class_name}` any more. This page returns if it does."
        except Exception as error:
            _log.exception("A history page failed")
            note = f"btshape failed to make this page: {describe_failure(error)}."
        return f"# {markdown.text(page.class_name)}\n\n{markdown.prose(note)}"

    def _class_of(self, page: Page) -> Class | None:
        """It may have moved to another file of its package."""
        if not is_source(page.path):
            return None
        classes = self._session.workspace.classes
        if found := classes.named_in(page.path, page.class_name):
            return found
        package = self._session.tree.package_of(page.path)
        return next(iter(classes.in_package(page.class_name, package)), None)
