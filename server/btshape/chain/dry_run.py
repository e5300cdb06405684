"""Runs a chain and reconcile on data that is known."""

from typing import NamedTuple

from btshape.chain.interpreter import default_value, evaluate, hooks_between, run_hook
from btshape.chain.reconcile import Reconciled, reconcile, when_absent
from btshape.chain.run import Raised, Run
from btshape.chain.stages import judge_result
from btshape.chain.values import Dict, NotFollowed, Value, is_known, symbol
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Shape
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


def require_legible(classes: Classes, found: Class) -> Shape:
    """Raises NotFollowed unless all that a migration depends on is in sight."""
    shape = classes.shape(found)
    if shape.version is None or not shape.complete or found.declaration.has_unsure_hook:
        raise NotFollowed(f"`{found.name}` or an ancestor does not parse or cannot be found")
    return shape


def migrate(classes: Classes, found: Class, start: int, data: Dict) -> Migration:
    run = Run(classes, found.path, _FUEL)
    steps: list[tuple[int, Dict]] = []
    step = hook = None
    try:
        shape = require_legible(classes, found)
        for step, hook in hooks_between(found, start, shape.version or 1):
            run.site = None
            data = judge_result(run, run_hook(run, found, hook.node, data))
            _require_certainty(run)
            steps.append((step, data))
        step = hook = None
        reconciled = reconcile(shape, data, lambda field: default_value(run, found, field))
        _require_certainty(run)
        return Migration("migrated", steps, reconciled)
    except (Raised, NotFollowed) as error:
        failed = isinstance(error, Raised) and not run.gap and not run.chosen
        reason, site = run.gap or (str(error), run.site)
        offset = hook and hook.place(site or hook.node.selector_span).start
        key = error.key if failed and isinstance(error, Raised) else None
        if failed and step is None:
            key = _unfilled(classes.shape(found), data)
        return Migration("failed" if failed else "unknown", steps, None, reason, step, offset, key)


def _unfilled(shape: Shape, data: Dict) -> Value:
    needed = (name for name, field in shape.fields.items() if when_absent(shape, field) == "fail")
    return next((key for key in map(symbol, needed) if key not in data.items), None)


def _require_certainty(run: Run) -> None:
    if run.gap or run.chosen:
        raise NotFollowed("a condition depends on a value that is not known")
