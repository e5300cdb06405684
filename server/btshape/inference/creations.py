"""The Dictionary keys that name fields, because an instance is made from the Dictionary."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from btshape.inference import program, sends
from btshape.inference.bodies import Body, Frame
from btshape.inference.expressions import Inference
from btshape.inference.fields import KEYED_CREATORS
from btshape.inference.keys import GivenKeys
from btshape.inference.kinds import UNKNOWN, Kinds, join
from btshape.syntax.declarations import HOOK_LIKE
from btshape.syntax.nodes import Name, Node, Send, map_pairs, symbol_name, ungrouped

_MOST_CALLS = 3  # between a Dictionary and its use


class Creation(NamedTuple):
    dictionary: Node
    makers: Kinds  # the classes
    is_sole_purpose: bool = True  # of the Dictionary, in the method that it is handed to


class FieldKey(NamedTuple):
    node: Node
    makers: Kinds
    is_sole_purpose: bool


def field_keys(inference: Inference, body: Body, names: Collection[str]) -> list[FieldKey]:
    """Those that are written in the body."""
    if not any(symbol_name(node) in names for node in body.nodes):
        return []

    def keys_of(*dictionaries: Node) -> list[Node]:
        return [key for key in GivenKeys(body, dictionaries).keys if symbol_name(key) in names]

    creations = [
        creation
        for send in body.nodes
        if isinstance(send, Send) and keys_of(*send.arguments)
        for creation in _creations_by(inference, Frame.of(body), send, _MOST_CALLS)
    ]
    found = []
    for key in dict.fromkeys(keys_of(*(each.dictionary for each in creations))):
        users = [each for each in creations if key in keys_of(each.dictionary)]
        is_in_place = any(key == direct for it in users for direct, _ in map_pairs(it.dictionary))
        is_private = is_in_place or _given(body, users).serve_nothing_else
        is_sole = is_private and all(each.is_sole_purpose for each in users)
        found.append(FieldKey(key, join(*(each.makers for each in users)), is_sole))
    answered = [key for key in keys_of(*body.results) if all(key != it.node for it in found)]
    if answered and (makers := join(*_makers_from_result(inference, body))):
        found += [FieldKey(key, makers, is_sole_purpose=False) for key in answered]
    return found


def _given(body: Body, creations: list[Creation]) -> GivenKeys:
    return GivenKeys(body, [each.dictionary for each in creations])


def _creations_by(
    inference: Inference, frame: Frame, send: Send, calls_left: int
) -> Iterator[Creation]:
    if maker := _maker_in(send):
        is_named = isinstance(maker, Name) and maker.name[0].isupper()
        makers = inference.of(frame.body, maker, frame.receiver) or UNKNOWN
        if not is_named or makers != UNKNOWN:
            yield Creation(send.arguments[0], makers)
        return
    if not calls_left or not send.selector.endswith(":"):
        return
    callees = sends.callees(inference, frame, send)
    for callee in filter(None, callees):
        inner = _creations_in(inference, callee, calls_left - 1)
        for position, argument in enumerate(send.arguments):
            users = [it for it in inner if position in _given(callee.body, [it]).parameters]
            is_private = len(callees) == 1 and _given(callee.body, users).serve_nothing_else
            for user in users:
                yield Creation(argument, user.makers, is_private and user.is_sole_purpose)


def _creations_in(inference: Inference, frame: Frame, calls_left: int) -> list[Creation]:
    messages = (node for node in frame.body.nodes if isinstance(node, Send))
    return [it for send in messages for it in _creations_by(inference, frame, send, calls_left)]


def _maker_in(send: Send) -> Node | None:
    """What stands for the class, if the message makes an instance from a Dictionary."""
    if send.selector in KEYED_CREATORS:
        return ungrouped(send.receiver)
    if send.selector != "withArgs:":
        return None
    spec = send.receiver
    while isinstance(spec := ungrouped(spec), Send):
        if spec.selector == "supervisionSpec":
            return ungrouped(spec.receiver)
        spec = spec.receiver
    return spec


def _makers_from_result(inference: Inference, body: Body) -> Iterator[Kinds]:
    """The classes that the method's senders make instances of from its result."""
    # A hook's keys name fields as of its version.
    if body.holder is None or body.method is None or HOOK_LIKE.fullmatch(body.method.selector):
        return
    classes, selector = inference.classes, body.method.selector
    search = program.files_using(classes, body.holder, program.first_word(selector), True)
    for path in search.paths:
        for sender, call in program.sends_in(classes, path, selector):
            assert isinstance(call, Send)
            frame = Frame.of(sender)
            if any(each and each.body == body for each in sends.callees(inference, frame, call)):
                for creation in _creations_in(inference, frame, calls_left=0):
                    if call in _given(sender, [creation]).calls:
                        yield creation.makers
