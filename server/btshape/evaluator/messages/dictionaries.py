"""Dictionaries. An update answers a new Dictionary."""

from collections.abc import Callable
from dataclasses import replace

from btshape.evaluator.contents import any_element, blurred, element_type, has_at_least, size_of
from btshape.evaluator.errors import Raised
from btshape.evaluator.messages import open_dictionaries
from btshape.evaluator.messages.iteration import do, passes
from btshape.evaluator.messages.objects import are_identical
from btshape.evaluator.messages.table import (
    TABLE,
    Handler,
    call,
    class_side,
    cull,
    message,
    name_of_class,
)
from btshape.evaluator.messages.unordered import in_any_order, send_unordered, unordered
from btshape.evaluator.origins import Identity, IdentityKind, from_field
from btshape.evaluator.reflection import from_map
from btshape.evaluator.run import Run
from btshape.evaluator.spelling import spell
from btshape.evaluator.unknowns import is_known
from btshape.evaluator.values import (
    CLASS_KEY,
    NIL,
    SCALARS,
    TRUE,
    BlockValue,
    Dict,
    Unknown,
    Value,
    boolean,
    is_project_instance,
    sure_type,
)
from btshape.shapes.types import class_name


def as_dictionary(run: Run, value: Value) -> Dict | None:
    value = run.narrow(value)
    if type(value) is Dict and value.is_loose:
        value = blurred(run, value)
    if type(value) is Unknown and name_of_class(run, value) == "Dictionary":
        return Dict({}, rest=value)
    return value if type(value) is Dict else None


def _unknown_entry(rest: Unknown, key: Value) -> Unknown:
    """What a Dictionary whose keys are not known holds under this one, if it has it."""
    name = f"{rest.identity.key}/{spell(key)}"
    return Unknown(element_type(rest), Identity(IdentityKind.ENTRY, name), from_field(name))


def look_up(run: Run, dictionary: Dict, key: Value) -> Value | None:
    """The value under a key, or None. This does not count as reading it."""
    if type(key) not in SCALARS and not is_known(key) and key not in dictionary.items:
        return open_dictionaries.entry(run, dictionary, key) if _is_open(dictionary, key) else None
    run.keys_touched.add(key)
    value = dictionary.items.get(key)
    if type(value) is Unknown and value.optional:
        return replace(value, optional=False) if run.is_present(value) else None
    rest = dictionary.rest
    if value is not None or rest is None or key in dictionary.absent:
        return value
    entry = _unknown_entry(rest, key)
    if _surely_has(run, rest, key):
        run.facts.present[entry.identity] = True
    # Nothing says which keys occur together, so a second question about them is not trusted.
    if not run.is_present(replace(entry, origins=rest.origins, optional=True)):
        return None
    if run.facts.notes_on(rest).examples:
        return any_element(run, rest, key)
    return entry


def _surely_has(run: Run, rest: Unknown, key: Value) -> bool:
    return Identity(IdentityKind.KEY, key) in run.facts.has_keys_of(rest)


def _is_open(dictionary: Dict, key: Value) -> bool:
    """Whether a key that is not known may be there, after it was tried against a table's keys."""
    return dictionary.rest is not None or type(key) is not Unknown


def read(run: Run, dictionary: Dict, key: Value) -> Value | None:
    value = look_up(run, dictionary, key)
    run.keys_read.add(key)
    if type(value) is Unknown and value.stored:
        run.fields_read.add(value.stored)
    return value


def _keyed(selectors: str, adds: bool = False) -> Callable[[Handler], Handler]:
    """Registers a message whose first argument is a key. In the data, it must be known."""

    def register(handler: Handler) -> Handler:
        def handle(run: Run, dictionary: Dict, key: Value, *more: Value | None) -> Value | None:
            if type(key) not in SCALARS:
                key = run.narrow(key)
                run.weigh(key)
                if type(key) is Unknown and not adds and _is_table(dictionary):
                    equal = (each for each in dictionary.items if are_identical(run, key, each))
                    key = next(equal, key)
                elif dictionary.is_state and not is_known(key):
                    return None
            return handler(run, dictionary, key, *more)

        return message("Dictionary", selectors)(handle)

    return register


