"""Reads fixes.txt, and has btshape write each scenario's hook. README.md describes the format."""

import re
from dataclasses import dataclass
from pathlib import Path

from btshape.edits.text import Edit
from btshape.features.completion import completions
from btshape.features.field_conversion import field_conversions
from btshape.features.squashing import squashes
from tests.oracle.hooks_folder import OracleError
from tests.support import rename_at

SCENARIOS = Path(__file__).with_name("fixes.txt")
_RUN = re.compile(r"^v(\d+): (.*) gives (.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Run:
    start: int
    input: str
    expected: str  # a Dictionary of all the fields, or `an error: PART OF ITS TEXT`


@dataclass(frozen=True)
class Scenario:
    name: str
    actions: list[str]
    runs: list[Run]
    versions: list[str]


def read_scenarios():
    texts = re.split(r"^=== ", SCENARIOS.read_text("utf-8"), flags=re.MULTILINE)[1:]
    return [*map(_scenario, texts)]


def _scenario(text):
    name = text.partition("\n")[0]
    # All are compiled as one package, so each needs class names of its own.
    text = re.sub(r"\b(Base|Part)\b", rf"{name}\1", re.sub(r"\bIt\b", name, text))
    head, *versions = re.split(r"^---\n", text, flags=re.MULTILINE)
    actions = re.findall(r"^by: (.*)$", head, flags=re.MULTILINE)
    runs = [Run(int(start), given, expected) for start, given, expected in _RUN.findall(head)]
    if not (actions and runs and versions) or 1 + len(actions + runs) != len(head.splitlines()):
        raise OracleError(f"{SCENARIOS}, {name}: expected `by:` lines, runs and versions.")
    return Scenario(name, actions, runs, versions)


def act(scenario, project):
    """Answers the text of every class afterwards, by name."""
    for action in scenario.actions:
        perform(project, scenario.name, action)
    return classes_of(project)


def perform(project, name, action):
    verb, _, argument = action.partition(" ")
    before = classes_of(project)
    _ACTIONS[verb](project, name, argument)
    if classes_of(project) == before:
        raise OracleError(f"{name}: `{action}` is not on offer, or changes nothing.")


def classes_of(project):
    return {path.stem: path.read_text("utf-8") for path in sorted(project.root.glob("src/*.bt"))}


def _quick_fix(project, _name, title):
    offers = (fix for finding in project.findings() for fix in finding.fixes())
    if chosen := next((fix for fix in offers if re.match(title, fix.title)), None):
        project.apply(chosen.edits)


def _fix_all(project, _name, _argument):
    project.run("check", "--fix")


def _complete(project, name, _argument):
    path = project.write(f"src/{name}.bt", project.text(name) + "\n  mig")
    with project.workspace() as workspace:
        source = workspace.tree.source(str(path))
        item = completions(workspace, source, len(source.text))[0]
        project.apply([Edit(source, item.span, item.text.replace("\n", "\n  ") + "\n")])


def _rename(project, _name, argument):
    holder, old, new = argument.split()
    with project.workspace() as workspace:
        source = workspace.tree.source(str(project.path(holder)))
        offset = source.text.index(f": {old}") + 3
        project.apply(rename_at(workspace, source, offset, new).edits)


def _convert(project, name, field):
    with project.workspace() as workspace:
        source = workspace.tree.source(str(project.path(name)))
        line = source.lines.line_of(source.text.index(f": {field}"))
        project.apply(field_conversions(workspace.project, source, line)[0].edits)


def _squash(project, name, _argument):
    with project.workspace() as workspace:
        source = workspace.tree.source(str(project.path(name)))
        line = source.lines.line_of(source.text.index("shapeVersion:"))
        project.apply(squashes(workspace.project, source, line)[0].edits)


_ACTIONS = {
    "squash": _squash,
    "convert": _convert,
    "fix": _quick_fix,
    "--fix": _fix_all,
    "completion": _complete,
    "rename": _rename,
}
