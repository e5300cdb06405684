"""Patterns in `match:` arms and on the left of `:=`."""

import pytest

from btshape.syntax.members import parse_expression
from btshape.syntax.nodes import bound_names
from tests.syntax.test_syntax import outline, shown


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("#()", "list[]"),
        ("#(a, 1,)", "list[a; literal[1]]"),
        ("#(a, b|c)", "list[a; b; tail[c]]"),
        ("#({a, b} | #(c | _))", "list[tuple[a; b]; tail[list[c; tail[_]]]]"),
        ("#(a :: Integer | _)", "list[typed[Integer]; tail[_]]"),
        ("#[a :: Integer, ...more]", "array[typed[Integer]; rest[]]"),
        ("{a :: Integer, _ :: String}", "tuple[typed[Integer]; typed[String]]"),
        ("#{#a => a :: Money}", "map['a'; typed[Money]]"),
        ("#{?#a => a}", "map['a'; optional[a; 'nil']]"),
        ('#{#a => a,?"b" => b=-1.5,}', "map['a'; a; 'b'; optional[b; -1.5]]"),
        ("#{?#a => a :: Integer = - 2}", "map['a'; optional[typed[Integer]; -2]]"),
        ("#{?#a => a = true}", "map['a'; optional[a; 'true']]"),
        (
            "#{\n  ?#a => a = #(),\n  ?#b => b = #{}\n}",
            "map['a'; optional[a; list[]]; 'b'; optional[b; map[]]]",
        ),
    ],
)
def test_a_pattern_is_the_same_in_both_places(text, tree):
    assert shown(parse_expression(f"{text} := x").target) == tree
    first, second = parse_expression(f"x match: [{text} -> #(1)\n {text} -> #{{}}]").arms
    assert shown(first.pattern) == shown(second.pattern) == tree
    assert not outline(f"  f: x =>\n    x size\n    {text} := x\n    x\n  g => 1").faults


@pytest.mark.parametrize(
    ("argument", "tree"),
    [("{a, b}", "tuple[a; b]"), ("#{#a => a}", "map['a'; a]"), ("a :: Money", "typed[Money]")],
)
def test_a_result_holds_a_pattern(argument, tree):
    (arm,) = parse_expression(f"x match: [Result ok: {argument} when: [a] -> a]").arms
    assert shown(arm.pattern) == f"constructor[{tree}]"


def test_only_variables_are_bound():
    assert bound_names(parse_expression("#{?#a => b :: C = nil, #d => e} := x").target) == [
        "b",
        "e",
    ]
    assert bound_names(parse_expression("#(a :: B, ...c) := x").target) == ["a", "c"]


@pytest.mark.parametrize(
    "code",
    [
        "#{#a => a = 1} := x",
        "#{?#a => 1} := x",
        "#{?#a => a = b} := x",
        "#{?#a => a = 1 + 1} := x",
        "#{?#a => a = #(1)} := x",
        "#{1 => a} := x",
        "{#{?#a => a}} := x",
        "#(| a) := x",
        "#(a, | b) := x",
        "#(a size) := x",
        "x match: [#(a, ...b) -> a]",
        "x match: [Result ok: #{?#a => a} -> a]",
        "x match: [Result ok: #[a] -> a]",
        "x match: [Result ok: true -> 1]",
        "#{?#a => 1}",
        "#(a :: Integer)",
    ],
)
def test_what_the_compiler_refuses(code):
    assert outline(f"  f: x => {code}").faults
