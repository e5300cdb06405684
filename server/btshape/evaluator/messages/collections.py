"""Lists, Arrays, Sets and Tuples. None of them ever changes."""

from collections.abc import Callable

from btshape.evaluator.constraints import Constraint
from btshape.evaluator.contents import (
    any_element,
    as_unknown,
    element_type,
    has_at_least,
    holding,
    join,
    joined_type,
    may_be_empty,
    part_of,
    size_of,
    unknown_size,
)
from btshape.evaluator.errors import Raised
from btshape.evaluator.facts import Notes
from btshape.evaluator.messages.numbers import arithmetic
from btshape.evaluator.messages.objects import are_identical, is_among
from btshape.evaluator.messages.table import (
    TABLE,
    Computation,
    FailureTest,
    class_side,
    message,
    name_of_class,
    pure,
)
from btshape.evaluator.ranges import is_at_most
from btshape.evaluator.run import Run
from btshape.evaluator.spelling import spell
from btshape.evaluator.term_order import instances_in_order
from btshape.evaluator.unknowns import between, derived, entangled, is_known
from btshape.evaluator.values import (
    NIL,
    TRUE,
    Elements,
    Float,
    SequenceValue,
    Symbol,
    Unknown,
    Value,
    boolean,
    elements_of,
    is_project_instance,
    type_of,
)
from btshape.shapes.types import members, named, says_nothing
from btshape.syntax.nodes import Type

COLLECTIONS = "List Array Set"
_SORTABLE = {int, Float, str, Symbol}
_LONGEST_JOIN = 10**7


def known_elements(collection: Value) -> Elements:
    return elements_of(collection) or ()


def _ordered(compute: Computation) -> Computation:
    """For elements of one simple kind, whose order on the BEAM is Python's."""

    def guarded(collection: Value) -> Value | None:
        elements = known_elements(collection)
        kinds = set(map(type, elements))
        return compute(elements) if len(kinds) < 2 and kinds <= _SORTABLE else None

    return guarded


_sorted = _ordered(lambda elements: tuple(sorted(elements)))
_unique = _ordered(lambda elements: tuple(sorted(set(elements))))


def _as_set(collection: Value) -> Value | None:
    elements = known_elements(collection)
    in_order = elements if len(elements) < 2 else _unique(elements) or instances_in_order(elements)
    if type(in_order) is tuple:
        return SequenceValue("Set", in_order)
    if any(map(is_project_instance, elements)):
        return SequenceValue("Set", tuple(dict.fromkeys(elements)), is_loose=True)
    return None


def _as_array(collection: Value) -> Value:
    return SequenceValue("Array", known_elements(collection))


def _extreme(pick: Computation) -> Computation:
    def extreme(elements: Elements) -> Value | None:
        if not elements:
            raise Raised("an empty collection has no largest or smallest element")
        return pick(elements)

    return _ordered(extreme)


def _sum(collection: Value) -> Value | None:
    elements = known_elements(collection)
    if any(element is NIL or type(element) is str for element in elements):
        raise Raised("it adds up something that is no number")
    if not all(type(element) in (int, Float) for element in elements):
        return None
    return _add_up(*elements)


@arithmetic
def _add_up(*numbers: float) -> float:
    # Python's own sum() corrects rounding errors, which the BEAM does not.
    total: float = 0
    for number in numbers:
        total += number
    return total


def _average(collection: Value) -> Value | None:
    count = len(known_elements(collection))
    if not count:
        raise Raised("an empty collection has no average")
    total = _sum(collection)
    return None if total is None else arithmetic(lambda n: float(n) / count)(total)


def _has_no_average(run: Run, collection: Value) -> bool:
    return may_be_empty(run, collection) or _unless_numbers(run, collection)


def _sum_type(collection: Value) -> Type:
    return named("Integer" if element_type(collection) == named("Integer") else "Number")


def _unless_elements_are(*names: str) -> FailureTest:
    def may_fail(run: Run, collection: Value, *_: Value) -> bool:
        kind = element_type(collection)
        return collection != () and not (kind and set(members(kind)) <= {*map(named, names)})

    return may_fail


def _join(elements: Elements, separator: str = "") -> str | None:
    texts = [each for each in elements if type(each) is str]
    if len(texts) < len(elements):
        return None
    if max(len(texts) * len(separator), sum(map(len, texts))) >= _LONGEST_JOIN:
        return None
    return separator.join(texts)


def _flattened(elements: Elements) -> Elements:
    pieces = (_flattened(each) if type(each) is tuple else (each,) for each in elements)
    return tuple(element for piece in pieces for element in piece)


