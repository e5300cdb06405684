"""Tells whether drafted operations do to the data exactly what some written hooks do."""

from collections.abc import Sequence

from btshape.chains.hook_results import require_dictionary
from btshape.edits.checking import Trial, as_hook, data_of
from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.interpreter import run_hook
from btshape.evaluator.run import Run, every_path
from btshape.evaluator.values import Dict, Unknown, Value, symbol
from btshape.shapes.classes import Classes
from btshape.syntax.nodes import MethodNode


def does_the_same(classes: Classes, trial: Trial, hooks: Sequence[MethodNode]) -> bool:
    """For every field that is declared afterwards. False where the evaluator cannot tell."""
    drafted = as_hook(trial.operations)
    if drafted is None or not trial.forms:
        return False
    try:
        for given in map(data_of, trial.forms):
            for run in every_path(lambda: Run(classes, trial.found.path)):
                one, other = (_arrivals(run, trial, it, given) for it in (hooks, [drafted]))
                if one != other or run.gap or run.doubtful:
                    return False
    except (NotFollowed, Raised):
        return False
    return True


def _arrivals(run: Run, trial: Trial, hooks: Sequence[MethodNode], data: Dict) -> list[object]:
    for hook in hooks:
        data = require_dictionary(run, run_hook(run, trial.found, hook, data))
    return [_identity(run, data.items.get(symbol(name))) for name in trial.after.fields]


def _identity(run: Run, value: Value | None) -> object:
    if type(value) is not Unknown:
        return value
    return value.identity if run.is_present(value) else None
