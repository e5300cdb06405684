"""The hooks that data may already have passed through, as they were then."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from btshape.history.baseline import Baseline
from btshape.history.git import GitError
from btshape.history.lock import merged
from btshape.history.snapshot import Snapshot
from btshape.shapes.classes import Class, Classes
from btshape.shapes.tree import LOCK
from btshape.syntax.declarations import Method
from btshape.syntax.source import Source


class ShippedHook(NamedTuple):
    step: int
    where: str  # as in "in the lock"
    text: str | None  # None if only its name is on record
    doc: str = ""
    # The class and the project around it, if a commit has them.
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


def shipped_hooks(baseline: Baseline, found: Class) -> list[ShippedHook]:
    """Those of the lock, then those of a base that was named. `HEAD` has not shipped."""
    hooks = [*_locked(baseline, found)]
    if baseline.release is not None and baseline.base_record(found):
        locked = {hook.step for hook in hooks}
        steps = baseline.release.hook_steps[found.name]
        hooks += [ShippedHook(step, "in the release", None) for step in steps if step not in locked]
    elif baseline.git and baseline.git.is_base_named:
        hooks += hooks_in(baseline.git.base, baseline.now, found, "in the base").values()
    return hooks


def hooks_in(snapshot: Snapshot, now: Classes, found: Class, where: str) -> dict[int, ShippedHook]:
    """Those that could run in that commit."""
    then = snapshot.counterpart(found, now)
    if then is None:
        return {}
    source = then.source
    return {
        step: ShippedHook(
            step,
            where,
            hook_text(source, hook),
            source.doc(hook.span.start),
            (snapshot.classes, then),
        )
        for step, hook in then.declaration.hooks.items()
        if step < (then.version or 1)
    }


def _locked(baseline: Baseline, found: Class) -> Iterator[ShippedHook]:
    """The lock has a hook's text, and the commit that last changed the lock has its helpers."""
    entry = merged(baseline.entry_in(lock, found) for lock in baseline.locks)
    newest = max(entry.versions, default=1)
    if newest == 1:
        return
    where = "in the lock"
    snapshot = _commit_of_lock(baseline)
    committed = hooks_in(snapshot, baseline.now, found, where) if snapshot else {}
    steps = {*entry.hooks, *committed} if snapshot else {*entry.hooks, *found.hook_steps}
    for step in sorted(each for each in steps if each < newest):
        text = entry.hooks.get(step)
        if step in committed and text in (None, committed[step].text):
            yield committed[step]
        else:
            yield ShippedHook(step, where, text)


def _commit_of_lock(baseline: Baseline) -> Snapshot | None:
    git = baseline.git
    path = os.path.join(baseline.package.root, LOCK)
    if git is None or git.head.source(path) is None:
        return None
    try:
        return git.at_last_change(path)
    except GitError:
        return None  # the classes whose earlier shapes are missing are named
