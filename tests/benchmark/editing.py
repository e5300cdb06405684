"""From `didChange` to the diagnostics of that version."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, cycle

from tests.benchmark.classes import Blueprint
from tests.benchmark.client import Client
from tests.benchmark.sampling import codes, p95, require, series, timed
from tests.benchmark.tables import Row
from tests.benchmark.trial import Trial

DROPPED = "dropped-without-bump"
ADDED = "field-added"
# A text, and the codes that btshape must report for it: none, one, or (half-typed) any but DROPPED.
_Edit = tuple[str, set[str] | None]


def typing(text: str, after: str, template: str, expected: set[str]) -> Iterator[_Edit]:
    """Types line after line, a character at a time, so that no text is ever seen twice."""
    cut = text.index("\n", text.index(after)) + 1
    head, tail = text[:cut], text[cut:]
    for number in count():
        line = template.format(number)
        for length in range(len(line) - len(line.lstrip()) + 1, len(line) + 1):
            yield f"{head}{line[:length]}\n{tail}", expected if length == len(line) else None
        head += f"{line}\n"


def _dropping(text: str, blueprint: Blueprint, code: str) -> Iterator[_Edit]:
    for field in cycle(blueprint.fields):
        yield text.replace(blueprint.declaration(field), ""), {code}
        yield text, set()


def _verify(diagnostics: list[dict], expected: set[str] | None) -> None:
    found = codes(diagnostics)
    if expected is None:
        require(DROPPED not in found, "no dropped field in half-typed code", diagnostics)
    else:
        is_right = expected <= found if expected else not found
        require(is_right, ", ".join(expected) or "no finding", diagnostics)


def compare(
    trial: Trial,
    label: str,
    blueprint: Blueprint,
    edits: Callable[[str], Iterator[_Edit]],
    ours: Client,
    after_edit: Callable[[float, set[str] | None], None] = lambda *_: None,
) -> Row:
    def measure(client: Client) -> list[float]:
        uri, original = (
            client.uri(blueprint.path),
            trial.as_read_by(client, trial.project.text(blueprint)),
        )
        client.edit(uri, original)
        samples = []
        for text, expected in series(edits(original)):
            sent = time.perf_counter()
            seconds, diagnostics = timed(client.edit, uri, text)
            samples.append(seconds)
            if client is ours:
                after_edit(sent, expected)
                _verify(diagnostics, expected)
        client.edit(uri, original)
        return samples

    return Row(
        label, trial.size, "ms", p95(measure(ours)), trial.rival, p95(trial.on_rival(measure))
    )


def large_class(trial: Trial) -> Iterator[Row]:
    large = trial.hierarchy.large
    statement = f"    total := total + (self.{large.fields[0]} max: {{}})"
    last_field = large.declaration(large.fields[-1])
    with trial.indexed_btshape() as client:
        yield compare(
            trial,
            "Typing in a method",
            large,
            lambda text: typing(text, "    total := ", statement, set()),
            client,
        )
        yield compare(
            trial,
            "Typing new fields",
            large,
            lambda text: typing(text, last_field, "  state: extra{} :: Integer = 0", {ADDED}),
            client,
        )
        yield compare(
            trial,
            "Dropping and restoring a field",
            large,
            lambda text: _dropping(text, large, DROPPED),
            client,
        )


def middle_hook(trial: Trial) -> Iterator[Row]:
    veteran = trial.hierarchy.veteran
    step = veteran.versions // 2
    read = f"old at: #quota{step}\n"
    statement = f"    carried{step} := carried{step} max: {{}}"
    with trial.indexed_btshape() as client:
        yield compare(
            trial,
            f"Typing in hook {step}",
            veteran,
            lambda text: typing(text, read, statement, set()),
            client,
        )
        # Silence would also pass above, so show that the chain really is followed.
        misspelt = trial.project.text(veteran).replace(read, "old at: #absent\n")
        _verify(client.edit(client.uri(veteran.path), misspelt), {"missing-key"})


def dropping_until_others_agree(
    trial: Trial,
    client: Client,
    edited: Blueprint,
    code: str,
    others: list[Blueprint],
    their_code: str,
) -> tuple[Row, float | None]:
    """The edited file's row, and the p95 until the others all have or all lack their finding."""
    samples = []

    def await_others(sent: float, expected: set[str] | None) -> None:
        pending = [client.uri(each.path) for each in others]

        def agrees(uri: str) -> bool:
            return (their_code in codes(client.diagnostics(uri))) == bool(expected)

        def all_agree() -> bool:
            while pending and agrees(pending[-1]):
                pending.pop()
            return not pending

        client.wait(all_agree, "the other files' diagnostics")
        samples.append(time.perf_counter() - sent)

    edits = partial(_dropping, blueprint=edited, code=code)
    return compare(trial, "The edited file", edited, edits, client, await_others), p95(samples)


def superclass(trial: Trial) -> Iterator[Row]:
    parent, descendants = trial.hierarchy.superclass, trial.hierarchy.descendants
    with trial.indexed_btshape() as client:
        own, all_agree = dropping_until_others_agree(
            trial, client, parent, DROPPED, descendants, DROPPED
        )
    yield own
    yield Row(f"All {len(descendants)} descendants", trial.size, "ms", all_agree)
