"""Matches values against the patterns of `match:` and of destructuring assignments."""

from typing import NamedTuple

from btshape.evaluator.contents import has_at_least
from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.messages.dictionaries import as_dictionary, at, read
from btshape.evaluator.messages.objects import are_identical
from btshape.evaluator.reflection import has_real_keys
from btshape.evaluator.run import Run
from btshape.evaluator.sending import send_builtin
from btshape.evaluator.unknowns import derived
from btshape.evaluator.values import (
    NIL,
    Dict,
    Float,
    Instance,
    SequenceValue,
    Unknown,
    Value,
    class_of,
    elements_of,
    is_project_instance,
    symbol,
)
from btshape.shapes.types import named
from btshape.syntax.nodes import Compound, Literal, Name, Node, Pattern, has_optional_key, map_pairs

_SEQUENCES = {"tuple": "Tuple", "array": "Array", "list": "List"}
_RESULT_PARTS = {"Result ok:": "value", "Result error:": "error"}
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
    """As an arm of `match:` does."""
    return _Matcher(run, bindings, in_arm=True).matches(pattern, value)


def destructures(run: Run, pattern: Pattern, value: Value, bindings: dict[str, Value]) -> bool:
    """As `:=` does: `:: Class` is trusted, and a required key that is absent raises."""
    matcher = _Matcher(run, bindings, in_arm=False)
    if pattern.kind == "map":
        return matcher.takes_entries(pattern, value)
    if pattern.kind in ("list", "array") and not _ends_in(pattern, "tail"):
        return matcher.takes_elements(pattern, value)
    return matcher.matches(pattern, value)


