"""The Values inside some data, as they were when it was written, and what becomes of them."""

from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import NamedTuple

from btshape.inference.kinds import Kinds, classes_in, everything_in
from btshape.shapes.classes import Class
from btshape.shapes.model import Shape


class ValueChange(NamedTuple):
    """What an old instance lacks to be a current one. Accepted changes are left out."""

    added: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    retyped: tuple[str, ...] = ()
    converted: tuple[str, ...] = ()  # of the same name and type, and rewritten by a hook
    kept: tuple[str, ...] = ()  # for an instance that is current already: these must not change
    is_gone: bool = False  # its class is
    # The current fields that each old one's value belongs in.
    destinations: Mapping[str, frozenset[str]] = {}

    @property
    def names(self) -> list[str]:
        return [*self.dropped, *self.retyped, *self.converted, *self.added]

    @property
    def may_make_two_equal(self) -> bool:
        loses = any(not self.destinations.get(name) for name in self.dropped)
        return loses or bool(self.retyped or self.converted)


class OldValue(NamedTuple):
    shape: Shape
    contents: Mapping[str, Kinds]  # of the fields that hold Values
    change: ValueChange


Past = Mapping[Class, OldValue]  # by today's class


def changed_in(past: Past) -> list[Class]:
    return [found for found, old in past.items() if old.change.names]


def distances(past: Past, targets: Iterable[Class]) -> dict[Class, int]:
    """For each Value that is or holds one of the targets, through how many fields at least."""
    found = dict.fromkeys(targets, 0)
    pending = [*found]
    for inner in pending:
        for outer, old in past.items():
            if outer not in found and any(inner in classes_in(k) for k in old.contents.values()):
                found[outer] = found[inner] + 1
                pending.append(outer)
    return found


def route(past: Past, kinds: Kinds, target: Class) -> list[Class] | None:
    """The Values that lie between, outermost first. None if it does not hold the target."""
    distance = distances(past, [target])
    between: list[Class] = []
    inside = [each for each in classes_in(kinds) if each in distance]
    while inside and (nearest := min(inside, key=distance.__getitem__)) is not target:
        between.append(nearest)
        held = (each for kinds in past[nearest].contents.values() for each in classes_in(kinds))
        inside = [each for each in held if each in distance]
    return between if inside else None


def may_merge_keys(past: Past, kinds: Kinds) -> bool:
    """Whether rebuilding may make one of two keys of a Dictionary, which then loses an entry."""
    at_risk = distances(past, [it for it, old in past.items() if old.change.may_make_two_equal])
    held = (each for old in past.values() for each in old.contents.values())
    everything = (kind for each in (kinds, *held) for kind in everything_in(each))
    keys = (it.arguments[0] for it in everything if it.name == "Dictionary" and it.arguments)
    return any(found in at_risk for each in keys for found in classes_in(each))


class Trouble(Enum):
    STALE = auto()  # it keeps its old shape
    MISFIT = auto()  # it has the new keys, with values of the wrong type
    LOST = auto()  # it is rebuilt without some of its data
    SKIPPED = auto()  # it is rebuilt without a step of its own chain
    RAISES = auto()
    DAMAGED = auto()  # a current one does not come out as it went in
    NOT_FOLLOWED = auto()


class Harm(NamedTuple):
    trouble: Trouble
    value: Class
    root: str  # the holder's field that it sits in; empty for what a reader gets
    fields: tuple[str, ...]  # the Value's own
    reason: str = ""


class Rebuilding(NamedTuple):
    """What some code makes of old Values."""

    harms: list[Harm]
    gap: str | None = None  # what was not checked, although they may have been seen rebuilt
