"""Runs a chain and reconcile on data that is known."""

from functools import partial
from typing import NamedTuple

from btshape.chains.stages import judge_result
from btshape.evaluator.interpreter import default_value, evaluate, hooks_between, run_hook
from btshape.evaluator.reconcile import Reconciled, reconcile, when_absent
from btshape.evaluator.run import Raised, Run
from btshape.evaluator.values import Dict, NotFollowed, Value, is_known, symbol
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Field, Shape
from btshape.syntax.declarations import Method
from btshape.syntax.members import parse_expression

_FUEL = 1_000_000


class Migration(NamedTuple):
    outcome: str  # migrated, failed or unknown
    steps: list[tuple[int, Dict]]  # each hook's step and result
    reconciled: Reconciled | None = None
    reason: str | None = None
    step: int | None = None  # where it stopped; None for reconcile
    offset: int | None = None  # of the expression at fault, in the class's file
    missing_key: Value = None


def known_value(classes: Classes, near: str, text: str) -> Value:
    """Evaluates an expression. Raises ParseError, Raised or NotFollowed."""
    run = Run(classes, near)
    value = evaluate(run, parse_expression(text))
    if run.gap or run.chosen or not is_known(value):
        raise NotFollowed(run.gap[0] if run.gap else "part of the result is not known")
    return value


class Migrator:
    """Works out once what all migrations of one class share."""

    def __init__(self, classes: Classes, found: Class) -> None:
        self.classes, self.found, self.shape = classes, found, classes.shape(found)
        is_legible = self.shape.version and self.shape.complete
        # Why nothing can be said about any instance, if that is so.
        self.obstacle = (
            None
            if is_legible and not found.declaration.has_unsure_hook
            else f"`{found.name}` or an ancestor does not parse or cannot be found"
        )
        self._path = found.path
        self._hooks: dict[int, list[tuple[int, Method]]] = {}
        self._defaults: dict[str, Value] = {}

    def migrate(self, start: int, data: Dict) -> Migration:
        steps: list[tuple[int, Dict]] = []
        if self.obstacle:
            return Migration("unknown", steps, None, self.obstacle)
        if start not in self._hooks:
            self._hooks[start] = [
                (step, self.found.declaration.hooks[step])
                for step, _ in hooks_between(self.found, start, self.shape.version or 1)
            ]
        run = Run(self.classes, self._path, _FUEL)
        step = hook = None
        try:
            for step, hook in self._hooks[start]:
                run.site = None
                result = run_hook(run, self.found, hook.node, data)
                data = result if type(result) is Dict else judge_result(run, result)
                _require_certainty(run)
                steps.append((step, data))
            step = hook = None
            reconciled = reconcile(self.shape, data, partial(self._default, run))
            _require_certainty(run)
            return Migration("migrated", steps, reconciled)
        except (Raised, NotFollowed) as error:
            reason, site = run.gap or (str(error), run.site)
            offset = hook and hook.place(site or hook.node.selector_span).start
            if isinstance(error, Raised) and not run.gap and not run.chosen:
                key = error.key if hook else _unfilled(self.shape, data)
                return Migration("failed", steps, None, reason, step, offset, key)
            return Migration("unknown", steps, None, reason, step, offset)

    def _default(self, run: Run, field: Field) -> Value:
        if field.name in self._defaults:
            return self._defaults[field.name]
        value = default_value(run, self.found, field)
        if not run.gap and not run.chosen:
            self._defaults[field.name] = value
        return value


def migrate(classes: Classes, found: Class, start: int, data: Dict) -> Migration:
    return Migrator(classes, found).migrate(start, data)


def _unfilled(shape: Shape, data: Dict) -> Value:
    needed = (name for name, field in shape.fields.items() if when_absent(shape, field) == "fail")
    return next((key for key in map(symbol, needed) if key not in data.items), None)


def _require_certainty(run: Run) -> None:
    if run.gap or run.chosen:
        raise NotFollowed("a condition depends on a value that is not known")
