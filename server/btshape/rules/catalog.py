"""All the rules, and the checks that one class goes through."""

from collections.abc import Iterator

from btshape.analysis.classes import ClassAnalysis
from btshape.rules import (
    bumps,
    compatible,
    conflicts,
    embedded,
    examples,
    fields,
    files,
    headers,
    hooks,
    keys,
    members,
    raising,
    references,
    removed,
    results,
    returned,
    shipped,
    stored,
    unbumped,
    unset,
)
from btshape.rules.rule import Finding, Rule

_MODULES = (
    files,
    headers,
    hooks,
    unbumped,
    compatible,
    bumps,
    conflicts,
    removed,
    embedded,
    stored,
    keys,
    results,
    raising,
    shipped,
    fields,
    unset,
    examples,
    references,
    members,
)
RULES = {
    rule.code: rule
    for module in _MODULES
    for rule in vars(module).values()
    if isinstance(rule, Rule)
}
_CLASS_CHECKS = (
    headers.check_header,
    hooks.check_hooks,
    unbumped.check_unbumped,
    compatible.check_compatible,
    bumps.check_bump,
    conflicts.check_conflict,
    embedded.check_embedded,
    embedded.check_held_by_libraries,
    stored.check_stored,
    keys.check_keys,
    results.check_results,
    raising.check_raising,
    shipped.check_shipped,
    fields.check_fields,
    returned.check_returned,
    unset.check_unset,
    examples.check_examples,
    members.check_members,
)


def check_class(analysis: ClassAnalysis) -> Iterator[Finding]:
    for check in _CLASS_CHECKS:
        for finding in check(analysis):
            if finding.rule.spares_transient and analysis.is_transient:
                continue
            if stored.is_replaced(analysis, finding):
                continue
            names = finding.fields or (None,)
            is_accepted = all(analysis.accepts(finding.rule.code, name) for name in names)
            if finding.outlasts_comments or not is_accepted:
                yield finding


def manual() -> str:
    """The text of docs/rules.md."""
    lines = [
        "# Rules",
        "",
        "`btshape explain CODE` prints the same text. `make docs` writes this page.",
    ]
    for group in dict.fromkeys(rule.group for rule in RULES.values()):
        lines += ["", f"## {group}"]
        for rule in (rule for rule in RULES.values() if rule.group == group):
            lines += [
                "",
                f"### {rule.code}",
                "",
                f"Severity: {rule.severity}.",
                "",
                rule.explanation,
            ]
    return "\n".join([*lines, ""])
