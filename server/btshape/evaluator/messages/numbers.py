"""Integers and Floats."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction

from btshape.evaluator.constraints import ORDERINGS, Constraint
from btshape.evaluator.errors import OutOfBounds, Raised
from btshape.evaluator.messages.table import (
    Computation,
    call,
    message,
    name_of_class,
    pure,
    same_type,
)
from btshape.evaluator.run import LOOP_ROUND_COST, Run
from btshape.evaluator.spelling import spell
from btshape.evaluator.unknowns import derived
from btshape.evaluator.values import (
    FALSE,
    NIL,
    TRUE,
    Float,
    Number,
    Unknown,
    Value,
    boolean,
    type_of,
)
from btshape.shapes.types import named
from btshape.syntax.nodes import Type

_MOST_BITS = 40_000
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def arithmetic(compute: Callable[..., float]) -> Computation:
    def calculate(*operands: Number) -> Number | None:
        try:
            result = compute(*operands)
        except ZeroDivisionError:
            raise Raised("it divides by zero") from None
        except (OverflowError, ValueError):
            return None
        if isinstance(result, float):
            return Float(result) if math.isfinite(result) else None
        if result.bit_length() > _MOST_BITS:
            raise OutOfBounds("a number grows too large to follow")
        return result

    return calculate


def _mixed(*operands: Value) -> Type:
    names = {kind.name if kind else "Number" for kind in map(type_of, operands)}
    if "Float" in names:
        return named("Float")
    if names == {"Integer"}:
        return named("Integer")
    return named("Number")


def _either(one: Value, other: Value) -> Type:
    return _mixed(one) if _mixed(one) == _mixed(other) else named("Number")


def _may_be_zero(run: Run, _: Value, divisor: Value) -> bool:
    if type(divisor) is Unknown:
        return run.allows(divisor, Constraint(">=", 0), Constraint("<=", 0))
    if not divisor:
        raise Raised("it divides by zero")
    return False


def _quotient(dividend: int, divisor: int) -> int:
    magnitude = abs(dividend) // abs(divisor)
    return magnitude if (dividend < 0) == (divisor < 0) else -magnitude


def _remainder(dividend: int, divisor: int) -> int:
    return dividend - divisor * _quotient(dividend, divisor)


def _power(base: int, exponent: int) -> int | None:
    if base.bit_length() * exponent > _MOST_BITS:
        raise OutOfBounds("a number grows too large to follow")
    if exponent < 0:
        return None
    # The runtime goes through a Float, so only results that a Float holds exactly are sure.
    result: int = base**exponent
    return result if abs(result) <= 2**53 else None


def _rounded(number: float) -> int:
    return int(math.copysign(1, number)) * math.floor(abs(Fraction(number)) + Fraction(1, 2))


def _to_multiple(to_integer: Callable[[float], int]) -> Computation:
    return arithmetic(lambda n, quantum: to_integer(float(n) / float(quantum)) * quantum)


def _type_of_quantum(_: Value, quantum: Value) -> Type:
    return _mixed(quantum)


def number_text(number: Number) -> str | None:
    if type(number) is int or not number:
        return spell(number)
    # Outside this range the runtime's choice between digits and an exponent is its own.
    has_plain_digits = 0.01 <= abs(number) < 1e15 and number % 100 != 0
    return spell(number) if has_plain_digits else None


def _holds(run: Run, left: Number | Unknown, test: str, right: Number | Unknown) -> bool:
    if type(right) is not Unknown:
        if type(left) is Unknown:
            return run.compare(left, test, right)
        return ORDERINGS[test](left, right)
    if type(left) is not Unknown:
        return run.compare(right, _MIRRORED[test], left)
    # Every spelling becomes `a < b`, so that opposite tests agree.
    if test in (">", "<="):
        left, right = right, left
    is_same = left.identity == right.identity
    is_less = not is_same and run.is_true(derived(named("Boolean"), "<", left, right))
    return is_less if test in ("<", ">") else not is_less


def _as_number(run: Run, value: Value) -> Number | Unknown | None:
    value = run.narrow(value)
    if isinstance(value, (int, Float)):
        return value
    if type(value) is Unknown and name_of_class(run, value) in ("Integer", "Float", "Number"):
        return value
    return None


def _register_comparison(test: str) -> None:
    @message("Number", test)
    def compare(run: Run, left: Number | Unknown, argument: Value) -> Value | None:
        right = _as_number(run, argument)
        return None if right is None else boolean(_holds(run, left, test, right))


for _test in ORDERINGS:
    _register_comparison(_test)
message("Number", "isPositive")(lambda run, n: boolean(_holds(run, n, ">", 0)))
message("Number", "isNegative")(lambda run, n: boolean(_holds(run, n, "<", 0)))
message("Number", "isZero")(
    lambda run, n: boolean(not _holds(run, n, "<", 0) and not _holds(run, n, ">", 0))
)
message("Number", "isInteger")(lambda run, n: boolean(run.has_type(n, named("Integer"))))
message("Number", "isFloat")(lambda run, n: boolean(run.has_type(n, named("Float"))))

pure("Number", "+", arithmetic(operator.add), _mixed, "Number")
pure("Number", "-", arithmetic(operator.sub), _mixed, "Number")
pure("Number", "*", arithmetic(operator.mul), _mixed, "Number")
pure(
    "Number",
    "/",
    arithmetic(lambda a, b: float(a) / float(b)),
    "Float",
    "Number",
    fails=_may_be_zero,
)
pure("Integer", "div:", arithmetic(_quotient), "Integer", "Integer", fails=_may_be_zero)
pure(
    "Integer",
    "%",
    arithmetic(_remainder),
    "Integer",
    "Integer",
    fails=_may_be_zero,
    reaches_all=False,
)
pure("Integer", "**", _power, "Integer", "Integer", fails=True, reaches_all=False)
pure("Number", "negated", arithmetic(lambda n: 0 - n), same_type)
pure("Number", "abs", arithmetic(abs), same_type, reaches_all=False)
pure("Number", "squared", arithmetic(lambda n: n * n), same_type, reaches_all=False)
pure("Number", "min:", lambda a, b: a if a < b else b, _either, "Number", reaches_all=False)
pure("Number", "max:", lambda a, b: a if a > b else b, _either, "Number", reaches_all=False)
pure("Number", "rounded", lambda n: n if type(n) is int else _rounded(n), "Integer")
for _selector, _to_integer in (("roundTo:", _rounded), ("truncateTo:", math.trunc)):
    pure(
        "Number",
        _selector,
        _to_multiple(_to_integer),
        _type_of_quantum,
        "Number",
        fails=_may_be_zero,
    )
pure("Number", "floor", math.floor, "Integer")
pure("Number", "ceiling", math.ceil, "Integer")
pure("Number", "truncated", math.trunc, "Integer")
pure("Number", "sqrt", arithmetic(math.sqrt), "Float", fails=True, reaches_all=False)
pure("Number", "asString printString displayString", number_text, "String", reaches_all=False)
pure("Float", "asInteger", math.trunc, "Integer")
pure("Integer", "asFloat", arithmetic(float), "Float")
pure("Integer", "isEven", lambda n: n % 2 == 0, "Boolean")
pure("Integer", "isOdd", lambda n: n % 2 == 1, "Boolean")
pure("Integer", "gcd:", math.gcd, "Integer", "Integer", reaches_all=False)
pure("Integer", "bitAnd:", operator.and_, "Integer", "Integer", reaches_all=False)
pure("Integer", "bitOr:", operator.or_, "Integer", "Integer", reaches_all=False)
pure("Integer", "bitXor:", operator.xor, "Integer", "Integer")


@message("Number", "between:and:")
def _between(run: Run, number: Number | Unknown, low: Value, high: Value) -> Value | None:
    for is_outside, argument in (("<", low), (">", high)):
        limit = _as_number(run, argument)
        if limit is None:
            return None
        if _holds(run, number, is_outside, limit):
            return FALSE
    return TRUE


@message("Number", "sign")
def _sign(run: Run, number: Number | Unknown) -> int:
    if _holds(run, number, ">", 0):
        return 1
    if _holds(run, number, "<", 0):
        return -1
    return 0


@message("Integer", "to:do:")
def _count(run: Run, first: Value, last: Value, block: Value) -> Value | None:
    if type(first) is not int or type(last) is not int:
        return None
    for number in range(first, last + 1):
        run.spend(LOOP_ROUND_COST)
        call(run, block, number)
    return derived(None, "to:do:", NIL)


@message("Integer", "timesRepeat:")
def _repeat(run: Run, count: Value, block: Value) -> Value | None:
    if type(count) is not int:
        return None
    for _ in range(count):
        run.spend(LOOP_ROUND_COST)
        call(run, block)
    return derived(None, "timesRepeat:", NIL)
