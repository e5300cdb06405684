"""`check` as a gate: against branches, releases and what is staged."""

import json
import os

import pytest

from tests.support import Project, assert_sound, clone

CART = "Actor subclass: Cart\n  state: items = #()\n  state: coupon = nil\n"
LEAN = "Actor subclass: Cart\n  state: items = #()\n"
DROP = ["dropped-without-bump Cart coupon"]


@pytest.fixture
def branch(project):
    project.commit(CART).git("switch", "-c", "work")
    return project


def on_main(project, source):
    project.git("switch", "main")
    project.commit(source).git("switch", "work")


def test_a_committed_drop_is_found_only_against_the_base(branch):
    branch.commit(LEAN)
    assert (branch.check(), branch.check("--against", "main")) == ([], DROP)
    branch.settings('base = "main"')
    assert branch.check() == DROP


def test_main_gained_a_field_after_the_branch_left(branch):
    on_main(branch, CART + "  state: note = nil\n")
    assert branch.check("--against", "main") == []


def test_only_new_classes(branch):
    assert (
        branch.commit(CART + "Value subclass: Price\n  field: a = 1\n").check("--against", "main")
        == []
    )


@pytest.mark.parametrize(("text", "expected"), [(CART, []), (LEAN, DROP)])
def test_a_moved_file(branch, text, expected):
    branch.path("Cart").unlink()
    branch.write("src/deep/basket.bt", text)
    assert branch.check() == branch.commit().check("--against", "main") == expected


def test_a_moved_package(branch):
    branch.work(LEAN).write("apps/shop/.keep", "")
    branch.git("mv", "src", "beamtalk.toml", "apps/shop")
    assert branch.check() == DROP


def test_spelling_changes_nothing(branch):
    branch.write(
        "src/Cart.bt",
        "\ufeff// é\r\nActor subclass: Cart\r\n\tstate: coupon = nil // a\r\n\tstate: items = #()",
    )
    assert branch.run("check", "--format", "json").json["findings"] == []


def wide(version, top="", bottom="", hook=""):
    fields = "".join(f"  state: f{n} = 0\n" for n in range(8))
    return (
        f"Actor subclass: Cart\n  shapeVersion: {version}\n"
        f"{fields}{top}{fields.replace(': f', ': g')}{bottom}{hook}"
    )


def test_both_branches_bumped(project):
    project.commit(wide(2)).git("switch", "-c", "work")
    project.commit(
        wide(3, bottom="  state: mine = 0\n", hook="  class migrateFromV2: old => old\n")
    )
    on_main(project, wide(3, top="  state: theirs = 0\n"))
    assert project.check("--against", "main") == ["version-conflict Cart mine theirs"]
    project.git("merge", "main")
    assert project.check("--against", "main") == ["version-conflict Cart mine"]
    (conflict,) = [each for each in project.findings("main") if each.is_loud]
    assert_sound(project, [conflict], conflict, conflict.fixes()[0], "main")
    assert "shapeVersion: 4" in project.text("Cart") and "migrateFromV3:" in project.text("Cart")


def test_adding_to_mains_new_version_is_no_conflict(project):
    project.commit(wide(2)).git("switch", "-c", "work")
    on_main(project, wide(3))
    project.git("merge", "main")
    assert project.commit(wide(3, top="  state: more = 0\n")).check("--against", "main") == []


def test_a_shallow_clone_never_passes(branch, tmp_path):
    shallow = clone(branch.commit(LEAN), tmp_path / "shallow", "--depth", "1")
    result = shallow.run("check", "--against", "main")
    assert result.status == 2
    shallow.git(*result.err.split("`")[-2].split()[1:])
    assert shallow.check("--against", "main") == DROP


def test_a_shallow_clone_with_the_tip_but_not_the_base(branch, tmp_path):
    on_main(branch.commit(LEAN), CART)
    shallow = clone(branch, tmp_path / "shallow", "--depth", "1", "--no-single-branch")
    result = shallow.run("check", "--against", "main")
    assert (result.status, "git fetch --unshallow" in result.err) == (2, True)


