"""Values that are known, known by type, or unknown. Python's `==` on them is Beamtalk's `=:=`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeAlias

from btshape.shapes.classes import Class
from btshape.shapes.types import named, union
from btshape.syntax.nodes import Type, spell_symbol

# An int, Float, str (a String), bytes (a Binary), tuple (a List) or one of the classes below.
Value: TypeAlias = Any

_MOST_PARTS = 200_000


class NotFollowed(Exception):
    """The evaluator cannot go on; the argument says why."""


class Symbol(str):
    """As on the BEAM, `nil`, `true` and `false` are symbols. Equal to no String."""

    __slots__ = ()
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return type(other) is Symbol and str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


NIL, TRUE, FALSE = Symbol("nil"), Symbol("true"), Symbol("false")
_CONSTANTS = {"nil": NIL, "true": TRUE, "false": FALSE}
_symbols: dict[str, Symbol] = {}


def symbol(name: str) -> Symbol:
    """Sharing one object for a name lets Dictionary look-ups skip `__eq__`."""
    found = _CONSTANTS.get(name) or _symbols.get(name)
    if found is None:
        if len(_symbols) > 20_000:
            _symbols.clear()
        found = _symbols[name] = Symbol(name)
    return found


def boolean(truth: object) -> Symbol:
    return TRUE if truth else FALSE


class Float(float):
    """Equal to no Integer."""

    __slots__ = ()
    __hash__ = float.__hash__

    def __eq__(self, other: object) -> bool:
        return type(other) is Float and float.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


@dataclass(slots=True, unsafe_hash=True)
class Unknown:
    type: Type | None
    term: object  # equal terms stand for the same value
    roots: frozenset[str] = frozenset()  # the stored fields that it was computed from
    stored: str | None = None  # the field whose stored value this is
    optional: bool = False  # its key may be absent
    assumed: bool = False  # the type is only that of an untyped field's default
    declared: bool = False  # any value of the type may really occur


# Among a value's roots: conditions on it may depend on anything.
ENTANGLED = "?"


class Dict:
    """With `rest` it may hold further keys, though none of those in `absent`."""

    __slots__ = ("absent", "is_state", "items", "rest")

    def __init__(
        self,
        items: dict[Value, Value],
        rest: Unknown | None = None,
        absent: frozenset[Value] = frozenset(),
        is_state: bool = False,
    ) -> None:
        self.items, self.rest, self.absent, self.is_state = items, rest, absent, is_state

    def with_items(self, items: dict[Value, Value]) -> Dict:
        return Dict(items, self.rest, self.absent, self.is_state)

    def __eq__(self, other: object) -> bool:
        return type(other) is Dict and (self.items, self.rest) == (other.items, other.rest)

    def __hash__(self) -> int:
        return hash((frozenset(self.items.items()), self.rest))


@dataclass(slots=True, unsafe_hash=True)
class Sequence:
    """An Array, a Tuple, or a Set with its elements in order."""

    kind: str
    elements: tuple[Value, ...]


@dataclass(slots=True, unsafe_hash=True)
class Instance:
    class_name: str
    fields: Dict


@dataclass(slots=True, unsafe_hash=True)
class ClassValue:
    name: str
    found: Class | None = None  # None for a class outside the project


@dataclass(slots=True, unsafe_hash=True)
class ErlangModule:
    name: str


class BlockValue:
    """The interpreter's closures derive from this."""

    __slots__ = ()
    arity: int
    is_pure: bool  # assigns to nothing outside itself and has no `^`

    def call(self, *arguments: Value) -> Value:
        raise NotImplementedError

    def release(self) -> list[Value]:
        """Gives the block up to code that cannot be followed; answers what it can reach."""
        raise NotImplementedError


SCALARS = frozenset({int, Float, str, bytes, Symbol})
_CLASS_NAMES = {
    int: "Integer", Float: "Float", str: "String", bytes: "Binary", tuple: "List",
    Dict: "Dictionary", ClassValue: "Class", ErlangModule: "ErlangModule",
}  # fmt: skip


