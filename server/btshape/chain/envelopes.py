"""What the runtime's packing makes of each field, going by its declared type."""

from btshape.shapes import stdlib
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Field

_NEVER_ENVELOPED = ("Array", "Dictionary", "String")


def _declared(classes: Classes, holder: Class, field: Field) -> tuple[list[str], Class | None]:
    """The lineage and the class of a field's type. Like the runtime, this reads up to a `(`."""
    name = str(field.type or "").partition("(")[0]
    if not name.isidentifier():
        return [], None
    owner = next((each for each in classes.ancestry(holder) if each.name == field.owner), holder)
    found = classes.find(name, owner.path)
    return [name, *classes.shape(found).ancestors] if found else stdlib.lineage(name), found


def refusal(classes: Classes, holder: Class, field: Field) -> str | None:
    """Why the field cannot be stored, whatever it holds."""
    lineage, found = _declared(classes, holder, field)
    if "Actor" in lineage:
        return f"`{lineage[0]}` is an Actor"
    if found and found.declaration.scoped and "Value" not in lineage:
        return f"`{found.name}` declares `handleScope:`"
    return None


def gets_envelope(classes: Classes, holder: Class, field: Field) -> bool:
    lineage, _ = _declared(classes, holder, field)
    return "Value" in lineage and lineage[0] not in _NEVER_ENVELOPED


def not_serialisable(classes: Classes, found: Class) -> list[tuple[str, str]]:
    """Each field that packing for storage refuses, itself or inside its Value, and the reason."""
    fields = classes.shape(found).fields.values()
    reasons = ((field.name, _first_refusal(classes, found, field)) for field in fields)
    return [(name, reason) for name, reason in reasons if reason]


def _first_refusal(classes: Classes, found: Class, start: Field) -> str | None:
    pending, seen = [(found, start)], {found}
    for holder, field in pending:
        if reason := refusal(classes, holder, field):
            return reason if field is start else f"in `{holder.name}`'s `{field.name}`, {reason}"
        _, inner = _declared(classes, holder, field)
        if inner and inner not in seen and gets_envelope(classes, holder, field):
            seen.add(inner)
            pending += [(inner, each) for each in classes.shape(inner).fields.values()]
    return None
