"""Runs the user's own `beamtalk`, which alone knows the cookie and the protocol."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, NamedTuple

from btshape.history.failures import CannotCheck
from btshape.live.folders import ProjectFolders
from btshape.storage.terms import MOST_BYTES, TOO_LARGE

_LONGEST_COMPLAINT = 400
_MOST_COMPLAINT_BYTES = 2**16
# Each parent process would otherwise get a folder of its own for the REPL's history.
_SETTINGS = {"BEAMTALK_WORKSPACE": "btshape", "NO_COLOR": "1"}
# Its traces may quote what the node answers.
_HIDDEN_VARIABLE = "RUST_LOG"


class _Line(NamedTuple):
    stream: IO[bytes]
    text: bytes  # empty at the stream's end


def find_program(folders: ProjectFolders) -> str:
    """Raises CannotCheck. Opening a project must not be enough to run a program in it."""
    refused = None
    for folder in filter(os.path.isabs, os.get_exec_path()):
        found = shutil.which("beamtalk", path=folder)
        # Windows looks in the working directory first, and then answers a relative path.
        if found and not os.path.isabs(found):
            found = shutil.which(os.path.join(folder, "beamtalk.exe"))
        if found and not folders.holds(found):
            return found
        refused = refused or found
    if refused:
        raise CannotCheck(
            f"The only `beamtalk` on PATH is {refused}, and btshape runs no program from inside "
            "the project. Put one from elsewhere on PATH."
        )
    raise CannotCheck("There is no `beamtalk` on PATH, and live actors are read through it.")


def output_lines(
    program: str, arguments: list[str], seconds: float, feed: str = ""
) -> Generator[bytes, None, None]:
    """Its standard output. Raises CannotCheck if it fails, reports an error or takes too long.

    Closing the iterator kills the program. Until then, one that is given a `feed` waits for more.
    So a REPL never gets to save that input in its history, which it does on leaving.
    """
    name = f"`beamtalk {' '.join(arguments[:2])}`"
    deadline = time.monotonic() + seconds
    process = _start(program, arguments)
    try:
        _send(process, feed)
        complaint = b""
        for stream, text in _lines(process, deadline):
            if stream is process.stdout:
                yield text
            elif text.startswith(b"Error"):
                raise CannotCheck(f"{name} was refused: {_quoted(text)}")
            else:
                complaint = (complaint + text)[-_MOST_COMPLAINT_BYTES:]
        if status := process.wait(max(deadline - time.monotonic(), 0)):
            cause = _quoted(complaint) or f"it ended with status {status}."
            raise CannotCheck(f"{name} failed: {cause}")
    except (Empty, subprocess.TimeoutExpired):
        raise CannotCheck(f"{name} gave no answer within {seconds:g} seconds.") from None
    finally:
        _end(process)


def _start(program: str, arguments: list[str]) -> subprocess.Popen[bytes]:
    environment = {key: value for key, value in os.environ.items() if key != _HIDDEN_VARIABLE}
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            [program, *arguments],
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            cwd=os.path.dirname(program),  # a wrapper script must find nothing of the project's
            env=environment | _SETTINGS,
            start_new_session=True,
        )
    except OSError as error:
        raise CannotCheck(f"{program} cannot be run: {error.strerror}.") from None


def _send(process: subprocess.Popen[bytes], feed: str) -> None:
    assert process.stdin
    # If it has ended already, its own complaint says why.
    with suppress(OSError):
        process.stdin.write(feed.encode())
        process.stdin.flush()
        if not feed:
            process.stdin.close()


def _lines(process: subprocess.Popen[bytes], deadline: float) -> Iterator[_Line]:
    """Of both streams, as they come. Raises Empty at the deadline."""
    queue: SimpleQueue[_Line] = SimpleQueue()
    open_streams = {process.stdout, process.stderr}
    for stream in open_streams:
        Thread(target=_forward, args=(stream, queue), daemon=True).start()
    size = 0
    while open_streams:
        if time.monotonic() > deadline:
            raise Empty
        line = queue.get(timeout=max(deadline - time.monotonic(), 0))
        size += len(line.text)
        if size > MOST_BYTES:
            raise CannotCheck(f"The answer of `beamtalk` is {TOO_LARGE}.")
        if line.text:
            yield line
        else:
            open_streams.remove(line.stream)


def _forward(stream: IO[bytes], queue: SimpleQueue[_Line]) -> None:
    with stream:
        while text := stream.readline(MOST_BYTES + 1):
            queue.put(_Line(stream, text))
    queue.put(_Line(stream, b""))


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        elif process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)  # with what a wrapper script has started
    process.wait()
    assert process.stdin
    with suppress(OSError):
        process.stdin.close()


def _quoted(complaint: bytes) -> str:
    """In one line, without warnings and the frame that the toolchain draws."""
    lines = complaint.decode(errors="replace").splitlines()
    words = " ".join(line for line in lines if not line.startswith("\u26a0")).split()
    text = " ".join(word for word in words if word not in ("Error:", "\u00d7", "\u2502"))
    return text if len(text) <= _LONGEST_COMPLAINT else text[:_LONGEST_COMPLAINT] + "..."
