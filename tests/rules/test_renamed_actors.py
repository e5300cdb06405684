"""An unversioned Actor that goes on under another name."""

import pytest

from tests.support import expect, history

CART = """Actor subclass: Cart
  state: items = #()
  state: owner = nil
  add: item => self.items := self.items add: item
"""
BASKET = CART.replace("Cart", "Basket")
CHANGED = BASKET.replace("owner", "user")
REMOVED = ["class-removed Cart owner"]


def test_it_is_reported_on_the_new_class_until_accepted():
    (finding,) = expect(CART, CHANGED, findings=REMOVED)
    assert finding.source.excerpt(finding.span) == "Basket"
    with history(CART, CHANGED) as project:
        project.settings('removed = ["Cart"]')
        assert project.check() == []


def test_in_the_same_file_one_shared_field_is_evidence(project):
    project.commit(CART).write("src/Cart.bt", "Actor subclass: Basket\n  state: items = #()\n")
    assert project.check() == REMOVED


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (CART, ""),
        (CART, BASKET),
        (CART, BASKET + "  state: total = 0\n"),
        (CART, "Actor subclass: Queue\n  state: items = #()\n  state: next = 0\n"),
        (CART, CHANGED + CHANGED.replace("Basket", "Trolley")),
        (CART + CHANGED, CHANGED + "  size => 0\n"),
        (CART, CHANGED + "  // btshape: transient\n"),
        (CART + "  // btshape: transient\n", CHANGED),
        (CART.replace("Actor", "Value"), CHANGED.replace("Actor", "Value")),
    ],
)
def test_anything_less_is_silent(before, after):
    expect(before, after)
