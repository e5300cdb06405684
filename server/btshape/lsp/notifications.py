"""Handlers for what the editor reports: start-up, settings, edits and saves."""

from functools import partial
from typing import Any

from lsprotocol import types

from btshape.features.comparisons import Comparisons
from btshape.features.open_histories import OpenHistories, Page
from btshape.features.save_warnings import SaveWarnings
from btshape.lsp.capabilities import Capabilities
from btshape.lsp.documents import Documents
from btshape.lsp.rehearsing import RunningWorkspaces
from btshape.lsp.server import Server
from btshape.session.session import Session
from btshape.workspace.tree import is_source


def _folders(ls: Server, fallback: str | None = None) -> list[str]:
    uris = [folder.uri for folder in ls.workspace.folders.values()] or [fallback or ""]
    return [ls.documents.folder(uri) for uri in uris if uri.startswith("file:")]


def initialize(ls: Server, params: types.InitializeParams) -> None:
    options = params.initialization_options
    ls.options = options if isinstance(options, dict) else {}
    ls.configure(ls.options.get("settings"))
    ls.editor_process = params.process_id
    encoding = ls.workspace.position_encoding or "utf-16"
    ls.documents = Documents(getattr(encoding, "value", encoding))
    ls.understands = Capabilities(params.capabilities)
    ls.session = Session(_folders(ls, ls.workspace.root_uri), ls.publish)
    ls.save_warnings = SaveWarnings(ls.session)
    ls.comparisons = Comparisons(ls.session)
    ls.histories = OpenHistories(ls.session, ls.send_history)
    ls.running_workspaces = RunningWorkspaces(ls.session, ls.errands)
    ls.is_initialized = True


def initialized(ls: Server, params: types.InitializedParams) -> None:
    ls.is_ready = True
    # Polling finds every change anyway; a watcher only makes it prompt.
    if ls.options and ls.understands.file_watchers:
        watchers = [types.FileSystemWatcher("**/{*.bt,beamtalk.toml,btshape.toml,shapes.lock}")]
        options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
        registration = types.Registration(
            "btshape-files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options
        )
        ls.client_register_capability(types.RegistrationParams([registration]))


def did_change_configuration(ls: Server, params: types.DidChangeConfigurationParams) -> None:
    before = ls.settings
    if isinstance(params.settings, dict) and "btshape" in params.settings:
        ls.configure(params.settings["btshape"])
    if ls.settings != before:
        ls.session.reporting.publish_again()
        if ls.understands.lens_refresh:
            ls.workspace_code_lens_refresh(None)


def did_change_folders(ls: Server, params: types.DidChangeWorkspaceFoldersParams) -> None:
    ls.session.set_folders(_folders(ls))


def did_change_watched_files(ls: Server, params: types.DidChangeWatchedFilesParams) -> None:
    ls.session.poll_soon()


def did_open(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    path = ls.documents.path(document.uri)
    ls.documents.versions[path] = document.version
    ls.session.open(path, document.text)


def did_change(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    path = ls.documents.path(params.text_document.uri)
    ls.documents.versions[path] = params.text_document.version
    if not params.content_changes:
        return
    buffers = ls.session.tree.buffers
    before = buffers.get(path)
    ls.session.change(path, params.content_changes[-1].text)
    ls.histories.note_edit()
    if before and is_source(path):
        ls.save_warnings.note_edit(before, buffers[path])


def did_close(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    path = ls.documents.path(params.text_document.uri)
    ls.documents.versions.pop(path, None)
    ls.session.close(path)
    ls.save_warnings.note_close(path)


def will_save(ls: Server, params: types.WillSaveTextDocumentParams) -> None:
    """A notification, so the editor waits for nothing and the save cannot fail here."""
    manual = params.reason == types.TextDocumentSaveReason.Manual
    path = ls.documents.path(params.text_document.uri)
    ls.session.will_save(path, manual)
    warning = ls.save_warnings.at_save(path, manual) if is_source(path) else None
    if warning is None or not ls.settings["saveWarning"]:
        return
    message, finding = warning
    if ls.options.get("saveWarningNotification"):
        can_rehearse = ls.offers_rehearsal and ls.running_workspaces.was_just_seen(path)
        content = {
            "saved": params.text_document.uri,
            "message": message,
            # A Value's finding is in its holder's file, not in the one that is saved.
            "uri": ls.documents.uri(finding.source.path),
            "range": ls.documents.range(finding.source, finding.span),
            "code": finding.rule.code,
            "canRehearse": can_rehearse,
        }
        ls.protocol.notify("btshape/saveWarning", content)
        if ls.offers_rehearsal and not can_rehearse:
            saved = {"saved": params.text_document.uri}
            offer = partial(ls.protocol.notify, "btshape/rehearsalOffer", saved)
            ls.running_workspaces.when_running(path, offer)
    else:
        ls.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))


def did_save(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    ls.session.saved(ls.documents.path(params.text_document.uri))


def save_check(ls: Server, params: Any) -> dict[str, str | None]:
    path = ls.documents.path(params.textDocument.uri)
    return {"message": ls.save_warnings.question(path) if is_source(path) else None}


def open_histories(ls: Server, params: Any) -> None:
    subjects = ((each.textDocument.uri, each.className) for each in params.pages)
    ls.histories.follow(Page(ls.documents.path(uri), name, uri) for uri, name in subjects)


def register(server: Server) -> None:
    handlers: dict[str, Any] = {
        types.INITIALIZE: initialize,
        types.INITIALIZED: initialized,
        types.WORKSPACE_DID_CHANGE_CONFIGURATION: did_change_configuration,
        types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: did_change_folders,
        types.WORKSPACE_DID_CHANGE_WATCHED_FILES: did_change_watched_files,
        types.TEXT_DOCUMENT_DID_OPEN: did_open,
        types.TEXT_DOCUMENT_DID_CHANGE: did_change,
        types.TEXT_DOCUMENT_DID_CLOSE: did_close,
        types.TEXT_DOCUMENT_WILL_SAVE: will_save,
        types.TEXT_DOCUMENT_DID_SAVE: did_save,
        "btshape/saveCheck": save_check,
        "btshape/openHistories": open_histories,
    }
    for method, handler in handlers.items():
        server.feature(method)(handler)
