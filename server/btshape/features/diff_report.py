"""A diff in sentences, with names between backticks, for any format to lay out."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from btshape.analysis.field_changes import FieldChanges
from btshape.analysis.judgements import WORST_FIRST, Judgement
from btshape.analysis.verdicts import VerdictState
from btshape.analysis.wording import listed
from btshape.features import markdown
from btshape.features.chain_view import declaration_of
from btshape.features.class_diff import (
    ClassDiff,
    HookDiff,
    HookState,
    has_other_ancestors,
    redeclared,
)
from btshape.history.lock import locked_ancestors
from btshape.shapes.model import Field, Shape
from btshape.shapes.naming import hook_selector

_MOST_ON_ONE_LINE = 2
_HOOK_WORDS = {
    HookState.NEW: "is new",
    HookState.CHANGED: "has changed",
    HookState.NOT_COMPARED: "is rewritten, and cannot be compared",
    HookState.REMOVED: "is removed",
}


class Row(NamedTuple):
    label: str
    sentences: tuple[str, ...]
    state: VerdictState | None = None
    scope: str = ""  # what follows the state, as in " for `Cart`"


class Section(NamedTuple):
    """Classes of which the same is to be said, as after a change to their ancestor."""

    classes: list[ClassDiff]
    versions: str
    rows: tuple[Row, ...]


def harmful_first(classes: Sequence[ClassDiff]) -> list[ClassDiff]:
    return sorted(classes, key=lambda each: (each.harm, each.name, each.path or ""))


def summary_rows(classes: Sequence[ClassDiff]) -> list[Row]:
    upgrade = _tally("Upgrade", classes, lambda each: each.upgrade)
    return [
        upgrade._replace(sentences=(*upgrade.sentences, *_drops(classes))),
        _tally("Rollback", classes, lambda each: each.rollback),
        Row("Rolling deploy", tuple(_deploy_summary(classes)) or ("Old nodes refuse nothing.",)),
    ]


def _drops(classes: Sequence[ClassDiff]) -> Iterator[str]:
    sound = [it for it in classes if it.upgrade.state is not VerdictState.FAULTY and it.to_version]
    if names := [f"{each.name}.{name}" for each in sound for name in each.changes.given_up]:
        yield f"Drops {listed(names)} on purpose."
    if names := [f"{each.name}.{name}" for each in sound for name in each.changes.unmentioned]:
        yield f"Drops {listed(names)}, which no hook mentions."


def _tally(
    label: str, classes: Sequence[ClassDiff], answer: Callable[[ClassDiff], Judgement]
) -> Row:
    names = {
        state: [it.name for it in classes if answer(it).state is state] for state in WORST_FIRST
    }
    worst, *others = [state for state in WORST_FIRST if names[state]]
    if worst is VerdictState.SAFE:
        return Row(label, (), worst)
    rest = [f"Not checked for {listed(names[it])}." for it in others if it is not VerdictState.SAFE]
    return Row(label, tuple(rest), worst, f" for {listed(names[worst])}")


def is_refused(diff: ClassDiff) -> bool:
    """Whether an old node refuses a new node's envelope of it."""
    return diff.rise > 0 or (diff.from_version is None and diff.changes.new.is_value)


def _deploy_summary(classes: Sequence[ClassDiff]) -> Iterator[str]:
    refused = [name for it in classes if is_refused(it) for name in (it.name, *it.wrappers)]
    if refused:
        yield f"Old nodes refuse new envelopes of {listed(dict.fromkeys(refused))}."
    if fallen := [each.name for each in classes if each.rise < 0]:
        yield f"New nodes refuse old envelopes of {listed(fallen)}."
    if jumps := [f"`{each.name}` by {each.rise}" for each in classes if each.rise > 1]:
        yield f"More than one version at once: {listed(jumps, mark='')}."


def deploy_sentences(diff: ClassDiff) -> Iterator[str]:
    if diff.from_version is None and is_refused(diff):
        yield "Old nodes lack the class, and refuse it on the wire."
    elif diff.rise > 0:
        yield f"Old nodes refuse a v{diff.to_version} envelope on the wire (`shape_version_ahead`)."
    elif diff.rise < 0:
        yield f"New nodes refuse a v{diff.from_version} envelope on the wire."
    if diff.rise and diff.wrappers:
        yield f"That goes for {listed(diff.wrappers)} too, with one inside."
    if diff.rise and "Actor" in diff.changes.new.ancestors:
        yield "References to its actors still pass."
    if diff.rise > 1:
        yield f"It rises by {diff.rise} versions in one release; Beamtalk advises one."


