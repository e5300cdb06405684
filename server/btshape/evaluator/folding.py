"""Loops that carry values from round to round, over a collection of unknown length.

What is carried gets vaguer until one more round makes no difference to it.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from btshape.evaluator.constraints import Constraint
from btshape.evaluator.contents import (
    any_element,
    joined_type,
    may_be_empty,
    shared,
    unknown_size,
)
from btshape.evaluator.errors import NotFollowed
from btshape.evaluator.facts import NO_NOTES, Facts
from btshape.evaluator.origins import NO_ORIGINS, Identity, IdentityKind, Origins
from btshape.evaluator.ranges import is_at_most
from btshape.evaluator.rounds import Round, Rounds, every_round, leave_early
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import derived, origins_of
from btshape.evaluator.values import BlockValue, Dict, Unknown, Value
from btshape.shapes.types import named
from btshape.syntax.nodes import Type

_MOST_WIDENINGS = 8
_TOTAL = ""  # stands among the variables' names for what the loop itself carries


class _Case(NamedTuple):
    """A value as one path has it."""

    value: Value
    facts: Facts


class _Summary(NamedTuple):
    """What several cases have in common."""

    type: Type | None
    origins: Origins
    has_keys_of: frozenset[Identity]
    is_natural: bool  # an Integer that is not negative


def fold(
    run: Run,
    collection: Unknown,
    block: BlockValue,
    total: Value,
    step: Callable[[Value, Value], Value],
) -> Value:
    """`step` takes the total and an element, calls the block, and answers the next total."""
    if not run.allows(unknown_size(run, collection), Constraint(">=", 1)):
        return total
    widening = _Widening(run, collection, block)
    carried = {_TOTAL: total, **block.outer_values()}

    def one_round() -> Value:
        block.restore({name: value for name, value in carried.items() if name != _TOTAL})
        run.facts.constrain(unknown_size(run, collection), Constraint(">=", 1))
        return step(carried[_TOTAL], any_element(run, collection, block))

    for _ in range(_MOST_WIDENINGS):
        rounds = every_round(run, block, one_round)
        wider = widening.after(rounds, carried)
        if all(wider[name] is value for name, value in carried.items()):
            break
        carried = wider
    else:
        raise NotFollowed("what a loop builds keeps changing its type")
    leave_early(run, collection, block, rounds)
    if rounds.finished and not may_be_empty(run, collection):
        carried = widening.without_start(rounds, carried)
    total = carried.pop(_TOTAL)
    block.restore(carried)
    return total


def _case(ending: Round, name: str) -> _Case:
    return _Case(ending.value if name == _TOTAL else ending.outer_values[name], ending.facts)


class _Widening:
    def __init__(self, run: Run, collection: Unknown, block: BlockValue) -> None:
        self.run = run
        self.collection = collection
        self.block = block
        self.made: dict[Identity, _Summary] = {}

    def after(self, rounds: Rounds, carried: dict[str, Value]) -> dict[str, Value]:
        """Each value stays the same object if it already covers what the rounds end with."""
        return {
            name: self._cover(
                [_Case(value, self.run.facts), *(_case(each, name) for each in rounds.finished)]
            )
            for name, value in carried.items()
        }

    def without_start(self, rounds: Rounds, carried: dict[str, Value]) -> dict[str, Value]:
        """For a loop that runs at least once."""
        return {
            name: self._new(self._summary([_case(each, name) for each in rounds.finished]))
            if type(value) is Unknown and value.identity in self.made
            else value
            for name, value in carried.items()
        }

    def _cover(self, cases: list[_Case]) -> Value:
        first = cases[0].value
        if all(_is_same(first, case.value) for case in cases):
            return first
        by_part = self._cover_by_part(cases)
        if by_part is not None:
            return by_part
        summary = self._summary(cases)
        if type(first) is Unknown and self.made.get(first.identity) == summary:
            return first
        return self._new(summary)

    def _cover_by_part(self, cases: list[_Case]) -> Value | None:
        """For records and pairs, whose form no round changes."""
        first = cases[0].value
        rows = [(_parts(case.value), case.facts) for case in cases]
        start = rows[0][0]
        if not start or any(type(case.value) is not type(first) for case in cases):
            return None
        if any(row.keys() != start.keys() for row, _ in rows):
            return None
        parts = {key: self._cover([_Case(row[key], facts) for row, facts in rows]) for key in start}
        if all(parts[key] is part for key, part in start.items()):
            return first
        return first.with_items(parts) if type(first) is Dict else tuple(parts.values())

    def _summary(self, cases: list[_Case]) -> _Summary:
        values = [case.value for case in cases]
        self.run.weigh(*values)
        if any(type(value) is Dict and value.is_state for value in values):
            self.run.use(*values)
            self.run.unchecked("which keys a loop leaves in the data is not known")
        origins = NO_ORIGINS
        for value in (self.collection, *values):
            origins = origins.union(origins_of(value))
        kind = joined_type(values)
        is_natural = kind == named("Integer") and all(
            is_at_most(case.facts, 0, case.value) for case in cases
        )
        has_keys_of = shared(case.facts.has_keys_of(case.value) for case in cases)
        has_keys_of = has_keys_of.difference(self.made)
        if kind is None or kind.name != "Dictionary":
            has_keys_of = frozenset()
        return _Summary(kind, origins.entangled(), has_keys_of, is_natural)

    def _new(self, summary: _Summary) -> Unknown:
        value = derived(summary.type, "so far", self.block)
        identity = Identity(IdentityKind.SUMMARY, value.identity.key)
        value = replace(value, identity=identity, origins=summary.origins)
        self.made[identity] = summary
        self.run.facts.note(value, NO_NOTES._replace(has_keys_of=summary.has_keys_of))
        if summary.is_natural:
            self.run.facts.constrain(value, Constraint(">=", 0))
        return value


def _is_same(one: Value, other: Value) -> bool:
    if type(one) is Unknown and type(other) is Unknown:
        return one.identity == other.identity
    return one is other or one == other


def _parts(value: Value) -> dict[Value, Value]:
    if type(value) is tuple:
        return dict(enumerate(value))
    return value.items if type(value) is Dict and not value.rest else {}
