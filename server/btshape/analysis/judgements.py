"""An answer about one direction of a change, with its reasons in plain words."""

from collections.abc import Iterable
from typing import NamedTuple

from btshape.analysis.verdicts import VerdictState

WORST_FIRST = (VerdictState.FAULTY, VerdictState.NOT_CHECKED, VerdictState.SAFE)


class Judgement(NamedTuple):
    state: VerdictState
    sentences: list[str]


def judged(faults: Iterable[str], doubts: Iterable[str], notes: Iterable[str] = ()) -> Judgement:
    faults, doubts = [*faults], [*doubts]
    state = VerdictState.SAFE
    if faults:
        state = VerdictState.FAULTY
    elif doubts:
        state = VerdictState.NOT_CHECKED
    return Judgement(state, [*dict.fromkeys([*faults, *doubts, *notes])])
