"""What becomes of one stored instance."""

from collections.abc import Sequence
from typing import NamedTuple

from btshape.chains.dry_run import Outcome
from btshape.evaluator.spelling import key_name
from btshape.evaluator.values import Symbol, Value

OUTCOME_VERBS = {
    Outcome.MIGRATED: "migrates",
    Outcome.FAILED: "fails",
    Outcome.UNKNOWN: "cannot be evaluated",
}


class Result(NamedTuple):
    name: str
    version: int | None  # as stored; a bare Value has none
    outcome: Outcome
    fields: dict[Value, Value] | None = None  # once migrated
    reason: str = ""
    dropped: Sequence[str] = ()
    defaulted: Sequence[str] = ()
    mistyped: Sequence[str] = ()
    stale: Sequence["Result"] = ()  # the Values that its chain leaves in an old or unknown shape


def worst(outcomes: set[Outcome]) -> Outcome:
    if Outcome.FAILED in outcomes:
        return Outcome.FAILED
    return Outcome.UNKNOWN if Outcome.UNKNOWN in outcomes else Outcome.MIGRATED


def shown_key(key: Value) -> str:
    """A String key is quoted, so that it is not taken for the field of that name."""
    if type(key) is Symbol:
        return str(key)
    return f'"{key}"' if type(key) is str else key_name(key)
