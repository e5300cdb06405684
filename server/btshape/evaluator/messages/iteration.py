"""The messages that run a block for each element of a List, an Array or a Set."""

from collections.abc import Callable

from btshape.evaluator.constraints import Constraint
from btshape.evaluator.contents import (
    any_element,
    example_of,
    holding,
    joined_type,
    made_of,
    unknown_size,
)
from btshape.evaluator.errors import Raised
from btshape.evaluator.facts import Example
from btshape.evaluator.folding import fold
from btshape.evaluator.messages.collections import COLLECTIONS, known_elements, rebuilt
from btshape.evaluator.messages.table import call, is_pure, message, name_of_class
from btshape.evaluator.rounds import every_round, leave_early
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import between, derived, entangled
from btshape.evaluator.values import (
    NIL,
    BlockValue,
    Elements,
    Unknown,
    Value,
    boolean,
    sure_type,
    symbol,
)
from btshape.shapes.types import named, overlaps


def passes(run: Run, test: Value, *items: Value) -> bool:
    return run.is_true(call(run, test, *items))


def _may_pass(run: Run, test: Value, item: Value) -> bool:
    """For messages that may take an answer that is no Boolean for false, rather than raise."""
    answer = run.narrow(call(run, test, item))
    kind = sure_type(answer)
    if kind and not overlaps(kind, named("Boolean"), run.lineage):
        run.unchecked("a block answers no Boolean")
        return False
    return run.is_true(answer)


def results_for(
    run: Run, collection: Unknown, block: BlockValue, body: Callable[[Value], Value | None]
) -> list[Example]:
    """All that `body` can answer for an element, other than None."""
    size = unknown_size(run, collection)
    if not run.allows(size, Constraint(">=", 1)):
        return []

    def one_round() -> Value | None:
        run.facts.constrain(size, Constraint(">=", 1))
        return body(any_element(run, collection, block))

    rounds = every_round(run, block, one_round)
    leave_early(run, collection, block, rounds)
    return [example_of(run, each.value, each.facts) for each in rounds.finished]


def collection_of(run: Run, name: str, examples: list[Example], *inputs: Value) -> Unknown:
    kind = holding(name, joined_type([each.value for each in examples]))
    return made_of(run, derived(kind, name, *inputs), examples)


def selected(run: Run, collection: Unknown, test: BlockValue, wanted: bool) -> list[Example]:
    """The elements for which the test answers `wanted`."""
    return results_for(
        run, collection, test, lambda item: item if passes(run, test, item) == wanted else None
    )


def _is_plain_block(block: Value) -> bool:
    return isinstance(block, BlockValue) and not block.outer_values()


@message(COLLECTIONS, "collect:")
def collect(run: Run, collection: Value, block: Value) -> Value | None:
    name = name_of_class(run, collection) or "List"
    if type(collection) is not Unknown:
        return rebuilt(run, name, [call(run, block, item) for item in known_elements(collection)])
    if not isinstance(block, BlockValue) or not _is_plain_block(block):
        return None
    examples = results_for(run, collection, block, lambda item: call(run, block, item))
    result = collection_of(run, name, examples, collection, block)
    if name != "Set":
        size = unknown_size(run, collection)
        run.facts.note(result, run.facts.notes_on(result)._replace(size=size))
    return result


def _register_filter(selector: str, wanted: bool) -> None:
    @message(COLLECTIONS, selector)
    def keep(run: Run, collection: Value, test: Value) -> Value | None:
        name = name_of_class(run, collection) or "List"
        if type(collection) is not Unknown:
            items = known_elements(collection)
            holds = _may_pass if name == "Array" else passes
            kept = [item for item in items if holds(run, test, item) == wanted]
            return rebuilt(run, name, [*map(run.resolve, kept)])
        if not isinstance(test, BlockValue) or not _is_plain_block(test):
            return None
        return collection_of(run, name, selected(run, collection, test, wanted), collection, test)


_register_filter("select:", wanted=True)
_register_filter("reject:", wanted=False)


def _register_tally(selector: str, tally: Callable[[Run, Elements, Value], Value]) -> None:
    @message(COLLECTIONS, selector)
    def handle(run: Run, collection: Value, test: Value) -> Value | None:
        if type(collection) is not Unknown:
            return tally(run, known_elements(collection), test)
        if not isinstance(test, BlockValue) or not _is_plain_block(test):
            return None
        results_for(run, collection, test, lambda item: boolean(passes(run, test, item)))
        if selector == "count:":
            return between(0, unknown_size(run, collection), collection, test)
        return entangled(derived(named("Boolean"), selector, collection, test))


_register_tally("count:", lambda run, items, test: sum(passes(run, test, each) for each in items))
_register_tally(
    "anySatisfy:", lambda run, items, test: boolean(any(passes(run, test, each) for each in items))
)
_register_tally(
    "allSatisfy:", lambda run, items, test: boolean(all(passes(run, test, each) for each in items))
)
_register_tally(
    "noneSatisfy:",
    lambda run, items, test: boolean(not any(passes(run, test, each) for each in items)),
)


def carry(
    run: Run, collection: Value, block: Value, total: Value, step: Callable[[Value, Value], Value]
) -> Value | None:
    """Takes a total through `step` with each element."""
    if type(collection) is Unknown:
        return fold(run, collection, block, total, step) if isinstance(block, BlockValue) else None
    for item in known_elements(collection):
        total = step(total, item)
    return total


@message(COLLECTIONS, "inject:into:")
def _inject(run: Run, collection: Value, total: Value, block: Value) -> Value | None:
    return carry(run, collection, block, total, lambda so_far, item: call(run, block, so_far, item))


@message(COLLECTIONS, "do:")
def do(run: Run, collection: Value, block: Value) -> Value | None:
    def visit(_: Value, item: Value) -> Value:
        call(run, block, item)
        return NIL

    return carry(run, collection, block, NIL, visit)


@message("List", "do:")
def _list_do(run: Run, collection: Value, block: Value) -> Value | None:
    """The compiler turns it into Erlang's `foreach`, whatever its signature says."""
    return None if do(run, collection, block) is None else symbol("ok")


@message(COLLECTIONS, "eachWithIndex:")
def _with_index(run: Run, collection: Value, block: Value) -> Value | None:
    def visit(count: Value, item: Value) -> Value:
        if type(collection) is not Unknown and type(count) is int:
            call(run, block, item, count + 1)
            return count + 1
        call(run, block, item, between(1, unknown_size(run, collection), collection, block))
        return count

    return None if carry(run, collection, block, 0, visit) is None else NIL


@message(COLLECTIONS, "detect: detect:ifNone:")
def _detect(run: Run, collection: Value, test: Value, if_none: Value | None = None) -> Value | None:
    if type(collection) is not Unknown:
        for item in known_elements(collection):
            if _may_pass(run, test, item):
                return item
    elif not isinstance(test, BlockValue) or not is_pure(test):
        return None
    elif examples := selected(run, collection, test, wanted=True):
        matching = collection_of(run, "List", examples, collection, test)
        if run.compare(unknown_size(run, matching), ">=", 1):
            return any_element(run, matching, 1)
    if if_none is None:
        raise Raised("`detect:` finds nothing")
    # A List may take anything else for the answer itself.
    return call(run, if_none) if isinstance(if_none, BlockValue) else None
