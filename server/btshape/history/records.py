"""A record is an earlier shape of a class, with the source that it comes from."""

from enum import Enum, auto
from typing import NamedTuple

from btshape.history.lock import extended
from btshape.shapes.model import Shape


class Origin(Enum):
    LOCK = auto()
    BASE = auto()
    RELEASE = auto()
    MERGING = auto()  # MERGE_HEAD
    LOG = auto()  # an earlier version in git
    FIRST_SIGHT = auto()  # in the editor, outside git
    SAVE = auto()


class Record(NamedTuple):
    version: int
    shape: Shape
    origin: Origin

    @property
    def is_from_editor(self) -> bool:
        return self.origin in (Origin.FIRST_SIGHT, Origin.SAVE)


class StartingShapes(NamedTuple):
    main: dict[int, Shape]  # one for each version
    others: list[Shape]  # what else those versions have been


def starting_shapes(records: list[Record], below: int) -> StartingShapes:
    """Where chains start. The editor's records count for a version that nothing else knows."""
    main: dict[int, Shape] = {}
    locked = set()
    further = []
    for record in records:
        version, shape, origin = record
        if version >= below:
            continue
        if origin is Origin.LOCK:
            locked.add(version)
        if version not in main:
            main[version] = shape
        elif not record.is_from_editor:
            further.append(shape)
            if version in locked and origin in (Origin.LOCK, Origin.BASE) and shape.complete:
                # Fields that came after the lock are ones that only some stored data has.
                joined = extended(main[version], shape).fields
                main[version] = main[version]._replace(fields=joined | main[version].fields)
    others: list[Shape] = []
    for shape in further:
        if not any(covers(each, shape) for each in (main[shape.version or 1], *others)):
            others.append(shape)
    return StartingShapes(main, others)


def covers(wide: Shape, narrow: Shape) -> bool:
    """Whether all data of the second shape is also data of the first."""
    if wide.version != narrow.version or (wide.complete and not narrow.complete):
        return False
    for name in wide.fields.keys() | narrow.fields.keys():
        outer = wide.fields.get(name)
        inner = narrow.fields.get(name)
        if outer is None or (inner is not None and inner.meaning != outer.meaning):
            return False
        if not outer.may_be_absent and (inner is None or inner.may_be_absent):
            return False
    return True
