"""One path through some code: the choices that it makes, and what it learns and leaves behind.

An unknown condition takes both ways by running the code again with another list of choices.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from btshape.chain.values import (
    ENTANGLED,
    FALSE,
    NIL,
    TRUE,
    BlockValue,
    Dict,
    Float,
    NotFollowed,
    Unknown,
    Value,
    derived,
    parts,
    symbol,
    type_of,
)
from btshape.shapes import stdlib
from btshape.shapes.classes import Classes
from btshape.shapes.types import admits, cases, named, overlaps, says_nothing, union
from btshape.syntax.nodes import Node, Type

MOST_PATHS = 128
FUEL = 20_000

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
        self.depth = 0
        self.site: Node | None = None  # the expression of the outermost method being evaluated
        self.facts: dict[tuple[str, object], Any] = {}
        self.doubtful = False  # the choices may contradict each other
        self.gap: tuple[str, Node | None] | None = None  # the first thing that went unchecked
        self.read: set[str] = set()  # stored fields
        self.removed: set[str] = set()
        self.keys_read: set[Value] = set()
        self.discarded: list[Node] = []
        self.consulted_project = False

    def spend(self, amount: int = 1) -> None:
        self.fuel -= amount
        if self.fuel < 0:
            raise NotFollowed("it takes too many steps to follow")

    def unchecked(self, reason: str) -> None:
        self.gap = self.gap or (reason, self.site)

    def lineage(self, name: str) -> Sequence[str]:
        if name in stdlib.SUPERCLASS:
            return stdlib.lineage(name)
        self.consulted_project = True
        return self.classes.lineage(name, self.near)

    def use(self, *values: Value) -> None:
        """Counts everything in the values as read."""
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
        return derived(answers, reason, *inputs)

    def choose(self, count: int, about: Unknown, aspect: str = "value") -> int:
        # A field's presence, its type and its value can each be chosen freely. Two choices about
        # different values that come from one field cannot, and are not trusted together.
        for root in about.roots:
            key = (aspect if about.stored else "value", root)
            subject = self.facts.setdefault(("subject", key), about.term)
            self.doubtful |= root == ENTANGLED or subject != about.term
        if self.chosen == len(self.choices):
            self.choices.append([0, count])
        self.chosen += 1
        return self.choices[self.chosen - 1][0]

    def decide(self, question: str, about: Unknown, aspect: str = "value") -> bool:
        key = (question, about.term)
        if key not in self.facts:
            self.facts[key] = self.choose(2, about, aspect) == 0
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
            value = replace(value, type=value.type if assumed else narrowed, assumed=assumed)
            value.declared = False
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
            self.facts["type", value.term] = options[self.choose(len(options), value, "type")]
            return self.resolve(value)
        return value

    def has_type(self, value: Value, wanted: Type) -> bool:
        value = self.resolve(value)
        current = type_of(value)
        if type(value) is not Unknown:
            return current is not None and admits(wanted, current, self.lineage)
        excluded = self.facts.get(("not", value.term), ())
        if says_nothing(wanted) or any(admits(no, wanted, self.lineage) for no in excluded):
            return says_nothing(wanted)
        yes: Type | None = wanted
        no = None
        if current and not value.assumed and not says_nothing(current):
            inside = [case for case in cases(current) if admits(wanted, case, self.lineage)]
            outside = [case for case in cases(current) if case not in inside]
            if any(overlaps(case, wanted, self.lineage) for case in outside):
                inside.append(wanted)
            if not inside or not outside:
                return not outside
            yes, no = union(inside), union(outside)
        holds = self.choose(2, value, "type") == 0
        self.facts["type", value.term] = yes if holds else no
        if not holds:
            self.facts["not", value.term] = (*excluded, wanted)
            if value.assumed and current and admits(wanted, current, self.lineage):
                self.facts["type", value.term] = named("Object")
        return holds

    def compare(self, value: Unknown, test: str, constant: Value) -> bool:
        """Decides `value test constant` in line with earlier comparisons of the value."""
        known: tuple[_Constraint, ...] = self.facts.get(("bounds", value.term), ())
        whole = value.type is not None and value.type.name == "Integer"
        possible = [
            holds for holds in (True, False) if _solvable((*known, (test, constant, holds)), whole)
        ]
        holds = possible[0] if len(possible) == 1 else self.choose(2, value) == 0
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
        holds = self.choose(2, value) == 0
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
    raise NotFollowed(f"it has more than {MOST_PATHS} paths")
