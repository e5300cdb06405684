"""The messages that the evaluator understands. Importing a module fills the table."""

from btshape.evaluator.messages import (
    blocks,
    collections,
    dictionaries,
    numbers,
    objects,
    strings,
    unordered,
)

__all__ = ["blocks", "collections", "dictionaries", "numbers", "objects", "strings", "unordered"]
