"""The extension on machines and in workspaces that each need a VS Code of their own."""

import json
import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from tests.live.stand_in import StandIn

from .code_server import CodeServer
from .project import LIVE_CART
from .tools import path_with_only
from .waiting import eventually, eventually_contains
from .workbench import Workbench

TYPED_TILL = """\
typed Actor subclass: Till
  state: cash :: Integer = 0
  state: note :: String = ""
"""


@pytest.fixture
def page(browser):
    with browser.new_page() as opened:
        yield opened


def write_script(path: Path, body: str) -> Path:
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def programs_other_than_python() -> dict[str, str]:
    folders = [Path(folder) for folder in reversed(os.get_exec_path()) if os.path.isdir(folder)]
    programs = (program for folder in folders for program in folder.iterdir())
    return {each.name: str(each) for each in programs if not each.name.startswith("py")}


def official_extension_stand_in(folder: Path) -> Path:
    """Has the official extension's id and language, its way of outdenting, and no code."""
    language = {"id": "beamtalk", "extensions": [".bt"], "configuration": "./language.json"}
    rules = {"increaseIndentPattern": "subclass:", "decreaseIndentPattern": "^ *$"}
    manifest = {
        "publisher": "beamtalk",
        "name": "beamtalk",
        "version": "0.0.1",
        "engines": {"vscode": "^1.91.0"},
        "contributes": {"languages": [language]},
    }
    with zipfile.ZipFile(folder / "official.vsix", "w") as package:
        package.writestr("extension/package.json", json.dumps(manifest))
        package.writestr("extension/language.json", json.dumps({"indentationRules": rules}))
    return folder / "official.vsix"


def test_a_missing_or_old_python_is_explained_and_a_new_one_is_picked_up(page, project, tmp_path):
    path = path_with_only(tmp_path / "bin", programs_other_than_python())
    with CodeServer(tmp_path / "home") as server:
        server.install()
        vscode = Workbench(page, server.start(path=path), project.root)
        vscode.open("cart.bt")
        eventually_contains(vscode.toasts, "needs Python 3.11 or newer", "none on PATH")

        write_script(tmp_path / "bin" / "python3", """echo '["/old/python3", [3, 9]]'""")
        vscode.click_toast_button("Retry")
        eventually_contains(vscode.toasts, "python3 is Python 3.9")

        (tmp_path / "bin" / "python3.11").symlink_to(Path(sys.executable).resolve())
        vscode.click_toast_button("Retry")
        vscode.wait_for_server()


def test_an_untrusted_workspace_is_checked_and_runs_nothing(page, project, tmp_path):
    marker = tmp_path / "ran"
    interpreter = write_script(project.root / "python3", f"touch '{marker}'")
    (project.root / "json.py").write_text(f"open({str(marker)!r}, 'w')\n")
    (project.root / ".vscode").mkdir()
    settings = json.dumps({"btshape.python": str(interpreter)})
    (project.root / ".vscode" / "settings.json").write_text(settings)
    beamtalk = StandIn(tmp_path / "bin")
    beamtalk.workspace(project.root, LIVE_CART)
    with CodeServer(tmp_path / "home") as server:
        server.install()
        url = server.start(trust_everything=False, path=beamtalk.search_path)
        vscode = Workbench(page, url, project.root)
        page.locator(".statusbar-item", has_text="Restricted Mode").wait_for()
        vscode.open("cart.bt")
        vscode.delete_line(4)
        eventually(vscode.squiggles.count)
        vscode.press("Control+S")
        eventually_contains(vscode.toasts, "'coupon'")
        vscode.run("btshape: Rehearse on Live Actors")
        eventually_contains(vscode.toasts, "needs a trusted workspace")
        vscode.run("btshape: Show Shape History")
        eventually_contains(vscode.preview, "Cart", "faulty")
    assert not marker.exists()
    assert beamtalk.written("calls") is None


def test_compiler_errors_are_left_to_the_official_extension(page, project, tmp_path):
    with CodeServer(tmp_path / "home") as server:
        server.install(official_extension_stand_in(tmp_path))
        vscode = Workbench(page, server.start(), project.root)
        vscode.open("cart.bt")
        vscode.press("Control+End")
        vscode.type("\n  broken => 1 + + 2")
        vscode.press("Escape")
        vscode.delete_line(4)
        eventually(vscode.squiggles.count)
        assert vscode.error_squiggles.count() == 0

        (project.root / ".vscode").mkdir()
        (project.root / ".vscode" / "settings.json").write_text(
            '{"btshape.compilerErrors": "show"}'
        )
        eventually(vscode.error_squiggles.count)


def test_enter_keeps_the_indent_beside_the_official_extension(page, project, tmp_path):
    with CodeServer(tmp_path / "home") as server:
        server.install(official_extension_stand_in(tmp_path))
        vscode = Workbench(page, server.start(), project.root)
        vscode.open("cart.bt")
        vscode.wait_for_server()
        page.locator(".view-line span span").get_by_text("=>", exact=True).wait_for()
        vscode.go_to(4)
        vscode.press("End")
        vscode.type("\n// next")
        eventually_contains(vscode.text, '""\n  // next')


def test_the_status_item_names_what_was_not_checked(page, project, tmp_path):
    project.lose_the_base()
    with CodeServer(tmp_path / "home") as server:
        server.install()
        vscode = Workbench(page, server.start(), project.root)
        vscode.open("cart.bt")
        eventually_contains(vscode.status, "not everything was checked", "git fsck")
        project.commit()
        eventually(lambda: "not everything" not in vscode.status())


def test_the_status_item_says_what_classes_are_compared_with(page, project, tmp_path):
    shutil.rmtree(project.root / ".git")
    with CodeServer(tmp_path / "home") as server:
        server.install()
        vscode = Workbench(page, server.start(), project.root)
        vscode.open("cart.bt")
        eventually_contains(vscode.status, "btshape: no baseline", "a restart forgets")
        eventually_contains(vscode.status, "changes from before this editor started")
        project.git("init", "--quiet")
        project.commit()
        status = eventually_contains(vscode.status, "'shop' are compared with HEAD")
        assert "no baseline" not in status


def test_autosave_tells_of_a_drop_once_and_never_of_what_is_being_typed(page, project, tmp_path):
    file = project.write("till.bt", TYPED_TILL)
    project.commit()
    settings = {"files.autoSave": "afterDelay", "files.autoSaveDelay": 50}
    with CodeServer(tmp_path / "home", settings) as server:
        server.install()
        vscode = Workbench(page, server.start(), project.root)
        vscode.open(file.name)
        vscode.wait_for_server()
        vscode.delete_line(3)
        eventually_contains(vscode.toasts, "'Till' instances lose 'note'")
        vscode.run("Notifications: Clear All Notifications")
        vscode.go_to(2)
        vscode.press("End", "Enter")
        typed = ""
        for keys in ("sta", "te: over", "draft", "Limit", " :: Int", "eger", " = 0"):
            vscode.type(keys)
            typed += keys
            eventually_contains(file.read_text, typed)
        vscode.delete_line(2)
        eventually_contains(vscode.toasts, "'cash'")
        vscode.run("Notifications: Show Notifications")
        told = page.locator(".notifications-center .notification-list-item-message")
        eventually(told.count)
        assert told.count() == 1
