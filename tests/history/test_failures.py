"""What cannot be read is an error or is named. It is never taken for absent."""

import os
import subprocess
import sys

import pytest

from btshape.rules import catalog
from tests.history.test_gate import CART, DROP, LEAN
from tests.support import Project, clone, partial_clone

V2 = "Actor subclass: Cart\n  shapeVersion: 2\n  class migrateFromV1: old => old\n"


def remedy(result):
    """The git command that the summary ends with."""
    return result.out.split("`")[-2].split()[1:]


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_partial_clone_fails_until_its_remedy_is_run(project, tmp_path, kind):
    project.commit(CART).git("switch", "-c", "work")
    copy = partial_clone(project.commit(LEAN), tmp_path, kind)
    result = copy.run("check", "--against", "main")
    assert result.status == 2
    copy.git(*(result.out + result.err).split("`")[-2].split()[1:])
    assert copy.check("--against", "main") == DROP


def test_earlier_versions_that_a_clone_lacks_are_named(project, tmp_path):
    project.commit(CART).commit(V2)
    blobless = partial_clone(project, tmp_path, "blob:none").run("check")
    assert (blobless.status, "Earlier shapes of `Cart` cannot" in blobless.out) == (0, True)
    shallow = clone(project, tmp_path / "shallow", "--depth", "1")
    assert "beyond this shallow clone" in shallow.run("check").out
    assert "beyond this shallow clone" in shallow.run("show").out


def test_a_missing_object_fails(project):
    blob = project.commit(CART).git("rev-parse", "HEAD:src/Cart.bt").stdout.strip()
    (project.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    result = project.work(LEAN).run("check")
    assert (result.status, remedy(result)) == (2, ["fsck"])


@pytest.mark.parametrize("content", ["junk\n", "1" * 40 + "\n"])
def test_a_broken_branch_fails(project, content):
    project.commit(CART).write(".git/refs/heads/main", content)
    assert project.work(LEAN).run("check").status == 2


def test_a_distrusted_repository_fails_unless_there_is_a_lock(project, monkeypatch):
    project.commit(CART).run("lock")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    assert (project.run("check").status, project.work(LEAN).check()) == (0, DROP)
    (project.root / "shapes.lock").unlink()
    result = project.run("check")
    assert (result.status, "safe.directory" in result.out) == (2, True)
    assert project.run("show").status == 2


def test_a_base_that_was_not_utf_8_is_still_compared(project):
    project.write("src/Cart.bt", b"// caf\xe9\n" + CART.encode())
    assert project.commit().work(LEAN).check() == DROP


@pytest.mark.parametrize(
    ("now", "words"),
    [
        ("Durable subclass: Cart\n", "`Durable` cannot be found"),
        ("Actor subclass: Cart native: cart\n", "no hook reaches"),
        ("abstract Actor subclass: Cart\n", "no hook reaches"),
    ],
)
def test_a_class_that_cannot_be_compared_is_named(project, now, words):
    assert words in project.commit(CART).work(now).run("check").out


def test_a_clean_project_has_a_plain_summary(project):
    assert project.commit(CART).commit(V2).run("check").out == "Checked 1 file: no findings.\n"


def test_a_project_that_the_repository_around_it_ignores(project):
    project.write(".gitignore", "inner\n")
    inner = Project(project.commit().root / "inner", git=False).work(CART)
    assert "No baseline for `shop` (the repository around it ignores it" in inner.run("check").out


@pytest.fixture
def two_packages(project):
    (project.root / "beamtalk.toml").unlink()
    project.write("lib/beamtalk.toml", '[package]\nname = "lib"\n')
    project.write("lib/src/Base.bt", "Actor subclass: Base\n  shapeVersion: 1\n  state: id = 0\n")
    project.write("app/beamtalk.toml", '[dependencies]\nlib = { path = "../lib" }\n')
    project.write("app/src/Cart.bt", CART.replace("Actor", "Base"))
    return project.commit()


def test_a_sparse_checkout_is_completed_from_the_index(two_packages):
    two_packages.git("sparse-checkout", "set", "app")
    assert two_packages.run("check").out == "Checked 2 files: no findings.\n"
    two_packages.write("app/src/Cart.bt", LEAN.replace("Actor", "Base"))
    assert two_packages.check() == DROP


def test_a_sparse_partial_clone_compares_own_fields_and_names_the_rest(two_packages, tmp_path):
    copy = partial_clone(two_packages, tmp_path, "blob:none", "--sparse")
    copy.git("sparse-checkout", "set", "app")
    copy.write("app/src/Cart.bt", LEAN.replace("Actor", "Base"))
    result = copy.run("check", "app")
    assert (result.status, copy.check("app")) == (1, DROP)
    assert "from `lib` was not compared, as that code is not here" in result.out


def test_an_exception_in_one_file_leaves_the_others_checked(project, monkeypatch):
    def fail_on_gift(analysis):
        if analysis.name == "Gift":
            raise KeyError("oops")
        return []

    monkeypatch.setattr(catalog, "_CLASS_CHECKS", (fail_on_gift, *catalog._CLASS_CHECKS))
    project.commit(CART).work(LEAN + "Actor subclass: Gift\n")
    assert (project.check(), project.run("check").status) == ([*DROP, "internal-error *"], 2)
    assert project.run("lock").status == 2


def test_a_report_that_cannot_be_written(project):
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "btshape", "check", str(project.commit(CART).root)]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_a_branch_may_end_in_json(project):
    project.commit(CART).git("branch", "fix/package.json")
    assert project.commit(LEAN).check("--against", "fix/package.json") == DROP
    assert project.run("check", "--against", "nothing.json").status == 2


def test_an_empty_ref_and_one_beyond_a_shallow_clone(project, tmp_path):
    assert project.commit(CART).commit(LEAN).run("check", "--against", "").status == 2
    shallow = clone(project, tmp_path / "shallow", "--depth", "1")
    shallow.git(*shallow.run("check", "--against", "HEAD~1").err.split("`")[-2].split()[1:])
    assert shallow.check("--against", "HEAD~1") == DROP


def test_a_header_that_did_not_parse_in_the_base(project):
    project.write("src/Cart.bt", CART.replace("subclass:", "subclas"))
    assert "had no class that parses" in project.commit().work(LEAN).run("check").out
