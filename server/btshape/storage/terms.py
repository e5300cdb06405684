"""Erlang's external term format: its tags, our limits on it, and Beamtalk's tagged maps."""

from enum import StrEnum
from typing import NamedTuple

from btshape.evaluator.origins import Identity, IdentityKind
from btshape.evaluator.values import (
    Dict,
    Instance,
    SequenceValue,
    Unknown,
    Value,
    elements_of,
    symbol,
)
from btshape.shapes import stdlib
from btshape.shapes.types import named
from btshape.syntax.nodes import Type

MOST_BYTES = 256 * 2**20
MOST_PARTS = 2_000_000
MOST_LEVELS = 100
MOST_INTEGER_BYTES = 2**16
TRUNCATED = "it is truncated"
TOO_LARGE = f"larger than {MOST_BYTES >> 20} MiB"
TOO_MANY_LEVELS = f"a term nests deeper than {MOST_LEVELS} levels"

VERSION_BYTE = 131
# The tags, under the names that Erlang's manual gives them.
NEW_FLOAT_EXT = 70
BIT_BINARY_EXT = 77
COMPRESSED = 80
NEW_PID_EXT = 88
NEW_PORT_EXT = 89
NEWER_REFERENCE_EXT = 90
SMALL_INTEGER_EXT = 97
INTEGER_EXT = 98
FLOAT_EXT = 99
ATOM_EXT = 100
REFERENCE_EXT = 101
PORT_EXT = 102
PID_EXT = 103
SMALL_TUPLE_EXT = 104
LARGE_TUPLE_EXT = 105
NIL_EXT = 106
STRING_EXT = 107
LIST_EXT = 108
BINARY_EXT = 109
SMALL_BIG_EXT = 110
LARGE_BIG_EXT = 111
NEW_FUN_EXT = 112
EXPORT_EXT = 113
NEW_REFERENCE_EXT = 114
SMALL_ATOM_EXT = 115
MAP_EXT = 116
ATOM_UTF8_EXT = 118
SMALL_ATOM_UTF8_EXT = 119
V4_PORT_EXT = 120

STRING_TAG = symbol("beamtalk_string")
# How `{beamtalk_string, Bytes}` starts, up to the length of its bytes.
STRING_HEAD = bytes(
    [SMALL_TUPLE_EXT, 2, SMALL_ATOM_UTF8_EXT, len(STRING_TAG), *STRING_TAG.encode(), BINARY_EXT]
)
_ENVELOPE_TAG = symbol("beamtalk_shape")
_DATA = symbol("data")
_ELEMENTS = symbol("elements")


class Strings(StrEnum):
    """How a file holds text, which is the only sign of the Beamtalk that wrote it."""

    TAGGED = "tagged"  # since October 2026; a bare binary is then a Binary
    UNTAGGED = "untagged"  # before that, a String was a bare binary
    NONE = "none"


class Tear(NamedTuple):
    """Where a file of consecutive terms stops being readable."""

    reason: str
    terms_before: int
    offset: int  # the size of the file's readable part
    unread_bytes: int


class BadTerm(Exception):
    """The argument says what is wrong."""


def from_tagged(name: str, fields: dict[Value, Value]) -> Value:
    """The value that a map with this class tag and these further keys stands for."""
    if name not in stdlib.SUPERCLASS:
        return Instance(name, Dict(fields))
    if name == "Set" and type(elements := fields.get(_ELEMENTS)) is tuple:
        return SequenceValue("Set", elements)
    if name == "Array" and type(data := fields.get(_DATA)) is Dict:
        indices = range(len(data.items))
        if all(index in data.items for index in indices):
            return SequenceValue("Array", tuple(data.items[index] for index in indices))
    return undecoded(named(name), Dict(fields))


def has_envelope_tag(value: Value) -> bool:
    """Whether it is a tuple that starts as an envelope does, well-formed or not."""
    is_tuple = type(value) is SequenceValue and value.kind == "Tuple"
    return is_tuple and (elements_of(value) or ())[:1] == (_ENVELOPE_TAG,)


def undecoded(kind: Type | None, content: Value) -> Unknown:
    """A pid, a fun or another term that a hook cannot look into."""
    return Unknown(kind, Identity(IdentityKind.UNDECODED, content))


def as_tagged(value: Value) -> tuple[str, dict[Value, Value]] | None:
    if type(value) is Instance:
        return value.class_name, value.fields.items
    if type(value) is not SequenceValue or value.kind == "Tuple":
        return None
    if value.kind == "Set":
        return "Set", {_ELEMENTS: value.elements}
    return "Array", {_DATA: Dict(dict(enumerate(value.elements)))}
