"""The fix for a holder: a hook that rebuilds the old Values wherever they sit."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.eras import to_rebuild
from btshape.analysis.held import HeldCheck
from btshape.analysis.wording import listed
from btshape.chains.pasts import distances, may_merge_keys
from btshape.edits.hooks import bump, extend
from btshape.edits.operations import Drafter, Operation, guarded, to_do
from btshape.edits.rebuilds import CannotRebuild, Rebuilder
from btshape.edits.text import Edit, Fix
from btshape.edits.upgraders import Upgrade, new_upgrader
from btshape.inference.kinds import Kinds
from btshape.rules.migration_fixes import pairing_at
from btshape.rules.unbumped import harm
from btshape.rules.upgrader_fixes import (
    ValueDraft,
    drafts,
    hook_edits,
    hosted_by,
    own_upgraders,
    steps_of,
    upgrade_of,
)
from btshape.shapes.classes import Class
from btshape.shapes.model import Field
from btshape.shapes.naming import hook_selector


class _Upgraders(NamedTuple):
    rebuilder: Rebuilder
    edits: list[Edit]
    can_run_twice: bool


def holder_fixes(holder: ClassAnalysis, check: HeldCheck, names: list[str]) -> Iterator[Fix]:
    """For the fields of that record that no hook has touched."""
    harmed = [each.value for each in check.harms if each.root in names]
    classes = distances(check.past, harmed)
    outdated = {holder.project.of(found): check.past[found].shape for found in classes}
    what = listed(dict.fromkeys(found.name for found in harmed))
    may_lose = any(may_merge_keys(check.past, check.contents[name]) for name in names)
    for reading, chosen in drafts(outdated):
        if any(each.pending and each.analysis is holder for each in chosen):
            return  # its own bump comes first
        title = f"{reading}: rebuild each {what}" if reading else f"Rebuild each {what}"
        try:
            upgraders = _upgraders(holder, check, chosen)
            for fix in _hooks(holder, check, names, upgraders):
                certain = fix.certain and not may_lose and all(each.is_certain for each in chosen)
                yield Fix(f"{title}: {fix.title}", [*fix.edits, *upgraders.edits], certain)
        except CannotRebuild:
            operations = [to_do(f"rebuild the Values in #{name}") for name in names]
            edits = bump(holder.found, operations, holder.needs_annotations)
            yield Fix(f"Bump to {holder.version + 1} with a hook to fill in", edits)
            return


def _upgraders(holder: ClassAnalysis, check: HeldCheck, chosen: list[ValueDraft]) -> _Upgraders:
    """On the Values if that can be. Else on the holder, whose version tells what keys do not."""
    package = holder.baseline.package
    rebuilder = hosted_by(holder, Rebuilder(holder.classes, [it.analysis.found for it in chosen]))
    # Its own upgraders end in `new:`, whose defaults then pass for the keys of a later shape.
    has_its_own = any(f"upgrade{each.analysis.name}InV" in holder.source.text for each in chosen)
    if not has_its_own and all(each.analysis.baseline.package == package for each in chosen):
        with suppress(CannotRebuild):  # Values that hold each other cannot call each other
            if (shared := own_upgraders(chosen, rebuilder)) is not None:
                return _Upgraders(rebuilder, shared, can_run_twice=True)

    def selector(found: Class) -> str:
        return f"upgrade{found.name}InV{check.stored.version}:"

    rebuilder = rebuilder._replace(
        call=lambda found, operand: f"self {selector(found)} {operand}",
        asks_for_the_class=False,
        can_run_twice=not has_its_own
        and not any(None in steps_of(each).values() for each in chosen),
    )
    edits = []
    for draft in chosen:
        value = draft.analysis
        if value.baseline.package == package:
            edits += hook_edits(draft)
            upgrade = upgrade_of(draft, rebuilder)
        else:
            upgrade = upgrade_of(draft._replace(pending=None), rebuilder)
            upgrade = upgrade._replace(operations=draft.operations)
        if has_its_own:
            upgrade = _by_version(upgrade, draft.oldest.version or 1)
        if holder.found.method(selector(value.found), True) is None:
            typed = holder.needs_annotations
            edits.append(new_upgrader(holder.found, selector(value.found), upgrade, typed))
    return _Upgraders(rebuilder, edits, can_run_twice=False)


def _by_version(upgrade: Upgrade, start: int) -> Upgrade:
    """A step that only a missing key would tell runs for all of the holder's data."""
    steps = {
        step: sign if sign and sign.means_old else None
        for step, sign in upgrade.steps.items()
        if step >= start
    }
    return upgrade._replace(steps=steps)


def _hooks(
    holder: ClassAnalysis, check: HeldCheck, names: list[str], upgraders: _Upgraders
) -> Iterator[Fix]:
    start = check.stored.version or 1
    version = holder.version
    typed = holder.needs_annotations

    def rebuilding(drafter: Drafter) -> list[Operation]:
        operations = []
        for field in (check.stored.fields[name] for name in names):
            kinds = to_rebuild(holder.classes, holder.found, field, check.contents[field.name])
            operations.append(_rebuild(upgraders.rebuilder, drafter, field, kinds))
        return operations

    has_hooks = any(step >= start for step in holder.found.hook_steps)
    if start < version and not all(name in holder.shape.fields for name in names):
        return
    if start < version and (holder.is_uncommitted or not upgraders.can_run_twice or not has_hooks):
        drafter = Drafter(holder.shape, holder.keys_before(start + 1), holder.lineage)
        verb = "extend" if start in holder.found.hook_steps else "write"
        edits = extend(holder.found, start, rebuilding(drafter), typed)
        is_all = not holder.since(check.stored).harmed_names
        yield Fix(f"{verb} `{hook_selector(start)}`", edits, not has_hooks and is_all)
    if start == version or (has_hooks and upgraders.can_run_twice):
        drafter = holder.drafter(version)
        # The bump ends the warnings about its own fields, so the hook must see to those too.
        own = harm(holder, holder.changes)
        further = drafter.plan(own, pairing_at(holder, version, own).likeliest())
        edits = bump(holder.found, [*rebuilding(drafter), *further], typed)
        is_plain = (
            not further and not holder.is_uncommitted and version not in holder.found.hook_steps
        )
        yield Fix(f"bump to {version + 1}", edits, is_plain and start == version)


def _rebuild(rebuilder: Rebuilder, drafter: Drafter, field: Field, kinds: Kinds) -> Operation:
    def write(name: str, data: str) -> str:
        inner = rebuilder._replace(taken=frozenset({data, "old"}))
        return f"{data} at: #{name} put: ({inner.rebuilt(f'({data} at: #{name})', kinds)})"

    whole = guarded(field.name, drafter.is_sure(field), partial(write, field.name))
    return Operation(f"rebuilds the Values in `{field.name}`", whole)
