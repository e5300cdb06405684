"""Guesses which dropped field has become which added one."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import TypeAlias

from btshape.edits.forms import stored_type
from btshape.shapes.difference import Difference
from btshape.shapes.model import Field, Shape

Renames: TypeAlias = Mapping[str, str]  # from the old name to the new

_MOST_FIELDS = 30
_TELLING_LIKENESS = 0.7
# A telling name outweighs type and place together; any other likeness only breaks ties.
_TELLING_NAME, _SAME_TYPE, _SAME_PLACE, _SAME_DEFAULT = 8.0, 4.0, 2.0, 0.5
_PLAUSIBLE = _SAME_TYPE

# The nearest field above that stays, and how many changed fields stand between.
_Place: TypeAlias = tuple[str | None, int]


class Pairing:
    """`before` are the shapes that the dropped fields come from, and `after` has the added ones."""

    def __init__(
        self, difference: Difference, before: Sequence[Shape] = (), after: Shape | None = None
    ) -> None:
        self.difference = difference
        dropped = difference.dropped[:_MOST_FIELDS]
        added = difference.added[:_MOST_FIELDS]
        self._layouts = [[*shape.fields] for shape in before] or [[it.name for it in dropped]]
        new_layout = [*after.fields] if after else [field.name for field in added]
        places = [
            (_places(layout, new_layout), _places(new_layout, layout)) for layout in self._layouts
        ]

        def score(old: Field, new: Field) -> float:
            is_in_place = any(
                old.name in was and was[old.name] == now.get(new.name) for was, now in places
            )
            return _likeness(old, new) + (_SAME_PLACE if is_in_place else 0)

        self._scores = {(old.name, new.name): score(old, new) for old in dropped for new in added}
        self.pairs = sorted(self._scores, key=lambda pair: -self._scores[pair])  # the best first

    def likeliest(self, given: Renames | None = None) -> dict[str, str]:
        renames = dict(given or {})
        for old, new in self.pairs:
            is_plausible = self._scores[old, new] >= _PLAUSIBLE or len(self.pairs) == 1
            if is_plausible and old not in renames and self._is_free(new, old, renames):
                renames[old] = new
        return renames

    def _is_free(self, new: str, old: str, renames: Renames) -> bool:
        """Names that were never stored together may be one field's, at different times."""
        rivals = [name for name, target in renames.items() if target == new]
        return not any(
            old in layout and rival in layout for rival in rivals for layout in self._layouts
        )


def _places(layout: list[str], other: list[str]) -> dict[str, _Place]:
    """Of the names that the other layout lacks."""
    staying = set(other)
    places = {}
    above, count = None, 0
    for name in layout:
        if name in staying:
            above, count = name, 0
        else:
            places[name] = (above, count)
            count += 1
    return places


def _likeness(old: Field, new: Field) -> float:
    spelling = _spelling(old.name, new.name)
    score = spelling
    if _is_telling(old.name, new.name, spelling):
        score = _TELLING_NAME + _TELLING_NAME * spelling
    if stored_type(old) == stored_type(new):
        score += _SAME_TYPE
    if old.default == new.default:
        score += _SAME_DEFAULT
    return score


def _spelling(one: str, other: str) -> float:
    return SequenceMatcher(None, one.lower(), other.lower()).ratio()


def _is_telling(one: str, other: str, spelling: float) -> bool:
    return spelling >= _TELLING_LIKENESS or _is_part_of(one, other)


def is_telling_name(one: str, other: str) -> bool:
    return _is_telling(one, other, _spelling(one, other))


def _is_part_of(one: str, other: str) -> bool:
    """As `min` is of `minimum`, and `to` of `sendTo`."""
    short, long = sorted((one, other), key=len)
    is_start = len(short) > 2 and long.startswith(short)
    return is_start or long.endswith(short[:1].upper() + short[1:])
