"""Which method a message runs, and what it answers."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from btshape.inference import fields, program
from btshape.inference.bodies import Body, Frame, Site
from btshape.inference.kinds import (
    NIL,
    NOTHING,
    UNKNOWN,
    Form,
    Kind,
    Kinds,
    declared,
    entering_at,
    instance_of,
    join,
    needs_a_look,
    standard,
    with_entries,
    without_nil,
)
from btshape.inference.library import LibraryCall
from btshape.inference.parts import key_of, part_of
from btshape.inference.serialising import UPGRADE, answers_a_pair, is_erlang_call, is_read
from btshape.shapes.classes import Class
from btshape.syntax.nodes import Block, Name, Send, is_named, symbol_name, ungrouped

if TYPE_CHECKING:
    from btshape.inference.expressions import Inference

_CREATORS = ("new", "spawn", "spawnAs:", *fields.KEYED_CREATORS)
_BRANCHES = ("ifTrue:", "ifFalse:", "ifTrue:ifFalse:", "ifFalse:ifTrue:")
_NIL_TESTS = ("ifNil:", "ifNotNil:", "ifNil:ifNotNil:", "ifNotNil:ifNil:")
_BLOCK_CALLS = ("value", "value:", "value:value:", "value:value:value:", "on:do:", "ensure:")
_PARTS = ("at:", "at:ifAbsent:", "first", "second", "last", "value", "unwrap", "detect:")
_UPDATES = ("at:put:", "removeKey:", "merge:")
_PASSING_ON = ("yourself", "await")


class _Message(NamedTuple):
    inference: Inference
    frame: Frame
    send: Send

    def receivers(self) -> Kinds:
        return self.inference.in_frame(self.frame, self.send.receiver)

    def value(self, position: int) -> Kinds:
        return self.inference.in_frame(self.frame, self.send.arguments[position])

    def block_result(self, position: int) -> Kinds:
        return self.results_of(self.value(position))

    def results_of(self, blocks: Kinds) -> Kinds:
        results = []
        for kind in blocks:
            if kind.site is None or not isinstance(block := kind.site.node, Block):
                results.append(UNKNOWN)
                continue
            body = kind.site.body
            frame = self.frame if body == self.frame.body else Frame.of(body)
            results.append(self.inference.in_frame(frame, block.body[-1]) if block.body else NIL)
        return join(NOTHING, *results)

    @property
    def site(self) -> Site:
        return Site(self.frame.body, self.send)


def result_of(inference: Inference, frame: Frame, send: Send) -> Kinds:
    message = _Message(inference, frame, send)
    selector = send.selector
    if is_read(send):
        data = (Kind(Form.READ, site=message.site, origin=message.site),)
        pair = [("1", data), ("2", standard("Integer"))]
        return with_entries("Tuple", NOTHING, pair) if answers_a_pair(send) else data
    if selector in _BRANCHES or selector in _NIL_TESTS:
        return _conditional(message)
    if selector == "error:" and is_named(send.receiver, "self"):
        return NOTHING
    if selector == UPGRADE and _is_to_a_class_of(send):
        return message.value(0)
    receivers = message.receivers()
    if selector in _PASSING_ON:
        return receivers
    # nil answers hardly anything, so the message is meant for the other alternatives.
    results = (_answer(message, kind) for kind in without_nil(receivers))
    return join(NOTHING, *results)


def _is_to_a_class_of(send: Send) -> bool:
    """As in `each class upgrade: each`."""
    receiver = ungrouped(send.receiver)
    if not isinstance(receiver, Send):
        return False
    return receiver.selector == "class" and not is_named(receiver.receiver, "self")


def _conditional(message: _Message) -> Kinds:
    selector = message.send.selector
    results = [message.block_result(at) for at in range(len(message.send.arguments))]
    if selector == "ifNil:":
        results.append(without_nil(message.receivers()))
    elif selector == "ifNotNil:":
        results.append(NIL)
    elif len(results) == 1:
        results.append(standard("Boolean"))
    return join(*results)


def _answer(message: _Message, receiver: Kind) -> Kinds:
    selector = message.send.selector
    if receiver.form is Form.INSTANCE and selector == "class":
        return (Kind(Form.CLASS, receiver.name, receiver.found),)
    if receiver.found:
        return _from_project(message, receiver, receiver.found)
    if receiver.form is Form.BLOCK:
        if selector not in _BLOCK_CALLS:
            return UNKNOWN
        handled = message.block_result(1) if selector == "on:do:" else NOTHING
        return _out_of_blocks(message, join(message.results_of((receiver,)), handled))
    if receiver.form is Form.READ and selector in _PARTS:
        return entering_at(message.site, (receiver,))
    if receiver.form is Form.READ and selector in _UPDATES:
        return (receiver,)
    if selector == "merge:" and (read := [kind for kind in message.value(0) if kind.origin]):
        return tuple(read)
    if receiver.form is Form.UNKNOWN and (callee := _only_callee(message)):
        return _called(message, callee)
    if receiver.entries and selector == "at:" and (key := key_of(message.send.arguments[0])):
        return entering_at(message.site, part_of(receiver, key))
    if receiver.name == "Tuple" and selector in ("at:", "first"):
        return entering_at(message.site, part_of(receiver, "1" if selector == "first" else None))
    if receiver.form is Form.UNKNOWN and selector != "collect:":
        return UNKNOWN
    return _out_of_blocks(message, _library_call(message, receiver).result())


def _library_call(message: _Message, receiver: Kind) -> LibraryCall:
    if receiver.form in (Form.READ, Form.UNKNOWN):
        is_keyed = message.send.selector in ("keysAndValuesDo:", "doWithKey:", "values")
        parts = (receiver,)
        (receiver,) = (
            standard("Dictionary", UNKNOWN, parts) if is_keyed else standard("Collection", parts)
        )
    return LibraryCall(receiver, message.send.selector, message)


def _out_of_blocks(message: _Message, result: Kinds) -> Kinds:
    """What was read inside a block, or taken out of a collection, is first at hand here."""
    block = ungrouped(message.send.receiver)
    if isinstance(block, Block) and message.send.selector.startswith("value:"):
        return result
    return entering_at(message.site, result)


def _from_project(message: _Message, receiver: Kind, found: Class) -> Kinds:
    classes = message.inference.classes
    selector = message.send.selector
    if receiver.form is Form.CLASS and selector == UPGRADE and program.is_value(classes, found):
        return instance_of(found)
    if written := _callees_on(message, receiver, found):
        return join(*(_called(message, callee) for callee in written))
    is_value = program.is_value(classes, found)
    keywords = selector.split(":")[:-1]
    if receiver.form is Form.CLASS:
        # Any keyword will do: a constructor that names a retired field is still one.
        by_fields = is_value and any(program.declared_field(classes, found, k) for k in keywords)
        return instance_of(found) if selector in _CREATORS or by_fields else UNKNOWN
    if is_value and selector.startswith("with") and len(keywords) == 1:
        return (receiver,)
    name = symbol_name(message.send.arguments[0]) if selector == "fieldAt:" else None
    if name or (is_value and not keywords):
        held = fields.read_from(message.inference, found, name or selector)
        return entering_at(message.site, held)
    return UNKNOWN


def _callees_on(message: _Message, receiver: Kind, found: Class) -> list[Frame]:
    """With the overrides in the subclasses that the receiver may be of."""
    classes = message.inference.classes
    selector = message.send.selector
    class_side = receiver.form is Form.CLASS
    holder = message.frame.body.holder
    if holder and is_named(message.send.receiver, "super"):
        parent = classes.parent(holder)
        inherited = program.method_of(classes, parent, selector, class_side) if parent else None
        return [Frame(inherited, found)] if inherited else []
    own = program.method_of(classes, found, selector, class_side)
    frames = [Frame(own, found)] if own else []
    if own and not class_side:
        for subclass in program.subclasses(classes, found):
            if override := program.own_method(classes, subclass, selector, class_side):
                frames.append(Frame(override, subclass))
    return frames


def _only_callee(message: _Message) -> Frame | None:
    receiver = ungrouped(message.send.receiver)
    is_module = is_erlang_call(message.send)
    is_class = isinstance(receiver, Name) and receiver.name[0].isupper()
    if is_module or is_class or not program.first_word(message.send.selector).isidentifier():
        return None
    method = program.only_method(message.inference.classes, message.send.selector)
    return Frame.of(method) if method else None


def callees(inference: Inference, frame: Frame, send: Send) -> list[Frame | None]:
    """The project's methods that it may run. None stands for a receiver that is not known."""
    message = _Message(inference, frame, send)
    found: list[Frame | None] = []
    for receiver in message.receivers():
        if receiver.found and send.selector != UPGRADE:
            found += _callees_on(message, receiver, receiver.found)
        elif receiver.form in (Form.UNKNOWN, Form.READ):
            found.append(_only_callee(message))
    return found


