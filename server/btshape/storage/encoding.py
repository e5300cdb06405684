"""Writes the evaluator's values in Erlang's external term format."""

import struct
from collections.abc import Iterable

from btshape.evaluator.spelling import spell
from btshape.evaluator.values import CLASS_KEY, Dict, Float, SequenceValue, Symbol, Value, symbol
from btshape.storage.terms import (
    ATOM_UTF8_EXT,
    BINARY_EXT,
    INTEGER_EXT,
    LARGE_BIG_EXT,
    LARGE_TUPLE_EXT,
    LIST_EXT,
    MAP_EXT,
    MOST_LEVELS,
    NEW_FLOAT_EXT,
    NIL_EXT,
    SMALL_ATOM_UTF8_EXT,
    SMALL_BIG_EXT,
    SMALL_INTEGER_EXT,
    SMALL_TUPLE_EXT,
    STRING_HEAD,
    TOO_MANY_LEVELS,
    VERSION_BYTE,
    BadTerm,
    as_tagged,
)


def encode(value: Value) -> bytes:
    """As `term_to_binary` on a current node. Raises BadTerm for a value that has no stored form."""
    return bytes([VERSION_BYTE]) + _encoded(value, 0)


def _encoded(value: Value, level: int) -> bytes:
    if level > MOST_LEVELS:
        raise BadTerm(TOO_MANY_LEVELS)
    if type(value) is Symbol:
        return _encoded_atom(value)
    if type(value) is int:
        return _encoded_integer(value)
    if type(value) is Float:
        return bytes([NEW_FLOAT_EXT]) + struct.pack(">d", value)
    if type(value) is str:
        text = _utf8(value)
        return STRING_HEAD + len(text).to_bytes(4) + text
    if type(value) is bytes:
        return _head(BINARY_EXT, len(value)) + value
    if tagged := as_tagged(value):
        name, fields = tagged
        return _encoded(Dict({CLASS_KEY: symbol(name), **fields}), level)
    if type(value) is Dict:
        keys_and_values = (part for pair in value.items.items() for part in pair)
        return _head(MAP_EXT, len(value.items)) + _all_encoded(keys_and_values, level)
    if type(value) is SequenceValue:
        return _tuple_head(len(value.elements)) + _all_encoded(value.elements, level)
    if type(value) is tuple:
        head = _head(LIST_EXT, len(value)) if value else b""
        return head + _all_encoded(value, level) + bytes([NIL_EXT])
    raise BadTerm(f"`{spell(value)}` exists only on a running node")


def _all_encoded(inside: Iterable[Value], level: int) -> bytes:
    return b"".join(_encoded(value, level + 1) for value in inside)


def _encoded_atom(atom: Symbol) -> bytes:
    if len(atom) > 255:
        raise BadTerm("a Symbol is longer than 255 characters")
    name = _utf8(atom)
    if len(name) < 256:
        return bytes([SMALL_ATOM_UTF8_EXT, len(name)]) + name
    return _head(ATOM_UTF8_EXT, len(name), 2) + name


def _tuple_head(count: int) -> bytes:
    return bytes([SMALL_TUPLE_EXT, count]) if count < 256 else _head(LARGE_TUPLE_EXT, count)


def _encoded_integer(number: int) -> bytes:
    if 0 <= number < 256:
        return bytes([SMALL_INTEGER_EXT, number])
    if -(2**31) <= number < 2**31:
        return bytes([INTEGER_EXT]) + number.to_bytes(4, signed=True)
    size = (number.bit_length() + 7) // 8
    head = bytes([SMALL_BIG_EXT, size]) if size < 256 else _head(LARGE_BIG_EXT, size)
    return head + bytes([number < 0]) + abs(number).to_bytes(size, "little")


def _head(tag: int, count: int, size: int = 4) -> bytes:
    return bytes([tag]) + count.to_bytes(size)


def _utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        raise BadTerm("its text is not valid Unicode") from None
