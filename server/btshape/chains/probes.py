"""Samples that are chosen to tell two hooks apart."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

from btshape.chains.samples import Sample, Sampler
from btshape.evaluator.facts import Facts
from btshape.evaluator.values import Float, Symbol, Value, symbol
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Field, Shape
from btshape.shapes.types import NIL, class_name, literal_type, named, says_nothing, union

_MOST_PROBES = 96
_ANYTHING = union([named("Integer"), named("String"), named("Float"), named("Boolean")])
# Rounding, signs, case and trimming make no difference to the plainest samples.
_AWKWARD: dict[type, tuple[Value, ...]] = {
    int: (12345, -7),
    Float: (Float(1234.567), Float(-2.75)),
    str: (" Ab, cD ",),
}


def probes(
    classes: Classes,
    found: Class,
    stored: Shape,
    keys: Collection[Value],
    suspects: Sequence[Facts],
) -> Iterator[dict[Value, Value]]:
    """With values for those of the `keys` that the data may have."""
    fields = [_with_type(field) for name, field in stored.fields.items() if symbol(name) in keys]
    if not stored.complete:
        names = sorted(str(key) for key in keys if type(key) is Symbol)
        fields += [Field(name, meaning=_ANYTHING) for name in names if name not in stored.fields]
    usual = [*islice(Sampler(classes, found, fields).samples(suspects), _MOST_PROBES)]
    absent = [field.name for field in fields if field.may_be_absent]
    tried: list[Sample] = []
    for sample in chain(usual, _without_each(usual[0], absent), *map(_awkward, usual)):
        if sample not in tried and len(tried) < 2 * _MOST_PROBES:
            tried.append(sample)
            yield {symbol(name): value for name, value in sample.items()}


def _with_type(field: Field) -> Field:
    """A field with no annotation is taken to hold what its default is."""
    if not says_nothing(field.meaning):
        return field
    default = literal_type(field.default)
    name = class_name(default) if default and default != NIL else None
    return field._replace(meaning=named(name) if name else _ANYTHING)


def _without_each(sample: Sample, names: list[str]) -> Iterator[Sample]:
    for absent in names:
        yield {name: value for name, value in sample.items() if name != absent}


def _awkward(sample: Sample) -> Iterator[Sample]:
    for name, value in sample.items():
        yield from (sample | {name: each} for each in _awkward_like(value))


def _awkward_like(value: Value) -> Sequence[Value]:
    if type(value) is tuple and value:
        return [(*_awkward_like(value[0]), value[0], value[0])]
    return _AWKWARD.get(type(value), ())
