"""Lets older data stop at a later version whose own data has no fault, as the rest is known.

Without this a class of n versions would take n * n / 2 runs of a hook.
"""

from typing import NamedTuple

from btshape.chains.stages import Gap, Stage
from btshape.evaluator.values import Unknown, Value, is_optional, sure_type
from btshape.shapes.types import Lineage, admits, members, says_nothing
from btshape.syntax.nodes import Type


class Remainder(NamedTuple):
    """The chain from one recorded version on, where every path arrives and none has a fault."""

    start: int
    stored: dict[Value, Unknown]
    keys_touched: frozenset[Value]
    sees_all_keys: bool
    dropped: list[str]
    gap: Gap | None


class Joint(NamedTuple):
    remainder: Remainder
    conforming: frozenset[Value]  # keys that hold what that version may store

    def settles(self, key: Value) -> bool:
        """Any other key passes through the remaining hooks as it is."""
        remainder = self.remainder
        return key in self.conforming or (
            key not in remainder.stored
            if remainder.sees_all_keys
            else key in remainder.keys_touched
        )


def remainder_of(
    stages: list[Stage], joint: Joint | None, dropped: list[str], gap: Gap | None
) -> Remainder:
    pieces: list[Stage | Remainder] = [*stages, *([joint.remainder] if joint else [])]
    return Remainder(
        stages[0].step + 1,
        stages[0].states[0].data.items,
        frozenset().union(*(piece.keys_touched for piece in pieces)),
        any(piece.sees_all_keys for piece in pieces),
        dropped,
        gap,
    )


def join(
    stages: list[Stage], remainder: Remainder, stale: set[Value], lineage: Lineage
) -> Joint | None:
    """None if the data differs from what is stored in a key that the remaining hooks look at.

    The `stale` keys were retired on the way, so what the data had there from the start differs.
    """
    differing: set[Value] = set()
    is_unchecked = any(stage.gap for stage in stages)
    # Nothing more is reported on a path that has thrown an update away.
    for state in (each for each in stages[-1].states if not each.discarded):
        items = state.data.items
        if state.data.rest:
            return None
        differing |= items.keys() - remainder.stored.keys()
        differing |= (stale & items.keys()) - state.writers.keys()
        for key, stored in remainder.stored.items():
            value = items.get(key)
            if type(value) is Unknown and value.optional <= stored.optional:
                is_alike = (value.type, value.assumed) == (stored.type, stored.assumed)
                # Where a gap has hidden the type, the remaining hooks have nothing new to show.
                if is_alike or (is_unchecked and value.type is None):
                    continue
            # A narrower value may get through what the stored one leaves unchecked.
            if remainder.gap or not _fits(value, stored, lineage):
                differing.add(key)
    if differing and (remainder.sees_all_keys or not differing.isdisjoint(remainder.keys_touched)):
        return None
    return Joint(remainder, frozenset(remainder.stored.keys() - differing))


def _fits(value: Value, stored: Unknown, lineage: Lineage) -> bool:
    if value is None:
        return stored.optional
    if is_optional(value) and not stored.optional:
        return False
    if not stored.declared or stored.type is None or says_nothing(stored.type):
        return True
    kind = sure_type(value)
    if kind is None or says_nothing(kind) or not admits(stored.type, kind, lineage):
        return False
    return value == () or kind == stored.type or _is_plain(stored.type)


def _is_plain(kind: Type) -> bool:
    """A bare `List` is admitted by `List(String)` too, with nothing known of its elements."""
    return not any(member.arguments for member in members(kind))
