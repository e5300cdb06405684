"""Data that a stored shape certainly admits, to try a hook on."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from btshape.chains.states import stored_identity
from btshape.evaluator.constraints import value_meeting
from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.facts import Facts
from btshape.evaluator.interpreter import default_value, evaluate
from btshape.evaluator.misfits import first_misfit, wanted_type
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import is_known
from btshape.evaluator.values import (
    FALSE,
    NIL,
    TRUE,
    Dict,
    Float,
    Instance,
    SequenceValue,
    Value,
    symbol,
)
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Field
from btshape.syntax.members import parse_expression
from btshape.syntax.nodes import Type

_MOST_FOR_A_TYPE = 8
_DEEPEST = 3
_SIMPLE: dict[str, tuple[Value, ...]] = {
    "Nil": (NIL,),
    "True": (TRUE,),
    "False": (FALSE,),
    "Boolean": (FALSE, TRUE),
    "Integer": (1, 100, 0),
    "Float": (Float(1.5), Float(2.5), Float(0.0)),
    "Number": (1, Float(1.5), 0),
    "String": ("a", "01", ""),  # "01" reads as a number, but not as JSON
}
_EXPRESSIONS = {"DateTime": "DateTime fromTimestamp: 0", "Duration": "Duration seconds: 1"}

Sample = dict[str, Value]  # by field; one with no value here is left unknown


class Sampler(NamedTuple):
    classes: Classes
    found: Class
    fields: Sequence[Field]

    def samples(self, suspects: Sequence[Facts]) -> Iterator[Sample]:
        """The plainest first. `suspects` are the paths that may go wrong."""
        options = {field.name: self._options(field, depth=0) for field in self.fields}
        options = {name: values for name, values in options.items() if values}
        plain = {name: values[0] for name, values in options.items()}
        yield plain
        for facts in suspects:
            yield plain | {
                name: _on_path(name, values, facts, self) for name, values in options.items()
            }
        filled = {name: values[min(1, len(values) - 1)] for name, values in options.items()}
        for base in (plain, filled):
            for name, values in options.items():
                yield from (base | {name: value} for value in values)

    def fits(self, value: Value, kind: Type | None) -> bool:
        return first_misfit(self.classes, self.found.path, value, kind) is None

    def _options(self, field: Field, depth: int) -> list[Value]:
        """The default comes first: every instance starts with it."""
        values: list[Value] = []
        kind = wanted_type(field)
        if field.default is not None and field.known:
            default = self.default_of(field)
            # With no annotation, nil is a placeholder for what `initialize` or a setter puts there.
            is_placeholder = default is NIL and kind is None
            if default is not None and not is_placeholder and self.fits(default, kind):
                values.append(default)
        if kind:
            values += self._of_type(kind, depth)
        return [*dict.fromkeys(values)]

    def default_of(self, field: Field) -> Value | None:
        if field.default is None:
            return None
        run = Run(self.classes, self.found.path)
        try:
            value = default_value(run, self.found, field)
        except (Raised, NotFollowed):
            return None
        return value if run.is_certain and is_known(value) else None

    def _of_type(self, kind: Type, depth: int) -> list[Value]:
        if depth > _DEEPEST:
            return []
        if kind.kind == "union":
            each = [self._of_type(member, depth) for member in kind.arguments]
            firsts = [values[0] for values in each if values]
            return firsts + [value for values in each for value in values[1:]]
        if kind.kind == "symbol":
            return [symbol(kind.name)]
        if kind.kind != "name":
            return []
        if kind.name in _SIMPLE:
            return [*_SIMPLE[kind.name]]
        if kind.name in _EXPRESSIONS:
            return self._built(_EXPRESSIONS[kind.name])
        if kind.name == "Symbol":
            return [symbol("other")]
        if kind.name in ("List", "Array", "Set", "Dictionary"):
            return [*islice(self._collections(kind, depth), _MOST_FOR_A_TYPE)]
        return [*islice(self._instances(kind.name, depth), _MOST_FOR_A_TYPE)]

    def _built(self, text: str) -> list[Value]:
        run = Run(self.classes, self.found.path)
        value = evaluate(run, parse_expression(text))
        return [value] if is_known(value) else []

    def _collections(self, kind: Type, depth: int) -> Iterator[Value]:
        items = self._of_type(kind.arguments[-1], depth + 1) if kind.arguments else []
        rows: list[tuple[Value, ...]] = [(item,) for item in items]
        rows.insert(1, ())
        if len(items) > 1 and kind.name != "Set":
            rows.insert(2, (items[0], items[1]))
        if kind.name == "Dictionary":
            keys = self._of_type(kind.arguments[0], depth + 1) if kind.arguments else []
            return (Dict(dict(zip(keys, row, strict=False))) for row in rows)
        if kind.name == "List":
            return iter(rows)
        return (SequenceValue("Set" if kind.name == "Set" else "Array", row) for row in rows)

    def _instances(self, name: str, depth: int) -> Iterator[Value]:
        found = self.classes.find(name, self.found.path)
        shape = self.classes.shape(found) if found else None
        if (
            not found
            or not shape
            or not (shape.is_value and shape.complete and shape.has_instances)
        ):
            return
        inner = Sampler(self.classes, found, [*shape.fields.values()])
        options = {symbol(field.name): inner._options(field, depth + 1) for field in inner.fields}
        if not all(options.values()):
            return
        plain: dict[Value, Value] = {key: values[0] for key, values in options.items()}
        yield Instance(name, Dict(plain))
        for place in (1, -1):
            for key, values in options.items():
                if len(values) > 1:
                    yield Instance(name, Dict(plain | {key: values[place]}))


def _on_path(name: str, values: list[Value], facts: Facts, sampler: Sampler) -> Value:
    """A value for the field that agrees with what the path has learnt about it."""
    identity = stored_identity(name)
    kind = facts.types.get(identity)
    value = next((each for each in values if sampler.fits(each, kind)), values[0])
    constraints = facts.constraints.get(identity)
    if constraints and (met := value_meeting(constraints, value)) is not None:
        return met
    return value