def _flat_type(kind: Type | None) -> Type | None:
    """Of the elements that are left when all Lists are flattened."""
    if kind is None or says_nothing(kind):
        return None
    if kind.kind == "union":
        return join([*map(_flat_type, kind.arguments)])
    if kind.name != "List":
        return kind
    return _flat_type(kind.arguments[0]) if kind.arguments else None


def _joined_type(*lists: Value) -> Type:
    return holding("List", join([element_type(each) for each in lists if each != ()]))


def rebuilt(run: Run, name: str, elements: list[Value]) -> Value:
    """A List, Array or Set of these elements."""
    if name == "List":
        return tuple(elements)
    if name == "Array":
        return SequenceValue("Array", tuple(elements))
    run.weigh(*elements)
    in_order = _as_set(tuple(elements))
    if in_order is not None:
        return in_order
    return entangled(derived(holding("Set", joined_type(elements)), "asSet", *elements))


def _register_rearranging(
    owners: str, selector: str, compute: Computation, answers: str, keeps_all: bool
) -> None:
    """The result has no other elements than the receiver."""

    @message(owners, selector)
    def handle(run: Run, collection: Value) -> Value:
        if type(collection) is not Unknown:
            run.weigh(collection)
            result = compute(collection)
            if result is not None:
                return result
        whole = as_unknown(run, collection)
        part = derived(holding(answers, element_type(whole)), selector, whole)
        result = part_of(run, whole, part, keeps_all)
        if selector == "rest":
            _note_shorter(run, result, whole)
        elif not keeps_all and not may_be_empty(run, whole):
            run.facts.constrain(unknown_size(run, result), Constraint(">=", 1))
        return result


def _note_shorter(run: Run, part: Unknown, whole: Unknown) -> None:
    """For a part that lacks at least one element, if there is any."""
    if not may_be_empty(run, whole):
        most = derived(named("Integer"), "-", unknown_size(run, whole), 1)
        run.facts.note(part, run.facts.notes_on(part)._replace(size=between(0, most, part)))


def _register_adding(selector: str, compute: Computation) -> None:
    @message("List", selector)
    def handle(run: Run, collection: Value, item: Value) -> Value | None:
        if type(collection) is tuple:
            run.spend(len(collection) >> 6)
            return compute(collection, item)
        run.weigh(item)
        result = entangled(derived(_joined_type(collection, (item,)), selector, collection, item))
        run.facts.constrain(unknown_size(run, result), Constraint(">=", 1))
        return result


def _register_cut(selector: str, compute: Callable[[Elements, int], Elements]) -> None:
    @message("List", selector)
    def handle(run: Run, collection: Value, argument: Value) -> Value | None:
        count = _integer(run, argument, selector)
        if count is None:
            return None
        if not _is_at_most(run, 0, count):
            raise Raised(f"`{selector}` is given a negative count")
        if type(collection) is tuple and type(count) is int:
            return compute(collection, count)
        whole = as_unknown(run, collection)
        result = part_of(run, whole, derived(whole.type, selector, whole, count))
        if selector == "drop:" and is_at_most(run.facts, 1, count):
            _note_shorter(run, result, whole)
        return result


def _integer(run: Run, argument: Value, selector: str) -> Value | None:
    """None if its class is not known."""
    argument = run.narrow(argument)
    name = name_of_class(run, argument)
    if name in ("Nil", "Float", "String"):
        raise Raised(f"`{selector}` needs an Integer, and is given `{spell(argument)}`")
    return argument if name == "Integer" else None


def _is_at_most(run: Run, small: Value, large: Value) -> bool:
    """Takes both ways unless it can be shown."""
    if type(small) is int and type(large) is int:
        return small <= large
    if is_at_most(run.facts, small, large):
        return True
    return TABLE["Number"]["<="](run, small, large) is TRUE


_unless_numbers = _unless_elements_are("Integer", "Float", "Number")
_unless_strings = _unless_elements_are("String")

