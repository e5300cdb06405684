"""The parts of a repository that move, as inputs of the graph: HEAD, a merge, other refs."""

import os
import re
import shlex
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from btshape.history.failures import CannotCheck
from btshape.history.git import Commit, GitError, Repository
from btshape.tracking.answers import Inputs
from btshape.tracking.graph import Graph

# Inputs beside the refs, whose names cannot hold a space.
_POSITION = "the position"
_OBJECTS = "the objects"


class Position(NamedTuple):
    head: Commit | None  # None before the first commit, or if git cannot be asked
    merging: tuple[str, ...] = ()  # MERGE_HEAD
    cut_off: frozenset[str] = frozenset()  # the commits whose parents a shallow clone lacks
    trouble: str | None = None


class _InnerPaths(NamedTuple):
    merge_head: str
    shallow: str
    packs: str
    fetch_head: str
    sparse_patterns: str
    index_file: str


def _words_in(path: str) -> list[str]:
    try:
        return Path(path).read_text(encoding="ascii", errors="replace").split()
    except FileNotFoundError:
        return []


def _modified(path: str) -> int | None:
    with suppress(OSError):
        return os.stat(path).st_mtime_ns
    return None


class Checkout:
    def __init__(self, graph: Graph, top: str) -> None:
        self.repository = Repository(top)
        self._inputs: Inputs[str] = Inputs(graph)
        self._refs: dict[str, Commit | None] = {}
        self._last_fetch: object = None
        self._position = self._look()

    @property
    def position(self) -> Position:
        self._inputs.read(_POSITION)
        return self._position

    def depend_on_objects(self) -> None:
        """For an answer that must be worked out again once missing objects have arrived."""
        self._inputs.read(_OBJECTS)

    def ref(self, name: str) -> Commit | None:
        """Raises GitError."""
        self._inputs.read(name)
        if name not in self._refs:
            self._refs[name] = None
            self._refs[name] = self.repository.commit(name)
        return self._refs[name]

    def commit_named(self, ref: str) -> str:
        """A branch that only the remote has is found too. Raises CannotCheck."""
        commit = self.ref(ref) or self.ref(f"origin/{ref}")
        if commit is None:
            raise CannotCheck(
                f"`{ref}` is not a branch, tag or commit here. "
                f"If the remote has it, run {self.fetch_command(ref)}."
            )
        return commit.id

    def fetch_command(self, ref: str) -> str:
        command = "git fetch --unshallow" if self._position.cut_off else "git fetch"
        if re.search(r"[~^@]|^HEAD$|^[0-9a-f]{7,}$", ref):
            return f"`{command}`"
        name = shlex.quote(ref.removeprefix("origin/"))
        return f"`{command} origin {name}:refs/remotes/origin/{name}`"

    def stand_at(self, ref: str) -> str:
        """Takes that commit for HEAD, for a command that never refreshes. Raises CannotCheck."""
        if self._position.trouble:
            raise GitError(self._position.trouble)
        commit = self.commit_named(ref)
        self._position = self._position._replace(head=self.ref(commit), merging=())
        self._inputs.changed(_POSITION)
        return commit

    def sparse_stamp(self) -> tuple[int, int | None] | None:
        """Changes when the files outside a sparse checkout may have; None if it is not sparse."""
        patterns = _modified(self._paths.sparse_patterns) if self._position.head else None
        return None if patterns is None else (patterns, _modified(self._paths.index_file))

    def refresh(self) -> None:
        """Takes up a commit, a checkout, a merge or a fetch."""
        before = self._position
        self._position = self._look()
        if self._position != before:
            self._inputs.changed(_POSITION)
        if self._position.trouble:
            return
        for name, commit in self._refs.items():
            with suppress(GitError):
                self._refs[name] = self.repository.commit(name)
            if self._refs[name] != commit:
                self._inputs.changed(name)

    @cached_property
    def _paths(self) -> _InnerPaths:
        names = (
            "MERGE_HEAD",
            "shallow",
            "objects/pack",
            "FETCH_HEAD",
            "info/sparse-checkout",
            "index",
        )
        return _InnerPaths(*self.repository.inner_paths(*names))

    def _look(self) -> Position:
        try:
            # A small fetch leaves loose objects and no pack.
            last_fetch = (_modified(self._paths.packs), _modified(self._paths.fetch_head))
            if last_fetch != self._last_fetch and self.repository.has_failed:
                self._inputs.changed(_OBJECTS)
                self.repository.forget_failures()
            self._last_fetch = last_fetch
            merging = tuple(_words_in(self._paths.merge_head))
            cut_off = frozenset(_words_in(self._paths.shallow))
            return Position(self.repository.head(), merging, cut_off)
        except GitError as error:
            return Position(None, trouble=str(error))
        except OSError as error:
            return Position(None, trouble=f"{error.filename} cannot be read ({error.strerror}).")


class Checkouts:
    """Every repository that has been asked about."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.by_top: dict[str, Checkout] = {}

    def at(self, top: str) -> Checkout:
        if top not in self.by_top:
            self.by_top[top] = Checkout(self._graph, top)
        return self.by_top[top]

    def close(self) -> None:
        for checkout in self.by_top.values():
            checkout.repository.close()
