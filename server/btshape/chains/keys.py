"""What is known of the keys that data has."""

from collections.abc import Mapping
from typing import NamedTuple

from btshape.shapes.model import Shape
from btshape.syntax.nodes import Type


class Key(NamedTuple):
    """What is known of a key that reaches a step."""

    sure: bool  # all data has it
    type: Type | None


def keys_with(keys: Mapping[str, Key] | None, shapes: list[Shape]) -> dict[str, Key]:
    """Adds data that is stored in these shapes to the data whose keys are given."""
    kinds = {name: key.type for name, key in (keys or {}).items()}
    kinds |= {name: field.meaning for shape in shapes for name, field in shape.fields.items()}

    def is_sure(name: str) -> bool:
        stored = (shape.fields.get(name) for shape in shapes)
        carried = keys is None or (name in keys and keys[name].sure)
        return carried and all(field and not field.may_be_absent for field in stored)

    return {name: Key(is_sure(name), kind) for name, kind in kinds.items()}


def only_sure_in(keys: Mapping[str, Key], others: Mapping[str, Key]) -> dict[str, Key]:
    """The keys, each sure only if it is so among the others too."""
    sure = {name for name, key in others.items() if key.sure}
    return {name: key._replace(sure=key.sure and name in sure) for name, key in keys.items()}
