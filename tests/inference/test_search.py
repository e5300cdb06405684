"""Which mentions of `total` a rename changes (`§`), leaves in view (`¿`) or passes over."""

import pytest

from tests.support import source

SUM = "Value subclass: Sum\n  field: § = 0\n"
OTHER = "Value subclass: Other\n  field: total = 0\n"
SHAPES = "abstract Value subclass: Base\nBase subclass: Sum\n  field: § = 0\n"


def till(*methods, classes=SUM + OTHER):
    lines = "\n".join(methods).split("\n")
    return classes + "Object subclass: Till\n" + "".join(f"  {line}\n" for line in lines)


CASES = {
    "keys through a local": till(
        "f: x =>\n  d := #{#§ => 1}\n  x ifTrue: [d := d at: #§ put: 2]\n  Sum new: d",
        "g => Sum new: (#{} merge: #{#§ => 1})",
        "h =>\n  d := #{#total => 1}\n  Other new: d",
    ),
    "keys for an actor": till(
        "f =>\n  d := Dictionary new at: #§ put: 1\n  Sum spawnWith: d",
        classes="Actor subclass: Sum\n  state: § = 0\n",
    ),
    "a Dictionary that serves other code too": till(
        "f =>\n  d := #{#¿ => 1}\n  Sum new: d\n  d at: #total",
        "g =>\n  d := #{#¿ => 1}\n  Sum new: d\n  Other new: d",
    ),
    "keys handed to a helper": till(
        "make: d => Sum new: d",
        "f => self make: #{#§ => 1}",
        "peek: d =>\n  Sum new: d\n  d at: #total",
        "g => self peek: #{#¿ => 1}",
        "log: d => d size",
        "h => self log: #{#total => 1}",
    ),
    "keys that a helper answers": till(
        "defaults => #{#¿ => 1}", "f => Sum new: self defaults", "report => #{#total => 1}"
    ),
    "a hook makes today's instances from old data": SUM
    + source("""
        Actor subclass: Till
          shapeVersion: 2
          state: sum = nil
          class migrateFromV1: old =>
            a := Sum §: (old at: #total)
            b := Sum new: #{#§ => ((old at: #sum) fieldAt: #total)}
            c := (Sum new with¶: 1) § + (old at: #sum) ¿
            old
    """),
    "an override of the accessor": till(
        "f: tip :: Tip => tip §",
        "g: sum :: Sum => sum §",
        "h => Tip §: 1",
        classes=SUM + "Sum subclass: Tip\n  § => super § + 1\n  with¶: n => super with¶: n\n",
    ),
    "a getter that the class writes itself": till(
        "f: sum :: Sum => sum total", classes=SUM + "  total => self.§\n"
    ),
    "a superclass that only the field can answer for": till(
        "f: it :: Base => it §", classes=SHAPES + "Base subclass: Empty\n"
    ),
    "a superclass with two answers": till(
        "f: it :: Base => it ¿", classes=SHAPES + "Base subclass: Free\n  total => 0\n"
    ),
    "an inherited method that the accessor overrides": source("""
        abstract Value subclass: Base
          ¿ => 0
          twice => self ¿ * 2
        Base subclass: Sum
          field: § = 0
          half => self § / 2
    """),
    "unions": till(
        "f: it :: Sum | String => it §",
        "g: it :: Sum | Other => it ¿",
        "h: it :: Other | String => it total",
    ),
    "class tests": till(
        "a: it => (it isKindOf: Sum) ifTrue: [it §] ifFalse: [it ¿]",
        "b: it => (it class =:= Other) ifTrue: [it total]",
        "c: it =>\n  it ¿\n  (it isKindOf: Sum) ifFalse: [^0]\n  it §",
        "d: it => (it notNil and: [it isKindOf: Sum]) and: [it § > 0]",
        "e: it or: x => ((it isKindOf: Sum) or: [x]) ifTrue: [it ¿]",
        "f: it or: x => (it isKindOf: Sum) ifTrue: [\n  it := x\n  it ¿]",
        "g: it =>\n  (it isKindOf: Sum) ifFalse: [0]\n  it ¿",
    ),
    "a proxy for an actor": till(
        "f => (Proxy new: #{#of => Sum spawn}) ¿",
        classes="Actor subclass: Sum\n  state: § = 0\nValue subclass: Proxy\n  field: of = nil\n"
        "  doesNotUnderstand: name args: rest => self.of fieldAt: name\n",
    ),
    "errors and classes": till("f: x => [x] on: Error do: [:e | e total]", "g: x => x class total"),
    "a method that does not parse": till('f: s :: Sum => (s ¿ + #¿ "total" ]', "g => Sum new §"),
    "examples in doc comments": till(
        "/// The total.\n/// ```beamtalk\n/// s := Sum §: 1\n/// s §  // => 1",
        "/// Other new total\n/// ```\n/// ```text\n/// Sum new total\n/// ```\nf => 1",
    ),
}


def spelt(text, name):
    return text.replace("§", name).replace("¶", name.capitalize())


def texts(project):
    return {path.name: path.read_text() for path in (project.root / "src").iterdir()}


@pytest.mark.parametrize("text", CASES.values(), ids=CASES)
def test_uses(project, text):
    project.settings('transient = ["src"]')  # so that no hook is written
    project.work(spelt(text, "total").replace("¿", "total"))
    left = project.run("rename", "Sum.total", "amount", "--format", "json").json["left"]
    renamed = texts(project)
    marked = texts(project.work(spelt(text, "amount").replace("¿", "¿otal")))
    assert renamed == {name: each.replace("¿", "t") for name, each in marked.items()}
    assert [(each["path"], each["line"], each["column"]) for each in left] == [
        (f"src/{name}", row, column)
        for name in sorted(marked)
        for row, line in enumerate(marked[name].split("\n"), 1)
        for column, character in enumerate(line, 1)
        if character == "¿"
    ]


@pytest.mark.parametrize("text", CASES.values(), ids=CASES)
def test_what_is_left_is_a_note_and_no_warning(project, text):
    project.commit(spelt(text, "total").replace("¿", "total"))
    left = project.run("rename", "Sum.total", "amount", "--format", "json").json["left"]
    findings = project.run("check", "--format", "json").json["findings"]
    assert [
        (each["path"], each["line"], each["column"], each["severity"])
        for each in findings
        if each["code"].endswith("-field-reference")
    ] == [(each["path"], each["line"], each["column"], "info") for each in left]


def test_what_a_test_passes_in_counts(project):
    project.work(spelt(till("show: it => it total", "f => self show: Sum new"), "total"))
    project.write("test/t.bt", "Object subclass: T\n  f => Till new show: Other new\n")
    assert project.run("rename", "Sum.total", "amount").status == 1
    assert "it total" in project.text("Till")


def test_a_long_way_to_the_class_is_followed(project):
    relays = [f"f{step} => self f{step + 1}" for step in range(17)]
    project.work(spelt(till("g => self f0 §", *relays, "f17 => Sum new"), "total"))
    assert project.run("rename", "Sum.total", "amount").status == 0
