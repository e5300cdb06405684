"""Follows a class's chain from every recorded version and says what goes wrong."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from btshape.chain.arrival import Arrival, Fault
from btshape.chain.interpreter import hooks_between
from btshape.chain.stages import Gap, NoDictionary, Stage, advance, first_stage
from btshape.chain.values import Symbol, Unknown, Value, spell, type_of
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Shape
from btshape.shapes.types import union
from btshape.syntax.nodes import Type


class Trace(NamedTuple):
    """The fate of data of one version."""

    start: int
    recorded: bool
    stages: list[Stage]  # the stored data, then what each hook makes of it
    faults: list[Fault]
    gap: Gap | None
    dropped: list[str]


class Key(NamedTuple):
    sure: bool
    type: Type | None


def key_name(key: Value) -> str:
    return str(key) if type(key) in (Symbol, str) else spell(key)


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
        recorded = [self._trace(v, shape) for v, shape in self.shapes.items() if v < self.version]
        reached = {stage.step for trace in recorded for stage in trace.stages[1:]}
        # A hook that no recorded data reaches is still checked, on data of which nothing is known.
        unreached = [
            self._trace(step, None)
            for step, _ in hooks_between(self.found, 1, self.version)
            if step not in reached and step not in self.shapes
        ]
        return sorted(recorded + unreached, key=lambda trace: trace.start)

    def _trace(self, start: int, stored: Shape | None) -> Trace:
        fields = tuple(stored.fields.values()) if stored else ()
        stages = [first_stage(self.found.path, start, fields, bool(stored and stored.complete))]
        hooks = dict(hooks_between(self.found, start, self.version))
        steps = sorted({*hooks, *(step for step in self.blocked if start <= step < self.version)})
        for step in steps if stored else steps[:1]:
            if step in self.blocked:
                stages.append(Stage(step, gap=Gap(self.blocked[step], step), lost_track=True))
            else:
                stages.append(advance(self.classes, self.found, stages[-1], step, hooks[step].node))
            if not stages[-1].states:
                break
        faults = [fault for stage in stages for fault in _faults_in(stage, start, bool(stored))]
        gap = next(filter(None, map(_gap_in, stages)), None)
        if stored is None and len(steps) > 1:
            return Trace(start, False, stages, faults, gap, [])
        arrival = Arrival(self.classes, self.found, self.shapes, start, stages)
        faults += arrival.faults
        return Trace(start, bool(stored), stages, faults, gap or arrival.gap, arrival.dropped)

    def keys_before(self, step: int) -> dict[str, Key] | None:
        """The keys that reach a step, over all recorded versions; None if no record does."""
        states, all_followed = [], True
        for trace in self.traces:
            if trace.recorded and trace.start <= step:
                stages = [stage for stage in trace.stages if stage.step < step]
                states += stages[-1].states
                all_followed = all_followed and not any(stage.lost_track for stage in stages)
        if not states:
            return (
                None
                if all_followed and not any(v <= step for v in self.shapes if v < self.version)
                else {}
            )
        keys = {}
        for key in {
            key: None for state in states for key in state.data.items if type(key) is Symbol
        }:
            values = [state.data.items[key] for state in states if key in state.data.items]
            sure = len(values) == len(states) and not any(getattr(v, "optional", 0) for v in values)
            kinds = [None if type(v) is Unknown and v.assumed else type_of(v) for v in values]
            kind = union([each for each in kinds if each]) if all(kinds) else None
            keys[str(key)] = Key(sure and all_followed, kind)
        return keys


def _faults_in(stage: Stage, start: int, recorded: bool) -> Iterator[Fault]:
    step = stage.step
    for node in stage.discarded.values():
        yield Fault("discarded-update", start, None, step, node)
    if not stage.failures:
        return
    inevitable = not stage.states and not stage.lost_track
    raises = [failure for failure in stage.failures if not failure.explained]
    explained = len(raises) < len(stage.failures)
    for failure in raises:
        error = failure.error
        if failure.doubtful and not (inevitable and len(raises) == 1):
            continue
        if isinstance(error, NoDictionary):
            yield Fault("bad-migration-result", start, None, step, failure.site, error.reason)
            explained = True
        elif error.key is not None:
            detail = "may lack" if failure.maybe and not inevitable else "has no"
            yield Fault(
                "missing-key", start, key_name(error.key), step, failure.site, detail, error.key
            )
            explained = True
    if inevitable and not explained and (recorded or len(raises) == 1):
        reason = f"every path raises: {raises[0].error.reason}"
        yield Fault("bad-migration-result", start, None, step, raises[0].site, reason)


def _gap_in(stage: Stage) -> Gap | None:
    if stage.failures and not stage.gap:
        failure = stage.failures[0]
        return Gap(f"for some data {failure.error.reason}", stage.step, failure.site)
    return stage.gap


def keys_with(keys: Mapping[str, Key] | None, shapes: list[Shape]) -> dict[str, Key]:
    """Adds data that is stored in these shapes to the data whose keys are given."""
    kinds = {name: field.meaning for shape in shapes for name, field in shape.fields.items()}

    def is_sure(name: str) -> bool:
        stored = (shape.fields.get(name) for shape in shapes)
        carried = keys is None or (name in keys and keys[name].sure)
        return carried and all(field and not field.may_be_absent for field in stored)

    kinds = {name: key.type for name, key in (keys or {}).items()} | kinds
    return {name: Key(is_sure(name), kind) for name, kind in kinds.items()}
