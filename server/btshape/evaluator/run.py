"""One path through some code: the choices that it makes, and what it learns and leaves behind.

An unknown condition takes both ways by running the code again with another list of choices.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from btshape.evaluator.constraints import Constraint, can_all_hold
from btshape.evaluator.errors import OutOfBounds, Raised
from btshape.evaluator.facts import Aspect, Facts
from btshape.evaluator.origins import Identity, Origins
from btshape.evaluator.ranges import implied_constraints
from btshape.evaluator.unknowns import derived, entangled, parts
from btshape.evaluator.values import (
    FALSE,
    NIL,
    SCALARS,
    TRUE,
    BlockValue,
    Dict,
    Float,
    Unknown,
    Value,
    boolean,
    symbol,
    type_of,
)
from btshape.shapes import stdlib
from btshape.shapes.classes import Class, Classes
from btshape.shapes.types import admits, cases, class_name, named, overlaps, says_nothing, union
from btshape.syntax.nodes import Node, Send, Type

MOST_PATHS = 128
FUEL = 30_000  # a message costs 1
LOOP_ROUND_COST = 10

_SINGLETONS = {"Nil": NIL, "True": TRUE, "False": FALSE}
_NO_BOOLEANS = [*map(named, ("Integer", "Float", "Number", "String"))]


class Unchecked(NamedTuple):
    reason: str
    site: Node | None


@dataclass(slots=True)
class Choice:
    option: int  # the one that this path takes
    options: int


class Run:
    def __init__(
        self, classes: Classes, near: str, fuel: int = FUEL, facts: Facts | None = None
    ) -> None:
        self.classes = classes
        self.near = near  # the file from which names are looked up
        self.fuel = fuel
        self.depth = 0  # of calls
        self.busy_classes: list[str] = []  # each runs a class method, and answers nothing else
        self.site: Node | None = None  # the expression of the outermost method being evaluated
        self.is_catching = False  # inside a block whose errors are handled
        self.gap: Unchecked | None = None  # the first thing that went unchecked
        self.has_samples = False  # its Values are made up, with their classes' current keys
        # The first time that `new` left an annotated field nil, or kept an undeclared key.
        self.misbuilt: Unchecked | None = None
        self.fields_not_given: set[tuple[str, str]] = set()  # to `new`, by class and name

        self.choices: list[Choice] = []
        self.choices_made = 0
        self.questioned: set[Identity] = set()  # the values that choices were about
        self.facts = facts or Facts.empty()
        self.doubtful = False  # the choices may contradict each other

        self.fields_read: set[str] = set()
        self.fields_shown: set[str] = set()  # given to something whose result may not keep them
        self.value_fields_read: set[tuple[Class, str]] = set()  # of stored Values
        self.fields_removed: set[str] = set()
        self.keys_read: set[Value] = set()
        self.keys_touched: set[Value] = set()  # looked up, put or removed
        self.sees_all_keys = False  # of the data, so that any other key may matter too
        self.discarded_updates: list[Send] = []
        self.tables: dict[Value, Dict] = {}  # the entries of each Ets table that was written to

    @property
    def is_certain(self) -> bool:
        """Whether everything so far was followed, and no other path is possible."""
        return not self.gap and not self.choices_made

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
        if self.gap is None:
            self.gap = Unchecked(reason, self.site)

    def may_raise(self, reason: str, result: Unknown) -> None:
        """Working out the result raises for some values: a handler sees both outcomes."""
        if not self.is_catching:
            self.unchecked(reason)
            # Only some values get past it, so the fields behind it are no longer free.
            self.facts.make_subject(result, Aspect.VALUE)
            return
        raises = self.facts.raises
        if result.identity not in raises:
            raises[result.identity] = self._either_way(entangled(result), "raises", Aspect.VALUE)
        if raises[result.identity]:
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
                    self.fields_read.add(part.stored)
                    self.fields_shown.add(part.stored)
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
        origins = result.origins.union(Origins(is_entangled=has_block, is_opaque=True))
        return Unknown(result.type, result.identity, origins)

    def _choose(self, options: int, about: Unknown, question: Hashable, aspect: Aspect) -> int:
        """The option that this path takes. `question` tells choices about one value apart."""
        if self.choices_made == len(self.choices):
            self.choices.append(Choice(0, options))
        option = self.choices[self.choices_made].option
        self.choices_made += 1
        self.questioned.add(about.identity)
        if not self.facts.decide(about, question, aspect, option).trusted:
            self.doubtful = True
        return option

    def pick(self, options: int, about: Unknown) -> int:
        """Another option on each path."""
        return self._choose(options, about, options, Aspect.VALUE) if options > 1 else 0

    def _either_way(self, about: Unknown, question: Hashable, aspect: Aspect) -> bool:
        """True on one path and False on another."""
        return self._choose(2, about, question, aspect) == 0

    def is_present(self, value: Value) -> bool:
        """Whether the key that holds this value is really there."""
        if type(value) is not Unknown or not value.optional:
            return True
        present = self.facts.present
        if value.identity not in present:
            present[value.identity] = self._either_way(value, "present", Aspect.PRESENCE)
        return present[value.identity]

    def resolve(self, value: Value) -> Value:
        """The value with all that this path has learnt about it."""
        if type(value) is not Unknown:
            return value
        for test, constant, holds in self.facts.constraints.get(value.identity, ()):
            if test == "=:=" and holds:
                return constant
        if value.identity in self.facts.types:
            value = _narrowed(value, self.facts.types[value.identity])
        if value.type is None or value.assumed or value.optional:
            return value
        if value.type.kind == "symbol":
            return symbol(value.type.name)
        if value.type.kind == "name":
            return _SINGLETONS.get(value.type.name, value)
        return value

    def narrow(self, value: Value) -> Value:
        """Resolves the value and picks one member of a union."""
        value = self.resolve(value)
        if type(value) is Unknown and value.type and value.type.kind == "union":
            members = value.type.arguments
            option = self._choose(len(members), value, members, Aspect.TYPE)
            self.facts.types[value.identity] = members[option]
            return self.resolve(value)
        return value

    def has_type(self, value: Value, wanted: Type) -> bool:
        value = self.resolve(value)
        current = type_of(value)
        if type(value) is not Unknown:
            return current is not None and admits(wanted, current, self.lineage)
        if says_nothing(wanted):
            return True
        if self.excludes(value, wanted):
            return False
        type_if_so = wanted
        type_if_not = None
        if current and not value.assumed and not says_nothing(current):
            inside, outside = self._split(current, wanted)
            if not outside:
                return True
            if not inside:
                return False
            type_if_so = union(inside)
            type_if_not = union(outside)
        if self._either_way(value, wanted, Aspect.TYPE):
            self.facts.types[value.identity] = type_if_so
            return True
        if value.assumed and current and admits(wanted, current, self.lineage):
            type_if_not = named("Object")  # what was assumed from the default is wrong here
        self.facts.types[value.identity] = type_if_not
        self.facts.exclude_type(value, wanted)
        return False

    def _split(self, current: Type, wanted: Type) -> tuple[list[Type], list[Type]]:
        """The cases of `current` that pass a test for `wanted`, and those that may fail it."""
        inside = [case for case in cases(current) if admits(wanted, case, self.lineage)]
        outside = [case for case in cases(current) if case not in inside]
        if any(overlaps(case, wanted, self.lineage) for case in outside):
            inside.append(wanted)
        elif wanted.name != "Nil" and any(map(self._is_out_of_sight, outside)):
            self.unchecked(f"what `{current}` stands for is not known")
        return inside, outside

    def _is_out_of_sight(self, kind: Type) -> bool:
        name = class_name(kind)
        return name is None or self.lineage(name)[-1] != "ProtoObject"

    def excludes(self, value: Unknown, kind: Type) -> bool:
        excluded = self.facts.excluded_types.get(value.identity, ())
        return any(admits(each, kind, self.lineage) for each in excluded)

    def allows(self, value: Unknown, *constraints: Constraint) -> bool:
        """Whether the constraints agree with earlier comparisons of the value."""
        constraints += self.facts.constraints.get(value.identity, ())
        constraints += implied_constraints(self.facts, value)
        self.spend(len(constraints) ** 2 >> 3)
        is_number = isinstance(constraints[0].constant, (int, Float))
        return can_all_hold(constraints, integers_only=is_number and value.type == named("Integer"))

    def compare(self, value: Unknown, test: str, constant: Value) -> bool:
        """Decides `value test constant` in line with earlier comparisons of the value."""
        can_hold = self.allows(value, Constraint(test, constant))
        can_fail = self.allows(value, Constraint(test, constant, holds=False))
        holds = can_hold
        if can_hold == can_fail:
            holds = self._either_way(value, (test, constant), Aspect.VALUE)
        self.facts.constrain(value, Constraint(test, constant, holds))
        return holds

    def is_true(self, value: Value) -> bool:
        value = self.resolve(value)
        if value is TRUE or value is FALSE:
            return value is TRUE
        if type(value) is not Unknown:
            raise Raised("a condition is no Boolean")
        is_boolean = value.type and admits(named("Boolean"), value.type, self.lineage)
        if value.assumed or not is_boolean:
            if not value.assumed and value.type in _NO_BOOLEANS:
                raise Raised("a condition is no Boolean")
            self.unchecked("a condition may be no Boolean")
        holds = self._either_way(value, TRUE, Aspect.VALUE)
        self.facts.constrain(value, Constraint("=:=", boolean(holds)))
        return holds


def _narrowed(value: Unknown, narrowed_type: Type | None) -> Unknown:
    """An assumed type stands until a test gives a better one."""
    assumed = value.assumed and narrowed_type is None
    kind = value.type if assumed else narrowed_type
    narrowed = Unknown(kind, value.identity, value.origins, value.stored, value.optional, assumed)
    narrowed.recipe = value.recipe
    return narrowed


def every_path(new_run: Callable[[], Run]) -> Iterator[Run]:
    """Yields a run for each path; the caller evaluates the same code in each before the next."""
    choices: list[Choice] = []
    for _ in range(MOST_PATHS):
        run = new_run()
        run.choices = choices
        yield run
        if not next_path(choices, run.choices_made):
            return
    raise OutOfBounds(f"it has more than {MOST_PATHS} paths")


def next_path(choices: list[Choice], made: int) -> bool:
    """Takes the next option at the last choice that has one left. False if none has."""
    del choices[made:]
    while choices and choices[-1].option + 1 == choices[-1].options:
        choices.pop()
    if choices:
        choices[-1].option += 1
    return bool(choices)
