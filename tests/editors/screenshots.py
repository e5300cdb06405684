"""Takes the pictures under docs/images in a real VS Code: `python -m tests.editors.screenshots`."""

import tempfile
from pathlib import Path

from playwright.sync_api import Locator

from .code_server import CodeServer
from .project import Project
from .tools import REPOSITORY
from .waiting import eventually, eventually_contains
from .workbench import Workbench, chromium, visible_text

IMAGES = REPOSITORY / "docs" / "images"
MARGIN = 6

THIRD_ACCOUNT = """\
Actor subclass: Account
  shapeVersion: 3
  state: balance :: Integer = 0
  state: frozen :: Boolean = false

  /// The owner became the holder.
  class migrateFromV1: old =>
    (old at: #holder put: (old at: #owner)) removeKey: #owner

  /// Balances are in cents, and accounts are anonymous.
  class migrateFromV2: old =>
    data := old at: #balance put: (old at: #balance) * 100
    data removeKey: #holder
"""

UNCLUTTERED = {
    "breadcrumbs.enabled": False,
    "editor.cursorBlinking": "solid",
    "editor.hover.above": False,
    "editor.lightbulb.enabled": "off",
    "editor.stickyScroll.enabled": False,
    "editor.suggest.preview": True,
    "editor.wordBasedSuggestions": "off",
    "workbench.colorTheme": "Default Dark Modern",
}


def capture(vscode: Workbench, name: str, subject: Locator) -> None:
    """Crops to the editor's width, from its tab down to the lower of the text and `subject`."""
    editor = vscode.page.locator(".editor-group-container").bounding_box()
    lines = vscode.page.locator(".editor-instance .view-line").all()
    boxes = [eventually(subject.bounding_box), *(line.bounding_box() for line in lines)]
    assert editor
    editor["height"] = max(box["y"] + box["height"] for box in boxes if box) + MARGIN - editor["y"]
    vscode.page.screenshot(path=IMAGES / name, clip=editor, animations="disabled")


def take_pictures(vscode: Workbench, project: Project) -> None:
    vscode.open("cart.bt")
    vscode.run("View: Toggle Primary Side Bar Visibility")
    vscode.go_to(4, 10)
    vscode.press("Control+D")
    vscode.type("voucher")
    vscode.press("Escape")
    eventually(vscode.squiggles.count)

    vscode.go_to(1, 18)
    vscode.press("Control+.")
    eventually(vscode.actions.count)
    capture(vscode, "quick-fix.png", vscode.page.locator(".action-widget").first)

    vscode.press("Escape", "Control+S")
    eventually_contains(vscode.toasts, "coupon")
    vscode.run("Show or Focus Hover")
    eventually_contains(vscode.hover, "dropped-without-bump", "Quick Fix")
    capture(vscode, "warning.png", vscode.page.locator(".notification-toast"))
    vscode.run("Notifications: Clear All Notifications")
    vscode.go_to(1)

    vscode.press("End")
    vscode.type("\nshapeVersion: 2")
    vscode.press("Escape", "Control+End")
    vscode.type("\n  class mig")
    eventually_contains(lambda: visible_text(vscode.suggestions), "migrateFromV1:")
    drafted_body = vscode.page.locator(".view-zones .view-line", has_text="#voucher")
    capture(vscode, "completion.png", drafted_body)

    vscode.reset()
    vscode.open("account.bt")
    eventually(vscode.lenses.count)
    vscode.go_to(1, 18)
    vscode.run("Show or Focus Hover")
    eventually_contains(vscode.hover, "migrateFromV1:")
    capture(vscode, "hover.png", vscode.page.locator(".monaco-hover:not(.hidden)").first)

    vscode.reset()
    take_picture_of_the_history(vscode, project)


def take_picture_of_the_history(vscode: Workbench, project: Project) -> None:
    vscode.page.set_viewport_size({"width": 1280, "height": 800})
    project.write("account.bt", THIRD_ACCOUNT)
    vscode.open("account.bt")
    vscode.lenses.filter(has_text="drops").click()
    eventually_contains(vscode.preview, "shape version 3", "Not committed yet")
    editors = vscode.page.locator(".part.editor").bounding_box()
    vscode.page.mouse.move(0, 0)
    vscode.page.screenshot(path=IMAGES / "history.png", clip=editors, animations="disabled")


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        project = Project(Path(folder) / "shop")
        with CodeServer(Path(folder) / "home", UNCLUTTERED) as server:
            server.install()
            page = browser.new_page(viewport={"width": 960, "height": 440})
            take_pictures(Workbench(page, server.start(), project.root), project)


if __name__ == "__main__":
    main()
