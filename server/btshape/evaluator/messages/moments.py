"""DateTimes and clocks. A known DateTime is the tagged map that the runtime stores.

The runtime raises for a moment before year 0. As with a Float that overflows, that is taken not
to happen to values that are not known.
"""

import operator
import re
from collections.abc import Callable
from datetime import datetime, timedelta

from btshape.evaluator.constraints import ORDERINGS
from btshape.evaluator.errors import Raised
from btshape.evaluator.messages import results
from btshape.evaluator.messages.declared import declared, varying
from btshape.evaluator.messages.durations import duration, milliseconds_of
from btshape.evaluator.messages.number_ranges import Range, range_of, ranged
from btshape.evaluator.messages.numbers import quotient
from btshape.evaluator.messages.table import Computation, class_side
from btshape.evaluator.run import Run
from btshape.evaluator.spelling import iso_text, spell
from btshape.evaluator.values import Dict, Instance, Value, symbol

_CLASS = class_side("DateTime")
_PARTS = {
    "year": Range(0),
    "month": Range(1, 12),
    "day": Range(1, 31),
    "hour": Range(0, 23),
    "minute": Range(0, 59),
    "second": Range(0, 59),
    "offsetMinutes": Range(-720, 840),
}
_LETTERS = dict(zip("yMdHms", _PARTS, strict=False))
_RUNS = re.compile(r"y+|M+|d+|H+|m+|s+|[^yMdHms]+")
_ISO = re.compile(
    r"(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)(?:Z|([-+])(\d\d):([0-5]\d))?\n?", re.ASCII
)
_EPOCH = datetime(1970, 1, 1)
_YEAR_ZERO = -62_167_219_200
_SECOND = timedelta(seconds=1)


def _moment(*numbers: int) -> Instance | None:
    """From the parts in order, of which the time and the offset may be left out."""
    parts = dict(zip(_PARTS, (*numbers, 0, 0, 0, 0), strict=False))
    for name, number in parts.items():
        if not _PARTS[name].low <= number <= _PARTS[name].high:
            raise Raised(f"{spell(number)} is no valid {name}")
    if not 1 <= parts["year"] <= 9999:
        return None
    try:
        datetime(parts["year"], parts["month"], parts["day"])
    except ValueError:
        raise Raised(f"month {parts['month']} has no day {parts['day']}") from None
    return Instance("DateTime", Dict({symbol(name): number for name, number in parts.items()}))


def _part(moment: Instance, name: str) -> int:
    number = moment.fields.items[symbol(name)]
    assert type(number) is int
    return number


def _timestamp(moment: Instance) -> int:
    year, month, day, hour, minute, second, offset = (_part(moment, name) for name in _PARTS)
    return (datetime(year, month, day, hour, minute, second) - _EPOCH) // _SECOND - offset * 60


def _at(timestamp: int, offset: int = 0) -> Instance | None:
    if timestamp + offset * 60 < _YEAR_ZERO:
        raise Raised("the moment is before year 0")
    try:
        clock = _EPOCH + timedelta(seconds=timestamp + offset * 60)
    except OverflowError:
        return None
    return _moment(*clock.timetuple()[:6], offset)


def _later(moment: Instance, seconds: int) -> Instance | None:
    return _at(_timestamp(moment) + seconds, _part(moment, "offsetMinutes"))


def stored_moment(fields: Dict) -> Instance | None:
    """None unless the fields are those of a valid DateTime."""
    numbers = [number for name in _PARTS if type(number := fields.items.get(symbol(name))) is int]
    try:
        return _moment(*numbers) if len(numbers) == len(_PARTS) == len(fields.items) else None
    except Raised:
        return None


def _from_iso(text: str) -> Instance | None:
    found = _ISO.fullmatch(text)
    if not found:
        raise Raised(f"{spell(text)} is no ISO 8601 date and time")
    *numbers, sign, hours, minutes = found.groups("0")
    offset = int(hours) * 60 + int(minutes)
    return _moment(*map(int, numbers), -offset if sign == "-" else offset)


