"""Finds out what a message does to a value or a class of the standard library."""

from btshape.evaluator import messages
from btshape.evaluator.constraints import ORDERINGS
from btshape.evaluator.contents import blurred
from btshape.evaluator.errors import Raised
from btshape.evaluator.messages.declared import send_by_signature
from btshape.evaluator.messages.dictionaries import as_dictionary
from btshape.evaluator.messages.erlang_maps import call_maps
from btshape.evaluator.messages.instances import INSTANCE
from btshape.evaluator.messages.json_text import JSON, NESTED
from btshape.evaluator.messages.refusals import raise_if_not_understood
from btshape.evaluator.messages.stored import decoded
from btshape.evaluator.messages.table import TABLE, class_side, handler_for, name_of_class
from btshape.evaluator.messages.unordered import UNORDERED, send_unordered
from btshape.evaluator.run import Run
from btshape.evaluator.spelling import spell
from btshape.evaluator.values import (
    ClassValue,
    Dict,
    Elements,
    ErlangModule,
    SequenceValue,
    Symbol,
    Unknown,
    Value,
    class_of,
    is_project_instance,
)
from btshape.shapes.types import named, union

__all__ = ["messages", "send_builtin"]

_CONDITIONALS = ("ifTrue:", "ifFalse:", "ifTrue:ifFalse:", "and:", "or:", "not")
_STORED_AS_MAPS = frozenset({"DateTime", "Duration"})
# These depend neither on the order of a collection's Values nor on their being distinct.
_FOR_ANY_LOOSE = ("collect:", "isKindOf:", "isNil", "notNil", "ifNil:", "ifNotNil:")
_FOR_LOOSE = {"Set": (*_FOR_ANY_LOOSE, "add:"), "Dictionary": (*_FOR_ANY_LOOSE, "at:put:")}


def send_builtin(run: Run, receiver: Value, selector: str, arguments: Elements) -> Value | None:
    """None for a message that is not in the table, or whose handler has no answer."""
    if type(receiver) is Unknown:
        return _send_to_unknown(run, receiver, selector, arguments)
    if type(receiver) is ErlangModule:
        return call_maps(run, selector, arguments) if receiver.name == "maps" else None
    if type(receiver) is Dict or type(receiver) is SequenceValue:
        if receiver.is_loose and selector not in _FOR_LOOSE[class_of(receiver)]:
            return _send_to_unknown(run, blurred(run, receiver), selector, arguments)
    elif selector in TABLE[INSTANCE] and is_project_instance(receiver):
        return TABLE[INSTANCE][selector](run, receiver, *arguments)
    # Most messages in a hook go to a Dictionary, and replay feels every further call.
    owner = "Dictionary" if type(receiver) is Dict else class_of(receiver)
    if handler := handler_for(owner, selector):
        if owner in _STORED_AS_MAPS:
            arguments = tuple(map(decoded, arguments))
        return handler(run, receiver, *arguments)
    if type(receiver) is ClassValue:
        if receiver.found or handler_for(class_side(receiver.name), selector):
            return None
        owner = class_side(receiver.name)
    elif type(receiver) is Symbol and owner == "Symbol" and selector in ("+", "-", "*", "/"):
        # As in `old at: #count + 1`, where the parentheses are missing.
        raise Raised(f"{spell(receiver)} does not understand `{selector}`")
    return _send_unlisted(run, owner, receiver, selector, arguments)


def _send_to_unknown(
    run: Run, unknown: Unknown, selector: str, arguments: Elements
) -> Value | None:
    if selector in TABLE["Object"]:
        return TABLE["Object"][selector](run, unknown, *arguments)
    elements = run.facts.unordered_elements.get(unknown.identity)
    if elements is not None and selector in TABLE[UNORDERED]:
        return send_unordered(run, elements, selector, arguments)
    receiver = _narrowed(run, unknown, selector)
    if type(receiver) is not Unknown:
        return send_builtin(run, receiver, selector, arguments)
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
    if owner is None or unknown.assumed:
        return None
    return _send_unlisted(run, owner, receiver, selector, arguments)


def _narrowed(run: Run, unknown: Unknown, selector: str) -> Value:
    """The value with one class chosen, as far as the message needs that."""
    value = run.resolve(decoded(unknown))
    if type(value) is Unknown and value.type == NESTED:
        left = [kind for kind in JSON.arguments if not run.excludes(value, kind)]
        run.facts.types[value.identity] = union(left or JSON.arguments)
    value = run.narrow(value)
    is_number = type(value) is Unknown and value.type == named("Number")
    if is_number and handler_for("Number", selector) is None:
        run.has_type(value, named("Integer"))
        return run.resolve(value)
    return value


def _send_unlisted(
    run: Run, owner: str, receiver: Value, selector: str, arguments: Elements
) -> Value | None:
    if owner in ("True", "False"):
        owner = "Boolean"
    raise_if_not_understood(run.classes, owner, selector)
    return send_by_signature(run, owner, receiver, selector, arguments)
