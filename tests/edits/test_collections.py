"""Conversions of a collection's class and of its elements."""

import pytest

from tests.edits.test_drafts import actor, arrives, offers, take_and_save
from tests.edits.test_drafts import editor as editor
from tests.support import expect, fixed, history

RETYPED = ["retyped-without-bump Cart items"]


def cart(kind):
    return actor("Cart", f"items :: {kind}")


@pytest.mark.parametrize(
    ("old", "new", "stored", "arrived", "is_certain"),
    [
        ("List(Integer)", "List(Float)", "#(2, 1)", "#(2.0, 1.0)", True),
        ("Array(Symbol)", "Array(String)", "#[#a]", '#["a"]', True),
        ("Array(Integer)", "List(Float)", "#[1]", "#(1.0)", True),
        ("Set(Integer)", "Set(String)", "#(1) asSet", '#("1") asSet', True),
        ("Set(Integer)", "List(Float)", "#(1) asSet", "#(1.0)", True),
        ("List(Integer)", "Set(Integer)", "#(1, 1)", "#(1) asSet", False),
        ("List(Float)", "List(String)", "#(1.5)", '#("1.5")', False),
        ("List(Integer | Nil)", "List(Float | Nil)", "#(1, nil)", "#(1.0, nil)", True),
        ("List(Integer) | Nil", "List(Float) | Nil", "nil", "nil", True),
        ("List(List(Integer))", "List(List(Float))", "#(#(1), #())", "#(#(1.0), #())", True),
        (
            "Dictionary(Symbol, Integer)",
            "Dictionary(Symbol, Float)",
            "#{#a => 1}",
            "#{#a => 1.0}",
            True,
        ),
        (
            "Dictionary(Symbol, Integer)",
            "Dictionary(String, Float)",
            "#{#a => 1}",
            '#{"a" => 1.0}',
            True,
        ),
        ("Set(Integer | String)", "Set(String)", "#(1) asSet", '#("1") asSet', False),
    ],
)
def test_a_collection_is_converted(old, new, stored, arrived, is_certain):
    expect(cart(old), cart(new), findings=RETYPED)
    with history(cart(old), cart(new)) as project:
        (fix,) = offers(project)
        project.apply(fix.edits)
        assert arrives(project, "Cart", f"#{{#items => {stored}}}") == {"items": arrived}
        assert fix.certain == is_certain


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("List(String)", "List(Integer)"),
        ("List(Integer | Nil)", "List(Integer)"),
        ("List(Integer)", "Dictionary(Integer, Integer)"),
    ],
)
def test_elements_with_no_evident_conversion_are_a_to_do(old, new):
    with history(cart(old), cart(new)) as project:
        (fix,) = offers(project)
        project.apply(fix.edits)
        assert not fix.certain and "TODO" in project.text("Cart")


def test_elements_that_a_saved_shape_has_converted_are_left_alone(project, editor):
    opened = editor(cart("List(Integer)"))
    opened.save(cart("List(Float)"))
    take_and_save(opened)
    assert opened.wait() == []
    assert arrives(project, "Cart", "#{#items => #(1, 2.5)}") == {"items": "#(1.0, 2.5)"}


def test_a_hook_does_not_ask_its_own_instances_for_their_kind():
    node = "Value subclass: Twig\n  field: items :: List({} | Twig) = #()\n"
    with history(node.format("Integer"), node.format("Float")) as project:
        project.apply(offers(project)[0].edits)
        assert "asFloat" in project.text("Twig") and "isKindOf:" not in project.text("Twig")


def test_a_stored_value_that_is_renamed_to_be_told_apart_is_converted_once():
    label = "Value subclass: Label\n  field: items :: List({}) = #()\n"
    disk = """Object subclass: Disk
  class read: bytes -> Label => Binary deserialize: bytes
  class write: label :: Label => Binary serialize: label
"""
    versions = (disk + label.format(kind) for kind in ("Integer", "Float"))
    assert fixed(*versions, title="Rename `items`", show="Label").count("asFloat") == 1
