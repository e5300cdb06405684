"""What a value may be: a few alternatives, of which one may be that nothing is known."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

from btshape.inference.bodies import Site
from btshape.shapes import stdlib
from btshape.shapes.classes import Class, Classes
from btshape.shapes.types import members, says_nothing
from btshape.syntax.nodes import Type

_DEEPEST = 6


class Form(Enum):
    INSTANCE = auto()
    CLASS = auto()  # the class itself
    BLOCK = auto()
    READ = auto()  # deserialised data, or a part of it
    UNKNOWN = auto()


class Kind(NamedTuple):
    form: Form
    name: str = ""
    found: Class | None = None  # None for a class of the standard library
    arguments: tuple[Kinds, ...] = ()  # a Dictionary's keys and values, a List's elements
    # What a Dictionary has under each key, spelt as source, or a Tuple at each position, if known.
    entries: tuple[tuple[str, Kinds], ...] = ()
    # A block's own place. For data that was read, where it comes into the method at hand.
    site: Site | None = None
    origin: Site | None = None  # the call that deserialised it


Kinds: TypeAlias = tuple[Kind, ...]

NOTHING: Kinds = ()  # of what never answers, and of an empty collection's elements
UNKNOWN: Kinds = (Kind(Form.UNKNOWN),)
# The classes that hold values, and whose type parameters the standard library leaves out.
_UNDECLARED_PARAMETERS = {"Queue": ("E",), "Tuple": ("E",)}


def type_parameters(name: str) -> tuple[str, ...]:
    standard = stdlib.CLASSES.get(name)
    return _UNDECLARED_PARAMETERS.get(name) or (standard.type_parameters if standard else ())


def standard(name: str, *arguments: Kinds) -> Kinds:
    return (Kind(Form.INSTANCE, name, None, tuple(_cut(each, _DEEPEST) for each in arguments)),)


def with_entries(name: str, keys: Kinds, entries: Iterable[tuple[str, Kinds]]) -> Kinds:
    """A Dictionary or a Tuple of which every entry is known."""
    known = tuple((key, _cut(kinds, _DEEPEST)) for key, kinds in entries)
    values = join(*(kinds for _, kinds in known))
    arguments = (values,) if name == "Tuple" else (keys, values)
    return (Kind(Form.INSTANCE, name, None, arguments, known),)


def instance_of(found: Class) -> Kinds:
    return (Kind(Form.INSTANCE, found.name, found),)


NIL = standard("Nil")


def _cut(kinds: Kinds, depth: int) -> Kinds:
    """A collection that is put into itself in a loop must not grow for ever."""
    if not any(kind.arguments for kind in kinds):
        return kinds
    if depth == 0:
        return UNKNOWN
    return tuple(
        kind._replace(
            arguments=tuple(_cut(each, depth - 1) for each in kind.arguments),
            entries=tuple((key, _cut(each, depth - 1)) for key, each in kind.entries),
        )
        for kind in kinds
    )


def join(*all_kinds: Kinds) -> Kinds:
    """Any of them. Two Lists become one List of either's elements."""
    if len(all_kinds) == 1:
        return all_kinds[0]
    joined: dict[object, Kind] = {}
    for kinds in all_kinds:
        for kind in kinds:
            key = (kind.form, kind.name, kind.found, kind.site, kind.origin)
            joined[key] = _merged(joined[key], kind) if key in joined else kind
    return tuple(joined.values())


def _merged(one: Kind, other: Kind) -> Kind:
    if one == other or len(one.arguments) != len(other.arguments):
        return one
    arguments = tuple(map(join, one.arguments, other.arguments))
    entries = {}
    if [key for key, _ in one.entries] == [key for key, _ in other.entries]:
        theirs = dict(other.entries)
        entries = {key: join(kinds, theirs[key]) for key, kinds in one.entries}
    return one._replace(arguments=arguments, entries=tuple(entries.items()))


def everything_in(kinds: Kinds) -> Iterator[Kind]:
    """The alternatives and what they hold as collections, but not what their fields hold."""
    for kind in kinds:
        yield kind
        for argument in kind.arguments:
            yield from everything_in(argument)


def classes_in(kinds: Kinds) -> list[Class]:
    """The project's classes of which it may be or hold an instance."""
    instances = (kind for kind in everything_in(kinds) if kind.form is Form.INSTANCE)
    return [*dict.fromkeys(kind.found for kind in instances if kind.found)]


def has_form(kinds: Kinds, form: Form) -> bool:
    return any(kind.form is form for kind in everything_in(kinds))


def without_nil(kinds: Kinds) -> Kinds:
    return tuple(kind for kind in kinds if kind not in NIL)


def sole_class(kinds: Kinds, form: Form) -> Class | None:
    """The project's class, if there is no other alternative but nil."""
    others = without_nil(kinds)
    return others[0].found if len(others) == 1 and others[0].form is form else None


