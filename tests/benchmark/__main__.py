"""Runs the chosen measurements and prints their tables. Exits 1 if an answer was wrong."""

import os
import platform
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tests.benchmark.catalog import MEASUREMENTS
from tests.benchmark.client import ServerFailed
from tests.benchmark.hierarchy import SMALLEST
from tests.benchmark.projects import COMMITS, generate
from tests.benchmark.sampling import FEWEST_SAMPLES, MOST_SAMPLES, SERIES_SECONDS, WrongAnswer
from tests.benchmark.tables import Row, table
from tests.benchmark.trial import Trial


def _options() -> Namespace:
    def path(text: str) -> Path:
        return Path(text).resolve()

    parser = ArgumentParser(prog="python -m tests.benchmark", description=__doc__)
    add = parser.add_argument
    add("--peer", type=path, metavar="PATH", help="the official beamtalk-lsp, to compare with")
    add("--corpus", type=path, metavar="PATH", help="a checkout of Beamtalk, for `check --all`")
    add("--sizes", type=int, nargs="+", default=[100, 1000, 5000], metavar="FILES")
    add("--only", nargs="+", choices=MEASUREMENTS, metavar="NAME", help=", ".join(MEASUREMENTS))
    add("--keep", type=path, metavar="DIR", help="keep generated projects here, and reuse them")
    options = parser.parse_args()
    if min(options.sizes) < SMALLEST:
        parser.error(f"a project needs at least {SMALLEST} files")
    if options.peer and not (options.peer.is_file() and os.access(options.peer, os.X_OK)):
        parser.error(f"{options.peer} is not a program")
    if options.corpus and not options.corpus.is_dir():
        parser.error(f"{options.corpus} is not a folder")
    if "corpus" in (options.only or ()) and not options.corpus:
        parser.error("the measurement `corpus` needs --corpus")
    return options


def _jobs(options: Namespace, store: Path) -> Iterator[tuple[str, str, Iterator[Row]]]:
    """Size by size, so that only one peer is in memory at a time."""
    chosen = {name: MEASUREMENTS[name] for name in options.only or MEASUREMENTS}
    sized = [name for name, each in chosen.items() if each.takes == "trial"]
    for size in options.sizes if sized else ():
        with Trial(generate(size, store), options.peer, size == max(options.sizes)) as trial:
            for name in sized:
                yield name, f"{name} at {size:,} files", chosen[name].rows(trial)
    for name, each in chosen.items():
        if each.takes == "nothing":
            yield name, name, each.rows()
        elif each.takes == "corpus" and options.corpus:
            yield name, name, each.rows(options.corpus)


def _introduction(has_peer: bool) -> str:
    comparison = (
        "The peer, beamtalk-lsp, also checks types, waits 150 ms after an edit, and starts faster "
        "than Python can. It reads the same files without their `shapeVersion:` lines."
        if has_peer
        else "The baseline is a bare pygls server, which answers at once with nothing."
    )
    return (
        f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, "
        f"{os.cpu_count()} cores. Projects have about 90 lines a file and {COMMITS:,} commits. "
        f"A p95 is of {MOST_SAMPLES} samples, or of as many as fit in {SERIES_SECONDS} s "
        f"and at least {FEWEST_SAMPLES}. {comparison}\n"
    )


def main() -> int:
    options = _options()
    results: dict[str, list[Row]] = defaultdict(list)
    failures = []
    with tempfile.TemporaryDirectory() as scratch:
        store = options.keep or Path(scratch).resolve()
        store.mkdir(parents=True, exist_ok=True)
        for name, description, rows in _jobs(options, store):
            print(f"Measuring {description}", file=sys.stderr)
            try:
                results[name] += list(rows)
            except (WrongAnswer, ServerFailed) as failure:
                failures.append(f"**Failed:** {description}: {failure}\n")
    print(_introduction(options.peer is not None))
    for name, rows in results.items():
        if rows:
            print(table(MEASUREMENTS[name].title, MEASUREMENTS[name].method, rows))
    print(*failures, sep="\n", end="")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
