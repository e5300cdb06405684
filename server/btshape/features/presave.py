"""The one line that is shown on saving a change that would lose state."""

from collections.abc import Iterable

from btshape.rules.rule import Finding, Group

_EFFECTS = {
    "dropped-without-bump": "drops {} without a version bump",
    "retyped-without-bump": "retypes {} without a version bump",
    "bump-without-migration": "drops {} before its hook is written",
    "field-lost": "loses {} in its migration",
    "field-left-unset": "leaves {} unset in old instances",
    "missing-key": "reads {}, which old data lacks",
    "undeclared-key": "writes {}, which is no field",
    "wrong-field-type": "gets the wrong type in {}",
    "reused-field-name": "brings back the old {}",
    "embedded-value-not-migrated": "holds Values in {} that keep their old shape",
    "stored-value-changed": "changes {}, and stored data is not rebuilt",
    "version-decreased": "goes back to a lower version",
    "bad-migration-result": "has a hook that fails",
}
_MOST_FIELDS = 3
_Identity = tuple[str, str | None, tuple[str, ...]]


def lossy(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(
        (
            each
            for each in findings
            if each.lossy or (each.is_loud and each.rule.group in (Group.CHANGES, Group.CHAINS))
        ),
        key=lambda each: (not each.is_loud, each.rule.code != "dropped-without-bump"),
    )


def warning(findings: list[Finding]) -> str:
    first = findings[0]
    names = ", ".join(first.fields[:_MOST_FIELDS])
    if len(first.fields) > _MOST_FIELDS:
        names += ", ..."
    if first.rule.code in _EFFECTS:
        effect = _EFFECTS[first.rule.code].format(names)
    elif names:
        effect = f"has a {first.rule.code} in {names}"
    else:
        effect = f"has a {first.rule.code}"
    message = f"btshape: {first.class_name} {effect}"
    if others := {finding.fields for finding in findings} - {first.fields}:
        message += f" (+{len(others)} more)"
    return message


class SaveWarnings:
    """Warns of each finding once, and once more on a manual save if an autosave came first."""

    def __init__(self) -> None:
        self._told: dict[str, dict[_Identity, bool]] = {}

    def untold(self, path: str, findings: Iterable[Finding], manual: bool) -> list[Finding]:
        standing = {
            (each.rule.code, each.class_name, each.fields): each for each in lossy(findings)
        }
        told = self._told.get(path, {})
        self._told[path] = {key: manual or told.get(key, False) for key in standing}
        return [
            each for key, each in standing.items() if key not in told or (manual and not told[key])
        ]
