"""Finds the Unknowns inside a value, and derives new ones from them."""

from collections.abc import Iterator
from itertools import count

from btshape.evaluator.errors import OutOfBounds
from btshape.evaluator.origins import NO_ORIGINS, Identity, IdentityKind, Origins
from btshape.evaluator.values import (
    SCALARS,
    BlockValue,
    Dict,
    Instance,
    Recipe,
    SequenceValue,
    Unknown,
    Value,
    class_of,
    elements_of,
)
from btshape.shapes.types import named, union
from btshape.syntax.nodes import Type

_MOST_PARTS = 200_000
_DEEPEST_VALUE = 150
_DEEPEST_TYPE = 3
_WITH_RECIPE = frozenset("+ - * div: % max: min: abs squared negated".split())
_serial_numbers = count()


def parts(value: Value) -> Iterator[Value]:
    """The value and everything inside it. Call this before hashing or comparing a large one."""
    level = [value]
    room = _MOST_PARTS
    for _ in range(_DEEPEST_VALUE):
        yield from level
        below: list[Value] = []
        for part in level:
            if type(part) is Dict:
                below += part.items.keys()
                below += part.items.values()
                if part.rest:
                    below.append(part.rest)
            elif type(part) is Instance:
                below.append(part.fields)
            elif type(part) not in SCALARS:
                below += elements_of(part) or ()
            if len(below) > room:
                raise OutOfBounds("a value grows too large to follow")
        if not below:
            return
        level = below
        room -= len(below)
    raise OutOfBounds("a value nests too deeply to follow")


def is_known(value: Value) -> bool:
    if type(value) in SCALARS:
        return True
    return not any(map(_is_in_doubt, parts(value)))


def is_stored_or_known(value: Value) -> bool:
    """It may hold pids and the like from a stored term, which have nothing left to vary."""
    if type(value) in SCALARS:
        return True
    doubts = filter(_is_in_doubt, parts(value))
    return all(type(it) is Unknown and it.identity.kind is IdentityKind.UNDECODED for it in doubts)


def _is_in_doubt(part: Value) -> bool:
    is_loose = type(part) is SequenceValue and part.is_loose
    return is_loose or isinstance(part, (Unknown, BlockValue))


def origins_of(value: Value) -> Origins:
    if type(value) is Unknown:
        return value.origins
    origins = NO_ORIGINS
    if type(value) in SCALARS:
        return origins
    for part in parts(value):
        if type(part) is Unknown:
            origins = origins.union(part.origins)
        elif type(part) is Dict and part.is_state:
            origins = origins.entangled()
    return origins


def derived(annotation: Type | None, how: str, *inputs: Value) -> Unknown:
    """A value that is computed from others."""
    origins = NO_ORIGINS
    for value in inputs:
        if type(value) in SCALARS:
            continue
        own = origins_of(value)
        # Two inputs from one field depend on each other, as in `n < n + 1`.
        if origins.overlaps(own):
            own = own.entangled()
        origins = origins.union(own)
    if annotation and annotation.arguments:
        annotation = _trimmed(annotation, _DEEPEST_TYPE)
    digest = hash((how, *map(_fingerprint, inputs)))
    result = Unknown(annotation, Identity(IdentityKind.COMPUTED, digest), origins)
    if how in _WITH_RECIPE and inputs:
        result.recipe = _recipe(how, inputs)
    return result


def between(low: Value, high: Value, *inputs: Value) -> Unknown:
    """Some Integer from `low` to `high`."""
    result = entangled(derived(named("Integer"), "between", low, high, *inputs))
    result.recipe = _recipe("between", (low, high))
    return result


def _recipe(operation: str, operands: tuple[Value, ...]) -> Recipe:
    heights = (each.recipe.height for each in operands if type(each) is Unknown and each.recipe)
    return Recipe(operation, operands, max(heights, default=0) + 1)


def _fingerprint(value: Value | None) -> object:
    """Unlike the value's own hash, it tells 1 from 1.0, -1 from -2 and "a" from #a."""
    if value is None:
        return None
    if type(value) is Unknown:
        return value.identity
    if type(value) is int:
        return int, hex(value)
    if type(value) in SCALARS:
        return type(value), repr(value)
    if type(value) is Dict:
        return Dict, _fingerprint(tuple(value.items.items())), _fingerprint(value.rest)
    if type(value) is Instance:
        return value.class_name, _fingerprint(value.fields)
    if (elements := elements_of(value)) is not None:
        return class_of(value), *map(_fingerprint, elements)
    if isinstance(value, BlockValue):
        return next(_serial_numbers)
    return value


def _trimmed(annotation: Type, depth: int) -> Type:
    """A list that is added to itself in a loop must not double its type each time."""
    if annotation.kind == "union":
        return union([_trimmed(member, depth) for member in annotation.arguments])
    if annotation.kind != "name" or not annotation.arguments:
        return annotation
    if depth <= 1:
        return named(annotation.name)
    return named(annotation.name, *(_trimmed(each, depth - 1) for each in annotation.arguments))


def comes_from_nowhere(value: Value) -> bool:
    """Whether it is derived, and not known even though nothing unknown went into it."""
    if type(value) is not Unknown:
        return False
    return value.origins == NO_ORIGINS and value.identity.kind is IdentityKind.COMPUTED


def entangled(value: Unknown) -> Unknown:
    """For a result that does not reach every value of its type, so a test on it may be idle."""
    return Unknown(value.type, value.identity, value.origins.entangled(), recipe=value.recipe)
