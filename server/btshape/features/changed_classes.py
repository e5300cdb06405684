"""The entry of a diff for a class that the project has now."""

from collections.abc import Iterator
from operator import attrgetter

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.field_changes import FieldChanges, field_changes
from btshape.analysis.held import held_checks
from btshape.analysis.homes import enclosing_fields, holdings, storings
from btshape.analysis.judgements import judged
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
from btshape.features.homes import home_notes, homes
from btshape.features.standing import standing_findings
from btshape.features.upgrade import upgrade
from btshape.history.shipped import hooks_in
from btshape.shapes.model import Field, Shape
from btshape.shapes.tree import Package
from btshape.storage.envelopes import gets_envelope
from btshape.syntax.canonical import canonical
from btshape.syntax.members import parse_expression
from btshape.syntax.nodes import ParseError


def changed_entry(analysis: ClassAnalysis, old: Shape, packages: list[Package]) -> ClassDiff | None:
    shape = analysis.shape
    if analysis.baseline.release is not None and not shape.has_instances:
        return None  # a release does not say which of its classes were abstract
    changes = field_changes(analysis, old, shape)
    hooks = tuple(_hook_diffs(analysis))
    defaults = tuple(pair for pair in kept_fields(changes) if _has_new_default(*pair))
    if analysis.baseline.release is not None:
        defaults = ()  # a release has none
    has_other_fields = any(changes.difference) or defaults or redeclared(changes)
    is_other_class = has_other_ancestors(changes) or not _is_same_kind(old, shape)
    has_changed = hooks or has_other_fields or is_other_class
    if not has_changed and not _holds_changed_dependency(analysis, packages):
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
    kind = attrgetter("version", "has_instances", "missing_ancestor", "is_whole")
    return bool(kind(old) == kind(new))


def new_entry(analysis: ClassAnalysis) -> ClassDiff | None:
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
        declared = classes.shape(holder).fields[field]
        if inner in enveloped and gets_envelope(classes, holder, declared):
            enveloped.add(holder)
    return tuple(sorted(each.name for each in enveloped - {value.found}))
