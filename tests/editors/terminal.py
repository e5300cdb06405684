"""Neovim in a real terminal, for what only a screen can show."""

import shlex
import subprocess
import tempfile
from pathlib import Path

from .neovim import neovim_command
from .tools import program

EXITED = "[editor exited]"


class Terminal:
    def __init__(self, file: Path, environment: dict[str, str], *setup: str) -> None:
        # Not under pytest's folders, whose paths can be too long for a socket.
        self._folder = tempfile.TemporaryDirectory()
        self._environment = environment | {"SHELL": "/bin/sh", "LC_ALL": "C.UTF-8"}
        script = f"{shlex.join([*neovim_command(*setup), file.name])}; echo '{EXITED}'; read _"
        self._tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", str(file.parent), script)

    def run(self, command: str) -> None:
        self.type(f":{command}\r")

    def type(self, keys: str) -> None:
        self._tmux("send-keys", "-l", keys)

    def screen(self) -> str:
        return self._tmux("capture-pane", "-p", "-J")

    def close(self) -> None:
        self._tmux("kill-server")
        self._folder.cleanup()

    def _tmux(self, *arguments: str) -> str:
        socket = str(Path(self._folder.name) / "socket")
        command = [program("tmux"), "-f", "/dev/null", "-S", socket, *arguments]
        return subprocess.check_output(command, env=self._environment, text=True)
