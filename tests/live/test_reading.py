"""Finding the toolchain and the workspace, and all that can go wrong on the way to the states."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from btshape.live import nodes, reading, toolchain
from btshape.live.folders import project_folders
from btshape.live.nodes import is_running
from btshape.live.reading import ANSWER, QUERY, read_actors
from tests.live.stand_in import StandIn
from tests.oracle.live import EDITED, LOADED, SECRET
from tests.support import Project

ROW = ["<0.1.0>", None, "Cart", "bt@shop@cart"]


def refusal(project, *options, cwd="."):
    status, out, err = project.run("replay", "--live", *options, cwd=cwd)
    assert (status, out) == (2, "")
    return err.removeprefix("btshape: ").removesuffix("\n")


def folders_of(project):
    with project.workspace() as workspace:
        return project_folders(workspace, str(project.root))


@pytest.fixture
def git_only(tmp_path):
    folder = tmp_path / "git-only"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    return str(folder)


def test_it_lists_and_attaches_and_leaves_no_history(project, beamtalk):
    beamtalk.workspace(project.commit(LOADED).work(EDITED).root)
    for options in ((), ("--format", "json")):
        status, out, err = project.run("replay", "--live", *options, cwd="src")
        assert status == 1 and "non-default `coupon`" in out and SECRET not in out + err
    assert beamtalk.written("calls") == "workspace list --json\nworkspace attach shop\n" * 2
    assert beamtalk.written("input") == QUERY
    assert beamtalk.written("history") is None


def test_the_toolchain_gets_no_tracing_and_not_the_users_history(project, beamtalk, monkeypatch):
    monkeypatch.setenv("RUST_LOG", "trace")
    monkeypatch.setenv("BEAMTALK_WORKSPACE", "mine")
    beamtalk.script(on_list='echo "$RUST_LOG,$BEAMTALK_WORKSPACE,$OLDPWD" > seen; cat list')
    refusal(project)
    assert beamtalk.written("seen") == f",btshape,{beamtalk.folder}\n"


def test_reading_works_in_a_thread_and_shows_no_state(project, beamtalk):
    beamtalk.workspace(project.root)
    with ThreadPoolExecutor() as pool:
        read = pool.submit(read_actors, folders_of(project)).result()
    assert repr(read) == "Reading(8 actors)"
    assert [actor.pid.name for actor in read.actors if actor.pid.name] == ["front"]


def test_asking_whether_one_runs_attaches_to_none(project, beamtalk, tmp_path):
    folders = folders_of(project)
    assert not is_running(folders)
    beamtalk.workspace(project.root, name="old", status="stopped")
    beamtalk.workspace(tmp_path / "shop-2", name="other")
    assert not is_running(folders)
    beamtalk.workspace(project.root)
    assert is_running(folders)
    beamtalk.script(on_list="exit 1")
    assert not is_running(folders)
    assert "attach" not in beamtalk.written("calls")


def test_no_toolchain(project, monkeypatch, git_only):
    monkeypatch.setenv("PATH", git_only)
    assert refusal(project).startswith("There is no `beamtalk` on PATH")


@pytest.mark.parametrize("way", ["absolute", "relative", "link", "checkout"])
def test_a_program_in_the_project_is_never_run(project, monkeypatch, tmp_path, git_only, way):
    planted = StandIn(project.root / "bin")
    entry = "bin" if way == "relative" else planted.folder
    if way == "link":
        entry = tmp_path / "links"
        entry.mkdir()
        (entry / "beamtalk").symlink_to(planted.folder / "beamtalk")
    if way == "checkout":
        project = Project(project.root / "inner", git=False)
    usual = os.environ["PATH"]
    monkeypatch.setenv("PATH", f"{entry}{os.pathsep}{git_only}")
    expected = "There is no `beamtalk`" if way == "relative" else "no program from inside"
    assert expected in refusal(project)
    installed = StandIn(tmp_path / "installed")
    monkeypatch.setenv("PATH", os.pathsep.join([str(entry), str(installed.folder), usual]))
    assert refusal(project).startswith("No Beamtalk workspace is running")
    assert planted.written("calls") is None and installed.written("calls")


def test_a_home_folder_under_git_may_hold_the_toolchain(tmp_path, beamtalk, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    project = Project(tmp_path / "shop", git=False)
    project.git("init", "-q", tmp_path)
    assert refusal(project).startswith("No Beamtalk workspace is running")


def test_the_workspace_of_another_project_is_named_and_not_read(project, beamtalk):
    inner = Project(project.root / "examples" / "demo", git=False)
    beamtalk.workspace(project.root)
    assert refusal(inner) == (
        f"No Beamtalk workspace is running for {inner.root}. Those that run are for "
        f"{project.root}. `beamtalk repl` starts one; btshape never does."
    )
    assert "attach" not in beamtalk.written("calls")


def test_a_workspace_that_was_started_through_a_link(project, beamtalk, tmp_path):
    (tmp_path / "link").symlink_to(project.root)
    beamtalk.workspace(tmp_path / "link")
    assert read_actors(folders_of(project)).nodes == [("shop", str(project.root))]


@pytest.mark.parametrize(
    "listing",
    [
        "",
        "No workspaces found.",
        "{}",
        "[1]",
        '[{"status": "running"}]',
        '[{"status": "running", "workspace_id": "--port", "project_path": "/"}]',
        '[{"status": "running", "workspace_id": "a", "project_path": null}]',
    ],
)
def test_a_garbled_list(project, beamtalk, listing):
    (beamtalk.folder / "list").write_text(listing)
    assert refusal(project).endswith("printed is no list of workspaces.")


@pytest.mark.parametrize(
    "answer",
    [
        f'{ANSWER} [7,[["<0.1.0>",null,"Cart","bt@shop@cart","{SECRET}',
        {"a": 1, "b": 2},
        [7, {}],
        ["7", [[*ROW, "busy"]]],
        [7, [ROW]],
        [7, [[*ROW, 5]]],
        [7, [[*ROW, SECRET]]],
        [7, [[*ROW, "AAAA"]]],
        [7, [[1, None, "Cart", "bt@shop@cart", "busy"]]],
    ],
)
def test_a_garbled_answer_is_not_quoted(project, beamtalk, answer):
    beamtalk.workspace(project.root, answer)
    assert refusal(project) == "The answer of the workspace shop is garbled."


def test_no_answer(project, beamtalk):
    beamtalk.workspace(project.root, "Result ok: #failed")
    assert refusal(project).startswith("The workspace shop did not list its actors.")
    beamtalk.script(on_attach="true")
    assert refusal(project).startswith("The workspace shop did not list its actors.")


def test_a_refusal_is_passed_on(project, beamtalk):
    beamtalk.workspace(project.root)
    beamtalk.complain("\u26a0 Unresolved class `Foo`\nError: Class 'unknown' not found\n")
    beamtalk.script(on_attach="cat errors >&2; cat > rest")
    assert refusal(project) == "`beamtalk workspace attach` was refused: Class 'unknown' not found"
    beamtalk.complain("  \u00d7 Workspace 'shop' does not exist. Create it\n  \u2502 first\n")
    beamtalk.script(on_attach="cat errors >&2; exit 1")
    assert refusal(project) == (
        "`beamtalk workspace attach` failed: Workspace 'shop' does not exist. Create it first"
    )
    beamtalk.script(on_list="exit 3")
    assert refusal(project) == "`beamtalk workspace list` failed: it ended with status 3."


@pytest.mark.parametrize("stalling", ["sleep 600", "exec >&- 2>&-; sleep 600", "yes"])
def test_a_timeout(project, beamtalk, monkeypatch, stalling):
    beamtalk.workspace(project.root)
    monkeypatch.setattr(reading, "ATTACH_SECONDS", 0.2)
    beamtalk.script(on_attach=stalling)
    assert refusal(project) == "`beamtalk workspace attach` gave no answer within 0.2 seconds."
    monkeypatch.setattr(nodes, "LIST_SECONDS", 0.2)
    beamtalk.script(on_list=stalling)
    assert refusal(project) == "`beamtalk workspace list` gave no answer within 0.2 seconds."


def test_too_large_an_answer(project, beamtalk, monkeypatch):
    beamtalk.workspace(project.root)
    monkeypatch.setattr(toolchain, "MOST_BYTES", 1000)
    assert refusal(project).startswith("The answer of `beamtalk` is larger than")


@pytest.mark.parametrize("options", [("--as", "Cart"), ("--against", "main")])
def test_options_for_stored_data_are_refused(project, beamtalk, options):
    assert refusal(project, *options).endswith("do not go with --live.")
    assert beamtalk.written("calls") is None
