"""What an operation says that it does to the data. `checking.py` holds the written hook to it.

Whatever no promise names as its target, and the new shape declares, has to arrive unchanged.
"""

from typing import NamedTuple, TypeAlias


class Moves(NamedTuple):
    """The very value of one key ends up under another."""

    source: str
    target: str


class Feeds(NamedTuple):
    """The target is computed from the source. A split or a merge makes several such promises."""

    source: str
    target: str


class Fills(NamedTuple):
    """The target gets a value that owes nothing to what was stored."""

    target: str


class Drops(NamedTuple):
    """The value is given up, which is right only if the new shape has no such field."""

    source: str


Promise: TypeAlias = Moves | Feeds | Fills | Drops


def sources_of(promises: list[Promise]) -> set[str]:
    return {promise.source for promise in promises if not isinstance(promise, Fills)}


def targets_of(promises: list[Promise]) -> set[str]:
    return {promise.target for promise in promises if not isinstance(promise, Drops)}
