"""A `beamtalk` that plays back what the real one printed, as it is or with changes."""

import base64
import json
import os
from pathlib import Path

from btshape.live.reading import ANSWER
from btshape.storage.encoding import encode

RECORDING = Path(__file__).parent.parent / "oracle" / "recorded" / "live.json"
FOLDER = "<project>"
# Like the real one, `attach` goes on until its input ends, and only then saves its history.
_SCRIPT = """\
#!/bin/sh
cd "{folder}"
echo "$*" >> calls
case "$2" in
  list) {on_list};;
  attach) {on_attach};;
esac
"""
_LIST = "cat list"
_ATTACH = 'head -n 2 > input; cat errors >&2; cat "output-$3"; cat > rest; cp input history'


def recording():
    return json.loads(RECORDING.read_text("utf-8"))


class StandIn:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self._recorded = recording()
        self._workspaces = []
        (self.folder / "list").write_text("[]\n")
        (self.folder / "errors").write_text(self._recorded["errors"], "utf-8")
        self.script()

    @property
    def search_path(self):
        return f"{self.folder}{os.pathsep}{os.environ['PATH']}"

    def script(self, on_list=_LIST, on_attach=_ATTACH):
        program = self.folder / "beamtalk"
        program.write_text(_SCRIPT.format(folder=self.folder, on_list=on_list, on_attach=on_attach))
        program.chmod(0o755)

    def workspace(self, project, answer=None, name="shop", status="running"):
        """`answer` replaces the recorded one: text as it is, and anything else as JSON."""
        (entry,) = self._recorded["list"]
        changes = {"workspace_id": name, "project_path": str(project), "status": status}
        self._workspaces.append(entry | changes)
        (self.folder / "list").write_text(json.dumps(self._workspaces, indent=2))
        lines = [line.replace(FOLDER, str(project)) for line in self._recorded["output"]]
        if answer is not None:
            text = answer if isinstance(answer, str) else f"{ANSWER} {json.dumps(answer)}"
            lines = [text if line.startswith(ANSWER) else line for line in lines]
        (self.folder / f"output-{name}").write_text("\n".join(lines) + "\n", "utf-8")

    def complain(self, text):
        (self.folder / "errors").write_text(text, "utf-8")

    def written(self, name):
        path = self.folder / name
        return path.read_text("utf-8") if path.exists() else None


def encoded(term):
    return base64.b64encode(encode(term)).decode()
