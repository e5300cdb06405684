from pathlib import Path

import pytest

from btshape.cli import lock as command
from btshape.history.lock import LockedHook, parse_lock, print_lock
from tests.support import Project, clone

FORMAT_1 = Path(__file__).with_name("format-1.lock")
V1 = "Actor subclass: Cart\n  state: items = #()\n  state: coupon = nil\n"
V2 = "Actor subclass: Cart\n  shapeVersion: 2\n  state: items = #()\n"


def lock_of(project):
    return (project.root / "shapes.lock").read_text()


def locked(project, source):
    assert project.work(source).run("lock").status == 0
    return project.commit()


def test_format_1_opens_whole():
    """This file never changes."""
    text = FORMAT_1.read_text(encoding="utf-8")
    lock = parse_lock(text)
    assert print_lock(lock) == text
    parcel = lock["Parcel", ""]
    assert (list(parcel.versions), parcel.retired, parcel.versions[3].typed) == ([2, 3], {1}, True)
    assert [
        (
            each.name,
            each.owner,
            str(each.meaning),
            each.default,
            each.late,
            each.joined,
            each.dropped,
        )
        for each in parcel.versions[3].fields.values()
    ] == [
        ("address", "Parcel", "String | Nil", '"Straße"', False, False, False),
        ("id", "Item", "None", None, False, False, False),
        ("kilos", "Parcel", "Float", "0.0", False, False, True),
        ("route", "Parcel", "#{#stop => String}", None, True, False, False),
        ("tags", "Parcel", "List(String)", '#("a",\n  "b")', False, True, False),
    ]
    assert lock["Item", "src/item.bt"].versions[1].missing_ancestor == "Entity"


def test_first_use_imports_git_and_then_needs_no_git(project, tmp_path):
    project.commit(V1).commit(V2)
    assert [project.run("lock", *more).status for more in (["--check"], [], ["--check"])] == [
        1,
        0,
        0,
    ]
    copy = Project(tmp_path / "copy", git=False).work(V2)
    copy.write("shapes.lock", lock_of(project).replace("\n", "\r\n"))
    assert (copy.verdicts("Cart"), copy.run("lock", "--check").status) == ({1: "safe"}, 0)


def test_a_commit_clears_nothing_and_the_lock_refuses(project):
    before = lock_of(locked(project, V1))
    project.commit("Actor subclass: Cart\n  state: items = #()\n")
    assert project.check() == ["dropped-without-bump Cart coupon"]
    assert (project.run("lock").status, lock_of(project)) == (1, before)


def test_an_accepted_drop_keeps_its_name_reserved(project):
    lean = "Actor subclass: Cart\n  state: items = #()\n"
    locked(locked(project, V1), lean + "  // btshape: ignore dropped-without-bump\n")
    assert locked(project, lean).check() == []
    locked(project, V2).work(V2.replace("2", "3") + "  state: coupon = 1\n")
    assert project.check() == ["reused-field-name Cart coupon"]


def test_a_field_that_joined_later_may_be_absent(project):
    locked(locked(project, V1), V1 + "  state: note = nil\n")
    project.work(
        V2
        + (
            "  class migrateFromV1: old => old at: #items put: (old at: #note) |> removeKey: "
            "#coupon\n"
        )
    )
    assert "missing-key Cart note" in project.check()


def test_retiring_works_under_a_warning_and_on_first_use(project):
    project.commit(V1).commit(V2).work(V2 + "  state: coupon = 1\n").work(
        V2.replace("2", "3") + "  state: coupon = 1\n"
    )
    assert project.run("lock").status == 1
    assert [
        project.run("lock", "--retire", each).status for each in ("Cart@9", "Cart", "Cart@1")
    ] == [2, 2, 0]
    assert (project.run("lock").status, project.verdicts("Cart")) == (0, {1: "retired", 2: "safe"})


def test_a_regenerated_lock_excuses_nothing(project):
    locked(project, V1).git("switch", "-c", "work")
    (project.root / "shapes.lock").unlink()
    project.commit("Actor subclass: Cart\n  state: items = #()\n")
    assert project.run("lock").status == 0
    assert project.commit().check("--against", "main") == ["dropped-without-bump Cart coupon"]


def test_a_locked_class_that_goes(project):
    locked(project, V1).commit("Actor subclass: Basket\n")
    assert project.check() == ["class-removed Cart"]


@pytest.mark.parametrize(
    ("ours", "theirs", "conflicts"),
    [
        ({"Ant": "a"}, {"Ape": "b"}, False),
        ({"Ant": "a"}, {"Any": "b"}, False),
        ({"Bee": "a"}, {"Cat": "b"}, False),
        ({"Ant": "a"}, {"Ant": "b"}, True),
    ],
)
def test_merging(project, ours, theirs, conflicts):
    def classes(changed):
        bodies = {"Ant": "", "Ape": ""} | {
            k: f"  shapeVersion: 2\n  state: {v} = 0\n" for k, v in changed.items()
        }
        return "".join(f"Actor subclass: {name}\n{body}" for name, body in bodies.items())

    locked(project, classes({})).git("switch", "-c", "work")
    locked(project, classes(ours)).git("switch", "main")
    locked(project, classes(theirs)).git("merge", "work", check=False)
    assert ("<<<<<<<" in lock_of(project)) == conflicts
    assert project.run("lock", "--check").status == 2 * conflicts


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text.replace("format = 1", "format = 3"), "Upgrade btshape"),
        (lambda text: text.replace("end Cart", "=======\nend Cart"), "merge conflict"),
        (lambda text: text.replace("version 1", "version one"), "is corrupt"),
        (lambda text: text[: text.index("# D")], "cut short"),
        (lambda text: "", "cut short"),
    ],
)
def test_a_damaged_lock_is_named_and_never_overwritten(project, damage, cause):
    text = damage(lock_of(locked(project, V1)))
    project.write("shapes.lock", text)
    for arguments in (["check"], ["lock"], ["lock", "--retire", "Cart@1"], ["show"]):
        status, out, err = project.run(*arguments)
        assert (status, cause in out + err, lock_of(project)) == (2, True, text)


