"""A Dictionary's keys, values and entries, which come in no promised order.

As a List they are an unknown value, with the elements among the path's facts.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from btshape.evaluator.constraints import Constraint
from btshape.evaluator.contents import unknown_size
from btshape.evaluator.errors import NonLocalReturn
from btshape.evaluator.messages.table import TABLE, is_pure, message
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import derived
from btshape.evaluator.values import BlockValue, Elements, Value, type_of

UNORDERED = "Unordered"
_MOST_ROTATIONS = 6
_Element = TypeVar("_Element")


def unordered(run: Run, elements: Elements) -> Value:
    if len(elements) < 2:
        return elements
    run.weigh(elements)
    value = derived(type_of(elements), UNORDERED, elements)
    run.facts.unordered_elements[value.identity] = elements
    run.facts.constrain(unknown_size(run, value), Constraint("=:=", len(elements)))
    return value


def send_unordered(
    run: Run, elements: Elements, selector: str, arguments: Elements
) -> Value | None:
    return TABLE[UNORDERED][selector](run, elements, *arguments)


class _Effect(NamedTuple):
    """Of iterating in one order."""

    value: Value | None
    returns_to: object | None  # the method that a `^` in the block leaves
    outer_values: dict[str, Value]


def in_any_order(
    run: Run,
    elements: tuple[_Element, ...],
    block: Value | None,
    iterate: Callable[[tuple[_Element, ...]], Value | None],
) -> Value | None:
    """None when the effect differs between several orders."""
    if len(elements) < 2 or not isinstance(block, BlockValue):
        return iterate(elements)
    before = block.outer_values()

    def effect_of(order: tuple[_Element, ...]) -> _Effect:
        block.restore(before)
        try:
            effect = _Effect(iterate(order), None, block.outer_values())
        except NonLocalReturn as leaving:
            effect = _Effect(leaving.value, leaving.method, block.outer_values())
        if effect.value is not None:
            run.weigh(effect.value)
        run.weigh(*effect.outer_values.values())
        return effect

    effect = backwards = effect_of(elements[::-1])
    for turn in range(min(len(elements), _MOST_ROTATIONS)):
        effect = effect_of(elements[turn:] + elements[:turn])
        if effect != backwards:
            block.restore(before)
            run.unchecked("the result depends on the order of a Dictionary's entries")
            return None
    if effect.returns_to is not None and effect.value is not None:
        raise NonLocalReturn(effect.returns_to, effect.value)
    return effect.value


def _register_list_to_list(selector: str) -> None:
    """The result is as unordered as the receiver."""

    @message(UNORDERED, selector)
    def handle(run: Run, elements: Elements, block: Value) -> Value | None:
        if not is_pure(block):
            return None
        result = TABLE["List"][selector](run, elements, block)
        return unordered(run, result) if type(result) is tuple else None


def _register_order_free(selector: str) -> None:
    """The List's message, where the order makes no difference."""

    @message(UNORDERED, selector)
    def handle(run: Run, elements: Elements, *arguments: Value) -> Value | None:
        def iterate(order: Elements) -> Value | None:
            return TABLE["List"][selector](run, order, *arguments)

        block = arguments[-1] if arguments else None
        return in_any_order(run, elements, block, iterate)


for _selector in ("collect:", "select:", "reject:", "flatMap:"):
    _register_list_to_list(_selector)
for _selector in (
    *("includes:", "sort", "asSet", "max", "min", "count:"),
    *("anySatisfy:", "allSatisfy:", "noneSatisfy:", "do:", "inject:into:"),
    *("sort:", "unique", "detect:", "detect:ifNone:"),
):
    _register_order_free(_selector)


@message(UNORDERED, "sum")
def _sum(run: Run, elements: Elements) -> Value | None:
    sum_of_list = TABLE["List"]["sum"]
    if elements and all(type(each) is int for each in elements):
        return sum_of_list(run, elements)
    # Floats round differently in another order.
    return sum_of_list(run, derived(type_of(elements), UNORDERED, elements))
