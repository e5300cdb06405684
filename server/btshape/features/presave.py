"""The one line that is shown on saving a change that would lose state."""

from collections.abc import Iterable

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.project import ProjectAnalysis
from btshape.analysis.saved_only import harms_only_saves, is_below_saves_only, is_new
from btshape.analysis.wording import class_title, listed
from btshape.rules.bumps import VERSION_DECREASED
from btshape.rules.rule import Finding, Group
from btshape.rules.unbumped import DROPPED, RETYPED

# Each follows the name of the class.
_HARMS = {
    "dropped-without-bump": "instances lose {} without a version bump",
    "retyped-without-bump": "instances keep the old type in {} without a version bump",
    "bump-without-migration": "instances lose {} if you reload before writing the hook",
    "field-lost": "instances lose {} in the migration",
    "field-left-unset": "instances are left with nothing in {}",
    "missing-key": "fails to migrate: a hook reads the key {}, which old data lacks",
    "undeclared-key": "loses what a hook writes to {}, which is no field",
    "discarded-update": "loses an update in a hook that discards its result",
    "wrong-field-type": "instances get the wrong type in {} from the migration",
    "reused-field-name": "instances get an old field's value in {}",
    "embedded-value-not-migrated": "instances hold Values in {} that keep their old shape",
    "stored-value-changed": "data that is already stored does not follow the change to {}",
    "version-decreased": "instances go down a version, and lose what it lacks",
    "version-conflict": "has two shapes under one version",
    "bad-migration-result": "fails to migrate: a hook raises or gives no Dictionary",
    "migration-raises": "fails to migrate: a hook raises on some old data",
    "migration-changed": "has a shipped hook that is gone or gives another result",
    "example-mismatch": "has a hook that contradicts its example",
}
_MOST_FIELDS = 3


def lossy(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(
        (
            each
            for each in findings
            if each.lossy or (each.is_loud and each.rule.group in (Group.CHANGES, Group.CHAINS))
        ),
        key=lambda each: (not each.is_loud, each.rule is not DROPPED),
    )


def with_quotes(message: str) -> str:
    """For the places where editors show no Markdown."""
    return message.replace("`", "'")


def pop_up(message: str) -> str:
    return f"btshape: {with_quotes(message)}"


def changed_class(project: ProjectAnalysis, path: str, finding: Finding) -> ClassAnalysis | None:
    """The class of the saved file that is the cause. A Value's finding may be on its holder."""
    if finding.rule in (DROPPED, RETYPED):
        path = finding.source.path  # a descendant answers for its own data
    for analysis in project.classes_in(path):
        if finding.source.path != path or analysis.name == finding.class_name:
            return analysis
    return None


def rests_on_saves(changed: ClassAnalysis, finding: Finding) -> bool:
    if finding.rule is VERSION_DECREASED:
        return is_below_saves_only(changed)
    if finding.rule in (DROPPED, RETYPED) and changed.has_instances:
        return harms_only_saves(changed, finding.fields)
    return is_new(changed)


def warning(project: ProjectAnalysis, path: str, findings: list[Finding]) -> str:
    """For a save of that file."""
    first = findings[0]
    fields = [f"`{name}`" for name in first.fields]
    if len(fields) > _MOST_FIELDS:
        fields[_MOST_FIELDS - 1 :] = [f"{len(fields) - _MOST_FIELDS + 1} more"]
    harm = _HARMS.get(first.rule.code, f"has a finding, `{first.rule.code}`")
    name = class_title(project.classes, first.class_name or "", first.source.path)
    message = f"{name} {harm.format(listed(fields, mark=''))}"
    changed = changed_class(project, path, first)
    if changed and rests_on_saves(changed, first):
        message = f"if an earlier save was ever loaded, {message}"
    if others := {finding.fields for finding in findings} - {first.fields}:
        message += f" (+{len(others)} more)"
    return pop_up(message)
