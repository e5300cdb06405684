"""Whether a holder's hooks rebuild the old Values in its data, for each record of it."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.conflicts import merged_rivals
from btshape.analysis.eras import CommitEra, Era, contents_of, eras_of, past_of, with_one_shape
from btshape.analysis.homes import (
    Holding,
    enclosing_fields,
    holdings,
    is_migrated_by_itself,
    is_outermost,
)
from btshape.analysis.value_changes import has_changed, recent_records
from btshape.chains.pasts import Harm, Past, Rebuilding, Trouble, changed_in, route
from btshape.history.records import Origin
from btshape.inference.holders import values_in
from btshape.inference.kinds import Kinds, of_meaning
from btshape.shapes.classes import Class
from btshape.shapes.family import files_behind, files_declaring
from btshape.shapes.model import Shape
from btshape.shapes.types import NIL, names_in
from btshape.syntax.nodes import Type
from btshape.tracking.answers import never_same, tracked, tracked_by

EMBEDDED_CODE = "embedded-value-not-migrated"


class HeldCheck(NamedTuple):
    stored: Shape  # the holder's
    contents: Mapping[str, Kinds]
    past: Past
    rebuilding: Rebuilding | None  # None if nothing called for running the hooks

    @property
    def harms(self) -> list[Harm]:
        return self.rebuilding.harms if self.rebuilding else []


@tracked
def holders_at_risk(value: ClassAnalysis) -> list[Class]:
    """By today's code or by the base's, which is what filled the existing instances."""
    if not has_changed(value):
        return []
    holders = [*(each.holder for each in holdings(value)), *_holders_in_the_base(value)]
    return [it for it in dict.fromkeys(holders) if value.classes.can_name(value.found, it.path)]


@tracked
def _holders_in_the_base(value: ClassAnalysis) -> list[Class]:
    base = value.baseline.base
    then = base.classes.same_as(value.found) if base else None
    if base is None or then is None or value.is_transient:
        return []
    shape_of = base.classes.shape
    around = enclosing_fields(base.classes, then, lambda owner: shape_of(owner).has_instances)
    actors = (each.holder for each in around if "Actor" in shape_of(each.holder).ancestors)
    return [*filter(None, map(value.classes.same_as, actors))]


def held_out_of_reach(value: ClassAnalysis) -> list[Holding]:
    """By a library's classes, whose hooks cannot name the Value."""
    if not value.baseline.package.dependencies or not has_changed(value):
        return []
    return [it for it in holdings(value) if not value.classes.can_name(value.found, it.holder.path)]


@tracked_by(never_same)
def held_checks(holder: ClassAnalysis) -> list[HeldCheck]:
    if not holder.has_lasting_instances:
        return []
    checks = [*_since_recent_records(holder), *_from_the_log(holder)]
    if any(each.harms for each in checks) and not is_outermost(holder):
        return []
    return checks


def _changed_values(holder: ClassAnalysis) -> list[ClassAnalysis]:
    project = holder.project
    paths = project.candidates.files_of_values_in(holder.found.path)
    values = (each for path in paths for each in project.classes_in(path))
    return [value for value in values if holder.found in holders_at_risk(value)]


def _since_recent_records(holder: ClassAnalysis) -> Iterator[HeldCheck]:
    values = _changed_values(holder)
    if not values:
        return
    lasting = [each for each in recent_records(holder) if not each.is_from_editor]
    for record in lasting:
        for era in eras_of(holder, record.origin):
            is_another_side = (
                record.origin is Origin.MERGING and era.shape(holder.found) != record.shape
            )
            if record.version <= holder.version and not is_another_side:
                yield _check(holder, record.shape, era)
    for value in values:
        yield from _since_saves(holder, value)


def _since_saves(holder: ClassAnalysis, value: ClassAnalysis) -> Iterator[HeldCheck]:
    """Files are saved one by one, so any version of the holder may have met a saved shape."""
    records = recent_records(value)
    known = [each.shape for each in records if not each.is_from_editor] + [value.shape]
    own = {each.version: each.shape for each in recent_records(holder)}
    for record in records:
        if record.shape in known:
            continue
        known.append(record.shape)
        era = with_one_shape(holder.classes, value.found, record.shape)
        checks = [_check(holder, own[version], era) for version in sorted(own)]
        holding = [each for each in checks if value.found in each.past]
        if holding and all(each.harms for each in holding):
            yield holding[-1]


