"""Lark's callbacks: one method for each rule of the grammar, building the nodes."""

from typing import Any, NamedTuple

from btshape.syntax.literals import literal
from btshape.syntax.nodes import (
    AliasNode,
    Arm,
    Assign,
    Block,
    Cascade,
    Compound,
    FieldAccess,
    HeaderNode,
    Literal,
    Match,
    MethodNode,
    Name,
    Node,
    Parameter,
    ParseError,
    Return,
    Send,
    SlotNode,
    Span,
    Type,
    spell_symbol,
)
from btshape.syntax.patterns import PatternBuilder, arm_pattern, assigned_pattern
from btshape.syntax.tokens import Token

Children = list[Any]

_LEVELS = [["->"], [">>"], ["==", "/=", "=:=", "=/="], ["<", ">", "<=", ">="], ["+", "-", "++"],
           ["*", "/", "%"], ["**"]]  # fmt: skip
_PRECEDENCE = {operator: level for level, row in enumerate(_LEVELS) for operator in row}
_SPECIFIER_GROUPS = [
    {"integer", "float", "binary", "bytes", "bits", "bitstring", "utf8", "utf16", "utf32"},
    {"signed", "unsigned"},
    {"big", "little", "native"},
    {"unit:"},
]


class _Arms(NamedTuple):
    end: int
    arms: tuple[Arm, ...]


def _refuse(message: str, place: Node | Token) -> ParseError:
    return ParseError(message, place.start, place.end)


def _nodes(children: Children) -> tuple[Any, ...]:
    return tuple(child for child in children if not isinstance(child, Token))


def _name(token: Token) -> Name:
    return Name(token.start, token.end, token.text)


def _send(receiver: Node, message: Children) -> Send:
    """`message` alternates selector tokens and arguments."""
    words = message[::2]
    selector = "".join([word.text for word in words])
    parts = tuple([Span(word.start, word.end) for word in words])
    return Send(receiver.start, message[-1].end, receiver, selector, tuple(message[1::2]), parts)


def _with_tail(receiver: Node, tail: Children | _Arms) -> Node:
    if isinstance(tail, _Arms):
        return Match(receiver.start, tail.end, receiver, tail.arms)
    return _send(receiver, tail)


def _by_precedence(chain: Children) -> Node:
    operands: list[Node] = [chain[0]]
    operators: list[Token] = []

    def reduce() -> None:
        right = operands.pop()
        operands[-1] = _send(operands[-1], [operators.pop(), right])

    for operator, operand in zip(chain[1::2], chain[2::2], strict=True):
        level = _PRECEDENCE[operator.text]
        if operator.text == "**":  # it groups to the right
            level += 1
        while operators and _PRECEDENCE[operators[-1].text] >= level:
            reduce()
        operators.append(operator)
        operands.append(operand)
    while operators:
        reduce()
    return operands[0]


def _collection(kind: str, children: Children) -> Compound:
    items = _nodes(children)
    spreadless = items if kind == "tuple" else items[:-1]
    for item in spreadless:
        if isinstance(item, Compound) and item.kind == "spread":
            raise _refuse("`...` can only end a list or an array.", item)
    return Compound(children[0].start, children[-1].end, kind, items)


def _target(node: Node) -> Node:
    if isinstance(node, FieldAccess) or (isinstance(node, Name) and not node.name[0].isupper()):
        return node
    raise _refuse("Only a variable, a field or a pattern can stand left of `:=`.", node)


