"""Whether an Actor's source can leave `nil` in a field. Whatever is not evident counts as `nil`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from btshape.shapes import stdlib, types
from btshape.shapes.classes import Class, Classes
from btshape.shapes.naming import constructor_selector
from btshape.shapes.tree import Tree
from btshape.syntax.declarations import Method
from btshape.syntax.members import parse_type
from btshape.syntax.nodes import (
    Assign,
    Block,
    FieldAccess,
    MethodNode,
    Name,
    Node,
    Pattern,
    Return,
    Send,
    Type,
    symbol_name,
    ungrouped,
    walk,
)
from btshape.tracking.answers import tracked

_DEEPEST = 8


class _Scope(NamedTuple):
    classes: Classes
    instance_of: Class
    holder: Class
    method: Method


@tracked
def is_always_set(classes: Classes, found: Class, name: str) -> bool:
    """Whether `initialize` sets it, and no method of the class or an ancestor can reset it."""
    shape = classes.shape(found)
    if "Actor" not in shape.ancestors or not shape.complete or name not in shape.fields:
        return False
    line = classes.ancestry(found)
    # The runtime runs every ancestor's `initialize`, so a subclass's own does not replace it.
    if not any(_surely_assigns(line, each.method("initialize", False), name) for each in line):
        return False
    return not any(
        _may_assign_nil(_Scope(classes, found, holder, method), name)
        for holder in line
        for method in holder.with_all_methods.methods
        if not method.node.class_side
    )


@tracked
def may_be_reset_in(tree: Tree, path: str, line: tuple[str, ...], name: str) -> bool:
    """Whether the file may write the field of another object, or in a trait or an extension."""
    source = tree.source(path)
    if source is None:
        return False
    outline = source.outline_mentioning("fieldAt", "clearField", name)
    for method in outline.other_methods:
        owner = method.node.owner
        if (owner is None or owner.name in line) and any(_own_writes(method.node, name)):
            return True
    methods = [*outline.other_methods, *(m for each in outline.classes for m in each.methods)]
    nodes = (node for method in methods for node in walk(*method.node.body or ()))
    return any(_may_write(node, name) and not _is_sent_to_self(node) for node in nodes)


def _is_self(node: Node) -> bool:
    node = ungrouped(node)
    return isinstance(node, Name) and node.name == "self"


def _is_sent_to_self(node: Node) -> bool:
    return isinstance(node, Send) and _is_self(node.receiver)


def _is_field(node: Node, name: str) -> bool:
    return isinstance(node, FieldAccess) and node.name == name and _is_self(node.receiver)


def _may_write(node: Node, name: str) -> bool:
    """By reflection, where a computed key may be any."""
    if not isinstance(node, Send) or node.selector not in ("fieldAt:put:", "clearField:"):
        return False
    return symbol_name(node.arguments[0]) in (name, None)


def _own_writes(method: MethodNode, name: str) -> Iterator[Node]:
    for node in walk(*method.body or ()):
        assigns = isinstance(node, Assign) and any(_is_field(n, name) for n in walk(node.target))
        if assigns or (_may_write(node, name) and _is_sent_to_self(node)):
            yield node


def _surely_assigns(
    line: Sequence[Class], method: MethodNode | None, name: str, depth: int = 0
) -> bool:
    """In a statement of its own that no return comes before, be it in a method that it calls."""
    if method is None or depth > _DEEPEST:
        return False
    for statement in method.body or ():
        if any(isinstance(node, Return) for node in walk(statement)):
            return False
        if isinstance(statement, Assign) and _is_field(statement.target, name):
            return True
        if isinstance(statement, Send) and _is_self(statement.receiver):
            called = (each.method(statement.selector, False) for each in line)
            if _surely_assigns(line, next(filter(None, called), None), name, depth + 1):
                return True
    return False


def _may_assign_nil(scope: _Scope, name: str) -> bool:
    if scope.method.node.body is None:
        return name in scope.holder.source.excerpt(scope.method.span)
    for write in _own_writes(scope.method.node, name):
        value = None
        if isinstance(write, Assign) and _is_field(write.target, name):
            value = write.value
        elif isinstance(write, Send) and write.selector == "fieldAt:put:":
            value = write.arguments[1]
        kind = _type_of(scope, value) if value else None
        if kind is None or not all(_excludes_nil(scope, each) for each in types.members(kind)):
            return True
    return False


def _excludes_nil(scope: _Scope, kind: Type) -> bool:
    """A protocol, or a name that cannot be found, may admit it."""
    name = types.class_name(kind)
    if name is None or kind == types.NIL:
        return False
    return scope.classes.lineage(name, scope.holder.path)[-1] == "ProtoObject"


def _type_of(scope: _Scope, node: Node, depth: int = 0) -> Type | None:
    """By literals, constructors and annotations alone."""
    classes, instance_of, holder, method = scope
    node = ungrouped(node)
    if depth > _DEEPEST:
        return None
    match node:
        case Block():
            return types.named("Block")
        case Name(name="self"):
            return types.named(instance_of.name)
        case Name() if node.name[0].isupper():
            return Type("class", node.name)
        case Name() if node.name not in ("nil", "true", "false"):
            origin = _sole_origin(method.node, node.name)
            if isinstance(origin, Type):
                return classes.meaning(origin, holder.path)
            return _type_of(scope, origin, depth + 1) if origin else None
        case FieldAccess() if _is_self(node.receiver):
            # Whatever its annotation says, another field may not have been set yet.
            field = classes.shape(instance_of).fields.get(node.name)
            return types.union([field.meaning, types.NIL]) if field and field.meaning else None
        case Send():
            receiver = _type_of(scope, node.receiver, depth + 1)
            return _answer(scope, receiver, node.selector) if receiver else None
    return types.literal_type(holder.source.excerpt(method.place(node)))


def _sole_origin(method: MethodNode, name: str) -> Type | Node | None:
    """A parameter's annotation, or the one value of a local that is assigned outside any block."""
    origins: list[Type | Node | None] = [
        each.type for each in method.parameters if each.name == name
    ]
    statements = method.body or ()
    for node in walk(*statements):
        if isinstance(node, Assign):
            if any(isinstance(each, Name) and each.name == name for each in walk(node.target)):
                is_plain = isinstance(node.target, Name) and node in statements
                origins.append(node.value if is_plain else None)
        elif isinstance(node, Block):
            origins += [None for each in node.parameters if each.name == name]
        elif isinstance(node, Pattern) and node.name == name:
            origins.append(None)
    return origins[0] if len(origins) == 1 else None


def _answer(scope: _Scope, receiver: Type, selector: str) -> Type | None:
    """The declared result of a message."""
    classes = scope.classes
    near = scope.holder.path
    if not stdlib.method("Object", selector):
        receiver = types.without_nil(receiver)  # for `nil` it would raise
    if receiver.kind not in ("name", "class"):
        return None
    class_side = receiver.kind == "class"
    declared = None
    for name in classes.lineage(receiver.name, near):
        found = classes.find(name, near)
        if found is None:
            standard = stdlib.method(name, selector, class_side)
            declared = parse_type(standard[1].result) if standard and standard[1].result else None
            break
        if method := found.method(selector, class_side):
            declared, near = method.returns, found.path
            break
        is_constructor = class_side and selector == constructor_selector(found.own_field_names)
        if is_constructor and classes.shape(found).is_value:
            return types.named(receiver.name)
    if declared == types.named("Self"):
        return types.named(receiver.name) if class_side else receiver
    return classes.meaning(declared, near) if declared else None
