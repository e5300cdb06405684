"""Writes a seeded project to disk: a git repository, and a copy that the peer can read."""

import os
import re
import subprocess
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from tests.benchmark.classes import Blueprint
from tests.benchmark.hierarchy import Hierarchy
from tests.benchmark.homes import Homes

SEED = 1
COMMITS = 2000
MANIFEST = '[package]\nname = "depot"\nversion = "0.1.0"\n'
_GENERATOR = ("classes.py", "hierarchy.py", "homes.py", "projects.py")
Plan = Callable[[int, Random], Hierarchy | Homes]


class Project(NamedTuple):
    root: Path
    peer_root: Path
    hierarchy: Hierarchy | Homes

    def text(self, blueprint: Blueprint) -> str:
        return (self.root / blueprint.path).read_text()


def without_versions(text: str) -> str:
    """The peer's parser may be older than `shapeVersion:`."""
    return re.sub(r"(?m)^ *shapeVersion: \d+\n", "", text)


def generate(plan: Plan, size: int, store: Path) -> Project:
    """Reuses a project in the store if this very generator made it."""
    random = Random(SEED)
    hierarchy = plan(size, random)
    source = b"".join(Path(__file__).with_name(name).read_bytes() for name in _GENERATOR)
    home = store / f"{plan.__name__}-{size}-{zlib.crc32(source):08x}"
    if home.exists():
        _restore(home / "project")  # an interrupted run may have left an edit behind
    else:
        with tempfile.TemporaryDirectory(dir=store) as scratch:
            draft = Path(scratch, "draft")
            _write_repository(draft / "project", hierarchy.classes, random)
            _write_peer_copy(draft / "project", draft / "peer", hierarchy.classes)
            draft.rename(home)
    return Project(home / "project", home / "peer", hierarchy)


def _git(root: Path, *arguments: str, data: bytes | None = None) -> None:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment = inherited | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", *arguments], cwd=root, input=data, env=environment, check=True)


def _restore(root: Path) -> None:
    _git(root, "--git-dir=.git", "read-tree", "-u", "--reset", "HEAD")


def _write_repository(root: Path, classes: list[Blueprint], random: Random) -> None:
    root.mkdir(parents=True)
    _git(root, "init", "-q", "-b", "main")
    _git(root, "fast-import", "--quiet", data="".join(_history(classes, random)).encode())
    _restore(root)


def _write_peer_copy(root: Path, copy: Path, classes: list[Blueprint]) -> None:
    for relative in ("beamtalk.toml", *(each.path for each in classes)):
        (copy / relative).parent.mkdir(parents=True, exist_ok=True)
        (copy / relative).write_text(without_versions((root / relative).read_text()))


def _history(classes: list[Blueprint], random: Random) -> Iterator[str]:
    """A fast-import stream: everything at version 1, then bumps scattered among method edits."""
    bumps = defaultdict(list)
    for each in classes:
        for commit in random.sample(range(1, COMMITS), each.versions - 1):
            bumps[commit].append(each)
    versions = {each.name: 1 for each in classes}
    for commit in range(COMMITS):
        yield "commit refs/heads/main\n"
        when = 1_700_000_000 + commit * 3600
        yield f"committer benchmark <benchmark@example.invalid> {when} +0000\n"
        yield _data(f"Revision {commit}")
        if commit == 0:
            yield "M 644 inline beamtalk.toml\n" + _data(MANIFEST)
        for each in bumps[commit]:
            versions[each.name] += 1
        for each in [*bumps[commit], *random.sample(classes, 2)] if commit else classes:
            yield f"M 644 inline {each.path}\n" + _data(each.text(versions[each.name], commit))


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"
