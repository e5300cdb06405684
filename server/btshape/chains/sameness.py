"""In which keys two results of one path differ."""

from btshape.evaluator.errors import NotFollowed
from btshape.evaluator.run import Run
from btshape.evaluator.values import ClassValue, Dict, Instance, Unknown, Value


def differences(run: Run, one: Dict, other: Dict) -> list[Value]:
    if (one.rest, one.absent) != (other.rest, other.absent):
        raise NotFollowed("they treat keys that no record names in different ways")
    keys = dict.fromkeys([*one.items, *other.items])
    return [key for key in keys if not _is_same(run, one.items.get(key), other.items.get(key))]


def _is_same(run: Run, one: Value | None, other: Value | None) -> bool:
    """On this path, however much else is known of either."""
    one, other = _if_present(run, one), _if_present(run, other)
    if type(one) is Unknown and type(other) is Unknown:
        return one.identity == other.identity
    if type(one) is Instance and type(other) is Instance:
        # That its class has gained or lost a field is no change to the hook.
        ours, theirs = one.fields.items, other.fields.items
        shared = ours.keys() & theirs.keys()
        is_alike = all(_is_same(run, ours[key], theirs[key]) for key in shared)
        return one.class_name == other.class_name and is_alike
    if type(one) is Dict and type(other) is Dict and one.items.keys() == other.items.keys():
        is_alike = all(_is_same(run, item, other.items[key]) for key, item in one.items.items())
        return is_alike and _is_same(run, one.rest, other.rest)
    if type(one) is ClassValue and type(other) is ClassValue:
        return one.name == other.name
    if type(one) is tuple and type(other) is tuple and len(one) == len(other):
        return all(_is_same(run, *pair) for pair in zip(one, other, strict=True))
    return one == other


def _if_present(run: Run, value: Value | None) -> Value | None:
    return run.resolve(value) if value is not None and run.is_present(value) else None
