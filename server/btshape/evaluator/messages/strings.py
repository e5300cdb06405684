"""Strings. The runtime counts graphemes, so only text with one letter to each is answered."""

import operator
import re
from collections.abc import Callable
from urllib.parse import quote

from btshape.evaluator.constraints import ORDERINGS, Constraint
from btshape.evaluator.contents import unknown_size
from btshape.evaluator.errors import Raised
from btshape.evaluator.messages.declared import declared
from btshape.evaluator.messages.number_ranges import range_of
from btshape.evaluator.messages.numbers import number_text
from btshape.evaluator.messages.printing import prints_surely
from btshape.evaluator.messages.table import TABLE, Computation, FailureTest, message, pure
from btshape.evaluator.run import Run
from btshape.evaluator.spelling import spell
from btshape.evaluator.unknowns import derived, entangled
from btshape.evaluator.values import (
    FALSE,
    NIL,
    TRUE,
    Float,
    Instance,
    Symbol,
    Unknown,
    Value,
    boolean,
    symbol,
)
from btshape.shapes.types import named

_ONE_LETTER_EACH = re.compile("[\t\n -\u007e\u00a1-\u00de\u00e0-\u012f\u0400-\u0482\u4e00-\u9fff]*")
_INTEGER = re.compile(r"[-+]?[0-9]{1,4000}")
_FLOAT = re.compile(r"[-+]?[0-9]{1,200}\.[0-9]+(?:[eE][-+]?[0-9]{1,2})?")
_SPACE = " \t\n"


def _simple(compute: Computation) -> Computation:
    def guarded(*values: Value) -> Value | None:
        simple = all(_ONE_LETTER_EACH.fullmatch(value) for value in values if type(value) is str)
        return compute(*values) if simple else None

    return guarded


def _parser(
    pattern: re.Pattern[str], convert: Callable[[str], Value], selector: str
) -> Computation:
    def parse(text: str) -> Value | None:
        if pattern.fullmatch(text):
            return convert(text)
        if len(text) > 200 or (convert is Float and ("." in text or "," in text)):
            return None
        raise Raised(f"`{selector}` raises on {spell(text)}")

    return parse


def _cut(compute: Callable[[str, int], str]) -> Computation:
    return _simple(lambda text, count: compute(text, count) if count >= 0 else None)


def _with_needle(compute: Computation) -> Computation:
    return _simple(lambda text, needle, *more: compute(text, needle, *more) if needle else None)


def _replace_all(text: str, old: str, new: str) -> str | None:
    return text.replace(old, new) if len(text) * len(new) < 10**7 else None


def _replace_first(text: str, old: str, new: str) -> str:
    return text.replace(old, new, 1)


def _repeated(text: str, count: int) -> str | None:
    return text * count if 0 <= count and max(len(text), 1) * count < 10**7 else None


def _padded(pad: Callable[[str, int, str], str]) -> Computation:
    def padded(text: str, width: int, filler: str = " ") -> str | None:
        return pad(text, width, filler) if len(filler) == 1 and 0 <= width < 10**6 else None

    return _simple(padded)


def _letter(text: str, index: int) -> str:
    if not 1 <= index <= len(text):
        raise Raised(f"{spell(text)} has no letter {index}")
    return text[index - 1]


def _first_letter(text: str) -> str:
    return _letter(text, 1)


def _last_letter(text: str) -> str:
    return _letter(text, len(text))


def _index_of(text: str, needle: str) -> Value:
    return text.index(needle) + 1 if needle in text else NIL


def _as_symbol(text: str) -> Symbol | None:
    return symbol(text) if len(text) < 256 else None


def _may_be_empty(run: Run, text: Unknown) -> bool:
    has_letters = range_of(run, unknown_size(run, text)).low > 0
    is_blank = run.resolve(derived(named("Boolean"), "isBlank", text))
    return not has_letters and is_blank is not FALSE and run.allows(text, Constraint("=:=", ""))


def _may_be_no_integer(run: Run, text: Unknown) -> bool:
    return run.resolve(derived(named("Boolean"), "isDigit", text)) is not TRUE


def _may_be_negative(run: Run, _: Value, count: Value) -> bool:
    return range_of(run, count).low < 0


def _may_lack_letter(run: Run, text: Value, index: Value) -> bool:
    size = len(text) if type(text) is str else range_of(run, unknown_size(run, text)).low
    if type(text) is Unknown and not _may_be_empty(run, text):
        size = max(size, 1)
    return not range_of(run, index).is_within(1, size)


def _no_needle(run: Run, _: Value, needle: Value, *more: Value) -> bool:
    return type(needle) is Unknown or not needle


def _text_of(piece: Value) -> str | None:
    if isinstance(piece, str):
        return str(piece)
    if isinstance(piece, (int, Float)):
        return number_text(piece)
    return None


