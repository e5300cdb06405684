"""Works out the class of a receiver where the source leaves no doubt."""

from btshape.inference.variables import Binding, Variables
from btshape.shapes.classes import Class, Classes
from btshape.shapes.types import NIL, members
from btshape.syntax.nodes import FieldAccess, MethodNode, Name, Node, Send, Type, ungrouped

_CREATORS = ("new", "new:", "spawn", "spawnWith:", "spawnAs:", "spawnWith:as:")
_DEEPEST = 12


class Receivers:
    """For one method. `holder` is its class, if it has one."""

    def __init__(
        self,
        classes: Classes,
        path: str,
        holder: Class | None,
        class_side: bool,
        variables: Variables,
    ) -> None:
        self.classes, self.path, self.holder = classes, path, holder
        self.class_side, self.variables = class_side, variables
        self._of_variable: dict[str, Class | None] = {}

    def method(
        self, found: Class, selector: str, class_side: bool
    ) -> tuple[Class, MethodNode] | None:
        for holder in self.classes.ancestry(found):
            if method := holder.method(selector, class_side):
                return holder, method
        return None

    def class_itself(self, node: Node) -> Class | None:
        """The class that the node stands for, as `Cart` does, or `self` in a class method."""
        node = ungrouped(node)
        if isinstance(node, Send) and node.selector == "class":
            return self.instance(node.receiver)
        if not isinstance(node, Name):
            return None
        if node.name in ("self", "super"):
            return self.holder if self.class_side else None
        if node.name[0].isupper():
            return self.classes.find(node.name, self.path, node.package)
        return None

    def instance(self, node: Node, depth: int = 0) -> Class | None:
        """The class that the node's value is an instance of."""
        node = ungrouped(node)
        if depth > _DEEPEST:
            return None
        if isinstance(node, FieldAccess):
            return self._of_field(self.instance(node.receiver, depth + 1), node.name)
        if isinstance(node, Send):
            return self._of_result(node, depth)
        if not isinstance(node, Name) or node.name[0].isupper():
            return None
        if node.name in ("self", "super"):
            return None if self.class_side else self.holder
        if not self.variables.is_local(node.name, node.start):
            return None if self.class_side else self._of_field(self.holder, node.name)
        return self._variable(node.name, depth)

    def _variable(self, name: str, depth: int) -> Class | None:
        if name not in self._of_variable:
            first, *others = sorted(self.variables.bindings(name), key=lambda each: each.start)
            self._of_variable[name] = None
            # `v := v withX: 1` agrees with the first assignment, so that one is assumed meanwhile.
            found = self._of_variable[name] = self._of_binding(first, depth)
            if any(self._of_binding(other, depth) != found for other in others):
                self._of_variable[name] = None
        return self._of_variable[name]

    def _of_binding(self, binding: Binding, depth: int) -> Class | None:
        if binding.type:
            return self._of_type(binding.type, self.path)
        return self.instance(binding.value, depth + 1) if binding.value else None

    def _of_type(self, annotation: Type | None, near: str) -> Class | None:
        if annotation is None:
            return None
        kinds = [kind for kind in members(self.classes.meaning(annotation, near)) if kind != NIL]
        if len(kinds) == 1 and kinds[0].kind == "name":
            return self.classes.find(kinds[0].name, near)
        return None

    def _of_field(self, owner: Class | None, name: str) -> Class | None:
        field = self.classes.shape(owner).fields.get(name) if owner else None
        return self._of_type(field.meaning, owner.path) if owner and field else None

    def _of_result(self, send: Send, depth: int) -> Class | None:
        is_to_name = isinstance(ungrouped(send.receiver), Name)
        maker = self.class_itself(send.receiver) if is_to_name else None
        owner = maker or self.instance(send.receiver, depth + 1)
        if owner is None:
            return None
        if written := self.method(owner, send.selector, class_side=maker is not None):
            holder, method = written
            if method.returns and method.returns.name == "Self":
                return owner
            return self._of_type(method.returns, holder.path)
        shape = self.classes.shape(owner)
        if maker:
            by_fields = shape.is_value and any(
                key in shape.fields for key in send.selector.split(":")[:-1]
            )
            return maker if send.selector in _CREATORS or by_fields else None
        if not shape.is_value:
            return None
        is_wither = send.selector.startswith("with") and len(send.arguments) == 1
        return owner if is_wither else self._of_field(owner, send.selector)
