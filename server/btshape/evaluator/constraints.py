"""Comparisons of one unknown value with constants, and whether they can hold together."""

import math
import operator
from collections.abc import Callable, Iterator
from typing import NamedTuple

from btshape.evaluator.values import Float, Value

ORDERINGS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Constraint(NamedTuple):
    """The outcome of `value test constant`."""

    test: str  # `=:=`, or one of ORDERINGS with a number
    constant: Value
    holds: bool = True


def can_all_hold(constraints: tuple[Constraint, ...], integers_only: bool) -> bool:
    for candidate in _candidates(constraints, integers_only):
        if integers_only and type(candidate) is not int:
            continue
        if _meets(candidate, constraints):
            return True
    return False


def value_meeting(constraints: tuple[Constraint, ...], like: Value) -> Value | None:
    """One of the same class as `like`, which is preferred."""
    for candidate in (like, *_candidates(constraints, integers_only=type(like) is int)):
        if type(like) is Float and type(candidate) is int and abs(candidate) < 1e300:
            candidate = Float(candidate)
        if type(candidate) is type(like) and _meets(candidate, constraints):
            return candidate
    return None


def _candidates(constraints: tuple[Constraint, ...], integers_only: bool) -> Iterator[Value | None]:
    """If any value meets the constraints, one of these does. None is a value unlike all others."""
    for _, constant, _ in constraints:
        yield constant
        if isinstance(constant, (int, Float)):
            floor = math.floor(constant)
            yield from (floor - 1, floor, floor + 1)
            if not integers_only and abs(constant) < 1e300:
                yield Float(math.nextafter(constant, -math.inf))
                yield Float(math.nextafter(constant, math.inf))
    yield None


def _meets(candidate: Value | None, constraints: tuple[Constraint, ...]) -> bool:
    for test, constant, holds in constraints:
        if test == "=:=":
            outcome = candidate == constant
        elif isinstance(candidate, (int, Float)) and isinstance(constant, (int, Float)):
            outcome = ORDERINGS[test](candidate, constant)
        else:
            return False
        if outcome != holds:
            return False
    return True
