"""What the benchmark asks a server about two edited files, and what btshape must answer."""

from typing import NamedTuple

from tests.benchmark.client import Client, position
from tests.benchmark.trial import Trial


class Question(NamedTuple):
    label: str
    method: str
    params: dict[str, object]
    expected: str  # somewhere in the answer


def about_dropped_field(trial: Trial, client: Client, keystroke: int) -> list[Question]:
    """Edits the large class first, so that no answer can be a remembered one."""
    large = trial.hierarchy.large
    dropped, kept = large.fields[:2]
    text = trial.project.text(large).replace(large.declaration(dropped), "")
    text = text.replace("    total + 1\n", f"    {keystroke} + total + self.{kept}\n")
    uri = client.uri(large.path)
    diagnostics = client.edit(uri, text)
    document = {"textDocument": {"uri": uri}}
    name = position(text, text.index(f"subclass: {large.name}") + len("subclass: "))
    dot = position(text, text.index("+ total + self.") + len("+ total + self."))
    on_line = [each for each in diagnostics if each["range"]["start"]["line"] == name["line"]]
    action = {"range": {"start": name, "end": name}, "context": {"diagnostics": on_line}}
    return [
        Question("Field completion", "textDocument/completion", document | {"position": dot}, kept),
        Question("Hover, 900 lines", "textDocument/hover", document | {"position": name}, kept),
        Question("Code action", "textDocument/codeAction", document | action, "migrateFromV1:"),
        Question("Pre-save check", "btshape/saveCheck", document, dropped),
    ]


def about_bump(trial: Trial, client: Client, keystroke: int) -> list[Question]:
    """Raises the version of the 20-version class and begins to type its hook."""
    veteran = trial.hierarchy.veteran
    last = veteran.versions
    text = trial.project.text(veteran).replace(f"shapeVersion: {last}", f"shapeVersion: {last + 1}")
    text = text.replace(veteran.declaration(f"quota{last}"), veteran.declaration("allowance"))
    text = text.replace("    total + 1\n", f"    total + {keystroke}\n") + "\n  class mig"
    text = trial.as_read_by(client, text)
    uri = client.uri(veteran.path)
    client.edit(uri, text)

    def at(offset: int) -> dict[str, object]:
        return {"textDocument": {"uri": uri}, "position": position(text, offset)}

    name = text.index(f"subclass: {veteran.name}") + len("subclass: ")
    return [
        Question(
            "Hook completion", "textDocument/completion", at(len(text)), f"migrateFromV{last}:"
        ),
        Question("Hover, 20 versions", "textDocument/hover", at(name), f"quota{last // 2}"),
    ]
