"""Looks into one of the project's Values by its stored keys, which may be of an earlier shape."""

from dataclasses import replace
from typing import TypeGuard

from btshape.evaluator.run import Run
from btshape.evaluator.values import (
    CLASS_KEY,
    Dict,
    Instance,
    Symbol,
    Unknown,
    Value,
    is_project_instance,
    symbol,
)
from btshape.shapes import stdlib


def has_real_keys(value: Value, run: Run) -> TypeGuard[Instance]:
    """A sample has its class's current keys, which says nothing of the data that it stands for."""
    return is_project_instance(value) and not run.has_samples and not value.fields.rest


def stored_field(run: Run, instance: Instance, key: Value) -> Value | None:
    """None if the instance lacks the key."""
    value = instance.fields.items.get(key)
    if type(value) is not Unknown:
        return value
    if not run.is_present(value):
        return None
    if value.stored:
        run.fields_read.add(value.stored)
    return as_present(value)


def as_present(value: Value) -> Value:
    """For a value whose key this path has found to be there."""
    return replace(value, optional=False) if type(value) is Unknown and value.optional else value


def as_map(instance: Instance) -> Dict:
    """As Erlang sees it: the fields and the class's tag."""
    return Dict({**instance.fields.items, CLASS_KEY: symbol(instance.class_name)})


def from_map(dictionary: Dict) -> Dict | Instance | None:
    """A map with a class's tag is an instance of that class. None if it cannot be told of which."""
    tag = dictionary.items.get(CLASS_KEY)
    if tag is None:
        return dictionary
    if type(tag) is not Symbol or str(tag) in stdlib.SUPERCLASS or dictionary.rest:
        return None
    fields = {key: item for key, item in dictionary.items.items() if key != CLASS_KEY}
    return Instance(str(tag), Dict(fields))
