"""Where deserialised data goes out of sight without having been given a type."""

from collections.abc import Iterator
from typing import NamedTuple

from btshape.inference import sends
from btshape.inference.bodies import Body, Frame, Site
from btshape.inference.expressions import Inference
from btshape.inference.flow import senders_of
from btshape.inference.kinds import classes_in, declared
from btshape.inference.serialising import is_erlang_call
from btshape.shapes import stdlib
from btshape.shapes.classes import Classes
from btshape.syntax.nodes import Node, Send
from btshape.tracking.answers import tracked


class Escape(NamedTuple):
    site: Site
    entry: Site
    origin: Site
    message: str = ""  # that it is sent, and that only one of the project's classes can answer
    is_result: bool = False  # of a method that nothing in sight calls


@tracked
def escapes_in(classes: Classes, body: Body) -> list[Escape]:
    inference = Inference(classes)

    def of(node: Node) -> list[Escape]:
        kinds = inference.of(body, node)
        return [Escape(Site(body, node), k.site, k.origin) for k in kinds if k.site and k.origin]

    found = []
    for send in (node for node in body.nodes if isinstance(node, Send)):
        if not stdlib.has_selector(send.selector):
            found += [each._replace(message=send.selector) for each in of(send.receiver)]
        found += [each for node in _given_away(inference, body, send) for each in of(node)]
    answered = [each._replace(is_result=True) for node in body.results for each in of(node)]
    return found + answered if answered and _answers_to_nobody(classes, body) else found


def _given_away(inference: Inference, body: Body, send: Send) -> Iterator[Node]:
    is_unresolved = None in sends.callees(inference, Frame.of(body), send)
    is_an_update = any(kind.origin for kind in inference.of(body, send.receiver))
    if is_unresolved and not is_an_update and not is_erlang_call(send):
        yield from send.arguments


def _answers_to_nobody(classes: Classes, body: Body) -> bool:
    if body.holder is None or body.method is None:
        return False
    is_typed = classes_in(declared(classes, body.method.returns, body.path))
    return not is_typed and not any(senders_of(classes, body.holder, body.method.selector))
