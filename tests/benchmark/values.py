"""Changing a Value that is both held and stored."""

import time
from collections.abc import Iterator
from itertools import count
from statistics import median

from tests.benchmark.checking import checks_without_a_field
from tests.benchmark.client import position
from tests.benchmark.editing import compare, dropping_until_others_agree, typing
from tests.benchmark.sampling import PAUSE, p95, require, series, timed
from tests.benchmark.tables import Row
from tests.benchmark.trial import BARE, Trial, bare_start

STORED = "stored-value-changed"
EMBEDDED = "embedded-value-not-migrated"


def held_and_stored(trial: Trial) -> Iterator[Row]:
    yield from _editing(trial)
    yield _hover(trial)
    yield _cold_check(trial)


def _editing(trial: Trial) -> Iterator[Row]:
    _, edited, holders, _ = trial.hierarchy
    last_field = edited.declaration(edited.fields[-1])
    with trial.indexed_btshape() as client:
        own, all_agree = dropping_until_others_agree(
            trial, client, edited, STORED, holders, EMBEDDED
        )
        yield own._replace(label="Dropping and restoring a field")
        yield Row(f"The same, all {len(holders)} holders", trial.size, "ms", all_agree)
        yield compare(
            trial,
            "Typing new fields",
            edited,
            lambda text: typing(text, last_field, "  field: extra{} :: Integer = 0", {STORED}),
            client,
        )


def _hover(trial: Trial) -> Row:
    """Each follows a new field, so that no answer can be a remembered one."""
    edited = trial.hierarchy.edited
    original, last_field = trial.project.text(edited), edited.declaration(edited.fields[-1])
    name = position(original, original.index(f"subclass: {edited.name}") + len("subclass: "))
    samples = []
    with trial.indexed_btshape() as client:
        uri = client.uri(edited.path)
        for number in series(count()):
            added = f"extra{number}"
            client.edit(uri, original.replace(last_field, last_field + edited.declaration(added)))
            time.sleep(PAUSE)
            params = {"textDocument": {"uri": uri}, "position": name}
            seconds, answer = timed(client.request, "textDocument/hover", params)
            require(added in str(answer), added, answer)
            samples.append(seconds)
    return Row("Hover", trial.size, "ms", p95(samples))


def _cold_check(trial: Trial) -> Row:
    _, edited, holders, _ = trial.hierarchy
    expected = {(STORED, edited.name), *((EMBEDDED, each.name) for each in holders)}
    runs = checks_without_a_field(trial, [edited])
    for run in runs:
        found = {(each["code"], each["class"]) for each in run.findings}
        found = {each for each in found if each[0] in (STORED, EMBEDDED)}
        require(found == expected, "a warning on the Value and on each holder", found ^ expected)
    seconds = median(run.seconds for run in runs)
    return Row("A cold `check`", trial.size, "ms", seconds, f"{BARE} start", bare_start())