def class_of(value: Value) -> str:
    """Of a value that is no Unknown."""
    kind = type(value)
    if kind is Symbol:
        return "Nil" if value is NIL else "Boolean" if value is TRUE or value is FALSE else "Symbol"
    if kind is Sequence:
        return str(value.kind)
    return str(value.class_name) if kind is Instance else _CLASS_NAMES.get(kind, "Block")


def elements_of(value: Value) -> tuple[Value, ...] | None:
    """Of a List, Array, Set or Tuple whose length is known."""
    return value if type(value) is tuple else value.elements if type(value) is Sequence else None


def type_of(value: Value, depth: int = 0) -> Type | None:
    if type(value) is Unknown:
        return value.type
    if type(value) is ClassValue:
        return Type("class", value.name)
    name = class_of(value)
    if name == "Symbol":
        return Type("symbol", str(value))
    if name == "Boolean":
        return named(value.capitalize())
    elements = elements_of(value)
    if elements and name != "Tuple" and depth < 3:
        types = [type_of(element, depth + 1) for element in elements[:50]]
        if all(types):
            return named(name, union([each for each in types if each]))
    return named(name)


def parts(value: Value) -> Iterator[Value]:
    """The value and everything inside it. Call this before hashing or comparing a large one."""
    pending = [value]
    for count, part in enumerate(pending):
        yield part
        kind = type(part)
        if kind in SCALARS:
            continue
        if count > _MOST_PARTS or len(pending) > _MOST_PARTS:
            raise NotFollowed("a value grows too large to follow")
        if kind is Dict:
            pending += [*part.items, *part.items.values(), *([part.rest] if part.rest else [])]
        elif kind is Instance:
            pending.append(part.fields)
        else:
            pending += elements_of(part) or ()


def is_known(value: Value) -> bool:
    return type(value) in SCALARS or not any(
        isinstance(part, Unknown | BlockValue) for part in parts(value)
    )


def roots_of(*values: Value) -> frozenset[str]:
    roots: frozenset[str] = frozenset()
    for value in values:
        if type(value) is Unknown:
            roots |= value.roots
        elif type(value) not in SCALARS:
            for part in parts(value):
                if type(part) is Unknown:
                    roots |= part.roots
                elif type(part) is Dict and part.is_state:
                    roots |= {ENTANGLED}
    return roots


def derived(annotation: Type | None, how: str, *inputs: Value) -> Unknown:
    roots = roots_of(*inputs)
    return Unknown(annotation, hash((how, inputs)), roots)


def spell_float(number: float) -> str:
    mantissa, _, exponent = repr(float(number)).partition("e")
    return (mantissa if "." in mantissa else f"{mantissa}.0") + (exponent and f"e{int(exponent)}")


_STRING_ESCAPES = str.maketrans(
    {'"': '""', "{": "\\{", "}": "\\}", "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
)
_BRACKETS = {"List": ("#(", ")"), "Array": ("#[", "]"), "Tuple": ("{", "}")}


def spell(value: Value) -> str:
    """The value as Beamtalk source; `<a Type>` for what is not known."""
    kind, name = type(value), class_of(value)
    if kind is Unknown:
        return f"<{value.type or 'unknown'}>"
    if kind is Symbol:
        return spell_symbol(value) if name == "Symbol" else str(value)
    if kind is int:
        return f"{Decimal(value):f}"
    if kind is Float:
        return spell_float(value)
    if kind is str:
        return f'"{value.translate(_STRING_ESCAPES)}"'
    if kind is bytes:
        return "<<" + ", ".join(map(str, value)) + ">>"
    if kind is Dict:
        pairs = [f"{spell(key)} => {spell(item)}" for key, item in value.items.items()]
        return "#{" + ", ".join(pairs + ["..."] * bool(value.rest)) + "}"
    if kind is Instance:
        return f"({name} new: {spell(value.fields)})"
    if (elements := elements_of(value)) is not None:
        opener, closer = _BRACKETS.get(name, ("#(", ") asSet"))
        return opener + ", ".join(map(spell, elements)) + closer
    return str(value.name) if kind is ClassValue else f"<{name}>"
