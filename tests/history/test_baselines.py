"""A chain starts from every shape that its version is known to have had."""

import pytest

from tests.support import Project, assert_sound


def cart(version, *fields, hooks=()):
    lines = ["Actor subclass: Cart", f"  shapeVersion: {version}"]
    lines += [f"  state: {field} = 0" for field in fields]
    lines += [f"  class migrateFromV{step}: old => {body}" for step, body in enumerate(hooks, 1)]
    return "\n".join(lines) + "\n"


def renames(old, new, data="old"):
    return f"({data} at: #{new} put: ({data} at: #{old})) removeKey: #{old}"


def notes(project, *arguments):
    findings = project.run("check", "--format", "json", *arguments).json["findings"]
    return [(each["code"], *each["fields"]) for each in findings if each["severity"] == "info"]


BOTH = "#{#funds => (old at: #balance), #holder => (old at: #owner)}"
EITHER = (
    "#{#funds => (old at: #funds ifAbsent: [old at: #balance]), "
    "#holder => (old at: #holder ifAbsent: [old at: #owner])}"
)


@pytest.fixture
def merging(project):
    """Both sides have taken version 2, and the conflict is resolved but not committed."""
    project.commit(cart(1, "balance", "owner")).git("branch", "topic")
    project.commit(cart(2, "balance", "holder", hooks=[renames("owner", "holder")]))
    project.git("switch", "topic")
    project.commit(cart(2, "funds", "owner", hooks=[renames("balance", "funds")]))
    project.git("merge", "main", check=False)
    return project.work(cart(2, "funds", "holder", hooks=[BOTH]))


def test_a_conflict_stands_until_a_later_step_handles_both_sides(merging):
    conflict = ["version-conflict Cart balance owner"]
    assert merging.check() == merging.commit().check() == conflict
    one_side = "old at: #funds put: (old at: #funds ifAbsent: [old at: #balance])"
    merging.work(cart(3, "funds", "holder", hooks=[BOTH, one_side]))
    assert merging.check() == ["version-conflict Cart owner"]
    assert merging.verdicts("Cart") == {1: "safe", 2: "faulty"}
    merging.work(cart(3, "funds", "holder", hooks=[BOTH, EITHER]))
    assert (merging.check(), merging.verdicts("Cart")) == ([], {1: "safe", 2: "safe"})


def test_a_merge_that_overrules_one_side(merging):
    merging.commit(cart(2, "funds", "owner", hooks=[renames("balance", "funds")]))
    assert merging.check() == ["version-conflict Cart balance holder"]


def test_the_same_bump_on_both_sides_is_no_conflict(project):
    second = cart(2, "holder", hooks=[renames("owner", "holder")])
    project.commit(cart(1, "owner")).git("branch", "topic")
    project.commit(second).git("switch", "topic")
    project.commit(second + "  name => 1\n").git("merge", "main", "-X", "ours")
    assert project.check() == project.check("--against", "main") == []


def test_a_hotfix_takes_a_number_that_main_has_passed(project):
    project.commit(cart(1, "a")).git("branch", "hotfix")
    project.commit(cart(2, "a", "b", hooks=["old"])).commit(cart(3, "a", "b", hooks=["old"] * 2))
    project.git("switch", "hotfix")
    project.work(cart(2, "a", "c", hooks=["old"]))
    assert project.check("--against", "main") == ["version-conflict Cart c b"]
    assert project.work(cart(2, "a", "b", hooks=["old"])).check("--against", "main") == []


def test_the_other_branch_gains_a_field_at_the_version_that_this_one_leaves(project):
    project.commit(cart(1, "owner")).git("branch", "topic")
    project.commit(cart(1, "owner", "note")).git("switch", "topic")
    project.work(cart(2, "holder", hooks=[renames("owner", "holder")]))
    assert project.check("--against", "main") == []
    project.work(cart(2, "holder", hooks=["#{#holder => (old at: #owner)}"]))
    assert (project.check(), project.check("--against", "main")) == ([], ["field-lost Cart note"])


@pytest.mark.parametrize("into", ["main", "topic"])
def test_both_lines_last_shapes_count_after_a_merge(project, into):
    project.commit(cart(1, "owner")).git("branch", "topic")
    project.commit(cart(1, "owner", "note")).git("switch", "topic")
    fresh = ["#{#holder => (old at: #owner)}"]
    project.commit(cart(2, "holder", hooks=fresh)).git("switch", into)
    project.git("merge", "topic" if into == "main" else "main", check=False)
    project.work(cart(2, "holder", "note", hooks=fresh))
    assert "field-lost Cart note" in project.check()
    assert project.commit().check() == ["field-lost Cart note"]


