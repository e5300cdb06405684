"""`btshape diff` beside `check`, and the commands that do nothing but start."""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

from tests.benchmark.command import btshape
from tests.benchmark.sampling import RUNS, require, timed
from tests.benchmark.tables import Row
from tests.benchmark.trial import Trial

_COMMITS_BACK = 100
_STARTS = 21


def _run(command: list[str], folder: Path | None = None) -> tuple[float, str]:
    seconds, done = timed(
        partial(subprocess.run, cwd=folder, capture_output=True, text=True), command
    )
    require(done.returncode == 0, "exit status 0", done.stdout[-400:] + done.stderr)
    return seconds, done.stdout


def diff_and_check(trial: Trial) -> Iterator[Row]:
    base = f"HEAD~{_COMMITS_BACK}"
    for label, sides in (("A ref and the working tree", [base]), ("Two refs", [base, "HEAD"])):
        diffs, checks = [], []
        for _ in range(RUNS):
            seconds, output = _run(btshape("diff", *sides, "--format", "json"), trial.project.root)
            require(json.loads(output)["classes"], "changed classes", output)
            diffs.append(seconds)
            checks.append(_run(btshape("check", "--against", base), trial.project.root)[0])
        yield Row(label, trial.size, "ms", median(diffs), "`check --against`", median(checks))


def only_starting() -> Iterator[Row]:
    for option in ("--version", "--help"):
        commands = (btshape(option), [sys.executable, "-c", "pass"])
        turns = [[_run(command)[0] for command in commands] for _ in range(_STARTS)]
        ours, bare = map(median, zip(*turns, strict=True))
        yield Row(f"`{option}`", None, "ms", ours, "a Python start", bare)
