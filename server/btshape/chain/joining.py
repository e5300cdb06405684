"""Lets older data stop at a later version whose own data is safe, as the rest is then known.

Without this a class of n versions would take n * n / 2 runs of a hook.
"""

from typing import NamedTuple

from btshape.chain.stages import Stage, State
from btshape.chain.values import Unknown, Value, sure_type
from btshape.shapes.types import Lineage, admits, members, says_nothing
from btshape.syntax.nodes import Type


class SafeRemainder(NamedTuple):
    """The chain from one recorded version on, which has no fault and no gap."""

    stored: dict[Value, Unknown]
    keys_touched: frozenset[Value]
    sees_all_keys: bool
    dropped: list[str]


class Joint(NamedTuple):
    remainder: SafeRemainder
    conforming: frozenset[Value]  # keys that hold what that version may store

    def settles(self, key: Value) -> bool:
        """Any other key passes through the remaining hooks as it is."""
        remainder = self.remainder
        return key in self.conforming or (
            key not in remainder.stored
            if remainder.sees_all_keys
            else key in remainder.keys_touched
        )


def remainder_of(stages: list[Stage], joint: Joint | None, dropped: list[str]) -> SafeRemainder:
    pieces: list[Stage | SafeRemainder] = [*stages, *([joint.remainder] if joint else [])]
    return SafeRemainder(
        stages[0].states[0].data.items,
        frozenset().union(*(piece.keys_touched for piece in pieces)),
        any(piece.sees_all_keys for piece in pieces),
        dropped,
    )


def join(
    states: list[State], remainder: SafeRemainder, stale: set[Value], lineage: Lineage
) -> Joint | None:
    """None if the data differs from what is stored in a key that the remaining hooks look at.

    The `stale` keys were retired on the way, so what the data had there from the start differs.
    """
    differing: set[Value] = set()
    for state in states:
        items = state.data.items
        if state.data.rest or state.discarded:
            return None
        differing |= items.keys() - remainder.stored.keys()
        differing |= (stale & items.keys()) - state.writers.keys()
        for key, stored in remainder.stored.items():
            if not _conforms(items.get(key), stored, lineage):
                differing.add(key)
    if differing and (remainder.sees_all_keys or not differing.isdisjoint(remainder.keys_touched)):
        return None
    return Joint(remainder, frozenset(remainder.stored.keys() - differing))


def _conforms(value: Value, stored: Unknown, lineage: Lineage) -> bool:
    if value is None:
        return stored.optional
    if type(value) is Unknown:
        if value.optional and not stored.optional:
            return False
        if value.declared and value.type == stored.type:
            return True
    if not stored.declared or stored.type is None or says_nothing(stored.type):
        return True
    kind = sure_type(value)
    if kind is None or says_nothing(kind) or not admits(stored.type, kind, lineage):
        return False
    return value == () or kind == stored.type or _is_plain(stored.type)


def _is_plain(kind: Type) -> bool:
    """A bare `List` is admitted by `List(String)` too, with nothing known of its elements."""
    return not any(member.arguments for member in members(kind))
