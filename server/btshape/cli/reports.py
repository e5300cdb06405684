"""Findings as text, JSON, GitHub annotations or SARIF."""

import json
import os
import unicodedata
from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

from btshape import __version__
from btshape.cli.listed_fixes import ListedFixes, list_fixes
from btshape.cli.terminal import printable, shown_path, styled
from btshape.edits.text import Edit, Fix
from btshape.history.git import top_of_repository
from btshape.rules.catalog import RULES
from btshape.rules.rule import Finding, Rule
from btshape.shapes.tree import is_under, relative_path

_EXCERPT_WIDTH = 160
# In SARIF, braces make a placeholder and square brackets a link.
_SARIF_BRACES = str.maketrans({"{": "{{", "}": "}}"})
_SARIF_MESSAGE = _SARIF_BRACES | str.maketrans({"[": "\\[", "]": "\\]"})
_GITHUB_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY = _GITHUB_DATA | str.maketrans({":": "%3A", ",": "%2C"})


class _Extent(NamedTuple):
    """Lines and columns count from 1."""

    line: int
    column: int
    end_line: int
    end_column: int


def _extent(part: Finding | Edit) -> _Extent:
    (line, column), (end_line, end_column) = map(part.source.lines.position, part.span)
    return _Extent(line + 1, column + 1, end_line + 1, end_column + 1)


def _width(text: str) -> int:
    letters = (letter for letter in text.replace("\t", "    ") if not unicodedata.combining(letter))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in letters)


def _excerpt(finding: Finding) -> str:
    line, column, end_line, end_column = _extent(finding)
    text = finding.source.lines.line(line - 1)
    if not text:
        return ""
    skipped = max(0, column - _EXCERPT_WIDTH // 2) if len(text) > _EXCERPT_WIDTH else 0
    shown = text[skipped : skipped + _EXCERPT_WIDTH]
    start = column - 1 - skipped
    marked = shown[start : end_column - 1 - skipped] if end_line == line else shown[start:]
    marker = " " * _width(shown[:start]) + styled("^" * max(1, _width(marked)), finding.severity)
    code = printable(shown.replace("\t", "    "))
    return f"\n{styled(f'{line:>5} |', 'dim')} {code}\n{styled('      |', 'dim')} {marker}"


def as_text(findings: list[Finding], summary: str) -> str:
    blocks = []
    for finding in findings:
        extent = _extent(finding)
        place = styled(f"{shown_path(finding.source.path)}:{extent.line}:{extent.column}:", "bold")
        label = styled(f"{finding.severity}[{finding.rule.code}]", finding.severity)
        blocks.append(f"{place} {label} {printable(finding.message)}{_excerpt(finding)}")
    return "\n\n".join([*blocks, summary])


def _json_fix(fix: Fix) -> dict[str, object]:
    edits = [
        {"path": shown_path(edit.source.path), **_extent(edit)._asdict(), "text": edit.text}
        for edit in fix.edits
    ]
    return {"title": fix.title, "guess": not fix.certain, "edits": edits}


def _notes_on_fixes(listed: ListedFixes) -> dict[str, object]:
    notes = {"fixed_with": listed.fixed_with, "fixes_failed": listed.failure}
    return {key: note for key, note in notes.items() if note is not None}


def as_json(findings: list[Finding], summary: str) -> str:
    entries = [
        {
            "code": finding.rule.code,
            "severity": finding.severity,
            "path": shown_path(finding.source.path),
            **_extent(finding)._asdict(),
            "class": finding.class_name,
            "fields": finding.fields,
            "message": finding.message,
            "fixes": [_json_fix(fix) for fix in listed.fixes],
            **_notes_on_fixes(listed),
        }
        for finding, listed in zip(findings, list_fixes(findings), strict=True)
    ]
    return json.dumps({"findings": entries, "summary": summary}, indent=2)


def _path_in_repository(path: str) -> str:
    """Code hosts place a finding by that. A submodule's files are part of the repository here."""
    top = top_of_repository(os.path.realpath("."))
    if top is None or not is_under(path, top):
        top = top_of_repository(os.path.dirname(path))
    return relative_path(path, top)


def as_github(findings: list[Finding], summary: str) -> str:
    lines = []
    for finding in findings:
        line, column, end_line, end_column = _extent(finding)
        path = _path_in_repository(finding.source.path).translate(_GITHUB_PROPERTY)
        properties = f"file={path},line={line},endLine={end_line}"
        if line == end_line:
            properties += f",col={column},endColumn={end_column}"
        properties += f",title={finding.rule.code}"
        level = finding.severity if finding.is_loud else "notice"
        lines.append(f"::{level} {properties}::{finding.message.translate(_GITHUB_DATA)}")
    return "\n".join([*lines, summary.translate(_GITHUB_DATA)])


def _sarif_level(severity: str) -> str:
    return severity if severity in ("error", "warning") else "note"


def _sarif_file(path: str) -> dict[str, str]:
    return {"uri": quote(os.fsencode(_path_in_repository(path))), "uriBaseId": "%SRCROOT%"}


def _sarif_region(part: Finding | Edit) -> dict[str, int]:
    line, column, end_line, end_column = _extent(part)
    return {"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column}


def _sarif_fix(fix: Fix) -> dict[str, object]:
    changes = []
    for path, edits in groupby(fix.edits, key=lambda edit: edit.source.path):
        replacements = [
            {"deletedRegion": _sarif_region(edit), "insertedContent": {"text": edit.text}}
            for edit in edits
        ]
        changes.append({"artifactLocation": _sarif_file(path), "replacements": replacements})
    return {
        "description": {"text": fix.title.translate(_SARIF_MESSAGE)},
        "artifactChanges": changes,
        "properties": {"guess": not fix.certain},
    }


def _sarif_result(finding: Finding, listed: ListedFixes) -> dict[str, object]:
    location = {
        "artifactLocation": _sarif_file(finding.source.path),
        "region": _sarif_region(finding),
    }
    result: dict[str, object] = {
        "ruleId": finding.rule.code,
        "level": _sarif_level(finding.severity),
        "message": {"text": finding.message.translate(_SARIF_MESSAGE)},
        "locations": [{"physicalLocation": location}],
    }
    if listed.fixes:
        result["fixes"] = [_sarif_fix(fix) for fix in listed.fixes]
    if notes := _notes_on_fixes(listed):
        result["properties"] = notes
    return result


def _sarif_rule(rule: Rule) -> dict[str, object]:
    explanation = rule.explanation.translate(_SARIF_BRACES)
    paragraph = " ".join(explanation.partition("\n\n")[0].split())
    sentence = paragraph.partition(". ")[0].removesuffix(".") + "."
    return {
        "id": rule.code,
        "shortDescription": {"text": sentence},
        "fullDescription": {"text": paragraph},
        "help": {"text": explanation, "markdown": explanation},
        "defaultConfiguration": {"level": _sarif_level(rule.severity)},
    }


def as_sarif(findings: list[Finding], summary: str) -> str:
    rules = [_sarif_rule(rule) for rule in RULES.values()]
    results = [*map(_sarif_result, findings, list_fixes(findings))]
    driver = {"name": "btshape", "version": __version__, "rules": rules}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
        "results": results,
        "properties": {"summary": summary},
    }
    schema = (
        "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
    )
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


REPORTS: dict[str, Callable[[list[Finding], str], str]] = {
    "text": as_text,
    "json": as_json,
    "github": as_github,
    "sarif": as_sarif,
}
