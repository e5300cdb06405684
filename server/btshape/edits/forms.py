"""A form is the keys that the data of one known shape has at some point of the chain."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from btshape.chains.keys import Key
from btshape.evaluator.values import common_type
from btshape.shapes import types
from btshape.shapes.model import Field, Shape
from btshape.syntax.nodes import Type

Form: TypeAlias = Mapping[str, Key]


def stored_type(field: Field) -> Type | None:
    """For a field with no annotation, what its default suggests."""
    evidence = types.literal_type(field.default)
    if field.meaning is None:
        return None if evidence == types.NIL else evidence
    if evidence == types.NIL:
        return types.union([field.meaning, types.NIL])
    return field.meaning


def form_of(shape: Shape) -> Form:
    """As stored."""
    return {
        name: Key(not field.may_be_absent, stored_type(field) if field.meaning else None)
        for name, field in shape.fields.items()
    }


def unsure(form: Form) -> Form:
    """After a hook that cannot be followed."""
    return {name: key._replace(sure=False) for name, key in form.items()}


def distinct(forms: Sequence[Form]) -> list[Form]:
    return [*{frozenset(form.items()): form for form in forms}.values()]


def joined(forms: Sequence[Form]) -> Form:
    """What holds of data that has any of the forms."""
    if len(forms) == 1:
        return forms[0]
    keys: dict[str, list[Key]] = {}
    for form in forms:
        for name, key in form.items():
            keys.setdefault(name, []).append(key)
    return {
        name: Key(
            sure=len(found) == len(forms) and all(key.sure for key in found),
            type=common_type([*dict.fromkeys(key.type for key in found)]),
        )
        for name, found in keys.items()
    }
