"""Values that are known, known by type, or unknown. Python's `==` on them is Beamtalk's `=:=`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import count
from typing import Any, TypeAlias

from btshape.shapes.classes import Class
from btshape.shapes.types import named, union
from btshape.syntax.nodes import Type, spell_symbol

# An int, Float, str (a String), bytes (a Binary), tuple (a List) or one of the classes below.
Value: TypeAlias = Any

_MOST_PARTS = 200_000
_DEEPEST_VALUE = 150
_DEEPEST_TYPE = 3


class NotFollowed(Exception):
    """The evaluator cannot go on; the argument says why."""


class OutOfBounds(NotFollowed):
    """A bound on the work is reached, so other paths are not tried either."""


class Symbol(str):
    """As on the BEAM, `nil`, `true` and `false` are symbols. Equal to no String."""

    __slots__ = ()
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return type(other) is Symbol and str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


NIL, TRUE, FALSE = Symbol("nil"), Symbol("true"), Symbol("false")
CONSTANTS = {"nil": NIL, "true": TRUE, "false": FALSE}
_symbols: dict[str, Symbol] = {}


def symbol(name: str) -> Symbol:
    """Sharing one object for a name lets Dictionary look-ups skip `__eq__`."""
    found = CONSTANTS.get(name) or _symbols.get(name)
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
    origins: frozenset[str] = frozenset()  # the stored fields behind it, and the marks below
    stored: str | None = None  # the field whose stored value this is
    optional: bool = False  # its key may be absent
    assumed: bool = False  # the type is only that of an untyped field's default
    declared: bool = False  # any value of the type may really occur

    @property
    def roots(self) -> frozenset[str]:
        """The stored fields that it was computed from."""
        return self.origins - {ENTANGLED, OPAQUE}


# Among a value's origins: conditions on it may depend on anything.
ENTANGLED = "?"
# Among a value's origins: it comes out of code that cannot be followed.
OPAQUE = "!"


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
    found: Class | None = None  # None for a class of the standard library


@dataclass(slots=True, unsafe_hash=True)
class ErlangModule:
    name: str


class Answer(Exception):
    """`^` on its way out of the blocks that it stands in, to the activation `method`."""

    def __init__(self, method: object, value: Value) -> None:
        self.method, self.value = method, value


class BlockValue:
    """The interpreter's closures derive from this."""

    __slots__ = ()
    arity: int
    is_pure: bool  # assigns to nothing outside itself and has no `^`

    def call(self, *arguments: Value) -> Value:
        raise NotImplementedError

    def outer_values(self) -> dict[str, Value]:
        """Of the variables outside the block that it assigns to."""
        raise NotImplementedError

    def restore(self, outer_values: dict[str, Value]) -> None:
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
    if elements and name != "Tuple" and depth < 2:
        if kind := common_type([type_of(element, depth + 1) for element in elements]):
            return named(name, kind)
    return named(name)


def common_type(types: list[Type | None]) -> Type | None:
    known = [each for each in types if each]
    return union(known) if known and len(known) == len(types) else None


def sure_type(value: Value) -> Type | None:
    """Leaves out what is only assumed from a default."""
    return None if type(value) is Unknown and value.assumed else type_of(value)


def is_optional(value: Value) -> bool:
    return type(value) is Unknown and value.optional


def parts(value: Value) -> Iterator[Value]:
    """The value and everything inside it. Call this before hashing or comparing a large one."""
    level, room = [value], _MOST_PARTS
    for _ in range(_DEEPEST_VALUE):
        yield from level
        below: list[Value] = []
        for part in level:
            kind = type(part)
            if kind is Dict:
                below += [*part.items, *part.items.values(), *([part.rest] if part.rest else [])]
            elif kind is Instance:
                below.append(part.fields)
            elif kind not in SCALARS:
                below += elements_of(part) or ()
            if len(below) > room:
                raise OutOfBounds("a value grows too large to follow")
        if not below:
            return
        level, room = below, room - len(below)
    raise OutOfBounds("a value nests too deeply to follow")


def is_known(value: Value) -> bool:
    return type(value) in SCALARS or not any(
        isinstance(part, Unknown | BlockValue) for part in parts(value)
    )


def origins_of(*values: Value) -> frozenset[str]:
    origins: frozenset[str] = frozenset()
    for value in values:
        if type(value) is Unknown:
            origins |= value.origins
        elif type(value) not in SCALARS:
            for part in parts(value):
                if type(part) is Unknown:
                    origins |= part.origins
                elif type(part) is Dict and part.is_state:
                    origins |= {ENTANGLED}
    return origins


_serial_numbers = count()


def _fingerprint(value: Value) -> object:
    """Unlike the value's own hash, it tells 1 from 1.0, -1 from -2 and "a" from #a."""
    kind = type(value)
    if kind is Unknown:
        return value.term
    if kind in SCALARS:
        return kind, hex(value) if kind is int else repr(value)
    if kind is Dict:
        return kind, _fingerprint((*value.items.items(), value.rest))
    if kind is Instance:
        return value.class_name, _fingerprint(value.fields)
    if (elements := elements_of(value)) is not None:
        return class_of(value), *map(_fingerprint, elements)
    return next(_serial_numbers) if isinstance(value, BlockValue) else value


def _trimmed(annotation: Type, depth: int) -> Type:
    """A list that is added to itself in a loop must not double its type each time."""
    if annotation.kind == "union":
        return union([_trimmed(member, depth) for member in annotation.arguments])
    if annotation.kind != "name" or not annotation.arguments:
        return annotation
    kept = annotation.arguments if depth > 1 else ()
    return named(annotation.name, *(_trimmed(argument, depth - 1) for argument in kept))


def derived(annotation: Type | None, how: str, *inputs: Value) -> Unknown:
    """A value that is computed from others."""
    origins: frozenset[str] = frozenset()
    for value in inputs:
        if type(value) not in SCALARS:
            own = value.origins if type(value) is Unknown else origins_of(value)
            # Two inputs from one field depend on each other, as in `n < n + 1`.
            origins = origins | own if origins.isdisjoint(own) else origins | own | {ENTANGLED}
    if annotation and annotation.arguments:
        annotation = _trimmed(annotation, _DEEPEST_TYPE)
    return Unknown(annotation, hash((how, *map(_fingerprint, inputs))), origins)


def comes_from_nowhere(value: Value) -> bool:
    """Whether it is derived, and not known even though nothing unknown went into it."""
    return type(value) is Unknown and type(value.term) is int and not value.origins


def entangled(value: Unknown) -> Unknown:
    """For a result that does not reach every value of its type, so a test on it may be idle."""
    return Unknown(value.type, value.term, value.origins | {ENTANGLED})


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


def key_name(key: Value) -> str:
    return str(key) if type(key) in (Symbol, str) else spell(key)
