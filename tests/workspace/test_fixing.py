"""`--fix` finishes or says why not, and its work grows with the project and no faster."""

import sys

import pytest

from btshape.edits.text import Fix, insert
from btshape.workspace import fixing
from btshape.workspace.offers import Offers
from tests.support import Project

BASE = "Actor subclass: Base\n"
FIELD = "  state: spare = 0\n"
MONEY = "Value subclass: Money\n  field: cents :: Integer = 0\n"


def numbered(template, count):
    return "".join(template.format(number) for number in range(count))


def family(count):
    heirs = numbered("Base subclass: Heir{}\n", count)
    return BASE + FIELD + heirs, BASE + heirs


def family_with_a_guess(count):
    before, _ = family(count)
    return before, before.replace("spare", "extra")


def family_with_changes_of_its_own(count):
    heir = "Base subclass: Heir{0}\n  state: own{0} :: Integer = 0\n"
    retyped = heir.replace("Integer = 0", "Float = 0.0")
    return BASE + FIELD + numbered(heir, count), BASE + numbered(retyped, count)


def holders(count):
    tills = numbered("Actor subclass: Till{}\n  state: cash :: Money = Money new\n", count)
    return MONEY + tills, MONEY + "  field: tax :: Integer = 0\n" + tills


def changed(project, versions):
    before, after = versions
    return project.commit(before).work(after)


def files_of(project):
    return {path: path.read_bytes() for path in project.root.glob("src/**/*") if path.is_file()}


def calls_made(project, *arguments):
    calls = 0

    def count(frame, event, argument):
        nonlocal calls
        calls += 1

    tracer = sys.gettrace()
    sys.settrace(count)
    try:
        assert project.run(*arguments).status in (0, 1)
    finally:
        sys.settrace(tracer)
    return calls


@pytest.mark.parametrize(
    "command",
    [("check", "--fix"), ("check", "--format", "json"), ("accept", "--reason", "unused")],
    ids=["fix", "json", "accept"],
)
@pytest.mark.parametrize(
    "versions", [family, family_with_a_guess, family_with_changes_of_its_own, holders]
)
def test_the_work_is_linear(tmp_path, versions, command):
    _, few, many = (
        calls_made(changed(Project(tmp_path / str(count)), versions(count)), *command)
        for count in (12, 20, 80)  # the first pays for imports
    )
    assert many < 4.6 * few


def test_a_large_family_is_one_fix(project):
    status, out, _ = changed(project, family(30)).run("check", "--fix")
    assert (status, out) == (0, "Applied 1 fix. Checked 31 files: no findings.\n")
    assert project.verdicts("Heir29") == {1: "safe"}


def test_holders_share_their_edits_to_the_value(project):
    status, out, _ = changed(project, holders(5)).run("check", "--fix")
    assert (status, out.startswith("Applied 5 fixes.")) == (0, True)
    assert project.text("Money").count("class upgrade:") == 1
    assert [project.verdicts(f"Till{number}") for number in range(5)] == [{1: "safe"}] * 5


def test_every_class_of_a_file_is_fixed(project):
    project.write("src/all.bt", numbered("Actor subclass: Cart{}\n" + FIELD, 120))
    project.commit().write("src/all.bt", numbered("Actor subclass: Cart{}\n", 120))
    assert project.run("check", "--fix").out == "Applied 120 fixes. Checked 1 file: no findings.\n"
    assert project.text("all").count("removeKey: #spare") == 120


def test_one_class_may_need_any_number_of_rounds(project):
    project.commit(BASE + "  shapeVersion: 1\n" * 60)
    assert project.run("check", "--fix").status == 0
    assert project.text("Base") == BASE + "  shapeVersion: 1\n"


def test_a_fix_that_never_clears_its_finding_is_refused(project, monkeypatch):
    def futile(self, finding):
        yield Fix("Add a line", [insert(finding.source, 0, "\n")], certain=True)

    before = files_of(changed(project, family(1)))
    monkeypatch.setattr(Offers, "fixes", futile)
    status, _, err = project.run("check", "--fix")
    assert (status, "does not settle" in err, files_of(project)) == (2, True, before)


def test_a_fix_that_is_held_back_is_named(project):
    changed(project, family(2)).write("src/Heir1.bt", "Base subclass: Heir1\n  f => 1 %% 2\n")
    before = files_of(project)
    status, out, _ = project.run("check", "--fix")
    assert (status, files_of(project)) == (1, before)
    assert "Held back others, because `src/Heir1.bt` has a syntax error." in out


def test_a_file_that_changes_meanwhile_stops_every_write(project, monkeypatch):
    def edit_buffers(tree, edits, real=fixing.edit_buffers):
        real(tree, edits)
        project.write("src/Heir1.bt", "Base subclass: Heir1\n  // typed meanwhile\n")

    changed(project, family(2))
    monkeypatch.setattr(fixing, "edit_buffers", edit_buffers)
    status, _, err = project.run("check", "--fix")
    assert (status, "changed meanwhile" in err) == (2, True)
    assert not any(b"shapeVersion" in data for data in files_of(project).values())


def test_a_fix_against_another_base_also_suits_the_shape_at_head(project):
    cart = "Actor subclass: Cart\n  state: total :: Integer = 0\n"
    project.settings('base = "main"')
    project.commit(cart).git("checkout", "-b", "topic")
    project.commit(cart.replace("Integer = 0", "Float = 0.0"))
    assert project.run("check", "--fix").out.endswith("no findings.\n")
    assert "isKindOf: Integer" in project.text("Cart")


@pytest.mark.parametrize("moves_out", [False, True])
def test_a_field_that_crosses_between_a_value_and_its_holder_is_not_dropped(project, moves_out):
    limits = "Value subclass: Limits\n  field: low = 0\n"
    pool = "Actor subclass: Pool\n  state: limits :: Limits = Limits new\n"
    outside, inside = limits + pool + "  state: high = 9\n", limits + "  field: high = 9\n" + pool
    project.commit(inside if moves_out else outside).work(outside if moves_out else inside)
    assert project.run("check", "--fix").status == 1
    assert "removeKey: #high" not in project.text("Limits") + project.text("Pool")


def test_a_conversion_to_float_lets_a_float_through(project):
    share = "Actor subclass: Share\n  state: n :: Integer = 1\n  halve => self.n := self.n / 2\n"
    project.commit(share).work(share.replace("Integer = 1", "Float = 1.0"))
    assert project.run("check", "--fix").status == 0
    for stored, migrated in [("2", "2.0"), ("0.5", "0.5")]:
        result = project.run("migrate", "Share", "--from", "1", f"#{{#n => {stored}}}")
        assert (result.status, f"#n => {migrated}" in result.out) == (0, True)


@pytest.mark.parametrize(("key", "is_fixed"), [("n", True), ("typo", False)])
def test_a_method_is_made_a_hook_only_if_it_then_runs_soundly(project, key, is_fixed):
    cart = "Actor subclass: Cart\n  state: n :: Integer = 0\n"
    hook = f"  migrateFromV1: old => old at: #n put: (old at: #{key}) * 2\n"
    project.commit(cart).work(cart.replace("\n", "\n  shapeVersion: 2\n", 1) + hook)
    findings = project.run("check", "--format", "json").json["findings"]
    (fix,) = next(each["fixes"] for each in findings if each["code"] == "not-a-migration")
    assert fix["guess"] is not is_fixed
    project.run("check", "--fix")
    assert ("class migrateFromV1:" in project.text("Cart")) is is_fixed
