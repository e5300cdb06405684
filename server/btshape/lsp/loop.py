"""The main loop: messages first, then the newest text's diagnostics, then background work.

One thread reads, and everything else runs in turn, so no state needs a lock and a burst of changes
is seen whole before any of it is answered.
"""

import codecs
import gc
import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.exceptions import (
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcServerNotInitialized,
)

from btshape.lsp import adapter
from btshape.lsp.server import WAKE_UP, Server

_log = logging.getLogger(__name__)
_END_OF_INPUT = object()
_OUT_OF_TURN = (JsonRpcServerNotInitialized, JsonRpcInvalidRequest)
_WORK_SLICE = 0.001
_READER_WAIT = 0.0001  # for its turn, each time that it has read from the pipe
_PAUSE_AFTER_MESSAGE = 0.005
_LONGEST_BEHIND = 1.0  # after this, background work goes on even in a burst of messages


def _fill(inbox: SimpleQueue[Any], stream: BinaryIO) -> None:
    try:
        adapter.read_messages(stream, inbox.put)
    finally:
        inbox.put(_END_OF_INPUT)


def serve(server: Server) -> int:
    """Answers the exit status."""
    adapter.write_to(server.protocol, sys.stdout.buffer)
    inbox = server.inbox
    stream = open(sys.stdin.fileno(), "rb", closefd=False)
    threading.Thread(target=_fill, args=(inbox, stream), daemon=True).start()
    sys.setswitchinterval(_READER_WAIT)
    gc.disable()
    worker = _Worker(server, inbox)
    idle = 1.0
    while server.is_wanted():
        try:
            message = inbox.get(timeout=idle) if idle else inbox.get_nowait()
        except Empty:
            idle = _guarded(worker.work)
            continue
        if message is _END_OF_INPUT:
            return 0
        if isinstance(message, dict) and message.get("method") == types.EXIT:
            return 0 if adapter.is_shut_down(server.protocol) else 1
        if message is not WAKE_UP:
            _handle(server, message)
            worker.follows_message = True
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


class _Worker:
    def __init__(self, server: Server, inbox: SimpleQueue[Any]) -> None:
        self._server = server
        self._inbox = inbox
        self._preparations = adapter.prepare_converters(server.protocol)
        self.follows_message = False
        self._behind_since: float | None = None

    def work(self) -> float:
        """Answers how long to wait for a message before the next call."""
        server = self._server
        if not server.is_ready or adapter.is_shut_down(server.protocol):
            return 1.0
        now = time.monotonic()
        follows_message = self.follows_message
        self.follows_message = False
        server.session.flush()
        if follows_message and not server.session.is_indexing:
            # An edit or a request is often followed at once by another, which should not wait.
            self._behind_since = self._behind_since or now
            if now - self._behind_since < _LONGEST_BEHIND:
                return _PAUSE_AFTER_MESSAGE
        with _collecting_garbage():
            idle = self._work_a_slice()
            if not server.session.is_indexing:
                _load_what_requests_need()
            server.report_status()
            if idle:
                idle = min(idle, server.use_idle_time(self._has_message))
        if idle:
            self._behind_since = None
        return idle

    def _work_a_slice(self) -> float:
        deadline = time.monotonic() + _WORK_SLICE
        next(self._preparations, None)
        while True:
            idle = self._server.session.step(self._has_message)
            if idle or self._has_message() or time.monotonic() >= deadline:
                return idle

    def _has_message(self) -> bool:
        return not self._inbox.empty()


@cache
def _load_what_requests_need() -> None:
    """The start is spared these, and so is the first fix or rename."""
    import_module("btshape.edits.checking")
    codecs.lookup("utf-16-le")


@contextmanager
def _collecting_garbage() -> Iterator[None]:
    """A collection can take longer than a keystroke, so it counts as background work."""
    gc.enable()
    try:
        yield
    finally:
        gc.disable()


def _with_params(message: Any) -> Any:
    """They are optional, but pygls wants them even for a method that it does not know."""
    return {"params": None, **message} if "method" in message else message


def _require_its_turn(server: Server, method: str | None) -> None:
    is_first = method == types.INITIALIZE
    if not server.is_initialized and not is_first:
        raise JsonRpcServerNotInitialized
    if adapter.is_shut_down(server.protocol) or (server.is_initialized and is_first):
        raise JsonRpcInvalidRequest


def _handle(server: Server, message: Any) -> None:
    protocol = server.protocol
    try:
        _require_its_turn(server, message.get("method"))
        protocol.handle_message(protocol.structure_message(_with_params(message)))
    except Exception as error:
        _log.warning("A message was refused: %r", error)
        # pygls would leave such a request without any reply.
        if isinstance(message, dict) and "id" in message and "method" in message:
            refusal = error if isinstance(error, _OUT_OF_TURN) else JsonRpcInvalidParams()
            adapter.refuse(protocol, message["id"], refusal)
    adapter.forget_finished(protocol)
