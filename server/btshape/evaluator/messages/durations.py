"""Durations. A known one is the tagged map that the runtime stores."""

import operator
import re
from collections.abc import Callable

from btshape.evaluator.constraints import ORDERINGS
from btshape.evaluator.errors import Raised
from btshape.evaluator.messages.declared import declared
from btshape.evaluator.messages.numbers import arithmetic, quotient, rounded
from btshape.evaluator.messages.table import Computation, class_side
from btshape.evaluator.spelling import spell
from btshape.evaluator.values import Dict, Instance, Number, symbol

_MILLIS = symbol("millis")
_UNITS = {"d": 86_400_000, "h": 3_600_000, "m": 60_000, "s": 1000, "ms": 1}
_ISO = re.compile(
    r"(-)?P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(?:\.(\d{1,3}))?S)?)?\n?", re.ASCII
)
_product = arithmetic(operator.mul)


def duration(milliseconds: int) -> Instance:
    return Instance("Duration", Dict({_MILLIS: milliseconds}))


def milliseconds_of(value: Instance) -> int:
    milliseconds = value.fields.items[_MILLIS]
    assert type(milliseconds) is int
    return milliseconds


def _scaled(count: Number, scale: Number) -> Instance | None:
    product = _product(count, scale)
    if isinstance(product, float):
        return duration(rounded(product))
    return duration(product) if type(product) is int else None


def _parsed(text: str) -> Instance | None:
    if len(text) > 200:
        return None
    found = _ISO.fullmatch(text)
    if not found or not any(found.groups()[1:]):
        raise Raised(f"{spell(text)} is no ISO 8601 duration")
    sign, *counts, fraction = found.groups("")
    counts.append(fraction.ljust(3, "0"))
    total = sum(int(n or 0) * unit for n, unit in zip(counts, _UNITS.values(), strict=True))
    return duration(-total if sign else total)


def _in_units(value: Instance) -> tuple[str, list[int]]:
    """The sign, and the count of each unit."""
    rest = abs(milliseconds_of(value))
    counts = []
    for unit in _UNITS.values():
        whole, rest = divmod(rest, unit)
        counts.append(whole)
    return "-" if milliseconds_of(value) < 0 else "", counts


def _iso_text(value: Instance) -> str:
    sign, (days, hours, minutes, seconds, rest) = _in_units(value)
    time = "".join(f"{count}{unit}" for count, unit in ((hours, "H"), (minutes, "M")) if count)
    if rest:
        time += f"{seconds}.{rest:03}S"
    elif seconds or not (time or days):
        time += f"{seconds}S"
    date = f"{spell(days)}D" if days else ""
    return f"{sign}P{date}T{time}" if time else f"{sign}P{date}"


def _short_text(value: Instance) -> str:
    sign, counts = _in_units(value)
    pieces = [f"{spell(count)}{unit}" for count, unit in zip(counts, _UNITS, strict=True) if count]
    return sign + (" ".join(pieces) or "0ms")


def _on_milliseconds(compute: Callable[..., int | Instance]) -> Computation:
    return lambda *values: compute(*map(milliseconds_of, values))


def _register_unit(constructor: str, reader: str, unit: int) -> None:
    declared(class_side("Duration"), constructor, lambda _, count: _scaled(count, unit))
    declared("Duration", reader, _on_milliseconds(lambda n: quotient(n, unit)), reaches_all=True)


_register_unit("milliseconds:", "asMilliseconds", _UNITS["ms"])
_register_unit("seconds:", "asSeconds", _UNITS["s"])
_register_unit("minutes:", "asMinutes", _UNITS["m"])
_register_unit("hours:", "asHours", _UNITS["h"])
_register_unit("days:", "totalDays", _UNITS["d"])
declared(class_side("Duration"), "fromString:", lambda _, text: _parsed(text), fails=True)
declared("Duration", "isZero", _on_milliseconds(lambda n: n == 0), reaches_all=True)
declared("Duration", "isNegative", _on_milliseconds(lambda n: n < 0), reaches_all=True)
declared("Duration", "asString", _iso_text)
declared("Duration", "printString displayString", _short_text)
declared("Duration", "+", _on_milliseconds(lambda a, b: duration(a + b)), reaches_all=True)
declared("Duration", "-", _on_milliseconds(lambda a, b: duration(a - b)), reaches_all=True)
declared("Duration", "*", lambda value, factor: _scaled(milliseconds_of(value), factor))
for _test, _ordering in ORDERINGS.items():
    declared("Duration", _test, _on_milliseconds(_ordering), reaches_all=True)
