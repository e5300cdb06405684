"""Verdicts on random histories agree with concrete runs. BTSHAPE_SEEDS sets how many are tried."""

import os
from collections import Counter
from itertools import product

import pytest

from btshape.chains import tracing
from btshape.chains.dry_run import known_value, migrate
from btshape.chains.starts import ChainRecords
from btshape.chains.tracing import Chain
from btshape.evaluator.values import NIL, Dict, symbol
from tests.chains.histories import TYPES, History
from tests.support import Project

SEEDS = range(int(os.environ.get("BTSHAPE_SEEDS", "250")))
FITS = {
    "Integer": lambda value: type(value) is int,
    "String": lambda value: type(value) is str,
    "Nil": lambda value: value is NIL,
    "#on": lambda value: value == symbol("on"),
    "#off": lambda value: value == symbol("off"),
    "List(Integer)": lambda value: type(value) is tuple and all(type(e) is int for e in value),
}


class Trial:
    """One history, loaded, with every input for each of its versions."""

    def __init__(self, project, seed):
        self.history = history = History(seed)
        self.story = f"seed {seed}: {history.shapes}\n{history.source(self.versions[-1])}"
        self.shapes = {}
        for version in self.versions:
            path = project.write("src/Cart.bt", history.source(version))
            with project.workspace() as workspace:
                self.classes = workspace.project.classes
                self.found = self.classes.find("Cart", str(path))
                self.shapes[version] = self.classes.shape(self.found)
        assert all(hook.node.body for hook in self.found.declaration.hooks.values()), self.story

    @property
    def versions(self):
        return range(1, len(self.history.shapes) + 1)

    def traces(self):
        return Chain(self.classes, self.found, ChainRecords(self.shapes), {}).traces

    def runs(self, start):
        """Each input with its outcome."""
        slots = self.history.shapes[start - 1]
        options = []
        for slot in slots.values():
            samples = [known_value(self.classes, "", text) for text in TYPES[slot.type][1]]
            if slot.mode == "late":
                samples.append(None)
            options.append(samples)
        for values in product(*options):
            pairs = zip(map(symbol, slots), values, strict=True)
            data = Dict({key: value for key, value in pairs if value is not None})
            yield data, migrate(self.classes, self.found, start, data)

    def misfits(self, migration):
        fields = migration.reconciled.fields.items if migration.reconciled else {}
        slots = self.history.shapes[-1]
        return {
            str(key)
            for key, value in fields.items()
            if not any(FITS[kind](value) for kind in slots[str(key)].type.split(" | "))
        }

    def ignores(self, name, runs):
        """Whether no run's result shows the field's stored value, in any way."""
        results = {}
        for data, migration in runs:
            if symbol(name) in data.items:
                others = frozenset(pair for pair in data.items.items() if pair[0] != symbol(name))
                results.setdefault(others, set()).add(migration.reconciled.fields)
        return all(len(distinct) == 1 for distinct in results.values())


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("histories"), git=False)
    return [Trial(project, seed) for seed in SEEDS]


def verdict(trace):
    if trace.faults:
        return "faulty"
    return "not checked" if trace.gap else "safe"


def test_every_verdict_and_every_fault_occurs(trials):
    traces = [trace for trial in trials for trace in trial.traces()]
    verdicts = Counter(map(verdict, traces))
    assert min(verdicts["safe"], verdicts["faulty"]) >= 10, verdicts
    assert verdicts["not checked"], verdicts
    assert {fault.code for trace in traces for fault in trace.faults} == {
        *("missing-key", "undeclared-key", "discarded-update", "bad-migration-result"),
        *("field-lost", "wrong-field-type", "field-left-unset", "reused-field-name"),
        "migration-raises",
    }


def test_a_fault_carries_the_shape_that_its_data_was_stored_in(trials):
    for trial in trials:
        for fault in (fault for trace in trial.traces() for fault in trace.faults):
            assert fault.stored is trial.shapes[fault.start], trial.story
        unrecorded = Chain(trial.classes, trial.found, ChainRecords({}), {}).traces
        assert all(fault.stored is None for trace in unrecorded for fault in trace.faults)


def test_safe_data_arrives_whole(trials):
    for trial in trials:
        for trace in (each for each in trial.traces() if verdict(each) == "safe"):
            runs = [*trial.runs(trace.start)]
            for data, migration in runs:
                story = f"v{trace.start} {data.items} {migration.reason}\n{trial.story}"
                assert migration.outcome == "migrated", story
                assert not trial.misfits(migration), story
            hooks = "".join(filter(None, trial.history.hooks[trace.start - 1 :]))
            for name in trial.history.shapes[trace.start - 1]:
                # A hook that reads a value may make of it what it likes.
                if name not in trace.dropped and f"old at: #{name}" not in hooks.replace(
                    f"old at: #{name} put:", ""
                ):
                    assert not trial.ignores(name, runs), f"v{trace.start} {name}\n{trial.story}"


def test_each_fault_has_an_input_that_shows_it(trials):
    shows = {
        "missing-key": lambda trial, fault, run: (
            (run.step, run.missing_key) == (fault.step, fault.key)
        ),
        "bad-migration-result": lambda trial, fault, run: (
            run.outcome == "failed" and run.step == fault.step
        ),
        "wrong-field-type": lambda trial, fault, run: fault.field in trial.misfits(run),
        "field-left-unset": lambda trial, fault, run: (
            fault.field in trial.misfits(run) or (run.outcome == "failed" and run.step is None)
        ),
        "undeclared-key": lambda trial, fault, run: bool(
            run.steps and fault.key in run.steps[-1][1].items
        ),
    }
    for trial in trials:
        for trace in trial.traces():
            faults = [fault for fault in trace.faults if fault.code in shows]
            runs = [run for _, run in trial.runs(trace.start)] if faults else []
            if any(run.outcome == "unknown" for run in runs):
                continue
            for fault in faults:
                # Data that fails in one place never shows a fault in another.
                is_hidden = fault.code == "wrong-field-type" and any(
                    run.outcome == "failed" and run.step is None for run in runs
                )
                is_shown = any(shows[fault.code](trial, fault, run) for run in runs)
                all_fail = all(run.outcome == "failed" for run in runs)
                is_hidden |= fault.code == "bad-migration-result" and all_fail
                assert is_shown or is_hidden, f"{fault}\n{trial.story}"


def test_stopping_at_a_safe_version_changes_no_finding(trials, monkeypatch):
    def cause(fault):
        return fault.code, fault.field, getattr(fault, "step", None)

    def outcomes(traces):
        return [(verdict(trace), {*map(cause, trace.faults)}) for trace in traces]

    short = [trial.traces() for trial in trials]
    assert sum(bool(trace.shortcut) for traces in short for trace in traces) >= 10
    monkeypatch.setattr(tracing, "shortcut_to", lambda *_: None)
    for trial, traces in zip(trials, short, strict=True):
        assert outcomes(traces) == outcomes(trial.traces()), trial.story
