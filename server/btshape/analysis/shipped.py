"""What has become of the hooks that have shipped."""

from collections.abc import Iterator
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.hook_code import called_code, held_names
from btshape.analysis.starts import leaner_shapes
from btshape.chains.comparisons import Differs, Hook, NotCompared
from btshape.history.failures import Omission
from btshape.history.records import covers
from btshape.history.shipped import ShippedHook, parse_hook, shipped_hooks
from btshape.shapes.model import Shape
from btshape.syntax.canonical import canonical_method
from btshape.tracking.answers import tracked

CHANGED_CODE = "migration-changed"
_NOT_ON_RECORD = NotCompared("only its name is on record")


class HookChange(NamedTuple):
    shipped: ShippedHook
    comparison: Differs | NotCompared


@tracked
def hook_changes(analysis: ClassAnalysis) -> list[HookChange]:
    """At most one for each step."""
    if not analysis.has_instances or analysis.version == 1:
        return []
    changes: dict[int, HookChange] = {}
    for shipped in _shipped(analysis):
        known = changes.get(shipped.step)
        if known and isinstance(known.comparison, Differs):
            continue
        if comparison := compared_with_today(analysis, shipped):
            changes[shipped.step] = HookChange(shipped, comparison)
    return [changes[step] for step in sorted(changes)]


@tracked
def _shipped(analysis: ClassAnalysis) -> list[ShippedHook]:
    retired = analysis.baseline.retired_versions(analysis.found)
    recorded = {record.version for record in analysis.records}

    def is_still_needed(step: int) -> bool:
        return step not in retired or any(version < step for version in recorded)

    hooks = shipped_hooks(analysis.baseline, analysis.found)
    return [each for each in hooks if each.step < analysis.version and is_still_needed(each.step)]


@tracked
def compared_with_today(
    analysis: ClassAnalysis, shipped: ShippedHook
) -> Differs | NotCompared | None:
    """None if it does the same, or if today's cannot run, which has a finding of its own."""
    step = shipped.step
    node = analysis.found.hook(step)
    before = as_it_ran(analysis, shipped)
    after = Hook(analysis.classes, analysis.found, node) if node else None
    if before and after and _is_same_code(before, after, _held_before(analysis, step)):
        return None
    if step in analysis.chain.blocked or (node and node.body is None):
        return None
    if before is None:
        return _NOT_ON_RECORD
    # The evaluator is slow to import.
    from btshape.chains.hook_comparison import HookComparison

    steps = range(step, step + 1)
    afters = [after] if after else []
    comparison = HookComparison(analysis.classes, analysis.found, steps, [before], afters)
    return comparison.on(shapes_reaching(analysis, step))


def _is_same_code(one: Hook, other: Hook, held: set[str]) -> bool:
    if one.node is not other.node and canonical_method(one.node) != canonical_method(other.node):
        return False
    return called_code(*one, held) == called_code(*other, held)


@tracked
def _held_before(analysis: ClassAnalysis, step: int) -> set[str]:
    return held_names(record.shape for record in analysis.records if record.version <= step)


def as_it_ran(analysis: ClassAnalysis, shipped: ShippedHook) -> Hook | None:
    """With today's helpers, where no commit has its own."""
    if shipped.then:
        classes, then = shipped.then
        node = then.hook(shipped.step)
        return Hook(classes, then, node) if node else None
    method = parse_hook(analysis.found, shipped.step, shipped.text) if shipped.text else None
    return Hook(analysis.classes, analysis.found, method.node) if method else None


@tracked
def shapes_reaching(analysis: ClassAnalysis, step: int) -> list[Shape]:
    """The newest first. With no record at all, one of which nothing is known."""
    recorded = [record.shape for record in analysis.records if record.version <= step]
    leaner = [
        it for each in recorded for it in leaner_shapes(analysis.baseline, analysis.found, each)
    ]
    shapes: list[Shape] = []
    for shape in (*recorded, *leaner):
        if not any(covers(each, shape) for each in shapes):
            shapes.append(shape)
    shapes.sort(key=lambda shape: -(shape.version or 1))
    return shapes or [Shape(analysis.name, step, {}, legible=False)]


def uncompared_hooks(analysis: ClassAnalysis) -> Iterator[Omission]:
    if _has_unrecorded_helpers(analysis):
        after = " call were not compared, as no commit has them. Commit the lock."
        yield Omission("The methods that the shipped hooks of ", analysis.name, after)
    for shipped, comparison in hook_changes(analysis):
        is_gone = shipped.step not in analysis.found.hook_steps
        if is_gone or not isinstance(comparison, NotCompared):
            continue
        if shipped.text is None:
            after = (
                " were not compared, as no lock has their text. Run `btshape lock` at a release."
            )
            yield Omission("The shipped hooks of ", analysis.name, after)
        elif not analysis.accepts(CHANGED_CODE):
            after = " could not be compared with what shipped."
            yield Omission("A rewritten hook of ", analysis.name, after)


@tracked
def _has_unrecorded_helpers(analysis: ClassAnalysis) -> bool:
    if not analysis.has_instances or analysis.version == 1:
        return False
    committed = {each.step for each in _shipped(analysis) if each.then}
    hooks = (as_it_ran(analysis, each) for each in _shipped(analysis) if each.step not in committed)
    return any(hook and called_code(*hook, ()) for hook in hooks)
