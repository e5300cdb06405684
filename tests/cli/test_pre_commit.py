"""The hook, run by the real pre-commit framework."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.history.test_gate import CART, LEAN
from tests.support import clone

HOOKS = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"


@pytest.fixture
def hooked(project, tmp_path, monkeypatch):
    """With our hook as it is published, but run by the btshape under test."""
    (hook,) = yaml.safe_load(HOOKS.read_text())
    config = {"repos": [{"repo": "local", "hooks": [hook | {"language": "system"}]}]}
    project.write(".pre-commit-config.yaml", yaml.safe_dump(config))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("GITHUB_BASE_REF", raising=False)
    return project.commit(CART)


def pre_commit(project, *arguments):
    command = [sys.executable, "-m", "pre_commit", *arguments]
    return subprocess.run(command, cwd=project.root, capture_output=True, text=True).stdout


def test_a_commit_is_judged_by_what_is_staged(hooked):
    pre_commit(hooked.commit(LEAN), "install")
    assert hooked.git("commit", "--allow-empty", "-m", "nothing", check=False).returncode == 0
    hooked.work("Actor subclass: Cart\n")
    assert "drops `items`" in hooked.git("commit", "-am", "drop", check=False).stderr


@pytest.mark.parametrize("options", [["--all-files"], ["--from-ref", "main", "--to-ref", "HEAD"]])
def test_a_committed_drop_fails_a_run_on_its_branch(hooked, options):
    hooked.git("switch", "-c", "work")
    assert "Passed" in pre_commit(hooked.commit(), "run", *options)
    assert "drops `coupon`" in pre_commit(hooked.commit(LEAN).commit(), "run", *options)


def test_on_the_main_branch_the_last_commit_is_judged(hooked, tmp_path):
    assert "drops `coupon`" in pre_commit(hooked.commit(LEAN), "run", "--all-files")
    shallow = clone(hooked, tmp_path / "shallow", "--depth", "1")
    assert "--unshallow" in pre_commit(shallow, "run", "--all-files")
