"""Asks btshape about a hook, through its command line, and sets that beside the real answers."""

import tempfile
from dataclasses import dataclass
from enum import Enum

from tests.oracle.hooks_folder import Hook
from tests.oracle.literals import has_placeholder, normal_form
from tests.support import Project


class Agreement(Enum):
    SAME = "same"
    UNKNOWN = "unknown"
    DIFFERENT = "different"


@dataclass(frozen=True)
class DryRun:
    input: str
    agreement: Agreement
    detail: str = ""


@dataclass(frozen=True)
class Comparison:
    hook: Hook
    verdict: str
    reason: str
    warnings: list[str]
    dry_runs: list[DryRun]


def compare(hook, answers):
    with tempfile.TemporaryDirectory(prefix="oracle-") as folder:
        project = Project(folder)
        project.commit("\n".join([hook.old, *hook.support.values()]))
        project.work("\n".join([hook.new, *hook.support.values()]))
        findings = project.run("check", "--format", "json").json["findings"]
        (shown,) = project.run("show", hook.name, "--format", "json").json["classes"]
        (verdict,) = (each for each in shown["verdicts"] if each["from"] == 1)
        dry_runs = [
            _dry_run(project, hook, text, real)
            for text, real in zip(hook.inputs, answers, strict=True)
        ]
    loud = [each for each in findings if each["severity"] in ("error", "warning")]
    warnings = [f"{each['code']}: {each['message']}" for each in loud]
    return Comparison(hook, verdict["verdict"], verdict["reason"] or "", warnings, dry_runs)


def _migrate(project, hook, version, text):
    result = project.run("migrate", hook.name, "--from", version, text, "--format", "json")
    if not result.out:
        return {"outcome": "unknown", "reason": result.err.strip()}
    return result.json


def _dry_run(project, hook, text, real):
    ours = _migrate(project, hook, 1, text)
    if ours["outcome"] == "unknown":
        return DryRun(text, Agreement.UNKNOWN, ours["reason"])
    if ours["outcome"] == "failed" and "error" in real:
        return DryRun(text, Agreement.SAME)
    if ours["outcome"] == "failed":
        return DryRun(text, Agreement.DIFFERENT, f"fails {ours['reason']}; really {real['fields']}")
    if "error" in real:
        return DryRun(text, Agreement.DIFFERENT, f"{ours['fields']}; really {real['error']}")
    differences = [*_differences(project, hook, ours["fields"], real["fields"])]
    if differences:
        return DryRun(text, Agreement.DIFFERENT, "; ".join(differences))
    return DryRun(text, Agreement.SAME)


def _differences(project, hook, ours, real):
    """`migrated` promises every field's value, so a placeholder is a difference too."""
    for name in sorted(ours.keys() | real.keys()):
        mine, theirs = ours.get(name, "<absent>"), real.get(name, "<absent>")
        if not _is_same(project, hook, name, mine, theirs):
            yield f"{name} is {mine}, really {theirs}"


def _is_same(project, hook, name, mine, theirs):
    if has_placeholder(mine) or has_placeholder(theirs):
        return False
    if normal_form(mine) == normal_form(theirs):
        return True
    # A value has several spellings. From the current version no hook runs, so this gives
    # btshape's own spelling of the real value.
    echo = _migrate(project, hook, 2, f"#{{#{name} => {theirs}}}")
    return normal_form(mine) == normal_form(echo.get("fields", {}).get(name, ""))
