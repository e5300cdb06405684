"""Which classes a generated project has, and how they are related."""

from random import Random
from typing import NamedTuple

from tests.benchmark.classes import NOUNS, Blueprint

SMALLEST = 40
_DESCENDANTS = 200
_DEPTH = 12
STEMS = "Order Parcel Route Ticket Meter Invoice Shelf Signal Batch Permit".split()


class Hierarchy(NamedTuple):
    classes: list[Blueprint]
    large: Blueprint
    veteran: Blueprint  # the class with 20 versions
    plain: Blueprint
    superclass: Blueprint
    descendants: list[Blueprint]


def plan(size: int, random: Random) -> Hierarchy:
    large = Blueprint("Ledger", 0, "Actor", True, lines=900, field_count=len(NOUNS))
    veteran = Blueprint("Account", 1, "Actor", True, lines=200, versions=20)
    plain = Blueprint("Counter", 2, "Actor", True)
    superclass = Blueprint("Device", 3, "Actor", True, field_count=len(NOUNS))
    classes = [large, veteran, plain, superclass]

    def add(parent: Blueprint | None, is_actor: bool = True) -> Blueprint:
        is_actor = parent.is_actor if parent else is_actor
        above = parent.name if parent else "Actor" if is_actor else "Value"
        name = f"{random.choice(STEMS)}{len(classes)}"
        classes.append(Blueprint(name, len(classes), above, is_actor))
        return classes[-1]

    descendants: list[Blueprint] = []
    for _ in range(min(_DESCENDANTS, size // 2)):
        descendants.append(add(random.choice([superclass] * 10 + descendants[:10])))
    deepest = add(None, is_actor=False)
    for _ in range(_DEPTH - 1):
        deepest = add(deepest)
    others: list[Blueprint] = []
    while len(classes) < size:
        parent = random.choice(others[-50:]) if others and random.random() < 0.4 else None
        others.append(add(parent, random.random() < 0.5))

    # Leaves only: an ancestor's bump would need a hook in every descendant too.
    parents = {each.superclass for each in classes}
    leaves = [each for each in classes[4:] if each.name not in parents]
    give_versions(leaves, size // 10 - 1, random)
    give_acquaintances(classes, random)
    for each in classes:
        if each.is_actor:
            each.holdings.append(f"latest{each.number} :: {each.known_value} | Nil = nil")
    return Hierarchy(classes, large, veteran, plain, superclass, descendants)


def give_versions(leaves: list[Blueprint], count: int, random: Random) -> None:
    for each in random.sample(leaves, count):
        each.versions = random.randint(2, 4)


def give_acquaintances(classes: list[Blueprint], random: Random) -> None:
    """The classes that each one's methods and fields name."""
    # A holder's hooks would have to rebuild a Value that has changed, or a descendant of one.
    changed = {each.name for each in classes if each.versions > 1}
    for each in reversed(classes):
        if each.name in changed:
            changed.add(each.superclass)
    values = [each.name for each in classes if not each.is_actor and each.name not in changed]
    actors = [each.name for each in classes if each.is_actor]
    for each in classes:
        each.known_value, each.known_actor = random.choice(values), random.choice(actors)
