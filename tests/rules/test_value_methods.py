"""Hooks that send messages to the project's Values."""

import pytest

from tests.chains.sources import cart
from tests.rules.test_chains import M
from tests.support import history

FIGURE = "Value subclass: Figure\n  field: side :: Integer = 1\n\n  area => self.side * side\n"
HELD = "figure :: Figure = Figure new"
AREA = "#{#m => (old at: #figure) area}"


@pytest.mark.parametrize(
    ("subclass", "verdict"),
    [
        ("", "safe"),
        ("Figure subclass: Cube\n  area => super area * 6\n", "safe"),
        ("Figure subclass: Disc\n  area => super area * 3.14\n", "faulty"),
        ("Figure subclass: Blob\n  area => Survey area: self\n", "not checked"),
    ],
)
def test_every_overriding_method_is_followed(subclass, verdict):
    others = FIGURE + subclass
    with history(cart(1, HELD) + others, cart(2, M, AREA) + others) as project:
        assert project.verdicts("Cart") == {1: verdict}


def test_a_method_that_answers_its_receiver_is_no_update():
    figure = FIGURE + "  checked => self\n"
    hook = "(old at: #figure) checked\nold"
    with history(cart(1, HELD) + figure, cart(2, HELD, hook) + figure) as project:
        assert project.verdicts("Cart") == {1: "safe"}


def test_a_stored_value_may_lack_a_new_field():
    before = cart(1, HELD) + "Value subclass: Figure\n"
    with history(before, cart(2, M, AREA) + FIGURE) as project:
        assert project.verdicts("Cart") == {1: "faulty"}


@pytest.mark.parametrize(
    ("hook", "finding"),
    [
        ("f := old at: #figure\nf withSide: 2\n#{#figure => f}", "discarded-update Cart"),
        ("#{#figure => (Figure side: (old at: #figure) side / 2)}", "wrong-field-type Cart figure"),
        ("#{#figure => (Figure side: (old at: #figure) side up: 1)}", "migration-raises Cart"),
    ],
)
def test_faults(hook, finding):
    with history(cart(1, HELD) + FIGURE, cart(2, HELD, hook) + FIGURE) as project:
        assert project.check() == [finding]
