"""The hooks that data may already have passed through, as they were then."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from btshape.history.baseline import Baseline
from btshape.history.git import GitError
from btshape.history.lock import Entry, LockedHook, merged
from btshape.history.snapshot import Snapshot
from btshape.shapes.called_code import called_code, held_names
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Shape
from btshape.shapes.tree import LOCK
from btshape.syntax.declarations import Method
from btshape.syntax.nodes import MethodNode
from btshape.syntax.source import Source

_IN_THE_LOCK = "in the lock"
_DIGEST_LENGTH = 12


class ShippedHook(NamedTuple):
    step: int
    where: str  # as in "in the lock"
    version: int  # the newest that shipped
    fields: frozenset[str]  # of that version
    text: str | None  # empty if the step had no hook, and None if only its name is on record
    calls: str = ""  # from the lock: a digest of the code that it called
    doc: str = ""
    # The class and the project around it, if they come from a commit.
    then: tuple[Classes, Class] | None = None


def hook_text(source: Source, hook: Method) -> str:
    """With its own indentation, on which the meaning of its later lines depends."""
    start = hook.span.start
    lead = source.text[source.lines.start_of_line(start) : start]
    indent = " " * len(lead) if lead.strip() else lead
    return indent + source.excerpt(hook.span).replace("\r\n", "\n")


def parse_hook(found: Class, step: int, text: str) -> Method | None:
    """Of what `hook_text` gave; None if it is not that step's hook."""
    classes = Source(found.path, f"Object subclass: {found.name}\n{text}\n").outline.classes
    return classes[0].hooks.get(step) if classes else None


def calls_digest(classes: Classes, found: Class, hook: MethodNode, held: set[str]) -> str:
    """Empty if it runs none of the project's code."""
    code = sorted(map(repr, called_code(classes, found, hook, held)))
    return hashlib.sha256("".join(code).encode()).hexdigest()[:_DIGEST_LENGTH] if code else ""


def held_in_lock(entry: Entry, step: int) -> set[str]:
    return held_names(shape for version, shape in entry.versions.items() if version <= step)


def locked_entry(baseline: Baseline, found: Class) -> Entry:
    return merged(baseline.entry_in(lock, found) for lock in baseline.locks)


def shipped_hooks(baseline: Baseline, found: Class) -> list[ShippedHook]:
    """Those of the lock, then those of a base that was named. `HEAD` has not shipped."""
    hooks = [*_locked(baseline, found)]
    record = baseline.base_record(found)
    if record and baseline.release is not None:
        steps = set(baseline.release.hook_steps[found.name]) - {hook.step for hook in hooks}
        hooks += [_of(record.shape, step, "in the release", None) for step in sorted(steps)]
    elif baseline.git and baseline.git.is_base_named:
        hooks += hooks_in(baseline.git.base, baseline.now, found, "in the base").values()
    return hooks


def _of(shape: Shape, step: int, where: str, text: str | None) -> ShippedHook:
    fields = frozenset(name for name, field in shape.fields.items() if not field.dropped)
    return ShippedHook(step, where, shape.version or 1, fields, text)


def hooks_in(snapshot: Snapshot, now: Classes, found: Class, where: str) -> dict[int, ShippedHook]:
    """For each step of that commit that had a hook, or has one today."""
    then = snapshot.counterpart(found, now)
    if then is None:
        return {}
    shape = snapshot.classes.shape(then)
    source = then.source
    shipped = {}
    for step in sorted({*then.hook_steps, *found.hook_steps}):
        if step >= (then.version or 1):
            continue
        shipped[step] = _of(shape, step, where, "")
        if hook := then.declaration.hooks.get(step):
            shipped[step] = shipped[step]._replace(
                text=hook_text(source, hook),
                doc=source.doc(hook.span.start),
                then=(snapshot.classes, then),
            )
    return shipped


def _locked(baseline: Baseline, found: Class) -> Iterator[ShippedHook]:
    entry = locked_entry(baseline, found)
    newest = max(entry.versions, default=1)
    if newest == 1:
        return
    shape = entry.versions[newest]
    # A lock of format 1 has no hooks, but the commit that last changed it does.
    snapshot = None if entry.hooks else next(_commits_of_lock(baseline), None)
    if snapshot and baseline.git and not baseline.git.is_cut_off_at(snapshot):
        committed = hooks_in(snapshot, baseline.now, found, _IN_THE_LOCK)
        yield from (hook for step, hook in committed.items() if step < newest)
        return
    unrecorded = LockedHook("") if entry.hooks else None
    for step in sorted(each for each in {*entry.hooks, *found.hook_steps} if each < newest):
        locked = entry.hooks.get(step, unrecorded)
        hook = _of(shape, step, _IN_THE_LOCK, locked.text if locked else None)
        yield hook._replace(calls=locked.calls if locked else "")


def with_its_commit(baseline: Baseline, found: Class, locked: ShippedHook) -> ShippedHook:
    """From the newest commit of the lock that has the hook and its helpers as locked."""
    held = held_in_lock(locked_entry(baseline, found), locked.step)
    for snapshot in _commits_of_lock(baseline):
        hook = hooks_in(snapshot, baseline.now, found, locked.where).get(locked.step)
        if hook and hook.then and hook.text == locked.text:
            node = hook.then[1].hook(locked.step)
            if node and calls_digest(*hook.then, node, held) == locked.calls:
                return locked._replace(doc=hook.doc, then=hook.then)
    return locked


def _commits_of_lock(baseline: Baseline) -> Iterator[Snapshot]:
    path = os.path.join(baseline.package.root, LOCK)
    if baseline.git and baseline.git.head.source(path):
        with suppress(GitError):  # the classes whose earlier shapes are missing are named
            yield from baseline.git.at_each_change(path)
