"""`btshape check --fix` on a field dropped from a superclass."""

import tempfile
from collections.abc import Iterator
from statistics import median

from tests.benchmark.checking import run_check
from tests.benchmark.sampling import RUNS, require
from tests.benchmark.tables import Row
from tests.support import Project

_SUPERCLASS = "Actor subclass: Device\n"


def _fix_seconds(project: Project, count: int) -> float:
    project.git("checkout", "--", ".")
    project.write("src/Device.bt", _SUPERCLASS)
    run = run_check(project.root, "--fix")
    require(run.output.endswith("no findings.\n"), "nothing left to fix", run.output[-400:])
    bumped = project.git("grep", "-l", "shapeVersion: 2").stdout.split()
    require(len(bumped) == count + 1, "a bump in every class", len(bumped))
    return run.seconds


def dropped_from_a_superclass() -> Iterator[Row]:
    for count in (100, 1000):
        with tempfile.TemporaryDirectory() as folder:
            project = Project(folder)
            project.write("src/Device.bt", _SUPERCLASS + "  state: spare = 0\n")
            for number in range(count):
                project.write(f"src/Meter{number}.bt", f"Device subclass: Meter{number}\n")
            project.commit().write("src/Device.bt", _SUPERCLASS)
            checking = median(run_check(project.root).seconds for _ in range(RUNS))
            fixing = median(_fix_seconds(project, count) for _ in range(RUNS))
        yield Row(f"{count:,} subclasses", count + 1, "s", fixing, "`check` alone", checking)
