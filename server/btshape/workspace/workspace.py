"""The packages that are open, their histories, and the one check that both front ends call."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from typing import NamedTuple

from btshape.analysis.classes import ProjectAnalysis
from btshape.history.git import CannotCheck, Repository, top_of_repository
from btshape.history.lock import LockError, parse_lock
from btshape.history.records import GitHistory, History
from btshape.history.release import read_release
from btshape.history.revision import Blobs
from btshape.history.saves import Saves
from btshape.rules.catalog import check_class
from btshape.rules.files import check_syntax, unreadable
from btshape.rules.references import check_fences, check_references, check_surface
from btshape.rules.removed import check_removed
from btshape.rules.rule import Finding
from btshape.shapes.classes import classes_in
from btshape.shapes.tree import LOCK, MANIFEST, Package, is_fetched, is_under
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source
from btshape.workspace.files import Disk
from btshape.workspace.settings import Settings, SettingsError, matches, parse_settings
from btshape.workspace.tree import WorkingTree, is_source


class Depth(Enum):
    """How much of a source file is examined. Each includes those before it."""

    REFERENCES = auto()
    SHAPES = auto()
    BODIES = auto()


class Setup(NamedTuple):
    """What is read once for each package."""

    settings: Settings
    history: History
    problems: list[Finding]


class Workspace:
    """`against` is a ref or a release's shapes.json, and overrides the base in the settings."""

    def __init__(
        self, folders: Iterable[str], against: str | None = None, disk: Disk | None = None
    ) -> None:
        self.tree = WorkingTree(disk or Disk(), folders)
        self.against = against
        self.saves: Saves | None = None
        self.repositories: dict[str, Blobs] = {}
        self.git: dict[str, GitHistory | None] = {}
        self.setups: dict[str, Setup] = {}
        self.project = ProjectAnalysis(self.tree, self.history_of)

    def invalidate(self) -> None:
        self.project.release()
        self.project = ProjectAnalysis(self.tree, self.history_of)

    @contextmanager
    def supposing(self, source: Source) -> Iterator[None]:
        """Puts other text in a buffer's place for a moment."""
        project, actual = self.project, self.tree.buffers.get(source.path)
        self.tree.set_buffer(source.path, source)
        self.invalidate()
        try:
            yield
        finally:
            self.tree.set_buffer(source.path, actual)
            self.project.release()
            self.project = project

    def close(self) -> None:
        for blobs in self.repositories.values():
            blobs.repository.close()

    def history_of(self, path: str) -> History:
        return self.setup(self.tree.package_of(path)).history

    def setup(self, package: Package) -> Setup:
        if package.root not in self.setups:
            self.setups[package.root] = self._set_up(package)
        return self.setups[package.root]

    def _set_up(self, package: Package) -> Setup:
        settings, problems = Settings(), []
        manifest = self.tree.on_disk(os.path.join(package.root, MANIFEST))
        try:
            if manifest and manifest.unreadable:
                raise SettingsError(manifest.unreadable)
            settings = parse_settings(manifest.text if manifest else "")
        except SettingsError as error:
            problems += [unreadable(manifest, str(error))] if manifest else []
        fetched = is_fetched(package.root)
        git = None if fetched or not package.root else self._git_at(top_of_repository(package.root))
        history = History(package, git, git.head if git else None, saves=self.saves)
        if lock := self.tree.on_disk(os.path.join(package.root, LOCK)):
            try:
                if lock.unreadable:
                    raise LockError(lock.unreadable, 0)
                history.lock = parse_lock(lock.text)
            except LockError as error:
                start = lock.lines.starts[error.line]
                problems.append(
                    unreadable(lock, str(error), Span(start, lock.lines.end_of_line(start)))
                )
        against = self.against or settings.base
        if against and against.endswith(".json") and not self.against:
            against = os.path.join(package.root, against)
        try:
            if against and not fetched:
                self._compare_with(history, against)
        except CannotCheck as error:
            # A dependency in another repository need not have the branch.
            if self.against and not self._is_elsewhere(package):
                raise
            problems += [unreadable(manifest, str(error))] if manifest and not self.against else []
        return Setup(settings, history, problems)

    def _is_elsewhere(self, package: Package) -> bool:
        return top_of_repository(package.root) not in map(top_of_repository, self.tree.folders)

    def _compare_with(self, history: History, against: str) -> None:
        if against.endswith(".json"):
            history.base, history.release = None, read_release(against)
        elif history.git:
            history.tip, history.base = history.git.fork(against)
        else:
            raise CannotCheck(
                f"`{against}` cannot be compared with: {self.why_no_git(history.package)}."
            )

    def why_no_git(self, package: Package) -> str:
        blobs = self.repositories.get(top_of_repository(package.root) or "")
        if blobs is None:
            return "this is not a git repository"
        return blobs.repository.trouble or "the repository has no commits"

    def _git_at(self, top: str | None) -> GitHistory | None:
        if top is None:
            return None
        if top not in self.git:
            blobs = self.repositories.setdefault(top, Blobs(Repository(top), self.tree))
            head = blobs.repository.commit("HEAD")
            self.git[top] = GitHistory(blobs, head) if head else None
        return self.git[top]

    def is_excluded(self, path: str) -> bool:
        package = self.tree.package_of(path)
        return matches(path, package.root, self.setup(package).settings.exclude)

    def documents_of(self, package: Package) -> list[str]:
        """The Markdown files and the surfaces."""
        surfaces = self.setup(package).settings.surfaces
        others = self.tree.listing(package.root).others
        return sorted(
            path for path in others if path.endswith(".md") or matches(path, package.root, surfaces)
        )

    def check(self, path: str, depth: Depth = Depth.BODIES) -> list[Finding]:
        """The findings in one file."""
        source = self.tree.source(path)
        if source is None or self.is_excluded(path):
            return []
        package = self.tree.package_of(path)
        if is_source(path):
            return self._graded(self._check_source(source, depth), package)
        return self._graded(self._check_document(source, package), package)

    def check_package(self, package: Package) -> list[Finding]:
        """The findings that belong to no one source file."""
        settings, history, problems = self.setup(package)
        # Elsewhere, a folder that cannot be read is more likely someone else's than source.
        closed = [
            unreadable(Source(folder, ""), cause)
            for folder, cause in self.tree.listing(package.root).closed.items()
            if is_under(folder, os.path.join(package.root, "src"))
        ]
        removals = closed or check_removed(self.project, history, settings.removed)
        return self._graded(
            [*problems, *(each for each in removals if not self.is_excluded(each.source.path))],
            package,
        )

    def _check_source(self, source: Source, depth: Depth) -> Iterator[Finding]:
        if depth is not Depth.REFERENCES:
            faults = source.faults if depth is Depth.BODIES else source.outline.faults
            yield from check_syntax(source, faults)
            for found in classes_in(source):
                yield from check_class(self.project.of(found))
        yield from check_references(self.project, source)

    def _check_document(self, document: Source, package: Package) -> Iterator[Finding]:
        found = list(check_fences(self.project, document)) if document.path.endswith(".md") else []
        yield from found
        if matches(document.path, package.root, self.setup(package).settings.surfaces):
            yield from check_syntax(document, [])
            places = {finding.span for finding in found}
            mentions = check_surface(self.project, document, self.tree.sources_of(package))
            yield from (each for each in mentions if each.span not in places)

    def _graded(self, findings: Iterable[Finding], package: Package) -> list[Finding]:
        chosen = self.setup(package).settings.severity
        graded = (
            each._replace(severity=chosen.get(each.rule.code, each.severity)) for each in findings
        )
        return sorted(
            (each for each in graded if each.severity != "off"), key=lambda each: each.span
        )
