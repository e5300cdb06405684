"""A workspace in an editor: its buffers and saves, and the work that keeps findings current.

The caller gives time to `flush` and `step` whenever it has some.
"""

import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from btshape.history.checkout import Checkout
from btshape.history.git import GitError
from btshape.rules.rule import Finding
from btshape.session.open_families import OpenFamilies
from btshape.session.open_homes import OpenHomes
from btshape.session.reporting import Publish, Reporting
from btshape.session.saving import Saving
from btshape.session.tasks import Tasks
from btshape.session.watching import changed_files
from btshape.shapes.tree import LOCK, Package, reachable_packages
from btshape.syntax.limits import size_limit
from btshape.syntax.source import Source, too_large
from btshape.workspace.tree import is_source
from btshape.workspace.workspace import Workspace

_log = logging.getLogger(__name__)
_POLL_INTERVAL = 0.5
_FILES_POLLED_A_SECOND = 2500
# More files than this at once are a checkout or a generator at work, not somebody's saves.
_MOST_OUTSIDE_SAVES = 30


class Session:
    def __init__(
        self, folders: Iterable[str], publish: Publish, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.workspace = workspace = Workspace(folders, counts_saves=True)
        self.graph = workspace.graph
        self.tree = workspace.tree
        self.selection = workspace.selection
        assert workspace.saves
        self.saving = Saving(workspace, workspace.saves)
        self._families = OpenFamilies(workspace)
        self.reporting = Reporting(workspace, publish, self._families.includes)
        self.clock = clock
        self._edited: dict[str, None] = {}
        self._branches: dict[str, str | None] = {}
        self._polling = Tasks()
        self._scanning = Tasks()
        self._settling = Tasks()
        self._homes = OpenHomes(workspace)
        self._next_poll = clock() + _POLL_INTERVAL
        self._is_scan_settled = False
        self.tree.set_provisional(True)
        self._scanning.start(self._first_listing())

    # ---- What the editor reports ----

    def open(self, path: str, text: str) -> None:
        if self.tree.is_stale(path):
            self._take_outside_changes([path])
        self.change(path, text)
        self.reporting.note_open_files()
        if is_source(path):
            source = self.tree.buffers[path]
            self.saving.open(path)
            # They are then ready for the first edit that concerns them.
            self.selection.select_descendants(source.headers.classes)
            self._read_ahead(self.tree.package_of(path))
            self._homes.ask_for(path)
            self._families.open(path)

    def change(self, path: str, text: str) -> None:
        before = self.tree.source(path)
        if len(text) > size_limit(path):
            source = too_large(path)
        elif before and before.text == text and not before.unreadable:
            source = before
        else:
            source = before.edited(text) if before and is_source(path) else Source(path, text)
        self.tree.set_buffer(path, source)
        if source is not before:
            self.selection.note_change(before)
            self.selection.note_change(source)
        self._edited[path] = None

    def will_save(self, path: str, manual: bool) -> None:
        # A lock that was just written makes a new class a shipped one.
        lock = os.path.join(self.tree.package_of(path).root, LOCK)
        if self.tree.is_stale(lock):
            self._take_outside_changes([lock])
            self.saving.end_silence_of_known_classes()
        self.saving.announce(path, manual)

    def saved(self, path: str) -> None:
        if is_source(path) and self.tree.is_open(path):
            self.saving.saved(path)
            self.selection.note_change(self.tree.on_disk(path))
        else:
            self._take_outside_changes([path])

    def close(self, path: str) -> None:
        self.saving.close(path)
        self.tree.set_buffer(path, None)
        self._families.close(path)
        self.reporting.note_open_files()
        self._edited[path] = None

    def set_folders(self, folders: Iterable[str]) -> None:
        self.tree.set_folders(folders)
        self.poll_soon()

    def poll_soon(self) -> None:
        self._next_poll = 0

    # ---- What it asks ----

    @property
    def is_indexing(self) -> bool:
        return self._scanning.is_running or not self._is_scan_settled

    @property
    def file_count(self) -> int:
        return sum(len(listing.sources) for listing in self.tree.listings.values())

    def findings(self, path: str) -> list[Finding]:
        return self.reporting.findings(path)

    def findings_for_a_save(self, path: str) -> list[Finding]:
        """With what the file's classes do to their holders, and new ones to older descendants."""
        if not is_source(path):
            return self.findings(path)
        below = self.workspace.findings_below_new_classes(path)
        return below + self.findings(path) + self.workspace.findings_on_holders(path)

    # ---- Work ----

    def flush(self) -> None:
        """Reports on the files that were just edited."""
        while self._edited:
            path, _ = self._edited.popitem()
            # After a checkout the editor shows the new text before the next poll.
            checkout = self.workspace.checkouts.by_top.get(self.tree.checkout_of(path) or "")
            if checkout and checkout.position.head:
                self._follow_git(checkout)
            self.reporting.watch_file(path)
            self._families.note_edit(path)

    def step(self, should_stop: Callable[[], bool] = lambda: False) -> float:
        """Does a little background work. Answers how long there is nothing more to do.

        Work that cannot be cut into small steps asks `should_stop` as it goes.
        """
        now = self.clock()
        if now >= self._next_poll and not self._polling.is_running:
            self._polling.start(self._poll())
        try:
            is_busy = self._most_urgent_step(should_stop)
        except BrokenPipeError:
            raise
        except Exception as error:
            _log.exception("Background work failed")
            self.reporting.note_failure(error)
            is_busy = True
        return 0 if is_busy else max(self._next_poll - now, 0.01)

    def _most_urgent_step(self, should_stop: Callable[[], bool]) -> bool:
        if self.graph.step() or self._scanning.step():
            return True
        # After a scan, checking waits for the selection, or most files would be checked twice.
        if self._is_scan_settled and self._watch_next(should_stop):
            return True
        if not self._settling.is_running and not self.selection.is_settled:
            self._settling.start(self.selection.settle())
        if self._settling.step() or self._watch_next(should_stop):
            return True
        self._is_scan_settled = True
        return self._homes.step() or self._polling.step() or self._families.step(should_stop)

    def _watch_next(self, should_stop: Callable[[], bool]) -> bool:
        if selected := self.selection.newly_selected:
            if self.graph.attempt(partial(self.reporting.check_ahead, selected[0]), should_stop):
                self.reporting.watch_file(selected.popleft())
        elif self.reporting.waiting:
            self.reporting.watch_file(next(iter(self.reporting.waiting)))
        else:
            return False
        return True

    def _first_listing(self) -> Iterator[None]:
        for folder in self.tree.folders:
            root = self.tree.package_around(folder).root
            if root not in self.tree.listings:
                yield from self.tree.list_afresh(root)
        self.graph.watch(self._scan_again)

    def _scan_again(self) -> None:
        """A watch on the packages in view and on what each is compared with."""
        packages = self.reporting.packages()
        for package in reachable_packages(self.tree, packages):
            baseline = self.workspace.baseline(package)
            if baseline.base:
                for seen in reachable_packages(self.tree, [package]):
                    baseline.base.holder_of(seen)
        self._is_scan_settled = False
        self._scanning.start(self._scan())

    def _scan(self) -> Iterator[None]:
        packages = self.reporting.packages()
        for package in packages:
            self._read_ahead(package)
        yield from self.selection.scan(packages)
        self.tree.set_provisional(False)
        for package in packages:
            self.reporting.watch_package(package.root)
            yield
        yield from self.tree.gather_words()

    def _read_ahead(self, package: Package) -> None:
        if git := self.workspace.baseline(package).git:
            git.read_ahead()

    # ---- Changes from outside ----

    def _poll(self) -> Iterator[None]:
        listed = sum(len(listing.others) for listing in self.tree.listings.values())
        pause = _POLL_INTERVAL + (len(self.tree.stamps) + listed / 2) / _FILES_POLLED_A_SECOND
        self._next_poll = self.clock() + pause
        paths = yield from changed_files(self.tree)
        self._take_outside_changes(paths)
        self.reporting.note_open_files()
        for checkout in [*self.workspace.checkouts.by_top.values()]:
            self._follow_git(checkout)
        self.saving.end_silence_of_known_classes()

    def _take_outside_changes(self, paths: list[str]) -> None:
        are_saves = len(paths) <= _MOST_OUTSIDE_SAVES
        for path in paths:
            before = self.tree.peek(path) if path in self.tree.stamps else None
            self.saving.changed_outside(path, remember=are_saves and before is not None)
            if are_saves:
                self.selection.note_change(before)
                self.selection.note_change(self.tree.peek(path))
        if not are_saves:
            self._scan_again()

    def _follow_git(self, checkout: Checkout) -> None:
        """Takes up a commit, a checkout, a merge or a fetch."""
        top = checkout.repository.top
        before = checkout.position.head
        if before and top not in self._branches:
            self._branches[top] = _branch_of(checkout)
        checkout.refresh()
        head = checkout.position.head
        if head == before:
            return
        old_branch = self._branches.get(top)
        self._branches[top] = _branch_of(checkout)
        is_next_commit = before is not None and head is not None and before.id in head.parents
        is_checkout = not is_next_commit or self._branches[top] != old_branch
        self.saving.head_moved(top, is_checkout)
        self.poll_soon()


def _branch_of(checkout: Checkout) -> str | None:
    try:
        return checkout.repository.branch()
    except GitError:
        return None  # the checkout's position has the cause
