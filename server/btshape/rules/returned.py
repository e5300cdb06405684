"""A field that comes back after its drop was accepted and locked."""

from collections.abc import Iterator

from btshape.analysis.classes import ClassAnalysis
from btshape.rules.fields import REUSED_NAME
from btshape.rules.findings import finding_on
from btshape.rules.rule import Finding


def returned_names(analysis: ClassAnalysis) -> list[str]:
    shapes = (record.shape for record in analysis.same_version_records)
    dropped = {name for shape in shapes for name, field in shape.fields.items() if field.dropped}
    return [name for name in analysis.shape.fields if name in dropped]


def check_returned(analysis: ClassAnalysis) -> Iterator[Finding]:
    if not analysis.has_instances:
        return
    for name in returned_names(analysis):
        message = (
            f"`{analysis.name}` dropped `{name}` without a bump, so stored data may still carry "
            "the old value, which would come back. Choose another name, or bump and remove "
            f"`#{name}` in the hook."
        )
        yield finding_on(analysis, REUSED_NAME, message, analysis.place_of(name), [name])
