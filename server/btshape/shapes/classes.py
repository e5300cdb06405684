"""Looks classes up in a tree of files, be it the working tree or a revision, and flattens them."""

import os
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from btshape.shapes import stdlib
from btshape.shapes.model import Field, Shape
from btshape.shapes.tree import Package, Tree
from btshape.shapes.types import NIL, own_names, union
from btshape.syntax.declarations import ClassDeclaration
from btshape.syntax.members import parse_type
from btshape.syntax.nodes import MethodNode, Type
from btshape.syntax.source import Source

_MOST_ALIAS_EXPANSIONS = 200
_NO_LOOKUP = frozenset({"Dynamic", "Never", "Self", "nil"})


class Class(NamedTuple):
    source: Source
    declaration: ClassDeclaration

    @property
    def name(self) -> str:
        return self.declaration.name

    @property
    def with_all_methods(self) -> ClassDeclaration:
        return self.source.full_outline.named(self.name) or self.declaration

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def version(self) -> int | None:
        return self.declaration.version

    @property
    def own_field_names(self) -> list[str]:
        return [slot.name for slot in self.declaration.slots]

    @property
    def hook_steps(self) -> list[int]:
        return [*self.declaration.hooks]

    def hook(self, step: int) -> MethodNode | None:
        method = self.declaration.hooks.get(step)
        return method.node if method else None

    def method(self, selector: str, class_side: bool, /) -> MethodNode | None:
        for method in self.with_all_methods.methods:
            if method.node.selector == selector and method.node.class_side == class_side:
                return method.node
        return None


def classes_in(source: Source) -> list[Class]:
    return [Class(source, declaration) for declaration in source.outline.classes]


_OwnFields = tuple[dict[str, Field], list[str]]
_own_fields_of: WeakKeyDictionary[ClassDeclaration, _OwnFields] = WeakKeyDictionary()


def _own_fields(declaration: ClassDeclaration) -> _OwnFields:
    """The fields, and the names of those whose meaning depends on other files."""
    if declaration not in _own_fields_of:
        fields = {}
        for name, _, _, _, parsed, annotation, _, text, late in declaration.slots:
            default = text and text.replace("\r\n", "\n")
            fields[name] = Field(
                name, declaration.name, annotation, annotation, default, late, parsed
            )
        dependent = [
            name for name, field in fields.items() if field.type and any(own_names(field.type))
        ]
        _own_fields_of[declaration] = fields, dependent
    return _own_fields_of[declaration]


