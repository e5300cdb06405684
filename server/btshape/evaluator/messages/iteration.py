"""The messages that run a block for each element of a List, an Array or a Set."""

from collections.abc import Callable

from btshape.evaluator.errors import Raised
from btshape.evaluator.messages.collections import (
    COLLECTIONS,
    element_type,
    has_at_least,
    known_elements,
)
from btshape.evaluator.messages.table import (
    TypeRule,
    call,
    is_pure,
    message,
    name_of_class,
    same_type,
)
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import derived, entangled
from btshape.evaluator.values import NIL, Float, SequenceValue, Unknown, Value, boolean, type_of
from btshape.shapes.types import named
from btshape.syntax.nodes import Type

_BOOLEANS = [named("Boolean"), named("True"), named("False")]
# Takes the run, a collection whose length is known, and the block.
_Loop = Callable[[Run, Value, Value], Value]


def _iterating(owners: str, selector: str, answers: str | TypeRule) -> Callable[[_Loop], _Loop]:
    """Registers a loop. A rule for `answers` is given the collection and the block's result.

    Over unknown elements the block runs once, on one that stands for all, unless there are none.
    """

    def register(loop: _Loop) -> _Loop:
        @message(owners, selector)
        def handle(run: Run, collection: Value, block: Value) -> Value | None:
            if type(collection) is not Unknown:
                return loop(run, collection, block)
            if not is_pure(block):
                return None
            if not has_at_least(run, collection, 1):
                is_list = name_of_class(run, collection) == "List"
                return loop(run, () if is_list else SequenceValue("Array", ()), block)
            result = call(run, block, _any_element(collection, block))
            is_test = selector not in ("collect:", "do:")
            if is_test and type_of(run.resolve(result)) not in _BOOLEANS:
                run.unchecked(f"the block of `{selector}` may answer no Boolean")
            kind = named(answers) if isinstance(answers, str) else answers(collection, result)
            return entangled(derived(kind, selector, collection, block))

        return loop

    return register


def _any_element(collection: Unknown, block: Value) -> Unknown:
    return derived(element_type(collection), "each", collection, block)


def _like(collection: Value, elements: list[Value]) -> Value:
    if type(collection) is tuple:
        return tuple(elements)
    return SequenceValue("Array", tuple(elements))


def _passes(run: Run, test: Value, item: Value) -> bool:
    return run.is_true(call(run, test, item))


def _collected_type(collection: Unknown, result: Value) -> Type:
    name = collection.type.name if collection.type else "List"
    element = type_of(result)
    return named(name, element) if element else named(name)


@_iterating("List Array", "collect:", _collected_type)
def _collect(run: Run, collection: Value, block: Value) -> Value:
    return _like(collection, [call(run, block, item) for item in known_elements(collection)])


@_iterating("List Array", "select:", same_type)
def _select(run: Run, collection: Value, test: Value) -> Value:
    kept = [item for item in known_elements(collection) if _passes(run, test, item)]
    return _like(collection, kept)


@_iterating("List Array", "reject:", same_type)
def _reject(run: Run, collection: Value, test: Value) -> Value:
    kept = [item for item in known_elements(collection) if not _passes(run, test, item)]
    return _like(collection, kept)


@_iterating(COLLECTIONS, "count:", "Integer")
def _count(run: Run, collection: Value, test: Value) -> Value:
    return sum(_passes(run, test, item) for item in known_elements(collection))


@_iterating(COLLECTIONS, "anySatisfy:", "Boolean")
def _any_satisfy(run: Run, collection: Value, test: Value) -> Value:
    return boolean(any(_passes(run, test, item) for item in known_elements(collection)))


@_iterating(COLLECTIONS, "allSatisfy:", "Boolean")
def _all_satisfy(run: Run, collection: Value, test: Value) -> Value:
    return boolean(all(_passes(run, test, item) for item in known_elements(collection)))


@_iterating(COLLECTIONS, "noneSatisfy:", "Boolean")
def _none_satisfy(run: Run, collection: Value, test: Value) -> Value:
    return boolean(not any(_passes(run, test, item) for item in known_elements(collection)))


@_iterating(COLLECTIONS, "do:", "Nil")
def _do(run: Run, collection: Value, block: Value) -> Value:
    for item in known_elements(collection):
        call(run, block, item)
    return NIL


@message(COLLECTIONS, "inject:into:")
def _inject(run: Run, collection: Value, total: Value, block: Value) -> Value | None:
    if type(collection) is not Unknown:
        for item in known_elements(collection):
            total = call(run, block, total, item)
        return total
    kind = type_of(total)
    if not is_pure(block) or type(total) not in (int, Float, str):
        return None
    if not has_at_least(run, collection, 1):
        return total
    so_far = derived(kind, "so far", collection, block)
    result = call(run, block, so_far, _any_element(collection, block))
    # A type that one round keeps, every round keeps.
    if type_of(result) != kind:
        return None
    return entangled(derived(kind, "inject:into:", collection, block))


@message(COLLECTIONS, "detect: detect:ifNone:")
def _detect(run: Run, collection: Value, test: Value, if_none: Value | None = None) -> Value | None:
    if type(collection) is Unknown:
        return None
    for item in known_elements(collection):
        if _passes(run, test, item):
            return item
    if if_none is None:
        raise Raised("`detect:` finds nothing")
    return call(run, if_none)