def entering_at(site: Site, kinds: Kinds, when: Callable[[Site], bool] = bool) -> Kinds:
    """Notes that data which was read comes in here, if `when` is true of where it did before."""
    moved = (
        kind._replace(site=site) if kind.form is Form.READ and when(kind.site or site) else kind
        for kind in kinds
    )
    return tuple(dict.fromkeys(moved))


def replacing_classes(kinds: Kinds, counterpart: Callable[[Class], Class | None]) -> Kinds:
    """For another state of the project. What has no class there becomes unknown."""

    def replaced(kind: Kind) -> Kinds:
        found = counterpart(kind.found) if kind.found else None
        if kind.site or (kind.found and not found):
            return UNKNOWN
        arguments = tuple(replacing_classes(each, counterpart) for each in kind.arguments)
        entries = tuple((key, replacing_classes(each, counterpart)) for key, each in kind.entries)
        return (kind._replace(found=found, arguments=arguments, entries=entries),)

    return join(NOTHING, *map(replaced, kinds))


# ---- Annotations ----


def declared(classes: Classes, annotation: Type | None, near: str) -> Kinds:
    if annotation is None:
        return UNKNOWN
    return of_meaning(classes, classes.meaning(annotation, near), near)


def of_meaning(classes: Classes, meaning: Type | None, near: str) -> Kinds:
    """For a type whose aliases are expanded."""
    if meaning is None:
        return UNKNOWN
    return join(NOTHING, *(_of_member(classes, member, near) for member in members(meaning)))


def _of_member(classes: Classes, member: Type, near: str) -> Kinds:
    if member.kind == "symbol":
        return standard("Symbol")
    if member.kind in ("difference", "intersection"):
        return of_meaning(classes, member.arguments[0], near)
    if member.kind == "shape":
        typed = (entry for entry in member.arguments if entry.arguments)
        entries = ((e.name.lstrip("?"), of_meaning(classes, e.arguments[0], near)) for e in typed)
        return with_entries("Dictionary", standard("Symbol"), entries)
    if says_nothing(member) or member.name in ("Value", "Actor", "Class"):
        return UNKNOWN
    form = Form.CLASS if member.kind == "class" else Form.INSTANCE
    if found := classes.find(member.name, near):
        given = (of_meaning(classes, each, near) for each in member.arguments)
        named = (instance_of(each) for kinds in given for each in classes_in(kinds))
        held = join(NOTHING, *named)
        return (Kind(form, member.name, found, (held,) if held else ()),)
    if member.name not in stdlib.SUPERCLASS:
        return UNKNOWN
    if form is Form.CLASS:
        return (Kind(form, member.name),)
    arguments = [of_meaning(classes, each, near) for each in member.arguments]
    count = len(type_parameters(member.name))
    if member.name == "Tuple" and arguments:
        return with_entries("Tuple", NOTHING, ((str(at), it) for at, it in enumerate(arguments, 1)))
    return standard(member.name, *(arguments if len(arguments) == count else [UNKNOWN] * count))


def is_vague(kinds: Kinds) -> bool:
    """Whether an annotation leaves open what a value is, or holds."""
    return has_form(kinds, Form.UNKNOWN)


def needs_a_look(annotated: Kinds) -> bool:
    """Whether what is given tells more: even a typed Dictionary may be one that was read."""
    return is_vague(annotated) or any(kind.name == "Dictionary" for kind in annotated)


def refined(annotated: Kinds, inferred: Kinds) -> Kinds:
    """What is annotated, with each vague part filled in from what is really given."""
    parts = []
    for kind in annotated:
        if kind.form is Form.UNKNOWN:
            parts.append(inferred)
        elif kind.arguments and not kind.entries:
            parts.append(_refined_collection(kind, inferred))
        else:
            parts.append((kind,))
    return join(NOTHING, *parts)


def no_surer_than(annotated: Kinds, inferred: Kinds) -> Kinds:
    """Wherever only inference says what is there, it may also be something else."""
    return refined(annotated, _opened(inferred)) if is_vague(annotated) else inferred


def _opened(kinds: Kinds) -> Kinds:
    opened = (
        kind._replace(
            arguments=tuple(map(_opened, kind.arguments)),
            entries=tuple((key, _opened(each)) for key, each in kind.entries),
        )
        for kind in kinds
    )
    return join(tuple(opened), UNKNOWN)


def _refined_collection(annotated: Kind, inferred: Kinds) -> Kinds:
    parts = []
    for kind in inferred:
        names = {kind.name, annotated.name}
        is_alike = len(names) == 1 or "Collection" in names
        if kind.form is Form.READ and not classes_in((annotated,)):
            parts.append((kind,))
        elif is_alike and len(kind.arguments) == len(annotated.arguments):
            arguments = tuple(map(refined, annotated.arguments, kind.arguments))
            entries = kind.entries if arguments[-1] == kind.arguments[-1] else ()
            parts.append((annotated._replace(arguments=arguments, entries=entries),))
        elif kind not in NIL:
            parts.append((annotated,))
    return join(NOTHING, *parts)
