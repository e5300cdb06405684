"""What has changed in every class that has state, since its package's base."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.field_changes import FieldChanges, field_changes
from btshape.analysis.held import held_checks
from btshape.analysis.homes import enclosing_fields, holdings, storings
from btshape.analysis.judgements import judged
from btshape.analysis.omissions import stored_from_dependencies
from btshape.analysis.rollback import is_bare, rollback
from btshape.analysis.shipped import change_since
from btshape.chains.comparisons import Differs, NotCompared
from btshape.features.class_diff import (
    ClassDiff,
    HookDiff,
    HookState,
    has_other_ancestors,
    kept_fields,
    new_class,
    redeclared,
)
from btshape.features.gone_classes import removed_classes
from btshape.features.homes import home_notes, homes
from btshape.features.upgrade import standing_findings, upgrade
from btshape.history.failures import CannotCheck, Omission
from btshape.history.shipped import hooks_in
from btshape.rules.files import FAILURES
from btshape.rules.stored import check_stored_dependencies
from btshape.shapes.model import Field, Shape
from btshape.shapes.tree import Package
from btshape.storage.envelopes import gets_envelope
from btshape.syntax.canonical import canonical
from btshape.syntax.members import parse_expression
from btshape.syntax.nodes import ParseError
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
        change = _changed(analysis, record.shape, packages)
    elif record is None and _may_be_hidden_in_base(analysis):
        after = " were not compared: its file does not parse on the old side."
        diff.omissions.append(Omission("Changes to ", analysis.name, after))
        return
    else:
        change = _new(analysis)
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


def _changed(analysis: ClassAnalysis, old: Shape, packages: list[Package]) -> ClassDiff | None:
    shape = analysis.shape
    if analysis.baseline.release is not None and not shape.has_instances:
        return None  # a release does not say which of its classes were abstract
    changes = field_changes(analysis, old, shape)
    hooks = tuple(_hook_diffs(analysis))
    defaults = tuple(pair for pair in kept_fields(changes) if _has_new_default(*pair))
    if analysis.baseline.release is not None:
        defaults = ()  # a release has none
    has_own_change = any(changes.difference) or hooks or defaults or redeclared(changes)
    if _is_same_kind(old, shape) and not has_own_change and not has_other_ancestors(changes):
        if not _holds_changed_dependency(analysis, packages):
            return None
    return ClassDiff(
        analysis.name,
        analysis.found.path,
        old.version,
        shape.version or old.version,
        changes,
        upgrade(analysis, changes, hooks),
        rollback(changes, analysis.lineage, is_bare(analysis)),
        hooks,
        defaults,
        tuple(homes(analysis)),
        tuple(home_notes(analysis)),
        _wrappers(analysis, changes),
    )


def _holds_changed_dependency(holder: ClassAnalysis, packages: list[Package]) -> bool:
    """Such a Value has no entry of its own."""
    if not holder.baseline.package.dependencies:
        return False
    harmed = (check.past for check in held_checks(holder) if check.harms)
    changed = (found for past in harmed for found, old in past.items() if old.change.names)
    for value in map(holder.project.of, changed):
        record = value.baseline.base_record(value.found)
        if value.baseline.package not in packages or record is None or record.shape == value.shape:
            return True
    return False


def _is_same_kind(old: Shape, new: Shape) -> bool:
    return (old.version, old.has_instances, old.missing_ancestor, old.is_whole) == (
        new.version,
        new.has_instances,
        new.missing_ancestor,
        new.is_whole,
    )


def _new(analysis: ClassAnalysis) -> ClassDiff | None:
    path = analysis.found.path
    is_in_releases = analysis.classes.is_shipped(path)
    is_subclass_of_value = analysis.shape.is_value and analysis.shape.ancestors[0] != "Value"
    if not analysis.has_instances or not (analysis.shape.fields or is_subclass_of_value):
        return None
    if analysis.baseline.release is not None and not is_in_releases:
        return None
    diff = new_class(analysis.shape, path)
    # A class that comes back may meet data from before the old side.
    if warnings := [finding.message for finding in standing_findings(analysis)]:
        diff = diff._replace(upgrade=judged(warnings, ()))
    if routes := [*_older_homes(analysis)]:
        doubt = f"Old code lacks the class, and may meet one that is {routes[0]}."
        diff = diff._replace(rollback=judged((), [doubt]))
    return diff._replace(homes=tuple(homes(analysis)), home_notes=tuple(home_notes(analysis)))


def _older_homes(value: ClassAnalysis) -> Iterator[str]:
    """Of a new Value: where a rollback does not take it away."""
    for holding in holdings(value):
        holder = value.project.of(holding.holder)
        record = holder.baseline.base_record(holder.found)
        if record and holding.field in record.shape.fields:
            yield holding.route
    yield from (each.route for each in storings(value) if each.is_writer)


def _has_new_default(old: Field, new: Field) -> bool:
    if old.default == new.default:
        return False
    try:
        one, other = (canonical(parse_expression(it.default or "nil"), {}) for it in (old, new))
    except ParseError:
        return True
    return one != other or None in (old.default, new.default)


def _hook_diffs(analysis: ClassAnalysis) -> Iterator[HookDiff]:
    """A hook that is only written in another way is left out."""
    baseline = analysis.baseline
    hooks = analysis.declaration.hooks
    shipped = hooks_in(baseline.base, analysis.classes, analysis.found, "") if baseline.base else {}
    released = baseline.release.hook_steps[analysis.name] if baseline.release else []
    for step in sorted({*hooks, *shipped, *released}):
        if step not in hooks:
            yield HookDiff(step, HookState.REMOVED, shipped[step].doc if step in shipped else "")
            continue
        doc = analysis.source.doc(hooks[step].span.start)
        change = change_since(analysis, shipped[step]) if step in shipped else None
        if change and not change.shipped.text:
            yield HookDiff(step, HookState.NEW, doc)
        elif change and isinstance(change.comparison, Differs):
            yield HookDiff(step, HookState.CHANGED, doc, str(change.comparison))
        elif change and isinstance(change.comparison, NotCompared):
            yield HookDiff(step, HookState.NOT_COMPARED, doc, change.comparison.reason)
        elif step not in shipped and step not in released and step < analysis.version:
            yield HookDiff(step, HookState.NEW, doc)


def _wrappers(value: ClassAnalysis, changes: FieldChanges) -> tuple[str, ...]:
    if not value.shape.is_value or changes.old.version == value.version:
        return ()
    classes = value.classes
    enveloped = {value.found}
    around = enclosing_fields(classes, value.found, lambda owner: classes.shape(owner).is_value)
    for holder, field, between in around:
        inner = between[0] if between else value.found
        if inner in enveloped and gets_envelope(
            classes, holder, classes.shape(holder).fields[field]
        ):
            enveloped.add(holder)
    return tuple(sorted(each.name for each in enveloped - {value.found}))
