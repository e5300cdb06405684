"""Bump and convert, on a field whose type stays the same."""

from btshape.features.field_conversion import field_conversions
from tests.edits.test_drafts import actor, arrives
from tests.support import history

CART = actor("Cart", "price :: Integer = 0", "n = 0")
GIFT = actor("Gift", parent="Cart")


def on_line(project, line):
    with project.workspace() as workspace:
        source = workspace.tree.source(str(project.path("Cart")))
        return field_conversions(workspace.project, source, line)


def test_the_family_is_bumped_with_one_to_do():
    with history(CART + GIFT, CART + GIFT) as project:
        (fix,) = on_line(project, 1)
        assert fix.title == "Bump `Cart` with its subclasses and convert `price`"
        assert not fix.certain
        project.apply(fix.edits)
        assert "TODO" in arrives(project, "Gift", "#{#price => 2, #n => 1}")
        assert "TODO" not in project.text("Gift")
        done = project.text("Cart").replace('    self error: "TODO: convert #price below"\n', "")
        project.write("src/Cart.bt", done.replace("(old at: #price)", "(old at: #price) * 100"))
        assert "/// From v1: converts `price`.\n" in done
        assert project.check() == []
        assert arrives(project, "Gift", "#{#price => 2, #n => 1}") == {"price": "200", "n": "1"}


def test_a_field_that_joined_later_is_guarded():
    later = actor("Cart", "price :: Integer = 0", version=2)
    with history(actor("Cart"), later, later) as project:
        (fix,) = on_line(project, 2)
        assert fix.title == "Bump to 3 and convert `price`"
        project.apply(fix.edits)
        assert "includesKey: #price" in project.text("Cart")


def test_it_is_not_offered_where_it_would_hide_a_change_or_convert_nothing():
    with history(CART + GIFT + "  state: tag = 0\n", CART + GIFT) as project:
        assert on_line(project, 1) == []
    with history(CART, CART + "  state: fresh = 0\n") as project:
        assert [len(on_line(project, line)) for line in range(4)] == [0, 1, 1, 0]
    with history(CART, CART + "  // btshape: transient\n") as project:
        assert on_line(project, 1) == []
