"""Reads Erlang's external term format into the evaluator's values."""

import math
import struct
from collections.abc import Iterator

from btshape.evaluator.values import CLASS_KEY, Dict, Float, SequenceValue, Symbol, Value, symbol
from btshape.shapes.types import named
from btshape.storage.terms import (
    ATOM_EXT,
    ATOM_UTF8_EXT,
    BINARY_EXT,
    BIT_BINARY_EXT,
    EXPORT_EXT,
    FLOAT_EXT,
    INTEGER_EXT,
    LARGE_BIG_EXT,
    LARGE_TUPLE_EXT,
    LIST_EXT,
    MAP_EXT,
    MOST_INTEGER_BYTES,
    MOST_LEVELS,
    MOST_PARTS,
    NEW_FLOAT_EXT,
    NEW_FUN_EXT,
    NEW_PID_EXT,
    NEW_PORT_EXT,
    NEW_REFERENCE_EXT,
    NEWER_REFERENCE_EXT,
    NIL_EXT,
    PID_EXT,
    PORT_EXT,
    REFERENCE_EXT,
    SMALL_ATOM_EXT,
    SMALL_ATOM_UTF8_EXT,
    SMALL_BIG_EXT,
    SMALL_INTEGER_EXT,
    SMALL_TUPLE_EXT,
    STRING_EXT,
    STRING_HEAD,
    STRING_TAG,
    TOO_MANY_LEVELS,
    TRUNCATED,
    V4_PORT_EXT,
    BadTerm,
    from_tagged,
    undecoded,
)
from btshape.syntax.nodes import Type

# The class of each, and how many bytes follow its node's name.
_IDENTIFIERS = {
    NEW_PID_EXT: ("Pid", 12),
    PID_EXT: ("Pid", 9),
    NEW_PORT_EXT: ("Port", 8),
    PORT_EXT: ("Port", 5),
    V4_PORT_EXT: ("Port", 12),
    REFERENCE_EXT: ("Reference", 5),
}
# How many bytes lie between the node's name and the words.
_LONG_REFERENCES = {NEWER_REFERENCE_EXT: 4, NEW_REFERENCE_EXT: 1}
_OBJECT = symbol("beamtalk_object")
_STRING_START = len(STRING_HEAD) + 4
_unsigned_at = struct.Struct(">I").unpack_from
_signed_at = struct.Struct(">i").unpack_from


