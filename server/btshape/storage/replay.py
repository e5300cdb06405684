"""Rehearses an upgrade on stored terms: envelopes, actor states, Values and what holds them."""

from collections.abc import Callable

from btshape.chains.dry_run import Migration, Outcome
from btshape.evaluator.spelling import key_name
from btshape.evaluator.values import (
    SCALARS,
    Dict,
    Instance,
    SequenceValue,
    Value,
    is_project_instance,
)
from btshape.shapes import stdlib
from btshape.shapes.classes import Class
from btshape.storage.actor_states import INTERNAL_KEYS, STAMP, module_of, user_fields
from btshape.storage.bare_values import BareValues
from btshape.storage.census import Census
from btshape.storage.envelopes import (
    MOST_ENVELOPES_DEEP,
    TOO_DEEP,
    Envelope,
    as_envelope,
    is_version,
)
from btshape.storage.layouts import Layout, are_plain, has_plain_keys, layout_of
from btshape.storage.results import OUTCOME_VERBS, Result, shown_key, worst
from btshape.storage.tally import Fate, Place, Tally
from btshape.storage.targets import MOST_GROUPS, TOO_MANY_GROUPS, NoTarget, Target, Targets
from btshape.storage.terms import BadTerm, from_tagged, has_envelope_tag
from btshape.storage.walking import Fields, inside

_MOST_LAYOUTS = 2000


