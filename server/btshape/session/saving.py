"""Decides which saves count as loaded into live actors, and when."""

from collections.abc import Callable

from btshape.history.saves import Saves
from btshape.shapes.classes import classes_in
from btshape.shapes.family import heirs
from btshape.shapes.tree import is_under
from btshape.syntax.source import Source
from btshape.workspace.tree import is_source
from btshape.workspace.workspace import Workspace

AUTOSAVE_STANDS_AFTER = 30.0


class Saving:
    """`counted` is told the path and the text that counted before, whenever a new one does."""

    def __init__(
        self, workspace: Workspace, saves: Saves, counted: Callable[[str, Source | None], None]
    ) -> None:
        self.workspace, self.tree, self.saves, self.counted = (
            workspace,
            workspace.tree,
            saves,
            counted,
        )
        self._announced: dict[str, tuple[str, bool]] = {}
        self._autosaved: dict[str, tuple[Source, float]] = {}

    def announce(self, path: str, manual: bool) -> None:
        if source := self.tree.buffers.get(path):
            self._announced[path] = (source.text, manual)

    def saved(self, path: str, now: float) -> None:
        _, manual = self._announced.pop(path, ("", True))
        self.tree.reload(path)
        buffer, written = self.tree.buffers[path], self.tree.on_disk(path)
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
        if remember and not is_open:
            self._keep_saved_shapes(path)
        self.tree.reload(path)
        source = self.tree.on_disk(path) if is_source(path) else None
        if source and is_open and source.text != self._announced.get(path, ("",))[0]:
            self._settle(path, source)
        elif source and not is_open and self.saves.has_kept:
            self._discard_later_versions(source)

    def head_moved(self, top: str, is_checkout: bool) -> None:
        for path in [each for each in self.saves.open_files if is_under(each, top)]:
            self._autosaved.pop(path, None)
            self.tree.reload(path)
            self.saves.replace(path, self.tree.on_disk(path) or Source(path, ""))
        if is_checkout:
            self.saves.discard_under(top)

    def _settle(self, path: str, source: Source) -> None:
        """Text that would not compile reaches no actor."""
        self._autosaved.pop(path, None)
        before = self.saves.open_files.get(path)
        if source.faults or source.unreadable or (before and before.text == source.text):
            return
        self._keep_saved_shapes(path)
        self.saves.replace(path, source)
        self._discard_later_versions(source)
        self.workspace.invalidate()
        self.counted(path, before)

    def _keep_saved_shapes(self, path: str) -> None:
        before = self.saves.open_files.get(path) or self.tree.on_disk(path)
        if before is None or not is_source(path):
            return
        # Outside git, nothing else remembers what the descendants inherited.
        in_git = self.workspace.history_of(path).git
        sources = [before, *([] if in_git else heirs(self.tree, set(before.headers.names)))]
        self.saves.keep(found for source in sources for found in classes_in(source))

    def _discard_later_versions(self, source: Source) -> None:
        for found in classes_in(source):
            self.saves.discard_above(found)
        self.saves.refresh()
