"""Follows a class's chain from every recorded version and says what goes wrong."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from btshape.chains.failures import faults_in_last_step, gap_in
from btshape.chains.faults import (
    BadResult,
    DiscardedUpdate,
    Fault,
    FieldLost,
    MigrationRaises,
    MissingKey,
)
from btshape.chains.keys import Key
from btshape.chains.reconcile_check import ReconcileCheck, Shapes
from btshape.chains.renames import carried_over
from btshape.chains.shortcuts import CheckedTail, Shortcut, checked_tail, shortcut_to
from btshape.chains.starts import ChainRecords, Start
from btshape.chains.states import State
from btshape.chains.steps import Gap, StepResult, blocked_step, run_step, stored_data
from btshape.chains.trials import Trial
from btshape.evaluator.interpreter import hooks_between
from btshape.evaluator.values import Symbol, Value, common_type, is_optional, sure_type, symbol
from btshape.shapes.classes import Class, Classes
from btshape.shapes.difference import Difference
from btshape.shapes.model import Field, Shape
from btshape.tracking.answers import never_same, tracked, tracked_by


class Trace(NamedTuple):
    """The fate of data of one version."""

    start: int
    stored: Shape | None  # None if there is no record of that version
    followed: list[StepResult]  # the stored data, then each step's result up to the shortcut
    shortcut: Shortcut | None
    # Up to the end of the chain, which takes running the hooks that the shortcut spared.
    all_results: Callable[[], Iterator[StepResult]]
    faults: list[Fault]
    gap: Gap | None
    dropped: list[str]
    has_gap_in_reconcile: bool  # other than the type of what a hook has written

    @property
    def is_faultless(self) -> bool:
        """Every path arrives without a fault, and any gap lies in a hook."""
        has_dead_ends = any(result.dead_ends for result in self.followed)
        has_gap_after_hooks = self.gap is not None and self.gap.step is None
        return not (self.faults or has_dead_ends or has_gap_after_hooks)

    @property
    def final_states(self) -> tuple[State, ...]:
        """The data after the last hook."""
        *_, last = self.all_results()
        return last.states


# These two are keyed by the class, not the chain, so that an edit of one hook runs no step before
# it again.
@tracked
def _stored_data(found: Class, start: int, fields: tuple[Field, ...], complete: bool) -> StepResult:
    return stored_data(start, fields, complete)


@tracked
def _after_step(classes: Classes, found: Class, before: StepResult, step: int) -> StepResult:
    hook = found.hook(step)
    assert hook
    return run_step(classes, found, before, step, hook)


@dataclass
class _Learnt:
    """What the traces of later versions spare those of earlier ones."""

    tails: dict[int, CheckedTail] = field(default_factory=dict)
    out_of_reach: list[Gap] = field(default_factory=list)


class Chain:
    """`blocked` says why a step cannot be run."""

    def __init__(
        self, classes: Classes, found: Class, records: ChainRecords, blocked: Mapping[int, str]
    ) -> None:
        self.graph = classes.graph
        self.classes = classes
        self.found = found
        self.records = records
        self.blocked = blocked
        self.shape = classes.shape(found)
        self.version = self.shape.version or 1
        self.shapes = dict(sorted(records.main.items())) | {self.version: self.shape}
        steps = {*found.hook_steps, *blocked}
        self._steps = sorted(step for step in steps if step < self.version)

    @property
    @tracked_by(never_same)
    def traces(self) -> list[Trace]:
        recorded: list[Trace] = []
        learnt = _Learnt()
        for start in [version for version in reversed(self.shapes) if version < self.version]:
            trace = self._trace(start, self.shapes[start], learnt)
            for later in recorded:
                _share_losses(later, trace)
            if trace.is_faultless:
                learnt.tails[start] = checked_tail(
                    trace.followed, trace.shortcut, trace.dropped, trace.gap
                )
            recorded.append(trace)
        recorded += [self._further_trace(start, recorded, learnt) for start in self.records.further]
        reached = {result.step for trace in recorded for result in trace.followed[1:]}
        # A hook that no recorded data reaches is still checked, on data of which nothing is known.
        unreached = [
            self._trace(step, None, _Learnt())
            for step, _ in hooks_between(self.found, 1, self.version)
            if step not in reached and step not in self.shapes
        ]
        return sorted(recorded + unreached, key=lambda trace: trace.start)

    def _further_trace(self, start: Start, main: list[Trace], learnt: _Learnt) -> Trace:
        version = start.stored.version or 1
        if start.arrives_at:
            return self._trace(version, start.stored, _Learnt(), start.arrives_at)
        trace = self._trace(version, start.stored, learnt)
        for later in main:
            if later.start > version:
                _share_losses(later, trace)
        return trace

    def _results(self, start: int, stored: Shape | None, end: int) -> Iterator[StepResult]:
        """The stored data, then what each step below `end` makes of it while any is left."""
        fields = tuple(stored.fields.values()) if stored else ()
        result = _stored_data(self.found, start, fields, bool(stored and stored.complete))
        yield result
        for step in self._steps:
            if not start <= step < end or not result.states:
                continue
            if step in self.blocked:
                result = blocked_step(step, self.blocked[step])
            else:
                result = _after_step(self.classes, self.found, result, step)
            yield result

    def _shortcut(
        self, start: int, stored: Shape, results: list[StepResult], tails: dict[int, CheckedTail]
    ) -> Shortcut | None:
        """To the version whose data goes into the step after these results."""
        last = results[-1]
        following = next((step for step in self._steps if step > last.step), None)
        if following not in tails or not last.states:
            return None
        retired: set[Value] = set()
        for version, shape in self.shapes.items():
            if start < version < following:
                retired.update(map(symbol, stored.fields.keys() - shape.fields.keys()))
        return shortcut_to(tails[following], results, retired, self._lineage)

    def _lineage(self, name: str) -> Sequence[str]:
        return self.classes.lineage(name, self.found.path)

    def _trace(
        self,
        start: int,
        stored: Shape | None,
        learnt: _Learnt,
        arrives_at: Shape | None = None,
    ) -> Trace:
        # Data of which nothing is known goes through one hook only.
        end = self.version if stored else start + 1
        all_results = partial(self._results, start, stored, end)
        followed: list[StepResult] = []
        faults: list[Fault] = []
        shortcut = None
        for result in all_results():
            followed.append(result)
            if result.discarded_updates or result.failures:
                faults += faults_in_last_step(followed, start, stored)
            if stored and (shortcut := self._shortcut(start, stored, followed, learnt.tails)):
                break
        gap = next(filter(None, map(gap_in, followed)), None)
        has_own_gap = gap is not None
        in_reconcile = False
        dropped: list[str] = []
        reaches_reconcile = stored is not None or start >= self._steps[-1]
        if reaches_reconcile:
            shapes = self.shapes | {self.version: arrives_at or self.shape}
            check = ReconcileCheck(
                self.classes,
                self.found,
                Shapes(shapes, self.records.of_current_version),
                start,
                stored,
                followed,
                shortcut,
            )
            faults += check.faults
            dropped += check.dropped
            if shortcut:
                in_tail = _dropped_in_tail(shortcut.tail, followed[-1])
                dropped += [name for name in in_tail if name not in dropped]
                gap = gap or shortcut.tail.gap
            gap = gap or check.gap
            has_own_gap |= check.gap is not None
            in_reconcile = check.has_other_gap
        if stored and has_own_gap:
            end_shape = None if shortcut else arrives_at or self.shape
            faults = self._after_trial(faults, stored, followed, end_shape, learnt)
        return Trace(
            start, stored, followed, shortcut, all_results, faults, gap, dropped, in_reconcile
        )

    def _after_trial(
        self,
        faults: list[Fault],
        stored: Shape,
        followed: list[StepResult],
        end: Shape | None,
        learnt: _Learnt,
    ) -> list[Fault]:
        """Adds what a sample shows, unless the hooks already have a fault that may explain it."""
        others = [each for each in faults if not (isinstance(each, BadResult) and each.raises)]
        is_explained = any(
            isinstance(each, BadResult | MissingKey | DiscardedUpdate) for each in others
        )
        if is_explained or len(followed) == 1 or followed[-1].step in self.blocked:
            return faults
        trial = Trial(self.classes, self.found, stored, followed, None if faults else end)
        shown = trial.first_fault(learnt.out_of_reach)
        if shown is None:
            return faults
        return [*others, shown] if isinstance(shown, MigrationRaises) else [*faults, shown]

    def renames(self, start: int, end: int, changes: Difference) -> dict[str, str]:
        """The new names of the fields that the hooks between two recorded versions carry over."""
        *_, last = self._results(start, self.shapes[start], end)
        return carried_over(last, changes)

    def keys_before(self, step: int) -> dict[str, Key] | None:
        """The keys that reach a step, over all recorded versions; None if no record does."""
        further = ((start.stored.version or 1, start.stored) for start in self.records.further)
        starts = [each for each in (*self.records.main.items(), *further) if each[0] <= step]
        starts.sort(key=lambda each: each[0])
        if not starts:
            return None
        states: list[State] = []
        all_followed = True
        for start, stored in starts:
            results = [*self._results(start, stored, step)]
            states += results[-1].states
            if any(result.abandoned for result in results):
                all_followed = False
        keys = {}
        for key in dict.fromkeys(key for state in states for key in state.data.items):
            values = [state.data.items[key] for state in states if key in state.data.items]
            sure = all_followed and len(values) == len(states) and not any(map(is_optional, values))
            if type(key) is Symbol:
                keys[str(key)] = Key(sure, common_type([*map(sure_type, values)]))
        return keys


def _dropped_in_tail(tail: CheckedTail, before: StepResult) -> Iterator[str]:
    """Of what the tail drops, the keys that the data has by then or a hook there may bring in."""
    for name in tail.dropped:
        key = symbol(name)
        if key not in tail.stored or any(key in state.data.items for state in before.states):
            yield name


def _share_losses(later: Trace, trace: Trace) -> None:
    """Data that has reached a later version's shape loses what data stored in that shape loses."""
    is_covered = trace.shortcut and later.start >= trace.shortcut.tail.start
    if is_covered or not (later.faults or later.dropped) or not trace.followed[-1].states:
        return
    states = [result for result in trace.followed if result.step < later.start][-1].states
    # What no hook has touched by then is judged by the trace itself.
    touched = {key for state in states for key in state.writers if key in state.data.items}
    touched |= {symbol(name) for state in states for name in state.fields_read}
    lost = {fault.field for fault in trace.faults if isinstance(fault, FieldLost)}
    for fault in later.faults:
        if (
            isinstance(fault, FieldLost)
            and fault.field not in lost
            and symbol(fault.field) in touched
        ):
            trace.faults.append(fault)
    for name in later.dropped:
        if symbol(name) in touched and name not in trace.dropped:
            trace.dropped.append(name)
