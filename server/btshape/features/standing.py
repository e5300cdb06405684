"""The findings that keep a class from being called safe."""

from collections.abc import Iterator

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.held import holders_at_risk
from btshape.rules.catalog import check_class
from btshape.rules.embedded import check_embedded
from btshape.rules.rule import Finding, Group


def standing_findings(analysis: ClassAnalysis) -> Iterator[Finding]:
    """The class's own errors and warnings, and those of its holders about it."""
    for finding in check_class(analysis):
        if finding.is_loud and finding.rule.group is not Group.REFERENCES:
            yield finding
    for holder in map(analysis.project.of, holders_at_risk(analysis)):
        for finding in check_embedded(holder):
            if any(each.source.path == analysis.found.path for each in finding.related):
                yield finding
