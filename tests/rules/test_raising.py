"""Hooks that raise for some data, and those that only seem to."""

import pytest

from tests.chains.sources import cart
from tests.rules.test_chains import (
    DIGITS,
    FAULTY,
    ITEMS,
    MONEY,
    NOTE,
    STATUS,
    TEXT,
    UNCHECKED,
    M,
    N,
    check_step,
    steps,
)
from tests.support import expect, fixed, history

TEXTS = "texts :: List(String) = #()"


@steps(
    nil=(NOTE, "(old at: #note) size"),
    omitted_member=(STATUS, "(old at: #status) match: [#open -> 1]"),
    far_from_the_default=(N, "(old at: #n) > 500 ifTrue: [nil + 1] ifFalse: [1]"),
    default_is_zero=(N, "100 div: (old at: #n)"),
    default_is_no_number=(TEXT, "(old at: #s) asInteger"),
    empty_list=(ITEMS, "(old at: #items) first"),
    nested_key=("meta :: Dictionary = #{}", "(old at: #meta) at: #count"),
    negative_count=(ITEMS, "((old at: #items) drop: (old at: #items) size - 2) size"),
    element_is_nil=(
        "marks :: List(Integer | Nil) = #()",
        "(old at: #marks) inject: 0 into: [:sum :mark | sum + mark]",
    ),
    index_from_zero=(
        ITEMS,
        "((0 to: (old at: #items) size - 1) collect: [:i | (old at: #items) at: i]) sum",
    ),
    sorted_by_a_number=(TEXTS, "((old at: #texts) sort: [:a :b | a size - b size]) size"),
    no_block=("n :: Integer | Nil = nil", "(old at: #n) ifNil: 0"),
    no_set=("tags :: Set(String) = Set new", '((old at: #tags) union: #("x")) size'),
    changed_key=(
        "d :: Dictionary(String, Integer) = #{}",
        "((old at: #d) keys collect: [:k | (old at: #d) at: k uppercase]) sum",
    ),
    no_such_helper=(N, "self double: (old at: #n)"),
)
def test_raises(case):
    before, value = case
    check_step((before, M, f"#{{#m => ({value})}}", "migration-raises"), FAULTY)


@steps(
    text_may_hold_digits=(TEXTS, "((old at: #texts) collect: [:each | each asInteger]) sum"),
    text_may_hold_json=('s :: String = "[]"', "(Json parse: (old at: #s)) unwrap size"),
    default_is_a_number=(DIGITS, "(old at: #s) asInteger"),
    rows_may_have_the_key=(
        "rows :: List(Dictionary(Symbol, Integer)) = #()",
        "((old at: #rows) collect: [:row | row at: #count]) sum",
    ),
    refused_on_purpose=(N, '(old at: #n) =:= 0 ifTrue: [self error: "none"] ifFalse: [1]'),
)
def test_a_convention_is_no_finding(case):
    before, value = case
    check_step((before, M, f"#{{#m => ({value})}}"), UNCHECKED)


def test_the_data_that_is_shown_fails():
    versions = cart(1, f"{NOTE}; {N}"), cart(2, f"{M}; {N}", "old at: #m put: (old at: #note) size")
    (finding,) = expect(*versions, findings=["migration-raises Cart"])
    assert "raises on `#{#note => nil}`, as nil does not understand `size`" in finding.message
    with history(*versions) as project:
        assert project.run("migrate", "Cart", "--from", 1, "#{#note => nil}").status == 1


@pytest.mark.parametrize(
    ("field", "wrong", "right"),
    [
        (TEXT, "(old at: #s) asUppercase", "(old at: #s) uppercase"),
        (N, "(old at: #n ifAbsent: 0)", "(old at: #n ifAbsent: [0])"),
        (N, "((old at: #n) mod: 2)", "(((old at: #n) % 2))"),
        ("price :: Money = Money new", "(old at: #price) cent", "(old at: #price) cents"),
    ],
)
def test_fixes(field, wrong, right):
    before = cart(1, field) + MONEY
    after = cart(2, "out = nil", f"#{{#out => {wrong}}}") + MONEY
    assert right in fixed(before, after, title="", show="Cart")


@pytest.mark.parametrize("extra", ["class doesNotUnderstand: s args: a => 1", "classState: twice"])
def test_a_class_that_may_have_other_methods_is_not_checked(extra):
    with history(cart(1, N), cart(2, N, "self twice\nold", extra=extra)) as project:
        assert "migration-raises Cart" not in project.check()


def test_a_method_from_another_file_is_not_missing():
    with history(cart(1, N), cart(2, N, "self twice\nold")) as project:
        assert project.check() == ["migration-raises Cart"]
        project.write("src/more.bt", "Cart class >> twice => 2\n")
        assert project.check() == []
