"""What only a Set understands."""

from collections.abc import Callable

from btshape.evaluator.contents import element_type, holding, join, part_of
from btshape.evaluator.messages.collections import known_elements, rebuilt
from btshape.evaluator.messages.table import class_side, is_acceptable, message, name_of_class
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import derived, entangled, is_known
from btshape.evaluator.values import SequenceValue, Value, boolean, type_of
from btshape.shapes.types import named

_EMPTY = SequenceValue("Set", ())

message(class_side("Set"), "new")(lambda run, _: _EMPTY)


def _is_set(run: Run, argument: Value, selector: str) -> bool:
    is_typed = name_of_class(run, argument) is not None
    return is_typed and is_acceptable(run, argument, "Set", selector, checks_types=True)


@message("Set", "union:")
def _union(run: Run, one: Value, argument: Value) -> Value | None:
    other = run.narrow(argument)
    if not _is_set(run, other, "union:"):
        return None
    if type(one) is SequenceValue and type(other) is SequenceValue:
        return rebuilt(run, "Set", [*one.elements, *other.elements])
    kind = holding("Set", join([element_type(each) for each in (one, other) if each != _EMPTY]))
    return entangled(derived(kind, "union:", one, other))


def _register_subset(selector: str, keeps: Callable[[Value, set[Value]], bool]) -> None:
    @message("Set", selector)
    def subset(run: Run, one: Value, argument: Value) -> Value | None:
        other = run.narrow(argument)
        if not _is_set(run, other, selector):
            return None
        run.weigh(one, other)
        if not is_known(one) or not is_known(other):
            return part_of(run, one, derived(type_of(one), selector, one, other))
        others = set(known_elements(other))
        return SequenceValue("Set", tuple(e for e in known_elements(one) if keeps(e, others)))


_register_subset("intersection:", lambda element, others: element in others)
_register_subset("difference:", lambda element, others: element not in others)


@message("Set", "add:")
def _add(run: Run, elements: Value, item: Value) -> Value | None:
    return _union(run, elements, SequenceValue("Set", (item,)))


@message("Set", "remove:")
def _remove(run: Run, elements: Value, item: Value) -> Value:
    run.weigh(elements, item)
    if is_known(elements) and is_known(item):
        return SequenceValue("Set", tuple(e for e in known_elements(elements) if e != item))
    return part_of(run, elements, derived(type_of(elements), "remove:", elements, item))


@message("Set", "isSubsetOf:")
def _is_subset(run: Run, one: Value, argument: Value) -> Value | None:
    other = run.narrow(argument)
    if not _is_set(run, other, "isSubsetOf:"):
        return None
    run.weigh(one, other)
    if is_known(one) and is_known(other):
        return boolean(set(known_elements(one)) <= set(known_elements(other)))
    return entangled(derived(named("Boolean"), "isSubsetOf:", one, other))
