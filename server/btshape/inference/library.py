"""What the standard library's messages answer, and what they give to their blocks."""

from functools import cache
from typing import NamedTuple, Protocol

from btshape.inference.kinds import (
    NIL,
    NOTHING,
    UNKNOWN,
    Form,
    Kind,
    Kinds,
    join,
    standard,
    type_parameters,
)
from btshape.shapes import stdlib
from btshape.shapes.types import members, named, names_in
from btshape.syntax.members import parse_type
from btshape.syntax.nodes import Type

# Where the declared signature says less than is true, or is newer than the table.
_SHARPER = {
    "collect:": ("Block(E, R)", "Own(R)"),
    "parallelCollect:": ("Block(E, R)", "Own(R)"),
    "flatMap:": ("Block(E, List(R))", "List(R)"),
    "groupBy:": ("Block(E, R)", "Dictionary(R, List(E))"),
    "detect:ifNone:": ("Block(E, Boolean)", "Block(R)", "E | R"),
    "at:ifPresent:": ("Object", "Block(E, R)", "R | Nil"),
    "at:ifPresent:ifAbsent:": ("Object", "Block(E, R)", "Block(R)", "R"),
    "select:": ("Block(E, Boolean)", "Self"),
    "reject:": ("Block(E, Boolean)", "Self"),
    "enqueue:": ("E", "Self"),
    "peek": ("E",),
    "fromList:": ("List(E)", "Self"),
}
_NEW_TABLES = ("new:type:", "newOrExisting:type:")


class Arguments(Protocol):
    def value(self, position: int) -> Kinds: ...

    def block_result(self, position: int) -> Kinds: ...


class _Signature(NamedTuple):
    arguments: tuple[Type, ...]
    result: Type


@cache
def _signature(name: str, selector: str, class_side: bool) -> _Signature | None:
    texts: tuple[str | None, ...]
    if not class_side and selector in _SHARPER and type_parameters(name):
        texts = _SHARPER[selector]
    elif class_side and selector in ("withAll:", "new:") and len(type_parameters(name)) == 1:
        texts = ("List(E)", "Self")
    elif found := stdlib.method(name, selector, class_side):
        texts = (*found[1].arguments, found[1].result)
    else:
        return None
    *arguments, result = (parse_type(text) if text else named("Object") for text in texts)
    return _Signature(tuple(arguments), result)


class LibraryCall:
    """One message to an instance or a class of the standard library."""

    def __init__(self, receiver: Kind, selector: str, arguments: Arguments) -> None:
        self._receiver = receiver
        self._selector = selector
        self._arguments = arguments
        self._signature = _signature(receiver.name, selector, receiver.form is Form.CLASS)
        self._parameters = type_parameters(receiver.name)
        self._bound = dict(zip(self._parameters, receiver.arguments, strict=False))
        if receiver.arguments and "E" not in self._bound:
            self._bound["E"] = receiver.arguments[-1]  # a Dictionary is a collection of its values

    def result(self) -> Kinds:
        if self._receiver.form is Form.CLASS and self._selector == "new":
            return self._own()
        if self._signature is None:
            return UNKNOWN
        wanted = set(names_in(self._signature.result))
        if "Self" in wanted:
            wanted.update(self._parameters)
        self._learn_from_arguments(wanted)
        return self._substituted(self._signature.result)

    def block_parameter(self, argument: int, position: int) -> Kinds:
        if self._signature is None or self._signature.arguments[argument].name != "Block":
            return UNKNOWN
        parameters = self._signature.arguments[argument].arguments[:-1]
        if position >= len(parameters):
            return UNKNOWN
        # Only an accumulator takes its type from the arguments.
        self._learn_from_arguments(set(names_in(parameters[position])) - self._bound.keys())
        return self._substituted(parameters[position])

    def _learn_from_arguments(self, wanted: set[str]) -> None:
        assert self._signature
        for position, declared in enumerate(self._signature.arguments):
            is_block = declared.name == "Block" and bool(declared.arguments)
            given = declared.arguments[-1] if is_block else declared
            if not any(len(name) == 1 and name in wanted for name in names_in(given)):
                continue
            if is_block:
                self._learn(given, self._arguments.block_result(position))
            else:
                self._learn(given, self._arguments.value(position))

    def _learn(self, declared: Type, given: Kinds) -> None:
        if len(declared.name) == 1:
            self._bound[declared.name] = join(self._bound.get(declared.name, NOTHING), given)
            return
        for name in names_in(declared):
            self._bound.setdefault(name, NOTHING)
        for kind in given:
            is_alike = len(kind.arguments) == len(declared.arguments)
            for position, inner in enumerate(declared.arguments):
                self._learn(inner, kind.arguments[position] if is_alike else UNKNOWN)

    def _own(self, elements: Kinds | None = None) -> Kinds:
        arguments = [self._bound.get(name, NOTHING) for name in self._parameters]
        if elements is not None:
            arguments[-1] = elements
        return standard(self._receiver.name, *arguments)

    def _substituted(self, declared: Type) -> Kinds:
        return join(NOTHING, *map(self._substituted_member, members(declared)))

    def _substituted_member(self, declared: Type) -> Kinds:
        name = declared.name
        arguments = [*map(self._substituted, declared.arguments)]
        if declared.kind == "symbol":
            return standard("Symbol")
        if len(name) == 1:
            is_never_given = self._selector in ("ok:", "error:")
            return self._bound.get(name, NOTHING if is_never_given else UNKNOWN)
        if name == "Own":
            return self._own(*arguments)
        if name == "Self" or self._selector in _NEW_TABLES:
            return self._own()
        if name in ("nil", "Nil"):
            return NIL
        if declared.kind != "name" or name not in stdlib.SUPERCLASS or name == "Object":
            return NOTHING if name == "Never" else UNKNOWN
        count = len(type_parameters(name))
        return standard(name, *(arguments if len(arguments) == count else [UNKNOWN] * count))
