"""The tally of a replay as text, as JSON and as an exit status."""

from collections.abc import Iterator
from typing import NamedTuple

from btshape.analysis.wording import counted
from btshape.chains.dry_run import Outcome
from btshape.cli.terminal import printable, styled
from btshape.storage.census import Census, ClassCount, FieldCount
from btshape.storage.tally import Agreement, Fate, Group, KeyCounts, Note, Tally
from btshape.storage.terms import Strings, Tear

_WORDS = {
    Fate.MIGRATED: "migrated",
    Fate.FAILED: "failed",
    Fate.SUSPENDED: "left suspended",
    Fate.STALE: "stale",
    Fate.UNKNOWN: "not evaluated",
}
_WORDS_FOR_BARE = _WORDS | {Fate.MIGRATED: "matching", Fate.FAILED: "no longer matching"}
_WORDS_FOR_UPGRADED = _WORDS | {Fate.MIGRATED: "upgraded"}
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
        "through_upgrader": group.through_upgrader,
        "dictionaries": group.dictionaries,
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


def _outgoing(census: Census) -> Iterator[tuple[str, ClassCount, str, FieldCount]]:
    for class_name, counts in sorted(census.classes.items()):
        for name, field in sorted(counts.fields.items()):
            yield class_name, counts, name, field


def _field_data(
    class_name: str, counts: ClassCount, name: str, field: FieldCount
) -> dict[str, object]:
    return {
        "class": class_name,
        "name": name,
        "status": field.status,
        "terms": field.held.terms,
        "instances": field.held.instances,
        "terms_with_class": counts.seen.terms,
        "not_default": None if field.default is None else field.not_default,
    }


def exit_status(tally: Tally) -> int:
    if tally.totals[Outcome.FAILED] or tally.stale:
        return 1
    has_unknown = any(group.fates[Fate.UNKNOWN] for group in tally.groups.values())
    return 2 if has_unknown or tally.tears else 0


def counts_as_data(tally: Tally) -> dict[str, object]:
    return {
        **{outcome.value: tally.totals[outcome] for outcome in Outcome},
        "stale": tally.stale,
        "plain": tally.plain,
        "classes": [_group_data(*row) for row in _groups(tally)],
    }


def as_data(
    tally: Tally, census: Census, versions: dict[str, Versions], against: str | None
) -> dict[str, object]:
    compared = {each.value: tally.comparison[each] for each in Agreement}
    return {
        **counts_as_data(tally),
        "files": [
            {"file": path, "strings": strings, "current_node_sees": _CURRENT_NODE_SEES[strings]}
            for path, strings in tally.files.items()
        ],
        "torn": [{"file": path, **tear._asdict()} for path, tear in tally.tears.items()],
        "skipped": tally.skipped,
        "fields": [_field_data(*row) for row in _outgoing(census)],
        "unseen": {name: each.unseen for name, each in sorted(versions.items()) if each.unseen},
        "against": {"ref": against, **compared} if against else None,
    }


def _noted(label: str, note: Note) -> str:
    example = f", as in {note.example}" if note.example else ""
    path, position = note.place
    return printable(f"  {label} {note.count}x: {note.text}{example} ({path}, term {position})")


def _title(name: str, version: int | None, group: Group, versions: Versions | None) -> str:
    if version is None:
        if not group.dictionaries:
            return f"{name}, bare"
        if group.dictionaries == group.fates.total():
            return f"{name}, from Dictionaries"
        return f"{name}, bare and from Dictionaries"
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
    if group.through_upgrader:
        words = _WORDS_FOR_UPGRADED
    counts = ", ".join(
        styled(f"{group.fates[fate]} {words[fate]}", _STYLES[fate])
        for fate in Fate
        if group.fates[fate]
    )
    if group.nested:
        counts += f" ({group.nested} nested)"
    yield f"{styled(_title(name, version, group, versions), 'bold')}: {counts}"
    for fate, notes in group.reasons.items():
        yield from (_noted(words[fate], note) for note in notes.by_frequency())
    # A bare Value's reasons have named its other keys already.
    listed_keys = {"defaulted": group.defaulted} if is_bare else _keys(group)
    for label, keys in listed_keys.items():
        if keys:
            listed = ", ".join(f"{key} {count}x" for key, count in keys.most_common())
            yield printable(f"  {label}: {listed}")
    yield from (_noted("changed", note) for note in group.differences.by_frequency())


def _field_line(class_name: str, counts: ClassCount, name: str, field: FieldCount) -> str:
    held = field.held
    line = f"  {class_name}.{name}, {field.status}: in {held.terms or 'none'}"
    line += f" of {counted(counts.seen.terms, 'term')}"
    if held.instances != held.terms:
        line += f" ({held.instances} instances)"
    if held.terms and field.default is not None:
        others = field.not_default
        line += (
            f", {others}x with a value other than the default"
            if others
            else ", always with the default"
        )
    return printable(line)


def _tear_line(path: str, tear: Tear) -> str:
    line = (
        f"{path} is torn after {counted(tear.terms_before, 'term')}, at byte {tear.offset}. "
        f"What follows ({counted(tear.unread_bytes, 'byte')}) was not replayed: {tear.reason}."
    )
    return styled(line, "warning")


def _some_files(paths: list[str]) -> str:
    files = ", ".join(paths[:_MOST_FILES_NAMED])
    if others := paths[_MOST_FILES_NAMED:]:
        files += f" and {counted(len(others), 'other file')}"
    return files


def _era_lines(tally: Tally) -> Iterator[str]:
    for era, sentence in _ERAS.items():
        paths = [path for path, strings in tally.files.items() if strings is era]
        if paths:
            yield printable(sentence.format(files=_some_files(paths)))


def _comparison_line(tally: Tally, against: str) -> str:
    compared = tally.comparison
    counts = f"{compared[Agreement.SAME]} the same, {compared[Agreement.DIFFERENT]} different"
    if compared[Agreement.UNKNOWN]:
        counts += f", {compared[Agreement.UNKNOWN]} not compared"
    return printable(f"Against {against}: {counts}.")


def _totals_line(tally: Tally) -> str:
    totals = tally.totals
    line = (
        f"{counted(totals.total() + tally.plain, 'term')}: {totals[Outcome.MIGRATED]} migrated, "
        f"{totals[Outcome.FAILED]} failed, {totals[Outcome.UNKNOWN]} not evaluated"
    )
    line += f", {tally.plain} with no instance in them." if tally.plain else "."
    if tally.tears:
        line += f" Not read to the end: {counted(len(tally.tears), 'torn file')}."
    if tally.stale:
        line += f" Left in an old shape: {counted(tally.stale, 'nested Value')}."
    return line


def as_text(
    tally: Tally, census: Census, versions: dict[str, Versions], against: str | None
) -> str:
    lines: list[str] = []
    for name, version, group in _groups(tally):
        lines += _group_lines(name, version, group, versions.get(name))
    if lines:
        lines.append("")
    if fields := [_field_line(*row) for row in _outgoing(census)]:
        scope = ", in what could be read" if tally.tears else ""
        lines += [styled(f"Retired and deprecated fields{scope}", "bold") + ":", *fields, ""]
    lines += (_tear_line(path, tear) for path, tear in tally.tears.items())
    if tally.skipped:
        lines.append(printable(f"Skipped, as they hold no terms: {_some_files(tally.skipped)}."))
    if tally.plain:
        lines.append("Terms with no instance in them were not checked. For Dictionaries, see --as.")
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
