"""The life of each field of a class, version by version."""

from itertools import pairwise

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.field_changes import FieldChanges, field_changes
from btshape.analysis.wording import listed
from btshape.shapes.model import Field, Shape

_UNCHANGED = "kept"


def field_table(analysis: ClassAnalysis, shapes: list[Shape]) -> list[list[str]]:
    """A heading, then a row for each field under its last name, with names between backticks."""
    rows = {name: [f"`{_typed(field)}`"] for name, field in shapes[0].fields.items()}
    ended: list[tuple[str, list[str]]] = []
    for column, (old, new) in enumerate(pairwise(shapes), start=1):
        changes = field_changes(analysis, old, new)
        former = {name: before for before, name in changes.renamed.items()}
        continued = {}
        for name, field in new.fields.items():
            cells = rows.pop(former.get(name, name), None)
            if cells is None:
                continued[name] = [*[""] * column, f"added `{_typed(field)}`"]
            else:
                continued[name] = [*cells, _event(changes, former.get(name, name), field)]
        ended += [(name, [*cells, _end(changes, name)]) for name, cells in rows.items()]
        rows = continued
    heading = ["Field", *(f"v{shape.version}" if shape.version else "now" for shape in shapes)]
    if len(shapes) > 1 and shapes[-1].version == shapes[-2].version:
        heading[-1] = "now"
    body = ([f"`{name}`", *cells] for name, cells in (*rows.items(), *ended))
    return [heading, *(row + [""] * (len(heading) - len(row)) for row in body)]


def _typed(field: Field) -> str:
    return f"{field.name} :: {field.type}" if field.type else field.name


def _event(changes: FieldChanges, former: str, field: Field) -> str:
    before = changes.old.fields[former]
    events = []
    if former != field.name:
        events.append(f"renamed to `{field.name}`")
    if (before.type, before.meaning) != (field.type, field.meaning):
        shown = field.meaning if before.type == field.type else field.type
        events.append(f"retyped to `{shown}`" if shown else "untyped")
    if former in (*changes.converted, *changes.filled, *changes.recomputed):
        events.append("converted")
    if field.name in changes.reset:
        events.append("reset")
    return ", ".join(events) or _UNCHANGED


def _end(changes: FieldChanges, name: str) -> str:
    if name in changes.moved:
        return f"moved into {listed(changes.moved[name])}"
    is_certain = any(field.name == name for field in changes.difference.dropped)
    if not is_certain:
        return "not known"
    return "gone" if changes.doubt else "dropped"
