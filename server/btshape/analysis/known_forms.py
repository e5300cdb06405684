"""Every form in which data is known to reach a step. Drafts are written for and tried on these."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from btshape.analysis.starts import leaner_shapes
from btshape.edits.forms import Form, distinct, form_of, unsure
from btshape.shapes.model import Shape
from btshape.tracking.answers import tracked

if TYPE_CHECKING:
    from btshape.analysis.classes import ClassAnalysis


@tracked
def known_forms(analysis: ClassAnalysis, step: int, end: int) -> list[Form]:
    """Of the data of all versions up to `step`, after the hooks below `end`."""
    if not analysis.has_instances:
        return []
    shapes = [*_known_shapes(analysis, step)]
    latest = max(shapes, key=lambda each: each[0], default=None)
    if latest is None:
        return []
    in_the_dark = unsure(form_of(latest[1]))
    forms = [_after_hooks(analysis, shape, start, end) for start, shape in shapes]
    return distinct([in_the_dark if form is None else form for form in forms])


def _known_shapes(analysis: ClassAnalysis, step: int) -> Iterator[tuple[int, Shape]]:
    """Unlike a chain's own starts, these include every save."""
    seen: dict[int, list[Shape]] = {}
    for version, shape, _ in analysis.records:
        if version > step or shape in seen.setdefault(version, []):
            continue
        seen[version].append(shape)
        yield version, shape
        for leaner in leaner_shapes(analysis.baseline, analysis.found, shape):
            # All that an earlier shape tells is which fields data may lack.
            fields = {name: it for name, it in shape.fields.items() if name in leaner.fields}
            is_same_data = leaner.fields.keys() <= shape.fields.keys()
            if is_same_data or not _is_a_record(analysis, leaner):
                yield version, shape._replace(fields=fields)


def _is_a_record(analysis: ClassAnalysis, shape: Shape) -> bool:
    return any(record.shape == shape for record in analysis.records)


def _after_hooks(analysis: ClassAnalysis, stored: Shape, start: int, end: int) -> Form | None:
    """None if no path can be followed that far."""
    if start == analysis.version:
        # A hook for the current version is in no chain yet.
        return form_of(stored) if end == start else None
    keys = analysis.keys_from(stored, start, end)
    if end > analysis.version:
        return unsure(keys)
    return keys if keys or not stored.fields else None
