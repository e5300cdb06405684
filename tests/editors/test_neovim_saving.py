"""The warning and the question on a lossy save, as they look in a terminal of 80 columns."""

import pytest

from .project import CART
from .terminal import EXITED, Terminal
from .waiting import eventually, eventually_contains, eventually_lacks

QUESTION = "(S)ave anyway"


@pytest.fixture
def with_coupon_deleted(project, environment):
    terminals = []

    def start(options="{}"):
        terminal = Terminal(project.path("cart.bt"), environment, f"vim.g.btshape = {options}")
        terminals.append(terminal)
        eventually_contains(terminal.screen, "state: coupon")
        terminal.run("4delete")
        # The finding itself is drawn beside the class.
        eventually_contains(terminal.screen, "■")
        return terminal

    yield start
    for terminal in terminals:
        terminal.close()


def warning_on(terminal) -> str:
    """The screen from the save warning on, which leaves out the finding beside the class."""
    return terminal.screen().partition("btshape: ")[2]


def test_the_warning_outlasts_the_written_message(with_coupon_deleted, project):
    terminal = with_coupon_deleted()
    terminal.run("w")
    eventually_contains(lambda: warning_on(terminal), "Cart", "coupon")
    assert "coupon" not in project.read("cart.bt")
    assert "Press ENTER" not in terminal.screen()


def test_a_long_warning_is_shown_in_full_until_the_next_edit(with_coupon_deleted, project):
    field = "couponThatTheCustomerBroughtAlongFromTheSpringCatalogue"
    project.write("cart.bt", CART.replace("coupon", field))
    project.commit()
    terminal = with_coupon_deleted()
    terminal.run("w")
    screen = eventually_contains(terminal.screen, "╭", "╰")
    assert field in screen.partition("╭")[2].partition("╰")[0]
    assert "Press ENTER" not in screen
    terminal.type("u")
    eventually_lacks(terminal.screen, "╭")


@pytest.mark.parametrize("command", ["wq", "wqa"])
def test_the_warning_is_left_in_the_terminal_on_quitting(with_coupon_deleted, project, command):
    terminal = with_coupon_deleted()
    terminal.run(command)
    eventually_contains(terminal.screen, EXITED)
    assert "Cart" in warning_on(terminal)
    assert "coupon" in warning_on(terminal)
    assert "coupon" not in project.read("cart.bt")


def test_the_warning_can_be_turned_off(with_coupon_deleted):
    terminal = with_coupon_deleted("{ save_warning = false }")
    terminal.run("wq")
    assert eventually_contains(terminal.screen, EXITED).strip() == EXITED


@pytest.mark.parametrize("command", ["w", "wq", "x", "wqa"])
def test_cancelling_stops_the_save(with_coupon_deleted, project, command):
    terminal = with_coupon_deleted("{ confirm_save = true }")
    terminal.run(command)
    eventually_contains(lambda: warning_on(terminal), "coupon", QUESTION)
    terminal.type("c")
    eventually_contains(terminal.screen, "save cancelled")
    terminal.type("\r")
    terminal.run("echo 'modified:' &modified")
    eventually_contains(terminal.screen, "modified: 1")
    assert project.read("cart.bt") == CART


def test_confirming_saves_and_quits(with_coupon_deleted, project):
    terminal = with_coupon_deleted("{ confirm_save = true }")
    terminal.run("wq")
    eventually_contains(terminal.screen, QUESTION)
    terminal.type("s")
    eventually_contains(terminal.screen, EXITED)
    assert "coupon" not in project.read("cart.bt")


def test_a_harmless_save_asks_nothing(with_coupon_deleted, project):
    terminal = with_coupon_deleted("{ confirm_save = true }")
    terminal.run("undo | call append('$', '// Harmless')")
    terminal.run("wq")
    assert eventually_contains(terminal.screen, EXITED).strip() == EXITED
    assert "Harmless" in project.read("cart.bt")


def test_a_commit_takes_the_warning_off_the_screen(with_coupon_deleted, project):
    terminal = with_coupon_deleted()
    terminal.run("w")
    eventually_contains(lambda: warning_on(terminal), "'Cart'", "'coupon'")
    project.commit()
    eventually_lacks(terminal.screen, "btshape: ")


def test_a_drop_that_is_undone_and_repeated_is_warned_of_again(with_coupon_deleted):
    terminal = with_coupon_deleted()
    terminal.run("w")
    eventually_contains(lambda: warning_on(terminal), "'coupon'")
    terminal.type("u")
    eventually(terminal.screen, lambda screen: "■" not in screen and "btshape: " not in screen)
    terminal.run("4delete | write")
    eventually_contains(lambda: warning_on(terminal), "'coupon'")


def test_a_new_class_is_warned_of_once_and_can_then_be_fixed(nvim, project):
    nvim.edit_with_server(project.path("lamp.bt"))
    nvim.lua("rawset(vim.ui, 'select', function(items, _, choose) choose(items[1]) end) and nil")
    nvim.type("iActor subclass: Lamp<CR>state: lit = false<Esc>:w<CR>")
    eventually(project.path("lamp.bt").exists)
    nvim.wait_for_server()
    nvim.type("0flcwglowing<Esc>:w<CR>")
    eventually_contains(nvim.messages, "if an earlier save was ever loaded, 'Lamp'")
    nvim.type("gra")
    eventually_contains(nvim.text, "shapeVersion: 2", "#glowing", "#lit")
    nvim.type("u:w<CR>2G0fgcwbright<Esc>:w<CR>")
    eventually_contains(lambda: project.read("lamp.bt"), "bright")
    nvim.wait_for_server()
    eventually(nvim.problems, "".__eq__)
    assert nvim.messages().count("btshape: ") == 1
