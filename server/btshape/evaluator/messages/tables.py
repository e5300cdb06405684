"""Ets tables whose entries are known. Unlike any other value, a table is changed in place."""

from btshape.evaluator.messages.table import message
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import is_known
from btshape.evaluator.values import NIL, Dict, Instance, Value, symbol

_NUMBER = symbol("number")
_ENTRIES = symbol("entries")


def table(number: int, entries: Dict) -> Instance:
    """The number tells it from other tables."""
    return Instance("Ets", Dict({_NUMBER: number, _ENTRIES: entries}))


def entries_now(run: Run, instance: Instance) -> Dict:
    """Of a table on this path. Of any other instance of the standard library, its fields."""
    items = instance.fields.items
    first = items.get(_ENTRIES)
    if instance.class_name != "Ets" or type(first) is not Dict:
        return instance.fields
    return run.tables.get(items[_NUMBER], first)


@message("Ets", "keys")
def _keys(run: Run, instance: Value) -> Value | None:
    if type(instance) is not Instance:
        return None
    return tuple(entries_now(run, instance).items)


@message("Ets", "at:")
def _at(run: Run, instance: Value, key: Value) -> Value | None:
    if type(instance) is not Instance or not is_known(key):
        return None
    return entries_now(run, instance).items.get(key, NIL)


@message("Ets", "at:put:")
def _put(run: Run, instance: Value, key: Value, value: Value) -> Value | None:
    if type(instance) is not Instance or not is_known(key):
        return None
    entries = entries_now(run, instance)
    run.tables[instance.fields.items[_NUMBER]] = entries.with_items({**entries.items, key: value})
    return NIL
