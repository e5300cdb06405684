"""From process start to the first warning, and to a complete index."""

from collections.abc import Iterator
from statistics import median

from tests.benchmark.classes import Blueprint
from tests.benchmark.editing import DROPPED
from tests.benchmark.sampling import RUNS, codes
from tests.benchmark.tables import Row
from tests.benchmark.trial import BARE, PEER, Trial, bare_start, starting_btshape


def _first_warning(trial: Trial, blueprint: Blueprint) -> float:
    text = trial.project.text(blueprint).replace(blueprint.declaration(blueprint.fields[0]), "")
    with starting_btshape(trial.project.root) as client:
        uri = client.uri(blueprint.path)
        client.edit(uri, text)
        client.wait(lambda: DROPPED in codes(client.diagnostics(uri)), DROPPED)
        return client.age()


def start(trial: Trial) -> Iterator[Row]:
    for label, blueprint in (
        ("First warning, unversioned class", trial.hierarchy.plain),
        ("First warning, 20-version class", trial.hierarchy.veteran),
    ):
        seconds = median(_first_warning(trial, blueprint) for _ in range(RUNS))
        yield Row(label, trial.size, "ms", seconds, f"{BARE} start", bare_start())
    replied, indexed, _ = trial.startup()
    peer = trial.peer
    name, other_replied, other_indexed = (
        (PEER, peer.startup.start_seconds, peer.startup.indexing_seconds)
        if peer
        else (f"{BARE} start", bare_start(), bare_start())
    )
    yield Row("Reply to `initialize`", trial.size, "ms", replied, name, other_replied)
    yield Row("Workspace indexed", trial.size, "ms", indexed, name, other_indexed)
