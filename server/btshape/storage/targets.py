"""The classes that stored names stand for, in one state of the code."""

from collections.abc import Callable
from typing import NamedTuple

from btshape.chains.dry_run import Migrator, Outcome, known_value
from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.interpreter import hooks_between
from btshape.evaluator.values import Value
from btshape.shapes import stdlib
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Field
from btshape.storage.field_types import FieldTypes
from btshape.storage.modules import PREFIX, Modules
from btshape.storage.rebuilding import Rebuilder
from btshape.storage.terms import BadTerm
from btshape.syntax.nodes import MethodNode, ParseError

MOST_GROUPS = 5000
TOO_MANY_GROUPS = f"the data has more than {MOST_GROUPS:,} pairs of class and version"


class Target(NamedTuple):
    """The class that stored instances of some name migrate to."""

    migrator: Migrator
    field_types: FieldTypes
    rebuilder: Rebuilder

    def hooks_from(self, version: int) -> list[MethodNode]:
        migrator = self.migrator
        steps = hooks_between(migrator.found, version, migrator.shape.version or 1)
        return [hook for _, hook in steps]

    def known_default(self, field: Field) -> Value | None:
        """Of a field that the class has, or once had."""
        migrator = self.migrator
        try:
            return known_value(migrator.classes, migrator.found.path, field.default or "nil")
        except (ParseError, Raised, NotFollowed):
            return None


class NoTarget(NamedTuple):
    """The outcome for all instances of a class that is missing or cannot be read."""

    outcome: Outcome
    reason: str


class Targets:
    """`look_up` finds a class by name.

    It raises Raised if there surely is none, and NotFollowed if that cannot be told.
    """

    def __init__(self, classes: Classes, look_up: Callable[[str], Class], modules: Modules) -> None:
        self._classes = classes
        self._look_up = look_up
        self._modules = modules
        self._targets: dict[str, Target | NoTarget] = {}
        self._names_of_modules: dict[str, str] = {}

    def named(self, name: str) -> Target | NoTarget:
        if name not in self._targets:
            if len(self._targets) > MOST_GROUPS:
                raise BadTerm(TOO_MANY_GROUPS)
            self._targets[name] = self._find(name)
        return self._targets[name]

    def class_reported_as(self, name: str) -> Class | None:
        try:
            return self._class(name)
        except (Raised, NotFollowed):
            return None

    def name_for(self, module: str) -> str:
        """The name of the module's class, or the module's own where that would be ambiguous."""
        if module not in self._names_of_modules:
            found = self.class_reported_as(module)
            name = module
            if found and self.class_reported_as(found.name) is found:
                name = found.name
            self._names_of_modules[module] = name
        return self._names_of_modules[module]

    def _class(self, name: str) -> Class:
        return self._modules.class_of(name) if name.startswith(PREFIX) else self._look_up(name)

    def _find(self, name: str) -> Target | NoTarget:
        if name in stdlib.SUPERCLASS:
            return NoTarget(Outcome.UNKNOWN, f"`{name}` belongs to the standard library")
        try:
            found = self._class(name)
        except Raised as error:
            return NoTarget(Outcome.FAILED, str(error))
        except NotFollowed as error:
            return NoTarget(Outcome.UNKNOWN, str(error))
        migrator = Migrator(self._classes, found)
        if migrator.obstacle:
            return NoTarget(Outcome.UNKNOWN, migrator.obstacle)
        return Target(migrator, FieldTypes(self._classes, found), Rebuilder(self._classes, found))
