"""Hooks that would take for ever end as not checked, with no finding."""

import pytest

from tests.chains.sources import cart
from tests.support import history

N = "n :: Integer = 0"
MANY = "; ".join(f"f{number} :: Integer = 0" for number in range(60))
FIELDS = f'{N}; out = nil; items :: List(Integer) = #(); s :: String = ""'


def doubled(start, step, use="(old removeKey: #out) at: #out put: x"):
    return "\n".join([f"x := {start}", *[f"x := {step}"] * 60, use])


ENDLESS = {
    "recursion": "self migrateFromV1: old",
    "branching recursion": "(old at: #n) > 0 ifTrue: [^old]\n"
    "self migrateFromV1: (self migrateFromV1: (old at: #n put: (old at: #n) + 1))",
    "whole chain": "self migrateShape: old from: 1",
    "block": "f := [:g | g value: g]\nf value: f",
    "loop": "[true] whileTrue: [nil]\nold",
    "count": "1 to: 1000000000000 do: [:i | i]\nold",
    "power": "old at: #n put: (old at: #n) + (9 ** 9 ** 9)",
    "repeat": 'old at: #s put: (old at: #s) ++ ("ab" repeat: 1000000000000)',
    "number": doubled("3", "x * x"),
    "string": doubled('"ab"', "x ++ x"),
    "interpolation": doubled('"ab"', '"{x}{x}"'),
    "list": doubled("#(1)", "x ++ x"),
    "nested list": doubled("1", "#(x, x)"),
    "nested list compared": doubled("1", "#(x, x)", "x =:= x ifTrue: [old] ifFalse: [old]"),
    "nested list as a key": doubled("1", "#(x, x)", "old at: x put: 1"),
    "nested list flattened": doubled("1", "#(x, x)", "x flatten\nold"),
    "nested dictionary": doubled("old", "#{#a => x, #b => x}"),
    "deep list": "x := 1\n5000 timesRepeat: [x := #(x)]\n(old removeKey: #out) at: #out put: x",
    "large list compared often": "x := 1\n15 timesRepeat: [x := #(x, x)]\n"
    "1000000 timesRepeat: [x =:= x]\nold",
}


def outcome(before, after):
    with history(before, after) as project:
        return project.check(), project.verdicts("Cart")[1]


@pytest.mark.parametrize("hook", ENDLESS.values(), ids=ENDLESS)
def test_endless_work_is_not_checked(hook):
    assert outcome(cart(1, FIELDS), cart(2, FIELDS, hook)) == ([], "not checked")


@pytest.mark.parametrize("hook", ENDLESS.values(), ids=ENDLESS)
def test_a_dry_run_of_endless_work_is_unknown(hook):
    with history(cart(2, FIELDS, hook)) as project:
        data = '#{#n => -1000, #s => ""}'
        result = project.run("migrate", "Cart", "--from", 1, data, "--format", "json")
    assert (result.status, result.json["outcome"]) == (2, "unknown")


@pytest.mark.parametrize(
    "hook", [doubled("old at: #n", "x + x"), doubled("old at: #items", "x add: x")]
)
def test_a_stored_value_may_double(hook):
    assert outcome(cart(1, FIELDS), cart(2, FIELDS, hook)) == ([], "safe")


def sixty(condition):
    lines = (
        f"{condition(i)} ifTrue: [old := old at: #f{i} put: (old at: #f{i}) + 1]" for i in range(60)
    )
    return "\n".join([*lines, "old"])


def test_sixty_independent_conditionals_are_not_checked():
    hook = sixty(lambda i: f"(old at: #f{i}) > 0")
    assert outcome(cart(1, MANY), cart(2, MANY, hook)) == ([], "not checked")


def test_sixty_conditionals_that_are_decided_are_safe():
    hook = sixty(lambda i: f"(old includesKey: #f{i})")
    assert outcome(cart(1, MANY), cart(2, MANY, hook)) == ([], "safe")


def test_a_fault_before_the_bound_is_still_reported():
    hook = "(old at: #f0) < -5 ifTrue: [^nil]\n" + sixty(lambda i: f"(old at: #f{i}) > 0")
    assert outcome(cart(1, MANY), cart(2, MANY, hook)) == (["bad-migration-result Cart"], "faulty")


def test_a_conditional_in_each_of_thirty_steps_is_safe():
    hooks = [
        f"(old at: #f{i}) < 0 ifTrue: [old at: #f{i} put: 0] ifFalse: [old]" for i in range(30)
    ]
    assert outcome(cart(1, MANY), cart(31, MANY, *hooks)) == ([], "safe")


def test_a_huge_version_is_like_any_other():
    after = cart(2027010200, "m :: Integer = 0", "old at: #m put: (old at: #n)")
    assert outcome(cart(1, N), after) == ([], "safe")
