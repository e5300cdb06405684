"""Drives VS Code in a browser with the keys and clicks of a user."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import Browser, Locator, Page, sync_playwright
from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from .tools import program
from .waiting import PATIENCE_SECONDS, eventually, eventually_contains

ATTEMPT_MS = 3000

OFFLINE_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=OFFLINE_BROWSER)


def visible_text(locator: Locator) -> str:
    return "\n".join(locator.all_inner_texts()).replace("\N{NO-BREAK SPACE}", " ")


class Workbench:
    def __init__(self, page: Page, url: str, folder: Path) -> None:
        self.page = page
        self._folder = folder
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.goto(f"{url}/?folder={quote(str(folder))}")
        page.locator(".explorer-folders-view .monaco-list-row").first.wait_for()
        self.status_item = page.locator('[id="btshape.btshape.status"]')
        self.suggestions = page.locator(".suggest-widget.visible .monaco-list-row")
        self.actions = page.locator(".action-widget .monaco-list-row.action")
        self.lenses = page.locator(".codelens-decoration a:visible")
        self.squiggles = page.locator(".editor-instance .squiggly-warning")
        self.error_squiggles = page.locator(".editor-instance .squiggly-error")

    def press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text: str) -> None:
        self.page.keyboard.type(text)

    def run(self, command: str) -> None:
        self._pick(f">{command}", command)

    def open(self, name: str) -> None:
        # By its full path: a search by name may use a file list from before the file was made.
        self._pick(str(self._folder / "src" / name), name)
        self.page.locator(
            f'.editor-instance .monaco-editor.focused[data-uri$="/{name}"]'
        ).wait_for()

    def go_to(self, line: int, column: int = 1) -> None:
        self._pick(f":{line}:{column}", f"line {line}")
        eventually_contains(lambda: self._text('[id="status.editor.selection"]'), f"Ln {line},")

    def delete_line(self, line: int) -> None:
        self.go_to(line)
        self.press("Control+Shift+K")

    def wait_for_server(self) -> None:
        eventually_contains(self.status, "Watching")

    def status(self) -> str:
        return self.status_item.get_attribute("aria-label") or ""

    def text(self) -> str:
        """The lines in view. They are drawn in no particular order, so they are sorted here."""
        lines = self.page.evaluate(
            """[...document.querySelectorAll('.editor-instance .view-lines > .view-line')]
                .sort((a, b) => a.offsetTop - b.offsetTop).map(line => line.textContent)"""
        )
        return "\n".join(lines).replace("\N{NO-BREAK SPACE}", " ")

    def hover(self) -> str:
        return self._text(".monaco-hover:not(.hidden)")

    def output(self) -> str:
        return self._text(".output-view .view-line")

    def toasts(self) -> str:
        return self._text(".notification-toast .notification-list-item-message")

    def click_toast_button(self, label: str) -> None:
        self.page.locator(".notification-toast .monaco-button", has_text=label).click()

    def preview(self) -> str:
        """The text of the Markdown previews, each of which lives in a frame of its own."""
        texts = []
        for frame in self.page.frames:
            with suppress(PlaywrightError):  # it has been replaced meanwhile
                texts += frame.locator("body.vscode-body").all_inner_texts()
        return "\n".join(texts)

    def reload(self) -> None:
        """Through the command, which stores the open tabs first."""
        with self.page.expect_event("load"):
            self.run("Developer: Reload Window")

    def choose_action(self, title: str) -> None:
        row = self.actions.filter(has_text=title).first
        # The menu ignores clicks until the pointer has moved over it.
        row.hover(force=True)
        row.hover(force=True, position={"x": 40, "y": 8})
        row.click()

    def reset(self) -> None:
        """Discards what a test left open."""
        self.press("Escape", "Escape")
        self.run("Notifications: Clear All Notifications")
        tabs = self.page.locator(".tabs-container .tab")
        while count := tabs.count():
            self.run("View: Revert and Close Editor")
            eventually(tabs.count, lambda left: left < count)

    def _pick(self, query: str, label: str) -> None:
        box = self.page.locator(".quick-input-box input")
        row = self.page.locator(".quick-input-list .monaco-list-row", has_text=label).first

        def attempt() -> bool:
            # The palette closes when something that was still opening takes the focus.
            with suppress(PlaywrightTimeout):
                self.press("F1")
                box.fill(query, timeout=ATTEMPT_MS)
                row.click(timeout=ATTEMPT_MS)
                return True
            return False

        eventually(attempt)

    def _text(self, selector: str) -> str:
        return visible_text(self.page.locator(selector))
