"""The tally of a replay as text and as JSON."""

from collections.abc import Iterator
from typing import NamedTuple

from btshape.cli.terminal import counted, printable, styled
from btshape.storage.tally import Group, Keys, Note, Tally

_OUTCOMES = {
    "migrated": ("migrated", "good"),
    "failed": ("failed", "error"),
    "suspended": ("left suspended", "error"),
    "stale": ("stale", "warning"),
    "unknown": ("not evaluated", "warning"),
}
_BARE_WORDS = {"migrated": "matching", "failed": "no longer matching"}


class Versions(NamedTuple):
    current: int
    unseen: list[int]  # recorded earlier versions that do not occur in the data


def _groups(tally: Tally) -> list[tuple[str, int | None, Group]]:
    rows = ((name, version, group) for (name, version), group in tally.groups.items())
    return sorted(rows, key=lambda row: (row[0], row[1] is None, row[1] or 0))


def _keys(group: Group) -> dict[str, Keys]:
    return {
        "dropped": group.dropped,
        "missed": group.missed,
        "defaulted": group.defaulted,
        "mistyped": group.mistyped,
    }


def _note_data(note: Note) -> dict[str, object]:
    return {"count": note.count, "file": note.place[0], "term": note.place[1]}


def _group_data(name: str, version: int | None, group: Group) -> dict[str, object]:
    return {
        "name": name,
        "version": version,
        "count": group.outcomes.total(),
        "nested": group.nested,
        **{outcome: group.outcomes[outcome] for outcome in _OUTCOMES},
        "failed": group.outcomes["failed"] + group.outcomes["suspended"],
        **{label: dict(keys.most_common()) for label, keys in _keys(group).items()},
        "reasons": [
            {"outcome": outcome, "reason": note.text, **_note_data(note)}
            for outcome, notes in group.reasons.items()
            for note in notes.by_frequency()
        ],
        "differences": [
            {"difference": note.text, "example": note.example, **_note_data(note)}
            for note in group.differences.by_frequency()
        ],
    }


def as_data(tally: Tally, versions: dict[str, Versions], against: str | None) -> dict[str, object]:
    compared = {each: tally.comparison[each] for each in ("same", "different", "unknown")}
    return {
        **{outcome: tally.totals[outcome] for outcome in ("migrated", "failed", "unknown")},
        "stale": tally.stale,
        "classes": [_group_data(*row) for row in _groups(tally)],
        "unseen": {name: each.unseen for name, each in sorted(versions.items()) if each.unseen},
        "against": {"ref": against, **compared} if against else None,
    }


def _noted(label: str, note: Note) -> str:
    example = f", as in {note.example}" if note.example else ""
    path, position = note.place
    return printable(f"  {label} {note.count}x: {note.text}{example} ({path}, term {position})")


def _group_lines(
    name: str, version: int | None, group: Group, versions: Versions | None
) -> Iterator[str]:
    is_bare = version is None
    words = {outcome: word for outcome, (word, _) in _OUTCOMES.items()}
    words |= _BARE_WORDS if is_bare else {}
    title = f"{name}, bare" if is_bare else f"{name} v{version}"
    if version and versions and version != versions.current:
        title += f" -> v{versions.current}" + " (downgrade)" * (version > versions.current)
    counts = ", ".join(
        styled(f"{group.outcomes[outcome]} {words[outcome]}", style)
        for outcome, (_, style) in _OUTCOMES.items()
        if group.outcomes[outcome]
    )
    yield f"{styled(title, 'bold')}: {counts}" + f" ({group.nested} nested)" * bool(group.nested)
    for outcome, notes in group.reasons.items():
        yield from (_noted(words[outcome], note) for note in notes.by_frequency())
    # A bare Value's reasons have named its keys already.
    for label, keys in () if is_bare else _keys(group).items():
        if keys:
            listed = ", ".join(f"{key} {count}x" for key, count in keys.most_common())
            yield printable(f"  {label}: {listed}")
    yield from (_noted("changed", note) for note in group.differences.by_frequency())


def as_text(tally: Tally, versions: dict[str, Versions], against: str | None) -> str:
    lines = [line for row in _groups(tally) for line in _group_lines(*row, versions.get(row[0]))]
    lines += [""] * bool(lines)
    unseen = [f"{name}@{n}" for name, each in sorted(versions.items()) for n in each.unseen]
    if unseen:
        lines.append(
            f"Recorded, but not in this data: {', '.join(unseen)}. "
            f"If no other store holds them: btshape lock --retire {' --retire '.join(unseen)}"
        )
    if against:
        compared = tally.comparison
        lines.append(
            printable(f"Against {against}: ")
            + f"{compared['same']} the same, {compared['different']} different"
            + f", {compared['unknown']} not compared" * bool(compared["unknown"])
            + "."
        )
    totals = tally.totals
    lines.append(
        f"{counted(totals.total(), 'term')}: {totals['migrated']} migrated, "
        f"{totals['failed']} failed, {totals['unknown']} not evaluated."
        + f" Left in an old shape: {counted(tally.stale, 'nested Value')}."
        * bool(tally.stale)
    )
    return "\n".join(lines)
