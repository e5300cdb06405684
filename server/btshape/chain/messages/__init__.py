"""The messages that the evaluator understands. Importing a module fills the table."""

from btshape.chain.messages import collections, dictionaries, numbers, objects, strings

__all__ = ["collections", "dictionaries", "numbers", "objects", "strings"]
