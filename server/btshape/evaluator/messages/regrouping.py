"""Sorting, grouping, splitting and pairing the elements of a List."""

from functools import cmp_to_key

from btshape.evaluator.constraints import Constraint
from btshape.evaluator.contents import (
    any_element,
    as_unknown,
    element_type,
    example_of,
    holding,
    join,
    joined_type,
    made_of,
    part_of,
)
from btshape.evaluator.errors import Raised
from btshape.evaluator.facts import Example
from btshape.evaluator.messages.iteration import collection_of, passes, results_for, selected
from btshape.evaluator.messages.table import TABLE, call, message, name_of_class
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import derived, entangled, is_known
from btshape.evaluator.values import BlockValue, Dict, Elements, Unknown, Value, boolean


@message("List", "sort:")
def _sort(run: Run, items: Elements | Unknown, test: Value) -> Value | None:
    if not isinstance(test, BlockValue) or not test.is_pure:
        return None
    if type(items) is tuple and (len(items) < 2 or is_known(items)):
        in_order = _sorted(run, items, test)
        if in_order is not None:
            return in_order
    elif type(items) is tuple:
        passes(run, test, items[0], items[1])  # any sort starts with these, so it raises if they do
    whole = as_unknown(run, items)

    def compare(one: Value) -> Value:
        return boolean(passes(run, test, one, any_element(run, whole, test)))

    results_for(run, whole, test, compare)
    return part_of(run, whole, entangled(derived(whole.type, "sort:", whole, test)), is_all=True)


def _sorted(run: Run, items: Elements, test: Value) -> Elements | None:
    """None if the test leaves the order open, as `<` does for two elements of one rank."""
    is_open = False

    def compare(one: Value, other: Value) -> int:
        nonlocal is_open
        before, after = passes(run, test, one, other), passes(run, test, other, one)
        is_open |= not before and not after and one != other
        return after - before

    in_order = tuple(sorted(items, key=cmp_to_key(compare)))
    return None if is_open else in_order


@message("List", "groupBy:")
def _group(run: Run, items: Elements | Unknown, block: Value) -> Value | None:
    if not isinstance(block, BlockValue) or not block.is_pure:
        return None
    if type(items) is tuple:
        keys = [call(run, block, item) for item in items]
        if is_known(tuple(keys)):
            groups: dict[Value, list[Value]] = {}
            for key, item in zip(keys, items, strict=True):
                groups.setdefault(key, []).append(item)
            return Dict({key: tuple(group) for key, group in groups.items()})
    whole = as_unknown(run, items)
    examples = results_for(run, whole, block, lambda item: call(run, block, item))
    kind = holding("Dictionary", joined_type([each.value for each in examples]), whole.type)
    facts = run.facts.copy()
    group = entangled(derived(whole.type, "group", whole, block))
    facts.note(group, facts.notes_on(whole)._replace(size=None))
    facts.constrain(derived(None, "size", group), Constraint(">=", 1))
    facts.drawn |= {group.identity}
    return made_of(run, derived(kind, "groupBy:", whole, block), [example_of(run, group, facts)])


@message("List", "partition:")
def _partition(run: Run, items: Elements | Unknown, test: Value) -> Value | None:
    matching = TABLE["List"]["select:"](run, items, test)
    others = TABLE["List"]["reject:"](run, items, test)
    if matching is None or others is None:
        return None
    return Dict({"matching": matching, "nonMatching": others})


def _register_while(selector: str, takes: bool) -> None:
    @message("List", selector)
    def split(run: Run, items: Elements | Unknown, test: Value) -> Value | None:
        if not isinstance(test, BlockValue) or not test.is_pure:
            return None
        if type(items) is not Unknown:
            ends = (at for at, item in enumerate(items) if not passes(run, test, item))
            end = next(ends, len(items))
            return items[:end] if takes else items[end:]
        passing = selected(run, items, test, wanted=True)
        if takes:
            return collection_of(run, "List", passing, items, test)
        return part_of(run, items, derived(items.type, selector, items, test))


_register_while("takeWhile:", takes=True)
_register_while("dropWhile:", takes=False)


@message("List", "flatMap:")
def _flat_map(run: Run, items: Elements | Unknown, block: Value) -> Value | None:
    if not isinstance(block, BlockValue) or not block.is_pure:
        return None

    def piece_for(item: Value) -> Value:
        piece = run.narrow(call(run, block, item))
        if name_of_class(run, piece) != "List":
            if type(piece) is not Unknown:
                raise Raised("the block of `flatMap:` answers no List")
            run.unchecked("the block of `flatMap:` may answer no List")
        return piece

    if type(items) is Unknown:
        pieces = [each.value for each in results_for(run, items, block, piece_for)]
    else:
        pieces = [*map(piece_for, items)]
        known = [piece for piece in pieces if type(piece) is tuple]
        if len(known) == len(pieces):
            return tuple(element for piece in known for element in piece)
    kind = holding("List", join([element_type(piece) for piece in pieces if piece != ()]))
    return entangled(derived(kind, "flatMap:", items, block, *pieces))


@message("List", "zip:")
def _zip(run: Run, items: Elements | Unknown, argument: Value) -> Value | None:
    others = run.narrow(argument)
    if name_of_class(run, others) != "List":
        return None
    if type(items) is tuple and type(others) is tuple:
        return tuple(zip(items, others, strict=False))
    pair = tuple(
        entangled(derived(element_type(side), "zip:", items, others, place))
        for place, side in enumerate((items, others))
    )
    drawn = frozenset(each.identity for each in pair)
    return collection_of(run, "List", [Example(pair, run.facts.copy(), drawn)], items, others)
