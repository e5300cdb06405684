"""Lists, Arrays, Sets and Tuples. None of them ever changes."""

from btshape.evaluator.constraints import Constraint
from btshape.evaluator.errors import Raised
from btshape.evaluator.messages.numbers import arithmetic
from btshape.evaluator.messages.objects import are_identical, is_among
from btshape.evaluator.messages.table import (
    TABLE,
    Computation,
    FailureTest,
    TypeRule,
    class_side,
    message,
    name_of_class,
    pure,
    same_type,
)
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import derived, entangled, is_known
from btshape.evaluator.values import (
    NIL,
    Elements,
    Float,
    SequenceValue,
    Symbol,
    Unknown,
    Value,
    boolean,
    elements_of,
    type_of,
)
from btshape.shapes.types import named, union
from btshape.syntax.nodes import Type

COLLECTIONS = "List Array Set"
_SORTABLE = {int, Float, str, Symbol}
_LONGEST_JOIN = 10**7


def unknown_size(run: Run, collection: Value) -> Unknown:
    size = derived(named("Integer"), "size", collection)
    run.facts.constrain(size, Constraint(">=", 0))
    return size


def size_of(run: Run, collection: Value) -> int | Unknown:
    elements = elements_of(collection)
    return unknown_size(run, collection) if elements is None else len(elements)


def has_at_least(run: Run, collection: Value, count: int) -> bool:
    size = size_of(run, collection)
    return run.compare(size, ">=", count) if type(size) is Unknown else size >= count


def element_type(collection: Value) -> Type | None:
    kind = type_of(collection)
    return kind.arguments[0] if kind and len(kind.arguments) == 1 else None


def _holding(name: str) -> TypeRule:
    def answer(collection: Value, *_: Value) -> Type:
        element = element_type(collection)
        return named(name, element) if element else named(name)

    return answer


def known_elements(collection: Value) -> Elements:
    return elements_of(collection) or ()


def _ordered(compute: Computation) -> Computation:
    """For elements of one simple kind, whose order on the BEAM is Python's."""

    def guarded(collection: Value) -> Value | None:
        elements = known_elements(collection)
        kinds = set(map(type, elements))
        return compute(elements) if len(kinds) < 2 and kinds <= _SORTABLE else None

    return guarded


_as_set = _ordered(lambda elements: SequenceValue("Set", tuple(sorted(set(elements)))))


def _extreme(pick: Computation) -> Computation:
    def extreme(elements: Elements) -> Value | None:
        if not elements:
            raise Raised("an empty collection has no largest or smallest element")
        return pick(elements)

    return _ordered(extreme)


def _sum(collection: Value) -> Value | None:
    elements = known_elements(collection)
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


def _sum_type(collection: Value) -> Type:
    return named("Integer" if element_type(collection) == named("Integer") else "Number")


def _unless_elements_are(*names: str) -> FailureTest:
    return lambda run, collection, *_: element_type(collection) not in [*map(named, names)]


def _may_be_empty(run: Run, collection: Value) -> bool:
    size = size_of(run, collection)
    return type(size) is Unknown and run.allows(size, Constraint("<", 1))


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


def _joined_type(*lists: Value) -> Type:
    elements = [element_type(each) for each in lists if each != ()]
    known = [element for element in elements if element]
    return named("List", union(known)) if known and all(elements) else named("List")


def _type_with(collection: Value, item: Value) -> Type:
    return _joined_type(collection, (item,))


_unless_numbers = _unless_elements_are("Integer", "Float", "Number")
_unless_strings = _unless_elements_are("String")

message(f"{COLLECTIONS} Tuple", "size")(size_of)
message(COLLECTIONS, "isEmpty")(lambda run, items: boolean(not has_at_least(run, items, 1)))
message(COLLECTIONS, "isNotEmpty")(lambda run, items: boolean(has_at_least(run, items, 1)))
pure(COLLECTIONS, "asList", known_elements, _holding("List"))
pure(COLLECTIONS, "asArray", lambda c: SequenceValue("Array", known_elements(c)), _holding("Array"))
pure(COLLECTIONS, "asSet", _as_set, _holding("Set"), looks_inside=True)
pure(COLLECTIONS, "sum", _sum, _sum_type, fails=_unless_numbers, looks_inside=True)
pure(COLLECTIONS, "max", _extreme(max), element_type, fails=_may_be_empty, looks_inside=True)
pure(COLLECTIONS, "min", _extreme(min), element_type, fails=_may_be_empty, looks_inside=True)
pure("List", "++", lambda a, b: a + b, _joined_type, "List", reaches_all=False)
pure("List", "add:", lambda c, item: (*c, item), _type_with, "*", reaches_all=False)
pure("List", "addFirst:", lambda c, item: (item, *c), _type_with, "*", reaches_all=False)
pure("List", "flatten", _flattened, "List", looks_inside=True)
pure("List", "rest", lambda c: c[1:], same_type)
pure("List", "reversed", lambda c: c[::-1], same_type)
pure("List", "take:", lambda c, n: c[:n] if n >= 0 else None, same_type, "Integer")
pure("List", "drop:", lambda c, n: c[n:] if n >= 0 else None, same_type, "Integer")
pure("List", "sort", _ordered(lambda c: tuple(sorted(c))), same_type, looks_inside=True)
pure("List", "unique", _ordered(lambda c: tuple(sorted(set(c)))), same_type, looks_inside=True)
pure("List", "join", _join, "String", fails=_unless_strings, looks_inside=True)
pure("List", "join:", _join, "String", "String", fails=_unless_strings, looks_inside=True)
pure("Set", "add:", lambda c, item: _as_set((*c.elements, item)), "Set", "*", looks_inside=True)


message(class_side("Set"), "new")(lambda run, _: SequenceValue("Set", ()))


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
        return None
    run.spend(len(collection) >> 2)
    places = (at for at, each in enumerate(collection, 1) if are_identical(run, item, each))
    return next(places, NIL)


@message("List Array Tuple", "at:")
def _at(run: Run, collection: Value, index: Value) -> Value | None:
    if type(index) is not int:
        return None
    if index < 1 or not has_at_least(run, collection, index):
        raise Raised(f"there is no element {index}")
    if type(collection) is Unknown:
        return derived(element_type(collection), "at:", collection, index)
    return known_elements(collection)[index - 1]


message("List Array", "first")(lambda run, collection: _at(run, collection, 1))


@message("List Array", "last")
def _last(run: Run, collection: Value) -> Value:
    _at(run, collection, 1)
    if type(collection) is Unknown:
        return derived(element_type(collection), "last", collection)
    return known_elements(collection)[-1]


@message("Array", "at:put:")
def _at_put(run: Run, array: SequenceValue | Unknown, index: Value, item: Value) -> Value | None:
    if type(array) is Unknown or type(index) is not int:
        return None
    _at(run, array, index)  # raises if there is no such element
    return SequenceValue("Array", (*array.elements[: index - 1], item, *array.elements[index:]))
