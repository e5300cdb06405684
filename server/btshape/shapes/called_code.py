"""All the project's code that a hook may run, to tell without running it that none has changed."""

from collections.abc import Hashable, Iterable

from btshape.shapes import stdlib
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Shape
from btshape.shapes.types import own_names
from btshape.syntax.canonical import canonical_method
from btshape.syntax.nodes import MethodNode, Name, Send, walk


def called_code(
    classes: Classes, found: Class, hook: MethodNode, held: Iterable[str]
) -> frozenset[Hashable]:
    """Each method with a selector that is sent, of each class that is named or `held` in the data.

    With the defaults of the named Values. That is more than really runs, and never less
    than the evaluator follows.
    """
    receivers = _Receivers(classes)
    for name in held:
        receivers.add(classes.find(name, found.path))
    selectors: set[str] = set()
    reached: dict[tuple[str, str, bool], MethodNode] = {}
    pending = [(found, hook)]
    while pending:
        for holder, method in pending:
            selectors.update(receivers.read(holder, method))
        pending = []
        for holder in receivers.classes:
            for (selector, side), called in holder.methods_among(frozenset(selectors)).items():
                if (holder.name, selector, side) not in reached:
                    reached[holder.name, selector, side] = called
                    pending.append((holder, called))
    methods = {(key, canonical_method(method)) for key, method in reached.items()}
    return frozenset(methods | receivers.defaults)


class _Receivers:
    """The project's classes that a message may go to."""

    def __init__(self, classes: Classes) -> None:
        self._project = classes
        self.classes: dict[Class, None] = {}
        self.defaults: set[Hashable] = set()  # of the Values that may be built

    def add(self, found: Class | None) -> None:
        if found is None or found in self.classes:
            return
        self.classes[found] = None
        self.add(self._project.parent(found))
        shape = self._project.shape(found)
        if shape.is_value:
            for name in held_names([shape]):
                self.add(self._project.find(name, found.path))

    def _add_named(self, found: Class | None) -> None:
        self.add(found)
        if found and (shape := self._project.shape(found)).is_value:
            self.defaults.update((found.name, it.name, it.default) for it in shape.fields.values())

    def read(self, holder: Class, method: MethodNode) -> set[str]:
        """Adds the classes that the method names, and answers the selectors that it sends."""
        selectors = set()
        for node in walk(*method.body or ()):
            if isinstance(node, Send):
                selectors.add(node.selector)
            elif isinstance(node, Name) and node.name in ("self", "super"):
                self.add(holder)
            elif isinstance(node, Name) and node.name[0].isupper():
                if node.name not in stdlib.SUPERCLASS:
                    self._add_named(self._project.find(node.name, holder.path, node.package))
        return selectors


def held_names(shapes: Iterable[Shape]) -> set[str]:
    """The project's classes that the fields' types name."""
    fields = (field for shape in shapes for field in shape.fields.values())
    return {name for field in fields if field.meaning for name in own_names(field.meaning)}
