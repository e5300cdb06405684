"""Dictionaries whose keys are not known, and keys that are not known."""

from dataclasses import replace

from btshape.evaluator.constraints import Constraint
from btshape.evaluator.contents import (
    any_element,
    element_type,
    holding,
    join,
    joined_type,
    made_of,
    part_of,
    unknown_size,
)
from btshape.evaluator.facts import NO_NOTES
from btshape.evaluator.messages.iteration import carry, results_for, selected
from btshape.evaluator.messages.table import call
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import derived, entangled
from btshape.evaluator.values import NIL, BlockValue, Dict, Unknown, Value, sure_type, type_of
from btshape.syntax.nodes import Type


def key_type(dictionary: Value) -> Type | None:
    kind = type_of(dictionary)
    return kind.arguments[0] if kind and kind.kind == "name" and len(kind.arguments) == 2 else None


def as_whole(run: Run, dictionary: Dict) -> Unknown:
    """The Dictionary as one unknown value, with the entries that are known blended in."""
    if dictionary.rest and not dictionary.items and not dictionary.absent:
        return dictionary.rest
    run.use(dictionary)
    absent = tuple(dictionary.absent)
    whole = entangled(derived(type_of(dictionary), "entries", dictionary, absent))
    run.facts.note(whole, NO_NOTES._replace(has_keys_of=run.facts.has_keys_of(dictionary)))
    return whole


def entry(run: Run, dictionary: Dict, key: Value) -> Value | None:
    """The value under a key that is not known. Unless it is surely there, both cases are taken."""
    if not dictionary.items and not dictionary.rest:
        return None
    whole = as_whole(run, dictionary)
    notes = run.facts.notes_on(key)
    if notes.key_of.isdisjoint(run.facts.has_keys_of(whole)):
        asked = entangled(derived(None, "includesKey:", whole, key))
        if not run.is_present(replace(asked, optional=True)):
            return None
        if type(key) is Unknown:
            run.facts.note(key, notes._replace(key_of=notes.key_of | {whole.identity}))
    return any_element(run, whole, key)


def merged(run: Run, one: Dict, other: Dict) -> Unknown:
    sides = [side for side in (one, other) if side.items or side.rest]
    kind = holding("Dictionary", join([*map(key_type, sides)]), join([*map(element_type, sides)]))
    result = entangled(derived(kind, "merge:", one, other))
    has_keys_of = run.facts.has_keys_of(one) | run.facts.has_keys_of(other)
    run.facts.note(result, NO_NOTES._replace(has_keys_of=has_keys_of))
    return result


def with_entry(run: Run, dictionary: Dict, key: Value, value: Value) -> Unknown:
    run.weigh(dictionary, key, value)
    keys, values = [sure_type(key)], [sure_type(value)]
    if dictionary.items or dictionary.rest:
        keys.insert(0, key_type(dictionary))
        values.insert(0, element_type(dictionary))
    kind = holding("Dictionary", join(keys), join(values))
    result = entangled(derived(kind, "at:put:", dictionary, key, value))
    run.facts.note(result, NO_NOTES._replace(has_keys_of=run.facts.has_keys_of(dictionary)))
    run.facts.constrain(unknown_size(run, result), Constraint(">=", 1))
    return result


def without_entry(run: Run, dictionary: Dict, key: Value) -> Unknown:
    run.weigh(dictionary, key)
    return entangled(derived(type_of(dictionary), "removeKey:", dictionary, key))


def all_keys(run: Run, dictionary: Dict) -> Unknown:
    whole = as_whole(run, dictionary)
    keys = entangled(derived(holding("List", key_type(whole)), "keys", whole))
    notes = NO_NOTES._replace(size=unknown_size(run, whole), key_of=frozenset({whole.identity}))
    run.facts.note(keys, notes)
    return keys


def all_values(run: Run, dictionary: Dict) -> Unknown:
    whole = as_whole(run, dictionary)
    values = entangled(derived(holding("List", element_type(whole)), "values", whole))
    return part_of(run, whole, values, is_all=True)


def collected(run: Run, dictionary: Dict, block: BlockValue) -> Unknown:
    whole = as_whole(run, dictionary)
    examples = results_for(run, whole, block, lambda value: call(run, block, value))
    kind = holding("Dictionary", key_type(whole), joined_type([each.value for each in examples]))
    result = made_of(run, derived(kind, "collect:", whole, block), examples)
    notes = run.facts.notes_on(result)._replace(
        size=unknown_size(run, whole), has_keys_of=run.facts.has_keys_of(whole)
    )
    run.facts.note(result, notes)
    return result


def filtered(run: Run, dictionary: Dict, test: BlockValue, wanted: bool) -> Unknown:
    whole = as_whole(run, dictionary)
    examples = selected(run, whole, test, wanted)
    kind = holding("Dictionary", key_type(whole), joined_type([each.value for each in examples]))
    return made_of(run, derived(kind, "select:", whole, test), examples)


def visit_entries(run: Run, dictionary: Dict, block: Value) -> Value | None:
    def visit(_: Value, key: Value) -> Value:
        call(run, block, key, any_element(run, as_whole(run, dictionary), key))
        return NIL

    return carry(run, all_keys(run, dictionary), block, NIL, visit)
