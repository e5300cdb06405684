"""Records the external-term bytes of real actor states and Values."""

import base64
import json
import re
from pathlib import Path

from tests.oracle import toolchain
from tests.oracle.literals import entries, spell

SAMPLES = Path(__file__).with_name("samples")
_QUESTION = """\
subject := [
{statements}
] value
term := (subject isKindOf: Actor) ifTrue: [self stateOf: subject] ifFalse: [subject]
#(subject class name, (self bytesOf: term), (self entriesOf: term))"""
_STORE = """\
terms := [
{statements}
] value
terms do: [:term | (File appendBinary: "{name}" contents: (Binary serialize: term)) unwrap]
(File readBinary: "{name}") unwrap asBase64"""


def record_terms(beamtalk, folder):
    """Writes NAME.term for each sample, and index.json with what the runtime says each holds."""
    answers = _ask(beamtalk, _QUESTION, "samples.txt")
    folder.mkdir(parents=True, exist_ok=True)
    for path in folder.glob("*.term"):
        path.unlink()
    index = {}
    for name, (class_name, encoded, contents) in answers.items():
        (folder / f"{name}.term").write_bytes(base64.b64decode(encoded))
        keys = {key: spell(value) for key, value in sorted(entries(contents).items())}
        index[name] = {"class": class_name, "keys": keys}
    text = json.dumps(index, indent=2, ensure_ascii=False)
    (folder / "index.json").write_text(text + "\n", "utf-8")


def record_stores(beamtalk, folder):
    """Writes NAME.log for each store, as the runtime's `File appendBinary:` left it."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, encoded in _ask(beamtalk, _STORE, "stores.txt").items():
        (folder / f"{name}.log").write_bytes(base64.b64decode(encoded))


def _ask(beamtalk, question, listing):
    sources = {
        path.relative_to(SAMPLES / "src").as_posix(): path.read_text("utf-8")
        for path in SAMPLES.glob("src/**/*.bt")
    }
    samples = _samples(listing).items()
    questions = {name: question.format(name=name, statements=text) for name, text in samples}
    return toolchain.ask(beamtalk, sources, questions)


def _samples(listing):
    text = (SAMPLES / listing).read_text("utf-8")
    parts = re.split(r"^=== (\S+)\n", text, flags=re.MULTILINE)[1:]
    return dict(zip(parts[::2], parts[1::2], strict=True))
