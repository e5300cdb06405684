"""Data that holds old Values wherever they can sit, with an unknown value in each plain field."""

from dataclasses import replace
from itertools import count
from typing import NamedTuple

from btshape.chains.pasts import Past, distances
from btshape.chains.states import stored_identity, stored_value
from btshape.evaluator.errors import OutOfBounds
from btshape.evaluator.messages.results import error, ok
from btshape.evaluator.messages.tables import table
from btshape.evaluator.origins import from_field
from btshape.evaluator.unknowns import derived, origins_of
from btshape.evaluator.values import NIL, Dict, Instance, SequenceValue, Unknown, Value, symbol
from btshape.inference import kinds as inferred
from btshape.inference.kinds import Form, Kind, Kinds, classes_in
from btshape.shapes.classes import Class
from btshape.shapes.model import Field
from btshape.shapes.types import named
from btshape.syntax.members import parse_expression
from btshape.syntax.nodes import Literal

_FAR = 1 << 30
_MOST_PARTS = 5000


class Leaf(NamedTuple):
    """One plain field of one old Value."""

    value: Class
    field: str
    root: str
    instance: int
    unknown: Unknown


class OldData:
    """Each Value is filled in full where it first occurs, and sparingly after that."""

    def __init__(self, past: Past, targets: list[Class]) -> None:
        self._past = past
        self._distance = distances(past, targets)
        self._numbers = count()
        self._root = ""
        self._filled: set[Class] = set()
        self._being_made: set[Class] = set()
        self._made: dict[str, Leaf] = {}
        self.leaves: dict[str, Leaf] = {}  # by the name that its origins go by
        self.unseen: str | None = None  # a kind of data that no sample can stand for

    def samples(self, root: str, kinds: Kinds) -> list[Value]:
        """Between them they have every alternative, and full as well as empty collections."""
        self._root = root
        self._filled = set()
        samples = self._variants(kinds)
        used = {label for sample in samples for label in origins_of(sample).fields}
        self.leaves |= {label: leaf for label, leaf in self._made.items() if label in used}
        return samples

    def fields_of(self, leaf: Leaf) -> Dict:
        """The plain ones of the instance that the leaf belongs to."""
        labels = (f"{name} {leaf.instance}" for name in self._past[leaf.value].shape.fields)
        own = filter(None, map(self._made.get, labels))
        return Dict({symbol(each.field): each.unknown for each in own})

    def _variants(self, kinds: Kinds) -> list[Value]:
        return [value for kind in kinds for value in self._of_kind(kind)]

    def _of_kind(self, kind: Kind) -> list[Value]:
        if kind.found in self._past:
            assert kind.found
            return self._instances(kind.found)
        if kind.form is not Form.INSTANCE:
            self.unseen = "not all that it holds is known"
            return []
        if not classes_in(inferred.join(*kind.arguments, ())):
            return [self._plain(kind)]
        if kind.entries:
            options = {key: self._variants(each) for key, each in kind.entries}
            return [self._with_entries(kind, row) for row in _rows(options, self._plain(kind))]
        if kind.name == "Result":
            values, reasons = (self._outcomes(each) for each in kind.arguments)
            return [*map(ok, values), *map(error, reasons)]
        empty = self._collection(kind, [], [])
        elements = self._variants(kind.arguments[-1]) or [self._unknown(None)]
        if len(kind.arguments) == 1 or not classes_in(kind.arguments[0]):
            # Code that mends only the first element must not pass.
            second = self._least(kind.arguments[-1], _FAR)
            return [*(self._collection(kind, [], [each, second]) for each in elements), empty]
        # Two keys that are partly unknown might be the same, so each has a Dictionary of its own.
        entries = _rows({"key": self._variants(kind.arguments[0]), "value": elements}, NIL)
        return [*(self._collection(kind, [it["key"]], [it["value"]]) for it in entries), empty]

    def _outcomes(self, kinds: Kinds) -> list[Value]:
        return self._variants(kinds) if classes_in(kinds) else [self._unknown(None)]

    def _collection(self, kind: Kind, keys: list[Value], elements: list[Value]) -> Value:
        if kind.name in ("List", "Collection"):
            return tuple(elements)
        if kind.name == "Array":
            return SequenceValue("Array", tuple(elements))
        if kind.name == "Set":
            return SequenceValue("Set", tuple(elements), is_loose=len(elements) > 1)
        if kind.name not in ("Dictionary", "Ets"):
            return self._opaque(kind, elements)
        keys = keys or [_key(kind.arguments[0], number) for number in range(len(elements))]
        entries = Dict(dict(zip(keys, elements, strict=True)))
        return table(next(self._numbers), entries) if kind.name == "Ets" else entries

    def _with_entries(self, kind: Kind, row: dict[str, Value]) -> Value:
        if kind.name == "Tuple":
            return SequenceValue("Tuple", tuple(row.values()))
        return Dict({_spelt(key): value for key, value in row.items()})

    def _opaque(self, kind: Kind, inside: list[Value]) -> Value:
        """A collection that the evaluator has no model of. It is never seen rebuilt."""
        return derived(named(kind.name), kind.name, *inside)

    def _plain(self, kind: Kind) -> Value:
        return NIL if kind in inferred.NIL else self._unknown(kind.name)

    def _unknown(self, name: str | None) -> Unknown:
        label = f"{self._root} {next(self._numbers)}"
        return Unknown(named(name) if name else None, stored_identity(label), from_field(label))

    def _instances(self, found: Class) -> list[Value]:
        if found in self._filled:
            return [self._spare_instance(found)]
        self._filled.add(found)
        contents = self._past[found].contents
        leaves = self._leaves_of(found)
        options = {name: self._variants(kinds) for name, kinds in contents.items()}
        return [_instance(found, leaves | row) for row in _rows(options, NIL)]

    def _spare_instance(self, found: Class) -> Value:
        """It holds only what lies on the shortest way to a target."""
        below = self._distance.get(found, 0)
        held = {}
        for name, kinds in self._past[found].contents.items():
            held[name] = self._least(kinds, below)
            if self._leads_nearer(kinds, below):
                below = 0
        return _instance(found, self._leaves_of(found) | held)

    def _leads_nearer(self, kinds: Kinds, below: int) -> bool:
        return any(self._distance.get(each, _FAR) < below for each in classes_in(kinds))

    def _least(self, kinds: Kinds, below: int) -> Value:
        for kind in kinds:
            if not self._leads_nearer((kind,), below):
                continue
            if kind.found:
                return self._spare_instance(kind.found)
            if not kind.entries and len(kind.arguments) == 1 and kind.name != "Result":
                return self._collection(kind, [], [self._least(kind.arguments[0], below)])
            return self._of_kind(kind)[0]
        if not kinds or any(kind in inferred.NIL for kind in kinds):
            return NIL
        is_collection = kinds[0].arguments and not kinds[0].entries and kinds[0].name != "Result"
        return self._collection(kinds[0], [], []) if is_collection else self._any_one(kinds[0])

    def _any_one(self, kind: Kind) -> Value:
        """A Value that surely holds its own kind is left unknown."""
        found = kind.found
        if found is None or found not in self._past or found in self._being_made:
            return self._unknown(kind.name or None)
        self._being_made.add(found)
        contents = self._past[found].contents.items()
        held = {name: self._least(kinds, 0) for name, kinds in contents}
        self._being_made.remove(found)
        return _instance(found, self._leaves_of(found) | held)

    def _leaves_of(self, found: Class) -> dict[str, Value]:
        old = self._past[found]
        number = next(self._numbers)
        if number > _MOST_PARTS:
            raise OutOfBounds("the Values that it holds are too many to follow")
        plain = (field for name, field in old.shape.fields.items() if name not in old.contents)
        return {field.name: self._leaf(found, field, number) for field in plain}

    def _leaf(self, found: Class, field: Field, instance: int) -> Unknown:
        label = f"{field.name} {instance}"
        unknown = replace(
            stored_value(field),
            identity=stored_identity(label),
            origins=from_field(label),
            optional=False,
        )
        self._made[label] = Leaf(found, field.name, self._root, instance, unknown)
        return unknown


def _instance(found: Class, fields: dict[str, Value]) -> Value:
    return Instance(found.name, Dict({symbol(name): value for name, value in fields.items()}))


def _rows(options: dict[str, list[Value]], otherwise: Value) -> list[dict[str, Value]]:
    """As few combinations as use every option once."""
    options = {name: values or [otherwise] for name, values in options.items()}
    most = max(map(len, options.values()), default=1)
    return [{name: each[at % len(each)] for name, each in options.items()} for at in range(most)]


def rows_of(options: dict[str, list[Value]]) -> list[dict[Value, Value]]:
    return [{symbol(name): value for name, value in row.items()} for row in _rows(options, NIL)]


def _key(kinds: Kinds, number: int) -> Value:
    names = {kind.name for kind in kinds}
    if "Integer" in names:
        return number + 1
    return symbol(f"key{number}") if "Symbol" in names else f"key{number}"


def _spelt(key: str) -> Value:
    literal = parse_expression(key)
    assert isinstance(literal, Literal) and not isinstance(literal.value, float)
    return symbol(str(literal.value)) if literal.kind == "symbol" else literal.value
