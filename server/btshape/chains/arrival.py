"""Compares what comes out of the last hook with the current shape, as reconcile will."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from btshape.chains.joining import Joint
from btshape.chains.stages import Gap, Stage, State
from btshape.evaluator.certainty import is_unavoidable
from btshape.evaluator.interpreter import default_value
from btshape.evaluator.reconcile import when_absent
from btshape.evaluator.run import Raised, Run
from btshape.evaluator.values import (
    NotFollowed,
    Symbol,
    Unknown,
    Value,
    is_optional,
    key_name,
    origins_of,
    symbol,
    type_of,
)
from btshape.shapes import types
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Field, Shape
from btshape.syntax.declarations import Method
from btshape.syntax.nodes import Node, Type, symbol_name, walk


class Fault(NamedTuple):
    code: str
    start: int  # the version whose data goes wrong
    field: str | None
    step: int | None = None
    site: Node | None = None  # in the step's hook
    detail: str = ""
    value: Value = None  # the key or the type at issue


def unset_outcome(shape: Shape, field: Field, lineage: types.Lineage) -> str | None:
    """Answers `fail` or `nil` when data that lacks the field is a fault."""
    outcome = when_absent(shape, field) if field.known else None
    if outcome == "nil" and types.admits(field.meaning, types.NIL, lineage):
        return None
    return outcome if outcome in ("fail", "nil") else None


def _names(hook: Method, key: Value) -> bool:
    return any(symbol_name(node) == str(key) for node in walk(*hook.node.body or ()))


def _leaves_a_trace(state: State, name: str) -> bool:
    """Whether a stored value goes into another key or decides a condition."""
    aspects = (("subject", (aspect, name)) for aspect in ("value", "type"))
    return name in state.carried or any(aspect in state.facts for aspect in aspects)


class Arrival:
    """With a `joint` the stages stop early, and only the keys that it leaves open are judged."""

    def __init__(
        self,
        classes: Classes,
        found: Class,
        shapes: Mapping[int, Shape],
        start: int,
        stages: list[Stage],
        joint: Joint | None,
    ) -> None:
        self.joint = joint
        self.classes, self.found, self.start, self.stages = classes, found, start, stages
        self.shape = classes.shape(found)
        self.recorded = start in shapes
        self.stored = shapes[start].fields if self.recorded else {}
        self.shapes = shapes
        self.later = [(version, shape) for version, shape in shapes.items() if version >= start]
        self.open_fields = [
            field
            for name, field in self.shape.fields.items()
            if not (joint and joint.settles(symbol(name)))
        ]
        self.faults: list[Fault] = []
        self.dropped: list[str] = []
        self.gap: Gap | None = None
        if not self.shape.complete:
            self.gap = Gap("part of the class or an ancestor does not parse or cannot be found")
        paths = [(s, [] if s.discarded else self._inspect(s)) for s in stages[-1].states]
        for state, faults in paths:
            for fault in faults:
                if fault not in self.faults and self._is_certain(fault, state, paths):
                    self.faults.append(fault)

    def _is_certain(
        self, fault: Fault, state: State, paths: list[tuple[State, list[Fault]]]
    ) -> bool:
        if not state.doubtful:
            return True
        others = [facts for stage in self.stages for facts in stage.dead_ends]
        others += [other.facts for other, faults in paths if fault not in faults]
        if is_unavoidable(state.facts, others):
            return True
        self._unchecked("its conditions depend on each other in ways that cannot be followed")
        return False

    def _unchecked(self, reason: str) -> None:
        self.gap = self.gap or Gap(reason)

    def _lineage(self, name: str) -> Sequence[str]:
        return self.classes.lineage(name, self.found.path)

    def _inspect(self, state: State) -> list[Fault]:
        items = state.data.items
        undeclared = [
            Fault("undeclared-key", self.start, key_name(key), step, value=key)
            for key, step in state.writers.items()
            if key in items and self._is_undeclared(key, step)
        ]
        lost = [fault for name in self.stored if (fault := self._loss(state, name))]
        faults = undeclared + lost
        if state.data.rest:
            self._unchecked("some of its keys are not known")
        for field in self.open_fields:
            value = items.get(symbol(field.name))
            if (value is None or is_optional(value)) and not state.data.rest:
                unset = self._unset(field)
                # A likely rename or a misspelt key is why the new field stays unset.
                if unset and (undeclared or lost):
                    self._unchecked(f"`{field.name}` is left unset")
                else:
                    faults += unset
            if value is not None and field.known:
                faults += self._misfit(state, field, value)
        return faults

    def _is_undeclared(self, key: Value, step: int) -> bool:
        if type(key) is Symbol:
            if not self.shape.surely_lacks(str(key)):
                return False
            if not self.recorded and step + 1 not in self.shapes:
                return False
            if any(not s.surely_lacks(str(key)) for v, s in self.later if v > step):
                return False
        hooks = self.found.declaration.hooks
        before = [stage for stage in self.stages if stage.step < step][-1]
        # A hook that maps over all values does not mean each key that it meets.
        if any(key in state.data.items for state in before.states) and not _names(hooks[step], key):
            return False
        if any(key in stage.keys_read for stage in self.stages if stage.step > step):
            return False
        return not any(_names(hook, key) for at, hook in hooks.items() if at > step)

    def _loss(self, state: State, name: str) -> Fault | None:
        key = symbol(name)
        value = state.data.items.get(key)
        untouched = key not in state.writers and value is not None
        goes_on = name in self.shape.fields or (self.joint and key in self.joint.conforming)
        if untouched and goes_on:
            return None
        if name in state.read:
            stays = goes_on and value is not None and name in origins_of(value)
            if not stays and not _leaves_a_trace(state, name):
                self._drop(name)
            return None
        if state.facts.get(("present", ("stored", name))) is False or self.stored[name].dropped:
            return None
        if type(value) is Unknown and value.stored == name and goes_on:
            return None
        self._drop(name)
        if name in state.removed:
            return None
        for (version, before), (next_version, after) in pairwise(self.later):
            if name not in after.fields:
                added = [new for new in after.fields if before.surely_lacks(new)]
                if not added or not after.surely_lacks(name):
                    return None
                hooked = [s for s in self.found.declaration.hooks if version <= s < next_version]
                step = hooked[-1] if hooked else version
                return Fault("field-lost", self.start, name, step, value=tuple(added))
        return Fault("field-lost", self.start, name, state.writers.get(key), value=())

    def _drop(self, name: str) -> None:
        if name not in self.dropped:
            self.dropped.append(name)

    def _unset(self, field: Field) -> list[Fault]:
        if outcome := unset_outcome(self.shape, field, self._lineage):
            return [Fault("field-left-unset", self.start, field.name, detail=outcome)]
        if field.default and not types.literal_type(field.default):
            run = Run(self.classes, self.found.path)
            try:
                default_value(run, self.found, field)
            except (Raised, NotFollowed) as error:
                run.unchecked(str(error))
            if run.gap:
                self._unchecked(f"in the default of `{field.name}`, {run.gap[0]}")
        return []

    def _misfit(self, state: State, field: Field, value: Value) -> list[Fault]:
        name = field.name
        step = state.writers.get(symbol(name))
        if step is None and name in self.stored:
            for version, shape in self.later[1:-1]:
                if name not in shape.fields and shape.surely_lacks(name):
                    return [Fault("reused-field-name", self.start, name, value=version)]
            if self.stored[name].meaning == field.meaning:
                return []
        if types.says_nothing(field.meaning) or field.meaning is None:
            return []
        kind, wanted = type_of(value), field.meaning
        if types.literal_type(field.default) == types.NIL:
            wanted = types.union([wanted, types.NIL])
        is_unknown = type(value) is Unknown
        if kind and types.admits(wanted, kind, self._lineage):
            if not (is_unknown and value.assumed):
                return []
        elif kind and not any(("tested", origin) in state.facts for origin in origins_of(value)):
            if (is_unknown and value.declared) or not self._may_fit(wanted, kind):
                return [Fault("wrong-field-type", self.start, name, step, value=kind)]
        self._unchecked(f"whether `{name}` arrives as `{field.type}` is not known")
        return []

    def _may_fit(self, wanted: Type, kind: Type) -> bool:
        """A computed type is an upper bound, and a class out of sight may have any ancestors."""
        names = (types.class_name(case) for case in (*types.members(kind), *types.members(wanted)))
        if any(name and self._lineage(name)[-1] != "ProtoObject" for name in names):
            return True
        return all(types.overlaps(wanted, case, self._lineage) for case in types.members(kind))
