"""Matches values against the patterns of `match:` and of destructuring assignments."""

from btshape.evaluator.errors import NotFollowed
from btshape.evaluator.messages.dictionaries import as_dictionary, read
from btshape.evaluator.messages.objects import are_identical
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import derived
from btshape.evaluator.values import (
    NIL,
    Float,
    Instance,
    SequenceValue,
    Unknown,
    Value,
    class_of,
    elements_of,
    symbol,
)
from btshape.shapes.types import named
from btshape.syntax.nodes import Literal, Name, Node, Pattern, map_pairs

_SEQUENCES = {"tuple": "Tuple", "array": "Array", "list": "List"}
_UNDECIDED = "a pattern cannot be decided"


def literal_value(node: Literal) -> Value:
    if node.kind == "symbol":
        return symbol(str(node.value))
    if isinstance(node.value, float):
        return Float(node.value)
    # A character is an Integer that answers other messages, and compilers differ on escapes.
    if node.kind == "character" or (node.kind == "string" and "\\" in str(node.value)):
        return derived(named(node.kind.capitalize()), "literal", node.value)
    return node.value


def matches(run: Run, pattern: Node, value: Value, bindings: dict[str, Value]) -> bool:
    assert isinstance(pattern, Pattern)
    first = pattern.items[0] if pattern.items else None
    if pattern.kind == "name" and pattern.name == "nil":
        return are_identical(run, value, NIL)
    if pattern.kind == "literal" and isinstance(first, Literal):
        return are_identical(run, value, literal_value(first))
    if pattern.kind in ("name", "typed"):
        bindings[pattern.name] = value
        return not isinstance(first, Name) or run.has_type(value, named(first.name))
    value = run.narrow(value)
    if pattern.kind == "map":
        return _entries_match(run, pattern, value, bindings)
    if type(value) is not Unknown:
        if class_of(value) == _SEQUENCES.get(pattern.kind):
            return _elements_match(run, pattern, value, bindings)
        if pattern.kind == "tuple":
            return False
    raise NotFollowed(_UNDECIDED)


def _entries_match(run: Run, pattern: Pattern, value: Value, bindings: dict[str, Value]) -> bool:
    dictionary = value.fields if type(value) is Instance else as_dictionary(run, value)
    if dictionary is None:
        may_be_a_map = type(value) in (Unknown, SequenceValue)
        if may_be_a_map:
            raise NotFollowed(_UNDECIDED)
        return False
    for key, inner in map_pairs(pattern):
        assert isinstance(key, Literal)
        item = read(run, dictionary, literal_value(key))
        if item is None or not matches(run, inner, item, bindings):
            return False
    return True


def _elements_match(run: Run, pattern: Pattern, value: Value, bindings: dict[str, Value]) -> bool:
    elements = elements_of(value) or ()
    items = pattern.items
    last = items[-1] if items else None
    if isinstance(last, Pattern) and last.kind == "rest":
        items = items[:-1]
        rest = elements[len(items) :]
        elements = elements[: len(items)]
        bindings[last.name] = rest if pattern.kind == "list" else SequenceValue("Array", rest)
    if len(elements) > len(items) and pattern.kind != "tuple":
        # An assignment ignores further elements and `match:` does not.
        raise NotFollowed("a pattern is shorter than its collection")
    return len(elements) == len(items) and all(
        matches(run, item, element, bindings) for item, element in zip(items, elements, strict=True)
    )