class TermReader:
    """Reads the one term that starts at an offset: a list element by element, any other whole.

    Pids, funs and whatever else a hook cannot look into become Unknowns. Raises BadTerm.
    `is_tagged` says that Strings have their tag, so that a bare binary is a Binary.
    """

    def __init__(self, data: bytes, is_tagged: bool) -> None:
        self._data = data
        self._is_tagged = is_tagged
        self._at = 0
        self._atoms: dict[bytes, Symbol] = {}
        self._parts_left = MOST_PARTS
        self.has_untagged_text = False

    @property
    def end(self) -> int:
        """Of the term that has been read."""
        return self._at

    @property
    def is_at_end(self) -> bool:
        return self._at == len(self._data)

    def is_list(self, start: int) -> bool:
        return self._data[start : start + 1] == bytes([LIST_EXT])

    def count(self, start: int) -> int:
        """How many values `read` gives."""
        self._at = start
        tag = self._take(1)[0]
        if tag == LIST_EXT:
            count = self._number(4)
        elif tag == NIL_EXT:
            count = 0
        else:
            count = 1
            self._at -= 1  # the tag is the term's own
        if self._at + count > len(self._data):
            raise BadTerm(TRUNCATED)
        return count

    def read(self, start: int) -> Iterator[Value]:
        for _ in range(self.count(start)):
            self._parts_left = MOST_PARTS
            try:
                (term,) = self._values(1, 0)
            except (IndexError, struct.error):
                raise BadTerm(TRUNCATED) from None
            except ValueError:
                raise BadTerm("an atom or a float in it is damaged") from None
            if self._at > len(self._data):
                raise BadTerm(TRUNCATED)
            yield term
        if self.is_list(start) and self._take(1)[0] != NIL_EXT:
            raise BadTerm("it holds an improper list")

    def _values(self, count: int, level: int) -> list[Value]:
        """The common tags are read in line: a call for each value would halve the speed."""
        data = self._data
        at = self._at
        atoms = self._atoms
        self._parts_left -= count
        if self._parts_left < 0 or (level > MOST_LEVELS and count):
            raise self._over_a_limit(count)
        values: list[Value] = []
        value: Value
        for _ in range(count):
            tag = data[at]
            if tag == SMALL_ATOM_UTF8_EXT:
                end = at + 2 + data[at + 1]
                value = atoms.get(data[at:end]) or self._new_atom(at, end)
                at = end
            elif tag == ATOM_EXT:
                end = at + 3 + (data[at + 1] << 8) + data[at + 2]
                value = atoms.get(data[at:end]) or self._new_atom(at, end)
                at = end
            elif tag == SMALL_INTEGER_EXT:
                value = data[at + 1]
                at += 2
            elif tag == BINARY_EXT:
                start = at + 5
                at = start + _unsigned_at(data, at + 1)[0]
                value = data[start:at] if self._is_tagged else self._untagged(data[start:at])
            elif tag == INTEGER_EXT:
                (value,) = _signed_at(data, at + 1)
                at += 5
            elif tag == MAP_EXT:
                self._at = at + 5
                value = _map(self._values(2 * _unsigned_at(data, at + 1)[0], level + 1))
                at = self._at
            elif tag == SMALL_TUPLE_EXT and data.startswith(STRING_HEAD, at):
                start = at + _STRING_START
                at = start + _unsigned_at(data, start - 4)[0]
                value = _string(data[start:at])
            elif tag == SMALL_TUPLE_EXT:
                self._at = at + 2
                value = _tuple(self._values(data[at + 1], level + 1))
                at = self._at
            elif tag == LIST_EXT:
                self._at = at + 5
                value = _list(self._values(_unsigned_at(data, at + 1)[0] + 1, level + 1))
                at = self._at
            else:
                self._at = at + 1
                value = () if tag == NIL_EXT else self._rarer_value(tag, level)
                at = self._at
            values.append(value)
        self._at = at
        return values

    def _untagged(self, raw: bytes) -> Value:
        try:
            text = raw.decode()
        except UnicodeDecodeError:
            return raw
        self.has_untagged_text = True
        return text

    def _over_a_limit(self, count: int) -> BadTerm:
        if self._at + count > len(self._data):
            return BadTerm(TRUNCATED)
        if self._parts_left < 0:
            return BadTerm(f"a term has more than {MOST_PARTS:,} parts")
        return BadTerm(TOO_MANY_LEVELS)

    def _new_atom(self, start: int, end: int) -> Symbol:
        if end > len(self._data):
            raise BadTerm(TRUNCATED)
        if len(self._atoms) > 10_000:
            self._atoms.clear()
        raw = self._data[start:end]
        name = raw[2:].decode() if raw[0] == SMALL_ATOM_UTF8_EXT else raw[3:].decode("latin-1")
        atom = self._atoms[raw] = symbol(name)
        return atom

    def _rarer_value(self, tag: int, level: int) -> Value:
        if tag == NEW_FLOAT_EXT:
            return _finite(struct.unpack(">d", self._take(8))[0])
        if tag == FLOAT_EXT:
            return _finite(float(self._take(31).rstrip(b"\0")))
        if tag == STRING_EXT:
            elements = self._take(self._number(2))
            self._parts_left -= len(elements)
            if self._parts_left < 0:
                raise self._over_a_limit(0)
            return tuple(elements)
        if tag in (SMALL_BIG_EXT, LARGE_BIG_EXT):
            size = self._number(1 if tag == SMALL_BIG_EXT else 4)
            if size > MOST_INTEGER_BYTES:
                raise BadTerm(f"an integer is larger than {MOST_INTEGER_BYTES >> 10} KiB")
            sign = -1 if self._number(1) else 1
            return sign * int.from_bytes(self._take(size), "little")
        if tag == ATOM_UTF8_EXT:
            return symbol(self._take(self._number(2)).decode())
        if tag == SMALL_ATOM_EXT:
            return symbol(self._take(self._number(1)).decode("latin-1"))
        if tag == LARGE_TUPLE_EXT:
            return _tuple(self._values(self._number(4), level + 1))
        start = self._at - 1
        kind = self._skip_opaque(tag, level)
        return undecoded(kind, self._data[start : self._at])

    def _skip_opaque(self, tag: int, level: int) -> Type | None:
        if tag in _IDENTIFIERS:
            name, size = _IDENTIFIERS[tag]
            self._values(1, level + 1)
            self._take(size)
            return named(name)
        if tag in _LONG_REFERENCES:
            words = self._number(2)
            self._values(1, level + 1)
            self._take(_LONG_REFERENCES[tag] + 4 * words)
            return named("Reference")
        if tag == NEW_FUN_EXT:
            self._take(max(self._number(4) - 4, 0))
            return named("Block")
        if tag == EXPORT_EXT:
            self._values(3, level + 1)
            return named("Block")
        if tag == BIT_BINARY_EXT:
            self._take(self._number(4) + 1)
            return None
        raise BadTerm(f"it is damaged or of another format (tag {tag} at byte {self._at - 1})")

    def _take(self, size: int) -> bytes:
        self._at += size
        if self._at > len(self._data):
            raise BadTerm(TRUNCATED)
        return self._data[self._at - size : self._at]

    def _number(self, size: int) -> int:
        return int.from_bytes(self._take(size))


def _finite(number: float) -> Float:
    if not math.isfinite(number):
        raise ValueError(number)
    return Float(number)


def _list(elements: list[Value]) -> Value:
    """The last of the elements is the list's tail."""
    tail = elements.pop()
    if type(tail) is tuple:
        return (*elements, *tail)
    return undecoded(None, (*elements, tail))


def _map(flat: list[Value]) -> Value:
    each = iter(flat)
    items = dict(zip(each, each, strict=True))
    if 2 * len(items) != len(flat):
        raise BadTerm("a map in it has the same key twice")
    if type(items.get(CLASS_KEY)) is Symbol:
        return from_tagged(str(items.pop(CLASS_KEY)), items)
    return Dict(items)


def _string(raw: bytes) -> Value:
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return undecoded(named("String"), raw)


def _tuple(elements: list[Value]) -> Value:
    if len(elements) == 2 and type(raw := elements[1]) is bytes and STRING_TAG == elements[0]:
        return _string(raw)
    # A reference has its module where an envelope has its version, which is quicker to test.
    if len(elements) == 4 and type(elements[2]) is Symbol and _OBJECT == elements[0]:
        name = str(elements[1]) if type(elements[1]) is Symbol else "Object"
        instance_side = name.removesuffix(" class")
        kind = named(name) if name == instance_side else Type("class", instance_side)
        return undecoded(kind, tuple(elements))
    return SequenceValue("Tuple", tuple(elements))
