"""From `didChange` to the diagnostics of that version."""

import time
from collections.abc import Callable, Iterator
from itertools import count, cycle

from tests.benchmark.classes import Blueprint
from tests.benchmark.client import Client
from tests.benchmark.sampling import codes, p95, require, series, timed
from tests.benchmark.tables import Row
from tests.benchmark.trial import Trial

DROPPED = "dropped-without-bump"
# A text, and the codes that btshape must report for it: none, one, or (half-typed) any but DROPPED.
_Edit = tuple[str, set[str] | None]


def _typing(text: str, after: str, statement: str) -> Iterator[_Edit]:
    """Types line after line, a character at a time, so that no text is ever seen twice."""
    cut = text.index("\n", text.index(after)) + 1
    head, tail = text[:cut], text[cut:]
    for number in count():
        line = statement.format(number)
        for length in range(1, len(line) + 1):
            yield f"{head}    {line[:length]}\n{tail}", set() if length == len(line) else None
        head += f"    {line}\n"


def _dropping(text: str, blueprint: Blueprint) -> Iterator[_Edit]:
    for field in cycle(blueprint.fields):
        yield text.replace(blueprint.declaration(field), ""), {DROPPED}
        yield text, set()


def _verify(diagnostics: list[dict], expected: set[str] | None) -> None:
    found = codes(diagnostics)
    if expected is None:
        require(DROPPED not in found, "no dropped field in half-typed code", diagnostics)
    else:
        is_right = expected <= found if expected else not found
        require(is_right, ", ".join(expected) or "no finding", diagnostics)


def _compare(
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
    statement = f"total := total + (self.{large.fields[0]} max: {{}})"
    with trial.indexed_btshape() as client:
        yield _compare(
            trial,
            "Typing in a method",
            large,
            lambda text: _typing(text, "    total := ", statement),
            client,
        )
        yield _compare(
            trial,
            "Dropping and restoring a field",
            large,
            lambda text: _dropping(text, large),
            client,
        )


def middle_hook(trial: Trial) -> Iterator[Row]:
    veteran = trial.hierarchy.veteran
    step = veteran.versions // 2
    read = f"old at: #quota{step}\n"
    statement = f"carried{step} := carried{step} max: {{}}"
    with trial.indexed_btshape() as client:
        yield _compare(
            trial,
            f"Typing in hook {step}",
            veteran,
            lambda text: _typing(text, read, statement),
            client,
        )
        # Silence would also pass above, so show that the chain really is followed.
        misspelt = trial.project.text(veteran).replace(read, "old at: #absent\n")
        _verify(client.edit(client.uri(veteran.path), misspelt), {"missing-key"})


def superclass(trial: Trial) -> Iterator[Row]:
    parent, descendants = trial.hierarchy.superclass, trial.hierarchy.descendants
    samples = []
    with trial.indexed_btshape() as client:

        def await_descendants(sent: float, expected: set[str] | None) -> None:
            pending = [client.uri(each.path) for each in descendants]

            def all_agree() -> bool:
                while pending and codes(client.diagnostics(pending[-1])) & {DROPPED} == expected:
                    pending.pop()
                return not pending

            client.wait(all_agree, "the descendants' diagnostics")
            samples.append(time.perf_counter() - sent)

        yield _compare(
            trial,
            "The edited file",
            parent,
            lambda text: _dropping(text, parent),
            client,
            await_descendants,
        )
    yield Row(f"All {len(descendants)} descendants", trial.size, "ms", p95(samples))