def _from_the_log(holder: ClassAnalysis) -> list[HeldCheck]:
    logged = _logged(holder)
    if not logged:
        return []
    fields, have_never_changed = _glance(holder)
    if have_never_changed and not _reads_any(holder, 1, fields):
        return [HeldCheck(shape, {}, {}, None) for shape in logged]
    return [_judged(holder, each) for each in _held_in_the_log(holder)]


@tracked
def _logged(holder: ClassAnalysis) -> list[Shape]:
    logged = (each.shape for each in holder.records if each.origin is Origin.LOG)
    return [*logged, *merged_rivals(holder)]


@tracked
def _glance(holder: ClassAnalysis) -> tuple[set[str], bool]:
    """The fields that may have held Values, and whether those were surely as they are today."""
    tree = holder.classes.tree
    git = holder.baseline.git
    assert git
    fields = set()
    types: dict[str, None] = {}
    for field in (field for shape in _logged(holder) for field in shape.fields.values()):
        names = names_in(field.meaning or NIL)
        if own := [it for it in names if files_declaring(tree, holder.baseline.package, it)]:
            fields.add(field.name)
            types |= dict.fromkeys(own)
    paths = files_behind(tree, holder.baseline.package, types)
    return fields, paths is not None and git.declared_the_same(holder.found, holder.classes, paths)


@tracked_by(never_same)
def _held_in_the_log(holder: ClassAnalysis) -> list[HeldCheck]:
    """It reads no hook, so typing in one leaves it standing."""
    git = holder.baseline.git
    assert git
    logged = _logged(holder)
    held = []
    for snapshot in git.last_snapshots(holder.found, holder.classes):
        era = CommitEra(snapshot, holder.classes, infers=False)
        if (shape := era.shape(holder.found)) and shape in logged:
            held.append(_held_in(holder, shape, era))
    return held


def annotated_values(holder: ClassAnalysis, shape: Shape) -> list[Class]:
    meanings = dict.fromkeys(field.meaning for field in shape.fields.values())
    return [found for each in meanings if each for found in _values_named(holder, each)]


@tracked
def _values_named(holder: ClassAnalysis, meaning: Type) -> list[Class]:
    return values_in(holder.classes, of_meaning(holder.classes, meaning, holder.found.path))


def _check(holder: ClassAnalysis, stored: Shape, era: Era) -> HeldCheck:
    return _judged(holder, _held_in(holder, stored, era))


def _held_in(holder: ClassAnalysis, stored: Shape, era: Era) -> HeldCheck:
    contents = contents_of(holder.classes, era, holder.found, stored)
    for name, field in stored.fields.items():
        if is_migrated_by_itself(holder, field):
            contents.pop(name, None)
    return HeldCheck(stored, contents, past_of(holder.project, era, contents.values()), None)


def _targets(
    holder: ClassAnalysis, contents: Mapping[str, Kinds], past: Past
) -> dict[Class, list[str]]:
    """The changed Values, each with the holder's fields that lead to it."""
    if not changed_in(past):
        return {}
    lasting = {
        found: old for found, old in past.items() if not holder.project.of(found).is_transient
    }
    targets = {
        found: [
            name for name, kinds in contents.items() if route(lasting, kinds, found) is not None
        ]
        for found in changed_in(lasting)
        if holder.classes.can_name(found, holder.found.path)
    }
    return {found: roots for found, roots in targets.items() if roots}


def _judged(holder: ClassAnalysis, check: HeldCheck) -> HeldCheck:
    stored, contents, past, _ = check
    targets = _targets(holder, contents, past)
    start = stored.version or 1
    if not any(start <= step < holder.version for step in holder.found.hook_steps):
        harms = [
            Harm(Trouble.STALE, found, root, tuple(past[found].change.names))
            for found, roots in targets.items()
            for root in roots
            if root in holder.shape.fields
        ]
        return check._replace(rebuilding=Rebuilding(harms))
    has_gap = any(each.gap for each in holder.chain.traces if each.start == start)
    if not targets and not (has_gap and _reads_any(holder, start, contents.keys())):
        return check
    # The evaluator is slow to import, and a holder seldom has a hook yet.
    from btshape.chains.holder_runs import through_hooks

    blocked = holder.chain.blocked
    result = through_hooks(holder.classes, holder.found, stored, contents, past, targets, blocked)
    return check._replace(rebuilding=result)


def _reads_any(holder: ClassAnalysis, start: int, fields: Collection[str]) -> bool:
    """Whether the chain from that version asks for one of the fields by name."""
    if not fields:
        return False
    steps = (step for each in holder.chain.traces if each.start >= start for step in each.followed)
    asked = (key for step in steps if not step.sees_all_keys for key in step.keys_read)
    return any(str(key) in fields for key in asked)
