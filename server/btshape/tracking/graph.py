"""Remembers answers together with what each one read.

An input is something outside the graph, such as a file's text. An answer is the result of a
`@tracked` method, and a watch is an action that is repeated when what it read has changed. While an
answer or a watch is worked out, every input and answer that it asks for is noted. Nothing else may
influence it.

When an input changes, whatever has read it, directly or not, is doubted. If that is too much to
visit, a new era begins instead, which doubts everything at once. A doubted answer that is asked for
first brings what it read up to date, in order, and is worked out again only if one of those has
really changed. So an answer is right whenever it is asked for, and the cost of an edit does not
depend on how much else is remembered. `step` follows a change to the watches.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable
from operator import call
from typing import Any

# A function and its arguments.
Key = tuple[Any, ...]
Sameness = Callable[[Any, Any], object]

_NO_VALUE: Any = object()
_NEVER = -1
# About a millisecond's work.
MOST_DOUBTED_ONE_BY_ONE = 2000
# What one keystroke makes needless, the next often needs again.
MOST_KEPT_UNREAD = 500


class _Failure:
    """The value of an answer whose method raised. It too stands until a read changes."""

    def __init__(self, error: Exception) -> None:
        self.error = error
        self.traceback = error.__traceback__

    def again(self) -> Exception:
        return self.error.with_traceback(self.traceback)


class _Interruption(BaseException):
    """It is no Exception, so that nothing takes it for a failure."""


class _Node:
    __slots__ = ("changed_at", "checked_at", "era", "is_same", "key", "readers", "reads", "value")

    def __init__(self, key: Key, is_same: Sameness | None) -> None:
        self.key = key
        self.is_same = is_same  # None for an input
        self.value = _NO_VALUE
        self.reads: tuple[_Node, ...] = ()
        self.readers: list[_Node] = []  # a set would take three times the memory
        self.checked_at = self.changed_at = _NEVER  # revisions
        self.era = _NEVER  # it is doubted unless this is the graph's


class Graph:
    def __init__(self) -> None:
        self._revision = 0
        self._era = 0
        self._was_interrupted = False
        self._nodes: dict[Key, _Node] = {}
        self._watches: set[_Node] = set()
        self._reads: dict[_Node, None] | None = None  # of the answer being worked out
        self._should_stop: Callable[[], bool] | None = None
        self._postponed: list[Key] = []
        self._changed: deque[_Node] = deque()  # their readers have yet to be looked at
        self._to_update: deque[_Node] = deque()
        self._unread: deque[_Node] = deque()

    def __len__(self) -> int:
        return len(self._nodes)

    def clear(self) -> None:
        """Frees all answers now. They refer to each other, and a full collection is rare."""
        for node in self._nodes.values():
            node.readers.clear()
        self._nodes.clear()
        self._changed.clear()

    @property
    def is_working(self) -> bool:
        """Whether an answer or a watch is being worked out."""
        return self._reads is not None

    def answer(self, key: Key, is_same: Sameness) -> Any:
        node = self._nodes.get(key)
        if node is None:
            node = self._nodes[key] = _Node(key, is_same)
        if self._reads is not None:
            self._reads[node] = None
        if self._should_stop and self._should_stop():
            raise _Interruption
        if node.era != self._era:
            self._update(node)
        if type(node.value) is _Failure:
            raise node.value.again()
        return node.value

    def attempt(self, work: Callable[[], object], should_stop: Callable[[], bool]) -> bool:
        """False if it was stopped. The answers that it had finished are there for the next try.

        The work is dropped wherever it asks for an answer, so it must have no other effect.
        """
        self._should_stop = should_stop
        try:
            work()
        except _Interruption:
            return False
        finally:
            self._should_stop = None
        return True

    def note_input(self, key: Key) -> bool:
        if self._reads is None:
            return False
        node = self._nodes.get(key)
        if node is None:
            node = self._nodes[key] = _Node(key, None)
        self._reads[node] = None
        return True

    def change_input(self, key: Key) -> None:
        node = self._nodes.get(key)
        if node is None:
            return
        if self._reads is not None:
            # What is being worked out must not see an answer change under it.
            self._postponed.append(key)
            return
        self._revision += 1
        node.changed_at = self._revision
        self._changed.append(node)
        if self._was_interrupted or not self._doubt_readers(node):
            self._era += 1
            self._was_interrupted = False

    def _doubt_readers(self, changed: _Node) -> bool:
        """False if there are too many. The readers of a doubted node are doubted already."""
        reached = [changed]
        for node in reached:
            for reader in node.readers:
                if reader.era == self._era:
                    reader.era = _NEVER
                    reached.append(reader)
                    if len(reached) > MOST_DOUBTED_ONE_BY_ONE:
                        return False
        return True

    def watch(self, action: Callable[..., None], *arguments: Hashable) -> None:
        """Runs the action now, unless nothing that it read last time has changed."""
        key = (action, *arguments)
        if key not in self._nodes:
            self._nodes[key] = _Node(key, lambda old, new: True)
        node = self._nodes[key]
        self._watches.add(node)
        self._run_watch(node)

    def step(self) -> bool:
        """Follows a change one edge further. False once every watch is up to date."""
        if self._to_update:
            node = self._to_update.popleft()
            if node in self._watches:
                self._run_watch(node)
            elif node.readers:
                self._update(node)
            else:
                self._forget(node)
        elif self._changed:
            self._to_update.extend(self._changed.popleft().readers)
        elif len(self._unread) > MOST_KEPT_UNREAD:
            self._forget(self._unread.popleft())
        else:
            return False
        return True

    def _run_watch(self, node: _Node) -> None:
        """Raises what the action raises, once."""
        self._update(node)
        outcome = node.value
        node.value = None
        if type(outcome) is _Failure:
            raise outcome.again()

    def _update(self, node: _Node) -> None:
        if node.era == self._era:
            return
        is_outermost = self._reads is None
        if is_outermost:
            self._reads = {}
        try:
            if node.value is _NO_VALUE or self._has_stale_read(node):
                self._work_out(node)
            node.checked_at = self._revision
            node.era = self._era
        except RecursionError:
            # It stays doubted, but a reader that catches this does not.
            self._was_interrupted = True
            raise
        finally:
            if is_outermost:
                self._reads = None
                while self._postponed:
                    self.change_input(self._postponed.pop())

    def _has_stale_read(self, node: _Node) -> bool:
        for read in node.reads:
            if read.is_same and read.era != self._era:
                self._update(read)
            if read.changed_at > node.checked_at:
                return True
        return False

    def _work_out(self, node: _Node) -> None:
        outer = self._reads
        before = node.value
        reads: dict[_Node, None] = {}
        self._reads = reads
        node.value = _NO_VALUE
        try:
            node.value = call(*node.key)
        except RecursionError:
            raise  # it says more about the caller than about this answer
        except Exception as error:
            node.value = _Failure(error)
        finally:
            self._reads = outer
            self._set_reads(node, reads)
        assert node.is_same
        has_failed = isinstance(before, _Failure) or isinstance(node.value, _Failure)
        if before is not _NO_VALUE and not has_failed and node.is_same(before, node.value):
            node.value = before
        else:
            self._note_change(node)

    def _note_change(self, node: _Node) -> None:
        if node.readers and node.changed_at != self._revision:
            self._changed.append(node)
        node.changed_at = self._revision

    def _set_reads(self, node: _Node, reads: dict[_Node, None]) -> None:
        in_order = tuple(reads)
        if in_order == node.reads:
            return
        for read in node.reads:
            if read not in reads:
                read.readers.remove(node)
                if not read.readers:
                    self._unread.append(read)
        before = set(node.reads)
        for read in reads:
            if read not in before:
                read.readers.append(node)
        node.reads = in_order

    def _forget(self, node: _Node) -> None:
        if not node.readers and self._nodes.get(node.key) is node:
            del self._nodes[node.key]
            self._set_reads(node, {})