V3 = V2.replace("2", "3")
FIXTURE = "Actor subclass: Cart\n  state: other = 0\n"
LEAN = "Actor subclass: Cart\n  state: items = #()\n"


def versions_in(project):
    return {key: [*entry.versions] for key, entry in parse_lock(lock_of(project)).items()}


@pytest.mark.parametrize("is_committed", [False, True])
def test_restoring_an_older_lock_loses_no_version(project, is_committed):
    older = lock_of(locked(project, V1))
    newest = lock_of(locked(locked(project, V2), V3))
    project.write("shapes.lock", older)
    if is_committed:
        project.commit()
    assert (project.run("lock").status, lock_of(project)) == (0, newest)


def test_a_version_between_two_locks_is_taken_from_git(project):
    locked(locked(project, V1).commit(V2), V3)
    assert versions_in(project) == {("Cart", ""): [1, 2, 3]}


def test_a_shallow_clone_extends_a_lock_but_does_not_start_one(project, tmp_path):
    first = clone(project.commit(V1).commit(V2), tmp_path / "first", "--depth", "1")
    result = first.run("lock")
    assert (result.status, "--unshallow" in result.err) == (2, True)
    later = clone(locked(project, V2), tmp_path / "later", "--depth", "1")
    assert versions_in(locked(later, V3)) == {("Cart", ""): [1, 2, 3]}


def test_two_runs_at_once_lose_nothing(project, monkeypatch):
    locked(project, V1).work(V2)
    add_history = command.add_history

    def let_another_run_finish(*arguments):
        monkeypatch.undo()
        assert project.run("lock", "--retire", "Cart@1").status == 0
        add_history(*arguments)

    monkeypatch.setattr(command, "add_history", let_another_run_finish)
    assert (project.run("lock").status, "retired 1" in lock_of(project)) == (2, True)
    project.write("shapes.lock.writing", "")
    assert "Another run" in project.run("lock").err


@pytest.mark.parametrize("place", ["test/Cart.bt", "src/a/Cart.bt"])
@pytest.mark.parametrize("locks_again", [False, True])
def test_a_namesake_never_takes_the_entry(project, place, locks_again):
    locked(project, V1).write(place, V1)
    if locks_again:
        project.run("lock")
        assert project.commit().run("lock", "--check").status == 0
    project.commit().write("src/Cart.bt", LEAN)
    (finding,) = project.commit().run("check", "--format", "json").json["findings"]
    assert (finding["path"], finding["fields"]) == ("src/Cart.bt", ["coupon"])


def test_a_locked_class_with_a_namesake_moves_and_goes(project):
    project.work(V1).write("test/Cart.bt", FIXTURE)
    project.run("lock")
    project.commit().work("").write("src/deep/basket.bt", LEAN)
    assert project.commit().check() == ["dropped-without-bump Cart coupon"]
    assert project.commit("").check() == ["class-removed Cart"]


def test_a_linked_lock_stays_a_link_and_a_nested_worktree_is_left_alone(project):
    lock = locked(project, V1).root / "shapes.lock"
    project.git("worktree", "add", ".worktrees/other")
    lock.rename(project.root / "real.lock")
    lock.symlink_to("real.lock")
    assert project.work(V2).run("lock").out == "Wrote shapes.lock.\n"
    assert (lock.is_symlink(), versions_in(project)) == (True, {("Cart", ""): [1, 2]})


def test_reverting_a_release_with_its_lock_forgets_no_version(project):
    locked(locked(project, V1), V2).git("revert", "--no-edit", "HEAD")
    assert (project.check(), project.run("lock", "--check").status) == (
        ["version-decreased Cart"],
        1,
    )
    assert (
        project.work(V2.replace("items", "goods")).check()[0] == "dropped-without-bump Cart items"
    )
    project.work(V1).run("lock", "--retire", "Cart@2")
    assert project.commit().check() == []


def test_a_name_whose_drop_was_accepted_comes_back(project):
    locked(locked(locked(project, V1), LEAN + "  // btshape: ignore dropped-without-bump\n"), LEAN)
    (finding,) = project.work(V1).findings()
    assert finding.rule.code == "reused-field-name"


def test_hooks_are_kept_line_for_line_and_only_they_need_format_2():
    lock = parse_lock(FORMAT_1.read_text(encoding="utf-8"))
    assert "format = 1\n" in print_lock(lock)
    hook = '\tclass migrateFromV1: old =>\n\n\t\told at: #a put: "é  \n# end of lock\x0c\n======="'
    next(iter(lock.values())).hooks[1] = LockedHook(hook, "0123abc")
    text = print_lock(lock)
    assert "format = 2\n" in text
    assert parse_lock(text) == parse_lock(text.replace("\n", "\r\n")) == lock
