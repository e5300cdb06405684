"""Values that are stored with no version: they meet no hook, only their class's upgrader."""

from collections.abc import Collection
from typing import NamedTuple

from btshape.chains.dry_run import Outcome
from btshape.evaluator.origins import IdentityKind
from btshape.evaluator.values import (
    NIL,
    Dict,
    Instance,
    Unknown,
    Value,
    is_project_instance,
    symbol,
)
from btshape.shapes import stdlib, types
from btshape.shapes.model import Field
from btshape.storage.actor_states import user_fields
from btshape.storage.envelopes import as_envelope
from btshape.storage.rebuilding import NotRebuilt, Rebuilt
from btshape.storage.results import Result, shown_key
from btshape.storage.tally import Fate, Tally
from btshape.storage.targets import NoTarget, Target, Targets
from btshape.storage.walking import Fields, inside, replaced_in
from btshape.syntax.nodes import Type

_COLLECTIONS = frozenset({"List", "Array", "Set", "Dictionary", "Result"})
_LEAVES = frozenset(
    "Binary Boolean DateTime Duration False Float Integer Nil Number Regex String Symbol True "
    "Uuid".split()
)


class _Mismatch(NamedTuple):
    lacking: list[str]
    extra: list[str]
    mistyped: list[str]

    def __str__(self) -> str:
        phrases = zip(("lacks", "still has", "has another type in"), self, strict=True)
        return " and ".join(f"{verb} `{'`, `'.join(names)}`" for verb, names in phrases if names)


