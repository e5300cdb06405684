"""What each of the project's Values understands, whatever its class declares."""

from btshape.evaluator.dispatch import target_in
from btshape.evaluator.generated import value_class
from btshape.evaluator.lacking import surely_lacks
from btshape.evaluator.messages.dictionaries import keys
from btshape.evaluator.messages.table import message
from btshape.evaluator.reflection import has_real_keys, stored_field
from btshape.evaluator.run import Run
from btshape.evaluator.values import (
    CLASS_KEY,
    FALSE,
    NIL,
    TRUE,
    ClassValue,
    Instance,
    Symbol,
    Value,
    symbol,
)

INSTANCE = "Instance"


@message(INSTANCE, "fieldAt:")
def _field_at(run: Run, instance: Instance, name: Value) -> Value | None:
    if type(name) is not Symbol or not has_real_keys(instance, run):
        return None
    if name == CLASS_KEY:
        return symbol(instance.class_name)
    value = stored_field(run, instance, name)
    return NIL if value is None else value


@message(INSTANCE, "fieldNames")
def _field_names(run: Run, instance: Instance) -> Value | None:
    return keys(run, instance.fields) if has_real_keys(instance, run) else None


@message(INSTANCE, "class")
def _class(run: Run, instance: Instance) -> Value | None:
    found = value_class(run, instance)
    return ClassValue(found.name, found) if found else None


@message(INSTANCE, "respondsTo:")
def _responds_to(run: Run, instance: Instance, selector: Value) -> Value | None:
    """The class answers this, so a field that the instance lacks still counts."""
    found = value_class(run, instance)
    if found is None or type(selector) is not Symbol:
        return None
    if target_in(run.classes.ancestry(found), str(selector)):
        return TRUE
    return FALSE if surely_lacks(run, found, str(selector), class_side=False) else None
