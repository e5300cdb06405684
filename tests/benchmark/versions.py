"""`btshape check` on a class whose every version adds a field."""

import tempfile
from collections.abc import Iterator
from statistics import median

from tests.benchmark.checking import run_check
from tests.benchmark.sampling import RUNS, require
from tests.benchmark.tables import Row
from tests.support import Project

_FEW, _MANY = 20, 200


def _text(version: int) -> str:
    lines = ["Actor subclass: Journal", f"  shapeVersion: {version}"]
    lines += [f"  state: entry{each} :: Integer = 0" for each in range(1, version + 1)]
    for step in range(1, version):
        lines.append(f"\n  class migrateFromV{step}: old -> Dictionary =>")
        lines.append(f"    old at: #entry{step + 1} put: (old at: #entry{step}) + 1")
    return "\n".join(lines) + "\n"


def _check_seconds(versions: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder)
        for version in range(1, versions + 1):
            project.write("src/Journal.bt", _text(version))
            project.commit()
        runs = [run_check(project.root) for _ in range(RUNS)]
    for run in runs:
        require(run.output.endswith("no findings.\n"), "a safe chain", run.output[-400:])
    return median(run.seconds for run in runs)


def many_against_few() -> Iterator[Row]:
    few, many = _check_seconds(_FEW), _check_seconds(_MANY)
    yield Row(f"{_MANY} versions", 1, "s", many, f"{_FEW} versions", few)
