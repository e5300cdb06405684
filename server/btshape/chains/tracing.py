"""Follows a class's chain from every recorded version and says what goes wrong."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from btshape.chains.arrival import Arrival, Fault
from btshape.chains.failures import faults_in, gap_in
from btshape.chains.joining import Joint, Remainder, join, remainder_of
from btshape.chains.stages import Gap, Stage, advance, first_stage
from btshape.evaluator.interpreter import hooks_between
from btshape.evaluator.values import (
    Symbol,
    Value,
    common_type,
    is_optional,
    sure_type,
    symbol,
)
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Shape
from btshape.syntax.nodes import Type


class Trace(NamedTuple):
    """The fate of data of one version."""

    start: int
    recorded: bool
    followed: list[Stage]  # the stored data, then what each hook up to the joint makes of it
    all_stages: Callable[[], Iterator[Stage]]
    faults: list[Fault]
    gap: Gap | None
    dropped: list[str]
    joint: Joint | None = None

    @property
    def is_faultless(self) -> bool:
        """Every path arrives without a fault, and any gap lies in a hook."""
        has_dead_ends = any(stage.dead_ends for stage in self.followed)
        return not (self.faults or has_dead_ends or (self.gap and self.gap.step is None))

    @property
    def stages(self) -> list[Stage]:
        """Up to the end of the chain, which may take running the hooks after the joint."""
        return [*self.all_stages()]


class Key(NamedTuple):
    sure: bool
    type: Type | None


class Chain:
    """`shapes` are the records of earlier versions; `blocked` says why a step cannot be run."""

    def __init__(
        self,
        classes: Classes,
        found: Class,
        shapes: Mapping[int, Shape],
        blocked: Mapping[int, str],
    ) -> None:
        self.classes, self.found, self.blocked = classes, found, blocked
        self.shape = classes.shape(found)
        self.version = self.shape.version or 1
        self.shapes = dict(sorted(shapes.items())) | {self.version: self.shape}

    @cached_property
    def traces(self) -> list[Trace]:
        recorded: list[Trace] = []
        remainders: dict[int, Remainder] = {}
        for start in [version for version in reversed(self.shapes) if version < self.version]:
            trace = self._trace(start, self.shapes[start], remainders)
            for later in recorded:
                _share_losses(later, trace)
            if trace.is_faultless:
                remainders[start] = remainder_of(
                    trace.followed, trace.joint, trace.dropped, trace.gap
                )
            recorded.append(trace)
        reached = {stage.step for trace in recorded for stage in trace.followed[1:]}
        # A hook that no recorded data reaches is still checked, on data of which nothing is known.
        unreached = [
            self._trace(step, None, {})
            for step, _ in hooks_between(self.found, 1, self.version)
            if step not in reached and step not in self.shapes
        ]
        return sorted(recorded + unreached, key=lambda trace: trace.start)

    @cached_property
    def _steps(self) -> list[int]:
        steps = {*self.found.declaration.hooks, *self.blocked}
        return sorted(step for step in steps if step < self.version)

    def _stages(self, start: int, stored: Shape | None, end: int) -> Iterator[Stage]:
        """The stored data, then what each step below `end` makes of it while any is left."""
        fields = tuple(stored.fields.values()) if stored else ()
        stage = first_stage(start, fields, bool(stored and stored.complete))
        yield stage
        for step in self._steps:
            if start <= step < end and stage.states:
                if step in self.blocked:
                    stage = Stage(step, gap=Gap(self.blocked[step], step), abandoned=[{}])
                else:
                    hook = self.found.declaration.hooks[step].node
                    stage = advance(self.classes, self.found, stage, step, hook)
                yield stage

    def _joint(
        self, start: int, stages: list[Stage], remainders: dict[int, Remainder]
    ) -> Joint | None:
        """With the version whose data goes into the step after these stages."""
        stage = stages[-1]
        following = next((step for step in self._steps if step > stage.step), None)
        if following not in remainders or not stage.states:
            return None
        first = self.shapes[start].fields.keys()
        between = (shape for version, shape in self.shapes.items() if start < version < following)
        stale = {symbol(name) for shape in between for name in first - shape.fields.keys()}
        return join(stages, remainders[following], stale, self._lineage)

    def _lineage(self, name: str) -> Sequence[str]:
        return self.classes.lineage(name, self.found.path)

    def _trace(self, start: int, stored: Shape | None, remainders: dict[int, Remainder]) -> Trace:
        stages, joint = [], None
        all_stages = partial(self._stages, start, stored, self.version if stored else start + 1)
        for stage in all_stages():
            stages.append(stage)
            if joint := self._joint(start, stages, remainders):
                break
        faults = [
            fault
            for index, stage in enumerate(stages)
            if stage.discarded or stage.failures
            for fault in faults_in(stages[: index + 1], start, bool(stored))
        ]
        gap = next(filter(None, map(gap_in, stages)), None)
        if stored is None and start < self._steps[-1]:
            return Trace(start, False, stages, all_stages, faults, gap, [])
        arrival = Arrival(self.classes, self.found, self.shapes, start, stages, joint)
        faults += arrival.faults
        dropped = arrival.dropped
        if joint:
            dropped += [
                name
                for name in joint.remainder.dropped
                if name not in dropped and _passes_on(joint, stages[-1], symbol(name))
            ]
        gap = gap or (joint.remainder.gap if joint else None) or arrival.gap
        return Trace(start, bool(stored), stages, all_stages, faults, gap, dropped, joint)

    def keys_before(self, step: int) -> dict[str, Key] | None:
        """The keys that reach a step, over all recorded versions; None if no record does."""
        states, all_followed = [], True
        for start, shape in self.shapes.items():
            if start <= step and start < self.version:
                stages = [*self._stages(start, shape, step)]
                states += stages[-1].states
                all_followed = all_followed and not any(stage.abandoned for stage in stages)
        if not states:
            return {} if any(v <= step for v in self.shapes if v < self.version) else None
        keys = {}
        for key in dict.fromkeys(key for state in states for key in state.data.items):
            values = [state.data.items[key] for state in states if key in state.data.items]
            sure = all_followed and len(values) == len(states) and not any(map(is_optional, values))
            if type(key) is Symbol:
                keys[str(key)] = Key(sure, common_type([*map(sure_type, values)]))
        return keys


def _passes_on(joint: Joint, stage: Stage, key: Value) -> bool:
    """Whether the data has the key by then, or a remaining hook may bring it in."""
    has_it = any(key in state.data.items for state in stage.states)
    return has_it or key not in joint.remainder.stored


def _share_losses(later: Trace, trace: Trace) -> None:
    """Data that has reached a later version's shape loses what data stored in that shape loses."""
    is_covered = trace.joint and later.start >= trace.joint.remainder.start
    if is_covered or not (later.faults or later.dropped) or not trace.followed[-1].states:
        return
    states = [stage for stage in trace.followed if stage.step < later.start][-1].states
    # What no hook has touched by then is judged by the trace itself.
    touched = {key for state in states for key in state.writers if key in state.data.items}
    touched |= {symbol(name) for state in states for name in state.read}
    lost = {fault.field for fault in trace.faults if fault.code == "field-lost"}
    for fault in later.faults:
        if fault.code == "field-lost" and fault.field not in lost:
            trace.faults.extend([fault] if symbol(fault.field or "") in touched else [])
    for name in later.dropped:
        if symbol(name) in touched and name not in trace.dropped:
            trace.dropped.append(name)


def keys_with(keys: Mapping[str, Key] | None, shapes: list[Shape]) -> dict[str, Key]:
    """Adds data that is stored in these shapes to the data whose keys are given."""
    kinds = {name: field.meaning for shape in shapes for name, field in shape.fields.items()}

    def is_sure(name: str) -> bool:
        stored = (shape.fields.get(name) for shape in shapes)
        carried = keys is None or (name in keys and keys[name].sure)
        return carried and all(field and not field.may_be_absent for field in stored)

    kinds = {name: key.type for name, key in (keys or {}).items()} | kinds
    return {name: Key(is_sure(name), kind) for name, kind in kinds.items()}
