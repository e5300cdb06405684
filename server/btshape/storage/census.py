"""Counts the stored terms that still hold a retired or a deprecated field."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from btshape.evaluator.values import Value, symbol
from btshape.shapes.classes import Class
from btshape.storage.actor_states import INTERNAL_KEYS
from btshape.storage.results import shown_key
from btshape.storage.tally import MOST_KEYS, OTHERS
from btshape.storage.targets import Target, Targets


class Status(StrEnum):
    RETIRED = "retired"
    DEPRECATED = "deprecated"


class OutgoingFields(NamedTuple):
    """Of one class, as its source and its records tell."""

    retired: Collection[str]
    deprecated: Collection[str]


@dataclass(slots=True)
class Count:
    terms: int = 0
    instances: int = 0
    last_term: int = 0

    def add(self, term: int) -> None:
        self.instances += 1
        if term != self.last_term:
            self.terms += 1
            self.last_term = term


@dataclass(slots=True)
class FieldCount:
    status: Status
    held: Count = field(default_factory=Count)
    default: Value | None = None  # of a deprecated field, if it is known
    not_default: int = 0  # the instances that hold another value than that


@dataclass(slots=True)
class ClassCount:
    ordinary_keys: frozenset[Value]
    fields: dict[str, FieldCount]
    seen: Count = field(default_factory=Count)


class Census:
    """It looks at the data as it is stored, before any hook or upgrader."""

    def __init__(self, targets: Targets, outgoing: Callable[[Class], OutgoingFields]) -> None:
        self._targets = targets
        self._outgoing = outgoing
        self.classes: dict[str, ClassCount] = {}

    def count(self, name: str, stored: dict[Value, Value], term: int) -> None:
        """`term` numbers the top-level terms of all files, from 1."""
        counts = self.classes.get(name)
        if counts is None:
            target = self._targets.named(name)
            if not isinstance(target, Target):
                return
            counts = self.classes[name] = self._new_count(target)
        counts.seen.add(term)
        for key, value in stored.items():
            if key in counts.ordinary_keys:
                continue
            shown = shown_key(key)
            entry = counts.fields.get(shown) or _undeclared(counts.fields, shown)
            entry.held.add(term)
            if entry.default is not None and value != entry.default:
                entry.not_default += 1

    def _new_count(self, target: Target) -> ClassCount:
        migrator = target.migrator
        retired, deprecated = self._outgoing(migrator.found)
        fields = {name: FieldCount(Status.RETIRED) for name in retired}
        ordinary: set[Value] = {*INTERNAL_KEYS}
        for name, declared in migrator.shape.fields.items():
            if name in deprecated:
                default = target.known_default(declared)
                fields[name] = FieldCount(Status.DEPRECATED, default=default)
            else:
                ordinary.add(symbol(name))
        return ClassCount(frozenset(ordinary), fields)


def _undeclared(fields: dict[str, FieldCount], name: str) -> FieldCount:
    """No record has the key, but the data does."""
    return fields.setdefault(
        name if len(fields) < MOST_KEYS else OTHERS, FieldCount(Status.RETIRED)
    )
