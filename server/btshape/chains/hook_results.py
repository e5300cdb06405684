"""Whether what a hook answers is a Dictionary."""

from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.messages.dictionaries import as_dictionary
from btshape.evaluator.run import Run
from btshape.evaluator.spelling import spell
from btshape.evaluator.values import FALSE, NIL, TRUE, Dict, Instance, Unknown, Value, type_of
from btshape.shapes.types import class_name

_NOT_KNOWN = "its result is not known"


class NoDictionary(Raised):
    """A hook answers something else."""


def require_dictionary(run: Run, result: Value) -> Dict:
    """Raises NoDictionary if the result surely is none, and NotFollowed if that cannot be told."""
    if type(result) is Dict:
        return result
    result = run.narrow(result)
    dictionary = as_dictionary(run, result)
    if dictionary is not None:
        return dictionary
    kind = type_of(result)
    if type(result) is Unknown:
        if result.assumed or not kind or not class_name(kind):
            raise NotFollowed(run.gap.reason if run.gap else _NOT_KNOWN)
        if kind.kind == "name" and _may_be_dictionary(run, kind.name):
            raise NotFollowed(_NOT_KNOWN)
    if result is NIL or result is TRUE or result is FALSE:
        raise NoDictionary(f"it answers `{spell(result)}`")
    reason = f"it answers a value of type `{kind}`"
    is_a_map = type(result) is Instance or (kind and kind.name in ("Array", "Set"))
    if is_a_map:
        reason += ", whose internals the runtime takes for fields"
    raise NoDictionary(reason)


def _may_be_dictionary(run: Run, name: str) -> bool:
    return name in ("Collection", "Value") or run.lineage(name)[-1] != "ProtoObject"
