"""Dictionaries, by message and through `Erlang maps`. An update answers a new Dictionary."""

from collections.abc import Callable
from dataclasses import replace

from btshape.evaluator.messages.collections import has_at_least, size_of
from btshape.evaluator.messages.objects import are_identical
from btshape.evaluator.messages.table import (
    Handler,
    call,
    class_side,
    cull,
    is_pure,
    message,
    name_of_class,
)
from btshape.evaluator.messages.unordered import in_any_order, send_unordered, unordered
from btshape.evaluator.run import Raised, Run
from btshape.evaluator.values import (
    NIL,
    SCALARS,
    Dict,
    Unknown,
    Value,
    boolean,
    derived,
    entangled,
    is_known,
    spell,
)
from btshape.shapes.types import named

UPDATES = frozenset({"at:put:", "removeKey:", "merge:"})
GATEWAY_UPDATES = frozenset({"put", "remove", "merge", "update", "update_with", "without", "with"})


def as_dictionary(run: Run, value: Value) -> Dict | None:
    value = run.narrow(value)
    if type(value) is Unknown and name_of_class(run, value) == "Dictionary":
        return Dict({}, rest=value)
    return value if type(value) is Dict else None


def _entry_name(rest: Unknown, key: Value) -> str:
    return f"{rest.term}/{spell(key)}"


def look_up(run: Run, dictionary: Dict, key: Value) -> Value | None:
    """The value under a known key, or None. This does not count as reading it."""
    run.keys_touched.add(key)
    value = dictionary.items.get(key)
    if type(value) is Unknown and value.optional:
        return replace(value, optional=False) if run.is_present(value) else None
    rest = dictionary.rest
    if value is not None or rest is None or key in dictionary.absent:
        return value
    arguments = rest.type.arguments if rest.type and rest.type.kind == "name" else ()
    name = _entry_name(rest, key)
    entry = Unknown(arguments[1] if len(arguments) == 2 else None, name, frozenset({name}))
    # Nothing says which keys occur together, so a second question about them is not trusted.
    return entry if run.decide("present", replace(entry, origins=rest.origins)) else None


def read(run: Run, dictionary: Dict, key: Value) -> Value | None:
    value = look_up(run, dictionary, key)
    run.keys_read.add(key)
    if type(value) is Unknown and value.stored:
        run.read.add(value.stored)
    return value


def _keyed(selectors: str, adds: bool = False) -> Callable[[Handler], Handler]:
    """Registers a message whose first argument is a key."""

    def register(handler: Handler) -> Handler:
        def handle(run: Run, dictionary: Dict, key: Value, *more: Value) -> Value:
            if type(key) not in SCALARS:
                run.weigh(key := run.narrow(key))
                if type(key) is Unknown and not adds and _is_table(dictionary):
                    equal = (each for each in dictionary.items if are_identical(run, key, each))
                    key = next(equal, key)
                elif not is_known(key):
                    return NotImplemented
            return handler(run, dictionary, key, *more)

        return message("Dictionary", selectors)(handle)

    return register


def _is_table(dictionary: Dict) -> bool:
    """Whether a key that is not known can be tried against each of its keys."""
    return not dictionary.is_state and not dictionary.rest


def _all_items(run: Run, dictionary: Dict) -> dict[Value, Value]:
    run.sees_all_keys |= dictionary.is_state
    return dictionary.items


def _entries(run: Run, dictionary: Dict) -> dict[Value, Value] | None:
    if dictionary.rest:
        return None
    entries = {key: read(run, dictionary, key) for key in _all_items(run, dictionary)}
    return {key: value for key, value in entries.items() if value is not None}


@_keyed("at:")
def _at(run: Run, dictionary: Dict, key: Value) -> Value:
    if dictionary.rest and key not in dictionary.items and not run.is_catching:
        # Only data that has the key gets past this, so no second path is needed.
        presence = ("present", _entry_name(dictionary.rest, key))
        if presence not in run.facts and key not in dictionary.absent:
            run.facts[presence] = True
            run.unchecked(f"whether there is a key `{spell(key)}` is not known")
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
message(class_side("Dictionary"), "new")(lambda run, _: Dict({}))


@_keyed("at:put:", adds=True)
def _put(run: Run, dictionary: Dict, key: Value, value: Value) -> Value:
    run.spend(len(dictionary.items) >> 6)
    run.keys_touched.add(key)
    return dictionary.with_items({**dictionary.items, key: value})


@_keyed("removeKey:")
def _remove(run: Run, dictionary: Dict, key: Value) -> Value:
    items = dictionary.items.copy()
    run.keys_touched.add(key)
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
    # The data's other keys pass through, whichever side it is on.
    run.keys_touched.update(_all_items(run, dictionary if other.is_state else other))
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
    return sum(map(run.is_present, _all_items(run, dictionary).values()))


