"""Runs a chain and reconcile on data that is known."""

from collections.abc import Iterator
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from btshape.chains.hook_results import require_dictionary
from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.interpreter import default_value, evaluate, hooks_between, run_hook
from btshape.evaluator.misfits import first_misfit, wanted_type
from btshape.evaluator.reconcile import Reconciled, WhenAbsent, reconcile, when_absent
from btshape.evaluator.run import Run, Unchecked
from btshape.evaluator.spelling import key_name
from btshape.evaluator.unknowns import is_known
from btshape.evaluator.values import Dict, Symbol, Value, symbol
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Field, Shape
from btshape.syntax.members import parse_expression
from btshape.syntax.nodes import MethodNode

FUEL = 1_000_000


class Outcome(StrEnum):
    MIGRATED = "migrated"
    FAILED = "failed"
    UNKNOWN = "unknown"


class Migration(NamedTuple):
    outcome: Outcome
    steps: list[tuple[int, Dict]]  # each hook's step and result
    reconciled: Reconciled | None = None
    reason: str | None = None
    step: int | None = None  # where it stopped; None for reconcile
    offset: int | None = None  # of the expression at fault, in the class's file
    missing_key: Value | None = None


def known_value(classes: Classes, near: str, text: str) -> Value:
    """Evaluates an expression. Raises ParseError, Raised or NotFollowed."""
    run = Run(classes, near)
    value = evaluate(run, parse_expression(text))
    if not run.is_certain or not is_known(value):
        raise NotFollowed(run.gap.reason if run.gap else "part of the result is not known")
    return value


class Migrator:
    """Works out once what all migrations of one class share.

    `target` is the shape that they end in, if that is not the current one.
    """

    def __init__(self, classes: Classes, found: Class, target: Shape | None = None) -> None:
        self.classes = classes
        self.found = found
        self.shape = target or classes.shape(found)
        # Why nothing can be said about any instance, if that is so.
        self.obstacle: str | None = None
        if not self.shape.version or not self.shape.complete or found.declaration.has_unsure_hook:
            self.obstacle = f"`{found.name}` or an ancestor does not parse or cannot be found"
        for refused in found.declaration.refused_hooks:
            selector = refused.method.node.selector
            self.obstacle = f"the compiler refuses `{selector}`, as {refused.why.value}"
        self._path = found.path
        self._hooks: dict[int, list[tuple[int, MethodNode]]] = {}  # by starting version
        self._defaults: dict[str, Value] = {}

    def migrate(self, start: int, data: Dict) -> Migration:
        steps: list[tuple[int, Dict]] = []
        if self.obstacle:
            return Migration(Outcome.UNKNOWN, steps, reason=self.obstacle)
        if start not in self._hooks:
            self._hooks[start] = hooks_between(self.found, start, self.shape.version or 1)
        run = Run(self.classes, self._path, FUEL)
        for step, hook in self._hooks[start]:
            run.site = None
            try:
                result = run_hook(run, self.found, hook, data)
                data = result if type(result) is Dict else require_dictionary(run, result)
                require_certainty(run)
            except (Raised, NotFollowed) as error:
                return self._stopped_in_hook(run, error, steps, step)
            steps.append((step, data))
        try:
            reconciled = reconcile(self.shape, data, partial(self._default, run))
            require_certainty(run)
        except (Raised, NotFollowed) as error:
            reason = run.gap.reason if run.gap else str(error)
            if isinstance(error, Raised) and run.is_certain:
                key = _first_unfilled(self.shape, data)
                return Migration(Outcome.FAILED, steps, reason=reason, missing_key=key)
            return Migration(Outcome.UNKNOWN, steps, reason=reason)
        return Migration(Outcome.MIGRATED, steps, reconciled)

    def _stopped_in_hook(
        self, run: Run, error: Raised | NotFollowed, steps: list[tuple[int, Dict]], step: int
    ) -> Migration:
        reason, site = run.gap or Unchecked(str(error), run.site)
        hook = self.found.declaration.hooks[step]
        offset = hook.place(site or hook.node.selector_span).start
        if isinstance(error, Raised) and run.is_certain:
            return Migration(Outcome.FAILED, steps, None, reason, step, offset, error.missing_key)
        return Migration(Outcome.UNKNOWN, steps, None, reason, step, offset)

    def _default(self, run: Run, field: Field) -> Value:
        if field.name in self._defaults:
            return self._defaults[field.name]
        value = default_value(run, self.found, field)
        if run.is_certain:
            self._defaults[field.name] = value
        return value


def migrate(
    classes: Classes, found: Class, start: int, data: Dict, target: Shape | None = None
) -> Migration:
    """Unlike a Migrator, it counts a result as unknown if any field is only a placeholder."""
    migration = Migrator(classes, found, target).migrate(start, data)
    fields = migration.reconciled.fields.items if migration.reconciled else {}
    if unknown := [f"`{key_name(key)}`" for key, value in fields.items() if not is_known(value)]:
        reason = f"the value of {', '.join(unknown)} is not known"
        return migration._replace(outcome=Outcome.UNKNOWN, reason=reason)
    return migration


def misfits(
    classes: Classes, found: Class, data: Dict, shape: Shape | None = None
) -> Iterator[str]:
    """A sentence for each field that holds something that its type does not admit."""
    for name, field in (shape or classes.shape(found)).fields.items():
        value = data.items.get(symbol(name))
        if value is None or not is_known(value):
            continue
        if misfit := first_misfit(classes, found.path, value, wanted_type(field)):
            yield misfit.describe(name)


def _first_unfilled(shape: Shape, data: Dict) -> Symbol | None:
    """The field on which reconcile fails."""
    for name, field in shape.fields.items():
        if when_absent(shape, field) is WhenAbsent.FAILS and symbol(name) not in data.items:
            return symbol(name)
    return None


def require_certainty(run: Run) -> None:
    if run.gap or run.choices_made:
        raise NotFollowed("a condition depends on a value that is not known")
