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
    size_in,
    unknown_size,
)
from btshape.evaluator.errors import NotFollowed
from btshape.evaluator.facts import NO_NOTES, Facts
from btshape.evaluator.origins import NO_ORIGINS, Identity, IdentityKind, Origins
from btshape.evaluator.ranges import has_limit, is_at_most, is_below
from btshape.evaluator.rounds import Round, Rounds, every_round, leave_early
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import derived, origins_of
from btshape.evaluator.values import NIL, BlockValue, Dict, Unknown, Value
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
    least: int | None  # 0 or 1, if an Integer is at least that
    is_filled: bool  # a List that is not empty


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

    def one_round(so_far: Value) -> Value:
        run.facts.constrain(unknown_size(run, collection), Constraint(">=", 1))
        return step(so_far, any_element(run, collection, block))

    widening = _Widening(run, collection, block)
    carried, rounds = widening.until_stable(total, one_round)
    leave_early(run, collection, block, rounds)
    if rounds.finished and not may_be_empty(run, collection):
        carried = widening.without_start(rounds, carried)
    total = carried.pop(_TOTAL)
    block.restore(carried)
    return total


def repeat(run: Run, goes_on: Callable[[], bool], body: BlockValue, limits: list[Value]) -> None:
    """A loop whose condition is not known. `limits` are the values that the condition can see."""

    def one_round(total: Value) -> Value | None:
        if not goes_on():
            return None
        body.call()
        return total

    carried, rounds = _Widening(run, tuple(limits), body).until_stable(NIL, one_round)
    del carried[_TOTAL]
    fixed = [each for each in limits if all(each is not it for it in body.outer_values().values())]
    if not any(
        all(
            _advances(each.facts, value, each.outer_values[name], fixed) for each in rounds.finished
        )
        for name, value in carried.items()
    ):
        run.unchecked("whether the loop ends is not known")
    leave_early(run, tuple(limits), body, rounds)
    body.restore(carried)


def _advances(facts: Facts, before: Value, after: Value, limits: list[Value]) -> bool:
    """Whether an Integer or a List's length has moved towards a limit that it has not passed."""

    def measure(value: Value) -> Value:
        if type(value) is not Unknown or value.type == named("Integer"):
            return value
        return size_in(facts, value)

    before, after = measure(before), measure(after)
    limits = [*map(measure, limits)]
    if is_below(facts, after, before):
        return has_limit(facts, before, 1) or any(is_at_most(facts, x, before) for x in limits)
    if is_below(facts, before, after):
        return has_limit(facts, before, -1) or any(is_at_most(facts, before, x) for x in limits)
    return False


def _case(ending: Round, name: str) -> _Case:
    return _Case(ending.value if name == _TOTAL else ending.outer_values[name], ending.facts)


class _Widening:
    def __init__(self, run: Run, collection: Value, block: BlockValue) -> None:
        self.run = run
        self.collection = collection
        self.block = block
        self.made: dict[Identity, _Summary] = {}

    def until_stable(
        self, total: Value, one_round: Callable[[Value], Value | None]
    ) -> tuple[dict[str, Value], Rounds]:
        """What is carried into any round, and how such a round can end."""
        carried = {_TOTAL: total, **self.block.outer_values()}

        def from_carried() -> Value | None:
            self.block.restore({name: value for name, value in carried.items() if name != _TOTAL})
            return one_round(carried[_TOTAL])

        for _ in range(_MOST_WIDENINGS):
            rounds = every_round(self.run, self.block, from_carried)
            wider = self._after(rounds, carried)
            if all(wider[name] is value for name, value in carried.items()):
                return carried, rounds
            carried = wider
        raise NotFollowed("what a loop builds keeps changing its type")

    def _after(self, rounds: Rounds, carried: dict[str, Value]) -> dict[str, Value]:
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
        least = _least(cases) if kind == named("Integer") else None
        is_filled = kind is not None and kind.name == "List" and all(map(_is_filled, cases))
        has_keys_of = shared(case.facts.has_keys_of(case.value) for case in cases)
        has_keys_of = has_keys_of.difference(self.made)
        if kind is None or kind.name != "Dictionary":
            has_keys_of = frozenset()
        return _Summary(kind, origins.entangled(), has_keys_of, least, is_filled)

    def _new(self, summary: _Summary) -> Unknown:
        value = derived(summary.type, "so far", self.block)
        identity = Identity(IdentityKind.SUMMARY, value.identity.key)
        value = replace(value, identity=identity, origins=summary.origins)
        self.made[identity] = summary
        self.run.facts.note(value, NO_NOTES._replace(has_keys_of=summary.has_keys_of))
        if summary.least is not None:
            self.run.facts.constrain(value, Constraint(">=", summary.least))
        if summary.is_filled:
            self.run.facts.constrain(unknown_size(self.run, value), Constraint(">=", 1))
        return value


def _least(cases: list[_Case]) -> int | None:
    bounds = (n for n in (1, 0) if all(is_at_most(each.facts, n, each.value) for each in cases))
    return next(bounds, None)


def _is_filled(case: _Case) -> bool:
    if type(case.value) is not Unknown:
        return bool(case.value)
    return is_at_most(case.facts, 1, size_in(case.facts, case.value))


def _is_same(one: Value, other: Value) -> bool:
    if type(one) is Unknown and type(other) is Unknown:
        return one.identity == other.identity
    return one is other or one == other


def _parts(value: Value) -> dict[Value, Value]:
    if type(value) is tuple:
        return dict(enumerate(value))
    return value.items if type(value) is Dict and not value.rest else {}
