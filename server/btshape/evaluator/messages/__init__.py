"""The messages that the evaluator understands. Importing a module fills the table."""

from btshape.evaluator.messages import (
    blocks,
    collections,
    dictionaries,
    erlang_maps,
    intervals,
    iteration,
    numbers,
    objects,
    regrouping,
    sets,
    strings,
    unordered,
)

__all__ = [
    "blocks",
    "collections",
    "dictionaries",
    "erlang_maps",
    "intervals",
    "iteration",
    "numbers",
    "objects",
    "regrouping",
    "sets",
    "strings",
    "unordered",
]
