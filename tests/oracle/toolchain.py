"""Builds and runs a throwaway package with the real `beamtalk`."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.oracle.hooks_folder import OracleError

MANIFEST = '[package]\nname = "shop"\nversion = "0.1.0"\n'
_MARK = "ORACLE "
_TIMEOUT_SECONDS = 1200
_DIAGNOSTIC = re.compile(r"^  \u00d7 (.+?)\n +╭─\[[^\n]*?src/([^:\n]+):", re.MULTILINE | re.DOTALL)


class Outcome(NamedTuple):
    answers: dict
    diagnostics: dict[str, list[str]]  # the compiler's warnings and hints, by path under src/


def locate(command):
    found = shutil.which(command)
    if not found:
        raise OracleError(f"{command} is not a program.")
    return os.path.abspath(found)


def version(beamtalk):
    return _run([beamtalk, "--version"], cwd=None).stdout.strip()


def ask(beamtalk, sources, questions, probe="Probe"):
    return build_and_ask(beamtalk, sources, questions, probe).answers


def build_and_ask(beamtalk, sources, questions, probe="Probe"):
    """Answers all the questions in one run of the toolchain.

    `sources` maps paths under src/ to their text. `questions` maps keys to Beamtalk statements,
    which can use the methods of the probe on `self` and whose value can be written as JSON.
    """
    files = {**sources, "Main.bt": _main(questions, probe)}
    for name in ("Probe.bt", f"{probe}.bt"):
        files[name] = Path(__file__).with_name(name).read_text("utf-8")
    with tempfile.TemporaryDirectory(prefix="oracle-") as folder:
        Path(folder, "beamtalk.toml").write_text(MANIFEST, "utf-8")
        for name, text in files.items():
            path = Path(folder, "src", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        done = _run([beamtalk, "run", "Main", "run"], cwd=folder)
    lines = [line for line in done.stdout.split("\n") if line.startswith(_MARK)]
    answers = dict(json.loads(line.removeprefix(_MARK)) for line in lines)
    if len(answers) != len(questions):
        raise OracleError(f"The runtime answered {len(answers)} of {len(questions)} questions.")
    by_key = {key: answers[index] for index, key in enumerate(questions)}
    return Outcome(by_key, _diagnostics(done.stderr))


def _diagnostics(report):
    found = {}
    for message, path in _DIAGNOSTIC.findall(report):
        words = " ".join(message.replace("│", " ").split())
        found.setdefault(path, []).append(words)
    counts = re.findall(r"(\d+) (?:warning|hint)", report.partition("\n  Total ")[2])
    if sum(map(int, counts)) != sum(map(len, found.values())):
        raise OracleError(f"Cannot read the compiler's diagnostics:\n{report}")
    return found


def _main(questions, probe):
    lines = [f"{probe} subclass: Main", "  class run =>"]
    lines.append(f"    0 to: {len(questions) - 1} do: [:i | Main new answer: i]")
    lines.append('  answer: i => self report: i data: (self perform: "question{i}" asAtom)')
    for index, statements in enumerate(questions.values()):
        lines.append(f"  question{index} =>")
        lines += [f"    {line}" for line in statements.splitlines()]
    return "\n".join(lines) + "\n"


def _run(command, cwd):
    try:
        done = subprocess.run(
            command,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise OracleError(f"Cannot run {command[0]}: {error}") from None
    if done.returncode:
        raise OracleError(f"{command[0]} failed:\n{done.stderr}")
    return done