@pytest.mark.parametrize("ref", ["nowhere", "--output=x", "a\nb", "main; touch x"])
def test_an_unknown_ref_is_only_a_name(branch, ref):
    assert branch.run("check", f"--against={ref}").status == 2
    assert not (branch.root / "x").exists()


def test_subfolders_monorepos_and_odd_paths(tmp_path):
    top = Project(tmp_path / "dépôt à nous")
    (top.root / "beamtalk.toml").unlink()
    for name in ("one", "två x"):
        top.write(f"{name}/beamtalk.toml", f'[package]\nname = "{name[:2]}"\n')
        top.write(f"{name}/src/cart.bt", CART if name == "one" else LEAN)
    top.commit().write("två x/src/cart.bt", "Actor subclass: Cart\n")
    (finding,) = top.run("check", "--format", "json", cwd="två x/src").json["findings"]
    assert (finding["path"], finding["line"], finding["column"]) == ("cart.bt", 1, 17)
    assert (top.check(), top.check("one")) == (["dropped-without-bump Cart items"], [])


def test_a_worktree_and_a_submodule(branch, tmp_path):
    branch.git("worktree", "add", tmp_path / "tree", "-b", "other")
    assert Project(tmp_path / "tree", git=False).commit(LEAN).check("--against", "main") == DROP
    outer = Project(tmp_path / "outer")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", branch.root, "vendor")
    outer.commit().write("vendor/src/Cart.bt", LEAN)
    assert outer.check() == outer.check(cwd="vendor") == DROP


def test_what_is_staged_is_judged(branch):
    branch.work(LEAN)
    assert branch.check("--staged") == []
    branch.git("add", "-A")
    assert branch.work(CART).check("--staged") == DROP


def test_a_release(branch):
    shapes = {
        "Cart": {"version": 1, "fields": {"items": None, "total": "Integer"}, "migrations": {}}
    }
    branch.write("shapes.json", json.dumps({"schema": 1, "shapes": shapes}))
    assert branch.check("--against", "shapes.json") == ["dropped-without-bump Cart total"]
    branch.write("shapes.json", "[]")
    assert branch.run("check", "--against", "shapes.json").status == 2


def test_earlier_versions_are_found_across_moves_with_their_ancestors_of_the_time(project):
    base, gift = "abstract Actor subclass: Base\n", "Base subclass: Gift\n"
    project.commit(base + gift).commit(f"{base}  state: tag = 0\n{gift}  shapeVersion: 2\n")
    project.path("Gift").unlink()
    hook = "  class migrateFromV2: old => old at: #tag put: (old at: #tag)\n"
    project.write("src/new/present.bt", f"{gift}  shapeVersion: 3\n{hook}")
    assert project.commit().verdicts("Gift") == {1: "faulty", 2: "safe"}


def test_versions_of_a_merged_branch_are_found(project):
    project.commit(wide(1)).git("switch", "-c", "work")
    project.commit(wide(2)).commit(wide(3)).git("switch", "main")
    project.git("merge", "--no-ff", "work")
    assert project.verdicts("Cart") == {1: "safe", 2: "safe"}


def test_without_git_commits_or_a_manifest(tmp_path, monkeypatch):
    project = Project(tmp_path, git=False).work(CART)
    (project.root / "beamtalk.toml").unlink()
    causes = []
    for step in (
        lambda: None,
        lambda: project.git("init"),
        lambda: monkeypatch.setenv("PATH", os.devnull),
    ):
        step()
        status, out, _ = project.run("check")
        causes.append((status, out.partition("No baseline")[2][:20]))
    assert causes == [
        (0, " (this is not a git "),
        (0, " (the repository has"),
        (2, ": git cannot be run "),
    ]


def test_no_program_that_the_repository_configures_is_run(branch):
    program = f"touch {branch.root}/ran"
    branch.write(".gitattributes", "*.bt filter=x diff=x\n")
    branch.commit(wide(2)).commit(wide(3)).work(LEAN)
    for key in (
        "core.fsmonitor",
        "filter.x.clean",
        "diff.x.textconv",
        "diff.external",
        "gpg.program",
    ):
        branch.git("config", key, program)
    assert branch.check("--against", "main") == DROP
    assert branch.check("--staged") == ["field-lost Cart items coupon"]
    assert not (branch.root / "ran").exists()
