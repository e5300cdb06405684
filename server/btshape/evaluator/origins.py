"""Which value an unknown one is, and what it was computed from."""

from __future__ import annotations

from collections.abc import Hashable
from enum import Enum, StrEnum, auto
from typing import NamedTuple, TypeAlias


class IdentityKind(StrEnum):
    """Each comment says what the key of such an identity is."""

    STORED = auto()  # the field's name
    UNRECORDED = auto()  # nothing: it stands for all the fields that no record names
    ENTRY = auto()  # a name for one entry of a Dictionary whose keys are not known
    COMPUTED = auto()  # a hash of the operation and its inputs
    SUMMARY = auto()  # a hash of the loop, for whatever its rounds may leave in a variable
    KEY = auto()  # a known key, to say that a Dictionary has it
    UNDECODED = auto()  # the content of a stored term that a hook cannot look into


class Identity(NamedTuple):
    """Unknowns with equal identities stand for the same value."""

    kind: IdentityKind
    key: Hashable = None


class OutOfSight(Enum):
    CODE = auto()


# What conditions can depend on. All code that cannot be followed counts as one source.
Source: TypeAlias = str | OutOfSight


class Origins(NamedTuple):
    # The stored fields behind a value. An entry of an unknown Dictionary counts as a field.
    fields: frozenset[str] = frozenset()
    is_entangled: bool = False  # conditions on it may depend on anything
    is_opaque: bool = False  # it comes out of code that cannot be followed

    @property
    def sources(self) -> frozenset[Source]:
        if self.is_opaque:
            return self.fields | {OutOfSight.CODE}
        return self.fields

    def entangled(self) -> Origins:
        return Origins(self.fields, True, self.is_opaque)

    def overlaps(self, other: Origins) -> bool:
        return (
            not self.fields.isdisjoint(other.fields)
            or (self.is_entangled and other.is_entangled)
            or (self.is_opaque and other.is_opaque)
        )

    def union(self, other: Origins) -> Origins:
        if self is NO_ORIGINS:
            return other
        return Origins(
            self.fields | other.fields,
            self.is_entangled or other.is_entangled,
            self.is_opaque or other.is_opaque,
        )

    def intersection(self, other: Origins) -> Origins:
        if self is other:
            return self
        return Origins(
            self.fields & other.fields,
            self.is_entangled and other.is_entangled,
            self.is_opaque and other.is_opaque,
        )


NO_ORIGINS = Origins()


def from_field(name: str) -> Origins:
    return Origins(frozenset({name}))
