"""The server's state, and what it sends without being asked."""

import logging
import os
import time
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

import btshape
from btshape.features.comparisons import Comparisons
from btshape.features.open_histories import OpenHistories, Page
from btshape.features.presave import lossy, pop_up
from btshape.features.save_warnings import SaveWarnings
from btshape.lsp.adapter import Protocol
from btshape.lsp.capabilities import Capabilities
from btshape.lsp.documents import Documents
from btshape.lsp.errands import Errands
from btshape.lsp.rehearsing import RunningWorkspaces
from btshape.lsp.status import Progress, Status, status_of
from btshape.rules.references import DEPRECATED_FIELD
from btshape.rules.rule import SEVERITIES, Finding
from btshape.session.session import Session
from btshape.syntax.source import Source
from btshape.workspace.tree import is_source

WAKE_UP = object()  # in the inbox, it only ends the wait for a message
_RULES_PAGE = Path(btshape.__file__).with_name("rules.md").as_uri()
_DEFAULTS = {
    "compilerErrors": True,
    "codeLens": True,
    "saveWarning": True,
    "basicFeatures": True,
    "offerRehearsal": False,
}


class Server(LanguageServer):
    session: Session
    documents: Documents
    understands: Capabilities
    save_warnings: SaveWarnings
    comparisons: Comparisons
    histories: OpenHistories
    running_workspaces: RunningWorkspaces

    def __init__(self) -> None:
        # pygls' incremental sync breaks lines at form feeds, which corrupts its copy of the text.
        sync = types.TextDocumentSyncKind.Full
        super().__init__(
            "btshape", btshape.__version__, text_document_sync_kind=sync, protocol_cls=Protocol
        )
        self.inbox: SimpleQueue[Any] = SimpleQueue()
        self.errands = Errands(lambda: self.inbox.put(WAKE_UP))
        self.is_initialized = False  # by the request
        self.is_ready = False  # by the notification after it
        self.options: dict[str, Any] = {}
        self.settings = dict(_DEFAULTS)
        self.editor_process: int | None = None
        self._status: Status | None = None
        self._progress = Progress(self)
        self._told_failures: list[str] = []
        self._has_published = False  # since the save warnings were last reviewed
        self._last_sign_of_life = 0.0

    def report_server_error(self, error: Exception, source: Any) -> None:
        """Only logs: an Error message that arrives during a save makes Neovim abort the save."""
        logging.getLogger(__name__).error("%s", error)

    def configure(self, settings: object) -> None:
        given = settings if isinstance(settings, dict) else {}
        self.settings = {
            key: given[key] if isinstance(given.get(key), bool) else default
            for key, default in _DEFAULTS.items()
        }

    def is_wanted(self) -> bool:
        """False once the editor has died without closing the pipe."""
        if (
            os.name != "posix"
            or not self.editor_process
            or time.monotonic() < self._last_sign_of_life + 2
        ):
            return True
        try:
            os.kill(self.editor_process, 0)
        except ProcessLookupError:
            # In a container the editor's process was never visible.
            self.editor_process = None
            return not self._last_sign_of_life
        except (OSError, OverflowError):
            self.editor_process = None
        self._last_sign_of_life = time.monotonic()
        return True

    def source(self, uri: str) -> Source | None:
        """The text of a Beamtalk document."""
        path = self.documents.path(uri)
        return self.session.tree.source(path) if is_source(path) else None

    def is_shown(self, finding: Finding) -> bool:
        return self.settings["compilerErrors"] or not finding.rule.compiler_too

    def diagnostic(self, finding: Finding) -> types.Diagnostic:
        code = finding.rule.code
        diagnostic = types.Diagnostic(
            range=self.documents.range(finding.source, finding.span),
            message=finding.message,
            severity=types.DiagnosticSeverity(SEVERITIES.index(finding.severity) + 1),
            code=code,
            source="btshape",
        )
        if self.understands.code_descriptions:
            diagnostic.code_description = types.CodeDescription(f"{_RULES_PAGE}#{code}")
        if self.understands.deprecation_tags and finding.rule is DEPRECATED_FIELD:
            diagnostic.tags = [types.DiagnosticTag.Deprecated]
        if self.understands.related_information and finding.related:
            diagnostic.related_information = [
                types.DiagnosticRelatedInformation(self.documents.location(source, span), message)
                for source, span, message in finding.related
            ]
        return diagnostic

    def publish(self, path: str, findings: list[Finding]) -> None:
        diagnostics = [self.diagnostic(finding) for finding in findings if self.is_shown(finding)]
        uri = self.documents.uri(path)
        version = (
            self.documents.versions.get(path) if self.understands.diagnostic_versions else None
        )
        self.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri, diagnostics, version)
        )
        self._has_published = True
        if self.offers_rehearsal and lossy(findings) and self._has_unsaved_changes(path):
            self.running_workspaces.expect_a_warning(path)

    @property
    def offers_rehearsal(self) -> bool:
        """Only then is `beamtalk` run without being asked for, to list its workspaces."""
        is_warned = self.settings["saveWarning"] and self.options.get("saveWarningNotification")
        return self.settings["offerRehearsal"] and bool(is_warned)

    def _has_unsaved_changes(self, path: str) -> bool:
        tree = self.session.tree
        if path not in tree.buffers:
            return False
        saved = tree.peek(path)
        return saved is None or saved.text != tree.buffers[path].text

    def send_history(self, page: Page, markdown: str) -> None:
        content = {
            "textDocument": {"uri": page.address},
            "className": page.class_name,
            "markdown": markdown,
        }
        self.protocol.notify("btshape/historyChanged", content)
        # After an edit in another file, the lens would otherwise lag behind the page.
        if self.understands.lens_refresh:
            self.workspace_code_lens_refresh(None)

    def _withdraw_save_warnings(self) -> None:
        if not self._has_published:
            return
        self._has_published = False
        for path in self.save_warnings.withdrawn():
            if self.options.get("saveWarningNotification"):
                content = {"saved": self.documents.uri(path)}
                self.protocol.notify("btshape/saveWarningWithdrawn", content)

    def use_idle_time(self, should_stop: Callable[[], bool]) -> float:
        """For when indexing and checking are done. Answers how soon it wants more."""
        self.errands.finish()
        if self.offers_rehearsal:
            self.running_workspaces.ask()
        return self.histories.refresh(should_stop)

    def report_status(self) -> None:
        self._withdraw_save_warnings()
        before = self._status
        status = status_of(self.session, self.comparisons, self._status)
        self._status = status
        if self.understands.progress:
            self._progress.update(self.session.is_indexing)
        if status == before:
            return
        if self.options:
            self.protocol.notify("btshape/status", status.as_json())
        if self.session.is_indexing:
            return
        # A commit or a new lock changes verdicts without an edit.
        has_indexed = before is None or before.state != status.state
        if has_indexed and self.understands.lens_refresh:
            self.workspace_code_lens_refresh(None)
        # A failure weakens every check, and its cause is rarely in the file on screen.
        for failure in status.failures:
            if failure not in self._told_failures:
                self.window_show_message(
                    types.ShowMessageParams(types.MessageType.Warning, pop_up(failure))
                )
        self._told_failures = status.failures
