"""What a reload would do to one actor, in words that follow a number: "2 would lose ..."."""

from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from btshape.analysis.wording import listed
from btshape.chains.dry_run import Outcome
from btshape.evaluator.reconcile import unset_outcome
from btshape.live.departures import Departure, Departures
from btshape.storage.results import Result
from btshape.storage.targets import Target
from btshape.storage.walking import Fields


class Kind(StrEnum):
    """The worst comes first."""

    SUSPENDED = "suspended"
    LOSES = "loses"
    STALE = "stale"
    MISTYPED = "mistyped"
    UNSET = "unset"
    REMOVED = "removed"
    DOWNGRADED = "downgraded"
    UNKNOWN = "unknown"
    NOT_READ = "not_read"
    MIGRATES = "migrates"  # and none of the above


class Effect(NamedTuple):
    kind: Kind
    text: str
    field: str | None = None


def not_evaluated(reason: str) -> Effect:
    return Effect(Kind.UNKNOWN, f"could not be evaluated, because {reason}")


def effects_of(
    target: Target, departures: Departures, before: Fields, result: Result
) -> list[Effect]:
    if result.outcome is Outcome.FAILED:
        return [Effect(Kind.SUSPENDED, f"would be left suspended, because {result.reason}")]
    if result.fields is None:
        return [not_evaluated(result.reason)]
    start = result.version or 1
    current = target.migrator.shape.version or 1
    departed = defaultdict(list)
    for name, departure in departures.of(start, before, result.fields):
        departed[departure].append(name)
    harms = [*_losses(departed), *_misfits(target, result), *map(_held_value, result.stale)]
    if start > current:
        text = f"would go down from v{start} to v{current}, and no hook would convert the data"
        harms.append(Effect(Kind.DOWNGRADED, text))
    return [*dict.fromkeys(harms)] or [_migration(start, current, departed, result)]


def _losses(departed: dict[Departure, list[str]]) -> Iterator[Effect]:
    for name in departed[Departure.NON_DEFAULT_LOST]:
        yield Effect(Kind.LOSES, f"would lose a non-default `{name}`", name)
    for name in departed[Departure.LOST]:
        yield Effect(Kind.LOSES, f"would lose `{name}`, whose default is not known", name)


def _misfits(target: Target, result: Result) -> Iterator[Effect]:
    migrator = target.migrator
    fields = migrator.shape.fields

    def lineage(name: str) -> list[str]:
        return [*migrator.classes.lineage(name, migrator.found.path)]

    for name in result.mistyped:
        text = f"would hold a value in `{name}` that is no `{fields[name].type}`"
        yield Effect(Kind.MISTYPED, text, name)
    for name in result.defaulted:
        if unset_outcome(migrator.shape, fields[name], lineage):
            text = f"would get `nil` in `{name} :: {fields[name].type}`, which has no default"
            yield Effect(Kind.UNSET, text, name)


def _held_value(value: Result) -> Effect:
    if value.outcome is Outcome.UNKNOWN:
        return not_evaluated(f"of a `{value.name}` in the state: {value.reason}")
    text = f"would hold a `{value.name}` that does not match the source: {value.reason}"
    return Effect(Kind.STALE, text)


def _migration(
    start: int, current: int, departed: dict[Departure, list[str]], result: Result
) -> Effect:
    changes = {
        "a hook uses {}": departed[Departure.USED],
        "only the default of {} is dropped": departed[Departure.DEFAULT_LOST],
        "only a `nil` in {} is dropped": departed[Departure.NIL_LOST],
        "{} defaulted": result.defaulted,
    }
    details = [words.format(listed(sorted(names))) for words, names in changes.items() if names]
    if start != current:
        text = f"would migrate from v{start} to v{current}"
    else:
        text = "would migrate" if details else "would be unchanged"
    return Effect(Kind.MIGRATES, f"{text} ({'; '.join(details)})" if details else text)
