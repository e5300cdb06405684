"""The quick fixes on offer for some lines."""

from typing import NamedTuple

from btshape.edits.text import Fix
from btshape.rules.findings import marks_transient
from btshape.rules.rule import Finding


class Action(NamedTuple):
    fix: Fix
    findings: list[Finding]
    is_preferred: bool


def _lines_of(finding: Finding) -> range:
    """A dropped field has no place of its own, so its fixes are on offer among all the fields."""
    source = finding.source
    first_line, last_line = map(source.lines.line_of, finding.span)
    owner = source.outline.named(finding.class_name or "") if source.path.endswith(".bt") else None
    if owner and finding.span == owner.name_span:
        fields_end = max([owner.header.end, *(slot.span.end for slot in owner.slots)])
        last_line = source.lines.line_of(fields_end) + 1  # where a last field would have stood
    return range(first_line, last_line + 1)


def quick_fixes(findings: list[Finding], lines: range) -> list[Action]:
    """Anywhere on a finding's line will do, because Neovim asks about the cursor alone."""
    actions: dict[object, Action] = {}
    for finding in findings:
        reach = _lines_of(finding)
        if reach.start < lines.stop and lines.start < reach.stop:
            for rank, fix in enumerate(fix for fix in finding.fixes() if fix.edits):
                first = Action(fix, [], is_preferred=rank == 0 and not fix.accepts)
                actions.setdefault((fix.title, *fix.edits), first).findings.append(finding)
    return sorted(actions.values(), key=lambda each: (each.fix.accepts, marks_transient(each.fix)))
