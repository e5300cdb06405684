"""The one engine that tells what an expression may be. It asks backwards, and never guesses."""

from __future__ import annotations

from functools import partial

from btshape.inference import fields, program, sends
from btshape.inference.bodies import Body, Frame, Site
from btshape.inference.guards import narrowed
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
    refined,
    standard,
    with_entries,
)
from btshape.inference.parts import bound_by, elements, key_of
from btshape.inference.solver import Solver
from btshape.inference.variables import Binding
from btshape.shapes import stdlib
from btshape.shapes.classes import Class, Classes
from btshape.syntax.nodes import (
    Assign,
    Block,
    Cascade,
    Compound,
    FieldAccess,
    Literal,
    Match,
    Name,
    Node,
    Return,
    Send,
    Type,
    map_pairs,
)

_CONSTANTS = {"nil": NIL, "true": standard("Boolean"), "false": standard("Boolean")}
_SEQUENCES = {"list": "List", "cons": "List", "array": "Array"}


class Inference:
    """It remembers without the graph, so it must not outlive the answer that it serves."""

    def __init__(self, classes: Classes, counts_tests: bool = False) -> None:
        self.classes = classes
        # What tests pass in says nothing of real data, but an edit must not break them.
        self.counts_tests = counts_tests
        self.solver = Solver()

    def of(self, body: Body, node: Node, receiver: Class | None = None) -> Kinds:
        """`receiver` is the class that runs the body, if that is a descendant of its holder."""
        frame = Frame(body, receiver or body.holder)
        return self.solver.solve(partial(self.in_frame, frame, node))

    def of_field(self, owner: Class, name: str) -> Kinds:
        """In instances of exactly that class."""
        return self.solver.solve(partial(fields.held_in, self, owner, name))

    def of_result(self, body: Body) -> Kinds:
        return self.solver.solve(partial(self.result, Frame.of(body)))

    # ---- For the modules that answer parts of a question ----

    def in_frame(self, frame: Frame, node: Node) -> Kinds:
        match node:
            case Name():
                return self._name(frame, node)
            case Send():
                key = (frame, node.start, node.end)
                return self.solver.answer(key, partial(sends.result_of, self, frame, node))
            case Literal():
                return standard(node.kind.capitalize())
            case Compound():
                return self._compound(frame, node)
            case FieldAccess():
                return self._own_field(frame, node, node.name)
            case Block():
                return (Kind(Form.BLOCK, site=Site(frame.body, node)),)
        return self._statement(frame, node)

    def result(self, frame: Frame) -> Kinds:
        body = frame.body
        returns = body.method.returns if body.method else None
        if returns and returns.name == "Self" and frame.receiver:
            return instance_of(frame.receiver)
        annotated = declared(self.classes, returns, body.path)
        if not needs_a_look(annotated) or not body.statements:
            return annotated

        def inferred() -> Kinds:
            return join(NOTHING, *(self.in_frame(frame, node) for node in body.results))

        return refined(annotated, self.solver.answer(frame, inferred))

    def _statement(self, frame: Frame, node: Node) -> Kinds:
        match node:
            case Assign():
                return self._annotated(frame, node.type, node.value)
            case Cascade():
                return self.in_frame(frame, node.messages[-1])
            case Match():
                return join(NOTHING, *(self.in_frame(frame, arm.body) for arm in node.arms))
            case Return():
                return NOTHING
        return UNKNOWN

    def _annotated(self, frame: Frame, annotation: Type | None, value: Node) -> Kinds:
        annotated = declared(self.classes, annotation, frame.body.path)
        if not needs_a_look(annotated):
            return annotated
        return refined(annotated, self.in_frame(frame, value))

    def _name(self, frame: Frame, node: Name) -> Kinds:
        name = node.name
        body = frame.body
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        if name in ("self", "super"):
            form = Form.CLASS if body.class_side else Form.INSTANCE
            return (Kind(form, frame.receiver.name, frame.receiver),) if frame.receiver else UNKNOWN
        if name[0].isupper():
            found = self.classes.find(name, body.path, node.package)
            is_known = found is not None or name in stdlib.SUPERCLASS
            return (Kind(Form.CLASS, name, found),) if is_known else UNKNOWN
        bindings = body.variables.reaching(name, node.start)
        if not bindings:
            return self._own_field(frame, node, name)
        values = (
            self.solver.answer((frame, name, each.start), partial(self._bound, frame, name, each))
            for each in bindings
        )
        return narrowed(self.classes, body, node, join(*values))

    def _own_field(self, frame: Frame, node: Node, name: str) -> Kinds:
        if frame.receiver is None or frame.body.class_side:
            return UNKNOWN
        return entering_at(Site(frame.body, node), fields.read_from(self, frame.receiver, name))

    def _bound(self, frame: Frame, name: str, binding: Binding) -> Kinds:
        binder = binding.binder
        if binder is None:
            return self._parameter(frame, binding.position)
        if isinstance(binder, Block):
            parameter = binder.parameters[binding.position]
            annotated = declared(self.classes, parameter.type, frame.body.path)
            if not needs_a_look(annotated):
                return annotated
            return refined(annotated, sends.given_to_block(self, frame, binder, binding.position))
        if isinstance(binder, Match):
            pattern = binder.arms[binding.position].pattern
            whole = self.in_frame(frame, binder.subject)
            return bound_by(self.classes, frame.body, pattern, name, whole)
        whole = self._annotated(frame, binder.type, binder.value)
        if isinstance(binder.target, Name):
            return whole
        return bound_by(self.classes, frame.body, binder.target, name, whole)

    def _parameter(self, frame: Frame, position: int) -> Kinds:
        body = frame.body
        parameter = body.parameters[position]
        annotated = declared(self.classes, parameter.type, body.path)
        if not needs_a_look(annotated):
            return annotated
        if frame.arguments is not None:
            return refined(annotated, frame.arguments[position])
        given = self._given_by_callers(body, position)
        return entering_at(Site(body, parameter), refined(annotated, given))

    def _given_by_callers(self, body: Body, position: int) -> Kinds:
        if body.holder is None or body.method is None:
            return UNKNOWN
        selector = body.method.selector
        word = program.first_word(selector)
        search = program.files_using(self.classes, body.holder, word, self.counts_tests)
        given = [] if search.is_complete else [UNKNOWN]
        for path in search.paths:
            for caller, send in program.sends_in(self.classes, path, selector):
                assert isinstance(send, Send)
                frame = Frame.of(caller)
                callees = sends.callees(self, frame, send)
                if any(callee and callee.body == body for callee in callees):
                    given.append(self.in_frame(frame, send.arguments[position]))
                elif None in callees:
                    given.append(UNKNOWN)
        return join(*given) if given else UNKNOWN

    def _compound(self, frame: Frame, node: Compound) -> Kinds:
        if node.kind == "group":
            return self.in_frame(frame, node.items[0])
        if node.kind == "interpolation":
            return standard("String")
        if node.kind == "map":
            return self._dictionary(frame, node)
        items = [self.in_frame(frame, item) for item in node.items]
        if node.kind == "tuple":
            return with_entries("Tuple", NOTHING, ((str(at), it) for at, it in enumerate(items, 1)))
        if node.kind == "cons":
            items[-1] = elements(items[-1])
        if node.kind in _SEQUENCES:
            return standard(_SEQUENCES[node.kind], join(NOTHING, *items))
        return items[0] if node.kind == "tail" else UNKNOWN

    def _dictionary(self, frame: Frame, node: Compound) -> Kinds:
        pairs = map_pairs(node)
        keys = join(NOTHING, *(self.in_frame(frame, key) for key, _ in pairs))
        entries = [(key_of(key) or "", self.in_frame(frame, value)) for key, value in pairs]
        if all(key for key, _ in entries):
            return with_entries("Dictionary", keys, entries)
        return standard("Dictionary", keys, join(NOTHING, *(kinds for _, kinds in entries)))
