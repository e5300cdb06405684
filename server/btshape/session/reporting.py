"""Keeps what the editor shows equal to what a check would say, through watches on the graph."""

import os
from collections.abc import Callable
from contextlib import suppress
from itertools import chain

from btshape.history.failures import Omission, describe_failure
from btshape.rules.files import FAILURES
from btshape.rules.rule import Finding
from btshape.shapes.tree import Package, is_fetched, is_under
from btshape.tracking.answers import Inputs, tracked
from btshape.workspace.tree import is_source
from btshape.workspace.workspace import Checked, Workspace

Publish = Callable[[str, list[Finding]], None]
_NOTHING = Checked([], [])


class Reporting:
    """`is_needed_soon` tells the closed files that stay parsed after their check."""

    def __init__(
        self, workspace: Workspace, publish: Publish, is_needed_soon: Callable[[str], bool]
    ) -> None:
        self.graph = workspace.graph
        self._workspace = workspace
        self._tree = workspace.tree
        self._publish = publish
        self._is_needed_soon = is_needed_soon
        self._by_file: dict[str, Checked] = {}  # of those that have anything to say
        self._by_package: dict[str, Checked] = {}
        self._package_findings: Inputs[str] = Inputs(self.graph)
        self._outsiders: set[str] = set()  # packages that an open file brings into view
        self._outsider_inputs: Inputs[None] = Inputs(self.graph)
        self.waiting: dict[str, None] = {}  # files that have yet to be watched
        self._failure: Omission | None = None  # of work that concerns no one file
        self._omissions_changed = False

    # ---- What is in view ----

    def note_open_files(self) -> None:
        """Call this when a file is opened or closed."""
        opened = {self._tree.package_of(path).root for path in self._tree.buffers}
        if opened != self._outsiders:
            self._outsiders = opened
            self._outsider_inputs.changed(None)

    @tracked
    def packages(self) -> list[Package]:
        self._outsider_inputs.read(None)
        tree = self._tree
        inside = [package for folder in tree.folders for package in tree.packages_under(folder)]
        return sorted({*inside, *map(tree.package_at, self._outsiders)})

    def _is_in_view(self, path: str) -> bool:
        tree = self._tree
        if tree.is_open(path):
            return True
        if is_fetched(path):
            return False
        package = tree.package_of(path)
        if is_source(path):
            is_member = tree.is_member(path)
        else:
            is_member = path in self._workspace.documents_of(package)
        if not is_member or any(is_under(path, folder) for folder in tree.folders):
            return is_member
        self._outsider_inputs.read(None)
        return package.root in self._outsiders

    # ---- Findings ----

    def _checked(self, path: str) -> Checked:
        if is_source(path):
            self._workspace.selection.watch_fields_of(path)
        own = self._workspace.check(path) if self._is_in_view(path) else _NOTHING
        self._package_findings.read(path)
        of_packages = chain.from_iterable(each.findings for each in self._by_package.values())
        placed_here = [finding for finding in of_packages if finding.source.path == path]
        return own._replace(findings=own.findings + placed_here)

    def check_ahead(self, path: str) -> None:
        """The slow part of `watch_file`, without its effects."""
        with suppress(Exception):  # the watch meets the same failure
            if self._is_in_view(path):
                self._workspace.check(path)

    def findings(self, path: str) -> list[Finding]:
        return self._checked(path).findings

    @property
    def omissions(self) -> list[Omission]:
        parts = (*sorted(self._by_file.items()), *sorted(self._by_package.items()))
        omissions = [omission for _, checked in parts for omission in _omissions_in(checked)]
        return [self._failure, *omissions] if self._failure else omissions

    def take_change_of_omissions(self) -> bool:
        has_changed = self._omissions_changed
        self._omissions_changed = False
        return has_changed

    def note_failure(self, error: Exception) -> None:
        cause = describe_failure(error)
        text = f"Findings may be missing, as btshape failed: {cause}. Restart it, and report this."
        self._failure = Omission(text, "", "", is_failure=True)
        self._omissions_changed = True

    def publish_again(self) -> None:
        for path in {*self._by_file, *self._tree.buffers}:
            self._publish(path, self.findings(path))

    def watch_file(self, path: str) -> None:
        self.waiting.pop(path, None)
        self.graph.watch(self._report_file, path)

    def _report_file(self, path: str) -> None:
        before = self._by_file.pop(path, _NOTHING)
        checked = self._checked(path)
        if checked != _NOTHING:
            self._by_file[path] = checked
        self._omissions_changed |= _omissions_in(checked) != _omissions_in(before)
        is_open = self._tree.is_open(path)
        if is_open or checked.findings or before.findings:
            self._publish(path, checked.findings)
        if not is_open and not self._is_needed_soon(path) and (source := self._tree.source(path)):
            source.forget_bodies()

    def watch_package(self, root: str) -> None:
        self.graph.watch(self._report_package, root)

    def _report_package(self, root: str) -> None:
        package = self._tree.package_at(root)
        checked = _NOTHING
        if package in self.packages():
            checked = self._workspace.check_package(package)
            self.waiting |= dict.fromkeys(self._workspace.documents_of(package))
        before = self._by_package.pop(root, _NOTHING)
        self._by_package[root] = checked
        self._omissions_changed |= _omissions_in(checked) != _omissions_in(before)
        for finding in (*before.findings, *checked.findings):
            self._package_findings.changed(finding.source.path)
            self.waiting[finding.source.path] = None


def _omissions_in(checked: Checked) -> list[Omission]:
    """With the files that could not be checked at all."""
    omissions = [*checked.omissions]
    for finding in checked.findings:
        if finding.rule not in FAILURES:
            continue
        if is_source(finding.source.path):
            after = f" could not be checked; see `{finding.rule.code}` there."
            omissions.append(Omission("", os.path.basename(finding.source.path), after, True))
        else:
            omissions.append(Omission(finding.message, "", "", is_failure=True))
    return omissions
