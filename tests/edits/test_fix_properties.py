"""Seeded histories of random changes: every fix on offer, for every finding, must be sound."""

import random

import pytest

from tests.support import assert_sound, history

TYPES = [
    ":: Integer = 0",
    ":: Float = 0.0",
    ':: String = ""',
    ":: Integer | Nil = nil",
    ":: Array = #[]",
    ":: List = #()",
    "= 0",
    "= nil",
    ":: Integer",
]


def changed(rng, fields, names):
    fields = dict(fields)
    for _ in range(rng.randint(1, 2)):
        name, kind = rng.choice(list(fields)), rng.choice(["drop", "add", "rename", "retype"])
        if kind == "retype" or kind == "add":
            fields[name if kind == "retype" else next(names)] = rng.choice(TYPES)
        elif kind == "rename":
            fields[next(names)] = fields.pop(name)
        elif len(fields) > 1:
            del fields[name]
    return fields


def versions(seed):
    """One or two commits of a class, perhaps with a subclass, then an uncommitted change."""
    rng, names = random.Random(seed), (f"f{number}" for number in range(99))
    heading = rng.choice(["", "typed ", "abstract "]) + "Actor subclass: Base\n"
    child = rng.choice(["", "Base subclass: Child\n  state: own = 1\n"])
    fields = {next(names): rng.choice(TYPES[:-1]) for _ in range(3)}

    def text(version):
        clause = f"  shapeVersion: {version}\n" * (version > 1)
        slots = "".join(f"  state: {name} {rest}\n" for name, rest in fields.items())
        return heading + clause + slots + child

    texts, version = [text(1)], 1
    if rng.random() < 0.5:
        fields[next(names)], version = rng.choice(TYPES[:-1]), 2
        texts.append(text(2))
    fields = changed(rng, fields, names)
    return [*texts, text(version + (rng.random() < 0.4))]


def try_all_fixes(seed):
    """Answers the fixed texts."""
    texts, results = versions(seed), []
    with history(*texts) as project:
        found = project.findings()
        for finding in found:
            for fix in finding.fixes():
                assert_sound(project, found, finding, fix)
                results.append(project.text("Base"))
                project.work(texts[-1])
    return results


@pytest.mark.parametrize("first", range(0, 60, 20))
def test_every_fix_is_sound(first):
    assert sum(len(try_all_fixes(seed)) for seed in range(first, first + 20)) > 20
