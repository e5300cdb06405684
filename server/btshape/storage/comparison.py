"""Where two states of the code make different things of one stored term."""

from btshape.chains.dry_run import Outcome
from btshape.evaluator.errors import NotFollowed
from btshape.evaluator.spelling import key_name, spell
from btshape.evaluator.unknowns import parts
from btshape.evaluator.values import Unknown, Value
from btshape.storage.results import OUTCOME_VERBS, Result
from btshape.storage.tally import Agreement, Notes, Place, Tally

_LONGEST_EXAMPLE = 80


def compare(before: list[Result], now: list[Result], place: Place, tally: Tally) -> None:
    """The results are those of the instances in one term."""
    if now:
        pairs = zip(before, now, strict=True)
        agreements = {_compare_instance(old, new, place, tally) for old, new in pairs}
        tally.comparison[_overall(agreements)] += 1


def _compare_instance(before: Result, now: Result, place: Place, tally: Tally) -> Agreement:
    notes = tally.groups[now.name, now.version].differences
    if before.fields is None or now.fields is None:
        return _compare_outcomes(before, now, place, notes)
    return _compare_fields(before.fields, now.fields, place, notes)


def _compare_outcomes(before: Result, now: Result, place: Place, notes: Notes) -> Agreement:
    if before.outcome is not now.outcome:
        text = f"{OUTCOME_VERBS[before.outcome]} at the base, {OUTCOME_VERBS[now.outcome]} now"
        note = notes.add(text, place)
        note.example = note.example or now.reason or before.reason
    if Outcome.UNKNOWN in (before.outcome, now.outcome):
        return Agreement.UNKNOWN
    return Agreement.SAME if before.outcome is now.outcome else Agreement.DIFFERENT


def _compare_fields(
    before: dict[Value, Value], now: dict[Value, Value], place: Place, notes: Notes
) -> Agreement:
    agreements = set()
    for key in before | now:
        old = before.get(key)
        new = now.get(key)
        agreement = _compare_values(old, new)
        agreements.add(agreement)
        if agreement is Agreement.DIFFERENT:
            note = notes.add(f"`{key_name(key)}` {_how_it_differs(old, new)}", place)
            note.example = note.example or f"{_shown(old)} at the base, {_shown(new)} now"
    return _overall(agreements)


def _overall(agreements: set[Agreement]) -> Agreement:
    if Agreement.DIFFERENT in agreements:
        return Agreement.DIFFERENT
    if Agreement.UNKNOWN in agreements:
        return Agreement.UNKNOWN
    return Agreement.SAME


def _compare_values(old: Value | None, new: Value | None) -> Agreement:
    if old is new:
        return Agreement.SAME
    try:
        inside = [part for value in (old, new) if value is not None for part in parts(value)]
        if old == new:
            return Agreement.SAME
    except (NotFollowed, RecursionError):
        return Agreement.UNKNOWN
    if old is None or new is None:
        return Agreement.DIFFERENT
    # Two values that were computed in different ways from a pid, say, may still be equal.
    has_unknowns = any(type(part) is Unknown for part in inside)
    return Agreement.UNKNOWN if has_unknowns else Agreement.DIFFERENT


def _how_it_differs(old: Value | None, new: Value | None) -> str:
    if old is None:
        return "is new"
    if new is None:
        return "is gone"
    return "differs"


def _shown(value: Value | None) -> str:
    try:
        text = "absent" if value is None else spell(value)
    except RecursionError:
        return "a deeply nested value"
    return text if len(text) <= _LONGEST_EXAMPLE else text[: _LONGEST_EXAMPLE - 3] + "..."
