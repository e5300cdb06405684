"""Envelopes, and what packing makes of each field, going by its declared type."""

from typing import NamedTuple, TypeGuard

from btshape.evaluator.values import Dict, SequenceValue, Symbol, Value, symbol
from btshape.shapes import stdlib
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Field
from btshape.storage.terms import as_tagged
from btshape.syntax.declarations import MAX_VERSION

MOST_ENVELOPES_DEEP = 32
TOO_DEEP = f"Values nest more than {MOST_ENVELOPES_DEEP} deep, which the runtime refuses"
_TAG = symbol("beamtalk_shape")
_NEVER_ENVELOPED = ("Array", "Dictionary", "String")


class NotSerialisable(Exception):
    """The argument names the field and the reason."""


class Envelope(NamedTuple):
    class_name: str
    version: int
    fields: dict[Value, Value]


def is_version(value: Value) -> TypeGuard[int]:
    return type(value) is int and 0 < value <= MAX_VERSION


def as_envelope(value: Value) -> Envelope | None:
    if type(value) is not SequenceValue or len(value.elements) != 4 or value.kind != "Tuple":
        return None
    tag, name, version, fields = value.elements
    if type(name) is Symbol and is_version(version) and type(fields) is Dict and _TAG == tag:
        return Envelope(str(name), version, fields.items)
    return None


def pack(classes: Classes, found: Class, fields: dict[Value, Value], depth: int = 0) -> Value:
    """The current envelope of an instance with these fields. Raises NotSerialisable."""
    if depth >= MOST_ENVELOPES_DEEP:
        raise NotSerialisable(TOO_DEEP)
    packed = dict(fields)
    for field in classes.shape(found).fields.values():
        if (key := symbol(field.name)) not in fields:
            continue
        require_storable(classes, found, field)
        if (tagged := as_tagged(fields[key])) and gets_envelope(classes, found, field):
            name, inner_fields = tagged
            inner = classes.find(name, found.path)
            if inner:
                packed[key] = pack(classes, inner, inner_fields, depth + 1)
            elif name in stdlib.SUPERCLASS:
                packed[key] = _envelope(name, 1, inner_fields)
            else:
                raise NotSerialisable(f"it cannot be told which `{name}` is in `{field.name}`")
    if found.declaration.version is None:
        raise NotSerialisable(f"the version of `{found.name}` does not parse")
    return _envelope(found.name, found.declaration.version, packed)


def _envelope(name: str, version: int, fields: dict[Value, Value]) -> Value:
    return SequenceValue("Tuple", (_TAG, symbol(name), version, Dict(fields)))


def require_storable(classes: Classes, holder: Class, field: Field) -> None:
    if reason := _refusal(classes, holder, field):
        raise NotSerialisable(f"`{holder.name}`'s `{field.name}` is not serialisable: {reason}")


def _declared(classes: Classes, holder: Class, field: Field) -> tuple[list[str], Class | None]:
    """The lineage and the class of a field's type. Like the runtime, this reads up to a `(`."""
    name = str(field.type or "").partition("(")[0]
    if not name.isidentifier():
        return [], None
    owner = next((each for each in classes.ancestry(holder) if each.name == field.owner), holder)
    found = classes.find(name, owner.path)
    if found is None:
        return stdlib.lineage(name), None
    return [name, *classes.shape(found).ancestors], found


def _refusal(classes: Classes, holder: Class, field: Field) -> str | None:
    """Why the field cannot be stored, whatever it holds."""
    lineage, found = _declared(classes, holder, field)
    if "Actor" in lineage:
        return f"`{lineage[0]}` is an Actor"
    if found and found.declaration.scoped and "Value" not in lineage:
        return f"`{found.name}` declares `handleScope:`"
    return None


def gets_envelope(classes: Classes, holder: Class, field: Field) -> bool:
    """Whether packing gives a nested envelope, and so a version, to an instance in this field.

    The annotation as written must name a Value class: no annotation, a union and an alias do not.
    Only what the field holds directly gets one, so never the `Money` in `List(Money)`.
    """
    lineage, _ = _declared(classes, holder, field)
    return "Value" in lineage and lineage[0] not in _NEVER_ENVELOPED


def not_serialisable(classes: Classes, found: Class) -> list[tuple[str, str]]:
    """Each field that packing for storage refuses, itself or inside its Value, and the reason."""
    fields = classes.shape(found).fields.values()
    reasons = ((field.name, _first_refusal(classes, found, field)) for field in fields)
    return [(name, reason) for name, reason in reasons if reason]


def _first_refusal(classes: Classes, found: Class, start: Field) -> str | None:
    pending = [(found, start)]
    seen = {found}
    for holder, field in pending:
        if reason := _refusal(classes, holder, field):
            return reason if field is start else f"in `{holder.name}`'s `{field.name}`, {reason}"
        _, inner = _declared(classes, holder, field)
        if inner and inner not in seen and gets_envelope(classes, holder, field):
            seen.add(inner)
            pending += [(inner, each) for each in classes.shape(inner).fields.values()]
    return None
