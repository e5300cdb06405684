"""Integers and Floats."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction

from btshape.chain.messages.table import Handler, call, message, name_of_class, pure, same_type
from btshape.chain.run import COMPARISONS, Raised, Run
from btshape.chain.values import (
    NIL,
    Float,
    NotFollowed,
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
            raise NotFollowed("a number grows too large to follow")
        return result

    return calculate


def _mixed(*operands: Value) -> Type:
    names = {kind.name if kind else "Number" for kind in map(type_of, operands)}
    return named("Float" if "Float" in names else "Integer" if names == {"Integer"} else "Number")


def _either(one: Value, other: Value) -> Type:
    return _mixed(one) if _mixed(one) == _mixed(other) else named("Number")


def _may_be_zero(_: Value, divisor: Value) -> bool:
    return type(divisor) is Unknown or not divisor


def _quotient(dividend: int, divisor: int) -> int:
    return abs(dividend) // abs(divisor) * (1 if (dividend < 0) == (divisor < 0) else -1)


def _power(base: int, exponent: int) -> Value:
    if base.bit_length() * exponent > _MOST_BITS:
        raise NotFollowed("a number grows too large to follow")
    # The runtime goes through a Float, so only results that a Float holds exactly are sure.
    result = base**exponent if exponent >= 0 else None
    return result if result is not None and abs(result) <= 2**53 else NotImplemented


def _rounded(number: float) -> int:
    return int(math.copysign(1, number)) * math.floor(abs(Fraction(number)) + Fraction(1, 2))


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
        less = smaller != larger and run.is_true(derived(named("Boolean"), "<", smaller, larger))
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
)
pure("Integer", "**", _power, "Number", "Integer", fails=True)
pure("Number", "negated", arithmetic(lambda n: 0 - n), same_type)
pure("Number", "abs", arithmetic(abs), same_type)
pure("Number", "squared", arithmetic(lambda n: n * n), same_type)
pure("Number", "min:", lambda a, b: a if a < b else b, _either, "Number")
pure("Number", "max:", lambda a, b: a if a > b else b, _either, "Number")
pure("Number", "between:and:", lambda n, low, high: low <= n <= high, "Boolean", "Number Number")
pure("Number", "rounded", lambda n: n if type(n) is int else _rounded(n), "Integer")
pure("Number", "floor", math.floor, "Integer")
pure("Number", "ceiling", math.ceil, "Integer")
pure("Number", "truncated", math.trunc, "Integer")
pure("Number", "sqrt", arithmetic(math.sqrt), "Float", fails=True)
pure("Number", "asString printString", number_text, "String")
pure("Float", "asInteger", math.trunc, "Integer")
pure("Integer", "asFloat", arithmetic(float), "Float")
pure("Integer", "isEven", lambda n: n % 2 == 0, "Boolean")
pure("Integer", "isOdd", lambda n: n % 2 == 1, "Boolean")
pure("Integer", "gcd:", math.gcd, "Integer", "Integer")
pure("Integer", "bitAnd:", operator.and_, "Integer", "Integer")
pure("Integer", "bitOr:", operator.or_, "Integer", "Integer")
pure("Integer", "bitXor:", operator.xor, "Integer", "Integer")


@message("Integer", "to:do:")
def _count(run: Run, first: Value, last: Value, block: Value) -> Value:
    if type(first) is not int or type(last) is not int:
        return NotImplemented
    for number in range(first, last + 1):
        run.spend()
        call(run, block, number)
    return derived(None, "to:do:", NIL)


@message("Integer", "timesRepeat:")
def _repeat(run: Run, count: Value, block: Value) -> Value:
    if type(count) is not int:
        return NotImplemented
    for _ in range(count):
        run.spend()
        call(run, block)
    return derived(None, "timesRepeat:", NIL)
