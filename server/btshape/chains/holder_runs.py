"""Takes a holder's data, with old Values in it, through the holder's hooks."""

from collections.abc import Mapping
from functools import partial

from btshape.chains.hook_results import require_dictionary
from btshape.chains.old_data import rows_of
from btshape.chains.pasts import Past, Rebuilding, Trouble
from btshape.chains.rebuilding import Judge, Results
from btshape.chains.states import stored_state
from btshape.evaluator.interpreter import hooks_between, run_hook
from btshape.evaluator.misfits import first_misfit, wanted_type
from btshape.evaluator.run import Run
from btshape.evaluator.values import Dict, Unknown, sure_type, symbol
from btshape.inference.kinds import Kinds
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Shape
from btshape.shapes.types import admits


def through_hooks(
    classes: Classes,
    holder: Class,
    stored: Shape,
    contents: Mapping[str, Kinds],
    past: Past,
    targets: dict[Class, list[str]],
    blocked: Mapping[int, str],
) -> Rebuilding:
    """`contents` are the holder's fields that hold Values; `blocked`, the steps that cannot run."""
    judge = Judge(classes, holder.path, past, targets)
    start = stored.version or 1
    if reasons := [reason for step, reason in blocked.items() if step >= start]:
        judge.spoil_all(Trouble.NOT_FOLLOWED, reasons[0])
        return judge.verdict()
    others = stored_state(tuple(stored.fields.values()), stored.complete).data
    options = {name: judge.samples(name, kinds) for name, kinds in contents.items()}
    for row in rows_of(options):
        judge.run(partial(_migrated, holder, start, others.with_items(others.items | row)))
    return judge.verdict()


def _migrated(holder: Class, start: int, stored: Dict, run: Run) -> Results:
    data = stored
    for _, hook in hooks_between(holder, start, holder.version or 1):
        data = require_dictionary(run, run_hook(run, holder, hook, data))
    if data.rest:
        return {"": data}
    results = {}
    for name, field in run.classes.shape(holder).fields.items():
        value = data.items.get(symbol(name))
        if value is None:
            continue
        results[name] = value
        wanted = wanted_type(field)
        actual = sure_type(value) if type(value) is Unknown else None
        if wanted is None or value is stored.items.get(symbol(name)):
            continue
        is_unsure = type(value) is Unknown and not (actual and admits(wanted, actual, run.lineage))
        if is_unsure or first_misfit(run.classes, holder.path, value, wanted):
            run.unchecked(f"whether `{name}` gets a `{wanted}` is not known")
    return results