message(f"{COLLECTIONS} Tuple", "size")(size_of)
message(COLLECTIONS, "isEmpty")(lambda run, items: boolean(not has_at_least(run, items, 1)))
message(COLLECTIONS, "isNotEmpty")(lambda run, items: boolean(has_at_least(run, items, 1)))
pure(COLLECTIONS, "sum", _sum, _sum_type, fails=_unless_numbers, looks_inside=True)
pure(COLLECTIONS, "average", _average, "Float", fails=_has_no_average, looks_inside=True)
pure(COLLECTIONS, "max", _extreme(max), element_type, fails=may_be_empty, looks_inside=True)
pure(COLLECTIONS, "min", _extreme(min), element_type, fails=may_be_empty, looks_inside=True)
pure("List", "++", lambda a, b: a + b, _joined_type, "List", reaches_all=False)
pure(
    "List",
    "flatten",
    _flattened,
    lambda c: holding("List", _flat_type(type_of(c))),
    looks_inside=True,
)
pure("List", "join", _join, "String", fails=_unless_strings, looks_inside=True)
pure("List", "join:", _join, "String", "String", fails=_unless_strings, looks_inside=True)
_register_adding("add:", lambda c, item: (*c, item))
_register_adding("addFirst:", lambda c, item: (item, *c))
_register_cut("take:", lambda c, count: c[:count])
_register_cut("drop:", lambda c, count: c[count:])
_register_rearranging(COLLECTIONS, "asList", known_elements, "List", keeps_all=True)
_register_rearranging(COLLECTIONS, "asArray", _as_array, "Array", keeps_all=True)
_register_rearranging(COLLECTIONS, "asSet", _as_set, "Set", keeps_all=False)
_register_rearranging("List", "rest", lambda c: c[1:], "List", keeps_all=False)
_register_rearranging("List", "reversed", lambda c: c[::-1], "List", keeps_all=True)
_register_rearranging("List", "sort", _sorted, "List", keeps_all=True)
_register_rearranging("List", "unique", _unique, "List", keeps_all=False)


def _built_from_list(name: str) -> None:
    @message(class_side(name), "withAll: new:")
    def build(run: Run, _: Value, elements: Value) -> Value | None:
        elements = run.narrow(elements)
        if name_of_class(run, elements) != "List":
            return None
        return TABLE["List"][f"as{name}"](run, elements)


for _name in COLLECTIONS.split():
    _built_from_list(_name)


@message(COLLECTIONS, "includes:")
def _includes(run: Run, collection: Value, item: Value) -> Value:
    if type(collection) is not Unknown:
        run.spend(len(known_elements(collection)) >> 2)
        return boolean(is_among(run, item, known_elements(collection)))
    run.weigh(item)
    found = derived(named("Boolean"), "includes:", collection, item)
    return found if is_known(item) else entangled(found)


@message("List", "indexOf:")
def _index_of(run: Run, collection: Elements | Unknown, item: Value) -> Value | None:
    if type(collection) is Unknown:
        if not run.is_true(_includes(run, collection, item)):
            return NIL
        return between(1, unknown_size(run, collection), collection, item)
    run.spend(len(collection) >> 2)
    places = (at for at, each in enumerate(collection, 1) if are_identical(run, item, each))
    return next(places, NIL)


@message("List Array Tuple", "at:")
def _at(run: Run, collection: Value, argument: Value) -> Value | None:
    index = argument if type(argument) is int else _integer(run, argument, "at:")
    if index is None:
        return None
    if not _is_at_most(run, 1, index) or not _is_at_most(run, index, size_of(run, collection)):
        raise Raised(f"there is no element {spell(index)}")
    if type(collection) is not Unknown and type(index) is int:
        return known_elements(collection)[index - 1]
    if name_of_class(run, collection) == "Tuple":
        return derived(None, "at:", collection, index)
    return any_element(run, as_unknown(run, collection), index)


def _register_end(selector: str, index: int) -> None:
    @message("List Array", selector)
    def handle(run: Run, collection: Value) -> Value:
        if not has_at_least(run, collection, 1):
            raise Raised(f"`{selector}` is sent to an empty collection")
        if type(collection) is Unknown:
            return any_element(run, collection, index)
        return known_elements(collection)[min(index, 0)]


_register_end("first", 1)
_register_end("last", -1)


@message("List", "from:to:")
def _slice(run: Run, collection: Value, first: Value, last: Value) -> Value | None:
    start, end = _integer(run, first, "from:to:"), _integer(run, last, "from:to:")
    if start is None or end is None:
        return None
    if not _is_at_most(run, 1, start):
        raise Raised("`from:to:` starts below 1")
    if type(collection) is tuple and type(start) is int and type(end) is int:
        return collection[start - 1 : max(end, 0)]
    whole = as_unknown(run, collection)
    return part_of(run, whole, derived(whole.type, "from:to:", whole, start, end))


@message("Array", "at:put:")
def _at_put(run: Run, array: SequenceValue | Unknown, index: Value, item: Value) -> Value | None:
    if _at(run, array, index) is None:  # raises if there is no such element
        return None
    if type(array) is SequenceValue and type(index) is int:
        return SequenceValue("Array", (*array.elements[: index - 1], item, *array.elements[index:]))
    kind = holding("Array", join([element_type(array), type_of(item)]))
    result = entangled(derived(kind, "at:put:", array, index, item))
    run.facts.note(result, Notes(size=unknown_size(run, as_unknown(run, array))))
    return result