def _is_table(dictionary: Dict) -> bool:
    """Whether a key that is not known can be tried against each of its keys."""
    return not dictionary.is_state and not dictionary.rest


def all_items(run: Run, dictionary: Dict) -> dict[Value, Value]:
    run.sees_all_keys |= dictionary.is_state
    return dictionary.items


def read_entries(run: Run, dictionary: Dict) -> dict[Value, Value] | None:
    if dictionary.rest:
        return None
    entries = {key: read(run, dictionary, key) for key in all_items(run, dictionary)}
    return {key: value for key, value in entries.items() if value is not None}


@_keyed("at:")
def at(run: Run, dictionary: Dict, key: Value) -> Value:
    if dictionary.rest and key not in dictionary.items and not run.is_catching and is_known(key):
        # Only data that has the key gets past this, so no second path is needed.
        entry = _unknown_entry(dictionary.rest, key)
        is_open = entry.identity not in run.facts.present and key not in dictionary.absent
        if is_open and not _surely_has(run, dictionary.rest, key):
            run.facts.present[entry.identity] = True
            run.unchecked(f"whether there is a key `{spell(key)}` is not known")
    value = read(run, dictionary, key)
    if value is None:
        certain = dictionary.is_state and (not dictionary.rest or key in dictionary.absent)
        raise Raised(f"there is no key {spell(key)}", key if certain else None)
    return value


@_keyed("at:ifPresent: at:ifPresent:ifAbsent:")
def _if_present(
    run: Run, dictionary: Dict, key: Value, present: Value | None, absent: Value | None = None
) -> Value:
    value = read(run, dictionary, key)
    if value is None:
        return NIL if absent is None else call(run, absent)
    return value if present is None else cull(run, present, value)


@_keyed("at:ifAbsent:")
def _if_absent(run: Run, dictionary: Dict, key: Value, absent: Value) -> Value:
    if not isinstance(absent, BlockValue):
        kind = sure_type(absent)
        if kind and class_name(kind) not in (None, "Block"):
            raise Raised("`ifAbsent:` needs a block, even when the key is there")
        run.unchecked("`ifAbsent:` may be given no block")
    value = read(run, dictionary, key)
    return call(run, absent) if value is None else value


message(class_side("Dictionary"), "new")(lambda run, _: Dict({}))


@_keyed("includesKey:")
def includes_key(run: Run, dictionary: Dict, key: Value) -> Value:
    return boolean(look_up(run, dictionary, key) is not None)


@_keyed("at:put:", adds=True)
def put(run: Run, dictionary: Dict, key: Value, value: Value) -> Value | None:
    if type(key) not in SCALARS and not is_known(key):
        if is_project_instance(key) and _is_table(dictionary):
            return Dict({**dictionary.items, key: value}, is_loose=True)
        return open_dictionaries.with_entry(run, dictionary, key, value)
    run.spend(len(dictionary.items) >> 6)
    run.keys_touched.add(key)
    updated = dictionary.with_items({**dictionary.items, key: value})
    return from_map(updated) if CLASS_KEY in updated.items else updated


def without_key(run: Run, dictionary: Dict, key: Value) -> Dict:
    items = dictionary.items.copy()
    run.keys_touched.add(key)
    gone = items.pop(key, None)
    if type(gone) is Unknown and gone.stored:
        run.fields_removed.add(gone.stored)
    absent = dictionary.absent | {key} if dictionary.rest else dictionary.absent
    return Dict(items, dictionary.rest, absent, dictionary.is_state)


@_keyed("removeKey:")
def remove_key(run: Run, dictionary: Dict, key: Value) -> Value:
    if dictionary.rest and not is_known(key):
        return open_dictionaries.without_entry(run, dictionary, key)
    return without_key(run, dictionary, key)


@message("Dictionary", "merge:")
def merge(run: Run, dictionary: Dict, argument: Value) -> Value | None:
    other = as_dictionary(run, argument)
    if other is None:
        if name_of_class(run, argument) in ("List", "Nil", "String", "Integer"):
            raise Raised("`merge:` needs a Dictionary")
        return None
    if other.rest:
        is_data = dictionary.is_state or other.is_state
        return None if is_data else open_dictionaries.merged(run, dictionary, other)
    # The data's other keys pass through, whichever side it is on.
    run.keys_touched.update(all_items(run, dictionary if other.is_state else other))
    items = dictionary.items.copy()
    for key in other.items:
        value = look_up(run, other, key) if key in items else other.items[key]
        if value is not None:
            items[key] = value
    return Dict(items, dictionary.rest, dictionary.absent, dictionary.is_state or other.is_state)


