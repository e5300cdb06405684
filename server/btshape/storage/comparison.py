"""Where two states of the code make different things of one stored term."""

from btshape.evaluator.values import NotFollowed, Unknown, Value, key_name, parts, spell
from btshape.storage.replay import Result
from btshape.storage.tally import Place, Tally

_LONGEST_EXAMPLE = 80
_VERBS = {"migrated": "migrates", "failed": "fails", "unknown": "cannot be evaluated"}


def compare(before: Result, now: Result, place: Place, tally: Tally) -> None:
    notes = tally.groups[now.name, now.version].differences
    if before.fields is None or now.fields is None:
        if before.outcome != now.outcome:
            text = f"{_VERBS[before.outcome]} at the base, {_VERBS[now.outcome]} now"
            note = notes.add(text, place)
            note.example = note.example or now.reason or before.reason
        is_open = "unknown" in (before.outcome, now.outcome)
        verdict = "unknown" if is_open else "same" if before.outcome == now.outcome else "different"
        tally.comparison[verdict] += 1
        return
    verdicts = set()
    for key in {**before.fields, **now.fields}:
        old, new = before.fields.get(key), now.fields.get(key)
        verdicts.add(verdict := _verdict(old, new))
        if verdict == "different":
            how = "is new" if old is None else "is gone" if new is None else "differs"
            note = notes.add(f"`{key_name(key)}` {how}", place)
            note.example = note.example or f"{_shown(old)} at the base, {_shown(new)} now"
    tally.comparison[next((v for v in ("different", "unknown") if v in verdicts), "same")] += 1


def _verdict(old: Value | None, new: Value | None) -> str:
    if old is new:
        return "same"
    try:
        unknowns = [[p for p in parts(each) if type(p) is Unknown] for each in (old, new)]
        if old == new:
            return "same"
    except (NotFollowed, RecursionError):
        return "unknown"
    # Two values that were computed in different ways from a pid, say, may still be equal.
    return "unknown" if any(unknowns) and old is not None and new is not None else "different"


def _shown(value: Value | None) -> str:
    try:
        text = "absent" if value is None else spell(value)
    except RecursionError:
        return "a deeply nested value"
    return text if len(text) <= _LONGEST_EXAMPLE else text[: _LONGEST_EXAMPLE - 3] + "..."
