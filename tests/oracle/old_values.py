"""Records what the runtime answers for expressions on Values of an earlier shape."""

import json
from pathlib import Path

from tests.oracle import toolchain
from tests.oracle.hooks_folder import SUPPORT, supporting_classes

RECORDING = Path(__file__).with_name("recorded") / "old_values.jsonl"
_CLASSES = ("GameSave", "BonusSave", "TypedSave")


def classes():
    support = supporting_classes(Path(__file__).with_name("hooks") / SUPPORT)
    return {name: support[name] for name in _CLASSES}


def expressions():
    lines = Path(__file__).with_name("old_values.txt").read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("//")]


def with_old_values(expression):
    return f"[:v :w | {expression}] value: (GameSave level: 3) value: (GameSave level: 4)"


def record_old_values(beamtalk):
    """Each answer is an error, or the bytes of the serialised result."""
    sources = {f"{name}.bt": text for name, text in classes().items()}
    questions = {
        text: f"self attempt: [self bytesOf: ({with_old_values(text)})]" for text in expressions()
    }
    rows = (
        {"expression": text, "error": real["error"]}
        if "error" in real
        else {"expression": text, "term": real["value"][1]}
        for text, real in toolchain.ask(beamtalk, sources, questions).items()
    )
    RECORDING.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")


def recorded():
    rows = map(json.loads, RECORDING.read_text("utf-8").splitlines())
    return {row["expression"]: row for row in rows}
