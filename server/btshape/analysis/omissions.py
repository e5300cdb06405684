"""What a check could not compare, with the cause and the remedy."""

import os
from collections.abc import Iterator

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.homes import storings, untyped_calls
from btshape.analysis.project import ProjectAnalysis
from btshape.analysis.shipped import uncompared_hooks
from btshape.analysis.stored import (
    is_harmed_in_storage,
    is_stored_in,
    sites_of,
    stored_checks,
    unknown_readers,
)
from btshape.analysis.value_changes import has_changed
from btshape.analysis.verdicts import VerdictState, verdicts
from btshape.history.baseline import Baseline
from btshape.history.blobs import MissingBlob
from btshape.history.failures import Omission
from btshape.history.records import Origin, Record
from btshape.history.snapshot import Snapshot
from btshape.inference.holders import strays
from btshape.inference.program import is_test_file
from btshape.shapes.model import Shape
from btshape.shapes.tree import LOCK, Package, is_fetched, reachable_packages

_FETCH = "Run `beamtalk build` to fetch it."
_SHOW_SAYS_WHY = " (`btshape show CLASS` says why)."


def class_omissions(analysis: ClassAnalysis) -> Iterator[Omission]:
    yield from change_omissions(analysis)
    if analysis.is_transient:
        return
    yield from analysis.baseline.omissions(analysis.found)
    if any(each.state is VerdictState.NOT_CHECKED for each in verdicts(analysis)):
        yield Omission("Chains not checked in full: ", analysis.name, _SHOW_SAYS_WHY)
    yield from uncompared_hooks(analysis)


def change_omissions(analysis: ClassAnalysis) -> Iterator[Omission]:
    """Those that concern the class's latest change, rather than its past."""
    yield from _untyped_stores(analysis)
    if analysis.is_transient:
        return
    shape = analysis.shape
    for record in _latest(analysis.baseline.records(analysis.found)):
        if record.shape.has_instances and record.shape != shape:
            if reason := _why_not_compared(record.shape, shape):
                yield Omission("Not every field of ", analysis.name, f" was compared: {reason}")


def _untyped_stores(value: ClassAnalysis) -> Iterator[Omission]:
    if not has_changed(value) or is_test_file(value.classes, value.found.path):
        return
    if not value.is_transient and strays(value.classes, value.found):
        after = " is not known, as it is given to a receiver that could not be typed"
        yield Omission("All that holds ", value.name, after + _SHOW_SAYS_WHY)
    if not storings(value):
        writes, partly_known, reads = untyped_calls(value)
        base = value.baseline.base
        then = base.classes.same_as(value.found) if base and reads else None
        if base and then and is_stored_in(base, then, []):
            yield Omission("Readers not checked in full: ", value.name, _SHOW_SAYS_WHY)
        if writes or partly_known:
            after = " is stored is not known: not every `serialize:` call could be typed"
            yield Omission("Whether ", value.name, f"{after} (`btshape show CLASS` says which).")
        return
    checks = [each for each in stored_checks(value) if each.is_certain and not each.failures]
    if checks and (unknown_readers(value) or any(each.gap for each in checks)):
        yield Omission("Readers not checked in full: ", value.name, _SHOW_SAYS_WHY)


def stored_from_dependencies(project: ProjectAnalysis, path: str) -> Iterator[Omission]:
    """The warning is in the Value's own package, which a check of this one leaves out."""
    package = project.index.package_of(path)
    for other in project.candidates.files_of_values_in(path):
        for value in project.classes_in(other):
            if value.baseline.package == package or not is_harmed_in_storage(value):
                continue
            if any(site.body.path == path for site in sites_of(value)):
                after = " is stored here and has changed: see its package for the warning."
                yield Omission("The dependency's ", value.name, after)


def _latest(records: list[Record]) -> list[Record]:
    """The lasting records that the present shape is compared with, rather than chained from."""
    lasting = [
        each for each in records if not each.is_from_editor and each.origin is not Origin.LOG
    ]
    newest = max((each.version for each in lasting), default=0)
    return [each for each in lasting if each.version == newest]


