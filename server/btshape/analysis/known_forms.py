"""Every form in which data is known to reach a step. Drafts are written for and tried on these."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from btshape.analysis.starts import leaner_shapes
from btshape.edits.forms import Form, distinct, form_of, unsure
from btshape.history.records import Origin, Record
from btshape.shapes.model import Shape
from btshape.tracking.answers import tracked

if TYPE_CHECKING:
    from btshape.analysis.classes import ClassAnalysis


@tracked
def known_forms(analysis: ClassAnalysis, step: int, end: int) -> list[Form]:
    """Of the data of all versions up to `step`, after the hooks below `end`."""
    records = [record for record in analysis.records if record.version <= step]
    if not analysis.has_instances or not records:
        return []
    forms = []
    unfollowed = {record.version for record in records}
    for start, shape in _known_shapes(analysis, records):
        if (form := _after_hooks(analysis, shape, start, end)) is not None:
            forms.append(form)
            unfollowed.discard(start)
    if unfollowed:
        forms.append(unsure(form_of(max(records, key=lambda record: record.version).shape)))
    return distinct(forms)


def unsettled_save(analysis: ClassAnalysis) -> Record | None:
    """The only record of the newest version, if saving an ancestor's file would replace it."""
    newest = max(analysis.records, key=lambda record: record.version, default=None)
    if newest is None or len(analysis.classes.ancestry(analysis.found)) == 1:
        return None
    return newest if newest.origin is Origin.SAVE else None


def _known_shapes(analysis: ClassAnalysis, records: list[Record]) -> Iterator[tuple[int, Shape]]:
    """Unlike a chain's own starts, these include every save."""
    by_version: dict[int, list[Shape]] = {}
    # Against another base, HEAD's shape is no record until the version has moved on.
    head = analysis.baseline.head_record(analysis.found)
    if head and head.shape.has_instances and any(it.version == head.version for it in records):
        records = [*records, head]
    for version, shape, _ in records:
        if shape not in by_version.setdefault(version, []):
            by_version[version].append(shape)
    for version, shapes in by_version.items():
        for shape in shapes:
            yield version, shape
            for leaner in leaner_shapes(analysis.baseline, analysis.found, shape):
                # All that counts of a shape that is no record is which fields it lacks.
                fields = {name: it for name, it in shape.fields.items() if name in leaner.fields}
                if leaner not in shapes:
                    yield version, shape._replace(fields=fields)
    if (save := unsettled_save(analysis)) and save.version in by_version:
        yield save.version, _with_saved_ancestors(analysis, save.shape)


def _with_saved_ancestors(analysis: ClassAnalysis, saved: Shape) -> Shape:
    """What the shape will be between the save of an ancestor's file and that of its own."""
    name = analysis.name
    inherited = {key: it for key, it in analysis.shape.fields.items() if it.owner != name}
    own = {key: it for key, it in saved.fields.items() if it.owner == name}
    return saved._replace(fields=inherited | own)


def _after_hooks(analysis: ClassAnalysis, stored: Shape, start: int, end: int) -> Form | None:
    """None if no path can be followed that far."""
    if start == analysis.version:
        # A hook for the current version is in no chain yet.
        return form_of(stored) if end == start else None
    keys = analysis.keys_from(stored, start, end)
    if end > analysis.version:
        return unsure(keys)
    return keys if keys or not stored.fields else None
