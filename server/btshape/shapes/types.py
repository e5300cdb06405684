"""Types compared by meaning. Aliases must be expanded first."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from btshape.shapes import stdlib
from btshape.syntax.members import parse_expression
from btshape.syntax.nodes import Compound, Literal, Name, ParseError, Type, ungrouped

Lineage = Callable[[str], Sequence[str]]


def named(name: str, *arguments: Type) -> Type:
    return Type("name", name, arguments)


NIL = named("Nil")
_ANYTHING = frozenset({"Object", "ProtoObject", "Dynamic"})
_CLASS_OF_KIND = {"symbol": "Symbol", "shape": "Dictionary", "class": "Class"}
_LITERAL_NAMES = {"nil": "Nil", "true": "Boolean", "false": "Boolean"}
_COMPOUNDS = {"list": "List", "array": "Array", "map": "Dictionary", "interpolation": "String"}
_PARTS = {"Boolean": ("True", "False"), "Number": ("Integer", "Float")}


def members(annotation: Type) -> tuple[Type, ...]:
    return annotation.arguments if annotation.kind == "union" else (annotation,)


def union(types: Sequence[Type]) -> Type:
    distinct = tuple(dict.fromkeys(member for each in types for member in members(each)))
    return distinct[0] if len(distinct) == 1 else Type("union", "", distinct)


def names_in(annotation: Type) -> Iterator[str]:
    if annotation.kind == "name":
        yield annotation.name
    for argument in annotation.arguments:
        yield from names_in(argument)


def symbols_in(annotation: Type | None) -> list[str]:
    """The Symbols that a type names, its elements' included."""
    if annotation is None or annotation.kind not in ("symbol", "name", "union"):
        return []
    if annotation.kind == "symbol":
        return [annotation.name]
    if not annotation.arguments:
        return []
    return [*dict.fromkeys(name for each in annotation.arguments for name in symbols_in(each))]


def own_names(annotation: Type) -> Iterator[str]:
    """The names in a type that are not classes of the standard library."""
    return (name for name in names_in(annotation) if name not in stdlib.SUPERCLASS)


def class_name(annotation: Type) -> str | None:
    """The class that every value of the type is an instance of, where one is evident."""
    if annotation.kind == "name":
        return None if says_nothing(annotation) else annotation.name
    return _CLASS_OF_KIND.get(annotation.kind)


def says_nothing(annotation: Type | None) -> bool:
    """True for no annotation, `Object`, `Dynamic` and type parameters."""
    if annotation is None:
        return True
    if annotation.kind == "union":
        return any(map(says_nothing, annotation.arguments))
    return annotation.kind == "name" and (annotation.name in _ANYTHING or len(annotation.name) == 1)


def admits(wide: Type | None, narrow: Type, lineage: Lineage) -> bool:
    """Whether every value of `narrow` fits `wide`. Absent type arguments fit any."""
    if wide is None or wide == narrow or says_nothing(wide):
        return True
    if narrow.kind == "union":
        return all(admits(wide, member, lineage) for member in narrow.arguments)
    if wide.kind == "union":
        return _union_admits(wide, narrow, lineage)
    if wide.kind == "intersection":
        return all(admits(part, narrow, lineage) for part in wide.arguments)
    if wide.kind == "difference":
        return _difference_admits(wide, narrow, lineage)
    if narrow.kind == "intersection":
        return any(admits(wide, part, lineage) for part in narrow.arguments)
    if narrow.kind == "difference":
        return admits(wide, narrow.arguments[0], lineage)
    return _simple_admits(wide, narrow, lineage)


def _union_admits(wide: Type, narrow: Type, lineage: Lineage) -> bool:
    if any(admits(member, narrow, lineage) for member in wide.arguments):
        return True
    if not _is_split(narrow):
        return False
    return all(admits(wide, named(part), lineage) for part in _PARTS[narrow.name])


