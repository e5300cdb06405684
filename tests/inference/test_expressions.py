"""What the engine makes of an expression. `?` stands for something unknown."""

import pytest

from btshape.inference.expressions import Inference
from btshape.inference.kinds import Form
from btshape.inference.program import MOST_FILES_FOR_A_WORD, own_method
from tests.support import source

CLASSES = source("""
    Value subclass: Coin
      field: worth :: Integer = 0
      twin -> Self => self
    Coin subclass: Medal
    Value subclass: Purse
      field: coins :: List(Coin) = #()
      field: extra = nil
    Object subclass: Mint
      class coin => Coin new
      class medal -> Medal => Erlang mint strike
      class same: it => it
      class lined: purse :: Purse => purse withExtra: Medal new
      class forever: it => 1 > 2 ifTrue: [it] ifFalse: [self forever: #(it)]
    type Coins = Dictionary(String, Coin)
""")


def spelt(kinds):
    return " | ".join(map(_spelt_kind, kinds))


def _spelt_kind(kind):
    if kind.form is not Form.INSTANCE:
        return {Form.UNKNOWN: "?", Form.READ: "read"}.get(kind.form, f"{kind.name} class")
    return f"{kind.name}({', '.join(map(spelt, kind.arguments))})" if kind.arguments else kind.name


def inferred(project, members):
    """Of what the method `probe` answers."""
    project.work(CLASSES + f"Actor subclass: Till\n  {members}\n")
    with project.workspace() as workspace:
        workspace.tree.read_package(str(project.root))
        classes = workspace.classes
        till = classes.named_in(str(project.path("Till")), "Till")
        selector = "probe:" if "probe:" in members else "probe"
        return spelt(Inference(classes).of_result(own_method(classes, till, selector, False)))


@pytest.mark.parametrize(
    ("body", "kinds"),
    [
        ("Coin worth: 1", "Coin"),
        ("Medal new twin", "Medal"),
        ("Mint coin withWorth: 2", "Coin"),
        ("Mint medal", "Medal"),
        ("Mint same: Coin new", "Coin"),
        ("Purse new coins first worth", "Integer"),
        ("Purse new extra", "Nil | Medal"),
        ("Purse new coins collect: [:each | #(each)]", "List(List(Coin))"),
        ("Purse new coins inject: #() into: [:all :each | all add: each]", "List(Coin)"),
        ("Purse new coins detect: [:each | true] ifNone: [nil]", "Coin | Nil"),
        ("(#{#a => Coin new, #b => 1} at: #a)", "Coin"),
        ('#{} at: "a" put: Medal new', "Dictionary(String, Medal)"),
        ("(Result ok: Coin new) unwrap", "Coin"),
        ("1 > 2 ifTrue: [Coin new] ifFalse: [^Purse new]", "Purse | Coin"),
        ("it := Coin new\n    it := Purse new\n    it", "Purse"),
        ("it := Coin new\n    1 > 2 ifTrue: [it := Purse new]\n    it", "Coin | Purse"),
        ("#(first | _) := Purse new coins\n    first", "Coin"),
        ("Binary deserialize: 1", "read"),
        ("Erlang mint strike", "?"),
        ("Coin new mystery", "?"),
    ],
)
def test_expressions(project, body, kinds):
    assert inferred(project, f"probe =>\n    {body}") == kinds


@pytest.mark.parametrize(
    ("members", "kinds"),
    [
        ("probe: all :: Coins => all values", "List(Coin)"),
        ("probe: table :: Ets(String, Coin) => table at: 1", "Coin | Nil"),
        ("probe: it => it", "?"),
        ("probe: it => it\n  go => self probe: Coin new", "Coin"),
        ("probe: it :: List => it\n  go => self probe: #(Coin new)", "List(Coin)"),
        ("probe: it => it\n  go: any => self probe: Coin new; probe: any", "Coin | ?"),
        (
            "state: all = #()\n  probe => self.all\n  go => self.all := self.all add: Coin new",
            "List(Coin)",
        ),
    ],
)
def test_parameters_and_fields(project, members, kinds):
    assert inferred(project, members) == kinds


def test_what_nests_without_end_is_cut_off(project):
    assert "?" in inferred(project, "probe => Mint forever: 1")


def test_callers_beyond_the_limit_are_unknown(project):
    for number in range(MOST_FILES_FOR_A_WORD):
        project.write(f"other/{number}.bt", f"Object subclass: Other{number}\n  probe => 1\n")
    assert inferred(project, "probe: it => it\n  go => self probe: Coin new") == "? | Coin"
