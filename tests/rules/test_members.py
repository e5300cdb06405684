"""Leftover uses of a Symbol that a union has lost."""

import pytest

from tests.support import expect, fixed

BEFORE = "Actor subclass: Cart\n  state: status :: #open | #done = #open\n  state: other = nil\n"
HOOK = """  class migrateFromV1: old =>
    ((old at: #status) =:= #done) ifTrue: [old at: #status put: #paid] ifFalse: [old]
"""
AFTER = BEFORE.replace("#done", "#paid").replace("Cart\n", "Cart\n  shapeVersion: 2\n") + HOOK
STALE = "stale-union-member Cart status"


@pytest.mark.parametrize(
    "body",
    [
        "self.status := #done",
        "self.status =:= #done",
        "#done /= self.status",
        "self status == #done",
        "self.status match: [#done -> 1; _ -> 2]",
    ],
)
def test_a_leftover_use_is_flagged_and_changed(body):
    accessor = "  status => self.status\n"
    after = f"{AFTER}{accessor}  f => {body}\n"
    expect(BEFORE, after, findings=[STALE])
    text = fixed(BEFORE, after, title="Change to `#paid`", show="Cart")
    assert text.endswith(body.replace("#done", "#paid") + "\n")


@pytest.mark.parametrize(
    "body", ["self.other := #done", "self.other =:= #done", "self.status := #paid", "#done"]
)
def test_other_uses_of_the_symbol_are_not(body):
    expect(BEFORE, f"{AFTER}  f => {body}\n")


def test_the_warning_outlasts_a_commit():
    after = f"{AFTER}  f => self.status := #done\n"
    expect(BEFORE, after, after, findings=[STALE])


def test_a_union_that_still_admits_the_symbol_has_lost_nothing():
    expect(BEFORE, BEFORE.replace("#done", "Symbol") + "  f => self.status := #done\n")
