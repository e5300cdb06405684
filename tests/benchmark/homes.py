"""The classes of a project in which a fifth are Values that Actors hold or store."""

from itertools import cycle
from random import Random
from typing import NamedTuple

from tests.benchmark.classes import NOUNS, Blueprint
from tests.benchmark.hierarchy import STEMS, give_acquaintances, give_versions

_HOLDERS = 20
_UNANNOTATED = "{field} = nil"
_WAYS_TO_HOLD = (
    "{field} :: {value} = {value} new",
    "{field} :: List({value}) = #()",
    "{field} :: {value} | Nil = nil",
    "{field} :: Dictionary(Symbol, {value}) = #{{}}",
    _UNANNOTATED,
)
_ASSIGNER = """\
  /// Starts afresh.
  reset{n} -> Nil =>
    self.{field} := {value} new
    nil
"""
_WRITER_AND_READER = """\
  /// Keeps one for the next run.
  class write{n}: item :: {value} to: path :: String =>
    File writeBinary: path contents: (Binary serialize: item)

  /// Takes up one from an earlier run.
  class read{n}: bytes :: Binary -> {value} =>
    item :: {value} := Binary deserialize: bytes
    item
"""


class Homes(NamedTuple):
    classes: list[Blueprint]
    edited: Blueprint  # a Value that is both held and stored
    holders: list[Blueprint]  # the Actors that hold it, at any depth
    writer: Blueprint


def _hold(holder: Blueprint, value: Blueprint, way: str) -> None:
    n = f"{holder.number}x{len(holder.holdings)}"
    names = {"n": n, "field": f"held{n}", "value": value.name}
    holder.holdings.append(way.format(**names))
    if way == _UNANNOTATED:
        holder.extra_methods.append(_ASSIGNER.format(**names))


def _store(writer: Blueprint, value: Blueprint) -> None:
    writer.extra_methods.append(_WRITER_AND_READER.format(n=value.number, value=value.name))


def plan_homes(size: int, random: Random) -> Homes:
    edited = Blueprint("Money", 0, "Value", False, field_count=len(NOUNS))
    classes = [edited]

    def add(count: int, is_actor: bool, parents: list[Blueprint]) -> list[Blueprint]:
        for _ in range(count):
            above = "Actor" if is_actor else "Value"
            if parents and random.random() < 0.4:
                above = random.choice(parents).name
            name = f"{random.choice(STEMS)}{len(classes)}"
            classes.append(Blueprint(name, len(classes), above, is_actor))
        return classes[-count:]

    wrappers = add(size // 25, False, [])
    values = add(size // 5 - len(classes), False, [])
    homeless = add(size // 5, False, [])
    # Only leaves hold anything, so that the holders are known.
    bases = add(size // 20, True, [])
    actors = add(size - len(classes), True, bases)

    ways = cycle(_WAYS_TO_HOLD)
    holders = random.sample(actors, _HOLDERS)
    _hold(wrappers[0], edited, _WAYS_TO_HOLD[0])
    for index, holder in enumerate(holders):
        _hold(holder, edited if index % 4 else wrappers[0], next(ways))
    writer = random.choice(actors)
    _store(writer, edited)

    for wrapper in wrappers[1:]:
        _hold(wrapper, random.choice(values), random.choice(_WAYS_TO_HOLD[:2]))
    for value in (*wrappers[1:], *values):
        if random.random() < 0.25:
            _store(random.choice(actors), value)
        else:
            for holder in random.sample(actors, random.randint(1, 3)):
                _hold(holder, value, next(ways))

    give_versions([*actors, *homeless], size // 10, random)
    give_acquaintances(classes, random)
    return Homes(classes, edited, holders, writer)