def _formatted(moment: Instance, pattern: str) -> str | None:
    text = ""
    for run in _RUNS.findall(pattern):
        if run[0] not in _LETTERS:
            text += run
            continue
        number = _part(moment, _LETTERS[run[0]])
        digits = str(number % 100 if run == "yy" else number).zfill(len(run))
        if 1 < len(run) < len(digits):
            return None
        text += digits
    return text


def _digits_for(run: str) -> str:
    if len(run) > 1:
        return f"([0-9]{{{len(run)}}})"
    return "([0-9]{1,9})" if run == "y" else "([0-9]{1,2})"


def _parsed(text: str, pattern: str) -> Instance | None:
    if len(pattern) > 40:
        return None
    runs = _RUNS.findall(pattern)
    expression = "".join(_digits_for(run) if run[0] in _LETTERS else re.escape(run) for run in runs)
    found = re.fullmatch(expression + "\n?", text)
    if not found:
        return results.refused(text)
    numbers = dict(zip(_LETTERS, (0, 1, 1, 0, 0, 0), strict=True))
    for run, digits in zip((r for r in runs if r[0] in _LETTERS), found.groups(), strict=True):
        numbers[run[0]] = 2000 + int(digits) if run == "yy" else int(digits)
    try:
        moment = _moment(*numbers.values())
    except Raised:
        return results.refused(text)
    return results.ok(moment) if moment else None


def _may_be_invalid(run: Run, _: Value, *numbers: Value) -> bool:
    in_any_month = _PARTS | {"day": Range(1, 28)}
    pairs = zip(numbers, in_any_month.values(), strict=False)
    return not all(range_of(run, number).is_within(*valid) for number, valid in pairs)


def _may_be_no_offset(run: Run, _: Value, offset: Value) -> bool:
    return not range_of(run, offset).is_within(*_PARTS["offsetMinutes"])


def _on_timestamps(compute: Callable[..., int | Instance]) -> Computation:
    return lambda *moments: compute(*map(_timestamp, moments))


def _register_part(name: str) -> None:
    declared("DateTime", name, lambda moment: _part(moment, name))
    ranged("DateTime", name, lambda _: _PARTS[name])


varying(_CLASS, "now", "DateTime")
varying(_CLASS, "monotonicNow", "Integer")
varying(class_side("Time"), "nowS nowMs nowUs", "Integer")
declared(
    _CLASS,
    "year:month:day: year:month:day:hour:minute:second: "
    "year:month:day:hour:minute:second:offsetMinutes:",
    lambda _, *numbers: _moment(*numbers),
    fails=_may_be_invalid,
)
declared(_CLASS, "fromTimestamp:", lambda _, timestamp: _at(timestamp))
declared(_CLASS, "fromString:", lambda _, text: _from_iso(text), fails=True)
declared(_CLASS, "parse:format:", lambda _, text, pattern: _parsed(text, pattern), reaches_all=True)
for _name in _PARTS:
    _register_part(_name)
declared("DateTime", "asTimestamp", _timestamp, reaches_all=True)
declared("DateTime", "asString", iso_text)
declared("DateTime", "printString displayString", lambda moment: f"DateTime({iso_text(moment)})")
declared("DateTime", "format:", _formatted)
declared("DateTime", "toUtc", lambda moment: _at(_timestamp(moment)))
declared(
    "DateTime",
    "toOffset:",
    lambda moment, offset: _at(_timestamp(moment), offset),
    fails=_may_be_no_offset,
)
declared("DateTime", "addSeconds:", _later)
declared("DateTime", "addDays:", lambda moment, days: _later(moment, days * 86400))
declared(
    "DateTime",
    "addDuration:",
    lambda moment, span: _later(moment, quotient(milliseconds_of(span), 1000)),
)
declared("DateTime", "diffSeconds:", _on_timestamps(operator.sub), reaches_all=True)
declared("DateTime", "-", _on_timestamps(lambda a, b: duration((a - b) * 1000)))
_TESTS = {**ORDERINGS, "sameInstant:": operator.eq, "differentInstant:": operator.ne}
for _test, _comparison in _TESTS.items():
    declared("DateTime", _test, _on_timestamps(_comparison), reaches_all=True)
