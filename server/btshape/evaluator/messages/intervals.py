"""Counting: Intervals, and the loops of an Integer."""

from btshape.evaluator.facts import Example
from btshape.evaluator.messages.iteration import carry, collection_of, do
from btshape.evaluator.messages.table import TABLE, call, message, name_of_class
from btshape.evaluator.run import LOOP_ROUND_COST, Run
from btshape.evaluator.unknowns import between, derived
from btshape.evaluator.values import NIL, Dict, Instance, Value, symbol

_FIELDS = (symbol("from"), symbol("to"), symbol("step"))


def _numbers(run: Run, first: Value, last: Value, step: Value) -> Value | None:
    """The List of the numbers that are counted."""
    last = run.narrow(last)
    if type(step) is not int or step == 0 or name_of_class(run, last) != "Integer":
        return None
    if type(first) is int and type(last) is int:
        run.spend(max((last - first) // step, 0) * LOOP_ROUND_COST)
        return tuple(range(first, last + (1 if step > 0 else -1), step))
    low, high = (first, last) if step > 0 else (last, first)
    counter = between(low, high, step)
    example = Example(counter, run.facts.copy(), frozenset({counter.identity}))
    return collection_of(run, "List", [example], first, last, step)


@message("Integer", "to: to:by:")
def _interval(run: Run, first: Value, last: Value, step: Value = 1) -> Value | None:
    last = run.narrow(last)
    if type(step) is not int or step == 0 or name_of_class(run, last) != "Integer":
        return None
    return Instance("Interval", Dict(dict(zip(_FIELDS, (first, last, step), strict=True))))


@message("Integer", "to:by:do:")
def _count_by(run: Run, first: Value, last: Value, step: Value, block: Value) -> Value | None:
    numbers = _numbers(run, first, last, step)
    if numbers is None or do(run, numbers, block) is None:
        return None
    return derived(None, "to:do:", NIL)


message("Integer", "to:do:")(lambda run, first, last, block: _count_by(run, first, last, 1, block))


@message("Integer", "timesRepeat:")
def _repeat(run: Run, count: Value, block: Value) -> Value | None:
    def once(total: Value, _: Value) -> Value:
        call(run, block)
        return total

    numbers = _numbers(run, 1, count, 1)
    if numbers is None or carry(run, numbers, block, NIL, once) is None:
        return None
    return derived(None, "timesRepeat:", NIL)


def _register_as_list(selector: str) -> None:
    @message("Interval", selector)
    def handle(run: Run, interval: Value, *arguments: Value) -> Value | None:
        if type(interval) is not Instance:
            return None
        numbers = _numbers(run, *(interval.fields.items[key] for key in _FIELDS))
        return None if numbers is None else TABLE["List"][selector](run, numbers, *arguments)


for _selector in (
    *("asList", "asArray", "asSet", "size", "isEmpty", "isNotEmpty", "sum", "includes:"),
    *("do:", "collect:", "select:", "reject:", "inject:into:", "detect:", "detect:ifNone:"),
    *("count:", "anySatisfy:", "allSatisfy:", "noneSatisfy:"),
):
    _register_as_list(_selector)
