"""`btshape replay --live`."""

import json
import os
from argparse import Namespace
from collections.abc import Iterator

from btshape.cli.context import opened
from btshape.cli.replay_report import counts_as_data, exit_status
from btshape.cli.terminal import printable, shown_path, styled
from btshape.history.failures import CannotCheck
from btshape.live import report
from btshape.live.effects import Kind
from btshape.live.folders import project_folders
from btshape.live.reading import Pid, read_actors
from btshape.live.rehearsal import LiveClass, Rehearsal, rehearse

_STYLES = {Kind.SUSPENDED: "error", Kind.LOSES: "error", Kind.MIGRATES: "good"}


def run(options: Namespace) -> int:
    if options.against or options.read_as:
        raise CannotCheck("--against and --as are for stored data, and do not go with --live.")
    with opened() as (workspace, _):
        reading = read_actors(project_folders(workspace, os.path.realpath(".")))
        rehearsal = rehearse(workspace, reading)
    if options.format == "json":
        print(json.dumps(_as_data(rehearsal), indent=2))
    else:
        print("\n".join(_lines(rehearsal)))
    return exit_status(rehearsal.tally) or (2 if rehearsal.worst[Kind.NOT_READ] else 0)


def _lines(rehearsal: Rehearsal) -> Iterator[str]:
    yield printable(f"{report.title(rehearsal)}:")
    for heading, lines in report.sections(rehearsal):
        yield f"\n{styled(heading, 'bold')}"
        for kind, sentence, pids in lines:
            # A hook's error may quote a String of several lines.
            one_line = " ".join(sentence.split())
            yield f"  {styled(one_line, _STYLES.get(kind, 'warning'))}: {printable(pids)}"
    yield ""
    yield from map(printable, report.notes(rehearsal))
    yield report.summary(rehearsal)


def _as_data(rehearsal: Rehearsal) -> dict[str, object]:
    worst = rehearsal.worst
    foreign = rehearsal.foreign.items()
    return {
        **counts_as_data(rehearsal.tally),
        "not_read": worst[Kind.NOT_READ],
        "workspaces": [{"id": node.name, "project": node.folder} for node in rehearsal.nodes],
        "summary": report.summary(rehearsal),
        "notes": [*report.notes(rehearsal)],
        "worst": {kind.value: worst[kind] for kind in Kind},
        "live": [*map(_class_data, rehearsal.classes)],
        "foreign": [{"name": name, "actors": _pids_data(pids)} for name, pids in foreign],
    }


def _class_data(live_class: LiveClass) -> dict[str, object]:
    return {
        "name": live_class.name,
        "module": live_class.module,
        "path": live_class.path and shown_path(live_class.path),
        "alive": live_class.alive,
        "effects": [
            {**effect._asdict(), "count": len(pids), "actors": _pids_data(pids)}
            for effect, pids in report.ranked_effects(live_class)
        ],
    }


def _pids_data(pids: list[Pid]) -> list[dict[str, str | None]]:
    return [{"pid": pid.text, "name": pid.name, "workspace": pid.node} for pid in pids]
