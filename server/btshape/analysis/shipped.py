"""What has become of the hooks that have shipped."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.starts import leaner_shapes
from btshape.chains.comparisons import Differs, Hook, NotCompared
from btshape.history.failures import Omission
from btshape.history.records import covers
from btshape.history.shipped import (
    ShippedHook,
    calls_digest,
    held_in_lock,
    locked_entry,
    parse_hook,
    shipped_hooks,
    with_its_commit,
)
from btshape.shapes.called_code import called_code, held_names
from btshape.shapes.classes import Class
from btshape.shapes.model import Shape
from btshape.syntax.canonical import canonical_method
from btshape.tracking.answers import tracked

CHANGED_CODE = "migration-changed"
_ACCEPTING = re.compile(rf"btshape: *ignore\b.*\b{CHANGED_CODE}\b.*")
_NOT_ON_RECORD = NotCompared("only its name is on record")
_OTHER_HELPERS = NotCompared("the code that it called has changed, and no commit here has it")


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
        if change := change_since(analysis, shipped):
            changes[shipped.step] = change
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
def change_since(analysis: ClassAnalysis, shipped: ShippedHook) -> HookChange | None:
    """None if today's hook does the same, or cannot run, which has a finding of its own."""
    step = shipped.step
    node = analysis.found.hook(step)
    before = as_it_ran(analysis, shipped)
    after = Hook(analysis.classes, analysis.found, node) if node else None
    if before and after and _is_same_text(before, after) and has_its_helpers(analysis, shipped):
        return None
    if step in analysis.chain.blocked or (node and node.body is None):
        return None
    if shipped.text and shipped.then is None:
        shipped = _with_its_commit(analysis, shipped)
        before = as_it_ran(analysis, shipped)
    if before is None and shipped.text != "":
        return HookChange(shipped, _NOT_ON_RECORD)
    if before and shipped.then is None and not has_its_helpers(analysis, shipped):
        return HookChange(shipped, _OTHER_HELPERS)
    # The evaluator is slow to import.
    from btshape.chains.hook_comparison import HookComparison, Ways

    ways = Ways(range(step, step + 1), [before] if before else [], [after] if after else [])
    comparison = HookComparison(
        analysis.classes, analysis.found, ways, shipped.version, shipped.fields
    )
    result = comparison.on(shapes_reaching(analysis, step))
    return None if result is None else HookChange(shipped, result)


def _is_same_text(one: Hook, other: Hook) -> bool:
    return one.node == other.node or canonical_method(one.node) == canonical_method(other.node)


@tracked
def _with_its_commit(analysis: ClassAnalysis, locked: ShippedHook) -> ShippedHook:
    return with_its_commit(analysis.baseline, analysis.found, locked)


@tracked
def has_its_helpers(analysis: ClassAnalysis, shipped: ShippedHook) -> bool:
    """Whether the shipped hook would call the same code today as it did then."""
    before = as_it_ran(analysis, shipped)
    if before is None:
        return False
    today = (analysis.classes, analysis.found, before.node)
    if shipped.then is None:
        held = held_in_lock(locked_entry(analysis.baseline, analysis.found), shipped.step)
        return calls_digest(*today, held) == shipped.calls
    held = held_names(each.shape for each in analysis.records if each.version <= shipped.step)
    return called_code(*before, held) == called_code(*today, held)


@tracked
def as_it_ran(analysis: ClassAnalysis, shipped: ShippedHook) -> Hook | None:
    """Among today's classes, unless it comes from a commit."""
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


def has_only_old_comments(analysis: ClassAnalysis, shipped: ShippedHook) -> bool:
    """An ignore comment that shipped with the hook was about an earlier change."""
    if shipped.then is None:
        return False
    today = _accepting_comments(analysis.found)
    return bool(today) and today <= _accepting_comments(shipped.then[1])


def _accepting_comments(found: Class) -> Counter[str]:
    return Counter(comment.rstrip() for comment in _ACCEPTING.findall(found.source.text))


def uncompared_hooks(analysis: ClassAnalysis) -> Iterator[Omission]:
    for shipped, comparison in hook_changes(analysis):
        is_gone = shipped.step not in analysis.found.hook_steps
        if is_gone or not isinstance(comparison, NotCompared):
            continue
        if shipped.text is None:
            after = (
                " were not compared, as no lock has their text. Run `btshape lock` at a release."
            )
            yield Omission("The shipped hooks of ", analysis.name, after)
        elif not analysis.accepts(CHANGED_CODE) or has_only_old_comments(analysis, shipped):
            yield Omission("A hook of ", analysis.name, " could not be compared with what shipped.")
