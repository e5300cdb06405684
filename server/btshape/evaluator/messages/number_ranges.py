"""The least and the greatest value that a number can have on one path, for Floats too."""

import math
from collections.abc import Callable
from typing import NamedTuple

from btshape.evaluator.constraints import Constraint
from btshape.evaluator.messages.table import LEARNING
from btshape.evaluator.ranges import implied_constraints
from btshape.evaluator.run import Run
from btshape.evaluator.values import Float, Unknown, Value
from btshape.shapes.types import named

# Beyond this, Floats no longer count exactly.
_LARGEST = 2**53


class Range(NamedTuple):
    low: float = -math.inf
    high: float = math.inf

    def is_within(self, low: float, high: float = math.inf) -> bool:
        return low <= self.low and self.high <= high


def range_of(run: Run, value: Value) -> Range:
    value = run.resolve(value)
    if isinstance(value, (int, Float)):
        return Range(value, value) if abs(value) < _LARGEST else Range()
    if type(value) is not Unknown:
        return Range()
    low, high = Range()
    step = 1 if value.type == named("Integer") else 0
    constraints = run.facts.constraints.get(value.identity, ())
    for test, constant, holds in (*constraints, *implied_constraints(run.facts, value)):
        if test == "=:=" or not isinstance(constant, (int, Float)) or abs(constant) >= _LARGEST:
            continue
        is_strict = (test in ("<", ">")) == holds
        margin = step if is_strict and type(constant) is int else 0
        if (test in (">", ">=")) == holds:
            low = max(low, constant + margin)
        else:
            high = min(high, constant - margin)
    if step and low == 0 and not run.allows(value, Constraint("=:=", 0)):
        low = 1
    return Range(low, high)


def ranged(owner: str, selectors: str, rule: Callable[..., Range]) -> None:
    """Gives the unknown results of `pure` messages a range, worked out from their operands'."""

    def learn(run: Run, result: Unknown, *operands: Value) -> None:
        known = rule(*(range_of(run, each) for each in operands))
        # Both factors are one value in `x * x`.
        is_square = selectors == "*" and operands[0] == operands[1]
        limit(run, result, Range(0) if is_square else known)

    for selector in selectors.split():
        LEARNING[owner, selector] = learn


def limit(run: Run, value: Unknown, known: Range) -> None:
    if abs(known.low) < _LARGEST:
        run.facts.constrain(value, Constraint(">=", math.floor(known.low)))
    if abs(known.high) < _LARGEST:
        run.facts.constrain(value, Constraint("<=", math.ceil(known.high)))
