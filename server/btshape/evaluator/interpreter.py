"""The one evaluator: sends messages, and runs methods, hooks and defaults on any values."""

from __future__ import annotations

from collections.abc import Sequence

from btshape.evaluator import generated
from btshape.evaluator.compiler import Compiler
from btshape.evaluator.dispatch import receiving_class, target_in
from btshape.evaluator.errors import NonLocalReturn, NotFollowed, OutOfBounds
from btshape.evaluator.lacking import raise_if_lacking
from btshape.evaluator.messages.objects import raise_error
from btshape.evaluator.messages.table import TABLE, class_side, handler_for
from btshape.evaluator.reconcile import reconcile
from btshape.evaluator.run import Run
from btshape.evaluator.scopes import Code, Scope
from btshape.evaluator.sending import send_builtin
from btshape.evaluator.spelling import spell
from btshape.evaluator.unknowns import comes_from_nowhere, is_known, parts
from btshape.evaluator.values import (
    SCALARS,
    ClassValue,
    Dict,
    Elements,
    ErlangModule,
    Instance,
    Unknown,
    Value,
    symbol,
)
from btshape.shapes.classes import Class
from btshape.shapes.model import Field
from btshape.shapes.types import members, named
from btshape.syntax.members import parse_expression
from btshape.syntax.nodes import MethodNode, Node, ParseError

_DEEPEST_CALL = 40
_MOST_COMPILED = 1024
# Each tree is kept with its code, so that no other can get its identity.
_compiled_trees: dict[int, tuple[object, Code]] = {}
_PRINTING = ("asString", "printString", "displayString")


def send(
    run: Run,
    receiver: Value,
    selector: str,
    arguments: Elements,
    above: Class | None = None,
) -> Value:
    run.spend()
    result: Value | None = None
    if type(receiver) is ClassValue:
        if receiver.name == "Erlang" and not arguments:
            return ErlangModule(selector)
        result = _send_to_class(run, receiver, selector, arguments, above)
    elif type(receiver) is Instance or type(receiver) is Unknown:
        result = _send_to_value(run, receiver, selector, arguments, above)
    if result is None:
        result = send_builtin(run, receiver, selector, arguments)
    if result is None:
        answers = named("String") if selector in _PRINTING else None
        return run.opaque(_why_opaque(receiver, selector), receiver, *arguments, answers=answers)
    return result


def _why_opaque(receiver: Value, selector: str) -> str:
    target = ""
    if type(receiver) is ErlangModule:
        target = f"Erlang {receiver.name} "
    elif type(receiver) is ClassValue:
        target = f"{receiver.name} "
    elif type(receiver) is Unknown:
        if receiver.type is None and receiver.stored:
            return f"`#{receiver.stored}` has no declared type"
        if receiver.type and receiver.type.kind == "class":
            target = f"{receiver.type.name} "
    return f"`{target}{selector}` cannot be followed"


def _send_to_value(
    run: Run, receiver: Instance | Unknown, selector: str, arguments: Elements, above: Class | None
) -> Value | None:
    """None unless it is one of the project's Values, and its classes answer the message."""
    if type(receiver) is Unknown:
        if not receiver.type or not any(map(generated.is_project_class, members(receiver.type))):
            return None
        narrowed = receiver if selector in TABLE["Object"] else run.narrow(receiver)
        if type(narrowed) is not Unknown:
            return None
        receiver = narrowed
    found = generated.value_class(run, receiver)
    if found is None:
        return None
    if above is None:
        found = receiving_class(run, receiver, found, selector)
    line = run.classes.ancestry(above)[1:] if above else run.classes.ancestry(found)
    target = target_in(line, selector)
    if target is None:
        if selector == "error:":
            return raise_error(run, receiver, *arguments)
        if selector not in TABLE["Object"]:
            raise_if_lacking(run, found, selector, class_side=False)
        return None
    if type(receiver) is Unknown and type(narrowed := run.resolve(receiver)) is Unknown:
        receiver = narrowed
    if target.method:
        return call_method(run, receiver, target.holder, target.method, arguments)
    return generated.accessor(run, receiver, found, selector, arguments)


def _send_to_class(
    run: Run, receiver: ClassValue, selector: str, arguments: Elements, above: Class | None
) -> Value | None:
    found = receiver.found
    if found is None:
        handler = handler_for(class_side(receiver.name), selector)
        return handler(run, receiver, *arguments) if handler else None
    holders = run.classes.ancestry(above)[1:] if above else run.classes.ancestry(found)
    for holder in holders:
        if method := holder.method(selector, True):
            return call_method(run, receiver, holder, method, arguments)
    version = found.version
    if selector == "shapeVersion" and version:
        return version
    if selector == "error:":
        return raise_error(run, receiver, *arguments)
    if selector == "migrateShape:from:":
        return _migrate_shape(run, found, *arguments)
    built = generated.constructor(run, found, selector, arguments, default_value)
    if built is None and selector not in TABLE["Object"]:
        raise_if_lacking(run, found, selector, class_side=True)
    return built


