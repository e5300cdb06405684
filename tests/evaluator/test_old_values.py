"""Code that is given a Value of an earlier shape, whose fields are partly unknown."""

from base64 import b64decode
from functools import partial

import pytest

from btshape.chains.dry_run import known_value
from btshape.evaluator.errors import Raised
from btshape.evaluator.interpreter import evaluate
from btshape.evaluator.origins import Identity, IdentityKind, from_field
from btshape.evaluator.run import Run, every_path
from btshape.evaluator.values import NIL, Dict, Instance, SequenceValue, Unknown, symbol
from btshape.shapes.types import named
from btshape.storage.term_files import Terms
from btshape.syntax.members import parse_expression
from tests.oracle import old_values

SAVE = """\
typed Value subclass: Save
  field: stage :: Integer = 1
  field: note :: String

  class migrateFromV1: old :: Dictionary -> Dictionary => old at: #stage put: (old at: #level)

  class upgrade: stored :: Dynamic -> Save =>
    fields := Erlang maps remove: #'$beamtalk_class' with: stored
    fields := (fields includesKey: #level) ifTrue: [self migrateFromV1: fields] ifFalse: [fields]
    fields := fields removeKey: #level
    self new: fields
"""


def unknown(name, optional=False):
    identity = Identity(IdentityKind.ENTRY, name)
    return Unknown(named("Integer"), identity, from_field(name), optional=optional)


def save(**fields):
    return Instance("Save", Dict({symbol(name): value for name, value in fields.items()}))


A, B = unknown("a"), unknown("b")
OLD_A, OLD_B = save(level=A), save(level=B)
NEW_A, NEW_B = save(stage=A, note=NIL), save(stage=B, note=NIL)


@pytest.fixture
def new_run(project):
    project.work(SAVE)
    with project.workspace() as workspace:
        yield lambda: Run(workspace.project.classes, str(project.path("Save")))


@pytest.fixture
def answer(new_run):
    def certain_answer(text, given):
        run = new_run()
        result = evaluate(run, parse_expression(text), {"x": given})
        assert run.is_certain, run.gap
        return result

    return certain_answer


def test_an_upgrader_carries_unknown_values(answer):
    assert answer("Save upgrade: x", OLD_A) == NEW_A
    assert answer("Save upgrade: x", NEW_A) == NEW_A
    assert answer("(x fieldAt: #level) + 1", OLD_A).origins.fields == {"a"}


def test_a_known_value_of_another_type_passes_through(answer):
    assert answer("Save upgrade: x", save(level="3")) == save(stage="3", note=NIL)


def test_a_key_that_may_be_absent_gives_both_results(new_run):
    given = {"x": save(stage=unknown("a", optional=True))}
    code = parse_expression("Save upgrade: x")
    results = [evaluate(run, code, dict(given)) for run in every_path(new_run)]
    assert results == [NEW_A, save(stage=1, note=NIL)]


def test_reading_a_field_that_it_lacks_raises(answer):
    with pytest.raises(Raised, match="key not found"):
        answer("x stage", OLD_A)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ((OLD_A, OLD_B), (NEW_A, NEW_B)),
        (SequenceValue("Array", (OLD_A, OLD_B)), SequenceValue("Array", (NEW_A, NEW_B))),
        (SequenceValue("Set", (OLD_A, OLD_B)), SequenceValue("Set", (NEW_A, NEW_B), True)),
        (Dict({1: OLD_A, 2: OLD_B}), Dict({1: NEW_A, 2: NEW_B})),
    ],
)
def test_collect_keeps_each_element(answer, given, expected):
    assert answer("x collect: [:each | Save upgrade: each]", given) == expected


REKEY = "(x keys inject: #{} into: [:all :key | all at: (Save upgrade: key) put: (x at: key)])"


def test_the_keys_of_a_dictionary_are_mapped(answer):
    assert answer(REKEY, Dict({OLD_A: 1, OLD_B: 2})) == Dict({NEW_A: 1, NEW_B: 2})


def test_values_that_may_be_equal_are_not_counted(answer):
    both = SequenceValue("Set", (OLD_A, OLD_B))
    assert type(answer("(x collect: [:each | Save upgrade: each]) size", both)) is Unknown
    assert type(answer(f"{REKEY} size", Dict({OLD_A: 1, OLD_B: 2}))) is Unknown


@pytest.mark.parametrize(
    "cents",
    [
        "cash fieldAt: #cents",
        "(Erlang maps remove: #'$beamtalk_class' with: cash) at: #cents",
        "Erlang maps get: #cents with: cash",
        "(Money new: cash) fieldAt: #cents",
        "cash match: [#{#cents => n} -> n]",
    ],
)
def test_a_sample_in_the_current_shape_proves_no_fault(project, cents):
    holder = "Actor subclass: Till\n{}  state: cash :: Money = Money new\n"
    project.commit("Value subclass: Money\n  field: cents :: Integer = 0\n" + holder.format(""))
    project.work(
        "Value subclass: Money\n  field: amount :: Integer = 0\n"
        + holder.format("  shapeVersion: 2\n")
        + "\n  class migrateFromV1: old =>\n"
        f"    cash := old at: #cash\n    old at: #cash put: (Money amount: ({cents}) + 0)\n",
    )
    assert project.verdicts("Till")[1] != "faulty"


@pytest.mark.parametrize("expression", old_values.expressions())
def test_it_answers_as_the_real_runtime_did(project, expression):
    real = old_values.recorded()[expression]
    project.work("".join(old_values.classes().values()))
    with project.workspace() as workspace:
        text = old_values.with_old_values(expression)
        ours = partial(known_value, workspace.project.classes, str(project.path("GameSave")), text)
        if "error" in real:
            with pytest.raises(Raised):
                ours()
        else:
            # In a tuple, as a collection at the top would be read as many terms.
            (stored,) = Terms(b"\x83h\x01" + b64decode(real["term"])[1:])
            assert (ours(),) == stored.elements


@pytest.mark.parametrize(
    ("given", "verdict"),
    [
        ("#note => (old at: #x)", "safe"),
        ('#note => "", #memo => (old at: #x)', "not checked"),
        ("#stage => (old at: #x) size", "not checked"),
    ],
)
def test_a_hook_that_gives_new_the_wrong_keys_is_not_safe(project, given, verdict):
    project.commit(SAVE + "Actor subclass: Game\n  state: x :: String\n")
    project.work(
        f"{SAVE}Actor subclass: Game\n  shapeVersion: 2\n  state: x :: Save\n"
        f"  class migrateFromV1: old => old at: #x put: (Save new: #{{{given}}})\n"
    )
    assert project.verdicts("Game") == {1: verdict}
