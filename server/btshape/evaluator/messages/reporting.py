"""Logging, and what a handler asks of an error. None of it changes the data."""

from btshape.evaluator.messages.declared import declared
from btshape.evaluator.messages.table import class_side, is_acceptable, message
from btshape.evaluator.run import Run
from btshape.evaluator.values import NIL, Value


@message(
    class_side("Logger"),
    "debug: info: warn: error: debug:metadata: info:metadata: warn:metadata: error:metadata:",
)
def _log(run: Run, _: Value, *arguments: Value) -> Value | None:
    for argument, wanted in zip(arguments, ("String|Symbol", "Dictionary"), strict=False):
        if not is_acceptable(run, run.narrow(argument), wanted, "Logger"):
            return None
    return NIL


declared("Exception", "message kind printString displayString")
