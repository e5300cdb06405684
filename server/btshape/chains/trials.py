"""Tries hooks on sample data where following every path left a doubt.

A sample that goes wrong is proof of a fault; one that does not shows nothing.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from btshape.chains.faults import BadResult, Fault, MigrationRaises, MissingKey, WrongType
from btshape.chains.hook_results import NoDictionary, require_dictionary
from btshape.chains.samples import Sample, Sampler
from btshape.chains.states import stored_state
from btshape.chains.steps import Gap, StepResult
from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.interpreter import hooks_between, run_hook
from btshape.evaluator.misfits import first_misfit, wanted_type
from btshape.evaluator.run import FUEL, Run, every_path
from btshape.evaluator.spelling import spell
from btshape.evaluator.unknowns import derived, entangled, is_known
from btshape.evaluator.values import (
    Dict,
    Instance,
    SequenceValue,
    Value,
    elements_of,
    is_project_instance,
    symbol,
    type_of,
)
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Shape
from btshape.shapes.types import members, named
from btshape.syntax.nodes import Literal, Node, Send

_MOST_SAMPLES = 48
_MOST_SUSPECTS = 8


class _Stop(NamedTuple):
    error: Raised
    step: int
    site: Node | None


class _Arrival(NamedTuple):
    data: Dict
    writers: dict[Value, int]  # the step that last changed each key


class Trial:
    """Of the steps that gave `results`. With `arrives_at` they are the last ones."""

    def __init__(
        self,
        classes: Classes,
        found: Class,
        stored: Shape,
        results: Sequence[StepResult],
        arrives_at: Shape | None,
    ) -> None:
        self.classes = classes
        self.found = found
        self.stored = stored
        self.results = results
        self.arrives_at = arrives_at
        self.start = results[0].step + 1
        self.hooks = hooks_between(found, self.start, results[-1].step + 1)
        self.unknown_data = stored_state(tuple(stored.fields.values()), stored.complete).data
        self.fuel = FUEL

    def first_fault(self, out_of_reach: list[Gap]) -> Fault | None:
        """`out_of_reach` gathers the doubts that known data has failed to settle in this chain."""
        doubt = self._sole_obstacle()
        if doubt in out_of_reach:
            return None
        misfit = None
        for sample in self._samples():
            run = self._new_run()
            outcome = self._outcome(run, self._data(sample))
            self.fuel = run.fuel
            if isinstance(outcome, _Stop) and run.is_certain and self._is_telling(outcome, sample):
                return self._failure(outcome, sample, run)
            if isinstance(outcome, _Arrival) and run.is_certain:
                misfit = misfit or self._misfit(outcome, sample, run)
            if doubt and run.gap and (run.gap.reason, run.gap.site) == (doubt.reason, doubt.site):
                out_of_reach.append(doubt)
                break
        return misfit

    def _sole_obstacle(self) -> Gap | None:
        """The first doubt, unless a path fails, which a sample might show before it gets there."""
        if any(result.failures for result in self.results):
            return None
        return next((result.gap for result in self.results if result.gap), None)

    def _samples(self) -> Iterator[Sample]:
        read = {key for result in self.results for key in result.keys_read}
        fields = [field for name, field in self.stored.fields.items() if symbol(name) in read]
        suspects = [failure.facts for result in self.results for failure in result.failures]
        tried: list[Sample] = []
        for sample in Sampler(self.classes, self.found, fields).samples(suspects[:_MOST_SUSPECTS]):
            if len(tried) == _MOST_SAMPLES or self.fuel <= 0:
                return
            if sample not in tried:
                tried.append(sample)
                yield sample

    def _new_run(self) -> Run:
        run = Run(self.classes, self.found.path, self.fuel)
        run.has_samples = True
        return run

    def _data(self, sample: Sample) -> Dict:
        known: dict[Value, Value] = {symbol(name): value for name, value in sample.items()}
        return self.unknown_data.with_items(self.unknown_data.items | known)

    def _outcome(self, run: Run, data: Dict) -> _Stop | _Arrival | None:
        writers: dict[Value, int] = {}
        for step, hook in self.hooks:
            try:
                result = require_dictionary(run, run_hook(run, self.found, hook, data))
            except Raised as error:
                return _Stop(error, step, run.site)
            except NotFollowed as error:
                run.unchecked(str(error))
                return None
            if run.gap:
                return None  # nothing after it would be proof
            changed = (key for key, each in result.items.items() if data.items.get(key) is not each)
            writers |= dict.fromkeys(changed, step)
            data = result
        return _Arrival(data, writers)

    def _is_telling(self, stop: _Stop, sample: Sample) -> bool:
        """Not if the hook refuses the data on purpose, or the sample only breaks a convention.

        A String may always hold digits, and a Dictionary certain keys, though no type says so.
        A field's default is real data, whatever the convention.
        """
        if stop.error.is_deliberate:
            return False
        sampler = Sampler(self.classes, self.found, ())
        # A key that is computed from the data owes nothing to a convention.
        opens = not _reads_computed_key(stop.site)
        vaguer = {
            name: _without_conventions(value, opens)
            for name, value in sample.items()
            if value != sampler.default_of(self.stored.fields[name])
        }
        if all(map(is_known, vaguer.values())):
            return True
        if isinstance(stop.site, Send) and stop.site.selector == "unwrap":
            return False
        vague = self._data(sample | vaguer)
        try:
            for run in every_path(self._new_run):
                outcome = self._outcome(run, vague)
                self.fuel = run.fuel
                if isinstance(outcome, _Stop) and outcome.site is stop.site and not run.gap:
                    return True
        except NotFollowed:
            pass
        return False

    def _shown(self, sample: Sample, run: Run) -> str:
        """Only the fields that the hooks looked at."""
        items: dict[Value, Value] = {symbol(name): value for name, value in sample.items()}
        return spell(Dict({key: each for key, each in items.items() if key in run.keys_read}))

    def _failure(self, stop: _Stop, sample: Sample, run: Run) -> Fault:
        error, step, site = stop
        if error.missing_key is not None:
            return MissingKey(self.start, self.stored, error.missing_key, step, site, always=False)
        if isinstance(error, NoDictionary):
            return BadResult(self.start, self.stored, step, site, error.reason)
        return MigrationRaises(self.start, self.stored, step, site, error, self._shown(sample, run))

    def _misfit(self, arrival: _Arrival, sample: Sample, run: Run) -> WrongType | None:
        if self.arrives_at is None:
            return None
        for name, field in self.arrives_at.fields.items():
            key = symbol(name)
            value = arrival.data.items.get(key)
            if value is None or key not in arrival.writers or not is_known(value):
                continue
            misfit = first_misfit(self.classes, self.found.path, value, wanted_type(field))
            actual = type_of(value)
            if misfit is None or actual is None:
                continue
            # The 0 that an empty sum starts from does the work of 0.0.
            if type(misfit.value) is int and named("Float") in members(misfit.wanted):
                continue
            example = f"given `{self._shown(sample, run)}`, {misfit.describe(name)}"
            return WrongType(self.start, self.stored, name, arrival.writers[key], actual, example)
        return None


def _reads_computed_key(site: Node | None) -> bool:
    if not isinstance(site, Send) or site.selector != "at:":
        return False
    return not isinstance(site.arguments[0], Literal)


def _without_conventions(value: Value, opens: bool) -> Value:
    """With any String in place of each one. If it `opens` them, Dictionaries may have any keys."""
    if type(value) is str:
        return entangled(derived(named("String"), "any", value))
    if (elements := elements_of(value)) is not None:
        elements = tuple(_without_conventions(each, opens) for each in elements)
        return SequenceValue(value.kind, elements) if type(value) is SequenceValue else elements
    if type(value) is Dict:
        items = {key: _without_conventions(each, opens) for key, each in value.items.items()}
        return Dict(items, entangled(derived(type_of(value), "any", value)) if opens else None)
    if is_project_instance(value):
        fields = value.fields.items.items()
        items = {key: _without_conventions(each, opens) for key, each in fields}
        return Instance(value.class_name, Dict(items))
    return value
