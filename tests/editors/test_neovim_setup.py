"""Finding the server, installing it, and saying what is wrong when there is none."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from .tools import path_with_only, program
from .waiting import eventually, eventually_contains


def health(nvim) -> str:
    nvim.run("checkhealth btshape")
    report = eventually_contains(nvim.text, "Log:")
    nvim.run("bwipeout")
    return report


def test_health_names_the_server_and_the_project(nvim, project):
    nvim.edit_with_server(project.path("cart.bt"))
    report = health(nvim)
    assert program("btshape") in report
    assert f"Running for {project.root}" in report
    assert "ERROR" not in report


def test_health_points_out_a_misspelt_option(start_neovim, environment):
    nvim = start_neovim(environment, "vim.g.btshape = { confirm = true }")
    assert "Unknown option vim.g.btshape.confirm" in health(nvim)


def test_without_python_the_user_is_told_and_can_still_save(start_neovim, environment, project):
    nvim = start_neovim(environment | {"PATH": ""}, "vim.g.btshape = { confirm_save = true }")
    nvim.edit(project.path("cart.bt"))
    eventually_contains(nvim.messages, "no server found", ":BtshapeInstall")
    nvim.run("4delete | write")
    assert "coupon" not in project.read("cart.bt")
    nvim.type(":BtshapeInstall<CR>")
    eventually_contains(nvim.messages, "needs Python 3.11 or newer")
    assert "no Python 3.11 or newer" in health(nvim)


def test_a_custom_command_needs_nothing_on_path(start_neovim, environment, project):
    command = f"{{ [[{sys.executable}]], '-I', '-m', 'btshape', 'server' }}"
    setup = f"vim.lsp.config('btshape', {{ cmd = {command} }})"
    nvim = start_neovim(environment | {"PATH": ""}, setup)
    nvim.edit_with_server(project.path("cart.bt"))
    nvim.type("4Gdd")
    eventually_contains(nvim.problems, "dropped-without-bump")


@pytest.mark.parametrize("folder", ["bin", "Scripts"])
def test_an_installed_server_is_found_in_either_layout(start_neovim, environment, project, folder):
    nvim = start_neovim(environment | {"PATH": ""})
    installed = Path(nvim.lua("require('btshape.paths').environment"))
    path_with_only(installed / folder, {"btshape": program("btshape")})
    nvim.edit_with_server(project.path("cart.bt"))
    assert str(installed / folder / "btshape") in health(nvim)


def test_one_command_installs_and_starts_the_server(start_neovim, environment, project, tmp_path):
    python = str(Path(sys.executable).resolve())
    path = path_with_only(tmp_path / "bin", {"python3": python, "git": program("git")})
    # pip keeps the user's configuration and cache, as it would outside a test.
    for name in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
        environment[name] = os.environ.get(name, "")
    nvim = start_neovim(
        {name: value for name, value in environment.items() if value} | {"PATH": path}
    )
    nvim.edit(project.path("cart.bt"))
    assert "the server is installed" in nvim.run("BtshapeInstall!")
    eventually(nvim.server_ids)
    nvim.type("4Gdd")
    eventually_contains(nvim.problems, "dropped-without-bump")

    assert "WARNING" not in health(nvim)
    nvim.lua("vim.fn.writefile({ 'an older commit' }, require('btshape.paths').installed_commit)")
    assert "updated after the server was installed" in health(nvim)


def test_health_and_the_status_line_name_what_was_not_checked(nvim, project):
    project.lose_the_base()
    nvim.edit_with_server(project.path("cart.bt"))
    eventually(lambda: nvim.lua("require('btshape.status').line()"))
    assert "`cart.bt` cannot be read as it was in the base" in health(nvim)


def test_health_says_what_classes_are_compared_with(nvim, project):
    nvim.edit_with_server(project.path("cart.bt"))
    eventually_contains(lambda: health(nvim), "`shop` are compared with HEAD")
    shutil.rmtree(project.root / ".git")
    nvim.run("BtshapeRestart")
    eventually_contains(lambda: nvim.lua("require('btshape.status').line()"), "no baseline")
    assert "a restart forgets" in health(nvim)
