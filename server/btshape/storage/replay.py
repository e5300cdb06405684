"""Rehearses an upgrade on stored terms: envelopes, actor states and bare Values."""

from collections.abc import Callable
from typing import NamedTuple

from btshape.chains.dry_run import Migration, Migrator, Outcome
from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.spelling import key_name
from btshape.evaluator.values import (
    SCALARS,
    Dict,
    Instance,
    SequenceValue,
    Symbol,
    Unknown,
    Value,
    symbol,
)
from btshape.shapes import stdlib
from btshape.shapes.classes import Class, Classes
from btshape.storage.envelopes import (
    MOST_ENVELOPES_DEEP,
    TOO_DEEP,
    Envelope,
    as_envelope,
    is_version,
)
from btshape.storage.field_types import FieldTypes
from btshape.storage.modules import PREFIX, Modules
from btshape.storage.tally import Fate, Place, Tally
from btshape.storage.terms import BadTerm, from_tagged

_STAMP = symbol("__shape_version__")
_MODULE = symbol("__class_mod__")
_INTERNAL = frozenset({_STAMP, _MODULE, symbol("__methods__"), symbol("__registry_pid__")})
_MOST_GROUPS = 5000
_Fields = dict[Value, Value]
OUTCOME_VERBS = {
    Outcome.MIGRATED: "migrates",
    Outcome.FAILED: "fails",
    Outcome.UNKNOWN: "cannot be evaluated",
}
# What a failure means depends on what was stored.
_FATES = {Outcome.MIGRATED: Fate.MIGRATED, Outcome.UNKNOWN: Fate.UNKNOWN}


class TermResult(NamedTuple):
    name: str
    version: int | None  # as stored; a bare Value has none
    outcome: Outcome
    fields: _Fields | None = None  # once migrated
    reason: str = ""


class _Target(NamedTuple):
    """The class that stored instances of some name migrate to."""

    migrator: Migrator
    field_types: FieldTypes


class _NoTarget(NamedTuple):
    """The outcome for all instances of a class that is missing or cannot be read."""

    outcome: Outcome
    reason: str


