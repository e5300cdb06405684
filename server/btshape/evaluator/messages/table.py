"""The message table: one entry for each class and selector, serving known and unknown values.

This is the one place where the types of arguments are left open. The table's key says what the
receiver is and how many arguments there are, and each handler states the types that follow.
A handler answers None where it is not sure; the send then counts as code out of sight.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from btshape.evaluator.errors import OutOfBounds, Raised
from btshape.evaluator.run import Run
from btshape.evaluator.spelling import spell
from btshape.evaluator.unknowns import derived, entangled, is_known
from btshape.evaluator.values import (
    NIL,
    BlockValue,
    Float,
    Unknown,
    Value,
    boolean,
    class_of,
    type_of,
)
from btshape.shapes import stdlib
from btshape.shapes.types import class_name, named
from btshape.syntax.nodes import Type

# Takes the run, the receiver and the arguments.
Handler = Callable[..., Value | None]
# Takes a known receiver and known arguments. A bool becomes a Boolean.
Computation = Callable[..., Value | None]
# Takes the receiver and the arguments, of which some are not known.
TypeRule = Callable[..., Type | None]
# Takes the run, the receiver and the arguments, and says whether the message may raise.
FailureTest = Callable[..., bool]
_H = TypeVar("_H", bound=Handler)

TABLE: dict[str, dict[str, Handler]] = {}
# By owner and selector. Each takes the run, an unknown result and the operands, and adds facts.
LEARNING: dict[tuple[str, str], Callable[..., None]] = {}
# These have primitives of their own where they inherit the name from Collection.
_OBJECT_ONLY = ("String", "Binary", "Character")
_ARITHMETIC = ("+", "-", "*", "/", "%", "div:", "**")
CLASS_SIDE = "-class"
_LONGEST = 1_000_000


def message(owners: str, selectors: str) -> Callable[[_H], _H]:
    """Registers `handler(run, receiver, *arguments)`."""

    def register(handler: _H) -> _H:
        for owner in owners.split():
            TABLE.setdefault(owner, {}).update(dict.fromkeys(selectors.split(), handler))
        return handler

    return register


def class_side(name: str) -> str:
    """The owner of the messages that a class itself understands."""
    return name + CLASS_SIDE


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
    compute: Computation | None,
    answers: str | TypeRule,
    takes: str = "",
    *,
    fails: bool | FailureTest = False,
    looks_inside: bool = False,
    reaches_all: bool = True,
    checks_types: bool = False,
) -> None:
    """Registers a message that runs no block.

    `compute` gets known values. Otherwise the result is known by the type that `answers` names or
    works out. `takes` lists the arguments' classes, `*` for any. `fails` says whether it may raise
    for values that are not known. With `looks_inside`, a collection's elements must be known too.
    `reaches_all` is False when some values of the result's type never occur, as with `abs`.
    `checks_types` says that an argument of another class surely raises. `A|B` takes either class.
    """
    entry = _PureMessage(
        owner=owners.split()[0],
        name=selectors.split()[0],
        compute=compute,
        answers=answers,
        takes=takes.split(),
        takes_one_number=takes in ("Number", "Integer"),
        fails=fails,
        looks_inside=looks_inside,
        reaches_all=reaches_all,
        checks_types=checks_types,
    )
    message(owners, selectors)(entry.handle)


@dataclass(frozen=True, slots=True)
class _PureMessage:
    owner: str
    name: str
    compute: Computation | None
    answers: str | TypeRule
    takes: list[str]
    takes_one_number: bool
    fails: bool | FailureTest
    looks_inside: bool
    reaches_all: bool
    checks_types: bool

    def handle(self, run: Run, receiver: Value, *given: Value) -> Value | None:
        # Replay spends much of its time on arithmetic, which needs none of the checks below.
        compute = self.compute
        if self.takes_one_number and type(receiver) is int and type(given[0]) is int and compute:
            return _checked(run, compute(receiver, *given))
        if self.looks_inside:
            run.weigh(receiver, *given)
        can_compute = self._is_known_enough(receiver)
        arguments = []
        for argument, wanted in zip(given, self.takes, strict=True):
            if wanted != "*":
                argument = run.narrow(argument)
                if not is_acceptable(run, argument, wanted, self.name, self.checks_types):
                    return None
            is_only_passed_on = wanted == "*" and not self.looks_inside
            if not is_only_passed_on and not self._is_known_enough(argument):
                can_compute = False
            arguments.append(argument)
        if not can_compute or compute is None:
            return self._unknown_result(run, receiver, *arguments)
        if type(receiver) is str:
            run.spend(len(receiver) >> 10)
        result = compute(receiver, *arguments)
        if result is None and self.fails is False and self.checks_types:
            return self._untold_result(run, receiver, *arguments)
        return _checked(run, result)

    def _untold_result(self, run: Run, *operands: Value) -> Unknown:
        """The operands are known, so the result is one value, though we cannot tell which."""
        return entangled(self._unknown_result(run, *operands))

    def _is_known_enough(self, value: Value) -> bool:
        return is_known(value) if self.looks_inside else type(value) is not Unknown

    def _unknown_result(self, run: Run, *operands: Value) -> Unknown:
        run.weigh(*operands)
        kind = named(self.answers) if isinstance(self.answers, str) else self.answers(*operands)
        result = derived(kind, self.name, *operands)
        may_fail = self.fails(run, *operands) if callable(self.fails) else self.fails
        if may_fail:
            run.may_raise(f"`{self.name}` raises for some values", result)
        is_constrained = any(
            type(each) is Unknown and each.identity in run.facts.constraints for each in operands
        )
        if learn := LEARNING.get((self.owner, self.name)):
            learn(run, result, *operands)
        return result if self.reaches_all and not is_constrained else entangled(result)


def is_acceptable(
    run: Run, argument: Value, wanted: str, selector: str, checks_types: bool = False
) -> bool:
    if argument is NIL and wanted in ("Number", "Integer") and selector in _ARITHMETIC:
        raise Raised(f"`{selector}` is given nil")
    if type(argument) is str and wanted == "String":
        return True
    actual = name_of_class(run, argument)
    if actual is None:
        run.unchecked(f"the argument of `{selector}` has no known type")
        return True
    if actual == wanted:
        return True
    classes = wanted.split("|")
    if any(name in classes for name in stdlib.lineage(actual)):
        return True
    if checks_types and _is_surely_none_of(argument, actual, classes):
        given = "nil" if argument is NIL else f"a value of class {actual}"
        raise Raised(f"`{selector}` needs {' or '.join(classes)}, and is given {given}")
    return False


def _is_surely_none_of(argument: Value, actual: str, classes: list[str]) -> bool:
    if type(argument) is Unknown and (argument.assumed or argument.origins.is_opaque):
        return False
    # A Number may be an Integer, and a project's class may take part in arithmetic.
    is_wider = any(actual in stdlib.lineage(name) for name in classes)
    return actual in stdlib.SUPERCLASS and actual != "Character" and not is_wider


def _checked(run: Run, result: Value | None) -> Value | None:
    if type(result) is bool:
        return boolean(result)
    if type(result) is str or type(result) is tuple:
        if len(result) > _LONGEST:
            raise OutOfBounds("a value grows too large to follow")
        run.spend(len(result) >> (8 if type(result) is str else 6))
    return result


def same_type(receiver: Value, *_: Value) -> Type | None:
    return type_of(receiver)


def is_pure(block: Value | None) -> bool:
    return isinstance(block, BlockValue) and block.is_pure


def call(run: Run, block: Value, *arguments: Value) -> Value:
    if isinstance(block, BlockValue) and block.arity == len(arguments):
        return block.call(*arguments)
    if type(block) in (int, Float, str):
        raise Raised(f"`{spell(block)}` stands where a block is needed")
    return run.opaque("an argument is not the block that the message expects", block, *arguments)


def cull(run: Run, block: Value, argument: Value) -> Value:
    """Calls a block that may leave out its parameter."""
    takes_none = isinstance(block, BlockValue) and block.arity == 0
    return call(run, block) if takes_none else call(run, block, argument)