def _called(message: _Message, callee: Frame) -> Kinds:
    inference = message.inference
    body = callee.body
    if takes_a_look(inference, body):
        arguments = tuple(map(message.value, range(len(body.parameters))))
        callee = callee._replace(arguments=arguments)
    caller = message.frame.body
    result = inference.result(callee)
    return entering_at(message.site, result, when=lambda before: before.body != caller)


def takes_a_look(inference: Inference, body: Body) -> bool:
    """Whether its result depends on more than its annotation."""
    returns = body.method.returns if body.method else None
    return needs_a_look(declared(inference.classes, returns, body.path))


def _instances_of(kind: Kind) -> Kinds:
    return (kind._replace(form=Form.INSTANCE),) if kind.form is Form.CLASS else UNKNOWN


def given_to_block(inference: Inference, frame: Frame, block: Block, position: int) -> Kinds:
    send = frame.body.variables.send_taking(block)
    if send is None:
        return UNKNOWN
    message = _Message(inference, frame, send)
    if ungrouped(send.receiver) == block:
        is_called = send.selector.startswith("value:") and position < len(send.arguments)
        return message.value(position) if is_called else UNKNOWN
    if send.selector == "on:do:" and position == 0:
        return join(NOTHING, *map(_instances_of, message.value(0)))
    receivers = without_nil(message.receivers())
    if send.selector in _NIL_TESTS:
        return receivers
    argument = [ungrouped(each) == block for each in send.arguments].index(True)
    given = (
        UNKNOWN if kind.found else _library_call(message, kind).block_parameter(argument, position)
        for kind in receivers
    )
    return entering_at(Site(frame.body, block.parameters[position]), join(NOTHING, *given))
