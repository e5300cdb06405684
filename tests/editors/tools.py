"""Where the repository and the programs under test are."""

import os
import shutil
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]


def program(name: str) -> str:
    path = shutil.which(name)
    assert path, f"the editor tests need `{name}` on PATH"
    return path


def private_environment(home: Path) -> dict[str, str]:
    """The environment, with every editor's configuration and state moved under `home`."""
    folders = {
        f"XDG_{kind}_HOME": home / kind.lower() for kind in ("CONFIG", "DATA", "STATE", "CACHE")
    }
    # Set when the tests run inside an editor or tmux, and would connect to that one.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("VSCODE_", "NVIM", "TMUX", "GIT_"))
    }
    return inherited | {name: str(folder) for name, folder in folders.items()}


def path_with_only(folder: Path, programs: dict[str, str]) -> str:
    """A value for PATH on which nothing exists but `programs`, by name."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, target in programs.items():
        (folder / name).symlink_to(target)
    return str(folder)
