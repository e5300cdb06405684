"""Runs the chosen measurements and prints their tables. Exits 1 if an answer was wrong."""

import os
import platform
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from tests.benchmark.catalog import MEASUREMENTS
from tests.benchmark.client import ServerFailed
from tests.benchmark.command import installed_for
from tests.benchmark.hierarchy import SMALLEST, plan
from tests.benchmark.homes import plan_homes
from tests.benchmark.projects import COMMITS, generate
from tests.benchmark.sampling import FEWEST_SAMPLES, MOST_SAMPLES, RUNS, SERIES_SECONDS, WrongAnswer
from tests.benchmark.tables import Row, table
from tests.benchmark.trial import Trial

Measure = Callable[[], Iterator[Row]]


def _options() -> Namespace:
    def path(text: str) -> Path:
        return Path(text).resolve()

    parser = ArgumentParser(prog="python -m tests.benchmark", description=__doc__)
    add = parser.add_argument
    add("--peer", type=path, metavar="PATH", help="the official beamtalk-lsp, to compare with")
    add("--corpus", type=path, nargs="+", default=[], metavar="PATH", help="checkouts of real code")
    add("--baseline", type=Path, metavar="PYTHON", help="a Python with an earlier btshape in it")
    add("--sizes", type=int, nargs="+", default=[100, 1000, 5000], metavar="FILES")
    add("--only", nargs="+", choices=MEASUREMENTS, metavar="NAME", help=", ".join(MEASUREMENTS))
    add("--keep", type=path, metavar="DIR", help="keep generated projects here, and reuse them")
    options = parser.parse_args()
    if min(options.sizes) < SMALLEST:
        parser.error(f"a project needs at least {SMALLEST} files")
    if options.peer and not (options.peer.is_file() and os.access(options.peer, os.X_OK)):
        parser.error(f"{options.peer} is not a program")
    if options.baseline and options.peer:
        parser.error("compare with either --baseline or --peer")
    for checkout in options.corpus:
        if not checkout.is_dir():
            parser.error(f"{checkout} is not a folder")
    for name in options.only or ():
        if MEASUREMENTS[name].takes.startswith("corpus") and not options.corpus:
            parser.error(f"the measurement `{name}` needs --corpus")
    return options


def _jobs(options: Namespace, store: Path) -> Iterator[tuple[str, str, Measure]]:
    """Size by size, so that only one peer is in memory at a time."""
    chosen = {name: MEASUREMENTS[name] for name in options.only or MEASUREMENTS}
    sized = [name for name, each in chosen.items() if each.takes == "trial"]
    if sized:
        for size in options.sizes:
            project = generate(plan, size, store)
            with Trial(project, options.peer, size == max(options.sizes)) as trial:
                for name in sized:
                    yield name, f"{name} at {size:,} files", partial(chosen[name].rows, trial)
    for name, each in chosen.items():
        if each.takes == "homes":
            for size in options.sizes:
                with Trial(generate(plan_homes, size, store), None, is_largest=False) as trial:
                    yield name, f"{name} at {size:,} files", partial(each.rows, trial)
        elif each.takes == "nothing":
            yield name, name, each.rows
        elif each.takes == "corpus":
            for checkout in options.corpus:
                yield name, name, partial(each.rows, checkout)
        elif each.takes == "corpus and peer":
            for checkout in options.corpus:
                yield name, name, partial(each.rows, checkout, options.peer)


def _beside_baseline(measure: Measure, python: Path) -> list[Row]:
    """The two take turns, so that the machine's moods strike both alike."""
    ours, theirs = [], []
    for _ in range(RUNS):
        ours += measure()
        theirs += _rows_of_baseline(measure, python)
    rows = []
    for label, row in {row.label: row for row in ours}.items():
        own, other = _median(ours, label), _median(theirs, label)
        name = "" if other is None else "baseline"
        rows.append(row._replace(ours=own, other_name=name, other=other))
    return rows


def _rows_of_baseline(measure: Measure, python: Path) -> Iterator[Row]:
    """An earlier btshape may lack a command or a finding. Those rows go without a comparison."""
    try:
        with installed_for(python.absolute()):
            yield from measure()
    except (WrongAnswer, ServerFailed) as failure:
        print(f"The baseline gives no further rows here: {failure}", file=sys.stderr)


def _median(rows: Iterable[Row], label: str) -> float | None:
    figures = [row.ours for row in rows if row.label == label and row.ours is not None]
    return median(figures) if figures else None


def _introduction(options: Namespace) -> str:
    comparison = "The baseline is a bare pygls server, which answers at once with nothing."
    if options.baseline:
        comparison = f"The baseline is an earlier btshape; figures are medians of {RUNS} rounds."
    elif options.peer:
        comparison = (
            "The peer, beamtalk-lsp, also checks types, waits 150 ms after an edit, and starts "
            "faster than Python can. It reads the same files without their `shapeVersion:` lines."
        )
    return (
        f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, "
        f"{os.cpu_count()} cores. Projects have about 90 lines a file and {COMMITS:,} commits. "
        f"A p95 is of {MOST_SAMPLES} samples, or of as many as fit in {SERIES_SECONDS} s "
        f"and at least {FEWEST_SAMPLES}. {comparison}\n"
    )


def main() -> int:
    options = _options()
    # An installed btshape has its bytecode, so a checkout must not compile itself at each start.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    results: dict[str, list[Row]] = defaultdict(list)
    failures = []
    with tempfile.TemporaryDirectory() as scratch:
        store = options.keep or Path(scratch).resolve()
        store.mkdir(parents=True, exist_ok=True)
        for name, description, measure in _jobs(options, store):
            print(f"Measuring {description}", file=sys.stderr)
            try:
                if options.baseline:
                    results[name] += _beside_baseline(measure, options.baseline)
                else:
                    results[name] += list(measure())
            except (WrongAnswer, ServerFailed) as failure:
                failures.append(f"**Failed:** {description}: {failure}\n")
    print(_introduction(options))
    for name, rows in results.items():
        if rows:
            print(table(MEASUREMENTS[name].title, MEASUREMENTS[name].method, rows))
    print(*failures, sep="\n", end="")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
