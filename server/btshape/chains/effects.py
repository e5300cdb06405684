"""What hooks do with the stored values, read off the states that they end in."""

from collections.abc import Collection, Sequence
from enum import Enum, auto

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


class Rewrite(Enum):
    """What hooks do to the value of a field that stays."""

    CONVERTED = auto()  # it is worked out from stored values
    FILLED = auto()  # only a `nil` is replaced
    RESET = auto()  # it is replaced, whatever it was
    OUT_OF_SIGHT = auto()  # by code that cannot be followed, which may answer it as it is


def rewrite_of(states: Sequence[State], name: str) -> Rewrite | None:
    """None if it arrives as it was stored."""
    changed = [state for state in states if _is_replaced(state, name)]
    if not changed:
        return None
    if all(state.facts.types.get(stored_identity(name)) == NIL for state in changed):
        return Rewrite.FILLED
    items = (state.data.items.get(symbol(name)) for state in changed)
    origins = [origins_of(item) for item in items if item is not None]
    if any(each.fields and not each.is_opaque for each in origins):
        return Rewrite.CONVERTED
    if any(each.is_opaque for each in origins):
        return Rewrite.OUT_OF_SIGHT
    is_tested = any(name in state.fields_read for state in changed) and _varies(states, name)
    return Rewrite.CONVERTED if is_tested else Rewrite.RESET


def _is_replaced(state: State, name: str) -> bool:
    key = symbol(name)
    item = state.data.items.get(key)
    if key not in state.writers or (type(item) is Unknown and item.stored == name):
        return False
    return state.facts.present.get(stored_identity(name)) is not False


def is_recomputed(states: Sequence[State], old_name: str, new_name: str) -> bool:
    """Whether a renamed field's value is worked on, and not only carried over."""
    identity = stored_identity(old_name)
    for state in states:
        item = state.data.items.get(symbol(new_name))
        is_as_stored = type(item) is Unknown and item.stored == old_name
        if item is not None and not is_as_stored and state.facts.present.get(identity) is not False:
            return True
    return False
