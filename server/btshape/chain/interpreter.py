"""The one evaluator. Each method is turned into Python closures once, then run on any values."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache

from btshape.chain import generated
from btshape.chain.messages.dictionaries import GATEWAY_UPDATES, UPDATES
from btshape.chain.messages.strings import interpolate
from btshape.chain.patterns import bound_names, literal_value, matches
from btshape.chain.reconcile import reconcile
from btshape.chain.run import Raised, Run
from btshape.chain.sending import send_builtin
from btshape.chain.unused import unused_sends
from btshape.chain.values import (
    FALSE,
    NIL,
    TRUE,
    BlockValue,
    ClassValue,
    Dict,
    ErlangModule,
    Instance,
    NotFollowed,
    Unknown,
    Value,
    is_known,
    spell,
    symbol,
)
from btshape.chain.values import Sequence as SequenceValue
from btshape.shapes import stdlib
from btshape.shapes.classes import Class
from btshape.shapes.model import Field
from btshape.syntax import nodes
from btshape.syntax.declarations import Method
from btshape.syntax.members import parse_expression
from btshape.syntax.nodes import MethodNode, Name, Node, ParseError, Pattern, Send, walk

_DEEPEST_CALL = 40
_CONSTANTS = {"nil": NIL, "true": TRUE, "false": FALSE}


class Scope:
    """The variables of one block or method. `method` is the scope of the method around it."""

    __slots__ = ("holder", "is_outermost", "method", "outer", "run", "variables")

    def __init__(self, run: Run, variables: dict[str, Value], outer: Scope | None) -> None:
        self.run, self.variables, self.outer = run, variables, outer
        self.method: Scope = outer.method if outer else self
        self.is_outermost: bool = outer.is_outermost if outer else run.depth == 0
        self.holder: Class | None = None  # of the method; set on its own scope

    def find(self, name: str) -> Scope | None:
        scope: Scope | None = self
        while scope and name not in scope.variables:
            scope = scope.outer
        return scope

    def assign(self, name: str, value: Value) -> None:
        (self.find(name) or self).variables[name] = value

    @property
    def path(self) -> str:
        return self.method.holder.path if self.method.holder else self.run.near


Code = Callable[[Scope], Value]


class _Answer(Exception):
    """`^` on its way out of the blocks that it stands in."""

    def __init__(self, method: Scope, value: Value) -> None:
        self.method, self.value = method, value


class _Closure(BlockValue):
    __slots__ = ("block", "scope")

    def __init__(self, block: _CompiledBlock, scope: Scope) -> None:
        self.block, self.scope = block, scope

    @property
    def arity(self) -> int:  # type: ignore[override]
        return len(self.block.parameters)

    @property
    def is_pure(self) -> bool:  # type: ignore[override]
        return not self.block.answers and not any(map(self.scope.find, self.block.assigned))

    def call(self, *arguments: Value) -> Value:
        self.scope.run.spend()
        variables = dict(zip(self.block.parameters, arguments, strict=True))
        return self.block.body(Scope(self.scope.run, variables, self.scope))

    def release(self) -> list[Value]:
        if self.block.answers:
            raise NotFollowed("a block with `^` is given to code that cannot be followed")
        scopes = {name: scope for name in self.block.mentioned if (scope := self.scope.find(name))}
        reached = [scope.variables[name] for name, scope in scopes.items()]
        run = self.scope.run
        for name in self.block.assigned & scopes.keys():
            scopes[name].variables[name] = run.opaque(
                f"`{name}` changes out of sight", *_without_blocks(reached)
            )
        return [value for value in reached if value is not self]


def _without_blocks(values: list[Value]) -> list[Value]:
    return [value for value in values if not isinstance(value, BlockValue)]


class _CompiledBlock:
    def __init__(self, node: nodes.Block, body: Code) -> None:
        self.parameters = [parameter.name for parameter in node.parameters]
        self.body = body
        inside = list(walk(*node.body))
        self.answers = any(isinstance(each, nodes.Return) for each in inside)
        self.mentioned = {each.name for each in inside if isinstance(each, Name)} - {
            *self.parameters
        }
        targets = [each.target for each in inside if isinstance(each, nodes.Assign)]
        self.assigned = {name for target in targets for name in bound_names(target)}


class _Compiler:
    def __init__(self, body: Sequence[Node]) -> None:
        self.unused = unused_sends(body)

    def statements(self, body: Sequence[Node]) -> Code:
        codes = [(node, self.compile(node)) for node in body if not _is_expectation(node)]

        def run_all(scope: Scope) -> Value:
            result = NIL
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
                receiver, deliver = self._operand(node.receiver), self._message(node)
                return lambda scope: deliver(scope, receiver(scope))
            case nodes.Cascade():
                return self._cascade(node)
            case nodes.Assign():
                return self._assignment(node)
            case nodes.Return():
                return self._answer(node)
            case nodes.Block():
                return self._block(node, inline=False)
            case nodes.Match():
                return self._match(node)
            case nodes.Compound():
                return self._compound(node)
        return lambda scope: scope.run.opaque("it reads a field of the class")

    def _operand(self, node: Node) -> Code:
        return (
            self._block(node, inline=True) if isinstance(node, nodes.Block) else self.compile(node)
        )

    def _name(self, node: Name) -> Code:
        name = "self" if node.name == "super" else node.name
        if name in _CONSTANTS:
            return lambda scope: _CONSTANTS[name]
        if name[0].isupper():
            return lambda scope: _class_named(scope, node)

        def variable(scope: Scope) -> Value:
            if name in scope.variables:
                return scope.variables[name]
            owner = scope.find(name)
            return owner.variables[name] if owner else scope.run.opaque(f"`{name}` is not defined")

        return variable

    def _message(self, node: Send) -> Callable[[Scope, Value], Value]:
        selector = node.selector
        codes = [self._operand(argument) for argument in node.arguments]
        to_super = isinstance(node.receiver, Name) and node.receiver.name == "super"
        unused = id(node) in self.unused

        def deliver(scope: Scope, receiver: Value) -> Value:
            run = scope.run
            arguments: tuple[Value, ...] = ()
            for code in codes:
                arguments += (code(scope),)
            if scope.is_outermost:
                run.site = node
            above = scope.method.holder if to_super else None
            result = send(run, receiver, selector, arguments, above)
            if unused and scope.is_outermost and _is_update(receiver, selector, arguments, result):
                run.discarded.append(node)
            return result

        return deliver

    def _cascade(self, node: nodes.Cascade) -> Code:
        first, sends = self.compile(node.receiver), [self._message(sent) for sent in node.messages]

        def cascade(scope: Scope) -> Value:
            receiver = first(scope)
            return [deliver(scope, receiver) for deliver in sends][-1]

        return cascade

    def _assignment(self, node: nodes.Assign) -> Code:
        target, code = node.target, self.compile(node.value)

        def assign(scope: Scope) -> Value:
            value, bindings = code(scope), {}
            if isinstance(target, Name):
                bindings[target.name] = value
            elif not isinstance(target, Pattern):
                raise NotFollowed("it writes a field of the class")
            elif not matches(scope.run, target, value, bindings):
                raise Raised("a value does not fit the pattern that it is assigned to")
            for name, item in bindings.items():
                scope.assign(name, item)
            return value

        return assign

    def _answer(self, node: nodes.Return) -> Code:
        code = self.compile(node.value)

        def answer(scope: Scope) -> Value:
            value = code(scope)
            if scope.is_outermost:
                scope.run.site = node
            raise _Answer(scope.method, value)

        return answer

    def _block(self, node: nodes.Block, inline: bool) -> Code:
        block = _CompiledBlock(node, self.statements(node.body))
        if inline:
            return lambda scope: _Closure(block, scope)

        def capture(scope: Scope) -> Value:
            # A block that is kept holds the values that its variables had when it was made.
            if any(map(scope.find, block.assigned)):
                return _kept(block, scope)
            owners = {name: scope.find(name) for name in block.mentioned}
            copies = {name: owner.variables[name] for name, owner in owners.items() if owner}
            return _Closure(block, Scope(scope.run, copies, scope))

        return capture

    def _match(self, node: nodes.Match) -> Code:
        subject = self.compile(node.subject)
        arms = [
            (arm, arm.guard and self.compile(arm.guard), self.statements([arm.body]))
            for arm in node.arms
        ]

        def match(scope: Scope) -> Value:
            value, run = subject(scope), scope.run
            for arm, guard, body in arms:
                inner = Scope(run, {}, scope)
                if matches(run, arm.pattern, value, inner.variables) and (
                    guard is None or _guard_holds(guard, inner)
                ):
                    return body(inner)
            if scope.is_outermost:
                run.site = node
            raise Raised("no arm of `match:` fits")

        return match

    def _compound(self, node: nodes.Compound) -> Code:
        kind, codes = node.kind, [self.compile(item) for item in node.items]
        if kind == "group":
            return codes[0]

        def build(scope: Scope) -> Value:
            items = [code(scope) for code in codes]
            if kind == "list":
                return tuple(items)
            if kind in ("array", "tuple"):
                return SequenceValue(kind.capitalize(), tuple(items))
            if kind == "interpolation":
                return interpolate(scope.run, items)
            if kind == "map" and all(map(is_known, items[::2])):
                return Dict(dict(zip(items[::2], items[1::2], strict=True)))
            if kind == "cons" and type(items[-1]) is tuple:
                scope.run.spend(len(items[-1]) >> 6)
                return (*items[:-1], *items[-1])
            return scope.run.opaque("it holds an expression that cannot be followed", *items)

        return build


def _is_expectation(node: Node) -> bool:
    return isinstance(node, nodes.Compound) and node.kind == "expect"


def _kept(block: _CompiledBlock, scope: Scope) -> Value:
    return scope.run.opaque(
        "a stored block assigns to a variable outside it", _Closure(block, scope)
    )


def _guard_holds(guard: Code, scope: Scope) -> bool:
    try:
        return scope.run.is_true(guard(scope))
    except Raised:
        return False


def _is_update(receiver: Value, selector: str, arguments: tuple[Value, ...], result: Value) -> bool:
    if type(result) is not Dict:
        return False
    if type(receiver) is ErlangModule:
        return selector.partition(":")[0] in GATEWAY_UPDATES
    if type(receiver) is ClassValue:
        given = [argument for argument in arguments if type(argument) is Dict]
        return result.is_state and bool(given) and all(result is not each for each in given)
    return selector in UPDATES


def _class_named(scope: Scope, node: Name) -> ClassValue:
    if node.name == "Erlang" or node.name in stdlib.SUPERCLASS:
        return ClassValue(node.name)
    scope.run.consulted_project = True
    return ClassValue(node.name, scope.run.classes.find(node.name, scope.path, node.package))


def send(
    run: Run,
    receiver: Value,
    selector: str,
    arguments: tuple[Value, ...],
    above: Class | None = None,
) -> Value:
    run.spend()
    kind, result = type(receiver), NotImplemented
    if kind is ClassValue:
        if receiver.name == "Erlang" and not arguments:
            return ErlangModule(selector)
        result = _send_to_class(run, receiver, selector, arguments, above)
    elif kind is Instance or kind is Unknown:
        result = generated.accessor(run, receiver, selector, arguments)
    if result is NotImplemented:
        result = send_builtin(run, receiver, selector, arguments)
    if result is NotImplemented:
        target = f"Erlang {receiver.name} " if kind is ErlangModule else ""
        return run.opaque(f"`{target}{selector}` cannot be followed", receiver, *arguments)
    return result


def _send_to_class(
    run: Run, receiver: ClassValue, selector: str, arguments: tuple[Value, ...], above: Class | None
) -> Value:
    found = receiver.found
    if found is None:
        empty = {"Dictionary": Dict({}), "Set": SequenceValue("Set", ())}
        return empty.get(receiver.name, NotImplemented) if selector == "new" else NotImplemented
    run.consulted_project = True
    for holder in run.classes.ancestry(above)[1:] if above else run.classes.ancestry(found):
        if method := generated.method_of(holder, selector, class_side=True):
            return call_method(run, receiver, holder, method, arguments)
    version = found.declaration.version
    if selector == "shapeVersion" and version:
        return version
    if selector == "migrateShape:from:":
        return _migrate_shape(run, found, *arguments)
    return generated.constructor(run, found, selector, arguments, default_value)


def _migrate_shape(run: Run, found: Class, data: Value, start: Value) -> Value:
    version, shape = found.declaration.version, run.classes.shape(found)
    if type(data) is not Dict or type(start) is not int or not version or not shape.complete:
        return NotImplemented
    run.depth += 1
    for _, hook in hooks_between(found, start, version):
        data = run_hook(run, found, hook.node, data)
        if type(data) is not Dict or data.rest:
            raise NotFollowed("a hook answers what cannot be followed")
    run.depth -= 1
    return reconcile(shape, data, lambda field: default_value(run, found, field)).fields


def hooks_between(found: Class, start: int, version: int) -> list[tuple[int, Method]]:
    """The hooks that data of version `start` passes through, in order."""
    return [
        (step, hook) for step, hook in found.declaration.hooks.items() if start <= step < version
    ]


class _ByIdentity:
    """Lets a tree be a cache key without hashing all of it."""

    def __init__(self, body: Sequence[Node], key: object) -> None:
        self.body, self.key = body, key

    def __hash__(self) -> int:
        return id(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and self.key is other.key


@lru_cache(maxsize=1024)
def _compiled(code: _ByIdentity) -> Code:
    return _Compiler(code.body).statements(code.body)


def _activate(
    run: Run, code: _ByIdentity, variables: dict[str, Value], holder: Class | None
) -> Value:
    if run.depth > _DEEPEST_CALL:
        raise NotFollowed("its calls nest too deeply")
    scope = Scope(run, variables, None)
    scope.holder = holder
    run.depth += 1
    try:
        return _compiled(code)(scope)
    except _Answer as answer:
        if answer.method is scope:
            return answer.value
        if scope.is_outermost:
            raise NotFollowed("a `^` outlives its method") from None
        raise
    except RecursionError:
        raise NotFollowed("it nests too deeply") from None
    finally:
        run.depth -= 1


def call_method(
    run: Run, receiver: Value, holder: Class, method: MethodNode, arguments: tuple[Value, ...]
) -> Value:
    if method.body is None:
        raise NotFollowed(f"`{method.selector}` does not parse")
    variables = {"self": receiver}
    for parameter, argument in zip(method.parameters, arguments, strict=True):
        variables[parameter.name] = argument
    if not method.body:
        return run.opaque(f"`{method.selector}` is empty", *arguments)
    return _activate(run, _ByIdentity(method.body, method.body), variables, holder)


def run_hook(run: Run, found: Class, hook: MethodNode, data: Dict) -> Value:
    state = Dict(data.items, data.rest, data.absent, is_state=True)
    return call_method(run, ClassValue(found.name, found), found, hook, (state,))


def evaluate(run: Run, expression: Node, variables: dict[str, Value] | None = None) -> Value:
    return _activate(
        run, _ByIdentity([expression], expression), {} if variables is None else variables, None
    )


def default_value(run: Run, found: Class, field: Field) -> Value:
    """A default is evaluated where its field is declared."""
    holder = next((c for c in run.classes.ancestry(found) if c.name == field.owner), found)
    try:
        expression = parse_expression(field.default or "nil")
    except ParseError:
        return run.opaque(f"the default of {spell(symbol(field.name))} does not parse")
    run.depth += 1
    try:
        return _activate(run, _ByIdentity([expression], expression), {}, holder)
    finally:
        run.depth -= 1