class BareValues:
    def __init__(self, targets: Targets, tally: Tally) -> None:
        self._targets = targets
        self._tally = tally

    def read_value(self, value: Instance) -> Result:
        """One that nothing but plain terms hold."""
        if self._has_upgrader(value):
            return self._tally.count(self._rebuilt(value.class_name, value))
        return self._tally.count(self._with_contents(self._as_it_is(value)))

    def read_dictionary(self, name: str, dictionary: Dict) -> Result:
        self._tally.groups[name, None].dictionaries += 1
        return self._tally.count(self._rebuilt(name, dictionary))

    def count_if_stale(self, value: Instance) -> Result | None:
        """For one inside another instance, which nothing is going to rebuild. None if it fits."""
        result = self._as_it_is(value)
        if result.outcome is Outcome.MIGRATED:
            return None
        self._count_nested(result)
        return result

    def _count_nested(self, result: Result) -> None:
        self._tally.groups[result.name, None].nested += 1
        self._tally.count(result, if_failed=Fate.STALE)

    def _has_upgrader(self, value: Value) -> bool:
        if not is_project_instance(value):
            return False
        target = self._targets.named(value.class_name)
        return isinstance(target, Target) and target.rebuilder.has_upgrader

    def _with_contents(self, holder: Result) -> Result:
        """For a holder with no upgrader. The outermost Values in it that have one go through it."""
        if not holder.fields:
            return holder
        upgraded: dict[int, Value] = {}
        parts = inside(
            holder.fields.values(), lambda it: _is_envelope(it) or self._has_upgrader(it)
        )
        for part in parts:
            if _is_envelope(part):
                for value in filter(is_project_instance, inside([part])):
                    self.count_if_stale(value)
            elif is_project_instance(part) and self._has_upgrader(part):
                result = self._rebuilt(part.class_name, part)
                self._count_nested(result)
                if result.fields is not None:
                    upgraded[id(part)] = Instance(result.name, Dict(result.fields))
            elif is_project_instance(part):
                self.count_if_stale(part)
        return holder._replace(fields=replaced_in(holder.fields, upgraded)) if upgraded else holder

    def _as_it_is(self, value: Instance) -> Result:
        name = value.class_name
        target = self._targets.named(name)
        if isinstance(target, NoTarget):
            return Result(name, None, target.outcome, reason=target.reason)
        fields = user_fields(value.fields.items)
        if mismatch := _mismatch(target, fields):
            return self._mismatched(name, mismatch, f"it {mismatch}")
        return Result(name, None, Outcome.MIGRATED, fields)

    def _mismatched(self, name: str, mismatch: _Mismatch, reason: str) -> Result:
        group = self._tally.groups[name, None]
        group.dropped.add(mismatch.extra)
        group.missed.add(mismatch.lacking)
        group.mistyped.add(mismatch.mistyped)
        return Result(name, None, Outcome.FAILED, reason=reason)

    def _rebuilt(self, name: str, stored: Instance | Dict) -> Result:
        target = self._targets.named(name)
        if isinstance(target, NoTarget):
            return Result(name, None, target.outcome, reason=target.reason)
        rebuilder = target.rebuilder
        group = self._tally.groups[name, None]
        if rebuilder.has_upgrader:
            group.through_upgrader += 1
        rebuilt = rebuilder.rebuild(stored)
        if isinstance(rebuilt, NotRebuilt):
            return Result(name, None, rebuilt.outcome, reason=rebuilt.reason)
        fields = rebuilt.instance.fields.items
        judged: list[Value] = (
            inside([rebuilt.instance]) if rebuilder.has_upgrader else [rebuilt.instance]
        )
        if fault := self._first_fault(name, rebuilt, judged, f"after `{rebuilder.selector}`"):
            return fault
        given = stored.fields.items if isinstance(stored, Instance) else stored.items
        built = rebuilt.instance.class_name
        filled = (field for holder, field in rebuilt.fields_not_given if holder == built)
        group.defaulted.add(sorted(field for field in filled if symbol(field) not in given))
        result = Result(name, None, Outcome.MIGRATED, fields)
        return result if rebuilder.has_upgrader else self._with_contents(result)

    def _first_fault(
        self, name: str, rebuilt: Rebuilt, parts: list[Value], when: str
    ) -> Result | None:
        """Among the parts of a rebuilt instance. A failure goes before a doubt."""
        doubt = None
        for part in parts:
            if type(part) is Unknown and _may_hide_values(part):
                doubt = doubt or f"{when}, part of it is not known"
            if not is_project_instance(part):
                continue
            target = self._targets.named(part.class_name)
            if isinstance(target, NoTarget):
                if target.outcome is Outcome.FAILED:
                    return Result(name, None, Outcome.FAILED, reason=f"{when}, {target.reason}")
                doubt = doubt or f"{when}, {target.reason}"
            elif mismatch := _mismatch(target, part.fields.items, rebuilt.fields_not_given):
                if part is rebuilt.instance:
                    return self._mismatched(name, mismatch, f"{when}, it {mismatch}")
                reason = f"{when}, a `{part.class_name}` in it {mismatch}"
                return Result(name, None, Outcome.FAILED, reason=reason)
        return Result(name, None, Outcome.UNKNOWN, reason=doubt) if doubt else None


def _is_envelope(value: Value) -> bool:
    return as_envelope(value) is not None


def _mismatch(
    target: Target, fields: Fields, not_given: Collection[tuple[str, str]] = ()
) -> _Mismatch | None:
    """The nil that `new:` puts in a field that it is `not_given` does not make up for it."""
    shape = target.migrator.shape
    names = {shown_key(key) for key in fields}
    extra = sorted(names - shape.fields.keys())
    lacking = [
        name
        for name, field in shape.fields.items()
        if (name not in names and not field.late)
        or ((shape.name, name) in not_given and _is_unset(field, fields))
    ]
    mistyped = target.field_types.misfits(fields)
    return _Mismatch(lacking, extra, mistyped) if lacking or extra or mistyped else None


def _is_unset(field: Field, fields: Fields) -> bool:
    if field.default is not None or fields.get(symbol(field.name)) is not NIL:
        return False
    return not types.admits(field.meaning, types.NIL, stdlib.lineage)


def _may_hide_values(value: Unknown) -> bool:
    return value.identity.kind is not IdentityKind.UNDECODED and not _is_plain(value.type)


def _is_plain(kind: Type | None) -> bool:
    """Whether none of the project's Values can be of this type, or inside what is."""
    if kind is None:
        return False
    if kind.kind == "union" or (kind.name in _COLLECTIONS and kind.arguments):
        return all(map(_is_plain, kind.arguments))
    return kind.kind in ("symbol", "class") or kind.name in _LEAVES
