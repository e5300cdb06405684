"""Turns a method's tree into Python closures once, so that running it costs little."""

from collections.abc import Callable, Sequence

from btshape.evaluator.contents import holding, joined_type
from btshape.evaluator.errors import NonLocalReturn, NotFollowed, Raised
from btshape.evaluator.generated import read_field
from btshape.evaluator.messages.erlang_maps import MAPS_UPDATES
from btshape.evaluator.messages.strings import interpolate
from btshape.evaluator.outer_assignments import reliable_assignments
from btshape.evaluator.patterns import destructures, literal_value, matches
from btshape.evaluator.run import Run
from btshape.evaluator.scopes import Closure, Code, CompiledBlock, Scope
from btshape.evaluator.unknowns import derived, entangled, is_known
from btshape.evaluator.unused import UPDATES, is_new_version, unused_sends
from btshape.evaluator.values import (
    CONSTANTS,
    NIL,
    ClassValue,
    Dict,
    Elements,
    ErlangModule,
    SequenceValue,
    Unknown,
    Value,
)
from btshape.shapes import stdlib
from btshape.shapes.classes import Class
from btshape.syntax import nodes
from btshape.syntax.nodes import Name, Node, Pattern, Send, Type

# The last argument is the class above which the search for a method starts, for `super`.
Sender = Callable[[Run, Value, str, Elements, Class | None], Value]
_SIGNALS = frozenset({"error:", "signal", "signal:"})


class Compiler:
    def __init__(self, body: Sequence[Node], send: Sender) -> None:
        self.unused = unused_sends(body)
        self.reliable = reliable_assignments(body)
        self.send = send

    def statements(self, body: Sequence[Node]) -> Code:
        codes = [(node, self.compile(node)) for node in body if not _is_expectation(node)]

        def run_all(scope: Scope) -> Value:
            result: Value = NIL
            for node, code in codes:
                if scope.is_outermost:
                    scope.run.site = node
                result = code(scope)
            return result

        return run_all

    def compile(self, node: Node) -> Code:
        match node:
            case nodes.Literal():
                value = literal_value(node)
                return lambda scope: value
            case Name():
                return self._name(node)
            case Send():
                receiver = self._operand(node.receiver)
                deliver = self._message(node)
                return lambda scope: deliver(scope, receiver(scope))
            case nodes.Cascade():
                return self._cascade(node)
            case nodes.Assign():
                return self._assignment(node)
            case nodes.Return():
                return self._return(node)
            case nodes.Block():
                return self._block(node, inline=False)
            case nodes.Match():
                return self._match(node)
            case nodes.Compound():
                return self._compound(node)
        return lambda scope: _own_field(scope, node)

    def _operand(self, node: Node) -> Code:
        if isinstance(node, nodes.Block):
            return self._block(node, inline=True)
        return self.compile(node)

    def _name(self, node: Name) -> Code:
        name = "self" if node.name == "super" else node.name
        if name in CONSTANTS:
            return lambda scope: CONSTANTS[name]
        if name[0].isupper():
            return lambda scope: _class_named(scope, node)

        def variable(scope: Scope) -> Value:
            owner = scope if name in scope.variables else scope.find(name)
            if owner is None:
                field = read_field(scope.run, scope.method.variables.get("self"), name)
                if field is None:
                    raise NotFollowed(f"`{name}` is not defined")
                return field
            value = owner.variables[name]
            return scope.run.resolve(value) if type(value) is Unknown else value

        return variable

    def _message(self, node: Send) -> Callable[[Scope, Value], Value]:
        selector = node.selector
        send = self.send
        codes = [self._operand(argument) for argument in node.arguments]
        to_super = isinstance(node.receiver, Name) and node.receiver.name == "super"
        unused = id(node) in self.unused

        def deliver(scope: Scope, receiver: Value) -> Value:
            run = scope.run
            arguments: Elements = ()
            for code in codes:
                arguments += (code(scope),)
            if scope.is_outermost:
                run.site = node
            above = scope.method.holder if to_super else None
            result = send(run, receiver, selector, arguments, above)
            if unused and _is_update(receiver, selector, arguments, result):
                _note_discarded(scope, node, result)
            return run.resolve(result) if type(result) is Unknown else result

        return _deliberate(deliver) if selector in _SIGNALS else deliver

    def _cascade(self, node: nodes.Cascade) -> Code:
        first = self.compile(node.receiver)
        sends = [self._message(sent) for sent in node.messages]

        def cascade(scope: Scope) -> Value:
            receiver = first(scope)
            return [deliver(scope, receiver) for deliver in sends][-1]

        return cascade

    def _assignment(self, node: nodes.Assign) -> Code:
        target = node.target
        code = self.compile(node.value)
        is_reliable = id(node) in self.reliable

        def assign(scope: Scope) -> Value:
            value = code(scope)
            bindings: dict[str, Value] = {}
            if isinstance(target, Name):
                bindings[target.name] = value
            elif not isinstance(target, Pattern):
                raise NotFollowed("it writes a field of the class")
            elif not destructures(scope.run, target, value, bindings):
                raise Raised("a value does not fit the pattern that it is assigned to")
            for name, item in bindings.items():
                owner = scope.find(name) or scope
                if owner is not scope and not (is_reliable and owner is scope.method):
                    scope.run.unchecked(f"the assignment to `{name}` may not outlast its block")
                owner.variables[name] = item
            return value

        return assign

    def _return(self, node: nodes.Return) -> Code:
        code = self.compile(node.value)

        def leave(scope: Scope) -> Value:
            value = code(scope)
            if scope.is_outermost:
                scope.run.site = node
            raise NonLocalReturn(scope.method, value)

        return leave

    def _block(self, node: nodes.Block, inline: bool) -> Code:
        block = CompiledBlock(node, self.statements(node.body))
        if inline:
            return lambda scope: Closure(block, scope)

        def capture(scope: Scope) -> Value:
            # A block that is kept holds the values that its variables had when it was made.
            if any(map(scope.find, block.assigned)):
                raise NotFollowed("a stored block assigns to a variable outside it")
            owners = {name: scope.find(name) for name in block.mentioned}
            copies = {name: owner.variables[name] for name, owner in owners.items() if owner}
            return Closure(block, Scope(scope.run, copies, scope))

        return capture

    def _match(self, node: nodes.Match) -> Code:
        subject = self.compile(node.subject)
        arms = [
            (arm, arm.guard and self.compile(arm.guard), self.statements([arm.body]))
            for arm in node.arms
        ]

        def match(scope: Scope) -> Value:
            value = subject(scope)
            run = scope.run
            for arm, guard, body in arms:
                inner = Scope(run, {}, scope)
                if not matches(run, arm.pattern, value, inner.variables):
                    continue
                if guard is None or _guard_holds(guard, inner):
                    return body(inner)
            if scope.is_outermost:
                run.site = node
            raise Raised("no arm of `match:` fits")

        return match

    def _compound(self, node: nodes.Compound) -> Code:
        codes = [self.compile(item) for item in node.items]
        if node.kind == "group":
            return codes[0]
        return lambda scope: _build(scope.run, node.kind, [code(scope) for code in codes])


