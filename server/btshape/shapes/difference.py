"""What changed between two shapes, leaving out whatever is not certain."""

from typing import NamedTuple

from btshape.shapes.model import Field, Shape
from btshape.shapes.types import (
    NIL,
    Lineage,
    admits,
    literal_type,
    overlaps,
    says_nothing,
    specifies,
)
from btshape.syntax.nodes import Type


class Retype(NamedTuple):
    old: Field
    new: Field
    compatible: bool
    is_never_nil: bool = False  # compatible only because no instance holds the `nil`

    def __str__(self) -> str:
        before, after = self.old.type, self.new.type
        if before == after:
            before, after = self.old.meaning, self.new.meaning
        if before is None and not self.compatible:
            return f"from untyped (default `{self.old.default}`) to `{after}`"
        old_type = f"`{before}`" if before else "untyped"
        new_type = f"`{after}`" if after else "untyped"
        return f"from {old_type} to {new_type}"


class Difference(NamedTuple):
    added: list[Field]
    dropped: list[Field]
    retyped: list[Retype]

    @property
    def misfits(self) -> list[Retype]:
        return [change for change in self.retyped if not change.compatible]

    @property
    def harmed_names(self) -> list[str]:
        return [field.name for field in self.dropped] + [each.new.name for each in self.misfits]

    @staticmethod
    def combined(differences: list["Difference"]) -> "Difference":
        """Each field once: as the first of them had it, and with its worst change of type."""
        added = {field.name: field for each in differences for field in each.added}
        dropped: dict[str, Field] = {}
        retyped: dict[str, Retype] = {}
        for each in differences:
            for field in each.dropped:
                dropped.setdefault(field.name, field)
            for change in each.retyped:
                known = retyped.get(change.new.name)
                if known is None or (known.compatible and not change.compatible):
                    retyped[change.new.name] = change
        return Difference([*added.values()], [*dropped.values()], [*retyped.values()])


def compare(old: Shape, new: Shape, lineage: Lineage) -> Difference:
    if old.fields == new.fields:
        return Difference([], [], [])
    before = {name: field for name, field in old.fields.items() if not field.dropped}
    after = {name: field for name, field in new.fields.items() if not field.dropped}
    # An ancestor that was out of sight all along cannot explain a change.
    same_blind_spot = old.missing_ancestor == new.missing_ancestor
    added = [
        field
        for name, field in after.items()
        if name not in before and field.known and _sees_absence(old, name, same_blind_spot)
    ]
    # A new declaration that does not parse may be a half-typed one of the old.
    half_typed = any(not field.known and name not in before for name, field in after.items())
    dropped = [
        field
        for name, field in before.items()
        if name not in after
        and field.known
        and not half_typed
        and _sees_absence(new, name, same_blind_spot)
    ]
    retyped = [
        Retype(field, now, fits(field, now, lineage))
        for name, field in before.items()
        if (now := after.get(name))
        and (field.type != now.type or field.meaning != now.meaning)
        and field.known
        and now.known
    ]
    return Difference(added, dropped, retyped)


def _sees_absence(shape: Shape, name: str, same_blind_spot: bool) -> bool:
    sees_ancestors = same_blind_spot or not shape.missing_ancestor
    return shape.legible and sees_ancestors and name not in shape.unsure_names


def fits(old: Field, new: Field, lineage: Lineage) -> bool:
    """Whether the new annotation admits what was stored under the old one."""
    if new.meaning is None:
        return True
    if old.meaning is None or old.meaning.name == "Dynamic":
        return _may_admit_default(new.meaning, old, lineage)
    if says_nothing(new.meaning) or admits(new.meaning, old.meaning, lineage):
        return True
    return is_made_specific(old, new, lineage)


def is_made_specific(old: Field, new: Field, lineage: Lineage) -> bool:
    """`Object` and `Class` are judged like no annotation: by the default alone."""
    if old.meaning is None or new.meaning is None or admits(new.meaning, old.meaning, lineage):
        return False
    starts_as_class = old.default and old.default.isidentifier() and old.default[0].isupper()
    if starts_as_class and not admits(new.meaning, Type("class", old.default or ""), lineage):
        return False
    is_filled_in = specifies(new.meaning, old.meaning, lineage)
    return is_filled_in and _may_admit_default(new.meaning, old, lineage)


def _may_admit_default(wanted: Type, old: Field, lineage: Lineage) -> bool:
    evidence = literal_type(old.default)
    return evidence is None or evidence == NIL or overlaps(wanted, evidence, lineage)
