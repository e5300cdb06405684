"""What a replay counts. However much data passes, it keeps a bounded number of distinct entries."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from btshape.chains.dry_run import Outcome
from btshape.storage.results import Result
from btshape.storage.terms import Strings, Tear

OTHERS = "(others)"
MOST_KEYS = 500
_MOST_NOTES = 20


# A file, and the position of a top-level term in it, from 1.
Place = tuple[str, int]


class Fate(StrEnum):
    """What becomes of one stored instance, in the order that a report lists them."""

    MIGRATED = "migrated"
    FAILED = "failed"
    SUSPENDED = "suspended"  # an actor whose migration fails
    STALE = "stale"  # a bare Value inside another term, which no longer matches its class
    UNKNOWN = "unknown"


# What a failure means depends on what was stored.
_FATES = {Outcome.MIGRATED: Fate.MIGRATED, Outcome.UNKNOWN: Fate.UNKNOWN}


class Agreement(StrEnum):
    """Between what two states of the code make of one term."""

    SAME = "same"
    DIFFERENT = "different"
    UNKNOWN = "unknown"


class KeyCounts(Counter[str]):
    def add(self, names: Iterable[str]) -> None:
        for name in names:
            self[name if name in self or len(self) < MOST_KEYS else OTHERS] += 1


@dataclass(slots=True)
class Note:
    """Something that happened `count` times, and where it first did."""

    text: str
    place: Place
    example: str = ""
    count: int = 0


class Notes(dict[str, Note]):
    def add(self, text: str, place: Place) -> Note:
        if text not in self:
            text = text if len(self) < _MOST_NOTES else OTHERS
            self.setdefault(text, Note(text, place))
        self[text].count += 1
        return self[text]

    def by_frequency(self) -> list[Note]:
        return sorted(self.values(), key=lambda note: (note.text == OTHERS, -note.count))


@dataclass(slots=True)
class Group:
    """The instances of one class at one version, or its bare Values."""

    fates: Counter[Fate] = field(default_factory=Counter)
    reasons: defaultdict[Fate, Notes] = field(default_factory=lambda: defaultdict(Notes))
    nested: int = 0
    through_upgrader: int = 0
    dictionaries: int = 0  # the plain ones that were read as this class
    dropped: KeyCounts = field(default_factory=KeyCounts)
    missed: KeyCounts = field(default_factory=KeyCounts)
    defaulted: KeyCounts = field(default_factory=KeyCounts)
    mistyped: KeyCounts = field(default_factory=KeyCounts)
    differences: Notes = field(default_factory=Notes)


@dataclass(slots=True)
class Tally:
    # By class and version; a bare Value has no version.
    groups: defaultdict[tuple[str, int | None], Group] = field(
        default_factory=lambda: defaultdict(Group)
    )
    totals: Counter[Outcome] = field(default_factory=Counter)  # of top-level terms
    plain: int = 0  # the top-level terms that hold no instance
    comparison: Counter[Agreement] = field(default_factory=Counter)
    files: dict[str, Strings] = field(default_factory=dict)
    tears: dict[str, Tear] = field(default_factory=dict)  # by file
    skipped: list[str] = field(default_factory=list)  # the files in folders that hold no terms
    # Those in collections and actor states too, which the runtime does not unpack.
    inner_envelopes: set[tuple[str, int]] = field(default_factory=set)
    place: Place = ("", 0)  # of the term that is being counted

    def count(self, result: Result, if_failed: Fate = Fate.FAILED) -> Result:
        fate = _FATES.get(result.outcome, if_failed)
        group = self.groups[result.name, result.version]
        group.fates[fate] += 1
        if result.reason:
            group.reasons[fate].add(result.reason, self.place)
        if result.dropped:
            group.dropped.add(result.dropped)
        if result.defaulted:
            group.defaulted.add(result.defaulted)
        if result.mistyped:
            group.mistyped.add(result.mistyped)
        return result

    @property
    def stale(self) -> int:
        return sum(group.fates[Fate.STALE] for group in self.groups.values())

    def versions(self) -> dict[str, set[int]]:
        """The versions of each class that occur anywhere in the data."""
        found = defaultdict(set)
        for name, version in (*self.groups, *self.inner_envelopes):
            if version is not None:
                found[name].add(version)
        return found
