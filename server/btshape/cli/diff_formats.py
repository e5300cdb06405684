"""A diff as text, Markdown and JSON."""

import json
import shutil
import sys
from collections.abc import Callable
from textwrap import wrap
from typing import NamedTuple

from btshape.analysis.rollback import discarded
from btshape.analysis.wording import counted
from btshape.cli.show import home_as_data
from btshape.cli.terminal import VERDICT_STYLES, printable, shown_path, styled
from btshape.features import markdown
from btshape.features.class_diff import ClassDiff
from btshape.features.diff import Diff
from btshape.features.diff_report import (
    Row,
    Section,
    deploy_sentences,
    is_refused,
    markdown_row,
    sections,
    summary_rows,
)
from btshape.features.summary import omission_sentences

_LABEL_WIDTH = len("Rolling deploy  ")
_NARROWEST = 40


class Sides(NamedTuple):
    old: str
    new: str


def _headline(diff: Diff, sides: Sides) -> str:
    between = f"between {sides.old} and {sides.new}"
    if diff.classes:
        verb = "changes" if len(diff.classes) == 1 else "change"
        return f"{counted(len(diff.classes), 'class')} with state {verb} {between}."
    scope = ", in what could be compared" if diff.omissions else ""
    return f"No field, version or hook changes {between}{scope}."


def _summary(diff: Diff) -> list[Row]:
    rows = summary_rows(diff.classes) if diff.classes else []
    if diff.omissions:
        rows.append(Row("Not compared", tuple(omission_sentences(diff.omissions))))
    return rows


def _path(section: Section) -> str:
    path = section.classes[0].path
    return shown_path(path) if path and len(section.classes) == 1 else ""


# ---- Text ----


def as_text(diff: Diff, sides: Sides) -> str:
    lines = [styled(_headline(diff, sides), "bold"), *map(_text_row, _summary(diff))]
    for section in sections(diff.classes):
        names = styled(", ".join(each.name for each in section.classes), "bold")
        lines += ["", f"{names}  {section.versions}  {styled(_path(section), 'dim')}".rstrip()]
        lines += map(_text_row, section.rows)
    return "\n".join(lines)


def _text_row(row: Row) -> str:
    lines = [line for sentence in row.sentences for line in _wrapped(sentence)]
    if row.state:
        lines.insert(0, styled(row.state, VERDICT_STYLES[row.state]) + printable(row.scope))
    return f"  {row.label.ljust(_LABEL_WIDTH)}" + f"\n  {' ' * _LABEL_WIDTH}".join(lines)


def _wrapped(sentence: str) -> list[str]:
    """In a log or a pipe it stays on one line, where a search finds it."""
    line = printable(" ".join(sentence.split()))
    if not sys.stdout.isatty():
        return [line]
    width = max(shutil.get_terminal_size().columns - _LABEL_WIDTH - 2, _NARROWEST)
    return wrap(line, width, subsequent_indent="  ", break_on_hyphens=False)


# ---- Markdown ----


def as_markdown(diff: Diff, sides: Sides) -> str:
    blocks = [
        "## What this does to existing data",
        markdown.prose(_headline(diff, sides)),
        "\n".join(map(markdown_row, _summary(diff))),
    ]
    for section in sections(diff.classes):
        names = ", ".join(markdown.text(each.name) for each in section.classes)
        blocks += [f"### {names}: {section.versions}", markdown.text(_path(section))]
        blocks.append("\n".join(map(markdown_row, section.rows)))
    return printable("\n\n".join(filter(None, blocks)))


# ---- JSON ----


def as_json(diff: Diff, sides: Sides) -> str:
    summary = " ".join([_headline(diff, sides), *omission_sentences(diff.omissions)])
    return json.dumps({"classes": [*map(_as_data, diff.classes)], "summary": summary}, indent=2)


def _as_data(diff: ClassDiff) -> dict[str, object]:
    changes = diff.changes
    added, dropped, retyped = changes.difference
    return {
        "name": diff.name,
        "path": diff.path and shown_path(diff.path),
        "from_version": diff.from_version,
        "to_version": diff.to_version,
        "added": [field.name for field in added],
        "dropped": [field.name for field in dropped],
        "renamed": changes.renamed,
        "moved": changes.moved,
        "retyped": [change.new.name for change in retyped],
        "converted": changes.converted + changes.filled,
        "defaults": {new.name: [old.default, new.default] for old, new in diff.new_defaults},
        "hooks": [hook._asdict() for hook in diff.hooks],
        "homes": [*map(home_as_data, diff.homes)],
        "upgrade": diff.upgrade.state,
        "upgrade_reasons": diff.upgrade.sentences,
        "rollback": diff.rollback.state,
        "rollback_reasons": diff.rollback.sentences,
        "rollback_loses": discarded(changes),
        "refused_by_old_nodes": is_refused(diff),
        "rolling_deploy": [*deploy_sentences(diff)],
    }


FORMATS: dict[str, Callable[[Diff, Sides], str]] = {
    "text": as_text,
    "markdown": as_markdown,
    "json": as_json,
}
