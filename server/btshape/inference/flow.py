"""Follows something forwards, from where it arises to every method and field that it can reach.

Only the methods that a word leads to are parsed, so the cost is that of the flow, not the project.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from btshape.inference import program, sends
from btshape.inference.bodies import Body, Frame
from btshape.inference.expressions import Inference
from btshape.inference.fields import KEYED_CREATORS, field_written
from btshape.inference.kinds import Form, Kinds, declared, needs_a_look, sole_class
from btshape.inference.program import FieldOf
from btshape.shapes.classes import Class, Classes
from btshape.syntax.nodes import Assign, Node, Send, map_pairs, symbol_name
from btshape.tracking.answers import tracked


class Handover(NamedTuple):
    """A value goes to a parameter or a field."""

    value: Node
    to: Body | FieldOf
    annotated: Kinds
    by: Node  # the call or the assignment


def handovers(inference: Inference, body: Body) -> Iterator[Handover]:
    for node in body.nodes:
        name = field_written(inference.classes, body, node)
        if name and body.holder and isinstance(node, Assign | Send):
            value = node.value if isinstance(node, Assign) else node.arguments[-1]
            yield from _to_field(inference.classes, body.holder, name, value, node)
        elif isinstance(node, Send) and node.arguments:
            yield from _in_call(inference, body, node)


def _to_field(classes: Classes, owner: Class, name: str, value: Node, by: Node) -> list[Handover]:
    field = program.declared_field(classes, owner, name)
    if field is None:
        return []
    is_entry = isinstance(by, Send) and by.selector == "at:put:"
    tables = [kind.arguments[-1] for kind in field.kinds if is_entry and kind.arguments]
    return [Handover(value, FieldOf(owner, name), tables[0] if tables else field.kinds, by)]


def _in_call(inference: Inference, body: Body, send: Send) -> Iterator[Handover]:
    classes = inference.classes
    if not send.selector.endswith(":"):
        return
    receivers = inference.of(body, send.receiver)
    callees = [each.body for each in sends.callees(inference, Frame.of(body), send) if each]
    for callee in callees:
        for parameter, value in zip(callee.parameters, send.arguments, strict=True):
            yield Handover(value, callee, declared(classes, parameter.type, callee.path), send)
    for receiver in receivers:
        if receiver.found and not callees:
            for name, value in _fields_given(send, receiver.form):
                yield from _to_field(classes, receiver.found, name, value, send)


def _fields_given(send: Send, receiver: Form) -> Iterable[tuple[str, Node]]:
    """If the message is a generated constructor or wither."""
    keywords = send.selector.split(":")[:-1]
    if receiver is Form.CLASS and send.selector in KEYED_CREATORS:
        return [(symbol_name(key) or "", value) for key, value in map_pairs(send.arguments[0])]
    if receiver is Form.CLASS:
        return zip(keywords, send.arguments, strict=True)
    name = keywords[0].removeprefix("with")
    return [(name[:1].lower() + name[1:], send.arguments[0])] if name != keywords[0] else []


class Outflow(NamedTuple):
    result: Kinds
    # Only where no annotation tells what arrives.
    handed: list[tuple[Body | FieldOf, Kinds]]
    astray: list[tuple[Send, Kinds]]  # given to a receiver that is not known


@tracked
def outflow(classes: Classes, body: Body) -> Outflow:
    inference = Inference(classes)
    vague = (each for each in handovers(inference, body) if needs_a_look(each.annotated))
    handed = [(each.to, inference.of(body, each.value)) for each in vague]
    astray = []
    for send in (node for node in body.nodes if isinstance(node, Send)):
        if send.selector in KEYED_CREATORS:
            handed += _by_keys(inference, body, send)
        elif send.selector.endswith(":") and None in sends.callees(inference, Frame.of(body), send):
            astray += [(send, inference.of(body, each)) for each in send.arguments]
    return Outflow(inference.of_result(body), handed, astray)


def _by_keys(inference: Inference, body: Body, send: Send) -> Iterator[tuple[FieldOf, Kinds]]:
    """The Dictionary need not be a literal there."""
    made = sole_class(inference.of(body, send.receiver), Form.CLASS)
    if made is None:
        return
    for kind in inference.of(body, send.arguments[0]):
        for key, kinds in kind.entries:
            if program.declared_field(inference.classes, made, key[1:]):
                yield FieldOf(made, key[1:]), kinds


@tracked
def held_in(classes: Classes, owner: Class, name: str) -> Kinds:
    return Inference(classes).of_field(owner, name)


def spread(
    classes: Classes, starts: Iterable[Body | FieldOf], is_carried: Callable[[Kinds], bool]
) -> list[Body | FieldOf]:
    """The starts, and the methods and fields that may get what they have."""
    reached = dict.fromkeys(starts)
    pending = [*reached]
    for place in pending:
        for following in _next_after(classes, place, is_carried):
            if following not in reached:
                reached[following] = None
                pending.append(following)
    return pending


def _next_after(
    classes: Classes, place: Body | FieldOf, is_carried: Callable[[Kinds], bool]
) -> Iterator[Body | FieldOf]:
    if isinstance(place, FieldOf):
        yield from _readers_of(classes, place)
        return
    result, handed, _ = outflow(classes, place)
    yield from (to for to, kinds in handed if is_carried(kinds))
    if place.holder and place.method and is_carried(result):
        yield from senders_of(classes, place.holder, place.method.selector)


def senders_of(classes: Classes, owner: Class, selector: str) -> Iterator[Body]:
    for path in program.files_using(classes, owner, program.first_word(selector)).paths:
        yield from (site.body for site in program.sends_in(classes, path, selector))


def _readers_of(classes: Classes, field: FieldOf) -> Iterator[Body]:
    for member in program.family(classes, field.owner):
        yield from program.bodies_naming(classes, member.path, field.name)
    if program.is_value(classes, field.owner):
        yield from senders_of(classes, field.owner, field.name)
