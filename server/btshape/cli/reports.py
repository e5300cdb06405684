"""Findings as text, JSON, GitHub annotations or SARIF."""

import json
import os
import unicodedata
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

from btshape import __version__
from btshape.cli.terminal import printable, shown_path, styled
from btshape.history.git import top_of_repository
from btshape.rules.catalog import RULES
from btshape.rules.rule import Finding, Rule
from btshape.shapes.tree import is_under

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


def _extent(finding: Finding) -> _Extent:
    (line, column), (end_line, end_column) = map(finding.source.lines.position, finding.span)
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
        }
        for finding in findings
    ]
    return json.dumps({"findings": entries, "summary": summary}, indent=2)


def _path_in_repository(finding: Finding) -> str:
    """Code hosts place a finding by that. A submodule's files are part of the repository here."""
    path = finding.source.path
    top = top_of_repository(os.path.realpath("."))
    if top is None or not is_under(path, top):
        top = top_of_repository(os.path.dirname(path))
    return os.path.relpath(path, top).replace(os.sep, "/")


def as_github(findings: list[Finding], summary: str) -> str:
    lines = []
    for finding in findings:
        line, column, end_line, end_column = _extent(finding)
        path = _path_in_repository(finding).translate(_GITHUB_PROPERTY)
        properties = f"file={path},line={line},endLine={end_line}"
        if line == end_line:
            properties += f",col={column},endColumn={end_column}"
        properties += f",title={finding.rule.code}"
        level = finding.severity if finding.is_loud else "notice"
        lines.append(f"::{level} {properties}::{finding.message.translate(_GITHUB_DATA)}")
    return "\n".join([*lines, summary.translate(_GITHUB_DATA)])


def _sarif_level(severity: str) -> str:
    return severity if severity in ("error", "warning") else "note"


def _sarif_result(finding: Finding) -> dict[str, object]:
    extent = _extent(finding)
    location = {
        "artifactLocation": {
            "uri": quote(os.fsencode(_path_in_repository(finding))),
            "uriBaseId": "%SRCROOT%",
        },
        "region": {
            "startLine": extent.line,
            "startColumn": extent.column,
            "endLine": extent.end_line,
            "endColumn": extent.end_column,
        },
    }
    return {
        "ruleId": finding.rule.code,
        "level": _sarif_level(finding.severity),
        "message": {"text": finding.message.translate(_SARIF_MESSAGE)},
        "locations": [{"physicalLocation": location}],
    }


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
    results = [_sarif_result(finding) for finding in findings]
    driver = {"name": "btshape", "version": __version__, "rules": rules}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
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
