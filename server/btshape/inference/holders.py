"""Finds the fields that can hold a Value, from that Value outwards."""

from collections.abc import Iterator
from functools import partial

from btshape.inference import program
from btshape.inference.bodies import Body, Site
from btshape.inference.flow import held_in, outflow, spread
from btshape.inference.kinds import Kinds, classes_in, is_vague
from btshape.inference.program import FieldOf
from btshape.shapes.classes import Class, Classes
from btshape.shapes.types import names_in
from btshape.tracking.answers import tracked


@tracked
def values_it_may_be(classes: Classes, found: Class) -> list[Class]:
    """The concrete Value classes that stand behind an annotation of this one."""
    if not program.is_value(classes, found):
        return []
    members = (found, *program.subclasses(classes, found))
    return [each for each in members if classes.shape(each).has_instances]


def values_in(classes: Classes, kinds: Kinds) -> list[Class]:
    """Not those that only the fields of these hold."""
    values = (each for found in classes_in(kinds) for each in values_it_may_be(classes, found))
    return [*dict.fromkeys(values)]


@tracked
def values_held_by(classes: Classes, owner: Class) -> list[Class]:
    """In its own fields, directly or in collections."""
    contents = (held_in(classes, owner, name) for name in classes.shape(owner).fields)
    return [*dict.fromkeys(each for kinds in contents for each in values_in(classes, kinds))]


def _is_carried(classes: Classes, value: Class, kinds: Kinds) -> bool:
    return not set(classes.ancestry(value)).isdisjoint(classes_in(kinds))


@tracked
def _reached_by(classes: Classes, value: Class) -> list[Body | FieldOf]:
    return spread(classes, _mentions(classes, value), partial(_is_carried, classes, value))


@tracked
def fields_holding(classes: Classes, value: Class) -> list[FieldOf]:
    """Directly or in collections. An inherited field counts for each class that has it."""
    holding: dict[FieldOf, None] = {}
    for place in _reached_by(classes, value):
        if isinstance(place, FieldOf):
            for owner in (place.owner, *program.subclasses(classes, place.owner)):
                if _is_carried(classes, value, held_in(classes, owner, place.name)):
                    holding[FieldOf(owner, place.name)] = None
    return [*holding]


@tracked
def strays(classes: Classes, value: Class) -> list[Site]:
    """The calls that give it to an unknown receiver, which may be one that keeps it untyped."""
    bodies = (place for place in _reached_by(classes, value) if isinstance(place, Body))
    return [
        Site(body, send)
        for body in bodies
        for send, kinds in outflow(classes, body).astray
        if _is_carried(classes, value, kinds) and _may_be_kept(classes, send.selector)
    ]


@tracked
def _may_be_kept(classes: Classes, selector: str) -> bool:
    """Whether some method of that name puts something into a vague field."""
    paths = classes.tree.naming(program.first_word(selector))
    declared = (
        found
        for path in paths[: program.MOST_FILES_FOR_A_WORD]
        for found in classes.declared_in(path)
    )
    methods = filter(
        None, (program.own_method(classes, each, selector, False) for each in declared)
    )
    return any(isinstance(to, FieldOf) for it in methods for to, _ in outflow(classes, it).handed)


def _mentions(classes: Classes, value: Class) -> Iterator[Body | FieldOf]:
    """What names the class, an ancestor or an alias of either, or is its own code."""
    names = [each.name for each in classes.ancestry(value)]
    for name in names:
        for path in classes.tree.naming(name):
            names += [each for each in _aliases_naming(classes, path, name) if each not in names]
            if program.is_test_file(classes, path) and not program.is_test_file(
                classes, value.path
            ):
                continue
            yield from program.bodies_naming(classes, path, name)
            yield from _fields_naming(classes, path, name)
    for holder in classes.ancestry(value):
        yield from program.bodies_naming(classes, holder.path, "self")


@tracked
def _aliases_naming(classes: Classes, path: str, name: str) -> list[str]:
    source = classes.tree.source(path)
    aliases = source.outline.aliases if source and source.headers.aliases else {}
    return [alias for alias, each in aliases.items() if name in names_in(each.type)]


@tracked
def _fields_naming(classes: Classes, path: str, name: str) -> list[FieldOf]:
    """In their annotation, or with a default that may make one."""
    fields = []
    for found in classes.declared_in(path):
        for field in found.own_shape.fields:
            declared = program.declared_field(classes, found, field.name)
            is_made = declared and is_vague(declared.kinds) and name in (field.default or "")
            if is_made or (field.type and name in names_in(field.type)):
                fields.append(FieldOf(found, field.name))
    return fields
