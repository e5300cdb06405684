"""Checks everything under some paths at once."""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from btshape.rules.removed import CLASS_REMOVED
from btshape.rules.rule import Finding
from btshape.shapes.tree import Package, is_under
from btshape.workspace.survey import Job, Survey
from btshape.workspace.workspace import Depth, Workspace


class Report(NamedTuple):
    findings: list[Finding]
    packages: list[Package]
    paths: list[str]  # of the files that were examined
    file_count: int


def check_paths(
    workspace: Workspace,
    paths: list[str],
    everything: bool = False,
    progress: Callable[[list[Job]], Iterable[Job]] = iter,
) -> Report:
    """The paths are absolute. With `everything`, the bodies of unchanged files are parsed too."""
    tree = workspace.tree
    found = (
        tree.packages_under(path) if os.path.isdir(path) else [tree.package_of(path)]
        for path in paths
    )
    packages = [*dict.fromkeys(package for each in found for package in each)]
    folders = tuple(os.path.join(path, "") for path in paths)

    def is_wanted(path: str) -> bool:
        return path.startswith(folders) or path in paths

    survey = Survey(workspace, packages, everything)
    for _ in survey.steps():
        pass
    # A file that is asked for by name is parsed in full, even where the compiler would skip it.
    jobs = [Job(path, Depth.BODIES) for path in paths if os.path.isfile(path)]
    jobs += [job for job in survey.jobs if job.path.startswith(folders) and job.path not in paths]
    findings = []
    workspace.project.changed, workspace.project.notable = survey.changed, survey.notable
    for path, depth in progress(jobs):
        findings += workspace.check(path, depth)
        if depth is not Depth.REFERENCES and (source := tree.source(path)):
            source.forget_bodies()
    for package in packages:
        is_whole = any(is_under(os.path.join(package.root, "src"), path) for path in paths)
        for finding in workspace.check_package(package):
            if finding.rule is not CLASS_REMOVED or is_whole or is_wanted(finding.source.path):
                findings.append(finding)
    findings.sort(key=lambda finding: (finding.source.path, finding.span))
    count = sum(sum(map(is_wanted, tree.listing(package.root).sources)) for package in packages)
    return Report(findings, packages, [job.path for job in jobs], count)
