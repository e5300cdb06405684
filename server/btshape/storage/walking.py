"""Finds what a stored term holds, at any depth."""

from collections.abc import Callable, Iterable

from btshape.evaluator.origins import IdentityKind
from btshape.evaluator.values import (
    SCALARS,
    Dict,
    Instance,
    SequenceValue,
    Unknown,
    Value,
    elements_of,
)
from btshape.storage.terms import undecoded

Fields = dict[Value, Value]


def _content(value: Unknown) -> Value | None:
    """An instance of the standard library, such as a Result, may hold the project's."""
    kind, content = value.identity
    if kind is IdentityKind.UNDECODED and (type(content) is Dict or type(content) is tuple):
        return content
    return None


def children(value: Value) -> Iterable[Value]:
    if type(value) is tuple:
        return value
    if type(value) is Dict:
        return *value.items, *value.items.values()
    if type(value) is Instance:
        return value.fields.items.values()
    if type(value) is Unknown and (content := _content(value)) is not None:
        return (content,)
    return elements_of(value) or ()


def inside(values: Iterable[Value], stop_at: Callable[[Value], bool] | None = None) -> list[Value]:
    """The values and all that they hold, but for scalars and Lists. Each is entered once.

    One that `stop_at` is true of is listed, and not entered.
    """
    found: list[Value] = []
    pending = [*values]
    seen = set()
    for value in pending:
        if type(value) in SCALARS or id(value) in seen:
            continue
        seen.add(id(value))
        if type(value) is tuple:
            if not SCALARS.issuperset(map(type, value)):
                pending += value
            continue
        found.append(value)
        if stop_at is None or not stop_at(value):
            pending += children(value)
    return found


def replaced(value: Value, replacements: dict[int, Value]) -> Value:
    """With other values in place of those that have these identities."""
    if id(value) in replacements:
        return replacements[id(value)]
    if type(value) is tuple:
        return tuple(replaced(each, replacements) for each in value)
    if type(value) is SequenceValue:
        elements = tuple(replaced(each, replacements) for each in value.elements)
        return SequenceValue(value.kind, elements)
    if type(value) is Dict:
        return Dict(replaced_in(value.items, replacements))
    if type(value) is Instance:
        return Instance(value.class_name, Dict(replaced_in(value.fields.items, replacements)))
    if type(value) is Unknown and (content := _content(value)) is not None:
        return undecoded(value.type, replaced(content, replacements))
    return value


def replaced_in(fields: Fields, replacements: dict[int, Value]) -> Fields:
    return {
        replaced(key, replacements): replaced(each, replacements) for key, each in fields.items()
    }
