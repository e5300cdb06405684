"""The one way from a change of shape to edits, for fixes, completion and rename.

`draft_step` drafts for one class, and a `Draft` gathers such steps and has them checked.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.crossings import may_have_crossed
from btshape.edits.forms import Form
from btshape.edits.hooks import bump, extend
from btshape.edits.operations import Drafter, Operation, promises_of
from btshape.edits.promises import Drops, sources_of, targets_of
from btshape.edits.supposed import SupposedTree
from btshape.edits.text import Edit, Fix
from btshape.shapes.classes import Classes
from btshape.shapes.model import Shape
from btshape.shapes.naming import hook_selector
from btshape.syntax.nodes import symbol_name, walk

if TYPE_CHECKING:
    from btshape.edits.checking import Breach

Plan: TypeAlias = Callable[[Drafter], list[Operation]]


class StepDraft(NamedTuple):
    """Operations for the end of a step. At the current version, that takes a bump."""

    analysis: ClassAnalysis
    step: int
    operations: list[Operation]
    forms: Sequence[Form]
    after: Shape | None = None  # for an edit that changes the fields too, the shape that it leaves

    @property
    def bumps(self) -> bool:
        return self.step == self.analysis.version

    @property
    def edits(self) -> list[Edit]:
        found, typed = self.analysis.found, self.analysis.needs_annotations
        if self.bumps:
            return bump(found, self.operations, typed)
        return extend(found, self.step, self.operations, typed)

    @property
    def title(self) -> str:
        if self.bumps:
            return f"bump to {self.step + 1}"
        verb = "extend" if self.step in self.analysis.found.hook_steps else "write"
        return f"{verb} `{hook_selector(self.step)}`"

    @property
    def is_guess(self) -> bool:
        """Whether a person has to judge what it does, or that this is the step to do it in."""
        analysis = self.analysis
        if any(each.is_guess or each.to_do for each in self.operations):
            return True
        drops = [each.source for each in promises_of(self.operations) if isinstance(each, Drops)]
        if may_have_crossed(analysis, drops):
            return True
        has_gone_down = any(record.version > analysis.version for record in analysis.records)
        has_hook = self.step in analysis.found.hook_steps
        return has_gone_down or has_hook or (self.bumps and analysis.is_uncommitted)


class Draft:
    """`other_edits` go with the steps: further hooks, or methods that the operations call."""

    def __init__(self, steps: Sequence[StepDraft], other_edits: Sequence[Edit] = ()) -> None:
        self.steps = steps
        self.edits = [*(edit for step in steps for edit in step.edits), *other_edits]

    def breaches(self) -> "Iterator[tuple[StepDraft, Breach]]":
        # The evaluator is slow to import, and most runs draft nothing.
        from btshape.edits.checking import Trial, breaches

        if not self.steps:
            return
        supposed = Classes(SupposedTree(self.steps[0].analysis.classes.tree, self.edits))
        for draft in self.steps:
            analysis, step, operations, forms, after = draft
            if not analysis.has_instances:
                continue
            found = analysis.found
            later = (found.hook(at) for at in found.hook_steps if step < at < analysis.version)
            after = after or shape_after(analysis, step)
            trial = Trial(found, operations, forms, after, [*filter(None, later)])
            for breach in breaches(supposed, trial):
                yield draft, breach

    def fix(self, title: str, is_guess: bool = False) -> Fix:
        """It is certain only if nothing is guessed, and the evaluator sees every promise kept."""
        is_guess = is_guess or any(step.is_guess for step in self.steps)
        is_certain = not is_guess and not any(self.breaches())
        return Fix(title, self.edits, is_certain, is_tried=True)


def shape_after(analysis: ClassAnalysis, step: int) -> Shape:
    if step + 1 >= analysis.version:
        return analysis.shape
    return next(shape for version, shape in analysis.chain.shapes.items() if version > step)


def draft_step(analysis: ClassAnalysis, step: int, plan: Plan) -> StepDraft:
    """A hook that descendants call serves their data too. If it cannot, a new step is drafted."""
    drafter = analysis.drafter_after(step)
    calls = calls_of(analysis, step)
    if calls:
        theirs = (form for call in calls for form in call.caller.drafter_after(call.step).forms)
        drafter = Drafter.of_forms(analysis.shape, [*drafter.forms, *theirs], analysis.lineage)
    operations = plan(drafter)
    if step < analysis.version and any(call.is_upset_by(analysis, operations) for call in calls):
        return draft_step(analysis, analysis.version, plan)
    return StepDraft(analysis, step, operations, drafter.forms)


class Call(NamedTuple):
    """A descendant's hook that calls one of an ancestor's."""

    caller: ClassAnalysis
    step: int

    def is_upset_by(self, ancestor: ClassAnalysis, operations: list[Operation]) -> bool:
        """Whether it has other plans than the ancestor for a key that the operations touch."""
        promises = promises_of(operations)
        touched = sources_of(promises) | targets_of(promises)
        ours, theirs = ancestor.shape.fields, self.caller.shape.fields
        if any(ours.get(name) != theirs.get(name) for name in touched):
            return True
        # What the ancestor drops may have become a new field of the caller's own.
        arriving = self.caller.drafter_after(self.step).keys or {}
        has_unfed_field = any(name not in ours and name not in arriving for name in theirs)
        if has_unfed_field and any(isinstance(promise, Drops) for promise in promises):
            return True
        hooks = self.caller.declaration.hooks
        bodies = (hook.node.body or () for step, hook in hooks.items() if step >= self.step)
        return any(symbol_name(node) in touched for body in bodies for node in walk(*body))


def calls_of(ancestor: ClassAnalysis, step: int) -> list[Call]:
    if step not in ancestor.found.hook_steps:
        return []
    call = re.compile(rf"\b(?:{re.escape(ancestor.name)}|super)\s+{hook_selector(step)}")
    return [
        Call(descendant, own_step)
        for descendant in ancestor.descendants()
        for own_step, hook in descendant.declaration.hooks.items()
        if call.search(descendant.source.excerpt(hook.span))
    ]
