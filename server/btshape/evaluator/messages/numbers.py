"""Integers and Floats."""

import math
import operator
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

from btshape.evaluator.constraints import ORDERINGS, Constraint
from btshape.evaluator.errors import OutOfBounds, Raised
from btshape.evaluator.messages.declared import declared
from btshape.evaluator.messages.number_ranges import Range, range_of, ranged
from btshape.evaluator.messages.table import (
    Computation,
    class_side,
    message,
    name_of_class,
    pure,
    same_type,
)
from btshape.evaluator.run import Run
from btshape.evaluator.spelling import spell
from btshape.evaluator.unknowns import derived
from btshape.evaluator.values import (
    FALSE,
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


def _may_be_negative(run: Run, number: Value) -> bool:
    return range_of(run, number).low < 0


def _may_be_not_positive(run: Run, number: Unknown) -> bool:
    return run.allows(number, Constraint("<=", 0))


def _may_be_no_small_count(run: Run, _: Value, count: Value) -> bool:
    return not range_of(run, count).is_within(0, _MOST_BITS)


def _may_shift_too_far(run: Run, _: Value, places: Value) -> bool:
    return range_of(run, places).high > _MOST_BITS


def _real(compute: Callable[[float], float]) -> Computation:
    """For the functions that raise outside their domain."""

    def calculate(number: Number) -> float:
        try:
            return compute(float(number))
        except ValueError:
            raise Raised(f"{spell(number)} is outside the domain of the function") from None

    return arithmetic(calculate)


def _shifted(number: int, places: int) -> int | None:
    if places > _MOST_BITS:
        return None
    return number << places if places >= 0 else number >> -places


def quotient(dividend: int, divisor: int) -> int:
    magnitude = abs(dividend) // abs(divisor)
    return magnitude if (dividend < 0) == (divisor < 0) else -magnitude


def _remainder(dividend: int, divisor: int) -> int:
    return dividend - divisor * quotient(dividend, divisor)


def _power(base: int, exponent: int) -> int | None:
    if base.bit_length() * exponent > _MOST_BITS:
        raise OutOfBounds("a number grows too large to follow")
    if exponent < 0:
        return None
    # The runtime goes through a Float, so only results that a Float holds exactly are sure.
    result: int = base**exponent
    return result if abs(result) <= 2**53 else None


def rounded(number: float) -> int:
    return int(math.copysign(1, number)) * math.floor(abs(Fraction(number)) + Fraction(1, 2))


def _to_multiple(to_integer: Callable[[float], int]) -> Computation:
    return arithmetic(lambda n, quantum: to_integer(float(n) / float(quantum)) * quantum)


def _type_of_quantum(_: Value, quantum: Value) -> Type:
    return _mixed(quantum)


def number_text(number: Number) -> str:
    """A Float has the shorter of its two forms, so 1200.0 is "1.2e3"."""
    if type(number) is int or not number:
        return spell(number)
    exact = Decimal(repr(abs(float(number)))).normalize()
    first, *others = exact.as_tuple().digits
    scientific = f"{first}.{''.join(map(str, others)) or 0}e{exact.adjusted()}"
    plain = f"{exact:f}" if exact != int(exact) else f"{exact:f}.0"
    is_plain = len(plain) <= len(scientific) and exact < 2**53
    return ("-" if number < 0 else "") + (plain if is_plain else scientific)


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

for _selector, _operation in (("+", operator.add), ("-", operator.sub), ("*", operator.mul)):
    pure("Number", _selector, arithmetic(_operation), _mixed, "Number", checks_types=True)
pure(
    "Number",
    "/",
    arithmetic(lambda a, b: float(a) / float(b)),
    "Float",
    "Number",
    fails=_may_be_zero,
    checks_types=True,
)
declared("Integer", "div:", arithmetic(quotient), fails=_may_be_zero, reaches_all=True)
pure(
    "Integer",
    "%",
    arithmetic(_remainder),
    "Integer",
    "Integer",
    fails=_may_be_zero,
    reaches_all=False,
    checks_types=True,
)
pure("Integer", "**", _power, "Integer", "Integer", fails=_may_be_no_small_count, reaches_all=False)
pure("Number", "negated", arithmetic(lambda n: 0 - n), same_type)
pure("Number", "abs", arithmetic(abs), same_type, reaches_all=False)
pure("Number", "squared", arithmetic(lambda n: n * n), same_type, reaches_all=False)
pure("Number", "min:", lambda a, b: a if a < b else b, _either, "Number", reaches_all=False)
pure("Number", "max:", lambda a, b: a if a > b else b, _either, "Number", reaches_all=False)
pure("Number", "rounded", lambda n: n if type(n) is int else rounded(n), "Integer")
for _selector, _to_integer in (("roundTo:", rounded), ("truncateTo:", math.trunc)):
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
pure("Number", "sqrt", _real(math.sqrt), "Float", fails=_may_be_negative, reaches_all=False)
pure("Number", "asString printString displayString", number_text, "String", reaches_all=False)
pure("Float", "asInteger", math.trunc, "Integer")
pure("Integer", "asFloat", arithmetic(float), "Float")
pure("Integer", "isEven", lambda n: n % 2 == 0, "Boolean")
pure("Integer", "isOdd", lambda n: n % 2 == 1, "Boolean")
pure("Integer", "gcd:", math.gcd, "Integer", "Integer", reaches_all=False)
pure("Integer", "bitAnd:", operator.and_, "Integer", "Integer", reaches_all=False)
pure("Integer", "bitOr:", operator.or_, "Integer", "Integer", reaches_all=False)
pure("Integer", "bitXor:", operator.xor, "Integer", "Integer")
declared("Integer", "bitShift:", _shifted, fails=_may_shift_too_far)
declared("Integer", "bitNot", operator.invert, reaches_all=True)
declared("Integer", "lcm:", arithmetic(math.lcm), checks_types=False)
declared("Integer Float", "log ln", _real(math.log), fails=_may_be_not_positive)
declared("Integer Float", "log2", _real(math.log2), fails=_may_be_not_positive)
declared("Integer Float", "log10", _real(math.log10), fails=_may_be_not_positive)
declared("Number", "degreesToRadians", arithmetic(lambda n: math.pi * n / 180))
declared("Number", "radiansToDegrees", arithmetic(lambda n: 180 * n / math.pi))
declared(
    "Number",
    "reciprocal",
    arithmetic(lambda n: 1 / n),
    fails=lambda run, n: _may_be_zero(run, 1, n),
)
declared("Float", "isNaN isInfinite", lambda _: False)
declared("Float", "atan2:", arithmetic(math.atan2))
for _function in (math.sin, math.cos, math.tan, math.atan, math.tanh):
    declared("Float", _function.__name__, _real(_function))
message(class_side("Float"), "pi")(lambda run, _: Float(math.pi))
message(class_side("Float"), "e")(lambda run, _: Float(math.e))


def _product_range(one: Range, other: Range) -> Range:
    return Range(one.low * other.low) if one.low >= 0 and other.low >= 0 else Range()


def _remainder_range(dividend: Range, divisor: Range) -> Range:
    most = max(abs(divisor.low), abs(divisor.high)) - 1
    return Range(0 if dividend.low >= 0 else -most, most)


def _ratio_range(dividend: Range, divisor: Range) -> Range:
    return Range(0) if dividend.low >= 0 and divisor.low >= 0 else Range()


ranged("Number", "min:", lambda a, b: Range(min(a.low, b.low), min(a.high, b.high)))
ranged("Number", "max:", lambda a, b: Range(max(a.low, b.low), max(a.high, b.high)))
ranged("Number", "abs squared sqrt", lambda _: Range(0))
ranged("Number", "rounded floor ceiling truncated", lambda number: number)
ranged("Integer", "asFloat", lambda number: number)
ranged("Integer", "%", _remainder_range)
ranged("Integer", "div:", _ratio_range)
ranged("Number", "/", _ratio_range)
ranged("Number", "+", lambda a, b: Range(a.low + b.low, a.high + b.high))
ranged("Number", "-", lambda a, b: Range(a.low - b.high, a.high - b.low))
ranged("Number", "*", _product_range)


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
