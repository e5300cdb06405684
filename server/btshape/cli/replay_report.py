"""The tally of a replay as text and as JSON."""

from collections.abc import Iterator
from typing import NamedTuple

from btshape.chains.dry_run import Outcome
from btshape.cli.terminal import counted, printable, styled
from btshape.storage.tally import Agreement, Fate, Group, KeyCounts, Note, Tally
from btshape.storage.terms import Strings

_WORDS = {
    Fate.MIGRATED: "migrated",
    Fate.FAILED: "failed",
    Fate.SUSPENDED: "left suspended",
    Fate.STALE: "stale",
    Fate.UNKNOWN: "not evaluated",
}
_WORDS_FOR_BARE = _WORDS | {Fate.MIGRATED: "matching", Fate.FAILED: "no longer matching"}
_STYLES = {
    Fate.MIGRATED: "good",
    Fate.FAILED: "error",
    Fate.SUSPENDED: "error",
    Fate.STALE: "warning",
    Fate.UNKNOWN: "warning",
}

_ERAS = {
    Strings.TAGGED: (
        "Tagged Strings, as written since October 2026, in {files}. "
        "A current node sees the same Strings."
    ),
    Strings.UNTAGGED: (
        "Untagged text, as Strings were written before October 2026, in {files}. "
        "It was replayed as Strings. A current node would see Binaries, which was not rehearsed."
    ),
}
_CURRENT_NODE_SEES = {Strings.TAGGED: "String", Strings.UNTAGGED: "Binary", Strings.NONE: None}
_MOST_FILES_NAMED = 3


class Versions(NamedTuple):
    current: int
    unseen: list[int]  # recorded earlier versions that do not occur in the data


def _groups(tally: Tally) -> list[tuple[str, int | None, Group]]:
    rows = ((name, version, group) for (name, version), group in tally.groups.items())
    return sorted(rows, key=lambda row: (row[0], row[1] is None, row[1] or 0))


def _keys(group: Group) -> dict[str, KeyCounts]:
    return {
        "dropped": group.dropped,
        "missed": group.missed,
        "defaulted": group.defaulted,
        "mistyped": group.mistyped,
    }


def _note_data(note: Note) -> dict[str, object]:
    path, position = note.place
    return {"count": note.count, "file": path, "term": position}


def _group_data(name: str, version: int | None, group: Group) -> dict[str, object]:
    return {
        "name": name,
        "version": version,
        "count": group.fates.total(),
        "nested": group.nested,
        **{fate.value: group.fates[fate] for fate in Fate},
        "failed": group.fates[Fate.FAILED] + group.fates[Fate.SUSPENDED],
        **{label: dict(keys.most_common()) for label, keys in _keys(group).items()},
        "reasons": [
            {"outcome": fate, "reason": note.text, **_note_data(note)}
            for fate, notes in group.reasons.items()
            for note in notes.by_frequency()
        ],
        "differences": [
            {"difference": note.text, "example": note.example, **_note_data(note)}
            for note in group.differences.by_frequency()
        ],
    }


def as_data(tally: Tally, versions: dict[str, Versions], against: str | None) -> dict[str, object]:
    compared = {each.value: tally.comparison[each] for each in Agreement}
    return {
        **{outcome.value: tally.totals[outcome] for outcome in Outcome},
        "stale": tally.stale,
        "classes": [_group_data(*row) for row in _groups(tally)],
        "files": [
            {"file": path, "strings": strings, "current_node_sees": _CURRENT_NODE_SEES[strings]}
            for path, strings in tally.files.items()
        ],
        "unseen": {name: each.unseen for name, each in sorted(versions.items()) if each.unseen},
        "against": {"ref": against, **compared} if against else None,
    }


def _noted(label: str, note: Note) -> str:
    example = f", as in {note.example}" if note.example else ""
    path, position = note.place
    return printable(f"  {label} {note.count}x: {note.text}{example} ({path}, term {position})")


def _title(name: str, version: int | None, versions: Versions | None) -> str:
    if version is None:
        return f"{name}, bare"
    if versions is None or version == versions.current:
        return f"{name} v{version}"
    title = f"{name} v{version} -> v{versions.current}"
    if version > versions.current:
        title += " (downgrade)"
    return title


def _group_lines(
    name: str, version: int | None, group: Group, versions: Versions | None
) -> Iterator[str]:
    is_bare = version is None
    words = _WORDS_FOR_BARE if is_bare else _WORDS
    counts = ", ".join(
        styled(f"{group.fates[fate]} {words[fate]}", _STYLES[fate])
        for fate in Fate
        if group.fates[fate]
    )
    if group.nested:
        counts += f" ({group.nested} nested)"
    yield f"{styled(_title(name, version, versions), 'bold')}: {counts}"
    for fate, notes in group.reasons.items():
        yield from (_noted(words[fate], note) for note in notes.by_frequency())
    # A bare Value's reasons have named its keys already.
    if not is_bare:
        for label, keys in _keys(group).items():
            if keys:
                listed = ", ".join(f"{key} {count}x" for key, count in keys.most_common())
                yield printable(f"  {label}: {listed}")
    yield from (_noted("changed", note) for note in group.differences.by_frequency())


def _era_lines(tally: Tally) -> Iterator[str]:
    for era, sentence in _ERAS.items():
        paths = [path for path, strings in tally.files.items() if strings is era]
        files = ", ".join(paths[:_MOST_FILES_NAMED])
        if others := paths[_MOST_FILES_NAMED:]:
            files += f" and {counted(len(others), 'other file')}"
        if paths:
            yield printable(sentence.format(files=files))


def _comparison_line(tally: Tally, against: str) -> str:
    compared = tally.comparison
    counts = f"{compared[Agreement.SAME]} the same, {compared[Agreement.DIFFERENT]} different"
    if compared[Agreement.UNKNOWN]:
        counts += f", {compared[Agreement.UNKNOWN]} not compared"
    return printable(f"Against {against}: {counts}.")


def _totals_line(tally: Tally) -> str:
    totals = tally.totals
    line = (
        f"{counted(totals.total(), 'term')}: {totals[Outcome.MIGRATED]} migrated, "
        f"{totals[Outcome.FAILED]} failed, {totals[Outcome.UNKNOWN]} not evaluated."
    )
    if tally.stale:
        line += f" Left in an old shape: {counted(tally.stale, 'nested Value')}."
    return line


def as_text(tally: Tally, versions: dict[str, Versions], against: str | None) -> str:
    lines: list[str] = []
    for name, version, group in _groups(tally):
        lines += _group_lines(name, version, group, versions.get(name))
    if lines:
        lines.append("")
    lines += _era_lines(tally)
    unseen = [f"{name}@{n}" for name, each in sorted(versions.items()) for n in each.unseen]
    if unseen:
        lines.append(
            f"Recorded, but not in this data: {', '.join(unseen)}. "
            f"If no other store holds them: btshape lock --retire {' --retire '.join(unseen)}"
        )
    if against:
        lines.append(_comparison_line(tally, against))
    lines.append(_totals_line(tally))
    return "\n".join(lines)
