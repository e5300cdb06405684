"""Tells whether some real data meets a fault that lies on a path with doubtful choices."""

from collections.abc import Iterable
from typing import Any, NamedTuple

# What a path has learnt, by the kind of fact and what it is about.
Facts = dict[tuple[str, object], Any]


class Decision(NamedTuple):
    option: int
    trusted: bool  # data can be found that gives this and all other trusted answers of the path


def is_unavoidable(facts: Facts, others: Iterable[Facts]) -> bool:
    """Whether data that gives the path's trusted answers takes none of the other paths.

    The others are the paths without the fault. However its doubtful choices really fall, such
    data then meets the fault.
    """
    trusted = {key: d.option for key, d in facts.items() if key[0] == "decided" and d.trusted}
    return all(
        any(key in other and other[key].option != option for key, option in trusted.items())
        for other in others
    )
