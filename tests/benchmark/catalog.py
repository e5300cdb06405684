"""Every measurement by its `--only` name, with the title and method that head its table."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from tests.benchmark import (
    answering,
    checking,
    editing,
    fixing,
    limits,
    memory,
    real,
    replay,
    reviewing,
    starting,
    values,
    versions,
)
from tests.benchmark.sampling import RUNS
from tests.benchmark.tables import Row


class Measurement(NamedTuple):
    rows: Callable[..., Iterator[Row]]
    title: str
    method: str
    takes: Literal["trial", "homes", "corpus", "corpus and peer", "nothing"] = "trial"


def _replay() -> Iterator[Row]:
    count = 50_000
    ours, decoding = replay.envelopes_a_second(count), replay.decoded_a_second(count)
    yield Row(f"{count:,} envelopes", None, "a second", ours, "decoding alone", decoding)


MEASUREMENTS = {
    "edit": Measurement(
        editing.large_class, "Editing a 900-line class", "`didChange` to diagnostics, p95."
    ),
    "hook": Measurement(
        editing.middle_hook, "Editing a 20-version class", "`didChange` to diagnostics, p95."
    ),
    "superclass": Measurement(
        editing.superclass,
        "Dropping and restoring a superclass's field",
        "`didChange` to diagnostics, p95. Only btshape reports on the descendants, all closed.",
    ),
    "requests": Measurement(
        answering.after_indexing,
        "Requests after indexing",
        "p95, each after a fresh edit and its diagnostics. Only btshape's answers concern shapes.",
    ),
    "indexing": Measurement(
        answering.during_indexing,
        "Requests during indexing",
        f"p95 of the requests sent before the index was complete, in up to {RUNS} starts.",
    ),
    "family": Measurement(
        answering.family_fix,
        "Fixing a superclass with its descendants",
        "p95, each after another field was dropped. Every descendant's hook is drafted and tried.",
    ),
    "rename": Measurement(
        answering.rename,
        "Renaming a field",
        "With a bump and a hook in each class that stores it. The peer cannot rename.",
    ),
    "start": Measurement(
        starting.start,
        "Starting the server",
        f"From process start; first warnings are medians of {RUNS}. "
        "A bare start ends with the reply to `initialize`.",
    ),
    "check": Measurement(
        checking.few_files_changed, "`btshape check`", f"A new process, median of {RUNS}."
    ),
    "diff": Measurement(
        reviewing.diff_and_check,
        "`btshape diff`",
        f"Over the last 100 commits. A new process, median of {RUNS}, taking turns.",
    ),
    "help": Measurement(
        reviewing.only_starting, "Starting a command", "Medians, taking turns.", "nothing"
    ),
    "memory": Measurement(memory.after_indexing, "Memory", "The server's resident set."),
    "leak": Measurement(
        memory.over_many_edits,
        "Memory over 20,000 edits",
        "Of a 90-line class, each answered. The peer's debounce would make this take 50 minutes.",
    ),
    "values": Measurement(
        values.held_and_stored,
        "A Value that is held and stored",
        "In projects of their own, where a fifth of the classes are held or stored. "
        f"p95 in the editor, with the holders closed; `check` is a median of {RUNS}.",
        "homes",
    ),
    "corpus": Measurement(
        checking.whole_corpus, "The corpus", f"A new process, median of {RUNS}.", "corpus"
    ),
    "real": Measurement(
        real.largest_classes,
        "Real classes with a standing warning",
        "The largest classes with fields, and the largest example, each without its most used "
        "field. p95 of typing in a method, and of the requests after each keystroke.",
        "corpus and peer",
    ),
    "versions": Measurement(
        versions.many_against_few,
        "`btshape check` on a long chain",
        f"Each version adds a field and has its own commit. A new process, median of {RUNS}.",
        "nothing",
    ),
    "fix": Measurement(
        fixing.dropped_from_a_superclass,
        "`btshape check --fix`",
        f"A superclass drops a field, and every class gets a bump and a hook. Median of {RUNS}.",
        "nothing",
    ),
    "limits": Measurement(
        limits.past_the_limits,
        "Input past the limits",
        "`btshape check --all` names the limit and still checks a second file.",
        "nothing",
    ),
    "replay": Measurement(
        _replay, "`btshape replay`", "Start-up included. Here a higher figure is better.", "nothing"
    ),
}