def _simple_admits(wide: Type, narrow: Type, lineage: Lineage) -> bool:
    """Neither type is a union, an intersection or a difference."""
    if wide.kind == "class":
        return narrow.kind == "class" and wide.name in lineage(narrow.name)
    if wide.kind == "shape":
        return _shape_admits(wide, narrow, lineage)
    if wide.kind == "symbol":
        return False
    if narrow.name in ("Dynamic", "Never"):
        return True
    name = _CLASS_OF_KIND.get(narrow.kind, narrow.name)
    if wide.name not in lineage(name):
        return False
    if narrow.kind != "name" or len(wide.arguments) != len(narrow.arguments):
        return True
    pairs = zip(wide.arguments, narrow.arguments, strict=True)
    return all(admits(outer, inner, lineage) or len(inner.name) == 1 for outer, inner in pairs)


def specifies(new: Type, old: Type, lineage: Lineage) -> bool:
    """Whether `new` admits `old` but for naming what `Object` or `Class` left open."""

    def is_covered(member: Type) -> bool:
        if member.kind == "name" and member.name in _ANYTHING:
            return True
        return admits(new, member, lineage) or any(fills_in(each, member) for each in members(new))

    def fills_in(specific: Type, vague: Type) -> bool:
        if vague == named("Class"):
            return specific.kind == "class"
        is_same_class = specific.kind == vague.kind == "name" and specific.name == vague.name
        if not is_same_class or len(specific.arguments) != len(vague.arguments):
            return False
        pairs = zip(specific.arguments, vague.arguments, strict=True)
        return all(specifies(inner, outer, lineage) for inner, outer in pairs)

    return all(map(is_covered, members(old)))


def without_nil(annotation: Type) -> Type:
    """`Nil` alone stays as it is."""
    return union([member for member in members(annotation) if member != NIL] or [annotation])


def overlaps(one: Type, other: Type, lineage: Lineage) -> bool:
    """Whether some value may be of both types."""
    return any(
        admits(a, b, lineage) or admits(b, a, lineage)
        for a in map(_upper_bound, members(one))
        for b in map(_upper_bound, members(other))
    )


def _upper_bound(annotation: Type) -> Type:
    return annotation.arguments[0] if annotation.kind == "difference" else annotation


def _difference_admits(wide: Type, narrow: Type, lineage: Lineage) -> bool:
    base, *excluded = wide.arguments
    absent = narrow.arguments[1:] if narrow.kind == "difference" else ()
    return admits(base, narrow, lineage) and all(
        any(admits(gone, member, lineage) for gone in absent)
        or not overlaps(member, narrow, lineage)
        for part in excluded
        for member in members(part)
    )


def _shape_admits(wide: Type, narrow: Type, lineage: Lineage) -> bool:
    if narrow.kind != "shape":
        return narrow.name == "Dictionary"
    offered = {entry.name.lstrip("?"): entry for entry in narrow.arguments}
    wanted = {entry.name.lstrip("?"): entry for entry in wide.arguments}
    for key, entry in wanted.items():
        found = offered.get(key)
        required = entry.name[0] == "#"
        if required and (found is None or found.name[0] == "?"):
            return False
        if (
            found
            and entry.arguments
            and not admits(entry.arguments[0], found.arguments[0], lineage)
        ):
            return False
    return "..." in wanted or offered.keys() <= wanted.keys()


@lru_cache(maxsize=4096)
def literal_type(default: str | None) -> Type | None:
    """The type of a default that is a literal."""
    try:
        node = ungrouped(parse_expression(default or ""))
    except ParseError:
        return None
    match node:
        case Literal(kind="symbol"):
            return Type("symbol", str(node.value))
        case Literal():
            return named(node.kind.capitalize())
        case Name() if node.name in _LITERAL_NAMES:
            return named(_LITERAL_NAMES[node.name])
        case Compound() if node.kind in _COMPOUNDS:
            return named(_COMPOUNDS[node.kind])
    return None


def cases(annotation: Type) -> list[Type]:
    """The members of a union, with Boolean and Number split into their two classes."""
    found: list[Type] = []
    for member in members(annotation):
        if _is_split(member):
            found += map(named, _PARTS[member.name])
        else:
            found.append(member)
    return found


def _is_split(annotation: Type) -> bool:
    return annotation.kind == "name" and annotation.name in _PARTS
