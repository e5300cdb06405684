"""A raw LSP client on stdio. It has no threads and no typed messages, so it adds almost no time."""

import json
import os
import re
import select
import subprocess
import time
from bisect import bisect_left
from collections.abc import Callable
from pathlib import Path
from typing import Any

_CAPABILITIES = {
    "textDocument": {
        "publishDiagnostics": {"versionSupport": True},
        "completion": {"completionItem": {"snippetSupport": True}},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
        "hover": {"contentFormat": ["markdown"]},
    }
}
_HEADER = re.compile(rb"Content-Length: (\d+)\r\n(?:[^\r]+\r\n)*\r\n")
_INCREMENTAL = 2


class ServerFailed(Exception):
    """It ended, refused a request or took too long."""


def position(text: str, offset: int) -> dict[str, int]:
    """Generated text is ASCII, so every position encoding agrees."""
    line_start = text.rfind("\n", 0, offset) + 1
    return {"line": text.count("\n", 0, offset), "character": offset - line_start}


class Client:
    def __init__(self, command: list[str], root: Path, environment: dict[str, str] | None = None):
        self.root = root
        self.patience = 30.0
        self.is_indexed = False
        self.published: dict[str, dict[str, Any]] = {}
        self.texts: dict[str, str] = {}
        self._serial = 0  # for request ids and document versions alike
        self._replies: dict[int, dict[str, Any]] = {}
        self._unread = b""
        self._is_incremental = False
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command, cwd=root, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        with self.process:
            self.process.kill()

    def age(self) -> float:
        return time.perf_counter() - self.started

    def resident_bytes(self) -> int:
        pages = Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE")

    def uri(self, relative: str) -> str:
        return f"{self.root.as_uri()}/{relative}"

    def initialize(self) -> None:
        params = {
            "processId": os.getpid(),
            "rootUri": self.root.as_uri(),
            "workspaceFolders": [{"uri": self.root.as_uri(), "name": self.root.name}],
            "capabilities": _CAPABILITIES,
            "initializationOptions": {"settings": {}},  # btshape then reports its status
        }
        sync = self.request("initialize", params)["capabilities"]["textDocumentSync"]
        self._is_incremental = (sync["change"] if isinstance(sync, dict) else sync) == _INCREMENTAL
        self._send(method="initialized", params={})

    def request(self, method: str, params: object) -> Any:
        self._serial += 1
        self._send(id=self._serial, method=method, params=params)
        self.wait(lambda: self._serial in self._replies, method)
        reply = self._replies.pop(self._serial)
        if "error" in reply:
            raise ServerFailed(f"{method} was refused: {reply['error']['message']}")
        return reply.get("result")

    def edit(self, uri: str, text: str) -> list[dict[str, Any]]:
        """Opens or changes the document, and waits for the diagnostics of that very version."""
        self._serial += 1
        document = {"uri": uri, "version": self._serial}
        if uri in self.texts:
            change: dict[str, object] = {"text": text}
            if self._is_incremental:
                change = _smallest_change(self.texts[uri], text)
            params = {"textDocument": document, "contentChanges": [change]}
            self._send(method="textDocument/didChange", params=params)
        else:
            document |= {"languageId": "beamtalk", "text": text}
            self._send(method="textDocument/didOpen", params={"textDocument": document})
        self.texts[uri] = text
        self.wait(lambda: self.published.get(uri, {}).get("version") == self._serial, "diagnostics")
        return self.diagnostics(uri)

    def diagnostics(self, uri: str) -> list[dict[str, Any]]:
        return self.published.get(uri, {}).get("diagnostics", [])

    def wait(self, is_done: Callable[[], object], what: str, patience: float | None = None) -> None:
        patience = patience or self.patience
        deadline = time.monotonic() + patience
        while not is_done():
            remaining = deadline - time.monotonic()
            if remaining < 0 or not select.select([self.process.stdout], [], [], remaining)[0]:
                raise ServerFailed(f"waited {patience:g} s for {what}")
            self._read()

    def idle(self, seconds: float) -> None:
        """It goes on reading, or the server would block on a full pipe."""
        deadline = time.monotonic() + seconds
        while (remaining := deadline - time.monotonic()) > 0:
            if select.select([self.process.stdout], [], [], remaining)[0]:
                self._read()

    def _send(self, **message: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        try:
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            self.process.stdin.flush()
        except BrokenPipeError:
            raise ServerFailed("the server ended") from None

    def _read(self) -> None:
        data = os.read(self.process.stdout.fileno(), 1 << 16)
        if not data:
            raise ServerFailed("the server ended")
        self._unread += data
        while header := _HEADER.match(self._unread):
            end = header.end() + int(header[1])
            if len(self._unread) < end:
                break
            body, self._unread = self._unread[header.end() : end], self._unread[end:]
            self._take(json.loads(body))

    def _take(self, message: dict[str, Any]) -> None:
        method, params = message.get("method"), message.get("params")
        if method is None:
            self._replies[message["id"]] = message
        elif "id" in message:
            self._send(id=message["id"], result=None)
        elif method == "textDocument/publishDiagnostics":
            self.published[params["uri"]] = params
        elif method == "btshape/status":
            self.is_indexed = params["state"] == "ready"
        elif method == "window/logMessage" and params["message"].endswith("server ready"):
            self.is_indexed = True  # the peer's only sign of it


def _shared_length(one: str, other: str) -> int:
    lengths = range(min(len(one), len(other)))
    return bisect_left(lengths, True, key=lambda last: one[: last + 1] != other[: last + 1])


def _smallest_change(old: str, new: str) -> dict[str, object]:
    start = _shared_length(old, new)
    kept = _shared_length(old[start:][::-1], new[start:][::-1])
    span = {"start": position(old, start), "end": position(old, len(old) - kept)}
    return {"range": span, "text": new[start : len(new) - kept]}
