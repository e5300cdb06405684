"""What a test of a variable's class tells about it, in the code that runs only if the test held."""

from collections.abc import Iterator

from btshape.inference.bodies import Body, class_test
from btshape.inference.kinds import NOTHING, Form, Kind, Kinds, instance_of, join
from btshape.shapes.classes import Class, Classes
from btshape.syntax.nodes import Block, Name, Node, Return, Send, ungrouped

# Which argument runs only if the receiver is true.
_IF_TRUE = {"ifTrue:": 0, "ifTrue:ifFalse:": 0, "ifFalse:ifTrue:": 1, "and:": 0}


def narrowed(classes: Classes, body: Body, variable: Name, kinds: Kinds) -> Kinds:
    reaching = body.variables.reaching
    for tested, class_name in body.class_tests.get(variable.name, ()):
        if not any(tested in _tested_in(each) for each in _conditions_at(body, variable.start)):
            continue
        is_unchanged = reaching(tested.name, tested.start) == reaching(tested.name, variable.start)
        found = classes.find(class_name.name, body.path, class_name.package)
        if found and is_unchanged:
            kinds = join(NOTHING, *(_as(classes, kind, found) for kind in kinds))
    return kinds


def _as(classes: Classes, kind: Kind, tested: Class) -> Kinds:
    if kind.form is Form.READ or (kind.found and tested in classes.ancestry(kind.found)):
        return (kind,)
    return instance_of(tested)


def _tested_in(condition: Node) -> Iterator[Node]:
    """The variables whose class test has held if the condition has."""
    condition = ungrouped(condition)
    if not isinstance(condition, Send):
        return
    if test := class_test(condition):
        yield test[0]
    elif condition.selector == "and:":
        yield from _tested_in(condition.receiver)
        block = ungrouped(condition.arguments[0])
        if isinstance(block, Block) and block.body:
            yield from _tested_in(block.body[-1])


def _conditions_at(body: Body, offset: int) -> Iterator[Node]:
    """Those that have held when the code at the offset runs."""
    runs = [body.statements]
    for node in (each for each in body.nodes if each.start <= offset < each.end):
        if isinstance(node, Block):
            runs.append(node.body)
        elif isinstance(node, Send) and node.selector in _IF_TRUE:
            branch = ungrouped(node.arguments[_IF_TRUE[node.selector]])
            if isinstance(branch, Block) and branch.start <= offset < branch.end:
                yield node.receiver
    for statement in (each for run in runs for each in run if each.end <= offset):
        if isinstance(statement, Send) and statement.selector == "ifFalse:":
            branch = ungrouped(statement.arguments[0])
            if isinstance(branch, Block) and branch.body and isinstance(branch.body[-1], Return):
                yield statement.receiver
