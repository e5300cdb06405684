"""What one path has learnt about unknown values, and whether real data can take that path.

A field's presence, its type and its value can each be chosen freely. Choices about two different
values that come from one field cannot, so only those about the first, the field's subject, are
trusted. A path with any other choice is doubtful: it may be that no data takes it.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple, TypeVar

from btshape.evaluator.constraints import Constraint
from btshape.evaluator.origins import NO_ORIGINS, Identity, IdentityKind, Origins, Source
from btshape.evaluator.values import Dict, Elements, Unknown, Value
from btshape.syntax.nodes import Type

_K = TypeVar("_K")
_V = TypeVar("_V")


class Aspect(StrEnum):
    """What a choice about a stored field settles."""

    VALUE = auto()
    TYPE = auto()
    PRESENCE = auto()


class Decision(NamedTuple):
    option: int
    trusted: bool  # data can be found that gives this and all other trusted answers of the path


@dataclass(frozen=True, slots=True, eq=False)
class Example:
    """What an element of a collection may be, with what was learnt on the way to it."""

    value: Value
    facts: Facts
    drawn: frozenset[Identity]  # the elements of other collections that the facts are about


class Notes(NamedTuple):
    """What is known of a collection or of an element, beyond its type."""

    size: Unknown | None = None  # if it shares that with another collection
    examples: tuple[Example, ...] = ()  # each element is like one of them
    key_of: frozenset[Identity] = frozenset()  # Dictionaries that have it, or its elements, as keys
    has_keys_of: frozenset[Identity] = frozenset()  # Dictionaries whose keys this one has too
    stands_for: Value | None = None  # the example that this element was taken to be


NO_NOTES = Notes()


@dataclass(slots=True)
class Facts:
    present: dict[Identity, bool]  # whether the key that holds the value is there
    raises: dict[Identity, bool]  # whether working the value out raises
    types: dict[Identity, Type | None]  # as narrowed by tests
    excluded_types: dict[Identity, tuple[Type, ...]]
    constraints: dict[Identity, tuple[Constraint, ...]]
    unordered_elements: dict[Identity, Elements]  # of a List whose order is not promised
    decisions: dict[tuple[Identity, Hashable], Decision]  # by the value and the question
    subjects: dict[tuple[Aspect, Source], Identity | None]  # None if no choice is trusted any more
    tested_out_of_sight: Origins  # code that decided a condition may have tested their types
    notes: dict[Identity, Notes]
    drawn: frozenset[Identity] = frozenset()  # the elements of collections that it speaks of

    @staticmethod
    def empty() -> Facts:
        return Facts({}, {}, {}, {}, {}, {}, {}, {}, NO_ORIGINS, {})

    def copy(self) -> Facts:
        return Facts(
            self.present.copy(),
            self.raises.copy(),
            self.types.copy(),
            self.excluded_types.copy(),
            self.constraints.copy(),
            self.unordered_elements.copy(),
            self.decisions.copy(),
            self.subjects.copy(),
            self.tested_out_of_sight,
            self.notes.copy(),
            self.drawn,
        )

    def learn(self, other: Facts) -> None:
        """Adds what a round of a loop found out about values that this path knows nothing of."""
        self.present = other.present | self.present
        self.raises = other.raises | self.raises
        self.types = other.types | self.types
        self.excluded_types = other.excluded_types | self.excluded_types
        self.constraints = other.constraints | self.constraints
        self.unordered_elements = other.unordered_elements | self.unordered_elements
        self.notes = other.notes | self.notes

    def notes_on(self, value: Value) -> Notes:
        return self.notes.get(value.identity, NO_NOTES) if type(value) is Unknown else NO_NOTES

    def note(self, value: Unknown, notes: Notes) -> None:
        self.notes[value.identity] = notes

    def has_keys_of(self, dictionary: Value) -> frozenset[Identity]:
        """The known keys that it surely has, and the unknown Dictionaries whose keys it has."""
        if type(dictionary) is Unknown:
            return self.notes_on(dictionary).has_keys_of | {dictionary.identity}
        if type(dictionary) is not Dict or dictionary.is_state:
            return frozenset()
        known = frozenset(Identity(IdentityKind.KEY, key) for key in dictionary.items)
        if dictionary.rest and not dictionary.absent:
            return known | self.has_keys_of(dictionary.rest)
        return known

    def constrain(self, value: Unknown, constraint: Constraint) -> None:
        earlier = self.constraints.get(value.identity, ())
        if constraint not in earlier:
            self.constraints[value.identity] = (*earlier, constraint)

    def exclude_type(self, value: Unknown, excluded: Type) -> None:
        earlier = self.excluded_types.get(value.identity, ())
        self.excluded_types[value.identity] = (*earlier, excluded)

    def make_subject(self, value: Unknown, aspect: Aspect) -> bool:
        """Makes it the subject of each of its sources that has none. True if all are now its."""
        is_subject_of_all = True
        for source in value.origins.sources:
            if self.subjects.setdefault((aspect, source), value.identity) != value.identity:
                is_subject_of_all = False
        return is_subject_of_all

    def decide(self, about: Unknown, question: Hashable, aspect: Aspect, option: int) -> Decision:
        """Records a choice."""
        origins = about.origins
        is_free = self.make_subject(about, aspect if about.stored else Aspect.VALUE)
        if origins.is_opaque:
            self.tested_out_of_sight = self.tested_out_of_sight.union(origins)
            for field in origins.fields:
                self.subjects[Aspect.TYPE, field] = about.identity
        decision = Decision(option, trusted=is_free and not origins.is_entangled)
        self.decisions[about.identity, question] = decision
        return decision

    def depends_on(self, field: str) -> bool:
        """Whether the field's value or type had a part in taking this path."""
        return (Aspect.VALUE, field) in self.subjects or (Aspect.TYPE, field) in self.subjects

    def is_unavoidable(self, others: Iterable[Facts]) -> bool:
        """Whether data that gives this path's trusted answers takes none of the other paths.

        If the others are the paths without some fault, such data meets the fault, however the
        doubtful choices really fall.
        """
        trusted = {key: each.option for key, each in self.decisions.items() if each.trusted}

        def is_ruled_out(other: Facts) -> bool:
            theirs = other.decisions
            return any(key in theirs and theirs[key].option != own for key, own in trusted.items())

        return all(map(is_ruled_out, others))


def common_facts(paths: Sequence[Facts]) -> Facts:
    """What holds on each of several paths. No later choice about their subjects is trusted."""
    tested = paths[0].tested_out_of_sight
    for facts in paths:
        tested = tested.intersection(facts.tested_out_of_sight)
    return Facts(
        _shared([facts.present for facts in paths]),
        _shared([facts.raises for facts in paths]),
        _shared([facts.types for facts in paths]),
        _shared([facts.excluded_types for facts in paths]),
        _shared([facts.constraints for facts in paths]),
        _shared([facts.unordered_elements for facts in paths]),
        _shared([facts.decisions for facts in paths]),
        {key: None for facts in paths for key in facts.subjects},
        tested,
        _shared([facts.notes for facts in paths]),
        frozenset().union(*(facts.drawn for facts in paths)),
    )


def _shared(tables: list[dict[_K, _V]]) -> dict[_K, _V]:
    first, *others = tables
    return {
        key: value
        for key, value in first.items()
        if all(key in other and other[key] == value for other in others)
    }
