"""What is known of the keys that data has."""

from collections.abc import Mapping
from typing import NamedTuple

from btshape.syntax.nodes import Type


class Key(NamedTuple):
    """What is known of a key that reaches a step."""

    sure: bool  # all data has it
    type: Type | None


def only_sure_in(keys: Mapping[str, Key], others: Mapping[str, Key]) -> dict[str, Key]:
    """The keys, each sure only if it is so among the others too."""
    sure = {name for name, key in others.items() if key.sure}
    return {name: key._replace(sure=key.sure and name in sure) for name, key in keys.items()}
