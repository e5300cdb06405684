"""How small an unknown Integer can be, going by how it was computed and what it was compared with.

This is what shows that an index lies inside a List, or that a count is not negative.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from btshape.evaluator.constraints import Constraint
from btshape.evaluator.facts import Facts
from btshape.evaluator.unknowns import derived
from btshape.evaluator.values import FALSE, TRUE, Float, Unknown, Value, type_of
from btshape.shapes.types import named

_MOST_SUBSTITUTIONS = 100
_INTEGER = named("Integer")
# The next Integer is a whole step away, so rounding errors of this size cannot matter.
_SLACK = 1e-6
_LARGEST = 10**9


class _Term(NamedTuple):
    factor: float
    value: Value


_Sum = list[_Term]


def is_at_most(facts: Facts, small: Value, large: Value) -> bool:
    """Whether one Integer is surely no larger than another."""
    return _Search(facts).lowest([_Term(1, large), _Term(-1, small)]) > _SLACK - 1


def is_below(facts: Facts, small: Value, large: Value) -> bool:
    return _Search(facts).lowest([_Term(1, large), _Term(-1, small)]) > _SLACK


def has_limit(facts: Facts, value: Value, sign: int) -> bool:
    """Whether some number lies below the value, or with a negative sign above it."""
    return _Search(facts).lowest([_Term(sign, value)]) > -math.inf


def implied_constraints(facts: Facts, value: Unknown) -> tuple[Constraint, ...]:
    """The bounds that follow from how an Integer was computed."""
    if value.recipe is None or value.type != _INTEGER:
        return ()
    low = _Search(facts).lowest([_Term(1, value)])
    high = -_Search(facts).lowest([_Term(-1, value)])
    bounds: tuple[Constraint, ...] = ()
    if abs(low) < _LARGEST:
        bounds += (Constraint(">=", math.ceil(low - _SLACK)),)
    if abs(high) < _LARGEST:
        bounds += (Constraint("<=", math.floor(high + _SLACK)),)
    return bounds


def _is_less(facts: Facts, left: Value, right: Value) -> Value | None:
    """What a comparison on this path answered, if there was one."""
    asked = derived(None, "<", left, right)
    return next((each.constant for each in facts.constraints.get(asked.identity, ())), None)


class _Search:
    """Replaces one unknown term after another by a bound for it, until a number is left."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.substitutions = _MOST_SUBSTITUTIONS

    def lowest(self, terms: _Sum) -> float:
        constant = 0.0
        unknown: dict[object, _Term] = {}
        for factor, value in terms:
            if type(value) is Unknown:
                earlier = unknown.get(value.identity, _Term(0, value))
                unknown[value.identity] = _Term(earlier.factor + factor, value)
            elif isinstance(value, (int, Float)) and abs(value) < _LARGEST:
                constant += factor * value
            else:
                return -math.inf
        left = sorted((term for term in unknown.values() if term.factor), key=_height)
        if not left:
            return constant
        self.substitutions -= 1
        by_comparison = self._lowest_difference(left)
        # The one computed last goes first, so that its operands can cancel out.
        factor, value = left.pop()
        if self.substitutions < 0 or type(value) is not Unknown or value.type != _INTEGER:
            return constant + by_comparison
        sums = (
            [*left, *(_Term(factor * term.factor, term.value) for term in bound)]
            for bound in self._bounds(value, from_below=factor > 0)
        )
        return constant + max(by_comparison, *map(self.lowest, sums), -math.inf)

    def _lowest_difference(self, terms: _Sum) -> float:
        """Of two values that the path has compared with each other."""
        if len(terms) == 2 and {term.factor for term in terms} == {1, -1}:
            small, large = (term.value for term in sorted(terms, key=lambda term: term.factor))
            if _is_less(self.facts, small, large) is TRUE:
                return 1 if type_of(small) == type_of(large) == _INTEGER else 0
            if _is_less(self.facts, large, small) is FALSE:
                return 0
        return -math.inf

    def _bounds(self, value: Unknown, from_below: bool) -> Iterator[_Sum]:
        yield from self._compared(value, from_below)
        if value.recipe:
            operation, operands, _ = value.recipe
            yield from _exact(operation, operands)
            yield from self._estimates(operation, operands, from_below)

    def _compared(self, value: Unknown, from_below: bool) -> Iterator[_Sum]:
        limits = []
        for test, constant, holds in self.facts.constraints.get(value.identity, ()):
            if type(constant) is not int:
                continue
            if test == "=:=":
                if holds:
                    limits.append(constant)
            elif (test[0] == ">") == (holds == from_below):
                step = 1 if (len(test) == 1) == holds else 0
                limits.append(constant + step if from_below else constant - step)
        if limits:
            limit = max(limits) if from_below else min(limits)
            if Constraint("=:=", limit, holds=False) in self.facts.constraints[value.identity]:
                limit += 1 if from_below else -1
            yield [_Term(1, limit)]

    def _estimates(
        self, operation: str, operands: tuple[Value, ...], from_below: bool
    ) -> Iterator[_Sum]:
        first, last = operands[0], operands[-1]
        if operation == "between":
            yield [_Term(1, first if from_below else last)]
        elif operation in ("max:", "min:"):
            if (operation == "max:") == from_below:
                yield from ([_Term(1, each)] for each in operands)
            else:
                sign = 1 if from_below else -1
                worst = min(self.lowest([_Term(sign, each)]) for each in operands)
                yield [_Term(1, Float(sign * worst))]
        elif operation in ("abs", "squared") and from_below:
            yield []
        elif operation in ("div:", "%"):
            yield from self._divided(operation, first, last, from_below)

    def _divided(
        self, operation: str, dividend: Value, divisor: Value, from_below: bool
    ) -> Iterator[_Sum]:
        if self.lowest([_Term(1, dividend)]) < 0 or self.lowest([_Term(1, divisor)]) < 1:
            return
        if from_below:
            yield []
        if operation == "%":
            if not from_below:
                yield [_Term(1, divisor), _Term(-1, 1)]
        elif type(divisor) is int and divisor < 10_000:
            share = _Term(1 / divisor, dividend)
            yield [share, _Term(1 / divisor - 1, 1)] if from_below else [share]


def _exact(operation: str, operands: tuple[Value, ...]) -> Iterator[_Sum]:
    first, last = operands[0], operands[-1]
    if operation in ("+", "-"):
        yield [_Term(1, first), _Term(1 if operation == "+" else -1, last)]
    elif operation == "negated":
        yield [_Term(-1, first)]
    elif operation == "*":
        for factor, other in ((first, last), (last, first)):
            if type(factor) is int and abs(factor) < _LARGEST:
                yield [_Term(factor, other)]


def _height(term: _Term) -> int:
    return term.value.recipe.height if type(term.value) is Unknown and term.value.recipe else 0
