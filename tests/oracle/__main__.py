"""Compares btshape with what the real Beamtalk runtime answers.

Exits 1 if btshape is wrong about a hook, and 2 if the comparison cannot be made.
"""

import os
import sys
from argparse import ArgumentParser
from pathlib import Path

from tests.oracle import toolchain
from tests.oracle.compare import compare
from tests.oracle.fixes import check_fixes
from tests.oracle.grid import record_messages
from tests.oracle.grid_check import check_grid, summary
from tests.oracle.hooks_folder import OracleError, read_hooks
from tests.oracle.live import check_live
from tests.oracle.old_values import record_old_values
from tests.oracle.recordings import read_answers, write_answers, wrong_labels
from tests.oracle.report import figures, report
from tests.oracle.runs import run_hooks
from tests.oracle.stories import check_stories
from tests.oracle.terms import record_stores, record_terms
from tests.oracle.values import check_values

HOOKS = Path(__file__).with_name("hooks")
RECORDED = Path(__file__).with_name("recorded")
PARTS = {"fixes": check_fixes, "values": check_values, "stories": check_stories, "live": check_live}


def _options():
    parser = ArgumentParser(prog="python -m tests.oracle", description=__doc__)
    add = parser.add_argument
    add("--beamtalk", metavar="PATH", help="a built `beamtalk`, to record the answers afresh")
    add("--extra", type=Path, metavar="FOLDER", help="more hooks, with figures of their own")
    add("--only", nargs="+", metavar="NAME", help="compare only these hooks or topics")
    add("--part", choices=PARTS, help="record and compare only these scenarios")
    add("--verbose", action="store_true", help="list the hooks behind every figure")
    return parser.parse_args()


def _record(beamtalk, folders):
    for folder, recording in folders.items():
        hooks = read_hooks(folder)
        write_answers(recording, hooks, run_hooks(beamtalk, hooks))
    record_messages(beamtalk)
    record_old_values(beamtalk)
    record_terms(beamtalk, RECORDED / "terms")
    record_stores(beamtalk, RECORDED / "stores")
    (RECORDED / "toolchain.txt").write_text(toolchain.version(beamtalk) + "\n", "utf-8")


def _compare(folder, recording, only):
    hooks = read_hooks(folder)
    answers = read_answers(recording, hooks)
    if wrong := "\n".join(wrong_labels(hooks, answers)):
        raise OracleError(wrong)
    if only:
        hooks = [hook for hook in hooks if hook.name in only or hook.topic in only]
    return [compare(hook, answers[hook.name]) for hook in hooks]


def _run(options):
    beamtalk = options.beamtalk and toolchain.locate(options.beamtalk)
    if options.part:
        return int(not PARTS[options.part](beamtalk))
    folders = {HOOKS: RECORDED / "hooks.jsonl"}
    if options.extra:
        folders[options.extra] = options.extra / "recorded" / "hooks.jsonl"
    if beamtalk:
        _record(beamtalk, folders)
    everything = []
    for folder, recording in folders.items():
        if comparisons := _compare(folder, recording, options.only):
            print(report(os.path.relpath(folder), comparisons, options.verbose))
            everything += comparisons
    if not everything:
        raise OracleError(f"No hook or topic is named {' or '.join(options.only)}.")
    is_wrong = any(figure.is_fault and figure.cases for figure in figures(everything))
    if not options.only:
        grid = check_grid()
        print("\n  ".join([f"The message table: {summary(grid)}", *grid.faults]))
        are_right = [check(beamtalk) for check in PARTS.values()]
        is_wrong = is_wrong or bool(grid.faults) or not all(are_right)
    return int(is_wrong)


def main():
    try:
        return _run(_options())
    except OracleError as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
