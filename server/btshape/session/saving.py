"""Decides which saves count as records, and when."""

from contextlib import suppress

from btshape.history.saves import Saves
from btshape.shapes.family import descendants
from btshape.shapes.tree import is_under
from btshape.syntax.source import Source
from btshape.workspace.tree import is_source
from btshape.workspace.workspace import Workspace

AUTOSAVE_STANDS_AFTER = 30.0


class Saving:
    def __init__(self, workspace: Workspace, saves: Saves) -> None:
        self.workspace = workspace
        self.tree = workspace.tree
        self.saves = saves
        self._announced: dict[str, tuple[str, bool]] = {}
        self._autosaved: dict[str, tuple[Source, float]] = {}

    def announce(self, path: str, manual: bool) -> None:
        if source := self.tree.buffers.get(path):
            self._announced[path] = (source.text, manual)

    def saved(self, path: str, now: float) -> None:
        _, manual = self._announced.pop(path, ("", True))
        self.tree.reload(path)
        buffer = self.tree.buffers[path]
        written = self.tree.on_disk(path)
        # `:w other.bt` also reports a save, so the disk has the last word.
        source = written if written and written.text != buffer.text else buffer
        if manual:
            self._settle(path, source)
        else:
            self._autosaved[path] = (source, now)

    def settle_autosaves(self, now: float) -> None:
        for path, (source, when) in list(self._autosaved.items()):
            if now - when >= AUTOSAVE_STANDS_AFTER:
                self._settle(path, source)

    def close(self, path: str) -> None:
        if path in self._autosaved:
            self._settle(path, self._autosaved[path][0])
        self.saves.replace(path, None)

    def changed_outside(self, path: str, remember: bool) -> None:
        """Reads the file again. With `remember`, the shapes that it had stay on record."""
        is_open = self.tree.is_open(path)
        if remember and not is_open and is_source(path):
            self._keep_saved_shapes(path)
        self.tree.reload(path)
        source = self.tree.on_disk(path) if is_source(path) else None
        if source is None:
            return
        announced_text, _ = self._announced.get(path, (None, True))
        if not is_open:
            self.saves.discard_later_versions(path)
        elif source.text != announced_text:
            self._settle(path, source)

    def head_moved(self, top: str, is_checkout: bool) -> None:
        for path in [each for each in self.saves.open_files if is_under(each, top)]:
            self._autosaved.pop(path, None)
            self.tree.reload(path)
            self.saves.replace(path, self.tree.on_disk(path) or Source(path, ""))
        if is_checkout:
            self.saves.discard_under(top)

    def _settle(self, path: str, source: Source) -> None:
        """Text that would not compile cannot have been loaded."""
        self._autosaved.pop(path, None)
        before = self.saves.open_files.get(path)
        if source.faults or source.unreadable or (before and before.text == source.text):
            return
        self._keep_saved_shapes(path)
        self.saves.replace(path, source)
        self.workspace.selection.note_change(source)
        self.saves.discard_later_versions(path)

    def _keep_saved_shapes(self, path: str) -> None:
        self.workspace.selection.note_change(self.saves.source(path))
        # Checking the file meets the same failure, and reports it.
        with suppress(Exception):
            saved = self.saves.classes.declared_in(path)
            self.saves.keep(saved)
            # Outside git, nothing else remembers what the descendants inherited.
            if self.workspace.baseline(self.tree.package_of(path)).git is None:
                for found in saved:
                    self.saves.keep(descendants(self.saves.classes, self.tree, found))
