"""Dictionaries and Values through the gateway `Erlang maps`."""

from collections.abc import Iterable
from typing import NamedTuple

from btshape.evaluator.messages import dictionaries
from btshape.evaluator.messages.table import Handler, call, is_pure
from btshape.evaluator.reflection import as_map, from_map, has_real_keys
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import is_known
from btshape.evaluator.values import Dict, Elements, Value, type_of
from btshape.shapes.types import members, named, overlaps

MAPS_UPDATES = frozenset({"put", "remove", "merge", "update", "update_with", "without", "with"})


def _get_or(run: Run, dictionary: Dict, key: Value, default: Value) -> Value | None:
    present = dictionaries.includes_key(run, dictionary, key)
    if present is None:
        return None
    return dictionaries.at(run, dictionary, key) if run.is_true(present) else default


def _update(run: Run, dictionary: Dict, key: Value, value: Value) -> Value | None:
    if dictionaries.at(run, dictionary, key) is None:
        return None
    return dictionaries.put(run, dictionary, key, value)


def _update_with(run: Run, dictionary: Dict, key: Value, block: Value) -> Value | None:
    if not is_pure(block) or (old := dictionaries.at(run, dictionary, key)) is None:
        return None
    return dictionaries.put(run, dictionary, key, call(run, block, old))


def _map(run: Run, dictionary: Dict, block: Value) -> Dict | None:
    if not is_pure(block) or (entries := dictionaries.read_entries(run, dictionary)) is None:
        return None
    mapped = {key: call(run, block, key, value) for key, value in entries.items()}
    return dictionary.with_items(mapped)


def _filter(run: Run, dictionary: Dict, test: Value) -> Dict | None:
    if not is_pure(test) or (entries := dictionaries.read_entries(run, dictionary)) is None:
        return None
    kept = {
        key: value for key, value in entries.items() if run.is_true(call(run, test, key, value))
    }
    return dictionary.with_items(kept)


def _without(run: Run, dictionary: Dict, keys: Value) -> Dict | None:
    if type(keys) is not tuple or not is_known(keys):
        return None
    return _remove_all(run, dictionary, keys)


def _with(run: Run, dictionary: Dict, keys: Value) -> Dict | None:
    if type(keys) is not tuple or not is_known(keys) or dictionary.rest:
        return None
    others = [key for key in dictionaries.all_items(run, dictionary) if key not in keys]
    return _remove_all(run, dictionary, others)


def _remove_all(run: Run, dictionary: Dict, keys: Iterable[Value]) -> Dict:
    for key in keys:
        run.weigh(key)
        dictionary = dictionaries.without_key(run, dictionary, key)
    return dictionary


class MapsFunction(NamedTuple):
    map_position: int  # among the arguments
    handler: Handler  # takes the map first, then the other arguments in their order


# By name and arity.
MAPS_FUNCTIONS = {
    ("get", 2): MapsFunction(1, dictionaries.at),
    ("get", 3): MapsFunction(1, _get_or),
    ("is_key", 2): MapsFunction(1, dictionaries.includes_key),
    ("put", 3): MapsFunction(2, dictionaries.put),
    ("update", 3): MapsFunction(2, _update),
    ("update_with", 3): MapsFunction(2, _update_with),
    ("map", 2): MapsFunction(1, _map),
    ("filter", 2): MapsFunction(1, _filter),
    ("remove", 2): MapsFunction(1, dictionaries.remove_key),
    ("merge", 2): MapsFunction(0, dictionaries.merge),
    ("without", 2): MapsFunction(1, _without),
    ("with", 2): MapsFunction(1, _with),
    ("size", 1): MapsFunction(0, dictionaries.size),
    ("keys", 1): MapsFunction(0, dictionaries.keys),
    ("values", 1): MapsFunction(0, dictionaries.values),
}


def call_maps(run: Run, selector: str, arguments: Elements) -> Value | None:
    """The first keyword names the function; the arguments go by position."""
    name = selector.partition(":")[0]
    if name == "new" and not arguments:
        return Dict({})
    function = MAPS_FUNCTIONS.get((name, len(arguments)))
    if function is None:
        return None
    others = list(arguments)
    for position in (0, 1) if name == "merge" else (function.map_position,):
        if has_real_keys(given := others[position], run):
            others[position] = as_map(given)
    dictionary = dictionaries.as_dictionary(run, others.pop(function.map_position))
    if dictionary is None:
        return None
    result = function.handler(run, dictionary, *others)
    if type(result) is Dict:
        return from_map(result)
    return None if result is None else _through_gateway(run, result)


def _through_gateway(run: Run, result: Value) -> Value:
    """The gateway takes printable Integers for text, and `ok` or `error` for a Result."""
    if type(result) is tuple and result:
        codes = [each for each in result if type(each) is int and _is_printable(each)]
        if len(codes) == len(result):
            return "".join(map(chr, codes))
    kind = type_of(result)
    for member in members(kind) if kind else ():
        if member.kind == "symbol" and member.name in ("ok", "error"):
            run.unchecked(f"`Erlang maps` answers a Result in place of `{member}`")
        elif member.name == "List" and member.arguments and not is_known(result):
            if overlaps(member.arguments[0], named("Integer"), run.lineage):
                run.unchecked("`Erlang maps` answers a String for a List of printable Integers")
    return result


def _is_printable(code: int) -> bool:
    is_plain = 8 <= code <= 13 or code == 27 or 32 <= code <= 126
    return is_plain or 160 <= code < 0xD800 or 0xE000 <= code < 0xFFFE or 0xFFFF < code <= 0x10FFFF
