"""The history page and the rehearsal, in their window beside the code."""

import pytest

from tests.live.stand_in import StandIn

from .project import ACCOUNT, LIVE_CART
from .terminal import Terminal
from .waiting import eventually, eventually_contains, eventually_lacks

LOSS = "1 would lose a non-default coupon: <0.1.0>"
TABLE = """\
| Field | v1 | v2 |
| ----- | -- | -- |
| `née` | `née :: String \\| Nil` | renamed to `name`, converted |
| `age` |                         | added `age` |
"""


@pytest.fixture
def history(nvim, project):
    nvim.edit_with_server(project.path("account.bt"))
    nvim.run("BtshapeHistory")
    eventually_contains(nvim.pages, "Account", "Upgrade: safe", "migrateFromV1:")
    return nvim


@pytest.fixture
def beamtalk(tmp_path, environment):
    stand_in = StandIn(tmp_path / "bin")
    environment["PATH"] = stand_in.search_path
    return stand_in


def laid_out(nvim, markdown, width):
    lines = nvim.lua("require('btshape.layout').lines(...)", markdown, width)
    return ["".join(chunk[0] for chunk in line) for line in lines]


def test_the_history_follows_edits_and_commits(history, project):
    history.run("%s/at: #owner/at: #onwer/")
    eventually_contains(history.pages, "Upgrade: faulty")
    history.run("undo")
    eventually_lacks(history.pages, "Upgrade: faulty")
    history.run("%s/shapeVersion: 2/shapeVersion: 3/ | write")
    eventually_contains(history.pages, "Not committed yet")
    project.commit()
    eventually_lacks(history.pages, "Not committed yet")


def test_the_history_says_when_its_class_or_its_server_is_gone(history, project):
    history.run("%delete")
    eventually_contains(history.pages, "There is no class Account any more")
    history.lua("require('btshape.server').stop()")
    eventually_contains(history.pages, "server is not running")
    history.lua("vim.fn.setline(1, ...)", ACCOUNT.replace("Version: 2", "Version: 3").splitlines())
    history.run("BtshapeRestart")
    eventually_contains(history.pages, "shape version 3")


def test_a_history_has_one_window_which_q_closes(history):
    history.run("BtshapeHistory")
    history.wait_for_server()
    assert history.lua("vim.fn.winnr('$')") == 2
    history.type("<C-w>wq")
    eventually(history.pages, "".__eq__)
    history.run("BtshapeHistory")
    eventually_contains(history.pages, "Account")


def test_a_table_keeps_its_columns_at_any_width(nvim):
    assert laid_out(nvim, TABLE, 80) == [
        "Field  v1                   v2",
        "─────  ───────────────────  ──────────────────────────",
        "née    née :: String | Nil  renamed to name, converted",
        "age                         added age",
    ]
    assert laid_out(nvim, TABLE, 35)[2:] == [
        "née    née :: String  renamed to",
        "       | Nil          name,",
        "                      converted",
        "age                   added age",
    ]
    assert laid_out(nvim, TABLE, 1)[2] == "née    née ::  renamed"


def test_prose_is_wrapped_and_code_is_not(nvim):
    markdown = "- Use \\<b\\> and `a\\b` **now**\n\n```beamtalk\n| a | `b` \\* c d e\n```"
    expected = ["- Use <b> and", "  a\\b now", "", "  | a | `b` \\* c d e"]
    assert laid_out(nvim, markdown, 14) == expected


def test_unsaved_changes_are_rehearsed(beamtalk, nvim, project):
    nvim.edit_with_server(project.path("cart.bt"))
    nvim.run("4delete | BtshapeRehearse")
    eventually_contains(nvim.floating_text, "No Beamtalk workspace is running")
    beamtalk.workspace(project.root, LIVE_CART)
    nvim.run("BtshapeRehearse")
    eventually_contains(nvim.pages, "1 Cart is alive", LOSS)
    assert nvim.floating_text() == ""


def test_the_save_warning_offers_a_rehearsal(beamtalk, project, environment):
    beamtalk.workspace(project.root, LIVE_CART)
    terminal = Terminal(project.path("cart.bt"), environment)
    try:
        eventually_contains(terminal.screen, "state: coupon")
        terminal.run("4delete")
        eventually_contains(terminal.screen, "■")
        terminal.run("w")
        screen = eventually_contains(terminal.screen, "lose 'coupon'", ":BtshapeRehearse")
        assert "Press ENTER" not in screen
        assert "attach" not in beamtalk.written("calls")
        terminal.run("BtshapeRehearse")
        assert "Press ENTER" not in eventually_contains(terminal.screen, LOSS)
    finally:
        terminal.close()
