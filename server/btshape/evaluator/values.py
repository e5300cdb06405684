"""Values that are known, known by type, or unknown. Python's `==` on them is Beamtalk's `=:=`.

The classes are final so that `type(value) is Dict`, the cheapest test, also narrows the type.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias, TypeGuard, final

from btshape.evaluator.origins import NO_ORIGINS, Identity, Origins
from btshape.shapes import stdlib
from btshape.shapes.classes import Class
from btshape.shapes.types import named, union
from btshape.syntax.nodes import Type


@final
class Symbol(str):
    """As on the BEAM, `nil`, `true` and `false` are symbols. Equal to no String."""

    __slots__ = ()
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return type(other) is Symbol and str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


NIL = Symbol("nil")
TRUE = Symbol("true")
FALSE = Symbol("false")
CONSTANTS = {"nil": NIL, "true": TRUE, "false": FALSE}
_symbols: dict[str, Symbol] = {}


def symbol(name: str) -> Symbol:
    """Sharing one object for a name lets Dictionary look-ups skip `__eq__`."""
    found = _symbols.get(name)
    if found is None:
        if len(_symbols) > 20_000:
            _symbols.clear()
        found = _symbols[name] = CONSTANTS.get(name) or Symbol(name)
    return found


CLASS_KEY = symbol("$beamtalk_class")  # under which a Value holds its class's name


def boolean(truth: bool) -> Symbol:
    return TRUE if truth else FALSE


@final
class Float(float):
    """Equal to no Integer."""

    __slots__ = ()
    __hash__ = float.__hash__

    def __eq__(self, other: object) -> bool:
        return type(other) is Float and float.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class Recipe(NamedTuple):
    """How an Integer was computed."""

    operation: str  # a selector, or `between` for some Integer from one operand to the other
    operands: Elements
    height: int  # more than that of any operand


@final
@dataclass(slots=True, unsafe_hash=True)
class Unknown:
    type: Type | None
    identity: Identity
    origins: Origins = NO_ORIGINS
    stored: str | None = None  # the field whose stored value this is
    optional: bool = False  # its key may be absent
    assumed: bool = False  # the type is only that of an untyped field's default
    declared: bool = False  # any value of the type may really occur
    recipe: Recipe | None = field(default=None, compare=False, repr=False)


@final
class Dict:
    """With `rest` it may hold further keys, though none of those in `absent`.

    `is_state` marks the data that a hook is given, and whatever is made of it by updates.
    `is_loose` says that some keys are partly unknown Values, which may turn out to be the same.
    """

    __slots__ = ("absent", "is_loose", "is_state", "items", "rest")

    def __init__(
        self,
        items: dict[Value, Value],
        rest: Unknown | None = None,
        absent: frozenset[Value] = frozenset(),
        is_state: bool = False,
        is_loose: bool = False,
    ) -> None:
        self.items = items
        self.rest = rest
        self.absent = absent
        self.is_state = is_state
        self.is_loose = is_loose

    def with_items(self, items: dict[Value, Value]) -> Dict:
        return Dict(items, self.rest, self.absent, self.is_state, self.is_loose)

    def __eq__(self, other: object) -> bool:
        return type(other) is Dict and (self.items, self.rest) == (other.items, other.rest)

    def __hash__(self) -> int:
        return hash((frozenset(self.items.items()), self.rest))


@final
@dataclass(slots=True, unsafe_hash=True)
class SequenceValue:
    """An Array, a Tuple, or a Set with its elements in order."""

    kind: Literal["Array", "Tuple", "Set"]
    elements: Elements
    is_loose: bool = False  # a Set of Values whose order is not known, or that may be the same


@final
@dataclass(slots=True, unsafe_hash=True)
class Instance:
    """A stored one has the keys that it was written with, whatever its class declares now."""

    class_name: str
    fields: Dict


@final
@dataclass(slots=True, unsafe_hash=True)
class ClassValue:
    name: str
    found: Class | None = None  # None for a class of the standard library


@final
@dataclass(slots=True, unsafe_hash=True)
class ErlangModule:
    name: str


class BlockValue:
    """The interpreter's closures derive from this."""

    __slots__ = ()

    @property
    def arity(self) -> int:
        raise NotImplementedError

    @property
    def is_pure(self) -> bool:
        """Whether it assigns to nothing outside itself and has no `^`."""
        raise NotImplementedError

    def call(self, *arguments: Value) -> Value:
        raise NotImplementedError

    def outer_values(self) -> dict[str, Value]:
        """Of the variables outside the block that it assigns to."""
        raise NotImplementedError

    def visible_values(self) -> list[Value]:
        """Of the variables outside the block that it names."""
        raise NotImplementedError

    def restore(self, outer_values: dict[str, Value]) -> None:
        raise NotImplementedError

    def release(self) -> list[Value]:
        """Gives the block up to code that cannot be followed; answers what it can reach."""
        raise NotImplementedError


