"""The message table: one entry for each class and selector, serving known and unknown values."""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

from btshape.evaluator.run import Raised, Run
from btshape.evaluator.values import (
    NIL,
    SCALARS,
    BlockValue,
    OutOfBounds,
    Unknown,
    Value,
    boolean,
    class_of,
    derived,
    entangled,
    is_known,
    type_of,
)
from btshape.shapes import stdlib
from btshape.shapes.types import class_name, named
from btshape.syntax.nodes import Type

Handler = Callable[..., Value]
Answers = str | Callable[..., Type | None]
_H = TypeVar("_H", bound=Handler)

TABLE: dict[str, dict[str, Handler]] = {}
# These have primitives of their own where they inherit the name from Collection.
_OBJECT_ONLY = ("String", "Binary", "Character")
_LONGEST = 1_000_000


def message(owners: str, selectors: str) -> Callable[[_H], _H]:
    """Registers `handler(run, receiver, *arguments)`. It may answer NotImplemented."""

    def register(handler: _H) -> _H:
        for owner in owners.split():
            TABLE.setdefault(owner, {}).update(dict.fromkeys(selectors.split(), handler))
        return handler

    return register


def class_side(name: str) -> str:
    """The owner of the messages that a class itself understands."""
    return f"{name}-class"


@cache
def handler_for(owner: str, selector: str) -> Handler | None:
    names = [owner, "Object"] if owner in _OBJECT_ONLY else [*stdlib.lineage(owner), "Object"]
    return next((TABLE[name][selector] for name in names if selector in TABLE.get(name, ())), None)


def name_of_class(run: Run, value: Value) -> str | None:
    if type(value) is not Unknown:
        return class_of(value)
    if value.assumed:
        run.unchecked(f"`#{value.stored}` has no declared type")
    return class_name(value.type) if value.type else None


def pure(
    owners: str,
    selectors: str,
    compute: Handler,
    answers: Answers,
    takes: str = "",
    fails: bool | Callable[..., bool] = False,
    looks_inside: bool = False,
    reaches_all: bool = True,
) -> None:
    """Registers a message that runs no block.

    `compute` gets known values. Otherwise the result is known by the type that `answers` names or
    works out. `takes` lists the arguments' classes, `*` for any. `fails` says whether it may raise
    for values that are not known. With `looks_inside`, a collection's elements must be known too.
    `reaches_all` is False when some values of the result's type never occur, as with `abs`.
    """
    wanted = takes.split()
    name = selectors.split()[0]
    takes_number = wanted in (["Number"], ["Integer"])

    def handle(run: Run, receiver: Value, *given: Value) -> Value:
        # Replay spends much of its time on arithmetic, which needs none of the checks below.
        if takes_number and type(receiver) is int and type(given[0]) is int:
            return _checked(run, compute(receiver, *given))
        if looks_inside:
            run.weigh(receiver, *given)
        known = is_known(receiver) if looks_inside else type(receiver) is not Unknown
        arguments = []
        for argument, kind in zip(given, wanted, strict=True):
            if kind != "*":
                argument = run.narrow(argument)
                if not _is_acceptable(run, argument, kind, name):
                    return NotImplemented
            if type(argument) not in SCALARS and (kind != "*" or looks_inside):
                known = known and (
                    is_known(argument) if looks_inside else type(argument) is not Unknown
                )
            arguments.append(argument)
        if known:
            if type(receiver) is str:
                run.spend(len(receiver) >> 10)
            return _checked(run, compute(receiver, *arguments))
        operands = (receiver, *arguments)
        run.weigh(*operands)
        kind_of_result = named(answers) if isinstance(answers, str) else answers(*operands)
        result = derived(kind_of_result, name, *operands)
        if fails is True or (callable(fails) and fails(run, *operands)):
            run.may_raise(f"`{name}` raises for some values", result)
        is_bounded = any(type(o) is Unknown and ("bounds", o.term) in run.facts for o in operands)
        return result if reaches_all and not is_bounded else entangled(result)

    message(owners, selectors)(handle)


def _is_acceptable(run: Run, argument: Value, kind: str, selector: str) -> bool:
    if (
        argument is NIL
        and kind in ("Number", "Integer")
        and selector in ["+", "-", "*", "/", "%", "div:", "**"]
    ):
        raise Raised(f"`{selector}` is given nil")
    actual = name_of_class(run, argument)
    if actual is None:
        run.unchecked(f"the argument of `{selector}` has no known type")
    return actual is None or actual == kind or kind in stdlib.lineage(actual)


def _checked(run: Run, result: Value) -> Value:
    if type(result) is bool:
        return boolean(result)
    if type(result) in (str, tuple):
        if len(result) > _LONGEST:
            raise OutOfBounds("a value grows too large to follow")
        run.spend(len(result) >> (8 if type(result) is str else 6))
    return result


def same_type(receiver: Value, *_: Value) -> Type | None:
    return type_of(receiver)


def is_pure(block: Value) -> bool:
    return isinstance(block, BlockValue) and block.is_pure


def call(run: Run, block: Value, *arguments: Value) -> Value:
    if isinstance(block, BlockValue) and block.arity == len(arguments):
        return block.call(*arguments)
    return run.opaque("an argument is not the block that the message expects", block, *arguments)


def cull(run: Run, block: Value, argument: Value) -> Value:
    """Calls a block that may leave out its parameter."""
    takes_none = isinstance(block, BlockValue) and block.arity == 0
    return call(run, block) if takes_none else call(run, block, argument)
