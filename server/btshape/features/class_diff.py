"""What a change does to one class, as plain data."""

from enum import StrEnum
from typing import NamedTuple

from btshape.analysis.field_changes import FieldChanges, without_hooks
from btshape.analysis.judgements import WORST_FIRST, Judgement, judged
from btshape.features.homes import Home
from btshape.shapes.difference import Difference
from btshape.shapes.model import Field, Shape


class HookState(StrEnum):
    NEW = "new"
    CHANGED = "changed"
    NOT_COMPARED = "not compared"
    REMOVED = "removed"


class HookDiff(NamedTuple):
    step: int
    state: HookState
    doc: str = ""
    detail: str = ""


class ClassDiff(NamedTuple):
    name: str
    path: str | None  # None for a class that only a release has
    from_version: int | None  # None for a new class
    to_version: int | None  # None for a removed one
    changes: FieldChanges
    upgrade: Judgement
    rollback: Judgement
    hooks: tuple[HookDiff, ...] = ()
    new_defaults: tuple[tuple[Field, Field], ...] = ()
    homes: tuple[Home, ...] = ()
    home_notes: tuple[str, ...] = ()
    wrappers: tuple[str, ...] = ()  # the Values whose envelopes have one of this class inside

    @property
    def rise(self) -> int:
        return self.to_version - self.from_version if self.to_version and self.from_version else 0

    @property
    def harm(self) -> tuple[int, int, bool, bool]:
        """The lower, the more harmful."""
        states = (self.upgrade.state, self.rollback.state)
        upgrade, rollback = map(WORST_FIRST.index, states)
        return upgrade, rollback, not self.changes.lost, self.from_version is None


def new_class(shape: Shape, path: str | None) -> ClassDiff:
    nothing = Shape(shape.name, None, {})
    changes = without_hooks(nothing, shape, Difference([*shape.fields.values()], [], []))
    upgrade = judged((), (), ["The old side has no data of it."])
    rollback = judged((), (), ["Old code lacks the class, and can use none of its data."])
    return ClassDiff(shape.name, path, None, shape.version, changes, upgrade, rollback)


def removed_class(shape: Shape, path: str | None, warnings: list[str]) -> ClassDiff:
    nothing = Shape(shape.name, None, {})
    changes = without_hooks(shape, nothing, Difference([], [*shape.fields.values()], []))
    doubts = (
        [] if warnings else ["No hook runs for a class that is gone, so any data of it is lost."]
    )
    rollback = judged((), (), ["The class comes back, for whatever data of it is left."])
    return ClassDiff(
        shape.name, path, shape.version, None, changes, judged(warnings, doubts), rollback
    )


def has_other_ancestors(changes: FieldChanges) -> bool:
    """It matters for a Value, which fields hold by the names of its ancestors."""
    old, new = changes.old, changes.new
    are_known = old.ancestors and new.ancestors
    return bool(are_known and (old.is_value or new.is_value) and old.ancestors != new.ancestors)


def redeclared(changes: FieldChanges) -> list[tuple[Field, Field]]:
    """The kept fields that have moved to another class of the hierarchy, or in or out of `late`."""
    pairs = kept_fields(changes)
    return [(old, new) for old, new in pairs if (old.owner, old.late) != (new.owner, new.late)]


def kept_fields(changes: FieldChanges) -> list[tuple[Field, Field]]:
    old, new = changes.old.fields, changes.new.fields
    pairs = ((old[name], field) for name, field in new.items() if name in old)
    return [(old, new) for old, new in pairs if old.owner and new.owner and old.known and new.known]