def _build(run: Run, kind: str, items: list[Value]) -> Value:
    if kind == "list":
        return tuple(items)
    if kind == "array":
        return SequenceValue("Array", tuple(items))
    if kind == "tuple":
        return SequenceValue("Tuple", tuple(items))
    if kind == "interpolation":
        return interpolate(run, items)
    if kind == "map":
        keys = items[::2]
        run.weigh(*keys)
        if all(map(is_known, keys)):
            return Dict(dict(zip(keys, items[1::2], strict=True)))
        annotation = holding("Dictionary", joined_type(keys), joined_type(items[1::2]))
        return entangled(derived(annotation, "map", *items))
    if kind == "cons" and type(tail := items[-1]) is tuple:
        run.spend(len(tail) >> 4)
        return (*items[:-1], *tail)
    return run.opaque("it holds an expression that cannot be followed", *items)


def _own_field(scope: Scope, node: Node) -> Value:
    run = scope.run
    if isinstance(node, nodes.FieldAccess):
        value = read_field(run, scope.method.variables.get("self"), node.name)
        if value is not None:
            return value
    return run.opaque("it reads a field of the class")


def _deliberate(deliver: Callable[[Scope, Value], Value]) -> Callable[[Scope, Value], Value]:
    def signal(scope: Scope, receiver: Value) -> Value:
        try:
            return deliver(scope, receiver)
        except Raised as error:
            error.is_deliberate = True
            raise

    return signal


def _is_expectation(node: Node) -> bool:
    return isinstance(node, nodes.Compound) and node.kind == "expect"


def _guard_holds(guard: Code, scope: Scope) -> bool:
    try:
        return scope.run.is_true(guard(scope))
    except Raised:
        return False


def _is_update(receiver: Value, selector: str, arguments: Elements, result: Value) -> bool:
    if type(result) is not Dict:
        return is_new_version(receiver, selector, result)
    if type(receiver) is ErlangModule:
        return selector.partition(":")[0] in MAPS_UPDATES
    if type(receiver) is ClassValue:
        given = [argument for argument in arguments if type(argument) is Dict]
        return result.is_state and bool(given) and all(result is not each for each in given)
    return selector in UPDATES


def _note_discarded(scope: Scope, update: Send, result: Value) -> None:
    run = scope.run
    if scope.is_outermost:
        run.discarded_updates.append(update)
    elif type(result) is Dict and result.is_state and isinstance(run.site, Send):
        # In a helper, the place to point at is the hook's call of it.
        run.discarded_updates.append(run.site)


def _class_named(scope: Scope, node: Name) -> Value:
    if node.name == "Erlang" or node.name in stdlib.SUPERCLASS:
        return ClassValue(node.name)
    if node.name == "UndefinedObject":
        return ClassValue("Nil")
    found = scope.run.classes.find(node.name, scope.path, node.package)
    if found is None:
        return derived(Type("class", node.name), node.name)
    return ClassValue(node.name, found)
