"""Runs the chains that some of tests/edits/stories.py end with, for real, against their model."""

import re
import tempfile
from contextlib import closing

from tests.edits.model import version_in
from tests.edits.stories import Story
from tests.oracle.hooks_folder import Bug, Hook
from tests.oracle.literals import normal_form
from tests.oracle.runs import run_hooks
from tests.support import Project

_SEEDS = range(20)
_CLAUSE = re.compile(r"^ *shapeVersion: \d+\n", re.MULTILINE)


def _cases(seed):
    """For each stored instance, a class that runs its chain, and the data that it must give."""
    with tempfile.TemporaryDirectory() as folder:
        with closing(Story(Project(folder), seed, prefix=f"Story{seed}")) as story:
            story.play(rounds=5)
    classes = {kind.name: _CLAUSE.sub("", text) for kind, text in story.texts.items()}
    for number, instance in enumerate(story.instances):
        if not instance.is_forgotten:
            name = f"{instance.kind.name}Run{number}"
            text = _driver(name, instance, story.texts[instance.kind])
            hook = Hook(name, "stories", Bug.NONE, "", (instance.literal,), (), "", text, classes)
            yield hook, instance.expected


def _driver(name, instance, text):
    chain = "old"
    for step in range(instance.version, version_in(text)):
        if f"class migrateFromV{step}:" in text:
            chain = f"({instance.kind.name} migrateFromV{step}: {chain})"
    slots = "".join(f"  state: {slot.declaration}\n" for slot in instance.kind.slots)
    return f"Actor subclass: {name}\n{slots}  class migrateFromV1: old => {chain}\n"


def check_stories(beamtalk):
    """Prints the figure, and answers whether all data arrives. Nothing is recorded."""
    if not beamtalk:
        print("Random edits and fixes: not run, as that takes BEAMTALK=path")
        return True
    cases = [case for seed in _SEEDS for case in _cases(seed)]
    answers = run_hooks(beamtalk, [hook for hook, _ in cases])
    wrong = []
    for hook, expected in cases:
        (real,) = answers[hook.name]
        entries = ", ".join(f"#{key} => {text}" for key, text in real.get("fields", {}).items())
        if "error" in real or normal_form(f"#{{{entries}}}") != normal_form(expected):
            wrong.append(f"  {hook.name}: expected {expected}; really {real}")
    print(f"Random edits and fixes: {len(_SEEDS)} stories\n")
    print(f"{'Runs that differ from the model':41}  {len(wrong):3} of {len(cases):3}")
    print(*wrong, sep="\n")
    return not wrong
