"""Checks everything under some paths at once."""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from btshape.history.failures import Omission
from btshape.rules.files import FAILURES
from btshape.rules.removed import CLASS_REMOVED
from btshape.rules.rule import Finding
from btshape.shapes.tree import Package, is_under, reachable_packages
from btshape.workspace.workspace import Workspace


class Report(NamedTuple):
    findings: list[Finding]
    omissions: list[Omission]
    file_count: int

    @property
    def failed_files(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.rule in FAILURES]

    @property
    def status(self) -> int:
        """2 if something could not be checked, 1 for an error or a warning, and else 0."""
        if self.failed_files or any(omission.is_failure for omission in self.omissions):
            return 2
        return 1 if any(finding.is_loud for finding in self.findings) else 0


def check_paths(
    workspace: Workspace, paths: list[str], progress: Callable[[list[str]], Iterable[str]] = iter
) -> Report:
    """The paths are absolute. Which of them are given changes no finding in any file."""
    tree = workspace.tree
    selection = workspace.selection
    files = {path for path in paths if not os.path.isdir(path)}
    folders = tuple(os.path.join(path, "") for path in paths if path not in files)
    packages = [package for folder in folders for package in tree.packages_under(folder[:-1])]
    packages = [*dict.fromkeys([*packages, *map(tree.package_of, sorted(files))])]

    def is_wanted(path: str) -> bool:
        return path.startswith(folders) or path in files

    for path in files:
        tree.include(path)
    select(workspace, packages)
    sources = {path for package in packages for path in tree.paths_of(package) if is_wanted(path)}
    documents = (path for package in packages for path in workspace.documents_of(package))
    chosen = sources if workspace.all_bodies else sources & selection.paths
    report = Report([], [], len(sources | {path for path in files if path.endswith(".bt")}))
    for path in progress(sorted({*chosen, *files, *filter(is_wanted, documents)})):
        findings, omissions = workspace.check(path)
        report.findings.extend(findings)
        report.omissions.extend(omissions)
        if source := tree.source(path):
            source.forget_bodies()
    for package in packages:
        findings, omissions = workspace.check_package(package)
        is_whole = any(is_under(os.path.join(package.root, "src"), path) for path in paths)
        for finding in findings:
            if finding.rule is not CLASS_REMOVED or is_whole or is_wanted(finding.source.path):
                report.findings.append(finding)
        report.omissions.extend(omissions)
    report.findings.sort(key=lambda finding: (finding.source.path, finding.span))
    return report


def select(workspace: Workspace, packages: list[Package]) -> None:
    """Afterwards, every answer about the packages' classes is complete."""
    for package in _users_of(workspace, packages):
        workspace.tree.read_package(package.root)
    for _ in workspace.selection.scan(packages):
        pass
    for _ in workspace.selection.settle():
        pass


def _users_of(workspace: Workspace, packages: list[Package]) -> list[Package]:
    """The packages of the same repository that may extend, hold or store these packages' classes.

    With their dependencies, where the code that does the storing may be.
    """
    tree = workspace.tree
    used = set(packages)
    heads = {git.head for package in packages if (git := workspace.baseline(package).git)}
    roots = {os.path.dirname(path) for head in heads for path in head.manifests()}
    neighbours = map(tree.package_at, sorted(roots))
    users = [each for each in neighbours if not used.isdisjoint(reachable_packages(tree, [each]))]
    return reachable_packages(tree, users)
