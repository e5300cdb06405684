"""One generated project, and the servers that are measured on it."""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, cached_property
from pathlib import Path
from statistics import median
from typing import NamedTuple, TypeVar

from tests.benchmark.client import Client, ServerFailed
from tests.benchmark.command import btshape
from tests.benchmark.projects import Project, without_versions
from tests.benchmark.sampling import RUNS, require

BARE, PEER = "bare pygls", "beamtalk-lsp"
_BARE_COMMAND = [sys.executable, str(Path(__file__).with_name("bare_server.py"))]
_INDEXING_PATIENCE = 150
_Result = TypeVar("_Result")


class Startup(NamedTuple):
    start_seconds: float
    indexing_seconds: float
    resident_bytes: int


class Peer(NamedTuple):
    client: Client
    startup: Startup


def _index(client: Client) -> Startup:
    start = client.age()
    client.wait(lambda: client.is_indexed, "indexing", _INDEXING_PATIENCE)
    return Startup(start, client.age(), client.resident_bytes())


@contextmanager
def bare_server(root: Path) -> Iterator[Client]:
    with Client(_BARE_COMMAND, root) as client:
        client.initialize()
        yield client


@contextmanager
def starting_btshape(root: Path) -> Iterator[Client]:
    with Client(btshape("server"), root) as client:
        client.initialize()
        yield client


@contextmanager
def indexed_btshape(root: Path) -> Iterator[Client]:
    with starting_btshape(root) as client:
        _index(client)
        yield client


@contextmanager
def _starting_peer(program: Path, root: Path) -> Iterator[Client]:
    # With nothing in HOME it finds no live workspace to join. With nothing on PATH it starts
    # no Erlang, whose time would count against it.
    with tempfile.TemporaryDirectory() as empty:
        environment = {"HOME": empty, "PATH": empty, "RUST_LOG": "error"}
        with Client([str(program)], root, environment) as client:
            client.initialize()
            yield client


@contextmanager
def indexed_peer(program: Path, root: Path) -> Iterator[Client]:
    with _starting_peer(program, root) as client:
        _index(client)
        yield client


@cache
def bare_start() -> float:
    """Seconds from process start to the reply to `initialize`."""
    times = []
    for _ in range(RUNS):
        with bare_server(Path.cwd()) as client:
            times.append(client.age())
    return median(times)


class Trial(ExitStack):
    """btshape starts afresh for each measurement; the peer, slow to index, only once."""

    def __init__(self, project: Project, peer_path: Path | None, is_largest: bool) -> None:
        super().__init__()
        (project.root / "shapes.lock").unlink(missing_ok=True)  # from a run that was killed
        self.project, self.hierarchy = project, project.hierarchy
        self.size = len(project.hierarchy.classes)
        self.peer_path, self.is_largest = peer_path, is_largest
        self.rival = PEER if peer_path else BARE
        self._startups_by_python: dict[str, list[Startup]] = defaultdict(list)

    @property
    def _startups(self) -> list[Startup]:
        return self._startups_by_python[btshape()[0]]

    @contextmanager
    def indexed_btshape(self) -> Iterator[Client]:
        with starting_btshape(self.project.root) as client:
            self._startups.append(_index(client))
            found = [uri for uri in client.published if client.diagnostics(uri)]
            require(not found, "no finding in the generated project", found)
            yield client

    def startup(self) -> Startup:
        """The medians of every start of btshape so far."""
        if not self._startups:
            with self.indexed_btshape():
                pass
        return Startup(*map(median, zip(*self._startups, strict=True)))

    @cached_property
    def peer(self) -> Peer | None:
        if self.peer_path is None:
            return None
        try:
            client = self.enter_context(_starting_peer(self.peer_path, self.project.peer_root))
            return Peer(client, _index(client))
        except ServerFailed as failure:
            self._give_up_on_peer(failure)
            return None

    def on_rival(self, measure: Callable[[Client], _Result]) -> _Result | None:
        """Measures the peer, or the baseline if none was given. None if the peer failed."""
        if self.peer_path is None:
            with bare_server(self.project.root) as client:
                return measure(client)
        try:
            return measure(self.peer.client) if self.peer else None
        except ServerFailed as failure:
            self._give_up_on_peer(failure)
            self.peer = None
            return None

    def as_read_by(self, client: Client, text: str) -> str:
        return without_versions(text) if client.root == self.project.peer_root else text

    def _give_up_on_peer(self, failure: ServerFailed) -> None:
        print(f"{PEER} is left out at {self.size:,} files: {failure}", file=sys.stderr)
        self.close()
