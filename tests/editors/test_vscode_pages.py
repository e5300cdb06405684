"""The history page and the rehearsal. Each test has a window of its own, as some reload it."""

import pytest

from tests.live.stand_in import StandIn

from .code_server import CodeServer
from .project import ACCOUNT, LIVE_CART
from .waiting import eventually, eventually_contains
from .workbench import Workbench, visible_text

REHEARSE = "Rehearse on Live Actors"
LOSS = "1 would lose a non-default coupon: <0.1.0>"


@pytest.fixture
def beamtalk(tmp_path):
    return StandIn(tmp_path / "bin")


@pytest.fixture
def vscode(browser, project, beamtalk, tmp_path):
    with CodeServer(tmp_path / "home") as server, browser.new_page() as page:
        server.install()
        yield Workbench(page, server.start(path=beamtalk.search_path), project.root)


def test_the_history_follows_edits_commits_restarts_and_reloads(vscode, project):
    vscode.open("account.bt")
    vscode.lenses.filter(has_text="safe").click()
    eventually_contains(vscode.preview, "Upgrade: safe")
    vscode.go_to(8, 37)
    vscode.type("x")
    eventually_contains(vscode.preview, "Upgrade: faulty")
    eventually_contains(lambda: visible_text(vscode.lenses), "faulty")
    vscode.run("File: Revert File")
    eventually_contains(vscode.preview, "Upgrade: safe")

    vscode.run("btshape: Restart Server")
    project.write("account.bt", ACCOUNT.replace("shapeVersion: 2", "shapeVersion: 3"))
    eventually_contains(vscode.preview, "shape version 3", "Not committed yet")
    project.commit()
    eventually(vscode.preview, lambda text: "v2 → v3" in text and "Not committed" not in text)

    vscode.reload()
    eventually_contains(vscode.preview, "shape version 3")
    project.write("account.bt", "")
    eventually_contains(vscode.preview, "There is no class Account any more")


def test_an_explanation_comes_back_after_a_reload(vscode):
    vscode.open("cart.bt")
    vscode.delete_line(4)
    vscode.press("Control+S")
    eventually(vscode.squiggles.count)
    vscode.run("btshape: Explain a Finding")
    eventually_contains(vscode.preview, "dropped-without-bump", "shapeVersion")
    vscode.reload()
    eventually_contains(vscode.preview, "dropped-without-bump", "shapeVersion")


def test_unsaved_changes_are_rehearsed_only_when_asked(vscode, beamtalk, project):
    vscode.open("cart.bt")
    vscode.delete_line(4)
    vscode.run(f"btshape: {REHEARSE}")
    eventually_contains(vscode.toasts, "No Beamtalk workspace is running")
    beamtalk.workspace(project.root, LIVE_CART)
    vscode.run(f"btshape: {REHEARSE}")
    eventually_contains(vscode.preview, "1 Cart is alive", LOSS)
    vscode.run("File: Revert File")
    eventually_contains(vscode.text, "coupon")
    vscode.reload()
    eventually_contains(vscode.preview, "A rehearsal is not kept")
    assert beamtalk.written("calls").count("attach") == 1


def test_the_save_warning_offers_a_rehearsal(vscode, beamtalk, project):
    beamtalk.workspace(project.root, LIVE_CART)
    vscode.open("cart.bt")
    vscode.delete_line(4)
    eventually(lambda: beamtalk.written("calls"))
    vscode.press("Control+S")
    vscode.click_toast_button(REHEARSE)
    eventually_contains(vscode.preview, LOSS)
