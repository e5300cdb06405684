"""What is read once for each package: its settings, its lock, and what it is compared with."""

import os
from contextlib import suppress
from typing import NamedTuple

from btshape.analysis.transience import TransientSetting
from btshape.history.baseline import Baseline
from btshape.history.blobs import MissingBlob
from btshape.history.checkout import Checkouts
from btshape.history.failures import CannotCheck, Omission
from btshape.history.git import GitError
from btshape.history.git_history import GitHistory, NamedBase
from btshape.history.lock import Lock, LockError, parse_lock, versions_missing_from
from btshape.history.release import Release, read_release
from btshape.history.saves import Saves
from btshape.history.snapshot import Snapshots
from btshape.rules.files import unreadable
from btshape.rules.rule import Finding
from btshape.shapes.classes import Classes
from btshape.shapes.tree import LOCK, MANIFEST, SETTINGS, Package, is_fetched, is_under
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source
from btshape.tracking.answers import never_same, tracked, tracked_by
from btshape.workspace.settings import (
    Settings,
    SettingsError,
    check_manifest,
    line_of_key,
    parse_settings,
)
from btshape.workspace.tree import WorkingTree


class Setup(NamedTuple):
    settings: Settings
    baseline: Baseline
    problems: list[Finding]
    omissions: list[Omission]


class BaseChoice(NamedTuple):
    """Each is a ref or a release's shapes.json."""

    forced: str | None = None  # overrides the settings
    default: str | None = None  # for a package whose settings name none
    is_exact: bool = False  # the ref itself is the base, and not its merge-base with HEAD


class NoBaseline(Exception):
    """git has nothing to compare with. The argument says why."""


def _problem(source: Source, cause: str, line: int) -> Finding:
    start = source.lines.starts[min(line, len(source.lines.starts) - 1)]
    return unreadable(source, cause, Span(start, source.lines.end_of_line(start)))


