"""The server's state, and what it sends without being asked."""

import logging
import os
import time
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

import btshape
from btshape.features.presave import SaveWarnings
from btshape.lsp.documents import Documents
from btshape.rules.files import UNREADABLE_FILE
from btshape.rules.rule import SEVERITIES, Finding
from btshape.session.session import Session
from btshape.syntax.source import Source
from btshape.workspace.tree import is_source

_RULES_PAGE = Path(btshape.__file__).with_name("rules.md").as_uri()
_DEFAULTS = {"compilerErrors": True, "codeLens": True, "saveWarning": True}
_PROGRESS_AFTER = 0.3


class Server(LanguageServer):
    session: Session
    documents: Documents

    def __init__(self) -> None:
        # pygls' incremental sync breaks lines at form feeds, which corrupts its copy of the text.
        sync = types.TextDocumentSyncKind.Full
        super().__init__("btshape", btshape.__version__, text_document_sync_kind=sync)
        self.is_ready = False
        self.options: dict[str, Any] = {}
        self.settings = dict(_DEFAULTS)
        self.save_warnings = SaveWarnings()
        self.editor_process: int | None = None
        self._indexing_since: float | None = None
        self._status: object = None
        self._troubled: set[str] = set()
        self._progress: str | None = None
        self._last_sign_of_life = 0.0

    def report_server_error(self, error: Exception, source: Any) -> None:
        """Only logs: an Error message that arrives during a save makes Neovim abort the save."""
        logging.getLogger(__name__).error("%s", error)

    def supports(self, capability: str) -> Any:
        found: Any = self.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found

    def configure(self, settings: object) -> None:
        given = settings if isinstance(settings, dict) else {}
        self.settings = {
            key: given.get(key, default) is not False for key, default in _DEFAULTS.items()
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
        related = [
            types.DiagnosticRelatedInformation(
                self.documents.location(each.source, each.span), each.message
            )
            for each in finding.related
        ]
        return types.Diagnostic(
            range=self.documents.range(finding.source, finding.span),
            message=finding.message,
            severity=types.DiagnosticSeverity(SEVERITIES.index(finding.severity) + 1),
            code=code,
            code_description=types.CodeDescription(f"{_RULES_PAGE}#{code}"),
            source="btshape",
            tags=[types.DiagnosticTag.Deprecated] if code == "deprecated-field" else None,
            related_information=related or None,
        )

    def publish(self, path: str, findings: list[Finding]) -> None:
        diagnostics = [self.diagnostic(finding) for finding in findings if self.is_shown(finding)]
        if not is_source(path):
            self._announce_troubles(path, findings)
        uri, version = self.documents.uri(path), self.documents.versions.get(path)
        self.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri, diagnostics, version)
        )

    def _announce_troubles(self, path: str, findings: list[Finding]) -> None:
        """A broken lock or manifest weakens every check, and is rarely the file on screen."""
        troubles = [each.message for each in findings if each.rule is UNREADABLE_FILE]
        if troubles and path not in self._troubled:
            message = f"btshape: {troubles[0]}"
            self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))
        (self._troubled.add if troubles else self._troubled.discard)(path)

    def report_progress(self) -> None:
        indexing, now = self.session.is_indexing, time.monotonic()
        status = {"state": "indexing" if indexing else "ready", "files": self.session.file_count}
        if self.options and status != self._status:
            self._status = status
            self.protocol.notify("btshape/status", status)
            # A commit or a new lock changes verdicts without an edit.
            if not indexing and self.supports("workspace.code_lens.refresh_support"):
                self.workspace_code_lens_refresh(None)
        if indexing != (self._indexing_since is not None):
            self._indexing_since = now if indexing else None

            if self._progress in self.work_done_progress.tokens:
                self.work_done_progress.end(self._progress, types.WorkDoneProgressEnd())
                del self.work_done_progress.tokens[self._progress]
            self._progress = None
        is_slow = self._indexing_since is not None and now - self._indexing_since > _PROGRESS_AFTER
        if is_slow and not self._progress and self.supports("window.work_done_progress"):
            token = self._progress = f"btshape-{now}"
            self.work_done_progress.create(token, lambda *_: self._begin_progress(token))

    def _begin_progress(self, token: str) -> None:
        self.work_done_progress.begin(
            token, types.WorkDoneProgressBegin("Indexing Beamtalk classes")
        )
        if token != self._progress:
            self.work_done_progress.end(token, types.WorkDoneProgressEnd())
