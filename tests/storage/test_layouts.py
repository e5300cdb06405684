"""Running plain hooks once for each layout gives the report that running them every time does."""

import random

import pytest

from btshape.chains.dry_run import Migrator
from btshape.evaluator.values import FALSE, NIL, TRUE, Dict, Float, Instance, SequenceValue, symbol
from btshape.storage.encoding import encode
from btshape.storage.replay import Replay

KEYS = ("a", "b", "c")
# Each row has one layout, or looks as if it might.
ALIKE = [
    (0, 1, -7, 2**63, 2**39_999),
    (Float(0), Float(-1.5), Float(1e19), Float(1e308)),
    ("", "12", "tea", b"\xff"),
    (NIL, TRUE, FALSE, symbol("x")),
    ((), (1, 2), ("a", NIL), (300,), ((1,),), (Instance("Money", Dict({})),)),
    (Dict({}), Dict({symbol("a"): 1}), Instance("Money", Dict({symbol("cents"): 1}))),
]
PLAIN = [
    "old at: #K put: (old at: #K)",
    "old at: #K put: (old at: #K) * 100 + 1",
    "old at: #K put: (old at: #K ifAbsent: [0]) - 1",
    "old removeKey: #K",
    "(old includesKey: #K) ifTrue: [old at: #K put: #(1, (old at: #K))] ifFalse: [old]",
    "(old at: #K) ifTrue: [old removeKey: #K] ifFalse: [old]",
    '(old at: #K) ifNil: [old at: #K put: "x"] ifNotNil: [:it | old at: #K put: it]',
    "#{#K => ((old at: #K) at: #K ifAbsent: [1])}",
    "x := old at: #K. old at: #K put: x isNil not",
]
NOT_PLAIN = [
    "old at: #K put: (old at: #K) asInteger",
    "old at: #K put: 1 / (old at: #K)",
    "old at: #K put: (old at: #K) * (old at: #K)",
    "old at: #K put: (old at: #K) * 1.0e300",
    f"old at: #K put: (old at: #K) * {10**300}",
    "(old at: #K) =:= 0 ifTrue: [old removeKey: #K] ifFalse: [old]",
    "old at: (old at: #K) put: 1",
    "#{(old at: #K) => 1}",
    "old at: #K put: ((old at: #K) at: 1)",
    "(old at: #K) match: [0 -> #{}; _ -> old]",
    "self check: old",
]
CLASS = """
Value subclass: Money
  field: cents = 0

{kind} subclass: It
  shapeVersion: 3
  /// Deprecated.
  {slot}: a = 0
  {slot}: b :: {annotation}
  class migrateFromV1: old => {first}
  class migrateFromV2: old => {second}
  class check: old => (old at: #a) =:= 0 ifTrue: [old] ifFalse: [self error: "no"]
"""


def envelope(version, fields):
    return SequenceValue("Tuple", (symbol("beamtalk_shape"), symbol("It"), version, Dict(fields)))


def actor_state(version, fields):
    internal = {symbol("__class_mod__"): symbol("bt@shop@it"), symbol("__shape_version__"): version}
    return Dict(fields | internal)


def some_terms(chance):
    for _ in range(25):
        rows = {symbol(key): chance.choice(ALIKE) for key in KEYS if chance.random() < 0.9}
        version = chance.choice([1, 1, 2, 2, 3, 4])
        for _ in range(12):
            fields = {key: chance.choice(row) for key, row in rows.items()}
            yield chance.choice([envelope, actor_state])(version, fields)


def with_keys(chance, hook):
    first, *rest = hook.split("#K")
    return first + "".join(f"#{chance.choice(KEYS)}{part}" for part in rest)


@pytest.mark.parametrize("hook", PLAIN + NOT_PLAIN, ids=lambda hook: hook[:50])
@pytest.mark.parametrize("seed", range(3))
def test_the_report_is_that_of_running_every_term(project, monkeypatch, hook, seed):
    chance = random.Random(f"{seed} {hook}")
    kind, slot = chance.choice([("Actor", "state"), ("Value", "field")])
    annotation = chance.choice(["Integer", "String", "List(Integer)", "#x | Float"])
    first, second = with_keys(chance, chance.choice(PLAIN)), with_keys(chance, hook)
    parts = {"first": first, "second": second, "annotation": annotation}
    project.work(CLASS.format(kind=kind, slot=slot, **parts))
    project.write("data.etf", encode(tuple(some_terms(chance))))
    with_shortcut = project.run("replay", "data.etf", "--format", "json")
    monkeypatch.setattr(Replay, "count", Replay.rehearse)
    assert with_shortcut.json["migrated"]
    assert with_shortcut == project.run("replay", "data.etf", "--format", "json")


@pytest.mark.parametrize(("hooks", "runs"), [(PLAIN[:5], 1), (NOT_PLAIN, 3)])
@pytest.mark.parametrize("stored", [envelope, actor_state])
def test_only_plain_hooks_are_spared(project, monkeypatch, hooks, runs, stored):
    migrate, starts = Migrator.migrate, []

    def counting(self, start, data):
        starts.append(start)
        return migrate(self, start, data)

    monkeypatch.setattr(Migrator, "migrate", counting)
    project.write("data.etf", encode(tuple(stored(2, {symbol("a"): n}) for n in (1, 2, 3))))
    for hook in hooks:
        parts = {"first": "old", "second": hook.replace("#K", "#a"), "annotation": "Integer"}
        project.work(CLASS.format(kind="Actor", slot="state", **parts))
        starts.clear()
        project.run("replay", "data.etf")
        assert len(starts) == runs, hook
