"""Lets older data stop at a later version whose own data has no fault, as the rest is known.

Without this a class of n versions would take n * n / 2 runs of a hook.
"""

from typing import NamedTuple

from btshape.chains.steps import Gap, StepResult
from btshape.evaluator.values import Unknown, Value, is_optional, sure_type
from btshape.shapes.types import Lineage, admits, members, says_nothing
from btshape.syntax.nodes import Type


class CheckedTail(NamedTuple):
    """The chain from one recorded version on, where every path arrives and none has a fault."""

    start: int
    stored: dict[Value, Unknown]
    keys_touched: frozenset[Value]
    sees_all_keys: bool
    dropped: list[str]
    gap: Gap | None


class Shortcut(NamedTuple):
    """Older data has become so like a tail's own that the tail's hooks need not run on it."""

    tail: CheckedTail
    conforming: frozenset[Value]  # keys that hold what the tail's version may store

    def settles(self, key: Value) -> bool:
        """Any other key passes through the remaining hooks as it is."""
        if key in self.conforming:
            return True
        if self.tail.sees_all_keys:
            return key not in self.tail.stored
        return key in self.tail.keys_touched


def checked_tail(
    results: list[StepResult], shortcut: Shortcut | None, dropped: list[str], gap: Gap | None
) -> CheckedTail:
    pieces: list[StepResult | CheckedTail] = [*results]
    if shortcut:
        pieces.append(shortcut.tail)
    stored = results[0].states[0].data.items
    return CheckedTail(
        start=results[0].step + 1,
        stored={key: value for key, value in stored.items() if type(value) is Unknown},
        keys_touched=frozenset().union(*(piece.keys_touched for piece in pieces)),
        sees_all_keys=any(piece.sees_all_keys for piece in pieces),
        dropped=dropped,
        gap=gap,
    )


def shortcut_to(
    tail: CheckedTail, results: list[StepResult], retired: set[Value], lineage: Lineage
) -> Shortcut | None:
    """None if the data differs from what is stored in a key that the remaining hooks look at.

    Under a key that was `retired` on the way, what the data had from the start differs.
    """
    differing: set[Value] = set()
    has_gap = any(result.gap for result in results)
    for state in results[-1].states:
        # Nothing more is reported on a path that has thrown an update away.
        if state.has_discarded:
            continue
        if state.data.rest:
            return None
        items = state.data.items
        differing |= items.keys() - tail.stored.keys()
        differing |= (retired & items.keys()) - state.writers.keys()
        for key, stored in tail.stored.items():
            value = items.get(key)
            if type(value) is Unknown and (stored.optional or not value.optional):
                is_alike = value.type == stored.type and value.assumed == stored.assumed
                # Where a gap has hidden the type, the remaining hooks have nothing new to show.
                if is_alike or (has_gap and value.type is None):
                    continue
            # A narrower value may get through what the stored one leaves unchecked.
            if tail.gap or not _fits(value, stored, lineage):
                differing.add(key)
    if differing and (tail.sees_all_keys or not differing.isdisjoint(tail.keys_touched)):
        return None
    return Shortcut(tail, frozenset(tail.stored.keys() - differing))


def _fits(value: Value | None, stored: Unknown, lineage: Lineage) -> bool:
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
