"""What patterns bind, on known data and on data of the declared types."""

import pytest

from tests.chains.sources import cart
from tests.support import expect, history

FAILED, UNKNOWN = "failed", "unknown"
OPTIONAL = "x match: [#{?#a => a :: Integer = 7} -> a; _ -> #other]"
LISTS = "x match: [#() -> 0; #(a) -> a; #(_ | #(b :: Integer | more)) -> more; _ -> #other]"


@pytest.mark.parametrize(
    ("code", "given", "answer"),
    [
        (OPTIONAL, "#{}", "7"),
        (OPTIONAL, "#{#a => 1}", "1"),
        (OPTIONAL, "#{#a => nil}", "#other"),
        (OPTIONAL, "Money new", "#other"),
        (OPTIONAL, "#[1]", "#other"),
        ("x match: [#{#cents => c :: Integer} -> c]", "Money new", "5"),
        ("#{?#a => a :: Integer = 7} := x. a", "#{#a => nil}", "nil"),
        ("#{?#a => a, ?#b => b = #(), ?#c => c=-1} := x. #(a, b, c)", "#{}", "#(nil, #(), -1)"),
        ("#{?#cents => c} := x. c", "Money new", FAILED),
        ("#{#a => a, ?#b => b} := x. a", "#{}", FAILED),
        ("#{#a => _, #b => b} := x. b", "#{#b => 2}", "2"),
        (r'#{?"a\n" => a} := x. a', "#{}", UNKNOWN),
        (LISTS, "#()", "0"),
        (LISTS, "#(4)", "4"),
        (LISTS, "#(4, 5, 6)", "#(6)"),
        (LISTS, "#(4, #five)", "#other"),
        (LISTS, "#[4]", "#other"),
        ("#(a :: String | b) := x. #(a, b)", "#(1, 2)", "#(1, #(2))"),
        ("#(a | b) := x. a", "#()", FAILED),
        ("#(a, b) := x. b", "#[1, 2, 3]", "2"),
        ("#(a, b) := x. b", "#(1)", FAILED),
        ("#(a :: Integer, b) := x. b", "#(1, 2, 3)", UNKNOWN),
        ("#(a :: Integer, ...b) := x. b", "#[1, 2]", "#[2]"),
        ("{a :: String, _} := x. a", "{1, 2}", "1"),
        ("x match: [Result ok: {a, _} -> a; _ -> #other]", "{1, 2}", "#other"),
    ],
)
def test_on_known_data(code, given, answer):
    hook = f"x := old at: #x\nold at: #x put: [{code}] value"
    with history(cart(2, "x", hook) + "Value subclass: Money\n  field: cents = 5\n") as project:
        arguments = ["migrate", "Cart", "--from", 1, f"#{{#x => {given}}}", "--format", "json"]
        result = project.run(*arguments).json
    assert (
        result["fields"]["x"] if result["outcome"] == "migrated" else result["outcome"]
    ) == answer


def chain(pattern):
    """Data of version 1 lacks `tax`."""
    hook = f"{pattern} := old\n(old at: #fee put: tax) removeKey: #tax"
    return cart(1, ""), cart(2, "tax :: Integer = 0"), cart(3, "fee :: Integer = 0", "old", hook)


def test_an_optional_key_is_a_guarded_read():
    versions = chain("#{?#tax => tax = 0}")
    expect(*versions)
    with history(*versions) as project:
        assert project.verdicts("Cart") == {1: "safe", 2: "safe"}


def test_a_required_key_is_not():
    with history(*chain("#{#tax => tax}")) as project:
        assert project.check() == ["missing-key Cart tax"]


@pytest.mark.parametrize(("arms", "is_safe"), [("#() -> 0; ", True), ("", False)])
def test_a_list_of_unknown_length_takes_each_arm(arms, is_safe):
    hook = f"#{{#first => ((old at: #all) match: [{arms}#(head | _) -> head])}}"
    versions = cart(1, "all :: List(Integer) = #()"), cart(2, "first :: Integer = 0", hook)
    with history(*versions) as project:
        assert (project.verdicts("Cart")[1] == "safe") is is_safe