@message("Dictionary", "isNotEmpty")
def _is_not_empty(run: Run, dictionary: Dict) -> Value:
    if any(map(run.is_present, _all_items(run, dictionary).values())):
        return boolean(True)
    return boolean(dictionary.rest and has_at_least(run, dictionary.rest, 1))


message("Dictionary", "isEmpty")(lambda run, d: boolean(not run.is_true(_is_not_empty(run, d))))


def _listed(run: Run, rest: Unknown, selector: str, dictionary: Dict) -> Value:
    """The keys or values of a Dictionary whose keys are not all known."""
    kinds = rest.type.arguments if rest.type and rest.type.kind == "name" else ()
    element = [kinds[selector == "values"]] if len(kinds) == 2 and not dictionary.items else []
    run.use(dictionary)
    return entangled(derived(named("List", *element), selector, dictionary))


@message("Dictionary", "keys")
def _keys(run: Run, dictionary: Dict) -> Value:
    if dictionary.rest:
        return _listed(run, dictionary.rest, "keys", dictionary)
    items = _all_items(run, dictionary)
    return unordered(run, tuple(key for key, value in items.items() if run.is_present(value)))


@message("Dictionary", "values")
def _values(run: Run, dictionary: Dict) -> Value:
    if dictionary.rest:
        return _listed(run, dictionary.rest, "values", dictionary)
    return unordered(run, tuple((_entries(run, dictionary) or {}).values()))


def _on_values(selector: str) -> None:
    """Inherited from Collection: it sees the values only, and never answers a Dictionary."""

    @message("Dictionary", selector)
    def handle(run: Run, dictionary: Dict, *arguments: Value) -> Value:
        if (entries := _entries(run, dictionary)) is None:
            return NotImplemented
        return send_unordered(run, tuple(entries.values()), selector, arguments)


for _selector in (
    *("includes:", "select:", "reject:", "inject:into:", "do:", "count:"),
    *("anySatisfy:", "allSatisfy:", "noneSatisfy:", "sum"),
):
    _on_values(_selector)


@message("Dictionary", "collect:")
def _collect(run: Run, dictionary: Dict, block: Value, with_key: bool = False) -> Value:
    if not is_pure(block) or (entries := _entries(run, dictionary)) is None:
        return NotImplemented
    return dictionary.with_items(
        {key: call(run, block, *[key] * with_key, value) for key, value in entries.items()}
    )


def _filter(run: Run, dictionary: Dict, block: Value) -> Value:
    if not is_pure(block) or (entries := _entries(run, dictionary)) is None:
        return NotImplemented
    return dictionary.with_items(
        {key: value for key, value in entries.items() if run.is_true(call(run, block, key, value))}
    )


@message("Dictionary", "doWithKey: keysAndValuesDo:")
def _visit(run: Run, dictionary: Dict, block: Value) -> Value:
    def visit(entries: tuple[Value, ...]) -> Value:
        for key, value in entries:
            call(run, block, key, value)
        return NIL

    entries = _entries(run, dictionary)
    return (
        NotImplemented if entries is None else in_any_order(run, (*entries.items(),), block, visit)
    )


def _get_or(run: Run, dictionary: Dict, key: Value, default: Value) -> Value:
    present = _includes_key(run, dictionary, key)
    if present is NotImplemented:
        return NotImplemented
    return _at(run, dictionary, key) if run.is_true(present) else default


def _update_with(run: Run, dictionary: Dict, key: Value, block: Value) -> Value:
    found = _at(run, dictionary, key) if is_pure(block) else NotImplemented
    return found if found is NotImplemented else _put(run, dictionary, key, call(run, block, found))


def _update(run: Run, dictionary: Dict, key: Value, value: Value) -> Value:
    found = _at(run, dictionary, key)
    return found if found is NotImplemented else _put(run, dictionary, key, value)


def _without(run: Run, dictionary: Dict, keys: Value, keep: bool = False) -> Value:
    if type(keys) is not tuple or not is_known(keys) or (keep and dictionary.rest):
        return NotImplemented
    for key in [key for key in _all_items(run, dictionary) if key not in keys] if keep else keys:
        dictionary = _remove(run, dictionary, key)
    return dictionary


# By function and arity: the position of the map among the arguments, and the handler.
GATEWAY: dict[tuple[str, int], tuple[int, Handler]] = {
    ("get", 2): (1, _at),
    ("get", 3): (1, _get_or),
    ("is_key", 2): (1, _includes_key),
    ("put", 3): (2, _put),
    ("update", 3): (2, _update),
    ("update_with", 3): (2, _update_with),
    ("map", 2): (1, lambda run, dictionary, block: _collect(run, dictionary, block, True)),
    ("filter", 2): (1, _filter),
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
    position, handler = GATEWAY.get((function, len(arguments)), (0, None))
    dictionary = as_dictionary(run, arguments[position]) if handler else None
    if handler is None or dictionary is None:
        return NotImplemented
    return handler(run, dictionary, *arguments[:position], *arguments[position + 1 :])
