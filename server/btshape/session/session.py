"""A workspace in an editor: its buffers and saves, and the work that keeps findings current.

The caller gives time to `step` whenever it has some.
"""

import os
import time
from collections.abc import Callable, Iterable, Iterator

from btshape.history.git import top_of_repository
from btshape.history.saves import Saves
from btshape.rules.rule import Finding
from btshape.session.saving import Saving
from btshape.session.watching import changed_files
from btshape.shapes.classes import classes_in
from btshape.shapes.family import heirs
from btshape.shapes.tree import LOCK, MANIFEST, Package, is_fetched, is_under
from btshape.syntax.limits import size_limit
from btshape.syntax.source import Source, too_large
from btshape.workspace.dependents import dependents, outward_face
from btshape.workspace.survey import Survey
from btshape.workspace.tree import is_source
from btshape.workspace.workspace import Depth, Workspace

_POLL_INTERVAL = 0.5
_FILES_POLLED_A_SECOND = 2500
_MOST_CHANGES_FOLLOWED = 30
_DONE = object()


class Session:
    def __init__(
        self,
        folders: Iterable[str],
        publish: Callable[[str, list[Finding]], None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.workspace = Workspace(folders)
        self.tree = self.workspace.tree
        self.saves = self.workspace.saves = Saves(self.tree)
        self.saving = Saving(self.workspace, self.saves, self._after_save)
        self.publish, self.clock = publish, clock
        self.is_indexing = True
        self._edited: dict[str, None] = {}
        self._faces: dict[str, tuple[object, Source]] = {}
        self._followed: dict[str, tuple[set[str], set[str]]] = {}
        self._queue: dict[str, None] = {}
        self._tasks: dict[str, Iterator[object]] = {"survey": self._survey()}
        self._with_findings: set[str] = set()
        self._package_findings: dict[str, list[Finding]] = {}
        self._branches: dict[str, str | None] = {}
        self._next_poll = clock() + _POLL_INTERVAL

    # ---- What the editor reports ----

    def open(self, path: str, text: str) -> None:
        is_new_package = self.tree.package_of(path).root not in self.tree.listings
        self._take_outside_changes([path] if self._is_stale(path) else [])
        before = self.tree.on_disk(path) or Source(path, "")
        self.change(path, text)
        if is_source(path):
            self._faces[path] = (
                None if before.text != text else outward_face(self.tree.buffers[path]),
                before,
            )
            self.saves.replace(path, self.tree.buffers[path])
            self._tasks[f"family {path}"] = self._prepare_family(path)
        if is_new_package and not self.is_indexing:
            self.resurvey()

    def change(self, path: str, text: str) -> None:
        before = self.tree.source(path) or Source(path, "")
        if len(text) > size_limit(path):
            before = too_large(path)
        elif before.text != text or before.unreadable:
            before = before.edited(text) if is_source(path) else Source(path, text)
        self.tree.set_buffer(path, before)
        self.workspace.invalidate()
        self._edited[path] = None

    def will_save(self, path: str, manual: bool) -> None:
        self.saving.announce(path, manual)

    def saved(self, path: str) -> None:
        if is_source(path) and self.tree.is_open(path):
            self.saving.saved(path, self.clock())
        else:
            self._take_outside_changes([path])

    def close(self, path: str) -> None:
        self.saving.close(path)
        buffer = self.tree.buffers.get(path)
        self.tree.set_buffer(path, None)
        self._faces.pop(path, None)
        self.workspace.invalidate()
        self._edited[path] = None
        self._follow(path, buffer)

    def set_folders(self, folders: Iterable[str]) -> None:
        self.tree.folders = list(folders)
        self.tree.forget_packages()
        self.resurvey()

    def poll_soon(self) -> None:
        self._next_poll = 0

    def resurvey(self) -> None:
        self.workspace.setups.clear()
        self.workspace.invalidate()
        self._tasks["survey"] = self._survey()
        self._queue = dict.fromkeys(self.tree.buffers) | self._queue

    # ---- Findings ----

    @property
    def file_count(self) -> int:
        return sum(len(listing.sources) for listing in self.tree.listings.values())

    def findings(self, path: str, depth: Depth = Depth.SHAPES) -> list[Finding]:
        source = self.tree.source(path)
        if source is None or not self._is_in_view(path):
            return self._from_packages(path)
        is_open, base = self.tree.is_open(path), self.workspace.history_of(path).base
        in_full = is_open or base is None or base.differs(source)
        found = self.workspace.check(path, Depth.BODIES if in_full else depth)
        if not is_open and (in_full or self.is_indexing):
            source.forget_bodies()
        return found + self._from_packages(path)

    def _is_in_view(self, path: str) -> bool:
        root = self.tree.package_of(path).root
        near_open = any(self.tree.package_of(each).root == root for each in self.tree.buffers)
        fetched = is_fetched(path) and not self.tree.is_open(path)
        return not fetched and (
            near_open or any(is_under(path, each) for each in self.tree.folders)
        )

    def _from_packages(self, path: str) -> list[Finding]:
        return [
            each
            for found in self._package_findings.values()
            for each in found
            if each.source.path == path
        ]

    def _report(self, path: str, depth: Depth = Depth.SHAPES) -> None:
        found = self.findings(path, depth)
        if found or path in self._with_findings or self.tree.is_open(path):
            self.publish(path, found)
        (self._with_findings.add if found else self._with_findings.discard)(path)

    def flush(self) -> None:
        """Reports on the files that were just edited."""
        while self._edited:
            path, _ = self._edited.popitem()
            self._follow_git(top_of_repository(self.tree.package_of(path).root))
            self._queue.pop(path, None)
            self._report(path)
            if path in self._faces and (source := self.tree.buffers.get(path)):
                (old_face, before), face = self._faces[path], outward_face(source)
                self._faces[path] = (face, source)
                if face != old_face:
                    self._follow(path, before)

    def step(self) -> float:
        """Does a little background work. Answers how long there is nothing more to do."""
        now = self.clock()
        self.saving.settle_autosaves(now)
        if now >= self._next_poll and "poll" not in self._tasks:
            self._tasks["poll"] = self._poll()
        if self._queue:
            path = next(iter(self._queue))
            del self._queue[path]
            self._report(path)
        elif self._tasks:
            name, task = next(reversed(self._tasks.items()))
            if next(task, _DONE) is _DONE and self._tasks.get(name) is task:
                del self._tasks[name]
        else:
            return max(self._next_poll - now, 0.01)
        return 0

    # ---- Background work ----

    def packages(self) -> list[Package]:
        found = [
            package for folder in self.tree.folders for package in self.tree.packages_under(folder)
        ]
        return [*dict.fromkeys([*map(self.tree.package_of, self.tree.buffers), *found])]

    def _survey(self) -> Iterator[None]:
        self.is_indexing = True
        try:
            for folder in self.tree.folders:
                root = self.tree.package_of(os.path.join(folder, MANIFEST)).root
                yield from () if root in self.tree.listings else self.tree.list_afresh(root)
            packages = self.packages()
            survey = Survey(self.workspace, packages)
            yield from survey.steps()
            self.workspace.invalidate()
            for root in self._package_findings.keys() - {package.root for package in packages}:
                del self._package_findings[root]
            again = dict.fromkeys([*self.tree.buffers, *self._with_findings], Depth.SHAPES)
            for path, depth in [
                *again.items(),
                *(job for job in survey.jobs if job.path not in again),
            ]:
                self._report(path, depth)
                yield
            for package in packages:
                self._check_package(package)
                yield
        finally:
            self.is_indexing = False

    def _check_package(self, package: Package) -> None:
        before = self._package_findings.get(package.root, [])
        found = self._package_findings[package.root] = self.workspace.check_package(package)
        self._queue |= dict.fromkeys(each.source.path for each in (*before, *found))

    def _prepare_family(self, path: str) -> Iterator[None]:
        """Parses the descendants ahead of the first edit that concerns them."""
        source = self.tree.source(path)
        for heir in heirs(self.tree, set(source.headers.names if source else ())):
            for found in classes_in(heir):
                self.workspace.history_of(heir.path).records(found, self.workspace.project.classes)
            yield

    def _follow(self, path: str, before: Source | None) -> None:
        """Checks the files that depend on this one again."""
        versions = [each for each in (before, self.tree.source(path)) if each and is_source(path)]
        names, parents = self._followed.setdefault(path, (set(), set()))
        names.update(name for each in versions for name in each.headers.names)
        parents.update(name for each in versions for name in each.headers.superclasses)
        renamed = len({each.headers.names for each in versions}) != 1 or len(versions) < 2

        def task() -> Iterator[None]:
            seen = {path}
            for other in (
                dependents(self.workspace, path, set(names), set(parents)) if names else ()
            ):
                if other not in seen:
                    seen.add(other)
                    self._report(other)
                    yield
            del self._followed[path]

        if renamed and versions:
            package = self.tree.package_of(path)
            self._tasks.setdefault(
                f"package {package.root}", iter(lambda: self._check_package(package), None)
            )
        self._tasks.pop(f"follow {path}", None)
        if self.is_indexing:
            self._tasks = {f"follow {path}": task(), **self._tasks}
        else:
            self._tasks[f"follow {path}"] = task()

    def _after_save(self, path: str, before: Source | None) -> None:
        self._edited[path] = None
        if before is None or outward_face(before) != outward_face(self.saves.open_files[path]):
            self._follow(path, before)

    def _is_stale(self, path: str) -> bool:
        return (
            path in self.tree.stamps
            and os.path.isabs(path)
            and self.tree.disk.stamp(path) != self.tree.stamps[path]
        )

    def _poll(self) -> Iterator[None]:
        listed = sum(len(listing.others) for listing in self.tree.listings.values())
        pause = _POLL_INTERVAL + (len(self.tree.stamps) + listed / 2) / _FILES_POLLED_A_SECOND
        self._next_poll = self.clock() + pause
        paths, has_new_layout = yield from changed_files(self.workspace)
        self._take_outside_changes(paths)
        tops = {top_of_repository(root) for root in self.workspace.setups}
        if has_new_layout or not tops - {None} <= self.workspace.git.keys():
            self.resurvey()
        for top in list(self.workspace.git):
            self._follow_git(top)
        self._retry_bases()

    def _retry_bases(self) -> None:
        for root, setup in list(self.workspace.setups.items()):
            git, base = setup.history.git, setup.settings.base
            if git and base and not setup.history.tip and git.blobs.repository.tip_of(base):
                del self.workspace.setups[root]
                if self.workspace.setup(setup.history.package).history.tip:
                    self.resurvey()

    def _take_outside_changes(self, paths: list[str]) -> None:
        is_setup = any(os.path.basename(path) in (MANIFEST, LOCK) for path in paths)
        is_many = len(paths) > _MOST_CHANGES_FOLLOWED
        for path in paths:
            before = self.tree.on_disk(path) if path in self.tree.stamps else None
            self.saving.changed_outside(path, remember=bool(before) and not is_many)
            if not is_many:
                self._queue[path] = None
                self._follow(path, before)
        if paths:
            self.saves.refresh()
            self.workspace.invalidate()
        if any(os.path.basename(path) == MANIFEST for path in paths):
            self.tree.forget_packages()
            self.workspace.git.clear()
        if is_setup or is_many:
            self.resurvey()

    def _follow_git(self, top: str | None) -> None:
        """Takes up a commit, a checkout or a moved base."""
        if top is None or top not in self.workspace.git:
            return
        before, repository = self.workspace.git[top], self.workspace.repositories[top].repository
        if top not in self._branches:
            self._branches[top] = repository.branch()
        if not (before.has_moved() if before else repository.commit("HEAD")):
            return
        head, branch = repository.commit("HEAD"), repository.branch()
        del self.workspace.git[top]
        same_line = (
            before
            and head
            and branch == self._branches[top]
            and before.commit.id in (head.id, *head.parents)
        )
        self._branches[top] = branch
        self.saving.head_moved(top, is_checkout=not same_line)
        self.poll_soon()
        self.resurvey()
