"""Drafts the upgraders of some changed Values and of the Values that hold them."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.crossings import may_have_crossed
from btshape.analysis.eras import contents_of, to_rebuild, with_one_shape
from btshape.analysis.starts import leaner_shapes
from btshape.analysis.value_changes import as_first_written, as_last_written, value_change
from btshape.edits.hooks import bump, extend
from btshape.edits.operations import Drafter, Operation
from btshape.edits.rebuilds import CannotRebuild, Rebuilder, own_upgrader
from btshape.edits.recognition import Sign, sign_of
from btshape.edits.text import Edit
from btshape.edits.upgraders import Upgrade, extend_upgrader, new_upgrader
from btshape.inference.program import method_of
from btshape.inference.serialising import UPGRADE
from btshape.rules.migration_fixes import Answer, is_no_guess, readings, refactored_answers
from btshape.rules.unbumped import harm
from btshape.shapes.difference import Difference
from btshape.shapes.model import Shape


class Pending(NamedTuple):
    """A change that needs a hook and has none yet."""

    step: int
    difference: Difference
    drafter: Drafter


class ValueDraft(NamedTuple):
    """One Value class, with one reading of its pending change."""

    analysis: ClassAnalysis
    oldest: Shape  # of the data that has to be rebuilt
    pending: Pending | None
    operations: list[Operation]
    title: str = ""

    @property
    def is_certain(self) -> bool:
        if self.pending is None:
            return True
        difference = self.pending.difference
        if may_have_crossed(self.analysis, [field.name for field in difference.dropped]):
            return False
        return is_no_guess(difference, self.operations)


def pending_change(value: ClassAnalysis, oldest: Shape) -> Pending | None:
    version = value.version
    candidates = [Pending(version, harm(value, value.changes), value.drafter(version))]
    earlier = [each for each in value.records if (oldest.version or 1) <= each.version < version]
    last = max(earlier, key=lambda record: record.version, default=None)
    if last and not any(step >= last.version for step in value.found.hook_steps):
        drafter = Drafter(value.shape, value.keys_before(last.version), value.lineage)
        candidates.insert(0, Pending(last.version, harm(value, value.since(last.shape)), drafter))
    return next((each for each in candidates if each.drafter.plan(each.difference, {})), None)


def _drafts_of(value: ClassAnalysis, oldest: Shape) -> list[ValueDraft]:
    pending = pending_change(value, oldest)
    if pending is None:
        return [ValueDraft(value, oldest, None, [])]
    is_open = bool(pending.difference.dropped and pending.difference.added)

    def draft(answer: Answer) -> ValueDraft:
        operations = answer.plan(pending.difference, pending.drafter)
        title = answer.title if is_open or answer.refactoring else ""
        return ValueDraft(value, oldest, pending, operations, title)

    likely, others = refactored_answers(value, pending.step, pending.difference)
    plain = (Answer(*reading) for reading in readings(pending.difference))
    return [*map(draft, [*likely, *plain, *others])]


def drafts(outdated: Mapping[ClassAnalysis, Shape]) -> Iterator[tuple[str, list[ValueDraft]]]:
    """The likeliest reading of all the classes, then each other reading of one; with its title."""
    options = [_drafts_of(value, oldest) for value, oldest in outdated.items()]
    likeliest = [each[0] for each in options]
    yield "; ".join(each.title for each in likeliest if each.title), likeliest
    for position, (_, *others) in enumerate(options):
        for other in others:
            chosen = [*likeliest[:position], other, *likeliest[position + 1 :]]
            yield "; ".join(each.title for each in chosen if each.title), chosen


def hook_edits(draft: ValueDraft) -> list[Edit]:
    value, _, pending, operations, _ = draft
    if pending is None:
        return []
    if pending.step == value.version:
        return bump(value.found, operations, value.needs_annotations)
    return extend(value.found, pending.step, operations, value.needs_annotations)


def _shapes_by_version(draft: ValueDraft, now: Shape) -> dict[int, list[Shape]]:
    value = draft.analysis
    shapes: dict[int, list[Shape]] = {}
    is_bumping = draft.pending is not None and draft.pending.step == value.version
    for record in value.records:
        # A key that joined a version later is no sign of that version.
        leaner = leaner_shapes(value.baseline, value.found, record.shape)
        for shape in (as_last_written(record.shape), as_first_written(record.shape), *leaner):
            is_saved_anew = record.version == value.version and shape.fields == value.shape.fields
            if record.version <= value.version and not is_saved_anew:
                shapes.setdefault(record.version, []).append(shape)
    shapes.setdefault(value.version + 1 if is_bumping else value.version, []).insert(0, now)
    return dict(sorted(shapes.items()))


def steps_of(draft: ValueDraft, now: Shape | None = None) -> dict[int, Sign | None]:
    """The hooks that an upgrader runs. None marks one whose data looks like later data."""
    value = draft.analysis
    shapes = _shapes_by_version(draft, now or value.shape)
    hooks = {step for step in value.found.hook_steps if step < value.version}
    steps: dict[int, Sign | None] = {}
    for step in sorted(hooks | {draft.pending.step} if draft.pending else hooks):
        if step not in shapes:
            continue
        earlier = [shape for version in shapes if version < step for shape in shapes[version]]
        later = [shape for version in shapes if version > step for shape in shapes[version]]
        keys = value.drafter(step).keys or {}
        sure = [name for name, key in keys.items() if key.sure]
        sign = sign_of(earlier, shapes[step], later, sure, value.lineage)
        changes = (value_change(value, shape) for shape in shapes[step])
        converts = any(each.retyped or each.converted for each in changes)
        if sign or (converts and step >= (draft.oldest.version or 1)):
            steps[step] = sign
    return steps


def hosted_by(host: ClassAnalysis, rebuilder: Rebuilder) -> Rebuilder:
    """For a class method of that class."""
    found = host.found
    return rebuilder._replace(near=found.path, host=found, is_typed=host.needs_annotations)


def upgrade_of(draft: ValueDraft, rebuilder: Rebuilder, now: Shape | None = None) -> Upgrade:
    """`now` is the shape that the fix gives the class, if it changes that."""
    value = draft.analysis
    shape = now or value.shape
    today = with_one_shape(value.classes, value.found, shape)
    rebuilder = rebuilder._replace(taken=frozenset({"stored", "fields"}))
    if rebuilder.call is own_upgrader:
        rebuilder = hosted_by(value, rebuilder)
    nested: dict[str, Callable[[str], str]] = {
        name: partial(
            rebuilder.rebuilt,
            kinds=to_rebuild(value.classes, value.found, shape.fields[name], kinds),
        )
        for name, kinds in contents_of(value.classes, today, value.found, shape).items()
        if rebuilder.is_needed(kinds)
    }
    if method_of(value.classes, value.found, "new:", class_side=True):
        raise CannotRebuild  # an upgrader ends with the `new:` that the compiler generates
    names = (name for record in value.records for name in record.shape.fields)
    retired = [name for name in dict.fromkeys(names) if name not in shape.fields]
    steps = steps_of(draft, shape)
    # A key that is the sign of the hook that removes it cannot be left.
    gone = [name for name in retired if _is_removed_by_its_step(draft, steps, name)]
    left = [name for name in retired if name not in gone]
    return Upgrade(value.found, steps, {it: _sequels(value, it) for it in steps}, [], left, nested)


def _sequels(value: ClassAnalysis, step: int) -> list[int]:
    """A commit may bring several versions at once, so that no shape of those between is known."""
    known = (record.version for record in value.records if record.version > step)
    end = min([value.version, *known])
    return [each for each in sorted(value.found.hook_steps) if step < each < end]


def _is_removed_by_its_step(draft: ValueDraft, steps: dict[int, Sign | None], name: str) -> bool:
    value = draft.analysis
    for step, sign in steps.items():
        if sign and sign.is_presence_of(name):
            hook = value.declaration.hooks.get(step)
            return hook is None or f"removeKey: #{name}" in value.source.excerpt(hook.span)
    return False


def upgrader_edits(upgrade: Upgrade, typed: bool) -> list[Edit] | None:
    """None if the class has an upgrader that cannot be added to."""
    found = upgrade.value
    methods = found.with_all_methods.methods
    own = (each for each in methods if each.node.selector == UPGRADE and each.node.class_side)
    if written := next(own, None):
        return extend_upgrader(written, upgrade)
    return [new_upgrader(found, UPGRADE, upgrade, typed)]


def own_upgraders(chosen: list[ValueDraft], rebuilder: Rebuilder) -> list[Edit] | None:
    """Each on its own class. None unless every one can tell its shapes apart."""
    edits = []
    for draft in chosen:
        upgrade = upgrade_of(draft, rebuilder)
        if None in upgrade.steps.values():
            return None
        written = upgrader_edits(upgrade, draft.analysis.needs_annotations)
        if written is None:
            return None
        edits += [*hook_edits(draft), *written]
    return edits
