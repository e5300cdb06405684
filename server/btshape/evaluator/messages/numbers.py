"""Integers and Floats."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction

from btshape.evaluator.messages.table import Handler, call, message, name_of_class, pure, same_type
from btshape.evaluator.run import COMPARISONS, ROUND, Raised, Run
from btshape.evaluator.values import (
    FALSE,
    NIL,
    TRUE,
    Float,
    OutOfBounds,
    Unknown,
    Value,
    boolean,
    derived,
    spell,
    type_of,
)
from btshape.shapes.types import named
from btshape.syntax.nodes import Type

_MOST_BITS = 40_000
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def arithmetic(compute: Handler) -> Handler:
    def calculate(*operands: Value) -> Value:
        try:
            result = compute(*operands)
        except ZeroDivisionError:
            raise Raised("it divides by zero") from None
        except (OverflowError, ValueError):
            return NotImplemented
        if isinstance(result, float):
            return Float(result) if math.isfinite(result) else NotImplemented
        if type(result) is int and result.bit_length() > _MOST_BITS:
            raise OutOfBounds("a number grows too large to follow")
        return result

    return calculate


def _mixed(*operands: Value) -> Type:
    names = {kind.name if kind else "Number" for kind in map(type_of, operands)}
    return named("Float" if "Float" in names else "Integer" if names == {"Integer"} else "Number")


def _either(one: Value, other: Value) -> Type:
    return _mixed(one) if _mixed(one) == _mixed(other) else named("Number")


def _may_be_zero(run: Run, _: Value, divisor: Value) -> bool:
    if type(divisor) is Unknown:
        return run.allows(divisor, (">=", 0, True), ("<=", 0, True))
    if not divisor:
        raise Raised("it divides by zero")
    return False


def _quotient(dividend: int, divisor: int) -> int:
    return abs(dividend) // abs(divisor) * (1 if (dividend < 0) == (divisor < 0) else -1)


def _power(base: int, exponent: int) -> Value:
    if base.bit_length() * exponent > _MOST_BITS:
        raise OutOfBounds("a number grows too large to follow")
    # The runtime goes through a Float, so only results that a Float holds exactly are sure.
    result = base**exponent if exponent >= 0 else None
    return result if result is not None and abs(result) <= 2**53 else NotImplemented


def _rounded(number: float) -> int:
    return int(math.copysign(1, number)) * math.floor(abs(Fraction(number)) + Fraction(1, 2))


def _to_multiple(to_integer: Handler) -> Handler:
    return arithmetic(lambda n, quantum: to_integer(float(n) / float(quantum)) * quantum)


def _type_of_quantum(_: Value, quantum: Value) -> Type:
    return _mixed(quantum)


def number_text(number: Value) -> Value:
    # Outside this range the runtime's choice between digits and an exponent is its own.
    plain = type(number) is int or not number or (0.01 <= abs(number) < 1e15 and number % 100)
    return spell(number) if plain else NotImplemented


def _comparison(test: str) -> Callable[[Run, Value, Value], Value]:
    def compare(run: Run, left: Value, right: Value) -> Value:
        right = run.narrow(right)
        if name_of_class(run, right) not in ("Integer", "Float", "Number"):
            return NotImplemented
        if type(right) is not Unknown:
            known = type(left) is not Unknown
            return boolean(
                COMPARISONS[test](left, right) if known else run.compare(left, test, right)
            )
        if type(left) is not Unknown:
            return boolean(run.compare(right, _MIRRORED[test], left))
        # Every spelling becomes `a < b`, so that opposite tests agree.
        smaller, larger = (left, right) if test in ("<", ">=") else (right, left)
        is_same = smaller.term == larger.term
        less = not is_same and run.is_true(derived(named("Boolean"), "<", smaller, larger))
        return boolean(less == (test in ("<", ">")))

    return compare


for _test in _MIRRORED:
    message("Number", _test)(_comparison(_test))
_less, _greater = _comparison("<"), _comparison(">")
message("Number", "isPositive")(lambda run, number: _greater(run, number, 0))
message("Number", "isNegative")(lambda run, number: _less(run, number, 0))
message("Number", "isZero")(
    lambda run, n: boolean(
        not run.is_true(_less(run, n, 0)) and not run.is_true(_greater(run, n, 0))
    )
)
message("Number", "isInteger")(lambda run, n: boolean(run.has_type(n, named("Integer"))))
message("Number", "isFloat")(lambda run, n: boolean(run.has_type(n, named("Float"))))

pure("Number", "+", arithmetic(operator.add), _mixed, "Number")
pure("Number", "-", arithmetic(operator.sub), _mixed, "Number")
pure("Number", "*", arithmetic(operator.mul), _mixed, "Number")
pure("Number", "/", arithmetic(lambda a, b: float(a) / float(b)), "Float", "Number", _may_be_zero)
pure("Integer", "div:", arithmetic(_quotient), "Integer", "Integer", _may_be_zero)
pure(
    "Integer",
    "%",
    arithmetic(lambda a, b: a - b * _quotient(a, b)),
    "Integer",
    "Integer",
    _may_be_zero,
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
    pure("Number", _selector, _to_multiple(_to_integer), _type_of_quantum, "Number", _may_be_zero)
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
def _between(run: Run, number: Value, low: Value, high: Value) -> Value:
    for outside, bound in ((_less, low), (_greater, high)):
        verdict = outside(run, number, bound)
        if verdict is not FALSE:
            return verdict if verdict is NotImplemented else FALSE
    return TRUE


@message("Number", "sign")
def _sign(run: Run, number: Value) -> Value:
    return 1 if _greater(run, number, 0) is TRUE else -1 if _less(run, number, 0) is TRUE else 0


@message("Integer", "to:do:")
def _count(run: Run, first: Value, last: Value, block: Value) -> Value:
    if type(first) is not int or type(last) is not int:
        return NotImplemented
    for number in range(first, last + 1):
        run.spend(ROUND)
        call(run, block, number)
    return derived(None, "to:do:", NIL)


@message("Integer", "timesRepeat:")
def _repeat(run: Run, count: Value, block: Value) -> Value:
    if type(count) is not int:
        return NotImplemented
    for _ in range(count):
        run.spend(ROUND)
        call(run, block)
    return derived(None, "timesRepeat:", NIL)
