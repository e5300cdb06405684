"""Looks classes up in a tree of files, be it the working tree or a snapshot, and flattens them."""

from __future__ import annotations

import operator
import os
from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import NamedTuple
from weakref import WeakValueDictionary

from btshape.shapes import stdlib
from btshape.shapes.model import Field, Shape, is_same_shape
from btshape.shapes.tree import Package, Tree, is_under, reachable_packages
from btshape.shapes.types import NIL, own_names, union
from btshape.syntax import prefilter
from btshape.syntax.declarations import Acceptance, ClassDeclaration
from btshape.syntax.members import parse_type
from btshape.syntax.nodes import MethodNode, Type
from btshape.syntax.source import Source
from btshape.tracking.answers import tracked, tracked_by

_MOST_ALIAS_EXPANSIONS = 200
_DEEPEST_ALIAS = 32


class OwnShape(NamedTuple):
    """What one declaration adds to the shapes of the class and its descendants."""

    superclass: str | None  # None when the header does not parse
    superclass_package: str | None
    version: int | None
    fields: tuple[Field, ...]
    may_be_aliased: tuple[Field, ...]  # those whose types name anything of the project's
    typed: bool
    abstract: bool
    native: bool
    legible: bool
    unsure_names: frozenset[str]


class Class:
    """One class for as long as its file declares it, whatever is edited meanwhile.

    Whoever asks for less than `source` or `declaration` is spared the edits that do not concern it.
    """

    def __init__(self, tree: Tree, path: str, name: str, repetition: int) -> None:
        self.tree = tree
        self.graph = tree.graph
        self.path = path
        self.name = name
        self.repetition = repetition  # how many classes of this name stand above it in the file

    def __repr__(self) -> str:
        return f"<{self.name} in {self.path}>"

    @property
    def source(self) -> Source:
        source = self.tree.source(self.path)
        if source is None:
            raise LookupError(f"{self.path} is gone")
        return source

    def _among(self, declarations: list[ClassDeclaration]) -> ClassDeclaration:
        return [each for each in declarations if each.name == self.name][self.repetition]

    @property
    @tracked
    def declaration(self) -> ClassDeclaration:
        return self._among(self.source.outline.classes)

    @property
    def with_all_methods(self) -> ClassDeclaration:
        return self._among(self.source.full_outline.classes)

    @property
    @tracked
    def own_shape(self) -> OwnShape:
        declaration = self.declaration
        fields = []
        for slot in declaration.slots:
            default = slot.default_text and slot.default_text.replace("\r\n", "\n")
            fields.append(
                Field(slot.name, self.name, slot.type, slot.type, default, slot.late, slot.parsed)
            )
        superclass = declaration.superclass
        return OwnShape(
            superclass.name if superclass else None,
            superclass.package if superclass else None,
            declaration.version,
            tuple(fields),
            tuple(field for field in fields if field.type and any(own_names(field.type))),
            declaration.typed,
            declaration.abstract,
            declaration.native,
            not declaration.has_nameless_slot,
            frozenset(declaration.unsure_names),
        )

    @property
    def version(self) -> int | None:
        return self.own_shape.version

    @property
    def own_field_names(self) -> list[str]:
        return [field.name for field in self.own_shape.fields]

    @property
    @tracked
    def acceptances(self) -> list[Acceptance]:
        return self.declaration.acceptances

    def accepts(self, code: str, field: str | None) -> bool:
        """Whether one of its own ignore comments covers the finding."""
        return any(each.covers(code, field) for each in self.acceptances)

    @property
    @tracked
    def transient_note(self) -> str | None:
        return self.declaration.transient_note

    @property
    @tracked
    def declares_version(self) -> bool:
        return bool(self.declaration.clauses)

    @property
    @tracked
    def deprecation_notes(self) -> dict[str, str]:
        """The first line of the doc comment of each of its own fields that is deprecated."""
        source = self.source
        if "Deprecated" not in source.text:
            return {}
        docs = ((slot.name, source.doc(slot.span.start)) for slot in self.declaration.slots)
        return {name: doc.splitlines()[0] for name, doc in docs if doc.startswith("Deprecated")}

    @property
    @tracked
    def hook_steps(self) -> list[int]:
        return [*self.declaration.hooks]

    @property
    @tracked
    def hook_docs(self) -> dict[int, str]:
        hooks = self.declaration.hooks.items()
        return {step: self.source.doc(hook.span.start) for step, hook in hooks}

    @tracked_by(operator.is_)
    def hook(self, step: int) -> MethodNode | None:
        method = self.declaration.hooks.get(step)
        return method.node if method else None

    @tracked_by(operator.is_)
    def method(self, selector: str, class_side: bool, /) -> MethodNode | None:
        """One that the class itself declares."""
        return self._methods_among([selector]).get((selector, class_side))

    @tracked
    def methods_among(self, selectors: frozenset[str]) -> dict[tuple[str, bool], MethodNode]:
        """Like `method`, for many at once: by selector and whether it is on the class side."""
        return self._methods_among(selectors)

    def _methods_among(self, selectors: Collection[str]) -> dict[tuple[str, bool], MethodNode]:
        source = self.source
        likely = [each for each in selectors if prefilter.may_define(source.text, each)]
        if not likely:
            return {}
        outline = source.outline_defining(*likely)
        nodes = (method.node for method in reversed(self._among(outline.classes).methods))
        return {(it.selector, it.class_side): it for it in nodes if it.selector in likely}