class Replay:
    """One state of the code.

    `look_up` finds a class by name, or raises Raised if there surely is none and NotFollowed if
    that cannot be told. `explain` words a migration that stopped.
    """

    def __init__(
        self,
        classes: Classes,
        look_up: Callable[[str], Class],
        modules: Modules,
        explain: Callable[[Class, Migration], str | None],
    ) -> None:
        self.classes = classes
        self._look_up = look_up
        self._modules = modules
        self._explain = explain
        self.tally = Tally()
        self._targets: dict[str, _Target | _NoTarget] = {}
        self._names_of_modules: dict[str, str] = {}
        self._place: Place = ("", 0)
        # By identity, the instances that came out of this term's nested envelopes.
        self._unpacked: dict[int, Value] = {}

    def rehearse(self, term: Value, place: Place) -> TermResult:
        """Raises BadTerm for a term that is none of the three forms."""
        self._place = place
        self._unpacked.clear()
        if envelope := as_envelope(term):
            stored = envelope.fields
            result = self._envelope(envelope, depth=0)
        elif type(term) is Instance:
            stored = term.fields.items
            if self._is_actor(term):
                result = self._actor_state(term.class_name, stored)
            else:
                result = self._counted(self._bare_value(term))
        elif type(term) is Dict and (module := _module_of(term)):
            stored = term.items
            result = self._actor_state(self._name_for(module), stored)
        else:
            raise BadTerm(f"term {place[1]} is no envelope, actor state or Value of a project")
        if holders := _instances_and_tuples(stored):
            self._count_nested(holders, result.fields)
        self._require_few_groups()
        self.tally.totals[result.outcome] += 1
        return result

    def class_reported_as(self, name: str) -> Class | None:
        try:
            return self._class(name)
        except (Raised, NotFollowed):
            return None

    def _class(self, name: str) -> Class:
        return self._modules.class_of(name) if name.startswith(PREFIX) else self._look_up(name)

    def _name_for(self, module: str) -> str:
        """The name of the module's class, or the module's own where that would be ambiguous."""
        if module not in self._names_of_modules:
            found = self.class_reported_as(module)
            name = module
            if found and self.class_reported_as(found.name) is found:
                name = found.name
            self._names_of_modules[module] = name
        return self._names_of_modules[module]

    def _require_few_groups(self) -> None:
        if len(self.tally.groups) > _MOST_GROUPS or len(self.tally.inner_envelopes) > _MOST_GROUPS:
            raise BadTerm(f"the data has more than {_MOST_GROUPS:,} pairs of class and version")

    def _target(self, name: str) -> _Target | _NoTarget:
        if name not in self._targets:
            self._require_few_groups()
            self._targets[name] = self._find_target(name)
        return self._targets[name]

    def _find_target(self, name: str) -> _Target | _NoTarget:
        if name in stdlib.SUPERCLASS:
            return _NoTarget(Outcome.UNKNOWN, f"`{name}` belongs to the standard library")
        try:
            found = self._class(name)
        except Raised as error:
            return _NoTarget(Outcome.FAILED, str(error))
        except NotFollowed as error:
            return _NoTarget(Outcome.UNKNOWN, str(error))
        migrator = Migrator(self.classes, found)
        if migrator.obstacle:
            return _NoTarget(Outcome.UNKNOWN, migrator.obstacle)
        return _Target(migrator, FieldTypes(self.classes, found))

    def _counted(self, result: TermResult, if_failed: Fate = Fate.FAILED) -> TermResult:
        fate = _FATES.get(result.outcome, if_failed)
        group = self.tally.groups[result.name, result.version]
        group.fates[fate] += 1
        if result.reason:
            group.reasons[fate].add(result.reason, self._place)
        return result

    def _envelope(self, envelope: Envelope, depth: int) -> TermResult:
        """As on a node, the envelopes that its fields hold directly are unpacked first."""
        name, version, fields = envelope
        if depth >= MOST_ENVELOPES_DEEP:
            return self._counted(TermResult(name, version, Outcome.FAILED, reason=TOO_DEEP))
        stopped: TermResult | None = None
        for key, value in envelope.fields.items():
            if type(value) is not SequenceValue or not (nested := as_envelope(value)):
                continue
            inner = self._nested_envelope(nested, depth + 1)
            if inner.fields is not None:
                instance = from_tagged(inner.name, inner.fields)
                fields = {**fields, key: instance}
                self._unpacked[id(instance)] = instance
            elif not stopped or stopped.outcome is Outcome.UNKNOWN:
                verb = OUTCOME_VERBS[inner.outcome]
                reason = f"the `{inner.name}` v{inner.version} in `{key_name(key)}` {verb}"
                stopped = TermResult(name, version, inner.outcome, reason=reason)
        return self._counted(stopped or self._migrated(name, version, fields))

    def _nested_envelope(self, envelope: Envelope, depth: int) -> TermResult:
        name, version, fields = envelope
        # The shapes of the standard library do not change with the project.
        if name in stdlib.SUPERCLASS:
            return TermResult(name, version, Outcome.MIGRATED, fields)
        result = self._envelope(envelope, depth)
        self.tally.groups[name, version].nested += 1
        return result

    def _is_actor(self, instance: Instance) -> bool:
        """An actor that is written in Erlang has a class tag; a compiled one has none."""
        target = self._target(instance.class_name)
        if isinstance(target, _Target):
            return "Actor" in target.migrator.shape.ancestors
        return not _INTERNAL.isdisjoint(instance.fields.items)

    def _actor_state(self, name: str, state: _Fields) -> TermResult:
        version = state.get(_STAMP, 1)
        if not is_version(version):
            raise BadTerm(f"the `{_STAMP}` of term {self._place[1]} is no version")
        target = self._target(name)
        if isinstance(target, _NoTarget):
            return self._counted(TermResult(name, version, target.outcome, reason=target.reason))
        if "Actor" not in target.migrator.shape.ancestors:
            reason = f"this is an actor's state, and `{name}` is no Actor"
            return self._counted(TermResult(name, version, Outcome.UNKNOWN, reason=reason))
        return self._counted(self._migrated(name, version, _user_fields(state)), Fate.SUSPENDED)

    def _migrated(self, name: str, version: int, fields: _Fields) -> TermResult:
        target = self._target(name)
        if isinstance(target, _NoTarget):
            return TermResult(name, version, target.outcome, reason=target.reason)
        group = self.tally.groups[name, version]
        migration = target.migrator.migrate(version, Dict(fields))
        if not (reconciled := migration.reconciled):
            if migration.missing_key is not None:
                group.missed.add([key_name(migration.missing_key)])
            reason = self._explain(target.migrator.found, migration) or ""
            return TermResult(name, version, migration.outcome, reason=reason)
        if reconciled.dropped:
            group.dropped.add(map(_shown_key, reconciled.dropped))
        if reconciled.defaulted:
            group.defaulted.add(reconciled.defaulted)
        if mistyped := target.field_types.misfits(reconciled.fields.items):
            group.mistyped.add(mistyped)
        return TermResult(name, version, migration.outcome, reconciled.fields.items)

    def _bare_value(self, value: Instance) -> TermResult:
        """No hook and no reconcile ever runs on it, so it must match its class as it is."""
        name = value.class_name
        target = self._target(name)
        if isinstance(target, _NoTarget):
            return TermResult(name, None, target.outcome, reason=target.reason)
        fields = _user_fields(value.fields.items)
        declared = target.migrator.shape.fields
        names = {_shown_key(key) for key in fields}
        extra = sorted(names - declared.keys())
        lacking = [each for each, field in declared.items() if each not in names and not field.late]
        mistyped = target.field_types.misfits(fields)
        if not (lacking or extra or mistyped):
            return TermResult(name, None, Outcome.MIGRATED, fields)
        group = self.tally.groups[name, None]
        group.dropped.add(extra)
        group.missed.add(lacking)
        group.mistyped.add(mistyped)
        return TermResult(name, None, Outcome.FAILED, reason=_mismatch(lacking, extra, mistyped))

    def _count_nested(self, holders: list[Value], migrated: _Fields | None) -> None:
        """Counts the envelopes and bare Values among what a stored term holds."""
        for part in holders:
            if envelope := as_envelope(part):
                self.tally.inner_envelopes.add((envelope.class_name, envelope.version))
        if not migrated:
            return
        # Only what is there after the chain counts, as a hook may have rebuilt it.
        for part in _instances_and_tuples(migrated):
            if type(part) is not Instance or id(part) in self._unpacked:
                continue
            if part.class_name in stdlib.SUPERCLASS:  # its shape is not the project's to change
                continue
            result = self._bare_value(part)
            if result.outcome is not Outcome.MIGRATED:
                self.tally.groups[result.name, None].nested += 1
                self._counted(result, if_failed=Fate.STALE)


