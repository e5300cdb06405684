"""Runs `btshape replay --live` on a real workspace, and records the exchange with it."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from btshape.live.reading import ANSWER, QUERY
from tests.live.stand_in import FOLDER, RECORDING, StandIn, recording
from tests.oracle.hooks_folder import OracleError
from tests.support import Project

SECRET = "SESAME-42"
CROWD = 5000
BUSY_IN_CROWD = 50
MOST_SECONDS = 5
LOADED = """
Actor subclass: Cart
  state: total :: Integer = 0
  state: coupon = "none"
  coupon: code => self.coupon := code
  total: amount => self.total := amount
  nap => Timer sleep: 600000

Cart subclass: GiftCart
  state: card = nil
  card: money => self.card := money

Value subclass: Money
  field: euros :: Integer = 0

Actor subclass: Till
  state: count = 0
  class supervisionPolicy -> Symbol => #permanent
  initialize => self.count := 1

Supervisor subclass: Floor
  class children => #(Till)

Actor subclass: Lamp
  state: lit = false
"""
EDITED = """
Actor subclass: Cart
  shapeVersion: 2
  state: cents :: Integer = 0
  class migrateFromV1: old => old at: #cents put: (old at: #total) * 100

Cart subclass: GiftCart
  state: card = nil

Value subclass: Money
  field: cents :: Integer = 0

Actor subclass: Till
  shapeVersion: 2
  state: sum = 0
  class migrateFromV1: old => old at: #sum put: (old at: #counted)

Supervisor subclass: Floor
  class children => #(Till)
