"""`btshape accept`."""

import pytest

from tests.workspace.test_fixing import BASE, FIELD, changed, family, files_of, holders

RENAMED = """\
Actor subclass: Base
  shapeVersion: 2
  state: extra = 0
  class migrateFromV1: old => (old at: #extra put: (old at: #spare)) removeKey: #spare
"""
CART = "Actor subclass: Cart\n  state: count :: Integer = 0\n"
BOTH = (BASE + FIELD + CART, BASE + CART.replace("Integer = 0", 'String = ""'))


def accept(project, *arguments, reason="unused"):
    return project.run("accept", *arguments, "--reason", reason)


def test_one_comment_in_the_ancestor_covers_its_family(project):
    status, out, _ = accept(changed(project, family(3)))
    assert (status, out.splitlines()) == (
        0,
        ["src/Base.bt: `Base` accepts dropped-without-bump for `spare`", "Wrote 1 ignore comment."],
    )
    comment = "  // btshape: ignore dropped-without-bump #spare -- unused\n"
    assert (project.text("Base"), project.check()) == (BASE + comment, [])
    assert accept(project)[:2] == (0, "Wrote 0 ignore comments.\n")


def test_a_descendant_accepts_only_what_is_its_own(project):
    heir = "Base subclass: Heir\n"
    project.commit(BASE + FIELD + heir + "  state: own = 0\n").work(BASE + heir)
    assert accept(project).status == 0
    assert "ignore dropped-without-bump #own -- unused" in project.text("Heir")


def test_paths_choose_the_warnings(project):
    assert accept(changed(project, family(2)), "src/Heir0.bt").status == 0
    assert [each.split()[1] for each in project.check()] == ["Base", "Heir1"]


def test_a_code_chooses_the_warnings(project):
    status, out, _ = accept(changed(project, BOTH), "--code", "retyped-without-bump")
    assert (status, project.check()) == (0, ["dropped-without-bump Base spare"])
    assert "Left 1 finding with another code." in out


def test_against_reaches_what_is_committed(project):
    changed(project, BOTH).commit()
    assert len(project.check("--against", "HEAD~")) == 2
    assert accept(project, "--against", "HEAD~").status == 0
    assert project.check("--against", "HEAD~") == []


@pytest.mark.parametrize(
    "versions",
    [
        holders(2),
        (RENAMED, BASE + "  state: extra = 0\n"),
        (BASE + FIELD, RENAMED + "  one => self.spare\n  two => self.spare\n"),
        (BASE + FIELD, RENAMED.replace("at: #spare", "at: #'no such'")),
        (BASE + FIELD, "Actor subclass: Base /* a\n  comment */ one => 1\n"),
        (BASE + FIELD, BASE + "  one => 1 %% 2\n"),
    ],
    ids=["held", "decreased", "uses", "odd key", "crowded header", "syntax note"],
)
def test_no_warning_stands_afterwards(project, versions):
    assert changed(project, versions).check()
    assert (accept(project).status, project.check()) == (0, [])


def test_a_use_in_a_document_is_accepted_by_the_fields_class_if_that_is_chosen(project):
    project.commit(BASE + FIELD).work(RENAMED)
    project.write("notes.md", "```beamtalk\nBase spawnWith: #{#spare => 1}\n```\n")
    assert (accept(project, "notes.md").status, project.text("Base")) == (1, RENAMED)
    assert (accept(project).status, project.check()) == (0, [])


@pytest.mark.parametrize(
    ("reason", "written"),
    [
        ("one\n  state: two = 2\r\n", "one state: two = 2"),
        ("a\u2028b\x0cc\x1b\u202ed\udcff", "a b c d"),
        ('#other -- /* "{ é', '#other -- /* "{ é'),
        ("// btshape: transient", "// btshape: transient"),
        ("Actor subclass: X shapeVersion: 9", "Actor subclass: X shapeVersion: 9"),
    ],
)
def test_the_reason_stays_one_harmless_line(project, reason, written):
    other = "  state: other = 0\n"
    project.commit(BASE + FIELD + other).work(BASE + other)
    assert accept(project, reason=reason).status == 0
    comment = f"  // btshape: ignore dropped-without-bump #spare -- {written}\n"
    assert project.text("Base") == BASE + comment + other
    assert project.work(BASE + comment).check() == ["dropped-without-bump Base other"]


def test_the_files_form_is_kept(project):
    project.commit(BASE + FIELD).write("src/Base.bt", "\ufeffActor subclass: Base\r\n\tf => 1\r\n")
    accept(project)
    assert project.text("Base") == (
        "\ufeffActor subclass: Base\r\n"
        "\t// btshape: ignore dropped-without-bump #spare -- unused\r\n\tf => 1\r\n"
    )


def test_an_error_is_left_unless_a_setting_made_it_one(project):
    project.commit(BASE + FIELD).work(BASE + "Actor subclass: Cart\n  shapeVersion: 0\n")
    project.settings('severity = { dropped-without-bump = "error" }')
    status, out, _ = accept(project)
    assert (status, project.check()) == (1, ["invalid-shape-version Cart"])
    assert "Not accepted: the 1 finding above." in out


def test_a_removed_class_is_left_with_its_remedy(project):
    project.commit(RENAMED).run("lock")
    status, out, _ = accept(project.work(CART))
    assert (status, 'removed = ["Base"]' in out, project.text("Cart")) == (1, True, CART)


def test_a_warning_that_a_comment_uncovers_is_shown_and_not_accepted(project):
    typed = "typed Actor subclass: Base\n"
    project.commit(typed + "  state: spare :: Integer = 0\n")
    status, out, _ = accept(project.work(typed + "  state: extra :: Integer\n"))
    assert (status, "warning[field-left-unset]" in out) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--reason", " \n"], "--reason is empty"),
        (["--reason", "x", "--code", "dropped"], "There is no rule `dropped`"),
        (["--reason", "x", "--code", "syntax-error"], "has to be fixed"),
        (["--reason", "x", "nowhere"], "does not exist"),
        (["--reason", "x", "--against", "gone"], "gone"),
    ],
)
def test_bad_arguments_change_nothing(project, arguments, cause):
    before = files_of(changed(project, BOTH))
    status, _, err = project.run("accept", *arguments)
    assert (status, cause in err, files_of(project)) == (2, True, before)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.chmod(0o444), "read-only"),
        (lambda path: path.write_bytes(b"\xff"), "UTF-8"),
    ],
)
def test_one_bad_file_changes_nothing(project, spoil, cause):
    spoil(changed(project, BOTH).path("Cart"))
    before = files_of(project)
    status, _, err = accept(project)
    assert (status, cause in err, files_of(project)) == (2, True, before)
