"""Runs VS Code's workbench as a local server, with the packed extension installed."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path
from typing import Self

from .tools import REPOSITORY, private_environment, program
from .waiting import eventually

EXTENSION = REPOSITORY / "editors" / "vscode" / "btshape.vsix"

QUIET_WORKBENCH = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "files.hotExit": "off",
    "git.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "workbench.editor.enablePreview": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
}

OFFLINE_AND_LOCAL = [
    "--bind-addr=127.0.0.1:0",
    "--auth=none",
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-getting-started-override",
    "--disable-proxy",
]


class CodeServer:
    def __init__(self, home: Path, settings: dict[str, object] | None = None) -> None:
        assert EXTENSION.exists(), "run `npm ci && npm run package` in editors/vscode first"
        self._home = home
        self._process: subprocess.Popen[bytes] | None = None
        self._environment = private_environment(home) | {"EXTENSIONS_GALLERY": "{}"}
        self._command = [
            program("code-server"),
            f"--user-data-dir={home / 'user'}",
            f"--extensions-dir={home / 'extensions'}",
        ]
        (home / "user" / "User").mkdir(parents=True)
        user_settings = json.dumps(QUIET_WORKBENCH | (settings or {}))
        (home / "user" / "User" / "settings.json").write_text(user_settings)

    def install(self, *other_extensions: Path) -> None:
        options = [f"--install-extension={each}" for each in (EXTENSION, *other_extensions)]
        subprocess.run([*self._command, *options], env=self._environment, check=True)

    def start(self, *, trust_everything: bool = True, path: str | None = None) -> str:
        """Answers the workbench's URL."""
        options = OFFLINE_AND_LOCAL + ["--disable-workspace-trust"] * trust_everything
        # VS Code otherwise takes PATH from a login shell.
        environment = self._environment | {"VSCODE_CLI": "1", "PATH": path or os.environ["PATH"]}
        log = self._home / "code-server.log"
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                [*self._command, *options],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        listening = re.compile(r"HTTP server listening on (http://127\.0\.0\.1:\d+)")
        return str(listening.findall(eventually(log.read_text, listening.search))[0])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