def _why_not_compared(before: Shape, now: Shape) -> str | None:
    if not now.has_instances:
        return "it has become abstract, `native:` or a TestCase, so no hook reaches old instances."
    if now.missing_ancestor and now.missing_ancestor != before.missing_ancestor:
        return (
            f"its ancestor `{now.missing_ancestor}` cannot be found, or has a namesake. "
            "Fetch the dependencies, or correct the name."
        )
    if before.missing_ancestor and before.missing_ancestor != now.missing_ancestor:
        return f"its ancestor `{before.missing_ancestor}` is not known as it was."
    if now.version is None or not now.is_whole:
        return "part of it or of an ancestor does not parse."
    if not before.is_whole:
        return "part of it or of an ancestor did not parse before."
    return None


def package_omissions(
    project: ProjectAnalysis, baseline: Baseline, left_out: list[str]
) -> Iterator[Omission]:
    package = baseline.package
    if left_out:
        after = (
            " lies outside the sparse checkout of a partial clone, and was not read. "
            "Run `git sparse-checkout disable`."
        )
        yield Omission("Part of ", package.name or os.path.basename(package.root), after)
    for dependency in reachable_packages(project.index, [package])[1:]:
        yield from _dependency_omissions(project, baseline, dependency)
    if baseline.base:
        yield from _unreadable_in(project, baseline.base, package)
        yield from _removed_packages(project, baseline.base, package)


def _dependency_omissions(
    project: ProjectAnalysis, baseline: Baseline, dependency: Package
) -> Iterator[Omission]:
    name = dependency.name or os.path.basename(dependency.root)
    if not dependency.name:
        remedy = _FETCH if is_fetched(dependency.root) else "Check it out, or correct its path."
        after = f" was not compared, as that code is not here. {remedy}"
        yield Omission("What is inherited or held from ", name, after)
        return
    base = baseline.base
    if base is None:
        return
    was_used = reachable_packages(base, [base.same_package(baseline.package)])
    if all(each.root != dependency.root for each in was_used):
        return
    if advice := base.why_not_had(dependency):
        after = f" cannot be had as it was, so its fields were not compared. {advice}"
        yield Omission("The dependency ", name, after)
    elif base.is_behind_its_new_pin(dependency):
        after = f" is not checked out at its new pin, so its changes were not compared. {_FETCH}"
        yield Omission("The dependency ", name, after)
    else:
        yield from _unreadable_in(project, base, dependency)


def _unreadable_in(
    project: ProjectAnalysis, base: Snapshot, package: Package
) -> Iterator[Omission]:
    root = base.same_package(package).root
    for path in project.candidates.changed_files():
        source = base.source(path) if base.package_of(path).root == root else None
        if source and source.unreadable:
            after = f" cannot be read as it was in the base: {source.unreadable.rstrip('.')}."
            yield Omission("", os.path.basename(path), after, isinstance(source, MissingBlob))
        elif source and source.outline.faults and not source.outline.classes:
            after = " had no class that parses in the base, so its changes were not checked."
            yield Omission("", os.path.basename(path), after)


def has_moved(project: ProjectAnalysis, then: Package, folder: str) -> bool:
    """Whether a package of the base is now somewhere else in the folder."""
    others = (each for each in project.index.packages_under(folder) if each.root != then.root)
    return bool(then.name) and any(each.name == then.name for each in others)


def _removed_packages(
    project: ProjectAnalysis, base: Snapshot, package: Package
) -> Iterator[Omission]:
    index = project.index
    for manifest in base.manifests():
        then = base.package_at(os.path.dirname(manifest))
        is_gone = then.root != package.root and index.package_of(manifest) == package
        if not is_gone or index.is_left_out(manifest) or has_moved(project, then, base.top):
            continue
        if base.source(os.path.join(then.root, LOCK)):
            after = " is gone with its lock, so the stored data of its classes was not checked."
            yield Omission("The package ", then.name, after)