class Replay:
    """One state of the code.

    `explain` words a migration that stopped. Plain Dictionaries are read as the class `read_as`.
    """

    def __init__(
        self,
        targets: Targets,
        explain: Callable[[Class, Migration], str | None],
        read_as: str | None = None,
        census: Census | None = None,
    ) -> None:
        self._targets = targets
        self._explain = explain
        self._read_as = read_as
        self._census = census
        self.tally = Tally()
        self._bare_values = BareValues(targets, self.tally)
        self._terms_begun = 0
        # By identity, the instances that came out of this term's nested envelopes.
        self._unpacked: dict[int, Value] = {}
        self._plain_chains: dict[tuple[str, int], bool] = {}  # by class and version
        self._migrated_layouts: dict[tuple[type, str, int, Layout], Result] = {}

    def count(self, term: Value, place: Place) -> None:
        """Tallies what `rehearse` would, but runs plain hooks only once for each layout."""
        stored = self._versioned(term)
        layout = layout_of(stored.fields) if stored and self._has_plain_chain(stored) else None
        if stored is None or layout is None:
            self.rehearse(term, place)
            return
        key = (type(term), stored.class_name, stored.version, layout)
        if alike := self._migrated_layouts.get(key):
            self._terms_begun += 1
            self._count_fields(alike.name, stored.fields)
            self.tally.count(alike)
            self.tally.totals[alike.outcome] += 1
            return
        (result,) = self.rehearse(term, place)
        # The reason for any other result may quote a value, so those are run every time.
        is_typical = (
            result.fields is not None and not result.stale and has_plain_keys(stored.fields)
        )
        if is_typical and len(self._migrated_layouts) < _MOST_LAYOUTS:
            self._migrated_layouts[key] = result._replace(fields=None)

    def _versioned(self, term: Value) -> Envelope | None:
        """An envelope, or an actor's state as if it were in one."""
        if type(term) is not Dict:
            return as_envelope(term)
        module = module_of(term)
        version = term.items.get(STAMP, 1)
        if module and is_version(version):
            return Envelope(self._targets.name_for(module), version, term.items)
        return None

    def _has_plain_chain(self, stored: Envelope) -> bool:
        key = (stored.class_name, stored.version)
        if key not in self._plain_chains:
            target = self._targets.named(stored.class_name)
            self._plain_chains[key] = isinstance(target, Target) and are_plain(
                target.hooks_from(stored.version)
            )
        return self._plain_chains[key]

    def rehearse(self, term: Value, place: Place) -> list[Result]:
        """A result for the term, or for each outermost instance in it. Raises BadTerm."""
        tally = self.tally
        tally.place = place
        self._terms_begun += 1
        self._unpacked.clear()
        if result := self._instance(term):
            results = [result]
            tally.totals[result.outcome] += 1
        else:
            results = self._instances_in(term)
        if len(tally.groups) > MOST_GROUPS or len(tally.inner_envelopes) > MOST_GROUPS:
            raise BadTerm(TOO_MANY_GROUPS)
        return results

    def _instances_in(self, term: Value) -> list[Result]:
        parts = inside([term], stop_at=self._is_instance)
        results = [result for part in parts if (result := self._instance(part))]
        for result in results:
            self.tally.groups[result.name, result.version].nested += 1
        if results:
            self.tally.totals[worst({result.outcome for result in results})] += 1
        else:
            self.tally.plain += 1
        return results

    def _is_instance(self, value: Value) -> bool:
        if type(value) is Dict:
            return self._read_as is not None or module_of(value) is not None
        return type(value) is Instance or has_envelope_tag(value)

    def _instance(self, stored: Value) -> Result | None:
        """None for a term that is no instance, though it may hold some."""
        if envelope := as_envelope(stored):
            return self._after_hooks(self._envelope(envelope, depth=0), envelope.fields)
        if has_envelope_tag(stored):
            raise BadTerm(f"a `beamtalk_shape` in term {self.tally.place[1]} is no envelope")
        if type(stored) is Instance:
            fields = stored.fields.items
            if self._is_actor(stored):
                return self._after_hooks(self._actor_state(stored.class_name, fields), fields)
            self._note_stored(stored.class_name, fields)
            return self._bare_values.read_value(stored)
        if type(stored) is not Dict:
            return None
        if module := module_of(stored):
            result = self._actor_state(self._targets.name_for(module), stored.items)
            return self._after_hooks(result, stored.items)
        if self._read_as is None:
            return None
        self._note_stored(self._read_as, stored.items)
        return self._bare_values.read_dictionary(self._read_as, stored)

    def _after_hooks(self, result: Result, stored: Fields) -> Result:
        """Counts the Values that the chain has left in an old shape."""
        holds_instances = self._note_stored(result.name, stored)
        if not result.fields or not (holds_instances or _has_new_parts(result.fields, stored)):
            return result
        held = filter(is_project_instance, inside(result.fields.values()))
        bare = (value for value in held if id(value) not in self._unpacked)
        stale = [*filter(None, map(self._bare_values.count_if_stale, bare))]
        return result._replace(stale=stale) if stale else result

    def _note_stored(self, name: str, stored: Fields) -> bool:
        """Counts the versions and fields in an instance. False if it surely holds no other."""
        self._count_fields(name, stored)
        parts = inside(stored.values())
        for part in parts:
            if envelope := as_envelope(part):
                self.tally.inner_envelopes.add((envelope.class_name, envelope.version))
                self._count_fields(envelope.class_name, envelope.fields)
            elif type(part) is Instance:
                self._count_fields(part.class_name, part.fields.items)
        return bool(parts)

    def _count_fields(self, name: str, stored: Fields) -> None:
        if self._census:
            self._census.count(name, stored, self._terms_begun)

    def _envelope(self, envelope: Envelope, depth: int) -> Result:
        """As on a node, the envelopes that its fields hold directly are unpacked first."""
        name, version, fields = envelope
        if depth >= MOST_ENVELOPES_DEEP:
            return self.tally.count(Result(name, version, Outcome.FAILED, reason=TOO_DEEP))
        stopped: Result | None = None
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
                stopped = Result(name, version, inner.outcome, reason=reason)
        return self.tally.count(stopped or self._migrated(name, version, fields))

    def _nested_envelope(self, envelope: Envelope, depth: int) -> Result:
        name, version, fields = envelope
        # The shapes of the standard library do not change with the project.
        if name in stdlib.SUPERCLASS:
            return Result(name, version, Outcome.MIGRATED, fields)
        result = self._envelope(envelope, depth)
        self.tally.groups[name, version].nested += 1
        return result

    def _is_actor(self, instance: Instance) -> bool:
        """An actor that is written in Erlang has a class tag; a compiled one has none."""
        target = self._targets.named(instance.class_name)
        if isinstance(target, Target):
            return "Actor" in target.migrator.shape.ancestors
        return not INTERNAL_KEYS.isdisjoint(instance.fields.items)

    def _actor_state(self, name: str, state: Fields) -> Result:
        version = state.get(STAMP, 1)
        if not is_version(version):
            raise BadTerm(f"the `{STAMP}` of term {self.tally.place[1]} is no version")
        target = self._targets.named(name)
        if isinstance(target, NoTarget):
            return self.tally.count(Result(name, version, target.outcome, reason=target.reason))
        if "Actor" not in target.migrator.shape.ancestors:
            reason = f"this is an actor's state, and `{name}` is no Actor"
            return self.tally.count(Result(name, version, Outcome.UNKNOWN, reason=reason))
        return self.tally.count(self._migrated(name, version, user_fields(state)), Fate.SUSPENDED)

    def _migrated(self, name: str, version: int, fields: Fields) -> Result:
        target = self._targets.named(name)
        if isinstance(target, NoTarget):
            return Result(name, version, target.outcome, reason=target.reason)
        migration = target.migrator.migrate(version, Dict(fields))
        if not (reconciled := migration.reconciled):
            if migration.missing_key is not None:
                self.tally.groups[name, version].missed.add([key_name(migration.missing_key)])
            reason = self._explain(target.migrator.found, migration) or ""
            return Result(name, version, migration.outcome, reason=reason)
        migrated = reconciled.fields.items
        dropped = [*map(shown_key, reconciled.dropped)]
        mistyped = target.field_types.misfits(migrated)
        return Result(
            name, version, migration.outcome, migrated, "", dropped, reconciled.defaulted, mistyped
        )


def _has_new_parts(migrated: Fields, stored: Fields) -> bool:
    """Whether the chain has made anything that may be or hold a Value."""
    for key, value in migrated.items():
        if type(value) not in SCALARS and value is not stored.get(key):
            return True
    return False
