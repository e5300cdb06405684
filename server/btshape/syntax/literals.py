"""The values that literal tokens stand for."""

import math
import re
from decimal import Decimal

from btshape.syntax.limits import MAX_NUMBER_LENGTH
from btshape.syntax.nodes import Literal, ParseError
from btshape.syntax.tokens import Token

_ESCAPE = re.compile(r'""|\\[\s\S]|\r\n')
_ESCAPED = {'""': '"', "\\{": "{", "\\}": "}", "\r\n": "\n"}


def literal(token: Token) -> Literal:
    text = token.text
    value: int | float | str
    if token.type == "SYMBOL":
        value = text[2:-1].replace("''", "'") if text[1] == "'" else text[1:]
    elif token.type == "CHARACTER":
        value = text[1:]
    elif token.type.startswith("STRING"):
        # Compilers differ on the other escapes, so their backslash stays for callers to see.
        value = _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[0], escape[0]), text[1:-1])
        return Literal(token.start, token.end, "string", value)
    else:
        value = _number(token)
    return Literal(token.start, token.end, token.type.lower(), value)


def _number(token: Token) -> int | float:
    text = token.text
    if len(text) > MAX_NUMBER_LENGTH:
        message = f"This number is too long: the limit is {MAX_NUMBER_LENGTH} characters."
        raise ParseError(message, token.start, token.end)
    try:
        if token.type == "INTEGER":
            return _integer(text)
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise ParseError(f"`{text[:40]}` is not a valid number.", token.start, token.end)


def _integer(text: str) -> int:
    # int() refuses more than 4300 digits, which the language allows.
    if "r" not in text:
        return int(text) if len(text) < 100 else int(Decimal(text))
    base, _, digits = text.removeprefix("-").partition("r")
    radix = int(base)
    if not digits or not 2 <= radix <= 36:
        raise ValueError(text)
    value = 0
    for digit in digits:
        value = value * radix + int(digit, radix)
    return -value if text[0] == "-" else value