def _migrate_shape(run: Run, found: Class, data: Value, start: Value) -> Dict | None:
    version = found.version
    shape = run.classes.shape(found)
    if type(data) is not Dict or type(start) is not int or not version or not shape.complete:
        return None
    run.weigh(data)
    run.depth += 1
    try:
        for _, hook in hooks_between(found, start, version):
            data = run_hook(run, found, hook, data)
            if type(data) is not Dict or data.rest:
                raise NotFollowed("a hook answers what cannot be followed")
    finally:
        run.depth -= 1
    return reconcile(shape, data, lambda field: default_value(run, found, field)).fields


def hooks_between(found: Class, start: int, version: int) -> list[tuple[int, MethodNode]]:
    """The hooks that data of version `start` passes through, in order."""
    steps = (step for step in found.hook_steps if start <= step < version)
    return [(step, hook) for step in steps if (hook := found.hook(step))]


def _compiled(body: Sequence[Node], tree: object) -> Code:
    """Remembered by the tree's identity, as hashing all of it would take too long."""
    entry = _compiled_trees.get(id(tree))
    if entry is None:
        if len(_compiled_trees) >= _MOST_COMPILED:
            _compiled_trees.clear()
        entry = _compiled_trees[id(tree)] = tree, Compiler(body, send).statements(body)
    return entry[1]


def _activate(
    run: Run, body: Sequence[Node], tree: object, variables: dict[str, Value], holder: Class | None
) -> Value:
    if run.depth > _DEEPEST_CALL:
        raise OutOfBounds("its calls nest too deeply")
    scope = Scope(run, variables, None)
    scope.holder = holder
    run.depth += 1
    try:
        return _compiled(body, tree)(scope)
    except NonLocalReturn as leaving:
        if leaving.method is scope:
            return leaving.value
        if scope.is_outermost:
            raise NotFollowed("a `^` outlives its method") from None
        raise
    except RecursionError:
        raise OutOfBounds("it nests too deeply") from None
    finally:
        run.depth -= 1


def call_method(
    run: Run, receiver: Value, holder: Class, method: MethodNode, arguments: Elements
) -> Value:
    if method.body is None:
        raise NotFollowed(f"`{method.selector}` does not parse")
    variables = {"self": receiver}
    for parameter, argument in zip(method.parameters, arguments, strict=True):
        variables[parameter.name] = argument
    if not method.body:
        return run.opaque(f"`{method.selector}` is empty", *arguments)
    if type(receiver) is not ClassValue:
        return _activate(run, method.body, method.body, variables, holder)
    run.busy_classes.append(receiver.name)
    try:
        return _activate(run, method.body, method.body, variables, holder)
    finally:
        run.busy_classes.pop()


def run_hook(run: Run, found: Class, hook: MethodNode, data: Dict) -> Value:
    state = Dict(data.items, data.rest, data.absent, is_state=True)
    result = call_method(run, ClassValue(found.name, found), found, hook, (state,))
    if type(result) is Dict:
        for key, item in result.items.items():
            if type(item) not in SCALARS and data.items.get(key) is not item:
                _inspect_written(run, key, item)
    # Known data gives a result in which the instance can be seen and judged.
    if run.misbuilt and not is_known(data):
        run.gap = run.gap or run.misbuilt
    return result


def _inspect_written(run: Run, key: Value, value: Value) -> None:
    """It is printed or compared next, so it must be of a bearable size."""
    run.weigh(value)
    if run.sees_all_keys and type(value) is not Unknown:
        run.use(value)  # it may hold the old data as a whole
    inside = (value,) if type(value) is Unknown else parts(value)
    if any(map(comes_from_nowhere, inside)):
        run.unchecked(f"what it puts under `{spell(key)}` is not known")


def evaluate(run: Run, expression: Node, variables: dict[str, Value] | None = None) -> Value:
    result = _activate(run, [expression], expression, {} if variables is None else variables, None)
    run.weigh(result)
    return result


def default_value(run: Run, found: Class, field: Field) -> Value:
    """A default is evaluated where its field is declared."""
    holder = next((c for c in run.classes.ancestry(found) if c.name == field.owner), found)
    try:
        expression = parse_expression(field.default or "nil")
    except ParseError:
        return run.opaque(f"the default of {spell(symbol(field.name))} does not parse")
    run.depth += 1
    try:
        return _activate(run, [expression], expression, {}, holder)
    finally:
        run.depth -= 1
