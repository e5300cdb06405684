"""`btshape migrate` follows the runtime step by step."""

import pytest

from tests.chains.sources import cart
from tests.support import history

FIELDS = "total :: Integer = 0; tags :: List = #(); note; late token :: String"
CHAIN = cart(
    4,
    FIELDS,
    "old at: #total put: (old at: #items) sum |> removeKey: #items",
    None,
    'old at: #tags put: ((old at: #tags) splitOn: ",")',
)


def migrate(source, start, data):
    with history(source) as project:
        result = project.run("migrate", "Cart", "--from", start, data, "--format", "json")
    assert result.status == {"migrated": 0, "failed": 1, "unknown": 2}[result.json["outcome"]]
    return result.json


def test_every_step_runs_and_then_reconcile():
    result = migrate(CHAIN, 1, '#{#items => #(3, 4), #tags => "a,b", #extra => 1}')
    assert result["fields"] == {"total": "7", "tags": '#("a", "b")', "note": "nil"}
    assert (result["dropped"], result["defaulted"]) == (["extra"], ["note"])
    assert [each["step"] for each in result["steps"]] == [1, 3]


def test_nothing_is_defaulted_between_steps():
    result = migrate(CHAIN, 1, "#{#items => #()}")
    assert result["outcome"] == "failed"
    assert "migrateFromV3:" in result["reason"] and "#tags" in result["reason"]


@pytest.mark.parametrize("start", [4, 9])
def test_current_and_newer_data_is_only_reconciled(start):
    result = migrate(CHAIN, start, '#{#tags => "a,b", #future => 1, #total => nil}')
    assert result["fields"] == {"total": "nil", "tags": '"a,b"', "note": "nil"}
    assert (result["steps"], result["dropped"]) == ([], ["future"])


def test_a_typed_class_fails_without_a_default():
    result = migrate(cart(2, "note :: String | Nil", kind="typed Actor"), 1, "#{}")
    assert result["outcome"] == "failed" and "`note`" in result["reason"]


def test_one_default_that_raises_loses_them_all():
    result = migrate(cart(2, "a = 1; b = #() first"), 1, "#{}")
    assert result["fields"] == {"a": "nil", "b": "nil"}


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("10 / 2", "5.0"),
        ("-7 div: 2", "-3"),
        ("-7 % 2", "-1"),
        ("-2.5 rounded", "-3"),
        ("2 + 3 * 4", "14"),
        ('#(1 == 1.0, 1 =:= 1.0, #a =:= "a")', "#(true, false, false)"),
        ('"" splitOn: ","', '#("")'),
        ('"7" padLeft: 3 with: "0"', '"007"'),
        ("false ifTrue: [1]", "false"),
        ("(old at: #a put: 5; removeKey: #b) at: #a", "1"),
        ("old keys sort", "#(#a, #b)"),
        ("old keys size", "2"),
        ("old values sum", "3"),
        ("old inject: 0 into: [:sum :each | sum + each]", "3"),
        ("old select: [:each | each > 1]", "#{#b => 2}"),
        ("(old reject: [:each | each > 5]) values sort", "#(1, 2)"),
        ("Erlang maps filter: [:k :v | v > 1] in: old", "#{#b => 2}"),
        ('["x" asInteger] on: Error do: [:e | -1]', "-1"),
    ],
)
def test_values(expression, value):
    result = migrate(cart(2, "out", f"#{{#out => ({expression})}}"), 1, "#{#a => 1, #b => 2}")
    assert result["fields"] == {"out": value}


@pytest.mark.parametrize(
    "expression",
    [
        "old keys",
        "old keys first",
        "old inject: #() into: [:all :each | all add: each]",
        "old keysAndValuesDo: [:key :each | ^#{#out => key}]",
        "Clock now",
        "Clock",
    ],
)
def test_what_is_not_promised_is_unknown(expression):
    result = migrate(cart(2, "out", f"#{{#out => ({expression})}}"), 1, "#{#a => 1, #b => 2}")
    assert result["outcome"] == "unknown"


def test_a_placeholder_is_not_migrated():
    with history(cart(2, "since = DateTime now")) as project:
        result = project.run("migrate", "Cart", "--from", 1, "#{}", "--format", "json")
    assert (result.status, result.json["outcome"]) == (2, "unknown")
    assert result.json["fields"] == {"since": "<DateTime>"}


def test_an_element_of_the_wrong_type_is_mentioned():
    with history(cart(2, "sizes :: List(Integer) = #()")) as project:
        result = project.run("migrate", "Cart", "--from", 1, "#{#sizes => #(1, 2.5)}")
    assert "an element of `sizes` is `2.5` where `Integer` is declared" in result.out
