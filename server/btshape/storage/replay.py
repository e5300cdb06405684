"""Rehearses an upgrade on stored terms: envelopes, actor states and bare Values."""

from collections.abc import Callable
from typing import NamedTuple

from btshape.chains.dry_run import Migration, Migrator
from btshape.evaluator.run import Raised
from btshape.evaluator.values import (
    SCALARS,
    Dict,
    Instance,
    NotFollowed,
    Sequence,
    Value,
    elements_of,
    key_name,
    symbol,
)
from btshape.shapes import stdlib
from btshape.shapes.classes import Class, Classes
from btshape.storage.envelopes import MOST_ENVELOPES_DEEP, TOO_DEEP, contents, is_version
from btshape.storage.fitting import Fitting
from btshape.storage.tally import Place, Tally
from btshape.storage.terms import BadTerm, from_tagged

_STAMP = symbol("__shape_version__")
_INTERNAL = frozenset({_STAMP, *map(symbol, ("__class_mod__", "__methods__", "__registry_pid__"))})
_MOST_GROUPS = 5000
_Fields = dict[Value, Value]


class Result(NamedTuple):
    name: str
    version: int | None  # as stored; a bare Value has none
    outcome: str  # migrated, failed or unknown
    fields: _Fields | None = None  # once migrated
    reason: str = ""


class _Target(NamedTuple):
    migrator: Migrator
    fitting: Fitting