def sections(classes: Sequence[ClassDiff]) -> list[Section]:
    alike: dict[tuple[str, tuple[Row, ...]], list[ClassDiff]] = {}
    for diff in classes:
        alike.setdefault((_versions(diff), tuple(_rows(diff))), []).append(diff)
    return [Section(diffs, versions, rows) for (versions, rows), diffs in alike.items()]


def _versions(diff: ClassDiff) -> str:
    if diff.from_version is None:
        return "new"
    if diff.to_version is None:
        return "removed"
    return (
        f"v{diff.from_version} → v{diff.to_version}" if diff.rise else f"still v{diff.to_version}"
    )


def _rows(diff: ClassDiff) -> Iterator[Row]:
    fields = [*field_sentences(diff.changes), *(_new_default(*it) for it in diff.new_defaults)]
    actor = ["In its actors."] if any(home.kind == "actor" for home in diff.homes) else []
    rows = [
        Row("Fields", tuple(fields)),
        *(Row("Hook", tuple(_hook_sentences(hook))) for hook in diff.hooks),
        Row("Lives", (*actor, *diff.home_notes)),
        Row("Upgrade", tuple(diff.upgrade.sentences), diff.upgrade.state),
        Row("Rollback", tuple(diff.rollback.sentences), diff.rollback.state),
        Row("Rolling deploy", tuple(deploy_sentences(diff))),
    ]
    if diff.from_version is None:
        # Of a new class, only what is out of the ordinary is worth a line.
        rows[0] = Row("Fields", (_all([*diff.changes.new.fields]) or "None.",))
        rows = [row for row in rows if row.state is not VerdictState.SAFE]
    return (row for row in rows if row.sentences or row.state)


def field_sentences(changes: FieldChanges) -> Iterator[str]:
    added, _, retyped = changes.difference
    if changes.lost:
        yield f"Drops {_all(changes.lost)}."
    for old, new in changes.renamed.items():
        how = ", and converts it" if old in changes.recomputed else ""
        yield f"Renames `{old}` to `{new}`{how}."
    for names, targets in changes.moves:
        yield f"Moves {_all(names)} into {_all(targets)}."
    for change in retyped:
        yield f"Retypes `{change.new.name}` {change}."
    if changes.converted:
        yield f"Converts {_all(changes.converted)}."
    if changes.filled:
        yield f"Replaces `nil` in {_all(changes.filled)}."
    if changes.reset:
        yield f"Resets {_all(changes.reset)}."
    for field in added:
        yield f"Adds `{declaration_of(field)}`."
    yield from _redeclarations(changes)


def _redeclarations(changes: FieldChanges) -> Iterator[str]:
    if has_other_ancestors(changes):
        yield f"Its ancestors go from {_line_of(changes.old)} to {_line_of(changes.new)}."
    for before, after in redeclared(changes):
        if before.owner != after.owner:
            yield f"Moves `{after.name}` from `{before.owner}` to `{after.owner}`."
        if before.late != after.late:
            yield f"`{after.name}` is {'now' if after.late else 'no longer'} `late`."


def _line_of(shape: Shape) -> str:
    return f"`{' < '.join(locked_ancestors(shape))}`"


def _all(names: Sequence[str]) -> str:
    """Unlike `listed`, it leaves none out."""
    return ", ".join(f"`{name}`" for name in names)


def _new_default(old: Field, new: Field) -> str:
    before, after = (f"`{each.default}`" if each.default else "none" for each in (old, new))
    return f"The default of `{new.name}` goes from {before} to {after}."


def _hook_sentences(hook: HookDiff) -> Iterator[str]:
    what = f"`{hook_selector(hook.step)}` {_HOOK_WORDS[hook.state]}"
    yield f"{what}: {hook.detail}." if hook.detail else f"{what}."
    if hook.doc.strip():
        yield f"“{' '.join(hook.doc.split())}”"


def markdown_row(row: Row) -> str:
    """An item of a list."""
    sentences = [*map(markdown.prose, row.sentences)]
    item = f"- {row.label}:"
    if row.state:
        item += f" **{row.state}** {markdown.prose(row.scope)}".rstrip() + "."
    if len(sentences) > _MOST_ON_ONE_LINE:
        return "\n  - ".join([item, *sentences])
    return " ".join([item, *sentences])
