"""The only module that uses pygls' private names. pyproject.toml pins the minor version for it."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import partial
from typing import Any, BinaryIO

from lsprotocol import types
from pygls import io_
from pygls.exceptions import JsonRpcException
from pygls.protocol import JsonRPCResponseMessage, LanguageServerProtocol

_USUALLY_RECEIVED = (
    types.DidOpenTextDocumentNotification,
    types.DidChangeTextDocumentNotification,
    types.CompletionRequest,
    types.HoverRequest,
    types.CodeActionRequest,
    types.RenameRequest,
)
# A type that is only an optional part of another is compiled apart from it.
_USUALLY_SENT = (
    types.PublishDiagnosticsNotification,
    JsonRPCResponseMessage,
    types.CompletionList,
    types.Hover,
    types.MarkupContent,
    types.CodeAction,
    types.WorkspaceEdit,
    types.TextEdit,
    types.DiagnosticRelatedInformation,
)


class Protocol(LanguageServerProtocol):
    """Lets a handler return a Future, and replies when that is done. There is no asyncio loop."""

    def _send_handler_result(self, future: Future[Any], *, msg_id: int | str) -> None:
        reply = partial(super()._send_handler_result, msg_id=msg_id)
        has_result = not future.cancelled() and future.exception() is None
        if has_result and isinstance(later := future.result(), Future):
            self._request_futures[msg_id] = later  # where a cancellation finds it
            later.add_done_callback(reply)
        else:
            reply(future)


class _Framing:
    """Stands in for the protocol in pygls' reader, which then only frames the messages."""

    def __init__(self, deliver: Callable[[Any], None]) -> None:
        self.handle_message = deliver

    @staticmethod
    def structure_message(data: object) -> object:
        return data


def read_messages(stream: BinaryIO, deliver: Callable[[Any], None]) -> None:
    """Delivers each as plain JSON data, until the stream ends."""
    io_.run(threading.Event(), stream, _Framing(deliver))  # type: ignore[arg-type]


def write_to(protocol: LanguageServerProtocol, stream: BinaryIO) -> None:
    protocol.set_writer(io_.StdoutWriter(stream))


def prepare_converters(protocol: LanguageServerProtocol) -> Iterator[None]:
    """With pauses. Each is otherwise compiled for its first message, in several milliseconds."""
    for received in _USUALLY_RECEIVED:
        protocol._converter.get_structure_hook(received)
        yield
    for sent in _USUALLY_SENT:
        protocol._converter.get_unstructure_hook(sent)
        yield


def is_shut_down(protocol: LanguageServerProtocol) -> bool:
    return protocol._shutdown


def refuse(protocol: LanguageServerProtocol, request_id: Any, error: JsonRpcException) -> None:
    protocol._send_response(request_id, error=error.to_response_error())


def forget_finished(protocol: LanguageServerProtocol) -> None:
    """pygls keeps a finished future for every notification that it handles itself."""
    for key in [key for key, future in protocol._request_futures.items() if future.done()]:
        del protocol._request_futures[key]