Number: TypeAlias = int | Float
# Also a List.
Elements: TypeAlias = tuple["Value", ...]
# Its class is known, though it may hold Unknowns. A str is a String, and bytes are a Binary.
Concrete: TypeAlias = (
    Number
    | str
    | bytes
    | Symbol
    | Elements
    | SequenceValue
    | Dict
    | Instance
    | ClassValue
    | ErlangModule
    | BlockValue
)
Value: TypeAlias = Concrete | Unknown

SCALARS = frozenset({int, Float, str, bytes, Symbol})
_CLASS_NAMES: dict[type, str] = {
    int: "Integer", Float: "Float", str: "String", bytes: "Binary", tuple: "List",
    Dict: "Dictionary", ClassValue: "Class", ErlangModule: "ErlangModule",
}  # fmt: skip


def class_of(value: Concrete) -> str:
    if name := _CLASS_NAMES.get(type(value)):
        return name
    if value is NIL:
        return "Nil"
    if value is TRUE or value is FALSE:
        return "Boolean"
    if type(value) is Symbol:
        return "Symbol"
    if type(value) is SequenceValue:
        return value.kind
    if type(value) is Instance:
        return value.class_name
    return "Block"


def is_project_instance(value: Value | None) -> TypeGuard[Instance]:
    return type(value) is Instance and value.class_name not in stdlib.SUPERCLASS


def elements_of(value: Value) -> Elements | None:
    """Of a List, Array, Set or Tuple whose length is known."""
    if type(value) is tuple:
        return value
    if type(value) is SequenceValue:
        return value.elements
    return None


def type_of(value: Value, depth: int = 0) -> Type | None:
    if type(value) is Unknown:
        return value.type
    if type(value) is ClassValue:
        return Type("class", value.name)
    name = class_of(value)
    if name == "Symbol":
        return Type("symbol", str(value))
    if name == "Boolean":
        return named("True" if value is TRUE else "False")
    if type(value) is Dict:
        return _dictionary_type(value, depth)
    elements = elements_of(value)
    if elements and name != "Tuple" and depth < 2:
        if element_type := common_type([type_of(element, depth + 1) for element in elements]):
            return named(name, element_type)
    return named(name)


def _dictionary_type(dictionary: Dict, depth: int) -> Type:
    bare = named("Dictionary")
    if dictionary.is_state or depth >= 2:
        return bare
    keys = [type_of(key, depth + 1) for key in dictionary.items]
    values = [type_of(value, depth + 1) for value in dictionary.items.values()]
    if dictionary.rest:
        kind = dictionary.rest.type
        if kind is None or kind.kind != "name" or len(kind.arguments) != 2:
            return bare
        keys.append(kind.arguments[0])
        values.append(kind.arguments[1])
    key_type, value_type = common_type(keys), common_type(values)
    return named("Dictionary", key_type, value_type) if key_type and value_type else bare


def common_type(types: list[Type | None]) -> Type | None:
    known = [each for each in types if each]
    return union(known) if known and len(known) == len(types) else None


def sure_type(value: Value) -> Type | None:
    """Leaves out what is only assumed from a default."""
    return None if type(value) is Unknown and value.assumed else type_of(value)


def is_optional(value: Value) -> bool:
    return type(value) is Unknown and value.optional
