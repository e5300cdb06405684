"""Erlang's external term format, read into and written from the evaluator's values."""

import math
import struct
import zlib
from collections.abc import Iterator

from btshape.evaluator.values import (
    Dict,
    Float,
    Instance,
    Sequence,
    Symbol,
    Unknown,
    Value,
    spell,
    symbol,
)
from btshape.shapes import stdlib
from btshape.shapes.types import named
from btshape.syntax.nodes import Type

MOST_BYTES = 256 * 2**20
MOST_PARTS = 2_000_000
MOST_LEVELS = 100
MOST_INTEGER_BYTES = 2**16
TOO_LARGE = f"larger than {MOST_BYTES >> 20} MiB"

_VERSION, _COMPRESSED = 131, 80
_FLOAT, _TEXT_FLOAT, _BYTE, _INTEGER, _SMALL_BIG, _LARGE_BIG = 70, 99, 97, 98, 110, 111
_ATOM, _SMALL_ATOM, _LATIN_ATOM, _SMALL_LATIN_ATOM = 118, 119, 100, 115
_SMALL_TUPLE, _LARGE_TUPLE, _EMPTY_LIST, _BYTE_LIST, _LIST, _MAP = 104, 105, 106, 107, 108, 116
_BINARY, _BITS, _FUN, _EXPORT = 109, 77, 112, 113
# The class of each, and how many bytes follow its node's name.
_IDENTIFIERS = {
    88: ("Pid", 12), 103: ("Pid", 9), 89: ("Port", 8), 102: ("Port", 5), 120: ("Port", 12),
    101: ("Reference", 5),
}  # fmt: skip
_LONG_REFERENCES = {90: 4, 114: 1}

_CLASS, _DATA, _ELEMENTS = symbol("$beamtalk_class"), symbol("data"), symbol("elements")
_OBJECT = symbol("beamtalk_object")
_TRUNCATED = "it is truncated"
_TOO_DEEP = f"a term nests deeper than {MOST_LEVELS} levels"
_unsigned, _signed, _double = struct.Struct(">I"), struct.Struct(">i"), struct.Struct(">d")
_unsigned_at = _unsigned.unpack_from


class BadTerm(Exception):
    """The argument says what is wrong."""


def from_tagged(name: str, fields: dict[Value, Value]) -> Value:
    """The value that a map with this class tag and these further keys stands for."""
    if name not in stdlib.SUPERCLASS:
        return Instance(name, Dict(fields))
    if name == "Set" and type(elements := fields.get(_ELEMENTS)) is tuple:
        return Sequence(name, elements)
    if name == "Array" and type(data := fields.get(_DATA)) is Dict:
        indices = range(len(data.items))
        if all(index in data.items for index in indices):
            return Sequence(name, tuple(data.items[index] for index in indices))
    return Unknown(named(name), Dict(fields))


def as_tagged(value: Value) -> tuple[str, dict[Value, Value]] | None:
    if type(value) is Instance:
        return value.class_name, value.fields.items
    if type(value) is not Sequence or value.kind == "Tuple":
        return None
    if value.kind == "Set":
        return "Set", {_ELEMENTS: value.elements}
    return "Array", {_DATA: Dict(dict(enumerate(value.elements)))}


