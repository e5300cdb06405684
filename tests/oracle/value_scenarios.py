"""Reads values.txt, and has btshape fix each scenario's changes. README.md describes the format."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from tests.oracle.fix_scenarios import classes_of, perform
from tests.oracle.hooks_folder import OracleError
from tests.support import history

SCENARIOS = Path(__file__).with_name("values.txt")
_DIRECTIVE = re.compile(r"^([a-z]+): (.*)\n", re.MULTILINE)
_COMMENT = re.compile(r"^//.*\n", re.MULTILINE)
_SETTINGS = ("with", "holds", "stores", "read", "gives", "meant", "hint")
_STEPS = ("sample", "edit", "add", "by")
_WARNINGS = ("embedded-value-not-migrated", "stored-value-changed")


@dataclass(frozen=True)
class Scenario:
    name: str
    classes: str
    settings: dict[str, str]
    steps: list[tuple[str, str]]


@dataclass(frozen=True)
class Sample:
    age: int  # of the code that writes it
    old: str
    new: str


@dataclass
class Story:
    """The text of every class at each age, the last being the fixed code."""

    scenario: Scenario
    ages: list[dict[str, str]]
    unfixed: dict[str, str] = field(default_factory=dict)  # the last age before its fix
    samples: list[Sample] = field(default_factory=list)
    findings_left: list[str] = field(default_factory=list)


def read_scenarios():
    parts = re.split(r"^=== (.+)\n", _COMMENT.sub("", SCENARIOS.read_text("utf-8")), flags=re.M)
    texts = dict(zip(parts[1::2], parts[2::2], strict=True))
    scenarios = []
    for name, text in texts.items():
        if name.startswith("change "):
            continue
        changes = dict(_DIRECTIVE.findall(text)).get("with", "").split()
        if not changes:
            scenarios.append(_scenario(name, text))
        scenarios += [_scenario(name + each, text + texts[f"change {each}"]) for each in changes]
    return scenarios


def _scenario(name, text):
    lines = [(key, value.replace("\\n", "\n")) for key, value in _DIRECTIVE.findall(text)]
    if unknown := [key for key, _ in lines if key not in _SETTINGS + _STEPS]:
        raise OracleError(f"{SCENARIOS}, {name}: cannot read `{unknown[0]}:`.")
    settings = {key: value for key, value in lines if key in _SETTINGS}
    steps = [(key, value) for key, value in lines if key in _STEPS]
    if not settings.keys() & {"holds", "stores"} or not steps or steps[-1][0] != "by":
        raise OracleError(f"{SCENARIOS}, {name}: expected `holds:` or `stores:`, and `by:` last.")
    return Scenario(name, _DIRECTIVE.sub("", text), settings, steps)


def story_of(scenario):
    with history(scenario.classes, scenario.classes) as project:
        story = Story(scenario, [classes_of(project)])
        for verb, argument in scenario.steps:
            if verb == "sample":
                old, _, new = argument.partition(" becomes ")
                story.samples.append(Sample(len(story.ages) - 1, f"({old})", f"({new})"))
            elif verb == "by":
                _fix(story, project, argument)
            else:
                _edit(scenario, project, verb, argument)
        return story


def _edit(scenario, project, verb, argument):
    name, _, change = argument.partition(": ")
    text = project.text(name)
    if verb == "add":
        project.write(f"src/{name}.bt", f"{text}  {change}\n")
        return
    old, _, new = change.partition(" ~>")
    if old not in text:
        raise OracleError(f"{scenario.name}: `{name}` has no `{old}`.")
    project.write(f"src/{name}.bt", text.replace(old, new.removeprefix(" "), 1))


def _fix(story, project, action):
    name = story.scenario.name
    if not any(each.startswith(_WARNINGS) for each in project.check()):
        raise OracleError(f"{name}: btshape does not warn of change {len(story.ages)}.")
    story.unfixed = classes_of(project)
    perform(project, name, action)
    story.findings_left += project.check()
    story.ages.append(classes_of(project.commit()))
