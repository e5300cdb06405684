"""From a request to its reply."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, cycle, takewhile
from statistics import median
from typing import NamedTuple

from tests.benchmark.classes import Blueprint
from tests.benchmark.client import Client, position
from tests.benchmark.questions import about_bump, about_dropped_field
from tests.benchmark.sampling import (
    FEWEST_SAMPLES,
    GLANCE,
    PAUSE,
    RUNS,
    SERIES_SECONDS,
    p95,
    require,
    series,
    timed,
)
from tests.benchmark.tables import Row
from tests.benchmark.trial import BARE, Trial, bare_server, starting_btshape

_LONGEST_INDEXING = 10  # seconds; constant typing holds the index back


class _Sample(NamedTuple):
    label: str
    seconds: float
    was_indexed: bool  # as far as the client knew when it asked


def _ask(
    trial: Trial, client: Client, keystrokes: Iterable[int], is_ours: bool = True
) -> Iterator[_Sample]:
    for keystroke in keystrokes:
        for prepare in (about_dropped_field, about_bump):
            for question in prepare(trial, client, keystroke):
                if is_ours or not question.method.startswith("btshape/"):
                    time.sleep(PAUSE)
                    was_indexed = client.is_indexed
                    seconds, answer = timed(client.request, question.method, question.params)
                    if is_ours:
                        require(question.expected in str(answer), question.expected, answer)
                    yield _Sample(question.label, seconds, was_indexed)


def _by_label(samples: Iterable[_Sample]) -> dict[str, list[float]]:
    grouped = defaultdict(list)
    for label, seconds, _ in samples:
        grouped[label].append(seconds)
    return grouped


def after_indexing(trial: Trial) -> Iterator[Row]:
    with trial.indexed_btshape() as client:
        ours = _by_label(_ask(trial, client, series(count())))
    theirs = trial.on_rival(lambda rival: _by_label(_ask(trial, rival, series(count()), False)))
    for label, samples in ours.items():
        other = p95((theirs or {}).get(label))
        yield Row(label, trial.size, "ms", p95(samples), trial.rival if other else "", other)


def _until_indexed(trial: Trial) -> Iterator[_Sample]:
    with starting_btshape(trial.project.root) as client:
        keystrokes = takewhile(lambda _: client.age() < _LONGEST_INDEXING, count())
        yield from takewhile(lambda each: not each.was_indexed, _ask(trial, client, keystrokes))


def during_indexing(trial: Trial) -> Iterator[Row]:
    # A small project is indexed within a few requests, so several starts are pooled.
    deadline = time.monotonic() + SERIES_SECONDS
    starts = takewhile(lambda _: time.monotonic() < deadline, range(RUNS))
    ours = _by_label(sample for _ in starts for sample in _until_indexed(trial))
    with bare_server(trial.project.root) as client:
        theirs = _by_label(_ask(trial, client, range(FEWEST_SAMPLES), False))
    if not ours:
        yield Row("Indexed before the first request", trial.size, "ms", None)
    for label, samples in ours.items():
        other = p95(theirs.get(label))
        yield Row(label, trial.size, "ms", p95(samples), BARE if other else "", other)


def _renames(
    trial: Trial, blueprint: Blueprint, descendants: list[Blueprint], wait: float
) -> list[float]:
    text, samples = trial.project.text(blueprint), []
    with trial.indexed_btshape() as client:
        uri = client.uri(blueprint.path)
        client.edit(uri, text)
        client.idle(wait)
        for field in blueprint.fields[:5]:
            place = position(text, text.index(f"{field} ::"))
            params = {"textDocument": {"uri": uri}, "position": place, "newName": "renamedField"}
            seconds, answer = timed(client.request, "textDocument/rename", params)
            changes = (answer or {}).get("changes", {})
            for each in (blueprint, *descendants):
                edits = changes.get(client.uri(each.path))
                require("migrateFromV" in str(edits), f"a new hook in {each.name}", edits)
            samples.append(seconds)
    return samples


def rename(trial: Trial) -> Iterator[Row]:
    hierarchy = trial.hierarchy
    for label, blueprint, descendants in (
        ("900-line class", hierarchy.large, []),
        ("Superclass", hierarchy.superclass, hierarchy.descendants),
    ):
        first, *later = _renames(trial, blueprint, descendants, wait=0)
        yield Row(f"{label}, first rename, at once", trial.size, "ms", first)
        first, *_ = _renames(trial, blueprint, descendants, GLANCE)
        yield Row(f"{label}, first rename, after {GLANCE:g} s", trial.size, "ms", first)
        yield Row(f"{label}, later renames", trial.size, "ms", median(later))


def _family_fixes(trial: Trial, wait: float) -> Iterator[float]:
    parent, descendants = trial.hierarchy.superclass, trial.hierarchy.descendants
    original = trial.project.text(parent)
    name = position(original, original.index(f"subclass: {parent.name}") + len("subclass: "))
    with trial.indexed_btshape() as client:
        uri = client.uri(parent.path)
        client.edit(uri, original)
        client.idle(GLANCE)
        for field in series(cycle(parent.fields)):
            diagnostics = client.edit(uri, original.replace(parent.declaration(field), ""))
            client.idle(wait)
            params = {
                "textDocument": {"uri": uri},
                "range": {"start": name, "end": name},
                "context": {"diagnostics": diagnostics[:1]},
            }
            seconds, answer = timed(client.request, "textDocument/codeAction", params)
            changes = answer[0]["edit"]["changes"] if answer else {}
            for each in (parent, *descendants):
                edits = changes.get(client.uri(each.path))
                require("migrateFromV" in str(edits), f"a new hook in {each.name}", edits)
            yield seconds


def family_fix(trial: Trial) -> Iterator[Row]:
    for when, wait in (("at once", PAUSE), (f"after {GLANCE:g} s", GLANCE)):
        yield Row(f"Code action, {when}", trial.size, "ms", p95([*_family_fixes(trial, wait)]))