def _module_of(state: Dict) -> str | None:
    module = state.items.get(_MODULE)
    return str(module) if type(module) is Symbol and module.startswith(PREFIX) else None


def _user_fields(stored: _Fields) -> _Fields:
    return {key: value for key, value in stored.items() if key not in _INTERNAL}


def _shown_key(key: Value) -> str:
    """A String key is quoted, so that it is not taken for the field of that name."""
    return f'"{key}"' if type(key) is str else key_name(key)


def _mismatch(lacking: list[str], extra: list[str], mistyped: list[str]) -> str:
    phrases = (("lacks", lacking), ("still has", extra), ("has another type in", mistyped))
    found = [f"{verb} `{'`, `'.join(names)}`" for verb, names in phrases if names]
    return f"it {' and '.join(found)}"


def _instances_and_tuples(fields: _Fields) -> list[Value]:
    """At any depth. A value that a hook has put in many places is entered once."""
    found: list[Value] = []
    pending = [*fields.values()]
    seen = set()
    for value in pending:
        if type(value) in SCALARS or id(value) in seen:
            continue
        seen.add(id(value))
        if type(value) is tuple:
            pending += value
        elif type(value) is Dict:
            pending += (*value.items, *value.items.values())
        elif type(value) is Instance:
            found.append(value)
            pending += value.fields.items.values()
        elif type(value) is SequenceValue:
            if value.kind == "Tuple":
                found.append(value)
            pending += value.elements
        elif type(value) is Unknown and type(value.identity.key) is Dict:
            # An instance of the standard library, such as a Result, may hold the project's.
            pending += value.identity.key.items.values()
    return found
