"""Finds the fields that can hold a Value, from that Value outwards."""

from collections.abc import Iterator

from btshape.inference import program
from btshape.inference.bodies import Body
from btshape.inference.flow import held_in, spread
from btshape.inference.kinds import Kinds, classes_in, is_vague
from btshape.inference.program import FieldOf
from btshape.shapes.classes import Class, Classes
from btshape.shapes.types import own_names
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


@tracked
def fields_holding(classes: Classes, value: Class) -> list[FieldOf]:
    """Directly or in collections. An inherited field counts for each class that has it."""
    line = set(classes.ancestry(value))

    def is_carried(kinds: Kinds) -> bool:
        return not line.isdisjoint(classes_in(kinds))

    holding: dict[FieldOf, None] = {}
    for place in spread(classes, _mentions(classes, value), is_carried):
        if isinstance(place, FieldOf):
            for owner in (place.owner, *program.subclasses(classes, place.owner)):
                if is_carried(held_in(classes, owner, place.name)):
                    holding[FieldOf(owner, place.name)] = None
    return [*holding]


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
    return [alias for alias, each in aliases.items() if name in own_names(each.type)]


@tracked
def _fields_naming(classes: Classes, path: str, name: str) -> list[FieldOf]:
    """In their annotation, or with a default that may make one."""
    fields = []
    for found in classes.declared_in(path):
        for field in found.own_shape.fields:
            declared = program.declared_field(classes, found, field.name)
            is_made = declared and is_vague(declared.kinds) and name in (field.default or "")
            if is_made or (field.type and name in own_names(field.type)):
                fields.append(FieldOf(found, field.name))
    return fields
