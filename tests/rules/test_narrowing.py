"""Narrowed annotations that no instance can contradict, and those that one can."""

import pytest

from tests.support import expect, history

NILABLE = "Dictionary | Nil = nil"
SETS = "  initialize => self.table := #{}\n"
HINT = ["retyped-compatibly Cache table"]
WARNING = ["retyped-without-bump Cache table"]
WRONG = ["wrong-field-type Cache table"]
MAKER = """Value subclass: Maker
  field: size :: Integer = 0
  class sure -> Dictionary => #{}
  class maybe -> Dictionary | Nil => nil
  class hidden -> Maybe => nil
  class untyped => #{}
  build -> Dictionary => #{}
type Maybe = Dictionary | Nil
"""


def cache(declared, methods=SETS, version=1):
    text = "Actor subclass: Cache\n"
    if version > 1:
        text += f"  shapeVersion: {version}\n"
    text += f"  state: table :: {declared}\n  state: other :: Dictionary\n{methods}"
    return text + "".join(f"  class migrateFromV{n}: old => old\n" for n in range(1, version))


def narrowed(methods, others=""):
    return cache(NILABLE, methods) + others, cache("Dictionary", methods) + others


@pytest.mark.parametrize(
    "methods",
    [
        SETS,
        "  initialize => self.table := Dictionary new\n",
        "  initialize => self.table := Maker sure\n",
        "  initialize => self.table := Maker new build\n",
        "  initialize => self.table := (Maker size: 1) build\n",
        "  initialize =>\n    fresh := #{}\n    self.table := fresh\n    ^nil\n",
        "  initialize => self reset\n  reset => self.table := #{}\n",
        SETS + "  put: key => self.table := self.table at: key put: 1\n",
        SETS + "  use: new :: Dictionary => self.table := new\n",
        SETS + "  use => self fieldAt: #table put: #{}\n",
        SETS + "  use => self fieldAt: #other put: nil\n",
        SETS + "  half => (1 +\n",
    ],
)
def test_no_instance_holds_the_nil(methods):
    with history(*narrowed(methods, MAKER)) as project:
        (hint,) = (each for each in project.findings() if each.rule.code != "syntax-error")
    assert hint.rule.code == "retyped-compatibly"
    assert hint.message.endswith(
        "always sets it and nothing resets it, so no instance holds `nil`."
    )


@pytest.mark.parametrize(
    "methods",
    [
        "",
        "  class initialize => self.table := #{}\n",
        "  initialize => self ready ifTrue: [self.table := #{}]\n",
        "  initialize =>\n    self ready ifFalse: [^nil]\n    self.table := #{}\n",
        "  initialize => self initialize\n",
        "  initialize => self.table := Maker maybe\n",
        "  initialize => self.table := Maker hidden\n",
        "  initialize => self.table := Maker untyped\n",
        "  initialize => self.table := Unknown new\n",
        "  initialize => self.table := self.other\n",
        "  initialize => self.table := self.table yourself\n",
        "  initialize => self.table := #{} at: #key ifAbsent: [nil]\n",
        SETS + "  stop => self.table := nil\n",
        SETS + "  stop => self ready ifTrue: [self.table := nil]\n",
        SETS + "  use: new => self.table := new\n",
        SETS + "  use: new :: Dictionary | Nil => self.table := new\n",
        SETS + "  use: new :: Dictionary =>\n    new := nil\n    self.table := new\n",
        SETS + "  use: new :: Dictionary => #(nil) do: [:new | self.table := new]\n",
        SETS + "  stop => self fieldAt: #table put: nil\n",
        SETS + "  stop: key => self fieldAt: key put: nil\n",
        SETS + "  stop => self clearField: #table\n",
    ],
)
def test_an_instance_may_hold_the_nil(methods):
    with history(*narrowed(methods, MAKER)) as project:
        assert project.check() == WARNING


@pytest.mark.parametrize(
    "member",
    ["  wipe: it => it fieldAt: #table put: nil\n", "Cache >> wipe => self.table := nil\n"],
)
def test_another_file_resets_it_or_used_to(member):
    before, after = narrowed(SETS, "Object subclass: Tool\n")
    expect(before + member, after + member, findings=WARNING)
    expect(before + member, after, findings=WARNING)


