"""A Dictionary's keys, values and entries, which come in no promised order.

As a List they are an unknown value, with the elements among the path's facts.
"""

from collections.abc import Callable

from btshape.evaluator.messages.collections import size_of
from btshape.evaluator.messages.table import TABLE, handler_for, is_pure, message
from btshape.evaluator.run import Run
from btshape.evaluator.values import Answer, BlockValue, Value, derived, type_of

UNORDERED = "Unordered"
_MOST_ROTATIONS = 6
Elements = tuple[Value, ...]


def unordered(run: Run, elements: Elements) -> Value:
    if len(elements) < 2:
        return elements
    run.weigh(elements)
    value = derived(type_of(elements), UNORDERED, elements)
    run.facts["elements", value.term] = elements
    run.assume(size_of(run, value), "=:=", len(elements))
    return value


def send_unordered(run: Run, elements: Elements, selector: str, arguments: Elements) -> Value:
    return TABLE[UNORDERED][selector](run, elements, *arguments)


def in_any_order(
    run: Run, elements: Elements, block: Value, iterate: Callable[[Elements], Value]
) -> Value:
    """Answers NotImplemented when the outcome differs between several orders."""
    if len(elements) < 2 or not isinstance(block, BlockValue):
        return iterate(elements)
    turns = range(min(len(elements), _MOST_ROTATIONS))
    before, outcomes = block.outer_values(), []
    for order in [elements[::-1], *(elements[turn:] + elements[:turn] for turn in turns)]:
        block.restore(before)
        try:
            method, value = None, iterate(order)
        except Answer as answer:
            method, value = answer.method, answer.value
        outer = block.outer_values()
        run.weigh(value, *outer.values())
        outcomes.append((method, value, outer))
        if outcomes[-1] != outcomes[0]:
            block.restore(before)
            run.unchecked("the result depends on the order of a Dictionary's entries")
            return NotImplemented
    if method is not None:
        raise Answer(method, value)
    return value


def _as_for_list(selector: str, keeps_order: bool = False) -> None:
    handler = handler_for("List", selector)
    assert handler

    @message(UNORDERED, selector)
    def handle(run: Run, elements: Elements, *arguments: Value) -> Value:
        def iterate(order: Elements) -> Value:
            return handler(run, order, *arguments)

        block = arguments[-1] if arguments else None
        if not keeps_order:
            return in_any_order(run, elements, block, iterate)
        return unordered(run, iterate(elements)) if is_pure(block) else NotImplemented


for _selector in ("collect:", "select:", "reject:"):
    _as_for_list(_selector, keeps_order=True)
for _selector in (
    *("includes:", "sort", "asSet", "max", "min", "count:"),
    *("anySatisfy:", "allSatisfy:", "noneSatisfy:", "do:", "inject:into:"),
):
    _as_for_list(_selector)


@message(UNORDERED, "sum")
def _sum(run: Run, elements: Elements) -> Value:
    # Floats round differently in another order.
    in_order = elements if all(type(each) is int for each in elements) else None
    return TABLE["List"]["sum"](run, in_order or derived(type_of(elements), UNORDERED, elements))