class Replay:
    """One state of the code.

    `look_up` finds a class by name, or raises Raised if there surely is none and NotFollowed if
    that cannot be told. `explain` words a migration that stopped.
    """

    def __init__(
        self,
        classes: Classes,
        look_up: Callable[[str], Class],
        explain: Callable[[Class, Migration], str | None],
    ) -> None:
        self.classes, self._look_up, self._explain = classes, look_up, explain
        self.tally = Tally()
        self._targets: dict[str, _Target | tuple[str, str]] = {}
        self._place: Place = ("", 0)
        # By identity, the instances that came out of this term's nested envelopes.
        self._unpacked: dict[int, Value] = {}

    def rehearse(self, term: Value, place: Place) -> Result:
        """Raises BadTerm for a term that is none of the three forms."""
        self._place = place
        self._unpacked.clear()
        if envelope := contents(term):
            stored = envelope[2]
            result = self._envelope(*envelope, depth=0)
        elif type(term) is Instance:
            stored = term.fields.items
            result = self._actor_state(term) if self._is_actor(term) else self._bare_value(term)
        else:
            raise BadTerm(f"term {place[1]} is no envelope, actor state or Value of a project")
        self._survey(stored, result.fields)
        self._require_few_groups()
        self.tally.totals[result.outcome] += 1
        return result

    def _require_few_groups(self) -> None:
        if max(len(self.tally.groups), len(self.tally.inner_envelopes)) > _MOST_GROUPS:
            raise BadTerm(f"the data has more than {_MOST_GROUPS:,} pairs of class and version")

    def _target(self, name: str) -> _Target | tuple[str, str]:
        """The class, or else the outcome and reason for all of its instances."""
        if name not in self._targets:
            self._require_few_groups()
            try:
                if name in stdlib.SUPERCLASS:
                    raise NotFollowed(f"`{name}` belongs to the standard library")
                found = self._look_up(name)
                migrator = Migrator(self.classes, found)
                if migrator.obstacle:
                    raise NotFollowed(migrator.obstacle)
                self._targets[name] = _Target(migrator, Fitting(self.classes, found))
            except (Raised, NotFollowed) as error:
                outcome = "failed" if isinstance(error, Raised) else "unknown"
                self._targets[name] = (outcome, str(error))
        return self._targets[name]

    def _counted(self, result: Result, failure: str = "failed") -> Result:
        group = self.tally.groups[result.name, result.version]
        outcome = failure if result.outcome == "failed" else result.outcome
        group.outcomes[outcome] += 1
        if result.reason:
            group.reasons[outcome].add(result.reason, self._place)
        return result

    def _envelope(self, name: str, version: int, fields: _Fields, depth: int) -> Result:
        if depth >= MOST_ENVELOPES_DEEP:
            return self._counted(Result(name, version, "failed", None, TOO_DEEP))
        stopped: Result | None = None
        for key, value in fields.items():
            if type(value) in SCALARS or not (nested := contents(value)):
                continue
            # The shapes of the standard library do not change with the project.
            inner_fields: _Fields | None = nested[2]
            if nested[0] not in stdlib.SUPERCLASS:
                inner = self._envelope(*nested, depth=depth + 1)
                self.tally.groups[inner.name, inner.version].nested += 1
                inner_fields = inner.fields
            if inner_fields is not None:
                instance = from_tagged(nested[0], inner_fields)
                fields = {**fields, key: instance}
                self._unpacked[id(instance)] = instance
            elif not stopped or stopped.outcome == "unknown":
                verb = "fails" if inner.outcome == "failed" else "cannot be evaluated"
                reason = f"the `{inner.name}` v{inner.version} in `{key_name(key)}` {verb}"
                stopped = Result(name, version, inner.outcome, None, reason)
        return self._counted(stopped or self._migrated(name, version, fields))

    def _is_actor(self, instance: Instance) -> bool:
        target = self._target(instance.class_name)
        if isinstance(target, _Target):
            return "Actor" in target.migrator.shape.ancestors
        return not _INTERNAL.isdisjoint(instance.fields.items)

    def _actor_state(self, state: Instance) -> Result:
        version = state.fields.items.get(_STAMP, 1)
        if not is_version(version):
            raise BadTerm(f"the `{_STAMP}` of term {self._place[1]} is no version")
        result = self._migrated(state.class_name, version, _user_fields(state))
        has_class = isinstance(self._target(state.class_name), _Target)
        return self._counted(result, "suspended" if has_class else "failed")

    def _migrated(self, name: str, version: int, fields: _Fields) -> Result:
        target = self._target(name)
        if not isinstance(target, _Target):
            return Result(name, version, target[0], None, target[1])
        group = self.tally.groups[name, version]
        migration = target.migrator.migrate(version, Dict(fields))
        if not (reconciled := migration.reconciled):
            if migration.missing_key is not None:
                group.missed.add([key_name(migration.missing_key)])
            reason = self._explain(target.migrator.found, migration) or ""
            return Result(name, version, migration.outcome, None, reason)
        if reconciled.dropped:
            group.dropped.add(map(_shown_key, reconciled.dropped))
        if reconciled.defaulted:
            group.defaulted.add(reconciled.defaulted)
        if mistyped := target.fitting.misfits(reconciled.fields.items):
            group.mistyped.add(mistyped)
        return Result(name, version, "migrated", reconciled.fields.items)

    def _bare_value(self, value: Instance, is_nested: bool = False) -> Result:
        """No hook and no reconcile ever runs on it, so it must match its class as it is."""
        name, fields = value.class_name, _user_fields(value)
        target = self._target(name)
        if isinstance(target, _Target):
            declared = target.migrator.shape.fields
            names = {_shown_key(key) for key in fields}
            extra = sorted(names - declared.keys())
            lacking = [n for n, field in declared.items() if n not in names and not field.late]
            mistyped = target.fitting.misfits(fields)
            reason = _mismatch(lacking, extra, mistyped)
            result = Result(name, None, "migrated", fields)
            if reason:
                result = Result(name, None, "failed", None, reason)
                group = self.tally.groups[name, None]
                group.dropped.add(extra)
                group.missed.add(lacking)
                group.mistyped.add(mistyped)
        else:
            result = Result(name, None, target[0], None, target[1])
        if not is_nested:
            return self._counted(result)
        if result.outcome != "migrated":
            self.tally.groups[name, None].nested += 1
            self._counted(result, "stale")
        return result

    def _survey(self, stored: _Fields, migrated: _Fields | None) -> None:
        """Looks inside a term, at any depth, for envelopes and bare Values."""
        holders = _instances_and_tuples(stored)
        for part in holders:
            if envelope := contents(part):
                self.tally.inner_envelopes.add(envelope[:2])
        # Only what is there after the chain counts, as a hook may have rebuilt it.
        for part in _instances_and_tuples(migrated) if holders and migrated else ():
            if type(part) is Instance and id(part) not in self._unpacked:
                self._bare_value(part, is_nested=True)


def _user_fields(instance: Instance) -> _Fields:
    return {key: value for key, value in instance.fields.items.items() if key not in _INTERNAL}


def _shown_key(key: Value) -> str:
    """A String key is quoted, so that it is not taken for the field of that name."""
    return f'"{key}"' if type(key) is str else key_name(key)


def _mismatch(lacking: list[str], extra: list[str], mistyped: list[str]) -> str:
    phrases = (("lacks", lacking), ("still has", extra), ("has another type in", mistyped))
    found = [f"{verb} `{'`, `'.join(names)}`" for verb, names in phrases if names]
    return f"it {' and '.join(found)}" if found else ""


def _instances_and_tuples(fields: _Fields) -> list[Value]:
    """At any depth. A value that a hook has put in many places is entered once."""
    found, pending, seen = [], [*fields.values()], set()
    for value in pending:
        kind = type(value)
        if kind in SCALARS or id(value) in seen:
            continue
        seen.add(id(value))
        if kind is Instance or (kind is Sequence and value.kind == "Tuple"):
            found.append(value)
        if kind is Instance:
            pending += value.fields.items.values()
        elif kind is Dict:
            pending += (*value.items, *value.items.values())
        else:
            pending += elements_of(value) or ()
    return found