def test_both_the_old_code_and_the_new_must_keep_it_set():
    resets = SETS + "  stop => self.table := nil\n"
    for old, new in (("", SETS), (resets, SETS), (SETS, resets)):
        expect(cache(NILABLE, old), cache("Dictionary", new), findings=WARNING)


def test_the_rest_of_the_type_must_fit():
    expect(cache(NILABLE), cache("List"), findings=WARNING)


def test_initialize_does_not_run_for_a_value():
    versions = (each.replace("Actor", "Value") for each in narrowed(SETS))
    expect(*versions, findings=WARNING)


def test_each_subclass_is_judged_by_its_own_line():
    subclasses = (
        "Cache subclass: Own\n  initialize => nil\n"
        "Cache subclass: Careless\n  stop => self.table := nil\n"
    )
    expect(
        *narrowed(SETS, subclasses),
        findings=["retyped-without-bump Careless table"],
        quiet=[*HINT, "retyped-compatibly Own table"],
    )


def test_a_field_that_joined_later_was_never_initialised():
    first = "Actor subclass: Cache\n  state: other :: Dictionary\n"
    expect(first, *narrowed(SETS), findings=WARNING)
    with history(first, cache(NILABLE, version=2), cache("Dictionary", version=2)) as project:
        assert project.check() == ["field-left-unset Cache table", *WARNING]


def test_an_earlier_version_or_its_hook_may_have_left_the_nil():
    second, narrow = cache(NILABLE, version=2), cache("Dictionary", version=2)
    expect(cache(NILABLE), second, narrow, quiet=HINT)
    expect(cache(NILABLE, ""), second, narrow, findings=WARNING)
    writing = (each.replace("=> old", "=> old at: #table put: nil") for each in (second, narrow))
    with history(cache(NILABLE), *writing) as project:
        assert project.check() == ["field-lost Cache table", *WARNING]


@pytest.mark.parametrize(("old", "findings"), [(SETS, []), ("", WRONG)])
def test_a_chain_agrees_before_and_after_the_commit(project, old, findings):
    project.commit(cache(NILABLE, old)).work(cache("Dictionary", version=2))
    assert project.check() == project.commit().check() == findings
    assert project.verdicts("Cache") == {1: "faulty" if findings else "safe"}


@pytest.mark.parametrize(("old", "findings"), [(SETS, []), ("", WARNING)])
def test_the_lock_agrees_after_the_commit(project, old, findings):
    project.commit(cache(NILABLE, old)).run("lock")
    assert project.commit().commit(cache("Dictionary")).check() == findings
    assert project.run("lock").status == len(findings)


@pytest.mark.parametrize(
    ("old", "new", "fits"),
    [
        ("Object", "String", True),
        ("Object = nil", "String", True),
        ("Object = 0", "Integer = 0", True),
        ("Object | Nil = nil", "String | Nil = nil", True),
        ("List(Object) = #()", "List(String) = #()", True),
        ("Class", "Actor class", True),
        ("Class = Cache", "Actor class", True),
        ("Class | Nil = nil", "Actor class | Nil = nil", True),
        ("Object = 0", 'String = ""', False),
        ("Object | Nil = nil", "String", False),
        ("List(Object) = #()", "Set(String)", False),
        ("Class", "String", False),
        ("Class = Set", "Actor class", False),
        ("Number = 0", "Integer = 0", False),
    ],
)
def test_an_open_type_is_made_specific(old, new, fits):
    with history(cache(old, ""), cache(new, "")) as project:
        (finding,) = project.findings()
        assert finding.rule.code == ("retyped-compatibly" if fits else "retyped-without-bump")
        assert ("left open" in finding.message) is fits
        assert project.work(cache(new, "", version=2)).check() == ([] if fits else WRONG)
        assert project.verdicts("Cache") == {1: "not checked" if fits else "faulty"}


def test_the_text_report_only_counts_hints_unless_asked():
    with history(*narrowed(SETS)) as project:
        assert project.run("check").out == "Checked 1 file: 1 hint. `--hints` lists the hints.\n"
        listed = project.run("check", "--hints").out
        assert "hint[retyped-compatibly]" in listed
        assert listed.endswith("Checked 1 file: 1 hint.\n")
        for name in ("json", "github", "sarif"):
            report = project.run("check", "--format", name).out
            assert ("no instance holds" in report, "--hints" in report) == (True, False)
