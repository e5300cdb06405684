"""Lists, Arrays, Sets and Tuples. None of them ever changes."""

from collections.abc import Callable
from functools import reduce

from btshape.evaluator.messages.numbers import arithmetic
from btshape.evaluator.messages.objects import are_identical, is_among
from btshape.evaluator.messages.table import (
    TABLE,
    Handler,
    call,
    class_side,
    is_pure,
    message,
    name_of_class,
    pure,
    same_type,
)
from btshape.evaluator.run import Raised, Run
from btshape.evaluator.values import (
    NIL,
    Float,
    Sequence,
    Symbol,
    Unknown,
    Value,
    boolean,
    derived,
    elements_of,
    entangled,
    is_known,
    type_of,
)
from btshape.shapes.types import named, union
from btshape.syntax.nodes import Type

_ALL = "List Array Set"


def size_of(run: Run, collection: Value) -> Value:
    if (elements := elements_of(collection)) is not None:
        return len(elements)
    size = derived(named("Integer"), "size", collection)
    run.assume(size, ">=", 0)
    return size


def has_at_least(run: Run, collection: Value, count: int) -> bool:
    size = size_of(run, collection)
    return run.compare(size, ">=", count) if type(size) is Unknown else bool(size >= count)


def _element_type(collection: Value) -> Type | None:
    kind = type_of(collection)
    return kind.arguments[0] if kind and len(kind.arguments) == 1 else None


def _holding(name: str) -> Callable[..., Type]:
    def answer(collection: Value, *_: Value) -> Type:
        element = _element_type(collection)
        return named(name, element) if element else named(name)

    return answer


def _items(collection: Value) -> tuple[Value, ...]:
    return elements_of(collection) or ()


def _ordered(compute: Handler) -> Handler:
    """For elements of one simple kind, whose order on the BEAM is Python's."""

    def guarded(collection: Value) -> Value:
        kinds = set(map(type, _items(collection)))
        return (
            compute(_items(collection)) if len(kinds) < 2 and kinds <= _SORTABLE else NotImplemented
        )

    return guarded


_SORTABLE = {int, Float, str, Symbol}
_as_set = _ordered(lambda elements: Sequence("Set", tuple(sorted(set(elements)))))


def _extreme(pick: Handler) -> Handler:
    def extreme(elements: tuple[Value, ...]) -> Value:
        if not elements:
            raise Raised("an empty collection has no largest or smallest element")
        return pick(elements)

    return _ordered(extreme)


def _sum(collection: Value) -> Value:
    if not all(type(element) in (int, Float) for element in _items(collection)):
        return NotImplemented
    # Python's own sum() corrects rounding errors, which the BEAM does not.
    return arithmetic(lambda: reduce(lambda total, each: total + each, _items(collection), 0))()


def _sum_type(collection: Value) -> Type:
    return named("Integer" if _element_type(collection) == named("Integer") else "Number")


def _unless_elements_are(*names: str) -> Callable[..., bool]:
    return lambda run, collection, *_: _element_type(collection) not in [*map(named, names)]


def _may_be_empty(run: Run, collection: Value) -> bool:
    size = size_of(run, collection)
    return type(size) is Unknown and run.allows(size, ("<", 1, True))


def _join(elements: tuple[Value, ...], separator: str = "") -> Value:
    joinable = set(map(type, elements)) <= {str} and len(elements) * len(separator) < 10**7
    return (
        separator.join(elements) if joinable and sum(map(len, elements)) < 10**7 else NotImplemented
    )


def _flattened(elements: tuple[Value, ...]) -> Value:
    pieces = (_flattened(each) if type(each) is tuple else (each,) for each in elements)
    return tuple(element for piece in pieces for element in piece)


def _joined_type(*lists: Value) -> Type:
    elements = [_element_type(each) for each in lists if each != ()]
    known = [element for element in elements if element]
    return named("List", union(known)) if known and all(elements) else named("List")


