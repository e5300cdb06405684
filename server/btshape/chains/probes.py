"""Samples that are chosen to tell two hooks apart."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from btshape.chains.samples import Sample, Sampler
from btshape.evaluator.facts import Facts
from btshape.evaluator.values import Float, Symbol, Value, symbol
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Field, Shape
from btshape.shapes.types import NIL, class_name, literal_type, named, says_nothing, union
from btshape.syntax.nodes import Literal, MethodNode, walk

_MOST_PROBES = 96
_ANYTHING = union([named("Integer"), named("String"), named("Float"), named("Boolean")])
# Rounding, signs, case and trimming make no difference to the plainest samples.
_AWKWARD: tuple[Value, ...] = (12345, -7, Float(1234.567), Float(-2.75), " Ab, cD ")


class Clues(NamedTuple):
    keys: Collection[Value]  # that the hooks look at
    suspects: Sequence[Facts]  # the paths on which they may differ
    hooks: Sequence[MethodNode]


def probes(
    classes: Classes, found: Class, stored: Shape, clues: Clues
) -> Iterator[dict[Value, Value]]:
    """With values for those of the keys that the data may have."""
    keys = clues.keys
    fields = [_with_type(field) for name, field in stored.fields.items() if symbol(name) in keys]
    if not stored.complete:
        names = sorted(str(key) for key in keys if type(key) is Symbol)
        fields += [Field(name, meaning=_ANYTHING) for name in names if name not in stored.fields]
    sampler = Sampler(classes, found, fields)
    usual = [*islice(sampler.samples(clues.suspects), _MOST_PROBES)]
    absent = [field.name for field in fields if field.may_be_absent]
    extras = [*_AWKWARD, *_near_constants(clues.hooks)]
    varied = (each for sample in usual for each in _varied(sample, extras, sampler))
    tried: list[Sample] = []
    for sample in islice(chain(usual, _without_each(usual[0], absent), varied), 4 * _MOST_PROBES):
        if sample not in tried:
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


def _near_constants(hooks: Sequence[MethodNode]) -> list[Value]:
    """A limit or a case that was changed shows at its own value, or just past it."""
    constants: list[Value] = []
    for node in walk(*(statement for hook in hooks for statement in hook.body or ())):
        if not isinstance(node, Literal):
            continue
        if isinstance(node.value, int):
            constants += [node.value, node.value + 1, node.value - 1]
        elif isinstance(node.value, float):
            constants.append(Float(node.value))
        else:
            constants.append(symbol(node.value) if node.kind == "symbol" else node.value)
    return [*dict.fromkeys(constants)]


def _varied(sample: Sample, extras: list[Value], sampler: Sampler) -> Iterator[Sample]:
    """With one field, or the elements of one, replaced by extras of their own class."""
    for field in sampler.fields:
        value = sample.get(field.name)
        if type(value) is tuple and value:
            others: list[Value] = [(*(it for it in extras if type(it) is type(value[0])), *value)]
        else:
            others = [each for each in extras if type(each) is type(value)]
        yield from (sample | {field.name: it} for it in others if sampler.fits(it, field.meaning))
