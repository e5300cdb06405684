"""Shapes as plain data, whether they come from source, a lock or a release."""

from typing import NamedTuple

from btshape.syntax.nodes import Type


class Field(NamedTuple):
    name: str
    owner: str = ""
    type: Type | None = None  # as written
    meaning: Type | None = None  # with aliases expanded
    default: str | None = None
    late: bool = False
    known: bool = True  # False when the declaration does not parse
    joined: bool = False  # added after its version was locked, so stored data may lack it
    dropped: bool = False  # an accepted drop from a locked version; stored data may have it

    @property
    def may_be_absent(self) -> bool:
        return self.late or self.joined or self.dropped


class Shape(NamedTuple):
    """A class's flattened fields at one version."""

    name: str
    version: int | None
    fields: dict[str, Field]
    ancestors: tuple[str, ...] = ()  # nearest first
    typed: bool = False
    abstract: bool = False
    native: bool = False
    missing_ancestor: str | None = None
    # False when text that does not parse may hold any further field.
    legible: bool = True
    unsure_names: frozenset[str] = frozenset()

    @property
    def is_value(self) -> bool:
        return "Value" in self.ancestors

    @property
    def stores_state(self) -> bool:
        return not self.native and "TestCase" not in self.ancestors

    @property
    def has_instances(self) -> bool:
        """Whether there can be data that a change of shape harms."""
        return self.stores_state and not self.abstract

    @property
    def complete(self) -> bool:
        """Whether it surely has no other fields."""
        unsure = self.unsure_names - self.fields.keys()
        return self.legible and not self.missing_ancestor and not unsure

    @property
    def is_whole(self) -> bool:
        """Whether all that it was flattened from parses."""
        is_all_known = all(field.known for field in self.fields.values())
        return self.legible and is_all_known and self.unsure_names <= self.fields.keys()

    def surely_lacks(self, name: str) -> bool:
        certain = self.legible and not self.missing_ancestor and name not in self.unsure_names
        return certain and name not in self.fields


def is_same_shape(one: Shape, other: Shape) -> bool:
    """Unlike `==`, this minds the order of the fields."""
    return one == other and [*one.fields] == [*other.fields]