message(f"{_ALL} Tuple", "size")(size_of)
message(_ALL, "isEmpty")(lambda run, items: boolean(not has_at_least(run, items, 1)))
message(_ALL, "isNotEmpty")(lambda run, items: boolean(has_at_least(run, items, 1)))
pure(_ALL, "asList", _items, _holding("List"))
pure(_ALL, "asArray", lambda c: Sequence("Array", _items(c)), _holding("Array"))
pure(_ALL, "asSet", _as_set, _holding("Set"), looks_inside=True)
pure(_ALL, "sum", _sum, _sum_type, "", _unless_elements_are("Integer", "Float", "Number"), True)
pure(_ALL, "max", _extreme(max), _element_type, fails=_may_be_empty, looks_inside=True)
pure(_ALL, "min", _extreme(min), _element_type, fails=_may_be_empty, looks_inside=True)
pure("List", "++", lambda a, b: a + b, _joined_type, "List", reaches_all=False)
pure(
    "List",
    "add:",
    lambda c, item: (*c, item),
    lambda c, item: _joined_type(c, (item,)),
    "*",
    reaches_all=False,
)
pure(
    "List",
    "addFirst:",
    lambda c, item: (item, *c),
    lambda c, item: _joined_type(c, (item,)),
    "*",
    reaches_all=False,
)
pure("List", "flatten", _flattened, "List", looks_inside=True)
pure("List", "rest", lambda c: c[1:], same_type)
pure("List", "reversed", lambda c: c[::-1], same_type)
pure("List", "take:", lambda c, n: c[:n] if n >= 0 else NotImplemented, same_type, "Integer")
pure("List", "drop:", lambda c, n: c[n:] if n >= 0 else NotImplemented, same_type, "Integer")
pure("List", "sort", _ordered(lambda c: tuple(sorted(c))), same_type, looks_inside=True)
pure("List", "unique", _ordered(lambda c: tuple(sorted(set(c)))), same_type, looks_inside=True)
pure("List", "join", _join, "String", "", _unless_elements_are("String"), True)
pure("List", "join:", _join, "String", "String", _unless_elements_are("String"), True)
pure("Set", "add:", lambda c, item: _as_set((*c.elements, item)), "Set", "*", looks_inside=True)


message(class_side("Set"), "new")(lambda run, _: Sequence("Set", ()))


def _built_from_list(name: str) -> None:
    @message(class_side(name), "withAll: new:")
    def build(run: Run, _: Value, elements: Value) -> Value:
        is_list = name_of_class(run, elements := run.narrow(elements)) == "List"
        return TABLE["List"][f"as{name}"](run, elements) if is_list else NotImplemented


for _name in _ALL.split():
    _built_from_list(_name)


@message(_ALL, "includes:")
def _includes(run: Run, collection: Value, item: Value) -> Value:
    if type(collection) is not Unknown:
        run.spend(len(_items(collection)) >> 2)
        return boolean(is_among(run, item, _items(collection)))
    run.weigh(item)
    found = derived(named("Boolean"), "includes:", collection, item)
    return found if is_known(item) else entangled(found)


@message("List", "indexOf:")
def _index_of(run: Run, collection: Value, item: Value) -> Value:
    if type(collection) is Unknown:
        return NotImplemented
    run.spend(len(collection) >> 2)
    places = (at for at, each in enumerate(collection, 1) if are_identical(run, item, each))
    return next(places, NIL)


@message("List Array Tuple", "at:")
def _at(run: Run, collection: Value, index: Value) -> Value:
    if type(index) is not int:
        return NotImplemented
    if index < 1 or not has_at_least(run, collection, index):
        raise Raised(f"there is no element {index}")
    if type(collection) is Unknown:
        return derived(_element_type(collection), "at:", collection, index)
    return _items(collection)[index - 1]


message("List Array", "first")(lambda run, collection: _at(run, collection, 1))


@message("List Array", "last")
def _last(run: Run, collection: Value) -> Value:
    _at(run, collection, 1)
    if type(collection) is Unknown:
        return derived(_element_type(collection), "last", collection)
    return _items(collection)[-1]


@message("Array", "at:put:")
def _at_put(run: Run, array: Value, index: Value, item: Value) -> Value:
    if type(array) is Unknown or _at(run, array, index) is NotImplemented:
        return NotImplemented
    return Sequence("Array", (*array.elements[: index - 1], item, *array.elements[index:]))