def test_a_field_that_was_tried_and_removed_raises_no_alarm(project):
    project.commit(cart(1, "owner")).git("branch", "stale")
    project.commit(cart(1, "owner", "tried")).commit(cart(2, "tried")).commit(cart(1, "owner"))
    project.commit(cart(2, "holder", hooks=[renames("owner", "holder")]))
    project.git("switch", "stale")
    project.commit().git("merge", "main")
    assert (project.check(), project.verdicts("Cart")) == ([], {1: "safe"})


def test_an_unguarded_read_of_a_field_that_joined_later(project):
    project.commit(cart(1, "n")).commit(cart(1, "n", "tags"))
    project.work(cart(2, "n", "labels", hooks=[renames("tags", "labels")]))
    assert (project.check(), notes(project)) == ([], [("missing-key", "tags")])
    assert "`tags` joined" in project.run("show").out


def test_a_field_that_joined_through_an_ancestor(project):
    base, child = "abstract Actor subclass: Base\n", "Base subclass: Cart\n"
    project.commit(base + child).commit(f"{base}  state: tags = 0\n{child}")
    hook = "  class migrateFromV1: old => old at: #tags put: (old at: #tags)\n"
    project.work(f"{base}  state: tags = 0\n{child}  shapeVersion: 2\n{hook}")
    assert notes(project) == [("missing-key", "tags")]


def test_a_drafted_read_is_guarded_only_if_its_field_joined_later(project):
    project.commit(cart(1, "n")).commit(cart(1, "n", "tags"))
    for fields, is_guarded in ((("n", "labels"), True), (("count", "tags"), False)):
        (finding,) = found = project.work(cart(1, *fields)).findings()
        assert_sound(project, found, finding, finding.fixes()[0])
        assert ("includesKey:" in project.text("Cart")) == is_guarded
        assert (notes(project), project.verdicts("Cart")) == ([], {1: "safe"})


def test_a_retired_name_comes_back_without_a_bump(project):
    project.commit(cart(1, "title")).commit(cart(2, hooks=["old"]))
    found = project.work(cart(2, "title", hooks=["old"])).findings()
    assert [(each.rule.code, each.fields) for each in found] == [("reused-field-name", ("title",))]
    assert_sound(project, found, found[0], found[0].fixes()[0])


# ---- Dependencies as they were ----

OWNER = "abstract Actor subclass: Base\n  state: owner = 0\n"
USER = OWNER.replace("owner", "user")
CHILD = "Base subclass: Cart\n  state: n = 0\n"
LOST = ["dropped-without-bump Cart owner"]


@pytest.fixture
def library(tmp_path):
    library = Project(tmp_path / "lib")
    library.write("beamtalk.toml", '[package]\nname = "lib"\n')
    library.commit(OWNER).git("tag", "v1")
    library.commit(USER).git("tag", "v2")
    return library


def depend(project, entry):
    project.write(
        "beamtalk.toml", f'[package]\nname = "shop"\n[dependencies]\nlib = {{ {entry} }}\n'
    )


def test_a_submodule_is_taken_at_its_commit(project, library):
    depend(project, 'path = "vendor"')
    project.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "vendor")
    project.git("-C", "vendor", "checkout", "v1")
    project.commit(CHILD).git("switch", "-c", "work")
    project.git("-C", "vendor", "checkout", "v2")
    assert project.check("src") == project.commit().check("src", "--against", "main") == LOST
    project.commit("Base subclass: Cart\n  shapeVersion: 2\n  state: n = 0\n")
    assert project.check("src") == []


def fetch(project, library, tag, is_locked):
    project.write(".gitignore", "_build\n")
    if not (project.root / "_build").exists():
        project.git("clone", library.root, "_build/deps/lib")
    project.git("-C", "_build/deps/lib", "checkout", tag)
    wanted = 'branch = "main"' if is_locked else f'tag = "{tag}"'
    depend(project, f'git = "../lib", {wanted}')
    if is_locked:
        commit = library.git("rev-parse", tag).stdout.strip()
        project.write("beamtalk.lock", f'[[package]]\nname = "lib"\nsha = "{commit}"\n')


@pytest.mark.parametrize("is_locked", [False, True])
def test_a_fetched_dependency_is_taken_at_its_old_pin(project, library, is_locked):
    fetch(project, library, "v1", is_locked)
    assert project.commit(CHILD).run("check").out == "Checked 1 file: no findings.\n"
    fetch(project, library, "v2", is_locked)
    assert project.check() == LOST
    bumped = (
        "Base subclass: Cart\n  shapeVersion: 2\n  state: n = 0\n  class migrateFromV1: old => "
    )
    assert project.commit(bumped + "old\n").check() == ["field-lost Cart owner"]
    assert project.work(bumped + renames("owner", "user")).verdicts("Cart") == {1: "safe"}


