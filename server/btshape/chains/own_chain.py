"""What a Value's own hooks make of one old instance, to hold other code's result against."""

from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.interpreter import hooks_between, run_hook
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import is_known
from btshape.evaluator.values import Dict, Unknown, Value
from btshape.shapes.classes import Class, Classes


def skipped_fields(
    classes: Classes, found: Class, start: int, old: Dict, result: Dict
) -> list[str]:
    """Those that surely missed a step: they have an earlier step's value, or another constant."""
    stages = _stages(classes, found, start, old)
    if len(stages) < 2:
        return []
    *earlier, final = stages
    stale = {_mark(value) for stage in earlier for value in stage.items.values()}
    skipped = []
    for key, wanted in final.items.items():
        actual = result.items.get(key)
        if actual is None or _mark(actual) == _mark(wanted):
            continue
        if is_known(actual) or _mark(actual) in stale:
            skipped.append(str(key))
    return skipped


def _mark(value: Value) -> object:
    return value.identity if type(value) is Unknown else value


def _stages(classes: Classes, found: Class, start: int, old: Dict) -> list[Dict]:
    """Before and after each hook. Empty unless there is one way through, and all was followed."""
    run = Run(classes, found.path)
    stages = [old]
    for _, hook in hooks_between(found, start, found.version or 1):
        try:
            result = run_hook(run, found, hook, stages[-1])
        except (Raised, NotFollowed):
            return []
        if type(result) is not Dict or not run.is_certain:
            return []
        stages.append(result)
    return stages
