"""The main loop: messages first, then the newest text's diagnostics, then background work.

One thread reads, and everything else runs in turn, so no state needs a lock and a burst of changes
is seen whole before any of it is answered.
"""

import logging
import sys
import threading
import time
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO

from lsprotocol import types
from pygls import io_
from pygls.exceptions import JsonRpcInvalidParams, JsonRpcInvalidRequest

from btshape.lsp.server import Server

_log = logging.getLogger(__name__)
_END_OF_INPUT = object()
_WORK_SLICE = 0.001


class _Inbox:
    """Stands in for the protocol in pygls' reader, which then only frames and queues."""

    def __init__(self) -> None:
        self.messages: SimpleQueue[Any] = SimpleQueue()
        self.handle_message = self.messages.put

    @staticmethod
    def structure_message(data: object) -> object:
        return data

    def fill(self, stream: BinaryIO) -> None:
        try:
            io_.run(threading.Event(), stream, self)  # type: ignore[arg-type]
        finally:
            self.messages.put(_END_OF_INPUT)


def serve(server: Server) -> int:
    """Answers the exit status."""
    server.protocol.set_writer(io_.StdoutWriter(sys.stdout.buffer))
    inbox = _Inbox()
    stream = open(sys.stdin.fileno(), "rb", closefd=False)
    threading.Thread(target=inbox.fill, args=(stream,), daemon=True).start()
    sys.setswitchinterval(_WORK_SLICE / 2)
    idle = 1.0
    while server.is_wanted():
        try:
            message = inbox.messages.get(timeout=idle) if idle else inbox.messages.get_nowait()
        except Empty:
            idle = _guarded(lambda: _work(server)) or 0
            continue
        if message is _END_OF_INPUT:
            return 0
        if isinstance(message, dict) and message.get("method") == types.EXIT:
            return 0 if server.protocol._shutdown else 1
        _handle(server, message)
        idle = 0
    return 0


def _guarded(work: Callable[[], float]) -> float:
    try:
        return work()
    except BrokenPipeError:
        raise SystemExit(0) from None
    except Exception:
        _log.exception("Background work failed")
        return 0.01


def _work(server: Server) -> float:
    if not server.is_ready or server.protocol._shutdown:
        return 1.0
    server.session.flush()
    deadline = time.monotonic() + _WORK_SLICE
    while not (idle := server.session.step()) and time.monotonic() < deadline:
        pass
    server.report_progress()
    return idle


def _with_params(message: Any) -> Any:
    """They are optional, but pygls wants them even for a method that it does not know."""
    return {"params": None, **message} if "method" in message else message


def _handle(server: Server, message: Any) -> None:
    protocol = server.protocol
    try:
        if protocol._shutdown:
            raise JsonRpcInvalidRequest
        protocol.handle_message(protocol.structure_message(_with_params(message)))
    except Exception as error:
        _log.warning("A message was refused: %r", error)
        # pygls would leave such a request without any reply.
        if isinstance(message, dict) and "id" in message and "method" in message:
            refusal = error if isinstance(error, JsonRpcInvalidRequest) else JsonRpcInvalidParams()
            protocol._send_response(message["id"], error=refusal.to_response_error())
    # pygls keeps a finished future for every notification that it handles itself.
    for key in [key for key, future in protocol._request_futures.items() if future.done()]:
        del protocol._request_futures[key]
