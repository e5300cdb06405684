"""Classes whose instances never outlive the code."""

import pytest

from btshape.features.actions import quick_fixes
from btshape.features.hover import class_history
from btshape.rules import unbumped
from tests.support import expect, fixed, history, rename_at

MARK = "  // btshape: transient\n"
HEADER = "Actor subclass: Poller\n"
COUNT = "  state: count = 0\n"
LAST = "  state: last = 0\n"
BEFORE = HEADER + COUNT + LAST
AFTER = HEADER + COUNT
DROP = ["dropped-without-bump Poller last"]
FAULTY = f"{HEADER}  shapeVersion: 2\n{COUNT}  class migrateFromV1: old => old at: #nope\n"


@pytest.mark.parametrize(
    "comment", ["// btshape: transient", "//btshape:transient -- made for each request \r"]
)
def test_the_comment_silences_changes_and_chains(comment):
    assert expect(BEFORE, f"{AFTER}  {comment}\n") == []
    assert expect(BEFORE, f"{FAULTY}  {comment}\n") == []


@pytest.mark.parametrize(
    "line", ["// btshape: transiently", "// not btshape: transient", 'f => "// btshape: transient"']
)
def test_other_text_marks_nothing(line):
    expect(BEFORE, f"{AFTER}  {line}\n", findings=DROP)


@pytest.mark.parametrize(
    ("mark", "warned"), [(MARK, "dropped-without-bump Other last"), (MARK.lstrip(), DROP[0])]
)
def test_an_unindented_comment_belongs_to_the_class_below(project, mark, warned):
    project.write("src/both.bt", BEFORE + BEFORE.replace("Poller", "Other"))
    project.commit().write("src/both.bt", AFTER + mark + AFTER.replace("Poller", "Other"))
    assert project.check() == [warned]


@pytest.mark.parametrize(
    ("pattern", "findings"),
    [
        *((each, []) for each in ("Poller", "Poll*", "*Poller", "src", "**/P*.bt")),
        *((each, DROP) for each in ("Poll", "*Request", "src/views", "poller")),
    ],
)
def test_the_setting_takes_paths_and_names(project, pattern, findings):
    project.commit(BEFORE).work(AFTER).settings(f'transient = ["{pattern}"]')
    assert project.check() == findings


def test_the_setting_must_be_a_list(project):
    project.commit(BEFORE).settings('transient = "Poller"')
    result = project.run("check")
    assert (result.status, "`transient` must be a list" in result.out) == (2, True)


@pytest.mark.parametrize(
    ("path", "clause", "findings"),
    [
        ("test/fixtures/poller.bt", "", []),
        ("test/poller.bt", "  shapeVersion: 1\n", DROP),
        ("src/test/poller.bt", "", DROP),
    ],
)
def test_unversioned_classes_among_the_tests(project, path, clause, findings):
    project.write(path, HEADER + clause + COUNT + LAST)
    project.commit().write(path, HEADER + clause + COUNT)
    assert project.check() == findings


def test_references_and_declarations_are_still_checked():
    after = f"{AFTER}{MARK}  read => self.last\n  class migrateFromV1: old => old\n"
    with history(BEFORE, after) as project:
        codes = [each.split()[0] for each in project.check()]
    assert codes == ["stale-field-reference", "unreachable-migration"]


def test_a_rule_can_hold_for_transient_classes_too(monkeypatch):
    monkeypatch.setattr(unbumped, "DROPPED", unbumped.DROPPED._replace(transient_too=True))
    expect(BEFORE, AFTER + MARK, findings=DROP)
    (finding,) = expect(BEFORE, AFTER, findings=DROP)
    assert not any("transient" in fix.title for fix in finding.fixes())


def test_the_mark_is_not_inherited():
    child = "Poller subclass: Keeper\n"
    versions = (BEFORE + child, AFTER + MARK + child)
    expect(*versions, findings=["dropped-without-bump Keeper last"])
    assert "removeKey: #last" in fixed(*versions, title="Drop", show="Keeper")


@pytest.mark.parametrize("fields", [COUNT, f"{COUNT}{LAST}  state: n :: Integer\n"])
def test_a_transient_descendant_gives_its_ancestor_no_warning(fields):
    child = f"Poller subclass: Brief\n{MARK}"
    expect(f"abstract {BEFORE}{child}", f"abstract {HEADER}{fields}{child}")


def test_nothing_is_claimed_and_nothing_is_said_to_be_left_out(project):
    project.commit(BEFORE)
    project.work(f"{HEADER}  shapeVersion: 3\n{COUNT}  // btshape: transient -- a cache\n")
    assert project.verdicts("Poller") == {}
    assert project.run("check").out == "Checked 1 file: no findings.\n"
    why = "It is transient, so its changes and its chain are not checked: its comment says so"
    assert f"{why} (a cache)." in project.run("show", "Poller").out
    with project.workspace() as workspace:
        (analysis,) = workspace.project.classes_in(str(project.path("Poller")))
        assert why in class_history(analysis)


def test_a_rename_needs_no_bump(project):
    text = f"{BEFORE}{MARK}  read => self.last\n"
    with project.commit(text).workspace() as workspace:
        file = workspace.tree.source(str(project.path("Poller")))
        project.apply(rename_at(workspace, file, text.index("last"), "latest").edits)
    assert project.text("Poller") == text.replace("last", "latest")


def test_marking_is_the_last_resort():
    before = f"{BEFORE}  state: size :: Integer = 0\n"
    with history(before, f'{AFTER}  state: size :: String = ""\n') as project:
        *_, last = quick_fixes(project.findings(), range(9))
        assert (last.fix.title, len(last.findings)) == ("Mark `Poller` as transient", 2)
        assert not last.is_preferred
        project.run("check", "--fix")
        assert "transient" not in project.text("Poller")


def test_it_is_not_locked_and_can_be_removed(project):
    project.commit(FAULTY + MARK)
    assert project.run("lock").status == 0
    assert "Poller" not in (project.root / "shapes.lock").read_text()
    assert project.commit().work("").check() == project.commit().check() == []


def test_a_locked_class_needs_a_mark_that_outlasts_it(project):
    project.commit(BEFORE).run("lock")
    assert project.commit(AFTER + MARK).run("lock", "--check").status == 0
    assert project.work("").check() == []
    assert project.commit().check() == ["class-removed Poller"]
    project.settings('transient = ["Poll*"]')
    assert project.check() == []