class Terms:
    """The elements of a stored list, decoded one at a time; any other term is the only one.

    Pids, funs and whatever else a hook cannot look into become Unknowns. Raises BadTerm.
    """

    def __init__(self, data: bytes) -> None:
        if data[:1] != bytes([_VERSION]):
            raise BadTerm("it was not written by `term_to_binary`" if data else "it is empty")
        is_compressed = data[1:2] == bytes([_COMPRESSED])
        self._data, self._at = (_inflated(data), 0) if is_compressed else (data, 1)
        self._atoms: dict[bytes, Symbol] = {}
        self._parts_left = MOST_PARTS
        tag = self._take(1)[0]
        self._has_tail = tag == _LIST
        self.count = self._number(4) if tag == _LIST else int(tag != _EMPTY_LIST)
        if tag not in (_LIST, _EMPTY_LIST):
            self._at -= 1
        elif self._at + self.count > len(self._data):
            raise BadTerm(_TRUNCATED)

    def __iter__(self) -> Iterator[Value]:
        for _ in range(self.count):
            self._parts_left = MOST_PARTS
            try:
                (term,) = self._values(1, 0)
            except (IndexError, struct.error):
                raise BadTerm(_TRUNCATED) from None
            except ValueError:
                raise BadTerm("an atom or a float in it is damaged") from None
            if self._at > len(self._data):
                raise BadTerm(_TRUNCATED)
            yield term
        if self._has_tail and self._take(1)[0] != _EMPTY_LIST:
            raise BadTerm("it holds an improper list")
        if self._at < len(self._data):
            raise BadTerm("further bytes follow its term")

    def _values(self, count: int, level: int) -> list[Value]:
        """The common tags are read in line: a call for each value would halve the speed."""
        data, at, atoms = self._data, self._at, self._atoms
        self._parts_left -= count
        if self._parts_left < 0 or (level > MOST_LEVELS and count):
            raise self._over_a_limit(count)
        values: list[Value] = []
        for _ in range(count):
            tag = data[at]
            value: Value
            if tag == _SMALL_ATOM or tag == _LATIN_ATOM:
                end = at + 2 + data[at + 1]
                if tag == _LATIN_ATOM:
                    end = at + 3 + (data[at + 1] << 8) + data[at + 2]
                value = atoms.get(data[at:end])
                if value is None:
                    value = self._new_atom(at, end)
                at = end
            elif tag == _BYTE:
                value = data[at + 1]
                at += 2
            elif tag == _BINARY:
                start = at + 5
                at = start + _unsigned_at(data, at + 1)[0]
                value = data[start:at]
                try:
                    value = value.decode()
                except UnicodeDecodeError:
                    pass
            elif tag == _INTEGER:
                (value,) = _signed.unpack_from(data, at + 1)
                at += 5
            elif tag == _MAP:
                self._at = at + 5
                value = _map(self._values(2 * _unsigned_at(data, at + 1)[0], level + 1))
                at = self._at
            elif tag == _SMALL_TUPLE:
                self._at = at + 2
                value = _tuple(self._values(data[at + 1], level + 1))
                at = self._at
            elif tag == _LIST:
                self._at = at + 5
                value = self._values(_unsigned_at(data, at + 1)[0] + 1, level + 1)
                tail = value.pop()
                value = (*value, *tail) if type(tail) is tuple else Unknown(None, (*value, tail))
                at = self._at
            elif tag == _EMPTY_LIST:
                value = ()
                at += 1
            else:
                self._at = at + 1
                value = self._rarer_value(tag, level)
                at = self._at
            values.append(value)
        self._at = at
        return values

    def _over_a_limit(self, count: int) -> BadTerm:
        if self._at + count > len(self._data):
            return BadTerm(_TRUNCATED)
        too_many = self._parts_left < 0
        return BadTerm(f"a term has more than {MOST_PARTS:,} parts" if too_many else _TOO_DEEP)

    def _new_atom(self, start: int, end: int) -> Symbol:
        if end > len(self._data):
            raise BadTerm(_TRUNCATED)
        if len(self._atoms) > 10_000:
            self._atoms.clear()
        raw = self._data[start:end]
        name = raw[2:].decode() if raw[0] == _SMALL_ATOM else raw[3:].decode("latin-1")
        atom = self._atoms[raw] = symbol(name)
        return atom

    def _rarer_value(self, tag: int, level: int) -> Value:
        if tag in (_FLOAT, _TEXT_FLOAT):
            is_text = tag == _TEXT_FLOAT
            number = Float(
                self._take(31).rstrip(b"\0") if is_text else _double.unpack(self._take(8))[0]
            )
            if not math.isfinite(number):
                raise ValueError(number)
            return number
        if tag == _BYTE_LIST:
            elements = self._take(self._number(2))
            self._parts_left -= len(elements)
            if self._parts_left < 0:
                raise self._over_a_limit(0)
            return tuple(elements)
        if tag in (_SMALL_BIG, _LARGE_BIG):
            size = self._number(1 if tag == _SMALL_BIG else 4)
            if size > MOST_INTEGER_BYTES:
                raise BadTerm(f"an integer is larger than {MOST_INTEGER_BYTES >> 10} KiB")
            sign = -1 if self._number(1) else 1
            return sign * int.from_bytes(self._take(size), "little")
        if tag == _ATOM:
            return symbol(self._take(self._number(2)).decode())
        if tag == _SMALL_LATIN_ATOM:
            return symbol(self._take(self._number(1)).decode("latin-1"))
        if tag == _LARGE_TUPLE:
            return _tuple(self._values(self._number(4), level + 1))
        start = self._at - 1
        kind = self._skip_opaque(tag, level)
        return Unknown(kind, self._data[start : self._at])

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
        if tag == _FUN:
            self._take(max(self._number(4) - 4, 0))
            return named("Block")
        if tag == _EXPORT:
            self._values(3, level + 1)
            return named("Block")
        if tag == _BITS:
            self._take(self._number(4) + 1)
            return None
        raise BadTerm(f"it is damaged or of another format (tag {tag} at byte {self._at - 1})")

    def _take(self, size: int) -> bytes:
        self._at += size
        if self._at > len(self._data):
            raise BadTerm(_TRUNCATED)
        return self._data[self._at - size : self._at]

    def _number(self, size: int) -> int:
        return int.from_bytes(self._take(size))


