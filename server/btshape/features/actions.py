"""The quick fixes on offer for some lines."""

from typing import NamedTuple

from btshape.edits.text import Fix
from btshape.rules.rule import Finding


class Action(NamedTuple):
    fix: Fix
    findings: list[Finding]
    is_preferred: bool


def _lines_of(finding: Finding) -> range:
    """A dropped field has no place of its own, so its fixes are on offer among all the fields."""
    source, (start, end) = finding.source, finding.span
    owner = source.outline.named(finding.class_name or "") if source.path.endswith(".bt") else None
    is_placeless = owner is not None and finding.span == owner.name_span
    if owner and is_placeless:
        end = max([owner.header.end, *(slot.span.end for slot in owner.slots)])
    return range(source.lines.line_of(start), source.lines.line_of(end) + 1 + is_placeless)


def quick_fixes(findings: list[Finding], lines: range) -> list[Action]:
    """Anywhere on a finding's line will do, because Neovim asks about the cursor alone."""
    actions: dict[object, Action] = {}
    for finding in findings:
        reach = _lines_of(finding)
        if reach.start < lines.stop and lines.start < reach.stop:
            for rank, fix in enumerate(fix for fix in finding.fixes() if fix.edits):
                first = Action(fix, [], is_preferred=rank == 0 and not fix.accepts)
                actions.setdefault((fix.title, *fix.edits), first).findings.append(finding)
    return sorted(actions.values(), key=lambda action: action.fix.accepts)
