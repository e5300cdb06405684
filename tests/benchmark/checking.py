"""`btshape check`, each time in a new process."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.benchmark.classes import Blueprint
from tests.benchmark.command import btshape
from tests.benchmark.editing import DROPPED
from tests.benchmark.sampling import RUNS, require
from tests.benchmark.tables import Row
from tests.benchmark.trial import BARE, PEER, Trial, bare_start

_STOPWATCH = [sys.executable, "-S", str(Path(__file__).with_name("stopwatch.py"))]


class Run(NamedTuple):
    output: str
    seconds: float
    peak_bytes: int

    @property
    def findings(self) -> list[dict]:
        return json.loads(self.output)["findings"]


def run_check(root: Path, *options: str) -> Run:
    command = [*_STOPWATCH, *btshape("check", *options)]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    require(done.stdout and "Traceback" not in done.stderr, "a report", done.stderr[-400:])
    seconds, peak = done.stderr.split()[-2:]
    return Run(done.stdout, float(seconds), int(peak))


def checks_without_a_field(trial: Trial, changed: list[Blueprint]) -> list[Run]:
    root = trial.project.root
    with ExitStack() as undo:
        for each in changed:
            path, text = root / each.path, trial.project.text(each)
            undo.callback(path.write_text, text)
            path.write_text(text.replace(each.declaration(each.fields[0]), ""))
        return [run_check(root, "--format", "json") for _ in range(RUNS)]


def few_files_changed(trial: Trial) -> Iterator[Row]:
    hierarchy = trial.hierarchy
    changed = [hierarchy.large, hierarchy.veteran, hierarchy.plain]

    def median_seconds() -> float:
        runs = checks_without_a_field(trial, changed)
        for run in runs:
            warned = {each["class"] for each in run.findings if each["code"] == DROPPED}
            require(warned == {each.name for each in changed}, "a warning for each change", warned)
        return median(run.seconds for run in runs)

    label, seconds = "A field dropped in 3 files", median_seconds()
    yield Row(label, trial.size, "ms", seconds, f"{BARE} start", bare_start())
    if trial.peer:
        indexing = trial.peer.startup.indexing_seconds
        yield Row(label, trial.size, "ms", seconds, f"{PEER} indexing", indexing)
    with locked(trial.project.root):
        seconds = median_seconds()
    yield Row("The same with a lock", trial.size, "ms", seconds, f"{BARE} start", bare_start())


@contextmanager
def locked(root: Path) -> Iterator[None]:
    try:
        done = subprocess.run(btshape("lock"), cwd=root, capture_output=True, text=True)
        require(done.returncode == 0, "a lock", done.stdout + done.stderr)
        yield
    finally:
        (root / "shapes.lock").unlink(missing_ok=True)


def whole_corpus(corpus: Path) -> Iterator[Row]:
    runs = [run_check(corpus, "--all") for _ in range(RUNS)]
    summary = re.search(r"Checked ([1-9][\d,]*) file", runs[0].output)
    require(summary, "a count of the files checked", runs[0].output[-400:])
    files, seconds = int(summary[1].replace(",", "")), median(run.seconds for run in runs)
    yield Row("`check --all`", files, "s", seconds, f"{BARE} start", bare_start())