class Classes:
    """Remembers what it finds, so it serves one state of the tree only."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._sources: dict[tuple[str, str, str | None], list[Source]] = {}
        self._shapes: dict[Class, Shape] = {}
        self._parents: dict[Class, Class | None] = {}
        self._meanings: dict[tuple[Type, str], Type] = {}

    def find(self, name: str, near: str, package: str | None = None) -> Class | None:
        """The class that the name means in the file `near`."""
        source = self.source_of(name, near, package)
        declaration = source and source.outline.named(name)
        return Class(source, declaration) if source and declaration else None

    def source_of(self, name: str, near: str, package: str | None = None) -> Source | None:
        home = self.tree.package_of(near)
        key = (name, home.root, package)
        if key not in self._sources:
            self._sources[key] = self._search(name, home, package)
        sources = self._sources[key]
        if len(sources) < 2:
            return sources[0] if sources else None
        # The name is not unique, so the nearest path decides.
        closeness = [len(os.path.commonpath([near, source.path])) for source in sources]
        best = max(closeness)
        return sources[closeness.index(best)] if closeness.count(best) == 1 else None

    def _search(self, name: str, home: Package, qualifier: str | None) -> list[Source]:
        if len(name) == 1 and not self.tree.declaring(name, home, thorough=False):
            return []
        standard = name in stdlib.SUPERCLASS or name in stdlib.ALIASES or name in _NO_LOOKUP
        packages = [home]
        for package in packages:
            if qualifier in (None, package.name):
                for thorough in (False,) if standard else (False, True):
                    if found := self.in_package(name, package, thorough):
                        return found
            if not standard:
                further = map(self.tree.package_at, package.dependencies)
                packages += [dependency for dependency in further if dependency not in packages]
        return []

    def in_package(self, name: str, package: Package, thorough: bool = True) -> list[Source]:
        sources = self.tree.declaring(name, package, thorough)
        return [source for source in sources if source.declares(name)]

    def parent(self, of: Class) -> Class | None:
        if of not in self._parents:
            name = of.declaration.superclass
            self._parents[of] = name and self.find(name.name, of.path, name.package)
        return self._parents[of]

    def ancestry(self, of: Class) -> list[Class]:
        """The class and its ancestors in source. A cycle is followed once."""
        line = {of: None}
        while (parent := self.parent(of)) and parent not in line:
            line[of := parent] = None
        return list(line)

    def in_cycle(self, of: Class) -> bool:
        return self.parent(self.ancestry(of)[-1]) == of

    def lineage(self, name: str, near: str) -> Sequence[str]:
        found = self.find(name, near)
        return (name, *self.shape(found).ancestors) if found else stdlib.lineage(name)

    def shape(self, of: Class) -> Shape:
        if of in self._shapes:
            return self._shapes[of]
        pending = {of: None}
        top = of
        while (parent := self.parent(top)) and parent not in pending and parent not in self._shapes:
            pending[top := parent] = None
        shape = self._shapes.get(parent) if parent else None
        shape = shape or self._root_shape(top, in_cycle=parent is not None)
        for each in reversed(pending):
            shape = self._shapes[each] = self._extended(shape, each)
        return shape

    def _root_shape(self, top: Class, in_cycle: bool) -> Shape:
        superclass = top.declaration.superclass
        if superclass is None or in_cycle:
            return Shape("", 1, {}, legible=False)
        name = superclass.name
        if name == "nil":
            return Shape("", 1, {})
        if name not in stdlib.SUPERCLASS or superclass.package not in (None, "stdlib"):
            return Shape(name, 1, {}, missing_ancestor=name)
        fields = {}
        for field, text, default in stdlib.FIELDS.get(name, ()):
            annotation = parse_type(text)
            fields[field] = Field(
                field, name, annotation, self.meaning(annotation, top.path), default
            )
        return Shape(name, 1, fields, tuple(stdlib.lineage(name)[1:]))

    def _extended(self, parent: Shape, of: Class) -> Shape:
        declaration = of.declaration
        own, project_typed = _own_fields(declaration)
        fields = parent.fields | own
        for name in project_typed:
            fields[name] = own[name]._replace(meaning=self.meaning(own[name].type or NIL, of.path))
        return Shape(
            declaration.name,
            declaration.version,
            fields,
            (parent.name, *parent.ancestors) if parent.name else (),
            declaration.typed,
            declaration.abstract,
            declaration.native,
            parent.missing_ancestor,
            parent.legible and not declaration.has_nameless_slot,
            parent.unsure_names | declaration.unsure_names,
        )

    def meaning(self, annotation: Type, near: str) -> Type:
        key = (annotation, self.tree.package_of(near).root)
        if key not in self._meanings:
            self._meanings[key] = self._expand(annotation, near, (), [_MOST_ALIAS_EXPANSIONS])
        return self._meanings[key]

    def _expand(
        self, annotation: Type, near: str, within: tuple[str, ...], fuel: list[int]
    ) -> Type:
        kind, name, arguments = annotation
        if kind == "name" and name in ("nil", "UndefinedObject"):
            return NIL
        if kind == "name" and name not in within and name not in stdlib.SUPERCLASS:
            source = self.source_of(name, near)
            alias = (
                source.outline.aliases.get(name) if source and source.headers.has_aliases else None
            )
            if source and alias and fuel[0] and len(within) < 32:
                fuel[0] -= 1
                return self._expand(alias.type, source.path, (*within, name), fuel)
            if not source and name in stdlib.ALIASES:
                return parse_type(stdlib.ALIASES[name])
        expanded = tuple(self._expand(argument, near, within, fuel) for argument in arguments)
        return union(expanded) if kind == "union" else Type(kind, name, expanded)
