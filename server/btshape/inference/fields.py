"""What a field holds: what it declares or, where that is vague, what is put into it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from btshape.inference import program
from btshape.inference.bodies import Body, Frame
from btshape.inference.kinds import NOTHING, UNKNOWN, Form, Kinds, is_vague, join, refined, standard
from btshape.inference.parts import elements
from btshape.shapes.classes import Class, Classes
from btshape.shapes.naming import wither
from btshape.syntax.members import parse_expression
from btshape.syntax.nodes import (
    Assign,
    FieldAccess,
    Name,
    Node,
    ParseError,
    Send,
    is_named,
    ungrouped,
)
from btshape.tracking.answers import tracked

if TYPE_CHECKING:
    from btshape.inference.expressions import Inference

KEYED_CREATORS = ("new:", "spawnWith:", "spawnWith:as:")


def read_from(inference: Inference, owner: Class, name: str) -> Kinds:
    """In an instance of the class or of a descendant."""
    field = program.declared_field(inference.classes, owner, name)
    if field is None:
        return UNKNOWN
    if not is_vague(field.kinds):
        return field.kinds
    owners = (owner, *program.subclasses(inference.classes, owner))
    return join(*(held_in(inference, each, name) for each in owners))


def held_in(inference: Inference, owner: Class, name: str) -> Kinds:
    field = program.declared_field(inference.classes, owner, name)
    if field is None:
        return UNKNOWN
    if not is_vague(field.kinds):
        return field.kinds

    def given() -> Kinds:
        values = [
            *_from_own_methods(inference, owner, name),
            *_from_outside(inference, owner, name),
        ]
        if field.default:
            with suppress(ParseError):
                default = parse_expression(field.default)
                values.insert(
                    0, _anywhere(inference, Body(field.near, None, None, [default]), default)
                )
        return refined(field.kinds, join(*values) if values else UNKNOWN)

    return inference.solver.answer((owner, name), given)


def _anywhere(inference: Inference, body: Body, node: Node) -> Kinds:
    return inference.in_frame(Frame.of(body), node)


def field_written(classes: Classes, body: Body, node: Node) -> str | None:
    """The field of `self` that the node assigns to or, as an Ets table, puts something into."""
    if isinstance(node, Assign) and isinstance(node.target, FieldAccess):
        return node.target.name
    if isinstance(node, Send) and node.selector == "at:put:":
        return _field_behind(classes, body, node.receiver)
    return None


def _field_behind(classes: Classes, body: Body, node: Node) -> str | None:
    """The field that it reads: directly, or through a variable or an accessor."""
    node = ungrouped(node)
    if isinstance(node, Name):
        binders = (each.binder for each in body.variables.reaching(node.name, node.start))
        node = next((ungrouped(it.value) for it in binders if isinstance(it, Assign)), node)
    if (
        isinstance(node, Send)
        and not node.arguments
        and body.holder
        and is_named(node.receiver, "self")
    ):
        getter = program.method_of(classes, body.holder, node.selector, body.class_side)
        node = ungrouped(getter.results[-1]) if getter and getter.results else node
    return node.name if isinstance(node, FieldAccess) else None


def _from_own_methods(inference: Inference, owner: Class, name: str) -> Iterator[Kinds]:
    classes = inference.classes
    for holder in classes.ancestry(owner):
        named = (program.bodies_naming(classes, holder.path, word) for word in (name, "put"))
        for body in dict.fromkeys(it for each in named for it in each if it.holder is holder):
            for node in (node for node in body.nodes if field_written(classes, body, node) == name):
                if isinstance(node, Assign):
                    yield _anywhere(inference, body, node.value)
                elif isinstance(node, Send) and _is_table(inference, body, node.receiver):
                    entry = (_anywhere(inference, body, each) for each in node.arguments)
                    yield standard("Ets", *entry)


def _is_table(inference: Inference, body: Body, node: Node) -> bool:
    return any(kind.name == "Ets" for kind in _anywhere(inference, body, node))


def _from_outside(inference: Inference, owner: Class, name: str) -> Iterator[Kinds]:
    """Through constructors and withers."""
    for body, send in _sends_that_may_give(inference.classes, owner, name, inference.counts_tests):
        yield _given_by(inference, body, send, owner, name)


@tracked
def _sends_that_may_give(
    classes: Classes, owner: Class, name: str, with_tests: bool
) -> list[tuple[Body, Send]]:
    words = [name]
    if program.is_value(classes, owner):
        words.append(program.first_word(wither(name)))
    sends = [
        (body, node)
        for word in words
        for path in program.files_using(classes, owner, word, with_tests).paths
        for body in program.bodies_naming(classes, path, word)
        for node in body.nodes
        if isinstance(node, Send)
    ]
    # One of the others stands for them all: a field that is named and never given holds nothing.
    return [(body, send) for body, send in sends if _may_give(send, name)] or sends[:1]


def _may_give(send: Send, name: str) -> bool:
    selector = send.selector
    return selector in (wither(name), *KEYED_CREATORS) or name in selector.split(":")[:-1]


def _given_by(inference: Inference, body: Body, send: Send, owner: Class, name: str) -> Kinds:
    if not _may_give(send, name):
        return NOTHING
    keywords = send.selector.split(":")[:-1]
    is_wither = send.selector == wither(name)
    form = Form.INSTANCE if is_wither else Form.CLASS
    receivers = {
        kind.found for kind in _anywhere(inference, body, send.receiver) if kind.form is form
    }
    classes = inference.classes
    if receivers.isdisjoint(classes.ancestry(owner) if is_wither else [owner]):
        return NOTHING
    if program.method_of(classes, owner, send.selector, class_side=not is_wither):
        return NOTHING
    if send.selector in KEYED_CREATORS:
        return elements(_anywhere(inference, body, send.arguments[0]), f"#{name}")
    return _anywhere(inference, body, send.arguments[0 if is_wither else keywords.index(name)])
