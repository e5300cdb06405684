"""Dictionaries, by message and through `Erlang maps`. An update answers a new Dictionary."""

from collections.abc import Callable
from dataclasses import replace

from btshape.chain.messages.collections import has_at_least, size_of
from btshape.chain.messages.table import Handler, call, cull, message
from btshape.chain.run import Raised, Run
from btshape.chain.values import (
    NIL,
    SCALARS,
    Dict,
    Unknown,
    Value,
    boolean,
    derived,
    is_known,
    spell,
)
from btshape.shapes.types import class_name, named

UPDATES = frozenset({"at:put:", "removeKey:", "merge:"})
GATEWAY_UPDATES = frozenset({"put", "remove", "merge", "update", "without", "with"})


def as_dictionary(run: Run, value: Value) -> Dict | None:
    value = run.narrow(value)
    if type(value) is Unknown and value.type and class_name(value.type) == "Dictionary":
        return Dict({}, rest=value)
    return value if type(value) is Dict else None


def look_up(run: Run, dictionary: Dict, key: Value) -> Value | None:
    """The value under a known key, or None. This does not count as reading it."""
    value = dictionary.items.get(key)
    if type(value) is Unknown and value.optional:
        return replace(value, optional=False) if run.is_present(value) else None
    rest = dictionary.rest
    if value is not None or rest is None or key in dictionary.absent:
        return value
    arguments = rest.type.arguments if rest.type and rest.type.kind == "name" else ()
    name = f"{rest.term}/{spell(key)}"
    entry = Unknown(arguments[1] if len(arguments) == 2 else None, name, frozenset({name}))
    # Nothing says which keys occur together, so a second question about them is not trusted.
    return entry if run.decide("present", replace(entry, roots=rest.roots)) else None


def read(run: Run, dictionary: Dict, key: Value) -> Value | None:
    value = look_up(run, dictionary, key)
    run.keys_read.add(key)
    if type(value) is Unknown and value.stored:
        run.read.add(value.stored)
    return value


def _keyed(selectors: str) -> Callable[[Handler], Handler]:
    """Registers a message whose first argument is a key, which must be known."""

    def register(handler: Handler) -> Handler:
        def handle(run: Run, dictionary: Dict, key: Value, *more: Value) -> Value:
            if type(key) not in SCALARS and not is_known(key := run.narrow(key)):
                return NotImplemented
            return handler(run, dictionary, key, *more)

        return message("Dictionary", selectors)(handle)

    return register


def _entries(run: Run, dictionary: Dict) -> dict[Value, Value] | None:
    if dictionary.rest:
        return None
    entries = {key: read(run, dictionary, key) for key in dictionary.items}
    return {key: value for key, value in entries.items() if value is not None}


@_keyed("at:")
def _at(run: Run, dictionary: Dict, key: Value) -> Value:
    value = read(run, dictionary, key)
    if value is None:
        certain = dictionary.is_state and (not dictionary.rest or key in dictionary.absent)
        raise Raised(f"there is no key {spell(key)}", key if certain else None)
    return value


@_keyed("at:ifPresent: at:ifPresent:ifAbsent:")
def _if_present(
    run: Run, dictionary: Dict, key: Value, present: Value, absent: Value = None
) -> Value:
    value = read(run, dictionary, key)
    if value is None:
        return NIL if absent is None else call(run, absent)
    return value if present is None else cull(run, present, value)


_keyed("at:ifAbsent:")(lambda run, d, key, absent: _if_present(run, d, key, None, absent))
_includes_key = _keyed("includesKey:")(
    lambda run, d, key: boolean(look_up(run, d, key) is not None)
)
_put = _keyed("at:put:")(lambda run, d, key, value: d.with_items({**d.items, key: value}))


@_keyed("removeKey:")
def _remove(run: Run, dictionary: Dict, key: Value) -> Value:
    items = dictionary.items.copy()
    gone = items.pop(key, None)
    if type(gone) is Unknown and gone.stored:
        run.removed.add(gone.stored)
    absent = dictionary.absent | {key} if dictionary.rest else dictionary.absent
    return Dict(items, dictionary.rest, absent, dictionary.is_state)


@message("Dictionary", "merge:")
def _merge(run: Run, dictionary: Dict, argument: Value) -> Value:
    other = as_dictionary(run, argument)
    if other is None or other.rest:
        return NotImplemented
    items = dictionary.items.copy()
    for key in other.items:
        value = look_up(run, other, key) if key in items else other.items[key]
        if value is not None:
            items[key] = value
    return Dict(items, dictionary.rest, dictionary.absent, dictionary.is_state or other.is_state)