class Builder(PatternBuilder):
    def class_header(self, children: Children) -> HeaderNode:
        modifiers, superclass, _, name, _, module = children
        if module is not None and module.column >= 0:
            raise _refuse("The module's name must be on the same line as `native:`.", module)
        return HeaderNode(modifiers, superclass, _name(name), module is not None)

    def version_clause(self, children: Children) -> Literal:
        return literal(children[1])

    def slot(self, children: Children) -> SlotNode:
        modifiers, keyword, name, annotation, _, default = children
        return SlotNode(keyword.text, _name(name), annotation, default, "late" in modifiers)

    def method(self, children: Children) -> MethodNode:
        return self.signature(children[:3])._replace(body=children[-1])

    def standalone(self, children: Children) -> MethodNode:
        method: MethodNode = children[-1]
        return method._replace(owner=children[0], class_side=children[1] is not None)

    def signature(self, children: Children) -> MethodNode:
        modifiers, parts, returns = children
        words = parts[::2]
        span = Span(words[0].start, words[-1].end)
        answer, place = returns or (None, span)
        selector = "".join([word.text for word in words])
        parameters = tuple(parts[1::2])
        return MethodNode(selector, span, parameters, answer, place, "class" in modifiers, ())

    def protocol_header(self, children: Children) -> Name:
        return _name(children[2])

    def alias(self, children: Children) -> AliasNode:
        name = children[2]
        if len(name.text) == 1:
            raise _refuse("One-letter names are kept for type parameters.", name)
        return AliasNode(_name(name), children[-1])

    def top_level(self, children: Children) -> Any:
        return children[0]

    def modifiers(self, children: Children) -> frozenset[str]:
        return frozenset([token.text for token in children])

    def qualified(self, children: Children) -> Name:
        package, name = children
        return Name(name.start, name.end, name.text, package.text if package else None)

    def parameter(self, children: Children) -> Parameter:
        name, annotation = children
        return Parameter(name.start, name.end, name.text, annotation)

    block_parameter = parameter

    def returns(self, children: Children) -> tuple[Type, Span]:
        arrow = children[0]
        return children[1], Span(arrow.start, arrow.end)

    def _as_they_are(self, children: Children) -> Children:
        return children

    selector = keywords = cascade_part = stage = _as_they_are

    def union(self, children: Children) -> Type:
        members: list[Type] = []
        for child in children:
            if child.kind == "union":
                members += child.arguments
            else:
                members.append(child)
        return Type("union", "", tuple(members))

    def intersection(self, children: Children) -> Type:
        return Type("intersection", "", _nodes(children))

    def difference(self, children: Children) -> Type:
        return Type("difference", "", _nodes(children))

    def named_type(self, children: Children) -> Type:
        return Type("name", children[0].text, children[1] or ())

    def class_type(self, children: Children) -> Type:
        return Type("class", children[0].text)

    def symbol_type(self, children: Children) -> Type:
        return Type("symbol", str(literal(children[0]).value))

    def grouped_type(self, children: Children) -> Any:
        return children[1]

    def type_arguments(self, children: Children) -> tuple[Type, ...]:
        return _nodes(children)

    def shape_type(self, children: Children) -> Type:
        entries = _nodes(children)
        if any(isinstance(child, Token) and child.text == "..." for child in children):
            entries += (Type("entry", "..."),)
        return Type("shape", "", entries)

    def shape_entry(self, children: Children) -> Type:
        optional, key, _, value = children
        name = spell_symbol(str(literal(key).value))
        return Type("entry", f"?{name}" if optional else name, (value,))

    def statements(self, children: Children) -> tuple[Node, ...]:
        return tuple(children)

    def cast(self, children: Children) -> Compound:
        send, bang = children
        if not isinstance(send, Send):
            raise _refuse("`!` can only follow a plain message send.", bang)
        return Compound(send.start, bang.end, "cast", (send,))

    def answer(self, children: Children) -> Return:
        return Return(children[0].start, children[1].end, children[1])

    def assign(self, children: Children) -> Assign:
        target, value = children
        return Assign(target.start, value.end, _target(target), value)

    def destructure(self, children: Children) -> Assign:
        target, value = children
        return Assign(target.start, value.end, assigned_pattern(target), value)

    def typed_assign(self, children: Children) -> Assign:
        name, annotation, value = children
        return Assign(name.start, value.end, _name(name), value, annotation)

    def cascade(self, children: Children) -> Cascade:
        first = children[0]
        receiver = first
        messages = []
        if isinstance(first, Send):
            receiver = first.receiver
            messages.append(first)
        messages += [_send(receiver, part)._replace(start=part[0].start) for part in children[1:]]
        return Cascade(first.start, messages[-1].end, receiver, tuple(messages))

    def pipeline(self, children: Children) -> Node:
        result: Node = children[0]
        for stage in children[1:]:
            tail = stage.pop() if isinstance(stage[-1], list | _Arms) else None
            while stage and stage[0].type == "NAME":
                result = _send(result, [stage.pop(0)])
            result = _by_precedence([result, *stage])
            if tail is not None:
                result = _with_tail(result, tail)
        return result

    def keyword_send(self, children: Children) -> Node:
        return _with_tail(children[0], children[1])

    def binary_send(self, children: Children) -> Node:
        return _by_precedence(children)

    def unary_send(self, children: Children) -> Send:
        receiver, word = children
        return Send(
            receiver.start, word.end, receiver, word.text, (), (Span(word.start, word.end),)
        )

    def group(self, children: Children) -> Compound:
        return Compound(children[0].start, children[2].end, "group", (children[1],))

    def interpolation(self, children: Children) -> Compound:
        items = tuple(literal(part) if isinstance(part, Token) else part for part in children)
        return Compound(children[0].start, children[-1].end, "interpolation", items)

    def list_literal(self, children: Children) -> Compound:
        tail = children[-2]
        if isinstance(tail, Compound) and tail.kind == "tail":
            return _collection("cons", [*children[:-2], tail.items[0], children[-1]])
        return _collection("list", children)

    def tail(self, children: Children) -> Compound:
        return Compound(children[0].start, children[0].end, "tail", (children[0],))

    def array_literal(self, children: Children) -> Compound:
        return _collection("array", children)

    def map_literal(self, children: Children) -> Compound:
        items = tuple(item for pair in _nodes(children) for item in pair)
        return Compound(children[0].start, children[-1].end, "map", items)

    def pair(self, children: Children) -> Children:
        key = children[0]
        if isinstance(key, Name) and key.name[0].islower():
            raise _refuse(f"A bare word is no map key: write `#{key.name}`.", key)
        return [key, children[2]]

    def spread(self, children: Children) -> Compound:
        return Compound(children[0].start, children[1].end, "spread", (_name(children[1]),))

    def directive(self, children: Children) -> Compound:
        token = children[0]
        return Compound(token.start, token.end, token.type.lower(), ())

    def literal(self, children: Children) -> Literal:
        return literal(children[0])

    def name(self, children: Children) -> Name:
        token = children[0]
        return Name(token.start, token.end, token.text)

    def qualified_name(self, children: Children) -> Name:
        package, name = children
        if package.text[0].isupper() or not name.text[0].isupper():
            raise _refuse("Write a qualified name as `package@Class`.", package)
        return Name(package.start, name.end, name.text, package.text)

    def field(self, children: Children) -> FieldAccess:
        receiver, name = children
        return FieldAccess(receiver.start, name.end, receiver, name.text)

    def block(self, children: Children) -> Block:
        return Block(children[0].start, children[-1].end, tuple(children[1:-2]), children[-2])

    def bits(self, children: Children) -> Compound:
        items = tuple(item for segment in _nodes(children) for item in segment)
        return Compound(children[0].start, children[-1].end, "bits", items)

    def segment(self, children: Children) -> Children:
        first = children[0]
        items = [*filter(None, _nodes(children))]
        if isinstance(first, Token) and first.type == "KEYWORD":  # `name:size`
            items.insert(0, Name(first.start, first.end - 1, first.text[:-1]))
        return items

    def specifiers(self, children: Children) -> None:
        unused = _SPECIFIER_GROUPS.copy()
        for word in (token for token in children if token.type in ("NAME", "KEYWORD")):
            group = next((group for group in unused if word.text in group), None)
            if group is None:
                raise _refuse(f"`{word.text}` is unknown here, or repeats a specifier.", word)
            unused.remove(group)

    def arms(self, children: Children) -> _Arms:
        return _Arms(children[-1].end, tuple(children[1:-1]))

    def arm(self, children: Children) -> Arm:
        pattern, guard, _, body = children
        return Arm(pattern.start, body.end, arm_pattern(pattern), guard, body)

    guard = grouped_type

    def tuple_literal(self, children: Children) -> Compound:
        return _collection("tuple", children)