class Setups:
    def __init__(
        self,
        tree: WorkingTree,
        classes: Classes,
        checkouts: Checkouts,
        base: BaseChoice,
        saves: Saves | None,
    ) -> None:
        self.graph = tree.graph
        self._tree = tree
        self._classes = classes
        self._checkouts = checkouts
        self._base = base
        self._saves = saves
        self.snapshots = Snapshots(tree, checkouts)

    @tracked_by(never_same)
    def of(self, package: Package) -> Setup:
        """Raises CannotCheck if a base that the caller chose cannot be compared with."""
        problems: list[Finding] = []
        omissions: list[Omission] = []
        settings = self._settings(package, problems)
        lock = self._lock(package, problems)
        git = release = None
        if not is_fetched(package.root):
            try:
                git, release = self._named_base(package, settings)
            except CannotCheck as error:
                self._report_named_base(package, settings, error, problems, omissions)
            has_other_records = lock is not None or release is not None
            git = git or self._head(package, has_other_records, omissions)
        locks = self._committed_locks(package, git, lock, omissions) if git else []
        if git and lock is not None:
            locks = self._lost_versions(package, git, lock) + locks
        baseline = Baseline(package, self._classes, git, release, lock, locks, self._saves)
        return Setup(settings, baseline, problems, omissions)

    @tracked
    def transient_setting(self, package: Package) -> TransientSetting:
        """Apart from the rest of the setup, which every commit renews."""
        return self._settings(package, []).transient

    def _file(self, package: Package, name: str) -> Source | None:
        return self._tree.on_disk(os.path.join(package.root, name))

    def _settings(self, package: Package, problems: list[Finding]) -> Settings:
        if manifest := self._file(package, MANIFEST):
            try:
                check_manifest(manifest)
            except SettingsError as error:
                problems.append(_problem(manifest, str(error), error.line))
        if source := self._file(package, SETTINGS):
            try:
                return parse_settings(source)
            except SettingsError as error:
                problems.append(_problem(source, str(error), error.line))
        return Settings()

    @tracked
    def _parsed_lock(self, source: Source) -> Lock:
        if source.unreadable:
            raise LockError(source.unreadable, 0)
        return parse_lock(source.text)

    def _lock(self, package: Package, problems: list[Finding]) -> Lock | None:
        source = self._file(package, LOCK)
        if source is None:
            return None
        try:
            return self._parsed_lock(source)
        except LockError as error:
            problems.append(_problem(source, str(error), error.line))
            return None

    def _committed_locks(
        self, package: Package, git: GitHistory, current: Lock | None, omissions: list[Omission]
    ) -> list[Lock]:
        locks = []
        for snapshot in (git.base, git.head, *git.merging):
            source = snapshot.source(os.path.join(snapshot.same_package(package).root, LOCK))
            try:
                lock = self._parsed_lock(source) if source else None
            except LockError as error:
                after = f" was left out: {str(error).partition('. Restore')[0].rstrip('.')}."
                is_missing = isinstance(source, MissingBlob)
                omissions.append(
                    Omission("The committed lock of ", package.name, after, is_missing)
                )
                continue
            if lock is not None and lock != current and lock not in locks:
                locks.append(lock)
        return locks

    def _lost_versions(self, package: Package, git: GitHistory, current: Lock) -> list[Lock]:
        """What a revert or a restored file has taken out of the lock, of classes that it has."""
        try:
            sources = git.shrunk_versions_of(os.path.join(package.root, LOCK))
        except GitError:
            return []  # the classes whose earlier shapes are missing are named
        locks = []
        for source in sources:
            with suppress(LockError):
                locks.append(versions_missing_from(current, self._parsed_lock(source)))
        return [lock for lock in locks if lock]

    # ---- git ----

    def _git(self, package: Package, against: str | None) -> GitHistory:
        """Raises NoBaseline and CannotCheck."""
        top = self._tree.checkout_of(os.path.join(package.root, MANIFEST))
        if top is None:
            raise NoBaseline("this is not a git repository")
        git = self._history(top, against)
        is_new = package.root != top and not self._is_committed(package, git)
        if is_new and git.repository.ignored([package.root]):
            raise NoBaseline("the repository around it ignores it; run `git init` in it")
        return git

    @tracked
    def _history(self, top: str, against: str | None) -> GitHistory:
        checkout = self._checkouts.at(top)
        checkout.depend_on_objects()
        if checkout.position.trouble:
            raise GitError(checkout.position.trouble)
        if checkout.position.head is None:
            raise NoBaseline("the repository has no commits")
        named = NamedBase(against, self._base.is_exact) if against else None
        return GitHistory(self.snapshots, checkout, named)

    def _is_committed(self, package: Package, git: GitHistory) -> bool:
        for snapshot in (git.head, git.base, *git.merging):
            root = snapshot.same_package(package).root
            files = self.snapshots.listed(snapshot.top, snapshot.commit).files
            if any(is_under(path, root) for path in files):
                return True
        return False

    def _head(
        self, package: Package, has_other_records: bool, omissions: list[Omission]
    ) -> GitHistory | None:
        before = "No baseline for " if package.name else "No baseline"
        # An editor can still compare with the text that it first saw.
        changes = "changes from before this editor started" if self._saves else "changes"
        try:
            git = self._git(package, None)
            # Classes that were moved here from a committed package are still compared.
            if not has_other_records and not self._is_committed(package, git):
                after = f" (nothing of it is committed), so {changes} were not checked."
                omissions.append(Omission(before, package.name, after))
            return git
        except NoBaseline as absence:
            if not has_other_records:
                after = f" ({absence}), so {changes} were not checked."
                omissions.append(Omission(before, package.name, after))
        except GitError as error:
            if has_other_records:
                before = "No git history for " if package.name else "No git history"
            omissions.append(Omission(before, package.name, f": {error}", not has_other_records))
        return None

    def _named_base(
        self, package: Package, settings: Settings
    ) -> tuple[GitHistory | None, Release | None]:
        """The branch or the release that the caller or the settings name."""
        against = self._base.forced or settings.base or self._base.default
        if not against:
            return None, None
        path = (
            os.path.abspath(against) if self._base.forced else os.path.join(package.root, against)
        )
        is_json = against.endswith(".json")
        # A release is on the disk, even where the sources come from git.
        if is_json and (self._tree.on_disk(path) or os.path.isfile(path)):
            return None, read_release(path)
        try:
            return self._git(package, against), None
        except (NoBaseline, CannotCheck) as error:
            if is_json:
                raise CannotCheck(f"`{against}` is neither a file nor a branch here.") from None
            if isinstance(error, CannotCheck):
                raise
            raise CannotCheck(f"`{against}` cannot be compared with: {error}.") from None

    def _report_named_base(
        self,
        package: Package,
        settings: Settings,
        error: CannotCheck,
        problems: list[Finding],
        omissions: list[Omission],
    ) -> None:
        source = self._file(package, SETTINGS)
        if source and settings.base and not self._base.forced:
            problems.append(_problem(source, str(error), line_of_key(source.text, "base")))
            return
        tops = (self._tree.checkout_of(os.path.join(each, MANIFEST)) for each in self._tree.folders)
        if self._tree.checkout_of(os.path.join(package.root, MANIFEST)) in tops:
            raise error
        wanted = self._base.forced or self._base.default
        after = f" is in a repository without `{wanted}`, so its own HEAD was the base."
        omissions.append(Omission("", package.name or package.root, after))
