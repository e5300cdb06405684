"""Tells from what a hook does with a dropped field whether the step renames it."""

from collections.abc import Sequence
from difflib import get_close_matches

from btshape.chains.effects import fields_behind
from btshape.chains.steps import StepResult
from btshape.evaluator.spelling import key_name
from btshape.evaluator.unknowns import origins_of
from btshape.evaluator.values import symbol
from btshape.shapes.difference import Difference
from btshape.shapes.model import Field


def carried_over(result: StepResult, changes: Difference) -> dict[str, str]:
    """The new name of each dropped field that goes into one added field, and is alone there."""
    dropped = {field.name for field in changes.dropped}
    behind = fields_behind(result.states, dropped)
    sources = {field.name: behind.get(field.name, set()) & dropped for field in changes.added}
    every_source = [name for names in sources.values() for name in names]
    return {
        name: added
        for added, names in sources.items()
        for name in names
        if len(names) == 1 and every_source.count(name) == 1
    }


def _sources(result: StepResult, name: str) -> set[str]:
    """The stored fields behind what arrives under this key."""
    values = (state.data.items.get(symbol(name)) for state in result.states)
    return {field for value in values if value is not None for field in origins_of(value).fields}


def is_botched(stored: StepResult, result: StepResult, lost: Field, added: Sequence[Field]) -> bool:
    """For a value that arrives on no path: whether the hook tried to carry it to an added field."""
    if result.gap or lost.name in result.fields_shown:
        return False
    asked = {*map(key_name, result.keys_read)}
    strays = asked - {*map(key_name, stored.states[0].data.items)} - {each.name for each in added}
    if lost.name not in asked and not get_close_matches(lost.name, strays, cutoff=0.75):
        return False
    unfed = [field for field in added if not _sources(result, field.name)]
    is_only_addition = len(added) == 1
    return any(is_only_addition or field.meaning == lost.meaning for field in unfed)
