"""The shapes that a chain is followed from."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from btshape.shapes.model import Shape


class Start(NamedTuple):
    """A further shape that data of an earlier version may have."""

    stored: Shape
    # For data of an unmerged branch: the current shape as it will be after the merge.
    arrives_at: Shape | None = None


class ChainRecords(NamedTuple):
    main: Mapping[int, Shape]  # a shape for each earlier version that is on record
    further: Sequence[Start] = ()
    of_current_version: Sequence[Shape] = ()
