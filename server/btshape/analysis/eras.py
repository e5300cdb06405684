"""What a class's fields held in an earlier state of the project, and in which shapes."""

from collections.abc import Callable, Iterable
from typing import Protocol

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.project import ProjectAnalysis
from btshape.analysis.value_changes import newest_locked, value_change
from btshape.chains.pasts import OldValue, Past, ValueChange
from btshape.history.records import Origin
from btshape.history.snapshot import Snapshot
from btshape.inference.flow import held_in
from btshape.inference.holders import values_held_by, values_in, values_it_may_be
from btshape.inference.kinds import (
    NIL,
    NOTHING,
    Form,
    Kind,
    Kinds,
    classes_in,
    instance_of,
    is_vague,
    join,
    no_surer_than,
    of_meaning,
    refined,
    replacing_classes,
)
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Field, Shape


class Era(Protocol):
    """It is asked about today's classes, and answers in them."""

    def shape(self, found: Class) -> Shape | None:
        """None for a class that did not exist."""

    def held_in(self, owner: Class, field: Field) -> Kinds: ...


class CommitEra:
    """Without `infers`, only annotations say what a field held."""

    def __init__(self, snapshot: Snapshot, now: Classes, infers: bool = True) -> None:
        self._then = snapshot.classes
        self._now = now
        self._infers = infers

    def shape(self, found: Class) -> Shape | None:
        then = self._then.same_as(found)
        return self._then.shape(then) if then else None

    def held_in(self, owner: Class, field: Field) -> Kinds:
        then = self._then.same_as(owner)
        if then is None or not self._infers:
            return of_meaning(self._now, field.meaning, owner.path)
        kinds = held_in(self._then, then, field.name)
        return replacing_classes(kinds, self._now.same_as)


class RecordedEra:
    """Of records that keep no methods, so today's say what a vague field held."""

    def __init__(self, now: Classes, shape: Callable[[Class], Shape | None]) -> None:
        self._now = now
        self._shape = shape

    def shape(self, found: Class) -> Shape | None:
        return self._shape(found)

    def held_in(self, owner: Class, field: Field) -> Kinds:
        annotated = of_meaning(self._now, field.meaning, owner.path)
        if not is_vague(annotated):
            return annotated
        return refined(annotated, held_in(self._now, owner, field.name))


def with_one_shape(now: Classes, value: Class, shape: Shape) -> Era:
    """Every other class is as it is today."""
    return RecordedEra(now, lambda found: shape if found is value else now.shape(found))


def eras_of(analysis: ClassAnalysis, origin: Origin) -> list[Era]:
    """The states of the project that records of that origin were taken from."""
    baseline = analysis.baseline
    project = analysis.project

    def recorded(found: Class) -> Shape | None:
        other = project.of(found)
        record = (
            newest_locked(other) if origin is Origin.LOCK else other.baseline.base_record(found)
        )
        if record is None and other.baseline.package != baseline.package:
            return other.shape  # a dependency need not keep such records
        return record.shape if record else None

    if origin in (Origin.LOCK, Origin.RELEASE):
        return [RecordedEra(project.classes, recorded)]
    snapshots = [baseline.base] if origin is Origin.BASE else []
    if origin is Origin.MERGING and baseline.git:
        snapshots = [*baseline.git.merging]
    return [CommitEra(each, project.classes) for each in snapshots if each]


def contents_of(classes: Classes, era: Era, owner: Class, shape: Shape) -> dict[str, Kinds]:
    """Of the fields that held Values."""
    contents = {}
    for name, field in shape.fields.items():
        kinds = concrete(classes, era, era.held_in(owner, field))
        if any(values_it_may_be(classes, each) for each in classes_in(kinds)):
            starts_as_nil = field.default == "nil" or (field.default is None and not shape.typed)
            contents[name] = join(kinds, NIL) if starts_as_nil else kinds
    return contents


def to_rebuild(classes: Classes, owner: Class, field: Field, contents: Kinds) -> Kinds:
    """Code that is out of sight may have put anything into a vague field, so a fix must test."""
    kinds = no_surer_than(of_meaning(classes, field.meaning, owner.path), contents)
    return join(kinds, tuple(kind for kind in contents if kind in NIL))


def concrete(classes: Classes, era: Era, kinds: Kinds) -> Kinds:
    """With each Value class replaced by those of its family that had instances then."""

    def unplaced(kind: Kind, generic: Class) -> Kinds:
        """A `Box(Item)` holds Items, although nothing may show in which field."""
        given = join(NOTHING, *kind.arguments)
        if not given or set(values_held_by(classes, generic)).issuperset(values_in(classes, given)):
            return NOTHING
        return (Kind(Form.INSTANCE, kind.name, None, (concrete(classes, era, given),)),)

    def of_one(kind: Kind) -> Kinds:
        if kind.found and kind.form is Form.INSTANCE:
            family = values_it_may_be(classes, kind.found)
            existing = (each for each in family if (it := era.shape(each)) and it.has_instances)
            if not family:
                return instance_of(kind.found)
            return join(NOTHING, *map(instance_of, existing), unplaced(kind, kind.found))
        arguments = tuple(concrete(classes, era, each) for each in kind.arguments)
        entries = tuple((key, concrete(classes, era, each)) for key, each in kind.entries)
        return (kind._replace(arguments=arguments, entries=entries),)

    return join(NOTHING, *map(of_one, kinds))


def past_of(project: ProjectAnalysis, era: Era, roots: Iterable[Kinds]) -> Past:
    """Every Value that the roots lead to. They must be concrete."""
    unchanged = old_values(project.classes, era, roots)
    return {
        found: old._replace(change=value_change(project.of(found), old.shape))
        for found, old in unchanged.items()
    }


def old_values(classes: Classes, era: Era, roots: Iterable[Kinds]) -> dict[Class, OldValue]:
    """As `past_of`, without asking how they have changed."""
    values: dict[Class, OldValue] = {}
    pending = [found for kinds in roots for found in classes_in(kinds)]
    for found in pending:
        shape = era.shape(found) if values_it_may_be(classes, found) else None
        if found in values or shape is None:
            continue
        contents = contents_of(classes, era, found, shape)
        values[found] = OldValue(shape, contents, ValueChange())
        pending += [each for kinds in contents.values() for each in classes_in(kinds)]
    return values
