"""One path through some code: the choices that it makes, and what it learns and leaves behind.

An unknown condition takes both ways by running the code again with another list of choices.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from btshape.evaluator.certainty import Decision, Facts
from btshape.evaluator.values import (
    ENTANGLED,
    FALSE,
    NIL,
    OPAQUE,
    SCALARS,
    TRUE,
    BlockValue,
    Dict,
    Float,
    OutOfBounds,
    Unknown,
    Value,
    derived,
    entangled,
    parts,
    symbol,
    type_of,
)
from btshape.shapes import stdlib
from btshape.shapes.classes import Classes
from btshape.shapes.types import admits, cases, class_name, named, overlaps, says_nothing, union
from btshape.syntax.nodes import Node, Type

MOST_PATHS = 128
FUEL = 30_000  # a message costs 1
ROUND = 10  # of a loop

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=:=": operator.eq,
}
_SINGLETONS = {"Nil": NIL, "True": TRUE, "False": FALSE}
_Constraint = tuple[str, Value, bool]


class Raised(Exception):
    """The code raises. `key` is set when a stored key is missing."""

    def __init__(self, reason: str, key: Value = None) -> None:
        super().__init__(reason)
        self.reason, self.key = reason, key


class Run:
    def __init__(self, classes: Classes, near: str, fuel: int = FUEL) -> None:
        self.classes, self.near, self.fuel = classes, near, fuel
        self.choices: list[list[int]] = []
        self.chosen = 0
        self.questioned: set[object] = set()  # the terms that choices were about
        self.depth = 0
        self.site: Node | None = None  # the expression of the outermost method being evaluated
        self.facts: Facts = {}
        self.doubtful = False  # the choices may contradict each other
        self.gap: tuple[str, Node | None] | None = None  # the first thing that went unchecked
        self.read: set[str] = set()  # stored fields
        self.removed: set[str] = set()
        self.keys_read: set[Value] = set()
        self.keys_touched: set[Value] = set()  # looked up, put or removed
        self.sees_all_keys = False  # of the data, so that any other key may matter too
        self.discarded: list[Node] = []
        self.is_catching = False  # inside a block whose errors are handled

    def spend(self, amount: int = 1) -> None:
        self.fuel -= amount
        if self.fuel < 0:
            raise OutOfBounds("it takes too many steps to follow")

    def weigh(self, *values: Value) -> None:
        """Pays for looking through the values."""
        for value in values:
            if type(value) not in SCALARS and type(value) is not Unknown:
                inside = [*parts(value)]
                self.spend(len(inside) >> 1)
                self.sees_all_keys |= any(type(part) is Dict and part.is_state for part in inside)

    def unchecked(self, reason: str) -> None:
        self.gap = self.gap or (reason, self.site)

    def may_raise(self, reason: str, result: Unknown) -> None:
        """Working out the result raises for some values: a handler sees both outcomes."""
        if not self.is_catching:
            self.unchecked(reason)
            # Only some values get past it, so the fields behind it are no longer free.
            for origin in result.origins:
                self.facts.setdefault(("subject", ("value", origin)), result.term)
        elif self.decide("raises", entangled(result)):
            raise Raised(reason)

    def lineage(self, name: str) -> Sequence[str]:
        if name in stdlib.SUPERCLASS:
            return stdlib.lineage(name)
        return self.classes.lineage(name, self.near)

    def use(self, *values: Value) -> None:
        """Counts everything in the values as read."""
        self.weigh(*values)
        for value in values:
            for part in parts(value):
                if type(part) is Unknown and part.stored:
                    self.read.add(part.stored)
                elif type(part) is Dict and part.is_state:
                    self.keys_read.update(part.items)
                elif isinstance(part, BlockValue):
                    self.spend(20)
                    self.use(*part.release())

    def opaque(self, reason: str, *inputs: Value, answers: Type | None = None) -> Unknown:
        """The result of code that cannot be followed."""
        self.unchecked(reason)
        self.use(*inputs)
        result = derived(answers, reason, *inputs)
        # A block brings along whatever it can reach.
        has_block = any(isinstance(each, BlockValue) for each in inputs)
        result.origins |= {OPAQUE, ENTANGLED} if has_block else {OPAQUE}
        return result

    def choose(self, count: int, about: Unknown, question: object, aspect: str = "value") -> int:
        # A field's presence, its type and its value can each be chosen freely. Two choices about
        # different values that come from one field cannot, and are not trusted together.
        trusted = ENTANGLED not in about.origins
        for origin in about.origins:
            key = (aspect if about.stored else "value", origin)
            trusted &= self.facts.setdefault(("subject", key), about.term) == about.term
            if OPAQUE in about.origins:
                # Code out of sight may have tested the field's type.
                self.facts["subject", ("type", origin)] = about.term
                self.facts["tested", origin] = True
        self.doubtful |= not trusted
        if self.chosen == len(self.choices):
            self.choices.append([0, count])
        option = self.choices[self.chosen][0]
        self.chosen += 1
        self.questioned.add(about.term)
        self.facts["decided", (about.term, question)] = Decision(option, trusted)
        return option

    def decide(self, question: str, about: Unknown, aspect: str = "value") -> bool:
        key = (question, about.term)
        if key not in self.facts:
            self.facts[key] = self.choose(2, about, question, aspect) == 0
        return bool(self.facts[key])

    def is_present(self, value: Value) -> bool:
        """Whether the key that holds this value is really there."""
        if type(value) is Unknown and value.optional:
            return self.decide("present", value, "presence")
        return True

    def resolve(self, value: Value) -> Value:
        """The value with all that this path has learnt about it."""
        if type(value) is not Unknown:
            return value
        for test, constant, holds in self.facts.get(("bounds", value.term), ()):
            if test == "=:=" and holds:
                return constant
        if ("type", value.term) in self.facts:
            narrowed = self.facts["type", value.term]
            assumed = value.assumed and narrowed is None
            kind = value.type if assumed else narrowed
            value = Unknown(kind, value.term, value.origins, value.stored, value.optional, assumed)
        if value.type is None or value.assumed or value.optional:
            return value
        if value.type.kind == "symbol":
            return symbol(value.type.name)
        return _SINGLETONS.get(value.type.name, value) if value.type.kind == "name" else value

    def narrow(self, value: Value) -> Value:
        """Resolves the value and picks one member of a union."""
        value = self.resolve(value)
        if type(value) is Unknown and value.type and value.type.kind == "union":
            options = value.type.arguments
            option = self.choose(len(options), value, options, "type")
            self.facts["type", value.term] = options[option]
            return self.resolve(value)
        return value

    def has_type(self, value: Value, wanted: Type) -> bool:
        value = self.resolve(value)
        current = type_of(value)
        if type(value) is not Unknown:
            return current is not None and admits(wanted, current, self.lineage)
        if says_nothing(wanted) or self.excludes(value, wanted):
            return says_nothing(wanted)
        yes: Type | None = wanted
        no = None
        if current and not value.assumed and not says_nothing(current):
            inside = [case for case in cases(current) if admits(wanted, case, self.lineage)]
            outside = [case for case in cases(current) if case not in inside]
            if any(overlaps(case, wanted, self.lineage) for case in outside):
                inside.append(wanted)
            elif wanted.name != "Nil" and any(map(self._is_out_of_sight, outside)):
                self.unchecked(f"what `{current}` stands for is not known")
            if not inside or not outside:
                return not outside
            yes, no = union(inside), union(outside)
        holds = self.choose(2, value, wanted, "type") == 0
        self.facts["type", value.term] = yes if holds else no
        if not holds:
            self.facts["not", value.term] = (*self.facts.get(("not", value.term), ()), wanted)
            if value.assumed and current and admits(wanted, current, self.lineage):
                self.facts["type", value.term] = named("Object")
        return holds

    def _is_out_of_sight(self, kind: Type) -> bool:
        name = class_name(kind)
        return name is None or self.lineage(name)[-1] != "ProtoObject"

    def excludes(self, value: Unknown, kind: Type) -> bool:
        return any(admits(no, kind, self.lineage) for no in self.facts.get(("not", value.term), ()))

    def allows(self, value: Unknown, *constraints: _Constraint) -> bool:
        """Whether the constraints agree with earlier comparisons of the value."""
        constraints += self.facts.get(("bounds", value.term), ())
        self.spend(len(constraints) ** 2 >> 3)
        is_number = type(constraints[0][1]) in (int, Float)
        return _solvable(constraints, whole=is_number and value.type == named("Integer"))

    def compare(self, value: Unknown, test: str, constant: Value) -> bool:
        """Decides `value test constant` in line with earlier comparisons of the value."""
        can_hold, can_fail = (self.allows(value, (test, constant, each)) for each in (True, False))
        is_open = can_hold == can_fail
        holds = self.choose(2, value, (test, constant)) == 0 if is_open else can_hold
        self.assume(value, test, constant, holds)
        return holds

    def assume(self, value: Unknown, test: str, constant: Value, holds: bool = True) -> None:
        known = self.facts.get(("bounds", value.term), ())
        if (test, constant, holds) not in known:
            self.facts["bounds", value.term] = (*known, (test, constant, holds))

    def is_true(self, value: Value) -> bool:
        value = self.resolve(value)
        if value is TRUE or value is FALSE:
            return value is TRUE
        if type(value) is not Unknown:
            raise Raised("a condition is no Boolean")
        if (
            value.assumed
            or not value.type
            or not admits(named("Boolean"), value.type, self.lineage)
        ):
            self.unchecked("a condition may be no Boolean")
        holds = self.choose(2, value, TRUE) == 0
        self.assume(value, "=:=", TRUE if holds else FALSE)
        return holds


def _solvable(constraints: tuple[_Constraint, ...], whole: bool) -> bool:
    numbers = [c for _, c, _ in constraints if type(c) in (int, Float)]
    candidates: list[Value] = [constant for _, constant, _ in constraints] + [object()]
    for number in numbers:
        candidates += [math.floor(number) - 1, math.floor(number), math.floor(number) + 1]
        if not whole and abs(number) < 1e300:
            candidates += [Float(math.nextafter(number, end)) for end in (-math.inf, math.inf)]
    return any(
        all(
            (test == "=:=" or type(candidate) in (int, Float))
            and COMPARISONS[test](candidate, constant) == holds
            for test, constant, holds in constraints
        )
        for candidate in candidates
        if not whole or type(candidate) is int
    )


def every_path(new_run: Callable[[], Run]) -> Iterator[Run]:
    """Yields a run for each path; the caller evaluates the same code in each before the next."""
    choices: list[list[int]] = []
    for _ in range(MOST_PATHS):
        run = new_run()
        run.choices = choices
        yield run
        del choices[run.chosen :]
        while choices and choices[-1][0] + 1 == choices[-1][1]:
            choices.pop()
        if not choices:
            return
        choices[-1][0] += 1
    raise OutOfBounds(f"it has more than {MOST_PATHS} paths")