def _inflated(data: bytes) -> bytes:
    size, inflater = int.from_bytes(data[2:6]), zlib.decompressobj()
    if size > MOST_BYTES:
        raise BadTerm(f"uncompressed, it is {TOO_LARGE}")
    try:
        # The stated size may be a lie, so never inflate more than one byte past it.
        plain = inflater.decompress(memoryview(data)[6:], size + 1)
    except zlib.error:
        raise BadTerm("its compressed data is damaged") from None
    if len(plain) <= size and not inflater.eof:
        raise BadTerm(_TRUNCATED)
    if len(plain) != size or inflater.unused_data:
        raise BadTerm("its compressed data is not of the size that it states")
    return plain


def _map(flat: list[Value]) -> Value:
    each = iter(flat)
    items = dict(zip(each, each, strict=True))
    if 2 * len(items) != len(flat):
        raise BadTerm("a map in it has the same key twice")
    if type(items.get(_CLASS)) is Symbol:
        return from_tagged(str(items.pop(_CLASS)), items)
    return Dict(items)


def _tuple(elements: list[Value]) -> Value:
    if len(elements) == 4 and _OBJECT == elements[0]:
        name = str(elements[1]) if type(elements[1]) is Symbol else "Object"
        instance_side = name.removesuffix(" class")
        kind = named(name) if name == instance_side else Type("class", instance_side)
        return Unknown(kind, tuple(elements))
    return Sequence("Tuple", tuple(elements))


def encode(value: Value) -> bytes:
    """As `term_to_binary`. Raises BadTerm for a value that has no stored form."""
    return bytes([_VERSION]) + _encoded(value, 0)


def _encoded(value: Value, level: int) -> bytes:
    if level > MOST_LEVELS:
        raise BadTerm(_TOO_DEEP)
    kind = type(value)
    if kind is Symbol:
        if len(value) > 255:
            raise BadTerm("a Symbol is longer than 255 characters")
        name = _utf8(value)
        short = len(name) < 256
        return (bytes([_SMALL_ATOM, len(name)]) if short else _head(_ATOM, len(name), 2)) + name
    if kind is int:
        return _encoded_integer(value)
    if kind is Float:
        return bytes([_FLOAT]) + _double.pack(value)
    if kind in (str, bytes):
        raw: bytes = _utf8(value) if kind is str else value
        return _head(_BINARY, len(raw)) + raw
    if tagged := as_tagged(value):
        return _encoded(Dict({_CLASS: symbol(tagged[0]), **tagged[1]}), level)
    tail = b""
    if kind is Dict:
        inside = [part for pair in value.items.items() for part in pair]
        head = _head(_MAP, len(value.items))
    elif kind is Sequence:
        inside = value.elements
        short = len(inside) < 256
        head = bytes([_SMALL_TUPLE, len(inside)]) if short else _head(_LARGE_TUPLE, len(inside))
    elif kind is tuple:
        inside, tail = value, bytes([_EMPTY_LIST])
        head = _head(_LIST, len(value)) if value else b""
    else:
        raise BadTerm(f"`{spell(value)}` exists only on a running node")
    return b"".join([head, *(_encoded(part, level + 1) for part in inside), tail])


def _encoded_integer(number: int) -> bytes:
    if 0 <= number < 256:
        return bytes([_BYTE, number])
    if -(2**31) <= number < 2**31:
        return bytes([_INTEGER]) + _signed.pack(number)
    size = (number.bit_length() + 7) // 8
    head = bytes([_SMALL_BIG, size]) if size < 256 else _head(_LARGE_BIG, size)
    return head + bytes([number < 0]) + abs(number).to_bytes(size, "little")


def _head(tag: int, count: int, size: int = 4) -> bytes:
    return bytes([tag]) + count.to_bytes(size)


def _utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        raise BadTerm("its text is not valid Unicode") from None
