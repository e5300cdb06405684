"""The order in which a Set keeps the project's Values: Erlang's order of terms."""

from btshape.evaluator.reflection import as_map
from btshape.evaluator.values import Elements, Symbol, Value, is_project_instance

_SortKey = tuple[object, ...]


def instances_in_order(elements: Elements) -> Elements | None:
    """Without duplicates. None unless all are Values that hold only scalars and such Values."""
    if not all(map(is_project_instance, elements)):
        return None
    try:
        by_key = {_sort_key(element): element for element in elements}
        if len(by_key) != len(set(elements)):  # 1 and 1.0 sort alike
            return None
        return tuple(by_key[key] for key in sorted(by_key))
    except TypeError:
        return None


def _sort_key(value: Value) -> _SortKey:
    """Raises TypeError for what has no sure place, as does comparing a String with a Value."""
    if isinstance(value, (int, float)):
        return 0, float(value) if isinstance(value, float) else value
    if type(value) is Symbol:
        return 1, str(value)
    if type(value) is str:
        return 2, value
    if not is_project_instance(value):
        raise TypeError
    items = as_map(value).items
    names = sorted(items, key=_sort_key)
    in_order = [*names, *(items[name] for name in names)]
    return 2, (len(names), *map(_sort_key, in_order))