def _iterating(
    owners: str, selector: str, answers: Callable[..., Type | None]
) -> Callable[[Handler], Handler]:
    """Registers a message that runs a block for each element.

    Over unknown elements the block runs once, on one that stands for all, unless there are none.
    """

    def register(each: Handler) -> Handler:
        def handle(run: Run, collection: Value, *arguments: Value) -> Value:
            if type(collection) is not Unknown:
                return each(run, collection, *arguments)
            block = arguments[0]
            if not is_pure(block):
                return NotImplemented
            if not has_at_least(run, collection, 1):
                name = name_of_class(run, collection)
                return each(run, () if name == "List" else Sequence(str(name), ()), *arguments)
            result = call(run, block, derived(_element_type(collection), "each", collection, block))
            if (
                selector not in ("collect:", "do:")
                and type_of(run.resolve(result)) not in _BOOLEANS
            ):
                run.unchecked(f"the block of `{selector}` may answer no Boolean")
            return entangled(derived(answers(collection, result), selector, collection, block))

        return message(owners, selector)(handle)

    return register


_BOOLEANS = [named("Boolean"), named("True"), named("False")]


def _like(collection: Value, elements: list[Value]) -> Value:
    return tuple(elements) if type(collection) is tuple else Sequence("Array", tuple(elements))


def _passing(run: Run, collection: Value, block: Value, wanted: bool = True) -> list[Value]:
    return [item for item in _items(collection) if run.is_true(call(run, block, item)) == wanted]


def _collected(collection: Unknown, result: Value) -> Type:
    name, element = collection.type.name if collection.type else "List", type_of(result)
    return named(name, element) if element else named(name)


def _boolean(*_: Value) -> Type:
    return named("Boolean")


_iterating("List Array", "collect:", _collected)(
    lambda run, c, block: _like(c, [call(run, block, item) for item in _items(c)])
)
_iterating("List Array", "select:", same_type)(lambda run, c, b: _like(c, _passing(run, c, b)))
_iterating("List Array", "reject:", same_type)(
    lambda run, c, b: _like(c, _passing(run, c, b, False))
)
_iterating(_ALL, "count:", lambda *_: named("Integer"))(lambda run, c, b: len(_passing(run, c, b)))
_iterating(_ALL, "anySatisfy:", _boolean)(
    lambda run, c, block: boolean(any(run.is_true(call(run, block, item)) for item in _items(c)))
)
_iterating(_ALL, "allSatisfy:", _boolean)(
    lambda run, c, block: boolean(all(run.is_true(call(run, block, item)) for item in _items(c)))
)


_iterating(_ALL, "noneSatisfy:", _boolean)(
    lambda run, c, b: boolean(not any(run.is_true(call(run, b, item)) for item in _items(c)))
)


@_iterating(_ALL, "do:", lambda *_: named("Nil"))
def _do(run: Run, collection: Value, block: Value) -> Value:
    for item in _items(collection):
        call(run, block, item)
    return NIL


@message(_ALL, "inject:into:")
def _inject(run: Run, collection: Value, total: Value, block: Value) -> Value:
    if type(collection) is not Unknown:
        return reduce(
            lambda so_far, item: call(run, block, so_far, item), _items(collection), total
        )
    kind = type_of(total)
    if not is_pure(block) or type(total) not in (int, Float, str):
        return NotImplemented
    if not has_at_least(run, collection, 1):
        return total
    element = derived(_element_type(collection), "each", collection, block)
    result = call(run, block, derived(kind, "so far", collection, block), element)
    # A type that one round keeps, every round keeps.
    if type_of(result) != kind:
        return NotImplemented
    return entangled(derived(kind, "inject:into:", collection, block))


@message(_ALL, "detect: detect:ifNone:")
def _detect(run: Run, collection: Value, test: Value, none: Value = None) -> Value:
    if type(collection) is Unknown:
        return NotImplemented
    for item in _items(collection):
        if run.is_true(call(run, test, item)):
            return item
    if none is None:
        raise Raised("`detect:` finds nothing")
    return call(run, none)
