"""The messages that the evaluator understands. Importing a module fills the table."""

from btshape.evaluator.messages import (
    binaries,
    blocks,
    collections,
    dictionaries,
    durations,
    erlang_maps,
    iteration,
    json_text,
    moments,
    numbers,
    objects,
    regexes,
    reporting,
    results,
    strings,
    unordered,
)

__all__ = [
    "binaries",
    "blocks",
    "collections",
    "dictionaries",
    "durations",
    "erlang_maps",
    "iteration",
    "json_text",
    "moments",
    "numbers",
    "objects",
    "regexes",
    "reporting",
    "results",
    "strings",
    "unordered",
]