def _displayed(run: Run, piece: Value) -> Value:
    piece = run.resolve(piece)
    if type(piece) is Instance and piece.class_name in ("DateTime", "Duration"):
        return TABLE[piece.class_name]["displayString"](run, piece) or piece
    return piece


def interpolate(run: Run, pieces: list[Value]) -> Value:
    pieces = [_displayed(run, piece) for piece in pieces]
    texts = [text for text in map(_text_of, pieces) if text is not None]
    if len(texts) == len(pieces):
        run.spend(sum(map(len, texts)) >> 6)
        return "".join(texts)
    run.use(*pieces)
    if any(type(piece) is not Unknown and not prints_surely(piece) for piece in pieces):
        run.unchecked("how an interpolated value prints is not known")
    return entangled(derived(named("String"), "interpolation", *pieces))


for _test, _ordering in ORDERINGS.items():
    pure("String", _test, _ordering, "Boolean", "String")
declared("String", "++ ,", operator.add)
pure("String", "asString displayString", str, "String")
pure("String", "asAtom", _as_symbol, "Symbol", fails=True)
pure(
    "String", "asInteger", _parser(_INTEGER, int, "asInteger"), "Integer", fails=_may_be_no_integer
)
pure("String", "asFloat", _parser(_FLOAT, Float, "asFloat"), "Float", fails=True)
declared("String", "uppercase", _simple(str.upper), reaches_all=True)
declared("String", "lowercase", _simple(str.lower), reaches_all=True)
declared(
    "String", "capitalize", _simple(lambda text: text[:1].upper() + text[1:]), reaches_all=True
)
declared("String", "trim", _simple(lambda text: text.strip(_SPACE)), reaches_all=True)
declared("String", "trimLeft", _simple(lambda text: text.lstrip(_SPACE)), reaches_all=True)
declared("String", "trimRight", _simple(lambda text: text.rstrip(_SPACE)), reaches_all=True)
declared("String", "reverse", _simple(lambda text: text[::-1]), reaches_all=True)
declared("String", "isBlank", _simple(lambda text: not text.strip(_SPACE)), reaches_all=True)
pure("String", "isDigit", lambda text: text.isascii() and text.isdigit(), "Boolean")
pure("String", "isAlpha", lambda text: text.isascii() and text.isalpha(), "Boolean")
declared("String", "asList", _simple(tuple), reaches_all=True)
declared("String", "at:", _simple(_letter), fails=_may_lack_letter)
declared("String", "first", _simple(_first_letter), fails=_may_be_empty)
declared("String", "last", _simple(_last_letter), fails=_may_be_empty)
declared("String", "repeat:", _repeated, fails=_may_be_negative, reaches_all=True)
declared("String", "padLeft: padLeft:with:", _padded(str.rjust), checks_types=False)
declared("String", "padRight: padRight:with:", _padded(str.ljust), checks_types=False)
for _selector, _replace in (
    ("replaceAll:with:", _replace_all),
    ("replaceFirst:with:", _replace_first),
):
    declared("String", _selector, _with_needle(_replace), fails=_no_needle, reaches_all=True)
declared("String", "lines", _simple(lambda text: tuple(text.split("\n"))), reaches_all=True)
declared("String", "words", _simple(lambda text: tuple(text.split())), reaches_all=True)
declared("String", "take:", _cut(lambda text, count: text[:count]), reaches_all=True)
declared("String", "drop:", _cut(lambda text, count: text[count:]), reaches_all=True)
declared("String", "startsWith:", _simple(str.startswith), reaches_all=True)
declared("String", "endsWith:", _simple(str.endswith), reaches_all=True)
declared("String", "includesSubstring:", _with_needle(str.__contains__), reaches_all=True)
declared("String", "indexOf:", _with_needle(_index_of))
declared("String", "printString")
declared("String", "urlEncoded", lambda text: quote(text, safe=""))


def _splitting(selector: str, fails: bool | FailureTest) -> None:
    compute = _with_needle(lambda text, separator: tuple(text.split(separator)))
    declared("String", selector, compute, fails=fails, reaches_all=True)
    split = TABLE["String"][selector]

    @message("String", selector)
    def into_at_least_one(run: Run, text: Value, separator: Value) -> Value | None:
        pieces = split(run, text, separator)
        if type(pieces) is Unknown:
            run.facts.constrain(unknown_size(run, pieces), Constraint(">", 0))
        return pieces


_splitting("splitOn:", fails=False)
_splitting("split:", fails=_no_needle)


@message("String", "size length")
def _size(run: Run, text: str | Unknown) -> Value | None:
    if type(text) is Unknown:
        return unknown_size(run, text)
    run.spend(len(text) >> 10)
    return _simple(len)(text)


@message("String", "isEmpty")
def _is_empty(run: Run, text: str | Unknown) -> Value:
    return boolean(run.compare(text, "=:=", "") if type(text) is Unknown else not text)


message("String", "isNotEmpty")(lambda run, text: boolean(not run.is_true(_is_empty(run, text))))
