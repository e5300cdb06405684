"""Squashing the steps that no commit or lock has seen."""

import pytest

from btshape.features.squashing import squashes
from tests.edits.test_drafts import actor, arrives, take_and_save
from tests.edits.test_drafts import editor as editor
from tests.support import source

CART = actor("Cart", "a :: Integer = 0", "n = 0")


def offered(project):
    with project.workspace() as workspace:
        return squashes(workspace.project, workspace.tree.source(str(project.path("Cart"))), 1)


def change(project, cart, *replacements):
    for old, new in replacements:
        cart.type(project.text("Cart").replace(old, new))
        take_and_save(cart)


RENAMES = [(f"state: {old}", f"state: {new}") for old, new in ("ab", "bc", "cd")]


def test_three_renames_become_one(project, editor):
    cart = editor(CART)
    change(project, cart, *RENAMES)
    workspace = cart.session.workspace
    (fix,) = squashes(workspace.project, workspace.tree.source(str(project.path("Cart"))), 1)
    assert fix.title.startswith("Squash versions 2 to 4 into 2") and not fix.certain
    project.apply(fix.edits)
    assert project.text("Cart") == source("""
        Actor subclass: Cart
          shapeVersion: 2
          state: d :: Integer = 0
          state: n = 0

          /// From v1: renames `a` to `d`.
          class migrateFromV1: old -> Dictionary =>
            (old at: #d put: (old at: #a)) removeKey: #a
    """)
    cart.save(project.text("Cart"))
    assert cart.wait() == []


def test_a_conversion_and_a_drop_are_kept(project, editor):
    change(
        project, editor(CART), RENAMES[0], ("Integer = 0", "Float = 0.0"), ("  state: n = 0\n", "")
    )
    project.apply(offered(project)[0].edits)
    assert project.check() == []
    assert arrives(project, "Cart", "#{#a => 1, #n => 2}") == {"b": "1.0"}


def test_what_a_commit_or_a_lock_has_seen_stays(project, editor):
    cart = editor(CART)
    change(project, cart, RENAMES[0])
    project.commit()
    change(project, cart, *RENAMES[1:])
    assert offered(project)[0].title.startswith("Squash versions 3 to 4 into 3")
    assert project.run("lock").status == 0
    assert offered(project) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("(old at: #b)", "(old at: #b) * 100"),
        ("removeKey: #b", "removeKey: #b // it was in cents"),
        ("state: n = 0", "state: n = 0\n  class upgrade: x => self migrateFromV2: x"),
    ],
)
def test_nothing_written_by_hand_is_lost(project, editor, old, new):
    change(project, editor(CART), *RENAMES)
    assert offered(project)
    project.write("src/Cart.bt", project.text("Cart").replace(old, new))
    assert offered(project) == []


def test_a_hook_that_another_class_calls_stays(project, editor):
    change(project, editor(CART), *RENAMES)
    project.write("src/Tool.bt", "Object subclass: Tool\n  f: x => Cart migrateFromV3: x\n")
    assert offered(project) == []
