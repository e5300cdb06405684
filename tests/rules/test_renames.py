"""Renames that lose their value, and how a sound one is described."""

import pytest

from tests.chains.sources import cart
from tests.rules.test_chains import FAULTY, RENAME, SAFE, M, N, check_step
from tests.support import expect, history

TOTAL = "total :: Integer = 0"


@pytest.mark.parametrize(
    "hook",
    [
        "(old at: #m put: (old at: #totl ifAbsent: [0])) removeKey: #total",
        "d := old removeKey: #total\nd at: #m put: (d at: #total ifAbsent: [0])",
        "(old at: #m put: (old at: #total)) removeKey: #m",
        "(old at: #m put: (old at: #total)) merge: #{#m => 0}",
    ],
)
def test_a_botched_rename_loses_the_field(hook):
    check_step((TOTAL, M, hook, "field-lost total"), FAULTY)


@pytest.mark.parametrize(
    "hook",
    [
        "#{#m => ((old at: #n) > 0 ifTrue: [old at: #total] ifFalse: [0])}",
        '(old at: #n) printString\nLogger info: "was {old at: #total}"\n#{#m => (old at: #n)}',
        "((old removeKey: #total) removeKey: #n) at: #m put: 1",
    ],
)
def test_a_value_that_is_not_always_needed_is_not_lost(hook):
    check_step((f"{N}; {TOTAL}", M, hook), SAFE)


def test_a_typed_class_fails_rather_than_loses():
    versions = cart(1, N, kind="typed Actor"), cart(2, "m :: Integer", kind="typed Actor")
    with history(*versions) as project:
        (message,) = (each.message for each in project.findings() if each.is_loud)
    assert "have `n` but lack `m`, so reconcile fails" in message


@pytest.mark.parametrize(
    ("hook", "description"), [(RENAME, "`n` → `m`"), ("old removeKey: #n", "adds `m`; drops `n`")]
)
def test_only_a_carried_value_is_a_rename(hook, description):
    expect(cart(1, N), cart(2, M, hook))
    with history(cart(1, N), cart(2, M, hook)) as project:
        assert description in project.run("show", "Cart").out