class _Matcher(NamedTuple):
    run: Run
    bindings: dict[str, Value]
    in_arm: bool

    def matches(self, pattern: Node, value: Value) -> bool:
        match pattern:
            case Pattern(kind="name", name="nil"):
                return are_identical(self.run, value, NIL)
            case Pattern(kind="literal", items=[Literal() as literal]):
                return are_identical(self.run, value, literal_value(literal))
            case Pattern(kind="typed", items=[Name(name=class_name)]) if self.in_arm:
                self.bindings[pattern.name] = value
                return self.run.has_type(value, named(class_name))
            case Pattern(kind="name" | "typed" | "rest"):
                self.bindings[pattern.name] = value
                return True
            case Pattern(kind="tail", items=[inner]):
                return self.matches(inner, value)
            case Pattern(kind="map"):
                return self._entries_match(pattern, value)
            case Pattern(kind="constructor") if pattern.name in _RESULT_PARTS:
                return self._result_matches(pattern, value)
            case Pattern(kind="tuple" | "array" | "list"):
                return self._elements_match(pattern, value)
        raise NotFollowed(_UNDECIDED)

    def _send(self, receiver: Value, selector: str, *arguments: Value) -> Value:
        answer = send_builtin(self.run, self.run.resolve(receiver), selector, arguments)
        if answer is None:
            raise NotFollowed(_UNDECIDED)
        return answer

    def _result_matches(self, pattern: Pattern, value: Value) -> bool:
        if not self.run.has_type(value, named("Result")):
            return False
        is_ok = self.run.is_true(self._send(value, "isOk"))
        if is_ok != (pattern.name == "Result ok:"):
            return False
        return self.matches(pattern.items[0], self._send(value, _RESULT_PARTS[pattern.name]))

    def _entries_of(self, pattern: Pattern, value: Value) -> Dict | None:
        """Required keys match any Erlang map, a Value too. An optional one needs a Dictionary."""
        value = self.run.narrow(value)
        if has_optional_key(pattern) and not self.run.has_type(value, named("Dictionary")):
            return None
        if is_project_instance(value) and not has_real_keys(value, self.run):
            raise NotFollowed("the keys of a stored Value are not known")
        dictionary = value.fields if type(value) is Instance else as_dictionary(self.run, value)
        if dictionary is None and type(value) in (Unknown, SequenceValue):
            raise NotFollowed(_UNDECIDED)
        return dictionary

    def _entries_match(self, pattern: Pattern, value: Value) -> bool:
        dictionary = self._entries_of(pattern, value)
        return dictionary is not None and all(
            self._entry_matches(inner, read(self.run, dictionary, _key(key)))
            for key, inner in map_pairs(pattern)
        )

    def _entry_matches(self, pattern: Node, item: Value | None) -> bool:
        match pattern:
            case Pattern(kind="optional", items=[Pattern(name=name), default]) if item is None:
                self.bindings[name] = _constant(default)
                return True
            case Pattern(kind="optional", items=[inner, _]):
                pattern = inner
        return item is not None and self.matches(pattern, item)

    def takes_entries(self, pattern: Pattern, value: Value) -> bool:
        dictionary = self._entries_of(pattern, value)
        if dictionary is None:
            return False
        for key, inner in map_pairs(pattern):
            if _is_wildcard(inner):  # the key is not even looked up
                continue
            is_optional = isinstance(inner, Pattern) and inner.kind == "optional"
            fetch = read if is_optional else at
            if not self._entry_matches(inner, fetch(self.run, dictionary, _key(key))):
                return False
        return True

    def _elements_match(self, pattern: Pattern, value: Value) -> bool:
        value = self.run.narrow(value)
        kind = _SEQUENCES[pattern.kind]
        if pattern.kind == "list":
            if not self.run.has_type(value, named(kind)):
                return False
        elif type(value) is Unknown or (kind == "Array" and class_of(value) != kind):
            raise NotFollowed(_UNDECIDED)
        elif class_of(value) != kind:
            return False
        is_open = _ends_in(pattern, "tail") or _ends_in(pattern, "rest")
        heads = pattern.items[:-1] if is_open else pattern.items
        if not has_at_least(self.run, value, len(heads)):
            return False
        if not is_open and has_at_least(self.run, value, len(heads) + 1):
            return False
        for index, head in enumerate(heads):
            if not self.matches(head, self._element(value, index)):
                return False
        return not is_open or self.matches(pattern.items[-1], self._after(value, len(heads)))

    def takes_elements(self, pattern: Pattern, value: Value) -> bool:
        """Each variable is read with `at:`, so either bracket takes a List or an Array."""
        value = self.run.narrow(value)
        if type(value) is Unknown or class_of(value) not in ("List", "Array"):
            raise NotFollowed(_UNDECIDED)
        elements = elements_of(value) or ()
        has_rest = _ends_in(pattern, "rest")
        heads = pattern.items[:-1] if has_rest else pattern.items
        if not has_rest and not _is_flat(pattern) and pattern.kind == "list":
            # The compiler may match such a list as a whole, which admits no other length or class.
            if type(value) is not tuple or len(elements) != len(heads):
                raise NotFollowed(_UNDECIDED)
        for index, head in enumerate(heads):
            if _is_wildcard(head):
                continue
            if index >= len(elements):
                raise Raised("a pattern is longer than its collection")
            if not self.matches(head, elements[index]):
                return False
        if has_rest and type(value) is tuple:
            raise NotFollowed("`...` takes the rest of a List, which fails in Beamtalk 0.4.0")
        return not has_rest or self.matches(pattern.items[-1], self._after(value, len(heads)))

    def _element(self, collection: Value, index: int) -> Value:
        elements = elements_of(collection)
        return self._send(collection, "at:", index + 1) if elements is None else elements[index]

    def _after(self, collection: Value, count: int) -> Value:
        if type(collection) is SequenceValue:
            return SequenceValue(collection.kind, collection.elements[count:])
        return self._send(collection, "drop:", count)


def _key(node: Node) -> Value:
    key = _constant(node)
    if type(key) is Unknown:
        raise NotFollowed(_UNDECIDED)
    return key


def _constant(node: Node) -> Value:
    if isinstance(node, Literal):
        return literal_value(node)
    return Dict({}) if isinstance(node, Compound) and node.kind == "map" else ()


def _ends_in(pattern: Pattern, kind: str) -> bool:
    last = pattern.items[-1] if pattern.items else None
    return isinstance(last, Pattern) and last.kind == kind


def _is_wildcard(pattern: Node) -> bool:
    return isinstance(pattern, Pattern) and pattern.name == "_"


def _is_flat(pattern: Pattern) -> bool:
    return all(
        isinstance(item, Pattern) and item.kind in ("name", "literal") for item in pattern.items
    )