@message("Dictionary", "size")
def _size(run: Run, dictionary: Dict) -> Value:
    if dictionary.rest:
        return NotImplemented if dictionary.items else size_of(run, dictionary.rest)
    return sum(map(run.is_present, dictionary.items.values()))


@message("Dictionary", "isNotEmpty")
def _is_not_empty(run: Run, dictionary: Dict) -> Value:
    if any(map(run.is_present, dictionary.items.values())):
        return boolean(True)
    return boolean(dictionary.rest and has_at_least(run, dictionary.rest, 1))


message("Dictionary", "isEmpty")(lambda run, d: boolean(not run.is_true(_is_not_empty(run, d))))


def _listing(selector: str) -> Handler:
    def listing(run: Run, dictionary: Dict) -> Value:
        entries = _entries(run, dictionary)
        if entries is None or len(entries) > 1:
            # No order is promised, so only the type is sure.
            return derived(named("List"), selector, dictionary)
        return tuple(entries if selector == "keys" else entries.values())

    return message("Dictionary", selector)(listing)


_keys, _values = _listing("keys"), _listing("values")


@message("Dictionary", "includes:")
def _includes(run: Run, dictionary: Dict, value: Value) -> Value:
    if is_known(dictionary) and is_known(value):
        return boolean(value in dictionary.items.values())
    run.use(dictionary)
    return derived(named("Boolean"), "includes:", dictionary, value)


@message("Dictionary", "collect:")
def _collect(run: Run, dictionary: Dict, block: Value) -> Value:
    if (entries := _entries(run, dictionary)) is None:
        return NotImplemented
    return dictionary.with_items({key: call(run, block, value) for key, value in entries.items()})


def _visiting(selectors: str, with_key: bool) -> None:
    @message("Dictionary", selectors)
    def visit(run: Run, dictionary: Dict, block: Value) -> Value:
        if (entries := _entries(run, dictionary)) is None:
            return NotImplemented
        for key, value in entries.items():
            call(run, block, *((key, value) if with_key else (value,)))
        return NIL


_visiting("do:", with_key=False)
_visiting("doWithKey: keysAndValuesDo:", with_key=True)


def _get_or(run: Run, dictionary: Dict, key: Value, default: Value) -> Value:
    if not is_known(key):
        return NotImplemented
    value = read(run, dictionary, key)
    return default if value is None else value


def _update(run: Run, dictionary: Dict, key: Value, value: Value) -> Value:
    found = _at(run, dictionary, key)
    return found if found is NotImplemented else _put(run, dictionary, key, value)


def _without(run: Run, dictionary: Dict, keys: Value, keep: bool = False) -> Value:
    if type(keys) is not tuple or not is_known(keys) or (keep and dictionary.rest):
        return NotImplemented
    if keep:
        return dictionary.with_items({k: v for k, v in dictionary.items.items() if k in keys})
    for key in keys:
        dictionary = _remove(run, dictionary, key)
    return dictionary


# By function and arity: the position of the map among the arguments, and the handler.
_GATEWAY: dict[tuple[str, int], tuple[int, Handler]] = {
    ("get", 2): (1, _at),
    ("get", 3): (1, _get_or),
    ("is_key", 2): (1, _includes_key),
    ("put", 3): (2, _put),
    ("update", 3): (2, _update),
    ("remove", 2): (1, _remove),
    ("merge", 2): (0, _merge),
    ("without", 2): (1, _without),
    ("with", 2): (1, lambda run, dictionary, keys: _without(run, dictionary, keys, keep=True)),
    ("size", 1): (0, _size),
    ("keys", 1): (0, _keys),
    ("values", 1): (0, _values),
}


def call_maps(run: Run, selector: str, arguments: tuple[Value, ...]) -> Value:
    """The first keyword names the function; the arguments go by position."""
    function = selector.partition(":")[0]
    if (function, arguments) == ("new", ()):
        return Dict({})
    position, handler = _GATEWAY.get((function, len(arguments)), (0, None))
    dictionary = as_dictionary(run, arguments[position]) if handler else None
    if handler is None or dictionary is None:
        return NotImplemented
    return handler(run, dictionary, *arguments[:position], *arguments[position + 1 :])