class Classes:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.graph = tree.graph
        self._classes: WeakValueDictionary[tuple[str, str, int], Class] = WeakValueDictionary()

    @tracked
    def declared_in(self, path: str) -> list[Class]:
        source = self.tree.source(path)
        if source is None:
            return []
        classes: list[Class] = []
        repetitions: dict[str, int] = {}
        for declaration in source.outline.classes:
            name = declaration.name
            repetition = repetitions[name] = repetitions.get(name, -1) + 1
            new = Class(self.tree, path, name, repetition)
            classes.append(self._classes.setdefault((path, name, repetition), new))
        return classes

    def named_in(self, path: str, name: str, repetition: int = 0) -> Class | None:
        for found in self.declared_in(path):
            if found.name == name and found.repetition == repetition:
                return found
        return None

    def around(self, path: str, offset: int) -> Class | None:
        """The last class that starts at or before the offset."""
        above = (c for c in reversed(self.declared_in(path)) if c.declaration.span.start <= offset)
        return next(above, None)

    @tracked
    def _aliases_in(self, path: str) -> dict[str, Type]:
        source = self.tree.source(path)
        if source is None or not source.headers.aliases:
            return {}
        return {name: alias.type for name, alias in source.outline.aliases.items()}

    def find(self, name: str, near: str, package: str | None = None) -> Class | None:
        """The class that the name means in the file `near`."""
        path = self.path_of(name, near, package)
        return self.named_in(path, name) if path else None

    def can_name(self, found: Class, near: str) -> bool:
        """Whether code in the file `near` can refer to the class."""
        return self.find(found.name, near) is found

    def same_as(self, other: Class) -> Class | None:
        """For a class of another state of the project."""
        return self.named_in(other.path, other.name) or self.find(other.name, other.path)

    def path_of(self, name: str, near: str, package: str | None = None) -> str | None:
        """The file of the class or alias that the name means in the file `near`."""
        paths = self._visible(name, self.tree.package_of(near), package)
        if len(paths) > 1 and near not in paths:
            paths = [path for path in paths if self.is_shipped(path)] or paths
        if len(paths) < 2:
            return paths[0] if paths else None
        # The name is not unique, so the nearest path decides.
        closeness = [_shared_folders(near, path) for path in paths]
        best = max(closeness)
        return paths[closeness.index(best)] if closeness.count(best) == 1 else None

    def is_shipped(self, path: str) -> bool:
        """Whether the file is under src/, rather than among the tests or examples."""
        return is_under(path, os.path.join(self.tree.package_of(path).root, "src"))

    @tracked
    def _visible(self, name: str, home: Package, qualifier: str | None) -> list[str]:
        for package in self._searched_for(name, home):
            if qualifier in (None, package.name) and (paths := self.paths_in(name, package)):
                return paths
        return []

    def _searched_for(self, name: str, home: Package) -> list[Package]:
        is_standard = name in stdlib.SUPERCLASS or name in stdlib.ALIASES
        return [home] if is_standard else reachable_packages(self.tree, [home])

    @tracked
    def paths_in(self, name: str, package: Package) -> list[str]:
        """The files of the package that declare a class or alias of this name."""
        return [
            path
            for path in self.tree.declaring(name, package)
            if self.named_in(path, name) or name in self._aliases_in(path)
        ]

    def in_package(self, name: str, package: Package) -> list[Class]:
        found = (self.named_in(path, name) for path in self.paths_in(name, package))
        return [each for each in found if each]

    @tracked
    def parent(self, of: Class) -> Class | None:
        own = of.own_shape
        return (
            self.find(own.superclass, of.path, own.superclass_package) if own.superclass else None
        )

    @tracked
    def ancestry(self, of: Class) -> list[Class]:
        """The class and its ancestors in source. A cycle is followed once."""
        line = {of: None}
        while (parent := self.parent(of)) and parent not in line:
            line[parent] = None
            of = parent
        return list(line)

    def in_cycle(self, of: Class) -> bool:
        return self.parent(self.ancestry(of)[-1]) == of

    def lineage(self, name: str, near: str) -> Sequence[str]:
        found = self.find(name, near)
        return (name, *self._ancestors(found)) if found else stdlib.lineage(name)

    @tracked
    def _ancestors(self, of: Class) -> tuple[str, ...]:
        return self.shape(of).ancestors

    @tracked_by(is_same_shape)
    def shape(self, of: Class) -> Shape:
        line = self.ancestry(of)
        root = self._root_shape(line[-1])
        fields = dict(root.fields)
        legible = root.legible
        unsure_names = root.unsure_names
        for holder in reversed(line):
            own = holder.own_shape
            legible = legible and own.legible
            unsure_names |= own.unsure_names
            fields.update({field.name: field for field in own.fields})
            if own.may_be_aliased:
                fields.update(self._with_other_meanings(holder))
        ancestors = [holder.name for holder in line[1:]]
        if root.name:
            ancestors += [root.name, *root.ancestors]
        return Shape(
            of.name,
            own.version,
            fields,
            tuple(ancestors),
            own.typed,
            own.abstract,
            own.native,
            root.missing_ancestor,
            legible,
            unsure_names,
        )

    @tracked
    def _with_other_meanings(self, holder: Class) -> dict[str, Field]:
        """Those of its own fields whose types do not mean just what they say."""
        own = holder.own_shape
        last_of_name = {field.name: field for field in own.fields}
        fields = {}
        for field in own.may_be_aliased:
            if field.type and last_of_name[field.name] is field:
                meaning = self.meaning(field.type, holder.path)
                if meaning != field.type:
                    fields[field.name] = field._replace(meaning=meaning)
        return fields

    def _root_shape(self, top: Class) -> Shape:
        """What the topmost class in source inherits."""
        name = top.own_shape.superclass
        package = top.own_shape.superclass_package
        is_in_cycle = self.parent(top) is not None
        if name is None or is_in_cycle:
            return Shape("", 1, {}, legible=False)
        if name == "nil":
            return Shape("", 1, {})
        if name not in stdlib.SUPERCLASS or package not in (None, "stdlib"):
            return Shape(name, 1, {}, missing_ancestor=name)
        fields = {}
        for field, text, default in stdlib.FIELDS.get(name, ()):
            annotation = parse_type(text)
            meaning = self.meaning(annotation, top.path)
            fields[field] = Field(field, name, annotation, meaning, default)
        return Shape(name, 1, fields, tuple(stdlib.lineage(name)[1:]))

    def meaning(self, annotation: Type, near: str) -> Type:
        """With its aliases expanded."""
        return self._expand(annotation, near, (), [_MOST_ALIAS_EXPANSIONS])

    def _expand(
        self, annotation: Type, near: str, within: tuple[str, ...], fuel: list[int]
    ) -> Type:
        kind, name, arguments = annotation
        if kind == "name" and name in ("nil", "UndefinedObject"):
            return NIL
        if kind == "name" and name not in within and self._may_be_alias(name, near):
            path = self.path_of(name, near)
            if path is None and name in stdlib.ALIASES:
                return parse_type(stdlib.ALIASES[name])
            alias = self._aliases_in(path).get(name) if path else None
            if path and alias and fuel[0] and len(within) < _DEEPEST_ALIAS:
                fuel[0] -= 1
                return self._expand(alias, path, (*within, name), fuel)
        expanded = tuple(self._expand(argument, near, within, fuel) for argument in arguments)
        return union(expanded) if kind == "union" else Type(kind, name, expanded)

    def _may_be_alias(self, name: str, near: str) -> bool:
        if name in stdlib.SUPERCLASS:
            return False
        return name in stdlib.ALIASES or self._has_alias(name, self.tree.package_of(near))

    @tracked
    def _has_alias(self, name: str, home: Package) -> bool:
        """Spares parsing the file of every class that an annotation names."""
        return any(
            name in self._aliases_in(path)
            for package in self._searched_for(name, home)
            for path in self.tree.declaring(name, package)
        )


def _shared_folders(one: str, other: str) -> int:
    """Unlike `os.path.commonpath`, this takes paths on two drives."""
    pairs = zip(one.split(os.sep), other.split(os.sep), strict=False)
    return len([*takewhile(lambda pair: pair[0] == pair[1], pairs)])
