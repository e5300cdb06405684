"""Finds out what a message does to a built-in value."""

from btshape.evaluator import messages
from btshape.evaluator.messages.dictionaries import as_dictionary, call_maps
from btshape.evaluator.messages.table import TABLE, handler_for, name_of_class
from btshape.evaluator.messages.unordered import UNORDERED, send_unordered
from btshape.evaluator.run import Raised, Run
from btshape.evaluator.values import (
    NIL,
    Dict,
    ErlangModule,
    Symbol,
    Unknown,
    Value,
    class_of,
    spell,
)
from btshape.shapes.types import named

__all__ = ["messages", "send_builtin"]

_CONDITIONALS = ("ifTrue:", "ifFalse:", "ifTrue:ifFalse:", "and:", "or:", "not")
_NOT_FOR_NIL = {
    selector
    for owner in ("Number", "Integer", "String", "List", "Dictionary", "Boolean")
    for selector in TABLE[owner]
} - {"asString", "displayString", "printString", "class", "equals:", "error:", "<", "<=", ">", ">="}


def send_builtin(run: Run, receiver: Value, selector: str, arguments: tuple[Value, ...]) -> Value:
    """Answers NotImplemented for a message that is not in the table."""
    kind = type(receiver)
    if kind is ErlangModule:
        return call_maps(run, selector, arguments) if receiver.name == "maps" else NotImplemented
    owner: str | None
    if kind is not Unknown:
        owner = "Dictionary" if kind is Dict else class_of(receiver)
    elif selector in TABLE["Object"]:
        owner = "Object"
    elif selector in TABLE[UNORDERED] and ("elements", receiver.term) in run.facts:
        return send_unordered(run, run.facts["elements", receiver.term], selector, arguments)
    else:
        receiver = run.narrow(receiver)
        owner = name_of_class(run, receiver)
        if owner == "Dictionary":
            receiver = as_dictionary(run, receiver)
        elif owner is None and selector in _CONDITIONALS:
            owner = "Boolean"
        elif owner is None and selector in ("<", "<=", ">", ">="):
            reason = f"`{selector}` is sent to a value of no known type"
            return run.opaque(reason, receiver, *arguments, answers=named("Boolean"))
    handler = handler_for(owner or "Object", selector)
    if handler:
        return handler(run, receiver, *arguments)
    if receiver is NIL and selector in _NOT_FOR_NIL:
        raise Raised(f"nil does not understand `{selector}`")
    if type(receiver) is Symbol and selector in ("+", "-", "*", "/"):
        # As in `old at: #count + 1`, where the parentheses are missing.
        raise Raised(f"{spell(receiver)} does not understand `{selector}`")
    return NotImplemented