def test_a_value_from_a_dependency_changes_with_its_pin(project, library):
    coin = "Value subclass: Coin\n  field: worth = 0\n"
    library.commit(coin).git("tag", "v3")
    library.commit(coin + "  field: year = 0\n").git("tag", "v4")
    fetch(project, library, "v3", is_locked=False)
    project.commit("""
        Actor subclass: Till
          state: coins :: List(Coin) = #()
        Object subclass: Disk
          class read: bytes -> Coin => Binary deserialize: bytes
    """)
    fetch(project, library, "v4", is_locked=False)
    stored = "stored-value-changed Disk year"
    assert project.check() == ["embedded-value-not-migrated Till coins", stored]
    project.run("check", "--fix")
    assert project.check() == [stored]
    assert "upgrade" not in (project.root / "_build/deps/lib/src/Coin.bt").read_text()
    project.write(
        "src/Disk.bt", project.text("Disk").replace("Binary", "Coin new: (Binary")[:-1] + ")"
    )
    assert project.check() == []


def test_an_old_pin_that_the_checkout_lacks(project, library):
    fetch(project, library, "v1", is_locked=False)
    fetch(project.commit(CHILD), library, "v2", is_locked=False)
    project.git("-C", "_build/deps/lib", "tag", "-d", "v1")
    assert "`lib` cannot be had as it was" in project.run("check").out
    assert project.work("Base subclass: Cart\n").check() == ["dropped-without-bump Cart n"]


def test_a_repository_beside_this_one_is_taken_at_its_head(project, library):
    depend(project, 'path = "../lib"')
    project.commit(CHILD)
    library.work(OWNER)
    assert project.check() == ["dropped-without-bump Cart user"]


def test_a_class_that_moves_into_a_dependency_is_still_compared(project):
    depend(project, 'path = "lib"')
    project.write("lib/beamtalk.toml", '[package]\nname = "lib"\n')
    project.commit(cart(1, "x", "y")).run("lock")
    project.commit().work("").write("lib/src/Cart.bt", cart(1, "x"))
    assert project.check() == ["dropped-without-bump Cart y"]
    assert project.commit().check() == ["class-removed Cart"]
    project.write("lib/src/Cart.bt", cart(1, "x", "y"))
    assert project.check() == []


def test_a_field_that_joined_on_one_line_was_not_retired_by_the_other(project):
    project.commit(cart(1, "owner")).git("branch", "topic")
    hooks = [renames("owner", "holder")]
    project.commit(cart(2, "holder", hooks=hooks)).git("switch", "topic")
    project.commit(cart(1, "owner", "note")).git("switch", "main")
    project.git("merge", "topic", check=False)
    project.work(cart(2, "holder", "note", hooks=hooks))
    assert project.check() == project.commit().check() == []


def test_a_fix_against_main_allows_for_the_shape_that_the_branch_committed(project):
    project.commit(cart(1, "owner")).git("switch", "-c", "work")
    (finding,) = found = project.commit(cart(1, "holder")).findings("main")
    assert_sound(project, found, finding, finding.fixes()[0], "main")


def test_while_main_is_being_merged_the_base_is_main(project):
    project.commit(cart(1, "a", "b")).git("branch", "work")
    project.commit(cart(1, "a")).git("switch", "work")
    project.commit().git("merge", "--no-commit", "main")
    assert project.check("--against", "main") == []


def test_a_new_pin_that_is_not_checked_out_is_named(project, library):
    fetch(project, library, "v1", is_locked=False)
    depend(project.commit(CHILD), 'git = "../lib", tag = "v2"')
    assert "not checked out at its new pin" in project.run("check").out


def test_a_submodule_is_staged_by_its_commit(project, library):
    depend(project, 'path = "vendor"')
    project.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "vendor")
    project.git("-C", "vendor", "checkout", "v1")
    project.commit(CHILD).git("-C", "vendor", "checkout", "v2")
    assert project.check("--staged") == []
    project.git("add", "vendor")
    project.git("-C", "vendor", "checkout", "v1")
    assert project.check("--staged") == LOST


def test_packages_that_move_or_go(project):
    project.commit(cart(2, "a", "b")).run("lock")
    project.commit().write("inner/.keep", "")
    project.git("mv", "src", "beamtalk.toml", "shapes.lock", "inner")
    assert project.check() == []
    project.commit().git("rm", "-r", "inner")
    project.write("Other.bt", "Object subclass: Other\n")
    assert "`shop` is gone with its lock" in project.run("check").out
