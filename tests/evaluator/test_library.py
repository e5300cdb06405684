"""Verdicts on hooks that use the standard library."""

import pytest

from btshape.evaluator.errors import Raised
from btshape.evaluator.interpreter import send
from btshape.evaluator.messages.durations import duration
from btshape.evaluator.run import Run
from btshape.evaluator.values import symbol
from btshape.storage.terms import from_tagged


def verdict(project, old_type, new_type, expression):
    project.commit(f"Actor subclass: Cart\n  state: x :: {old_type}\n")
    project.work(
        f"Actor subclass: Cart\n  shapeVersion: 2\n  state: x :: {new_type}\n\n"
        "  class migrateFromV1: old =>\n    x := old at: #x\n"
        f"    old at: #x put: ({expression})\n"
    )
    return project.verdicts("Cart")[1]


@pytest.mark.parametrize(
    ("old_type", "new_type", "expression"),
    [
        ("Integer", "DateTime", "(DateTime fromTimestamp: x) addDuration: (Duration days: 1)"),
        ("Integer", "DateTime", "DateTime now addSeconds: x"),
        ("DateTime", "DateTime", "DateTime year: x year month: x month day: 1"),
        ("String", "Integer", "(Result tryDo: [x asInteger]) valueOr: 0"),
        ("String", "Integer", "x isDigit ifTrue: [x asInteger] ifFalse: [0]"),
        ("String", "String", "((Json parse: x) map: [:doc | Json generate: doc]) valueOr: x"),
        ("String", "String", 'x replaceAllRegex: "[^a-z]+" with: "-"'),
        ("Result(Integer, Symbol)", "Integer", "x ok ifTrue: [x value] ifFalse: [0]"),
        ("String", "String", "x select: [:letter | letter isDigit]"),
        ("List(Integer)", "String", "x printString"),
        ("Integer | Nil", "String", "x asString"),
        ("Float", "Float", "(x * x + 1) sqrt"),
        ("Integer", "Float", "10 / (x max: 1)"),
        ("List(Integer)", "Float", "[x average] on: Error do: [:e | 0.0]"),
    ],
)
def test_what_cannot_raise_is_safe(project, old_type, new_type, expression):
    assert verdict(project, old_type, new_type, expression) == "safe"


@pytest.mark.parametrize(
    ("old_type", "new_type", "expression"),
    [
        ("String", "DateTime", "DateTime fromString: x"),
        ("DateTime", "DateTime", "DateTime year: x year month: 2 day: x day"),
        ("String", "Boolean", '"a" matchesRegex: x'),
        ("Dictionary", "String", "Json generate: x"),
        ("Result(Integer, Symbol)", "Integer", "x unwrap"),
        ("Float", "Float", "x sqrt"),
        ("Float", "Float", "x asFloat"),
        ("Float", "DateTime", "DateTime fromTimestamp: x"),
    ],
)
def test_what_may_raise_is_not_safe(project, old_type, new_type, expression):
    assert verdict(project, old_type, new_type, expression) != "safe"


@pytest.mark.parametrize("expression", ["x slugified", "x asIntegerRadix: 16", "x reversed"])
def test_a_message_that_the_table_lacks_or_that_was_never_run_is_not_checked(project, expression):
    assert verdict(project, "String", "Object", expression) == "not checked"


def test_a_slip_that_the_project_defines_is_no_fault(project):
    assert verdict(project, "String", "Symbol", "x asSymbol") == "faulty"
    project.write("src/more.bt", "String >> asSymbol => self asAtom\n")
    assert project.verdicts("Cart") == {1: "not checked"}


@pytest.fixture
def run(project):
    with project.workspace() as workspace:
        yield Run(workspace.project.classes, str(project.path("Cart")))


def test_a_slip_names_the_right_spelling(run):
    with pytest.raises(Raised, match=r"does not understand `asSymbol`.*`asAtom`"):
        send(run, "a", "asSymbol", ())


def test_a_stored_duration_is_computed_with(run):
    stored = from_tagged("Duration", {symbol("millis"): 90_000})
    assert send(run, stored, "asSeconds", ()) == 90
    assert send(run, stored, "+", (stored,)) == duration(180_000)
