"""Finds out what a message does to a built-in value."""

from btshape.evaluator import messages
from btshape.evaluator.constraints import ORDERINGS
from btshape.evaluator.errors import Raised
from btshape.evaluator.messages.dictionaries import as_dictionary
from btshape.evaluator.messages.erlang_maps import call_maps
from btshape.evaluator.messages.table import TABLE, handler_for, name_of_class
from btshape.evaluator.messages.unordered import UNORDERED, send_unordered
from btshape.evaluator.run import Run
from btshape.evaluator.spelling import spell
from btshape.evaluator.values import (
    NIL,
    Dict,
    Elements,
    ErlangModule,
    Symbol,
    Unknown,
    Value,
    class_of,
)
from btshape.shapes.types import named

__all__ = ["messages", "send_builtin"]

_CONDITIONALS = ("ifTrue:", "ifFalse:", "ifTrue:ifFalse:", "and:", "or:", "not")
_NOT_FOR_NIL = {
    selector
    for owner in ("Number", "Integer", "String", "List", "Dictionary", "Boolean")
    for selector in TABLE[owner]
} - {"asString", "displayString", "printString", "class", "equals:", "error:", "<", "<=", ">", ">="}


def send_builtin(run: Run, receiver: Value, selector: str, arguments: Elements) -> Value | None:
    """None for a message that is not in the table, or whose handler has no answer."""
    if type(receiver) is Unknown:
        return _send_to_unknown(run, receiver, selector, arguments)
    if type(receiver) is ErlangModule:
        return call_maps(run, selector, arguments) if receiver.name == "maps" else None
    # Most messages in a hook go to a Dictionary, and replay feels every further call.
    owner = "Dictionary" if type(receiver) is Dict else class_of(receiver)
    if handler := handler_for(owner, selector):
        return handler(run, receiver, *arguments)
    _raise_if_not_understood(receiver, selector)
    return None


def _send_to_unknown(
    run: Run, unknown: Unknown, selector: str, arguments: Elements
) -> Value | None:
    if selector in TABLE["Object"]:
        return TABLE["Object"][selector](run, unknown, *arguments)
    elements = run.facts.unordered_elements.get(unknown.identity)
    if elements is not None and selector in TABLE[UNORDERED]:
        return send_unordered(run, elements, selector, arguments)
    receiver = run.narrow(unknown)
    owner = name_of_class(run, receiver)
    if owner == "Dictionary":
        receiver = as_dictionary(run, receiver) or receiver
    elif owner is None and selector in _CONDITIONALS:
        owner = "Boolean"
    elif owner is None and selector in ORDERINGS:
        reason = f"`{selector}` is sent to a value of no known type"
        return run.opaque(reason, receiver, *arguments, answers=named("Boolean"))
    if handler := handler_for(owner or "Object", selector):
        return handler(run, receiver, *arguments)
    _raise_if_not_understood(receiver, selector)
    return None


def _raise_if_not_understood(receiver: Value, selector: str) -> None:
    """The table is not complete, so a missing entry is a sure error in these cases only."""
    if receiver is NIL and selector in _NOT_FOR_NIL:
        raise Raised(f"nil does not understand `{selector}`")
    if type(receiver) is Symbol and selector in ("+", "-", "*", "/"):
        # As in `old at: #count + 1`, where the parentheses are missing.
        raise Raised(f"{spell(receiver)} does not understand `{selector}`")