"""
_SPAWNING = f"""\
Cart spawn total: 7
Cart spawn coupon: "{SECRET}"
(Cart spawnAs: #front) unwrap coupon: "{SECRET}"
napper := Cart spawn
napper nap!
gift := GiftCart spawn
gift card: (Money euros: 5)
gift total: 3
Floor supervise
Lamp spawn withTimeout: 100
"""
_CROWDING = f"""\
1 to: {CROWD} do: [:i | Cart spawnWith: #{{#total => i, #coupon => "code {{i}}"}}]
"""
_NAPPING = "napper := Cart spawn\nnapper nap!\n"
EXPECTED = """\
Live actors of the workspace ID:

1 Till is alive
  1 would be left suspended, because there is no key #counted \
(in `migrateFromV1:`, line 4 of src/Till.bt): PID

4 Carts are alive
  2 would lose a non-default `coupon`: PID, PID named front
  1 could not be read (busy or not answering): PID
  1 would migrate from v1 to v2 (a hook uses `total`; only the default of `coupon` is dropped): PID

1 GiftCart is alive
  1 would lose a non-default `total`: PID
  1 would hold a `Money` that does not match the source: it lacks `cents` and still has `euros`: PID

1 Lamp is alive
  1 would never be migrated, because there is no class `Lamp` any more: PID

From outside the project, and not rehearsed: 1 TimeoutProxy.
The running Beamtalk keeps no shape versions, so its actors were taken to be at v1. \
It runs no hook and suspends no actor: that was rehearsed as a later one does it.
7 actors are alive: 1 would be left suspended; 3 would lose data; 1 would have no class; \
1 could not be read; 1 would reload with nothing lost. \
Not rehearsed: 1 actor from outside the project.
"""


def check_live(beamtalk):
    with tempfile.TemporaryDirectory(prefix="oracle-") as folder:
        faults = [*_real_faults(beamtalk, Path(folder, "real"))] if beamtalk else []
        faults += recorded_faults(Path(folder, "recorded"))
    verdict = f"{len(faults)} faults" if faults else "as expected"
    print("\n  ".join([f"The running workspace: {verdict}", *faults]))
    return not faults


def recorded_faults(folder):
    if recording()["input"] != QUERY:
        raise OracleError(
            f"{RECORDING} is of another query. "
            'Record it with `make oracle BEAMTALK=path OPTIONS="--part live"`.'
        )
    project = Project(folder / "shop").commit(LOADED).work(EDITED)
    stand_in = StandIn(folder / "bin")
    stand_in.workspace(project.root)
    return [*_report_faults(_replay(project, {"PATH": stand_in.search_path}))]


def _replay(project, variables, *options):
    command = [sys.executable, "-m", "btshape", "replay", "--live", *options]
    return _run(command, project.root / "src", variables)


def _run(command, cwd, variables, feed=""):
    return subprocess.run(
        command,
        cwd=cwd,
        env=os.environ | variables,
        input=feed,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )


def _report_faults(done):
    report = re.sub(r"workspace \w+:", "workspace ID:", re.sub(r"<[\d.]+>", "PID", done.stdout))
    if (done.returncode, report, done.stderr) != (1, EXPECTED, ""):
        yield f"it exits with {done.returncode}, and prints:\n{done.stdout}{done.stderr}"


class _Toolchain:
    """The real one, with a home folder of its own."""

    def __init__(self, beamtalk, folder, project):
        self.home = folder / "home"
        self.project = project
        programs = folder / "bin"
        for each in (self.home, programs):
            each.mkdir()
        (programs / "beamtalk").symlink_to(beamtalk)
        self._beamtalk = beamtalk
        self.variables = {
            "HOME": str(self.home),
            "BEAMTALK_HOME": str(self.home),
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        }

    def run(self, *arguments, feed=""):
        done = _run([self._beamtalk, *arguments], self.project.root, self.variables, feed)
        if done.returncode or "Error" in done.stderr:
            raise OracleError(f"`beamtalk {' '.join(arguments)}` failed:\n{done.stderr}")
        return done

    def evaluate(self, lines):
        return self.run("workspace", "attach", feed=lines)

    def replay(self, *options):
        return _replay(self.project, self.variables, *options)

    @contextmanager
    def workspace(self):
        try:
            self.run("repl")
            yield
        finally:
            _run(
                [self._beamtalk, "workspace", "stop", "--force"], self.project.root, self.variables
            )

    def files(self):
        folders = (self.home / ".beamtalk", self.project.root)
        paths = (path for folder in folders for path in folder.rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in paths}


def _real_faults(beamtalk, folder):
    project = Project(folder / "shop").commit(LOADED)
    toolchain = _Toolchain(beamtalk, folder, project)
    yield from _faults_with_no_workspace(toolchain)
    with toolchain.workspace():
        toolchain.evaluate(_SPAWNING)
        project.work(EDITED)
        before = _record(toolchain)
        files = toolchain.files()
        yield from _report_faults(toolchain.replay())
        yield from _traces(files, toolchain.files())
        if _answer(toolchain.evaluate(QUERY).stdout) != before:
            yield "the actors are not as they were before"
        toolchain.evaluate(_CROWDING + _NAPPING * BUSY_IN_CROWD)
        yield from _crowd_faults(toolchain)
    yield from _faults_with_no_workspace(toolchain)


def _faults_with_no_workspace(toolchain):
    done = toolchain.replay()
    if done.returncode != 2 or "No Beamtalk workspace is running" not in done.stderr:
        yield f"with no workspace, it exits with {done.returncode}: {done.stderr}"
    if '"running"' in toolchain.run("workspace", "list", "--json").stdout:
        yield "a workspace is running, though none should be"


def _answer(output):
    return [line for line in output.splitlines() if line.startswith(ANSWER)]


def _record(toolchain):
    (entry,) = json.loads(toolchain.run("workspace", "list", "--json").stdout)
    done = toolchain.evaluate(QUERY)
    output = done.stdout.replace(entry["project_path"], FOLDER)
    exchange = {
        "list": [entry | {"project_path": FOLDER}],
        "input": QUERY,
        # It says goodbye only once its input ends.
        "output": output.removesuffix("Goodbye!\n").splitlines(),
        "errors": done.stderr,
    }
    RECORDING.write_text(json.dumps(exchange, indent=2, ensure_ascii=False) + "\n", "utf-8")
    return _answer(done.stdout)


def _traces(before, after):
    """All that may be written is the node's note that a client has come and gone."""
    for path, content in after.items():
        if content == before.get(path):
            continue
        if path.name == "workspace.log":
            added = content.removeprefix(before[path]).decode().splitlines()
            messages = (json.loads(line)["msg"] for line in added)
            yield from (f"the node logs: {text}" for text in messages if "WebSocket" not in text)
        elif path.name != "metadata.json" or ANSWER.encode() in content:
            yield f"{path} was written"


def _crowd_faults(toolchain):
    start = time.perf_counter()
    done = toolchain.replay("--format", "json")
    seconds = time.perf_counter() - start
    print(f"{CROWD:,} more actors, and {BUSY_IN_CROWD} busy ones: {seconds:.1f} s")
    worst = json.loads(done.stdout or "{}").get("worst", {})
    if (worst.get("loses"), worst.get("not_read")) != (CROWD + 3, BUSY_IN_CROWD + 1):
        yield f"of the crowd it counts {worst}. {done.stderr}"
    if seconds > MOST_SECONDS:
        yield f"the crowd takes more than {MOST_SECONDS} s"
