"""The text of a collection or a Result. Only its type is known."""

from btshape.evaluator.messages.json_text import NESTED
from btshape.evaluator.messages.table import message
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import derived, entangled, parts
from btshape.evaluator.values import Instance, Unknown, Value, sure_type
from btshape.shapes import stdlib
from btshape.shapes.types import named, says_nothing
from btshape.syntax.nodes import Type

_CONTAINERS = ("List", "Array", "Set", "Dictionary", "Result")


def _is_standard(kind: Type | None) -> bool:
    if kind == NESTED:
        return True
    if (
        kind is None
        or says_nothing(kind)
        or (kind.kind == "name" and kind.name not in stdlib.SUPERCLASS)
    ):
        return False
    if kind.arguments:
        return all(map(_is_standard, kind.arguments))
    return kind.name not in _CONTAINERS


def prints_surely(value: Value) -> bool:
    """Whether no `printString` of the project's can run for it."""
    unknowns = (part for part in parts(value) if type(part) is Unknown)
    instances = (part for part in parts(value) if type(part) is Instance)
    return all(_is_standard(sure_type(part)) for part in unknowns) and all(
        part.class_name in stdlib.SUPERCLASS for part in instances
    )


@message("List Array Set Dictionary", "printString displayString asString")
@message("Result", "printString displayString")
def _text(run: Run, value: Value) -> Value | None:
    run.use(value)
    return (
        entangled(derived(named("String"), "printString", value)) if prints_surely(value) else None
    )
