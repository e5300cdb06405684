"""What becomes of each field between two shapes of a class, given the hooks in between."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.wording import listed
from btshape.shapes.difference import Difference, compare
from btshape.shapes.model import Shape
from btshape.shapes.naming import hook_selector

if TYPE_CHECKING:
    from btshape.chains.steps import StepResult


class FieldChanges(NamedTuple):
    old: Shape
    new: Shape
    difference: Difference  # without the renamed fields
    renamed: dict[str, str]
    moved: dict[str, list[str]]  # fields whose values go into others, but not one to one
    converted: list[str]  # kept fields whose values a hook works out anew
    filled: list[str]  # kept fields in which a hook replaces only `nil`
    reset: list[str]  # kept fields whose values a hook replaces unread
    doubt: str | None = None  # why the hooks may do more than this
    handled: frozenset[str] = frozenset()  # the stored fields that a hook reads or removes
    recomputed: frozenset[str] = frozenset()  # of `renamed`, those that are converted too

    @property
    def lost(self) -> list[str]:
        """The dropped fields whose values go nowhere."""
        return [field.name for field in self.difference.dropped if field.name not in self.moved]

    @property
    def unmentioned(self) -> list[str]:
        """The lost fields that go with a bump alone."""
        if self.doubt or self.old.version == self.new.version:
            return []
        return [name for name in self.lost if name not in self.handled]

    @property
    def given_up(self) -> list[str]:
        """The fields whose values a hook, or else an ignore comment, lets go."""
        names = [] if self.doubt else [*self.lost, *self.reset]
        return [name for name in names if name not in self.unmentioned]

    @property
    def moves(self) -> list[tuple[list[str], tuple[str, ...]]]:
        """The moved fields that go into the same ones, and those."""
        by_targets: dict[tuple[str, ...], list[str]] = {}
        for name, targets in self.moved.items():
            by_targets.setdefault(tuple(targets), []).append(name)
        return [(names, targets) for targets, names in by_targets.items()]


def without_hooks(old: Shape, new: Shape, difference: Difference) -> FieldChanges:
    return FieldChanges(old, new, difference, {}, {}, [], [], [])


def field_changes(analysis: ClassAnalysis, old: Shape, new: Shape) -> FieldChanges:
    """`new` is the current shape or a recorded one."""
    changes = without_hooks(old, new, compare(old, new, analysis.lineage))
    if not new.has_instances:
        return changes._replace(doubt="no hook reaches a class that is now abstract or `native:`")
    steps = range(old.version or 1, new.version or 1)
    if not steps:
        return changes
    if not any(step in steps for step in (*analysis.found.hook_steps, *analysis.chain.blocked)):
        return changes
    traces = (each for each in analysis.chain.traces if each.start == steps.start and each.stored)
    runs = [[each for each in trace.all_results() if each.step < steps.stop] for trace in traces]
    if not runs:
        return changes._replace(doubt=f"its hooks were not followed from v{steps.start}")
    return _through_hooks(changes, runs)


def _through_hooks(changes: FieldChanges, runs: list[list[StepResult]]) -> FieldChanges:
    # The evaluator is slow to import, and most changes involve no hook.
    from btshape.chains.effects import Rewrite, fields_behind, is_recomputed, rewrite_of
    from btshape.chains.renames import carried_over
    from btshape.chains.steps import StepResult

    states = tuple(state for results in runs for state in results[-1].states)
    added, dropped, retyped = changes.difference
    renamed = carried_over(StepResult(0, states), changes.difference)
    behind = fields_behind(states, [field.name for field in dropped])
    dropped = [field for field in dropped if field.name not in renamed]
    added = [field for field in added if field.name not in renamed.values()]
    kept = [name for name in changes.old.fields if name in changes.new.fields]
    rewrites = {name: rewrite_of(states, name) for name in kept}

    def that_are(wanted: Rewrite) -> list[str]:
        return [name for name in kept if rewrites[name] is wanted]

    def targets_of(name: str) -> list[str]:
        return [it for it in changes.new.fields if it != name and name in behind.get(it, ())]

    leaving = [*(field.name for field in dropped), *that_are(Rewrite.RESET)]
    moved = {name: targets for name in leaving if (targets := targets_of(name))}
    recomputed = (old for old, new in renamed.items() if is_recomputed(states, old, new))
    doubt = _doubt([result for results in runs for result in results])
    if unseen := that_are(Rewrite.OUT_OF_SIGHT):
        doubt = doubt or f"what a hook puts into {listed(unseen)} cannot be followed"
    return changes._replace(
        difference=Difference(added, dropped, retyped),
        renamed=renamed,
        moved=moved,
        converted=that_are(Rewrite.CONVERTED),
        filled=that_are(Rewrite.FILLED),
        reset=[name for name in that_are(Rewrite.RESET) if name not in moved],
        handled=frozenset().union(*(each.fields_read | each.fields_removed for each in states)),
        recomputed=frozenset(recomputed),
        doubt=doubt,
    )


def _doubt(results: list[StepResult]) -> str | None:
    for result in results:
        if result.abandoned or not result.states:
            why = result.gap.reason if result.gap else "it fails"
            return f"`{hook_selector(result.step)}` was not followed to its end: {why}"
    return None
