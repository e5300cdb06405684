"""What hooks do with the stored values, read off the states that they end in."""

from collections.abc import Collection, Sequence

from btshape.chains.states import State, stored_identity
from btshape.evaluator.spelling import key_name
from btshape.evaluator.unknowns import origins_of
from btshape.evaluator.values import Unknown, symbol
from btshape.shapes.types import NIL


def fields_behind(states: Sequence[State], dropped: Collection[str]) -> dict[str, set[str]]:
    """For each key, the stored fields that its value comes from.

    A key that gets one constant or another comes from the dropped fields that were only tested.
    """
    behind: dict[str, set[str]] = {}
    for state in states:
        for key, item in state.data.items.items():
            behind.setdefault(key_name(key), set()).update(origins_of(item).fields)
    carried = {name for key, names in behind.items() for name in names if name != key}
    read = {name for state in states for name in state.fields_read}
    if tested := read.intersection(dropped) - carried:
        for name, sources in behind.items():
            if not sources and _varies(states, name):
                sources.update(tested)
    return behind


def _varies(states: Sequence[State], name: str) -> bool:
    first, *others = (state.data.items.get(symbol(name)) for state in states)
    # Merging paths makes one unknown value of their constants.
    return type(first) is Unknown or any(other != first for other in others)


def is_converted(states: Sequence[State], name: str) -> bool:
    """Whether the key's new value is worked out from stored ones."""
    for state in _overwriting(states, name):
        item = state.data.items.get(symbol(name))
        if name in state.fields_read or (item is not None and origins_of(item).fields):
            return True
    return False


def is_overwritten(states: Sequence[State], name: str) -> bool:
    return bool(_overwriting(states, name))


def _overwriting(states: Sequence[State], name: str) -> list[State]:
    """Filling in for a `nil` or for an absent key overwrites nothing."""
    key = symbol(name)
    identity = stored_identity(name)

    def is_as_stored(state: State) -> bool:
        item = state.data.items.get(key)
        return key not in state.writers or (type(item) is Unknown and item.stored == name)

    def was_empty(state: State) -> bool:
        return state.facts.present.get(identity) is False or state.facts.types.get(identity) == NIL

    return [state for state in states if not is_as_stored(state) and not was_empty(state)]
