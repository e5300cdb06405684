"""Variables, and the blocks that close over them."""

from __future__ import annotations

from collections.abc import Callable

from btshape.evaluator.errors import NotFollowed
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import entangled
from btshape.evaluator.values import BlockValue, Value
from btshape.shapes.classes import Class
from btshape.syntax import nodes
from btshape.syntax.nodes import Name, bound_names, walk


class Scope:
    """The variables of one block or method. `method` is the scope of the method around it."""

    __slots__ = ("holder", "is_outermost", "method", "outer", "run", "variables")

    def __init__(self, run: Run, variables: dict[str, Value], outer: Scope | None) -> None:
        self.run = run
        self.variables = variables
        self.outer = outer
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


class Closure(BlockValue):
    __slots__ = ("block", "scope")

    def __init__(self, block: CompiledBlock, scope: Scope) -> None:
        self.block = block
        self.scope = scope

    @property
    def arity(self) -> int:
        return len(self.block.parameters)

    @property
    def is_pure(self) -> bool:
        return not self.block.has_return and not self.outer_values()

    def call(self, *arguments: Value) -> Value:
        self.scope.run.spend()
        variables = dict(zip(self.block.parameters, arguments, strict=True))
        return self.block.body(Scope(self.scope.run, variables, self.scope))

    def outer_values(self) -> dict[str, Value]:
        owners = {name: self.scope.find(name) for name in self.block.assigned}
        return {name: owner.variables[name] for name, owner in owners.items() if owner}

    def visible_values(self) -> list[Value]:
        owners = {name: self.scope.find(name) for name in sorted(self.block.mentioned)}
        return [owner.variables[name] for name, owner in owners.items() if owner]

    def restore(self, outer_values: dict[str, Value]) -> None:
        for name, value in outer_values.items():
            self.scope.assign(name, value)

    def release(self) -> list[Value]:
        if self.block.has_return:
            raise NotFollowed("a block with `^` is given to code that cannot be followed")
        scopes = {name: scope for name in self.block.mentioned if (scope := self.scope.find(name))}
        reached = [scope.variables[name] for name, scope in scopes.items()]
        run = self.scope.run
        for name in self.block.assigned & scopes.keys():
            changed = run.opaque(f"`{name}` changes out of sight", *_without_blocks(reached))
            scopes[name].variables[name] = entangled(changed)
        return [value for value in reached if value is not self]


def _without_blocks(values: list[Value]) -> list[Value]:
    return [value for value in values if not isinstance(value, BlockValue)]


class CompiledBlock:
    def __init__(self, node: nodes.Block, body: Code) -> None:
        self.parameters = [parameter.name for parameter in node.parameters]
        self.body = body
        inside = list(walk(*node.body))
        self.has_return = any(isinstance(each, nodes.Return) for each in inside)
        names = {each.name for each in inside if isinstance(each, Name)}
        self.mentioned = names.difference(self.parameters)
        targets = [each.target for each in inside if isinstance(each, nodes.Assign)]
        self.assigned = {name for target in targets for name in bound_names(target)}
