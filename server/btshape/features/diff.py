"""What has changed in every class that has state, since its package's base."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.homes import storings
from btshape.analysis.omissions import stored_from_dependencies
from btshape.features.changed_classes import changed_entry, new_entry
from btshape.features.class_diff import (
    ClassDiff,
)
from btshape.features.gone_classes import removed_classes
from btshape.history.failures import CannotCheck, Omission
from btshape.rules.files import FAILURES
from btshape.rules.stored import check_stored_dependencies
from btshape.shapes.tree import Package
from btshape.syntax.source import Source
from btshape.workspace.batch import select
from btshape.workspace.workspace import Workspace


class Diff(NamedTuple):
    classes: list[ClassDiff]
    omissions: list[Omission]


def diff_with_base(workspace: Workspace, packages: list[Package]) -> Diff:
    """Raises CannotCheck."""
    select(workspace, packages)
    diff = Diff([], [])
    for package in packages:
        findings, omissions = workspace.check_package(package)
        for finding in findings:
            if finding.rule in FAILURES:
                raise CannotCheck(finding.message)
        diff.omissions.extend(omissions)
        diff.omissions.extend(_excluded(workspace, package))
        for source in _candidates(workspace, package):
            diff.omissions.extend(_omissions_in(workspace, source))
            for analysis in workspace.project.classes_in(source.path):
                _add_class(diff, analysis, packages)
        diff.classes.extend(removed_classes(workspace, package))
    return diff


def _candidates(workspace: Workspace, package: Package) -> list[Source]:
    baseline = workspace.baseline(package)
    paths = [path for path in workspace.tree.paths_of(package) if path in workspace.selection.paths]
    if paths and baseline.base is None and baseline.release is None:
        raise CannotCheck("There is no commit to compare with. Give a release's shapes.json.")
    wanted = (it for it in paths if not workspace.is_excluded(it) and not workspace.is_ignored(it))
    return [*filter(None, map(workspace.tree.source, wanted))]


def _excluded(workspace: Workspace, package: Package) -> Iterator[Omission]:
    """Those that a release would have."""
    for path in workspace.selection.changed_files():
        is_own = workspace.tree.package_of(path) == package and workspace.classes.is_shipped(path)
        if is_own and workspace.is_excluded(path):
            yield Omission("Left out as excluded: ", os.path.basename(path), ".")


def _omissions_in(workspace: Workspace, source: Source) -> Iterator[Omission]:
    name = os.path.basename(source.path)
    base = workspace.baseline(workspace.tree.package_of(source.path)).base
    if source.unreadable:
        yield Omission("", name, f" cannot be read: {source.unreadable}.", is_failure=True)
    elif source.outline.faults and (base is None or base.differs(source)):
        yield Omission("Part of a class does not parse in ", name, ", and may hide a change.")
    yield from stored_from_dependencies(workspace.project, source.path)
    for finding in check_stored_dependencies(workspace.project, source):
        yield Omission("A dependency's Value that is stored in ", name, f": {finding.message}")


def _add_class(diff: Diff, analysis: ClassAnalysis, packages: list[Package]) -> None:
    record = analysis.baseline.base_record(analysis.found)
    if record and record.shape.has_instances:
        change = changed_entry(analysis, record.shape, packages)
    elif record is None and _may_be_hidden_in_base(analysis):
        after = " were not compared: its file does not parse on the old side."
        diff.omissions.append(Omission("Changes to ", analysis.name, after))
        return
    else:
        change = new_entry(analysis)
    if change is None:
        return
    if not analysis.is_transient or storings(analysis):
        diff.classes.append(change)
    elif record and analysis.classes.is_shipped(analysis.found.path):
        diff.omissions.append(Omission("Left out as transient: ", analysis.name, "."))


def _may_be_hidden_in_base(analysis: ClassAnalysis) -> bool:
    base = analysis.baseline.base
    if base is None:
        return False
    if base.counterpart(analysis.found, analysis.classes):
        return True  # its version does not parse
    before = base.source(analysis.found.path)
    return before is not None and bool(before.unreadable or before.outline.faults)
