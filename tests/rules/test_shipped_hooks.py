"""`migration-changed`: what a shipped hook does is history, and how it is written is not."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.support import Project, assert_sound, clone, source

V1 = """
Actor subclass: Cart
  state: total :: Integer = 0
  state: note :: String | Nil = nil
  state: tags :: List(String) = #()
  state: loose = 0
"""
CENTS = "old at: #total put: (old at: #total) * 100"
REVERSE = "data at: #tags put: (old at: #tags) reversed"
OPAQUE = "old at: #total put: (Erlang shop convert: (old at: #total))"


def cart(body, rest="", version=2, parameter="old"):
    hook = f"\n  class migrateFromV1: {parameter} =>\n    {body}\n" if body else ""
    return source(V1).replace("Cart\n", f"Cart\n  shapeVersion: {version}\n", 1) + hook + rest


def shipped(tmp_path, text):
    project = Project(tmp_path / "shop").commit(V1).work(text)
    assert project.run("lock").status == 0
    return project.commit()


def changes(project, against=None):
    return [each for each in project.findings(against) if each.rule.code == "migration-changed"]


def summary(project, *arguments):
    return project.run("check", "--format", "json", *arguments).json["summary"]


@pytest.mark.parametrize(
    ("before", "after", "example"),
    [
        (
            CENTS,
            CENTS.replace("100", "10"),
            "`#{#total => 1}` it gave `#{#total => 100}` and now gives `#{#total => 10}`",
        ),
        (
            "old at: #total put: ((old at: #total) min: 86400)",
            "old at: #total put: ((old at: #total) min: 86401)",
            "`#{#total => 86401}`",
        ),
        (CENTS, "old", "now gives `#{#total => 1}`"),
        (CENTS, f"({CENTS}) at: #loose put: 7", "now gives `#{#loose => 7}`"),
        (CENTS, "old at: #total put: (old at: #total) abs * 100", "`#{#total => -7}`"),
        (CENTS, f'(old at: #total) > 500 ifTrue: [self error: "no"]. {CENTS}', "now raises"),
        (
            "old at: #loose put: (old at: #loose) * 100",
            "old at: #loose put: (old at: #loose) * 10",
            "`#{#loose => 1}`",
        ),
        (
            "(old at: #total) > 250 ifTrue: [old at: #total put: 0] ifFalse: [old]",
            "(old at: #total) >= 250 ifTrue: [old at: #total put: 0] ifFalse: [old]",
            "`#{#total => 250}`",
        ),
        (
            'old at: #note put: ((old at: #note) ifNil: [""])',
            'old at: #note put: ((old at: #note) ifNil: ["-"])',
            "`#{#note => nil}`",
        ),
        (
            "old at: #tags put: ((old at: #tags) collect: [:each | each uppercase])",
            "old at: #tags put: ((old at: #tags) collect: [:each | each uppercase trim])",
            '" Ab, cD "',
        ),
    ],
)
def test_another_result_is_shown_with_its_input(tmp_path, before, after, example):
    (finding,) = changes(shipped(tmp_path, cart(before)).work(cart(after)))
    assert finding.severity == "warning"
    assert example in finding.message


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (CENTS, "// in cents\n    ^ (old at: #total put: ((old at: #total) * 100))"),
        (CENTS, "dollars := old at: #total\n    old at: #total put: dollars * 100"),
        (CENTS, "old at: #total put: (old at: #total ifAbsent: [0]) * 100"),
        (CENTS, f"(old includesKey: #total) ifTrue: [{CENTS}] ifFalse: [old]"),
        (CENTS, f"({CENTS}) at: #undeclared put: 1"),
        (f"({CENTS}) removeKey: #gone", CENTS),
        (f"x := {OPAQUE}. x", f"result := ({OPAQUE})\n    result"),
        ("old", None),
    ],
)
def test_the_same_behaviour_is_no_change(tmp_path, before, after):
    assert changes(shipped(tmp_path, cart(before)).work(cart(after))) == []


def test_a_guard_for_data_that_used_to_fail_is_no_change(tmp_path):
    project = Project(tmp_path).commit(V1).commit(cart("old at: #note put: (old at: #note) trim"))
    project.work(cart('old at: #note put: ((old at: #note) ifNil: [""]) trim'))
    assert project.findings("HEAD") == []


def test_a_difference_that_a_later_step_discards_is_no_change(tmp_path):
    later = "\n  class migrateFromV2: old => old at: #total put: 0\n"
    project = shipped(tmp_path, cart(CENTS, later, version=3))
    assert changes(project.work(cart(CENTS.replace("100", "10"), later, version=3))) == []


def test_a_later_step_out_of_sight_hides_no_difference(tmp_path):
    later = f"\n  class migrateFromV2: old => {OPAQUE}\n"
    project = shipped(tmp_path, cart(CENTS, later, version=3))
    project.work(cart(CENTS.replace("100", "10"), later, version=3))
    assert project.check() == ["migration-changed Cart total"]


def test_bodies_that_cannot_be_compared_are_named_and_do_not_fail(tmp_path):
    project = shipped(tmp_path, cart(OPAQUE)).work(cart(OPAQUE.replace("convert", "round")))
    (finding,) = changes(project)
    assert finding.severity == "info"
    assert "cannot be compared: `Erlang shop convert:` cannot be followed" in finding.message
    assert "A hook of `Cart` could not be compared" in summary(project)
    assert project.run("check").status == 0


@pytest.mark.parametrize("body", [CENTS, OPAQUE])
def test_a_deleted_hook_is_restored_with_its_comment(tmp_path, body):
    text = cart(body).replace("  class", "  /// Dollars become cents.\n  class")
    project = shipped(tmp_path, text).work(cart(None))
    (finding,) = changes(project)
    assert finding.severity == "warning"
    project.apply(next(iter(finding.fixes())).edits)
    assert project.text("Cart") == text


def test_a_changed_helper_changes_the_hook(tmp_path):
    body = "old at: #total put: (Rates cents: (old at: #total))"
    rates = "Object subclass: Rates\n  class cents: n => n * self factor\n  class factor => {}\n"
    project = shipped(tmp_path, cart(body, rates.format(100)))
    assert project.work(cart(body, rates.format("(100)"))).check() == []
    assert project.work(cart(body, rates.format(10))).check() == ["migration-changed Cart total"]
    assert project.work(cart(CENTS)).check() == []


def test_a_hook_that_has_not_shipped_may_change(tmp_path):
    project = Project(tmp_path).commit(V1)
    project.run("lock")
    project.commit(cart(CENTS)).work(cart(CENTS.replace("100", "10")))
    assert changes(project) == []
    assert changes(project, against="HEAD~1") == []
    assert len(changes(project, against="HEAD")) == 1


def test_the_warning_outlasts_a_commit_a_shallow_clone_and_git_itself(tmp_path):
    project = shipped(tmp_path, cart(CENTS)).commit(cart(CENTS.replace("100", "10")))
    expected = ["migration-changed Cart total"]
    assert project.check() == expected
    assert clone(project, tmp_path / "clone", "--depth=1").check() == expected
    shutil.rmtree(project.root / ".git")
    assert project.check() == expected
    assert "Nothing was locked" in project.run("lock").out


def test_a_lock_that_is_not_committed_counts_and_says_what_it_lacks(tmp_path):
    helper = "  class cents: n => n * 100\n"
    body = "old at: #total put: (self cents: (old at: #total))"
    project = Project(tmp_path).commit(V1).work(cart(body, helper))
    project.run("lock")
    assert summary(project) == "Checked 1 file: no findings."
    assert project.work(cart("old", helper)).check() == ["migration-changed Cart total"]
    (finding,) = changes(project.work(cart(body, helper.replace("100", "10"))))
    assert "the code that it called has changed, and no commit here has it" in finding.message


def test_a_changed_helper_outlasts_other_commits_of_the_lock(tmp_path):
    text = cart(
        "old at: #total put: (U f: (old at: #total))",
        "Object subclass: U\n  class f: n => n * 100\n",
    )
    project = shipped(tmp_path, text).commit(text.replace("100", "10"))
    project.write("shapes.lock", (project.root / "shapes.lock").read_text() + "# a note\n")
    (finding,) = changes(project.commit())
    assert finding.severity == "warning"
    assert all(fix.accepts for fix in finding.fixes())  # the hook itself is as it shipped
    assert "could not be compared" in summary(clone(project, tmp_path / "clone", "--depth=1"))


def test_the_default_of_a_value_that_the_hook_builds_is_part_of_it(tmp_path):
    rate = "Value subclass: Rate\n  field: factor :: Integer = 100\n"
    kept = cart("old at: #total put: (old at: #total) * Rate new factor")
    project = shipped(tmp_path, kept + rate)
    assert changes(project.work(kept + rate + "  field: unit = #eur\n")) == []
    assert project.work(kept + rate.replace("100", "10")).check() == [
        "migration-changed Cart total"
    ]


def test_a_hook_for_a_step_that_shipped_without_one_is_noted(tmp_path):
    project = shipped(tmp_path, cart(None))
    assert changes(project.work(cart("old"))) == []
    (finding,) = changes(project.work(cart(CENTS)))
    assert finding.severity == "info"
    assert "already at v2 never meets `migrateFromV1:`" in finding.message


def test_removing_a_retired_key_in_a_shipped_hook_is_no_change(tmp_path):
    project = shipped(tmp_path, cart(CENTS).replace("  state: loose = 0\n", ""))
    assert project.work(cart(CENTS)).check() == ["reused-field-name Cart loose"]
    assert project.work(cart(f"({CENTS}) removeKey: #loose")).check() == []


def test_an_ignore_comment_that_has_shipped_accepts_no_later_change(tmp_path):
    project = shipped(tmp_path, cart(CENTS)).work(cart(CENTS.replace("100", "10")))
    for factor in ("* 7", "* 3"):
        assert project.run("accept", "--reason", "never ran").status == 0
        assert project.run("lock").status == 0
        project.commit().write("src/Cart.bt", re.sub(r"\* \d+", factor, project.text("Cart")))
        assert project.check() == ["migration-changed Cart total"]


def without_hooks(project):
    """As a lock of format 1 is."""
    lines = (project.root / "shapes.lock").read_text().splitlines(keepends=True)
    text = "".join(line for line in lines if not line.startswith("  hook "))
    project.write("shapes.lock", text.replace("format = 2", "format = 1"))
    return project


def test_with_format_1_the_commit_of_the_lock_has_the_hook(tmp_path):
    project = without_hooks(shipped(tmp_path, cart(CENTS))).commit()
    assert project.run("lock", "--check").status == 0
    assert project.commit(cart("old")).check() == ["migration-changed Cart total"]
    shutil.rmtree(project.root / ".git")
    assert "The shipped hooks of `Cart` were not compared" in summary(project)


def test_an_accepted_change_is_locked_and_needs_its_comment_no_longer(tmp_path):
    mended = cart(CENTS.replace("100", "10"))
    project = shipped(tmp_path, cart(CENTS)).work(mended)
    assert project.run("accept", "--reason", "never ran").status == 0
    assert project.run("lock").status == 0
    assert project.work(mended).check() == []
    assert project.commit().check() == []


def test_the_hook_of_a_retired_version_may_go(tmp_path):
    project = shipped(tmp_path, cart(CENTS))
    project.run("lock", "--retire", "Cart@1")
    assert changes(project.work(cart(None))) == []


def test_a_release_names_its_hooks_and_nothing_more(tmp_path):
    project = Project(tmp_path).commit(V1).commit(cart(CENTS))
    fields = {"total": "Integer", "note": "String | Nil", "tags": "List(String)", "loose": None}
    entry = {"version": 2, "fields": fields, "migrations": {"1": "migrateFromV1:"}}
    project.write("shapes.json", json.dumps({"shapes": {"Cart": entry}}))
    assert "hooks of `Cart` were not compared" in summary(project, "--against", "shapes.json")
    project.work(cart(None))
    assert project.check("--against", "shapes.json") == ["migration-changed Cart"]


def test_a_hook_that_is_being_typed_has_not_changed(tmp_path):
    assert changes(shipped(tmp_path, cart(CENTS)).work(cart(CENTS + " + ("))) == []


@pytest.mark.parametrize(
    ("before", "after", "new_step"),
    [
        (CENTS, f"({CENTS}) at: #loose put: 7", "    old at: #loose put: 7\n"),
        (
            f"data := {CENTS}\n    {REVERSE}",
            f"data := {CENTS}\n    data := {REVERSE}\n    data at: #loose put: 7",
            "    data := old\n    data at: #loose put: 7\n",
        ),
        # The added part needs the total as it was before the shipped hook.
        (CENTS, f"({CENTS}) at: #loose put: (old at: #total)", None),
        (CENTS, CENTS.replace("100", "10"), None),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_fixes_restore_the_hook_or_move_the_change(tmp_path, before, after, new_step, ending):
    project = shipped(tmp_path, cart(before))
    edited = cart(after).replace("\n", ending)
    project.write("src/Cart.bt", edited)
    found = project.findings()
    (finding,) = changes(project)
    move, restore, *_ = finding.fixes()
    assert_sound(project, found, finding, restore)
    assert project.text("Cart") == cart(before).replace("\n", ending)
    project.write("src/Cart.bt", edited)
    assert_sound(project, found, finding, move)
    text = project.text("Cart").replace("\r\n", "\n")
    assert text.startswith(cart(before, version=3))
    assert move.title.endswith("as a to-do") == (new_step is None)
    assert text.endswith(new_step) if new_step else "TODO" in text


def test_a_lock_of_format_2_keeps_its_meaning(tmp_path):
    """It fails if the digest of unchanged helpers changes, which would put a note on every hook."""
    text = (Path(__file__).parents[1] / "history/format-2.lock").read_text(encoding="utf-8")
    body = "old at: #total put: (self cents: (old at: #total))"
    project = Project(tmp_path, git=False).work(cart(body, "  class cents: n => n * 100\n"))
    project.write("shapes.lock", text)
    assert summary(project) == "Checked 1 file: no findings."
    assert "up to date" in project.run("lock").out