@message("Dictionary", "size")
def size(run: Run, dictionary: Dict) -> Value | None:
    if dictionary.rest:
        return size_of(run, open_dictionaries.as_whole(run, dictionary))
    return sum(map(run.is_present, all_items(run, dictionary).values()))


@message("Dictionary", "isNotEmpty")
def _is_not_empty(run: Run, dictionary: Dict) -> Value:
    if any(map(run.is_present, all_items(run, dictionary).values())):
        return TRUE
    return boolean(dictionary.rest is not None and has_at_least(run, dictionary.rest, 1))


message("Dictionary", "isEmpty")(lambda run, d: boolean(not run.is_true(_is_not_empty(run, d))))


@message("Dictionary", "keys")
def keys(run: Run, dictionary: Dict) -> Value:
    if dictionary.rest:
        return open_dictionaries.all_keys(run, dictionary)
    items = all_items(run, dictionary)
    return unordered(run, tuple(key for key, value in items.items() if run.is_present(value)))


@message("Dictionary", "values")
def values(run: Run, dictionary: Dict) -> Value:
    if dictionary.rest:
        return open_dictionaries.all_values(run, dictionary)
    return unordered(run, tuple((read_entries(run, dictionary) or {}).values()))


def _on_values(selector: str) -> None:
    """Inherited from Collection: it sees the values only."""

    @message("Dictionary", selector)
    def handle(run: Run, dictionary: Dict, *arguments: Value) -> Value | None:
        if (entries := read_entries(run, dictionary)) is not None:
            return send_unordered(run, tuple(entries.values()), selector, arguments)
        if dictionary.is_state:
            return None
        return TABLE["List"][selector](run, values(run, dictionary), *arguments)


for _selector in (
    *("includes:", "inject:into:", "count:", "detect:", "detect:ifNone:"),
    *("anySatisfy:", "allSatisfy:", "noneSatisfy:", "sum", "max", "min", "asSet"),
):
    _on_values(_selector)


@message("Dictionary", "do:")
def _do(run: Run, dictionary: Dict, block: Value) -> Value | None:
    if (entries := read_entries(run, dictionary)) is not None:
        return in_any_order(run, tuple(entries.values()), block, lambda each: do(run, each, block))
    return None if dictionary.is_state else do(run, values(run, dictionary), block)


def _register_filter(selector: str, wanted: bool) -> None:
    @message("Dictionary", selector)
    def keep(run: Run, dictionary: Dict, test: Value) -> Value | None:
        if not isinstance(test, BlockValue) or not test.is_pure:
            return None
        if (entries := read_entries(run, dictionary)) is not None:
            kept = (key for key, value in entries.items() if passes(run, test, value) == wanted)
            return dictionary.with_items({key: run.resolve(entries[key]) for key in kept})
        if dictionary.is_state:
            return None
        return open_dictionaries.filtered(run, dictionary, test, wanted)


_register_filter("select:", wanted=True)
_register_filter("reject:", wanted=False)


@message("Dictionary", "collect:")
def _collect(run: Run, dictionary: Dict, block: Value) -> Value | None:
    if not isinstance(block, BlockValue) or not block.is_pure:
        return None
    if (entries := read_entries(run, dictionary)) is not None:
        return dictionary.with_items({key: call(run, block, each) for key, each in entries.items()})
    return None if dictionary.is_state else open_dictionaries.collected(run, dictionary, block)


@message("Dictionary", "doWithKey: keysAndValuesDo:")
def _visit(run: Run, dictionary: Dict, block: Value) -> Value | None:
    def visit(pairs: tuple[tuple[Value, Value], ...]) -> Value:
        for key, value in pairs:
            call(run, block, key, value)
        return NIL

    entries = read_entries(run, dictionary)
    if entries is None:
        return (
            None if dictionary.is_state else open_dictionaries.visit_entries(run, dictionary, block)
        )
    return in_any_order(run, tuple(entries.items()), block, visit)
