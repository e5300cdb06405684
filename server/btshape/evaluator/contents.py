"""Collections of unknown length: what their elements may be, and one that stands for all."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from btshape.evaluator.constraints import Constraint
from btshape.evaluator.facts import NO_NOTES, Example, Facts
from btshape.evaluator.origins import Identity
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import derived, entangled, origins_of
from btshape.evaluator.values import (
    Dict,
    SequenceValue,
    Unknown,
    Value,
    elements_of,
    sure_type,
    type_of,
)
from btshape.shapes.types import members, named, union
from btshape.syntax.nodes import Type

_MOST_EXAMPLES = 6
_EMPTIES = ((), Dict({}), SequenceValue("Set", ()), SequenceValue("Array", ()))
_BOOLEANS = (named("True"), named("False"))


def size_in(facts: Facts, collection: Value) -> Unknown:
    return facts.notes_on(collection).size or derived(named("Integer"), "size", collection)


def unknown_size(run: Run, collection: Value) -> Unknown:
    size = size_in(run.facts, collection)
    run.facts.constrain(size, Constraint(">=", 0))
    return size


def size_of(run: Run, collection: Value) -> int | Unknown:
    elements = elements_of(collection)
    return unknown_size(run, collection) if elements is None else len(elements)


def has_at_least(run: Run, collection: Value, count: int) -> bool:
    size = size_of(run, collection)
    return run.compare(size, ">=", count) if type(size) is Unknown else size >= count


def may_be_empty(run: Run, collection: Value) -> bool:
    size = size_of(run, collection)
    return run.allows(size, Constraint("<", 1)) if type(size) is Unknown else size == 0


def element_type(collection: Value) -> Type | None:
    """For a Dictionary, the type of its values."""
    kind = type_of(collection)
    if kind is None or kind.kind != "name" or not kind.arguments:
        return None
    return kind.arguments[-1]


def holding(name: str, *arguments: Type | None) -> Type:
    """The type of a collection, which is bare unless all its arguments are known."""
    known = [each for each in arguments if each]
    return named(name, *known) if len(known) == len(arguments) else named(name)


def joined_type(values: Sequence[Value]) -> Type | None:
    """One type for all the values. An empty collection takes on the type of the others."""
    kinds = [sure_type(value) for value in values if value not in _EMPTIES]
    names = {member.name for kind in kinds if kind for member in members(kind)}
    empties = (type_of(value) for value in values if value in _EMPTIES)
    return join([*kinds, *(kind for kind in empties if kind and kind.name not in names)])


def join(kinds: Sequence[Type | None]) -> Type | None:
    """A union with one member for each class: `List(A | B)`, not `List(A) | List(B)`."""
    known = [kind for kind in kinds if kind]
    if not known or len(known) < len(kinds):
        return None
    by_class: dict[object, list[Type]] = {}
    for member in members(union(known)):
        member = named("Boolean") if member in _BOOLEANS else member
        by_class.setdefault(member.name if member.kind == "name" else member, []).append(member)
    return union([_join_alike(alike) for alike in by_class.values()])


def _join_alike(alike: list[Type]) -> Type:
    first = alike[0]
    if len(alike) == 1:
        return first
    if any(len(each.arguments) != len(first.arguments) for each in alike):
        return named(first.name)
    return holding(first.name, *map(join, zip(*(each.arguments for each in alike), strict=True)))


def any_element(run: Run, collection: Unknown, which: Value) -> Value:
    """An element with all that is known of every element. `which` tells it from the others."""
    facts = run.facts
    plain = derived(element_type(collection), "at:", collection, which)
    notes = facts.notes_on(collection)
    if (earlier := facts.notes_on(plain).stands_for) is not None:
        return earlier
    # An example describes one element at a time, so a second one is known by its type only.
    if notes.examples and all(facts.drawn.isdisjoint(each.drawn) for each in notes.examples):
        example = notes.examples[run.pick(len(notes.examples), entangled(plain))]
        facts.learn(example.facts)
        facts.drawn |= example.drawn
        facts.notes[plain.identity] = NO_NOTES._replace(stands_for=example.value)
        return run.resolve(example.value)
    facts.drawn |= {plain.identity}
    if notes.key_of:
        facts.notes[plain.identity] = NO_NOTES._replace(key_of=notes.key_of)
    return plain if collection.declared else entangled(plain)


def example_of(run: Run, value: Value, facts: Facts) -> Example:
    """For a value that a round of a loop ended with, knowing `facts`."""
    return Example(value, facts, facts.drawn - run.facts.drawn)


def made_of(run: Run, collection: Unknown, examples: Sequence[Example]) -> Unknown:
    """Notes that each element of a new collection is like one of the examples."""
    origins = collection.origins
    for example in examples:
        origins = origins.union(origins_of(example.value))
    key_of = shared(each.facts.notes_on(each.value).key_of for each in examples)
    kept = tuple(examples) if len(examples) <= _MOST_EXAMPLES else ()
    run.facts.note(collection, NO_NOTES._replace(examples=kept, key_of=key_of))
    return replace(collection, origins=origins.entangled())


def part_of(run: Run, whole: Value, part: Unknown, is_all: bool = False) -> Unknown:
    """Notes that a new collection has some of the elements of another, or all in any order."""
    if type(whole) is not Unknown:
        return entangled(part)
    size = unknown_size(run, whole) if is_all else None
    run.facts.note(part, run.facts.notes_on(whole)._replace(size=size, stands_for=None))
    return part if is_all else entangled(part)


def as_unknown(run: Run, collection: Value) -> Unknown:
    """A collection of known length, with its order forgotten."""
    if type(collection) is Unknown:
        return collection
    elements = elements_of(collection) or ()
    kind = type_of(collection)
    kind = holding(kind.name if kind else "List", joined_type(elements))
    blurred = entangled(derived(kind, "elements", collection))
    run.facts.constrain(unknown_size(run, blurred), Constraint("=:=", len(elements)))
    return blurred


def blurred(run: Run, loose: Dict | SequenceValue) -> Unknown:
    """A loose collection as one unknown value."""
    whole = entangled(derived(type_of(loose), "loose", loose))
    run.facts.constrain(unknown_size(run, whole), Constraint(">=", 1))
    return whole


def shared(sets: Iterable[frozenset[Identity]]) -> frozenset[Identity]:
    first, *others = [*sets] or [frozenset()]
    return first.intersection(*others)
