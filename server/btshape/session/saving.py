"""Decides which saves count as records, and when."""

from contextlib import suppress
from typing import NamedTuple

from btshape.analysis.saved_only import is_new
from btshape.history.saves import Saves, Silence
from btshape.shapes.classes import Class, Classes
from btshape.shapes.family import descendants
from btshape.shapes.tree import is_under
from btshape.syntax.source import Source
from btshape.workspace.tree import is_source
from btshape.workspace.workspace import Workspace


class _Announcement(NamedTuple):
    text: str
    manual: bool


class Saving:
    def __init__(self, workspace: Workspace, saves: Saves) -> None:
        self.workspace = workspace
        self.tree = workspace.tree
        self.saves = saves
        self._announced: dict[str, _Announcement] = {}
        self._autosaved: set[str] = set()  # files whose text on disk is no record
        self._holding: dict[str, set[Class]] = {}  # by the file whose save was warned of
        self._silenced: dict[Class, Silence] = {}

    def open(self, path: str) -> None:
        if path not in self._autosaved:
            self.saves.replace(path, self.tree.buffers[path])

    def announce(self, path: str, manual: bool) -> None:
        if source := self.tree.buffers.get(path):
            self._announced[path] = _Announcement(source.text, manual)
        if manual:
            self._release(path)

    def saved(self, path: str) -> None:
        announced = self._announced.pop(path, None)
        self.tree.reload(path)
        if announced and not announced.manual:
            self._autosaved.add(path)
            return
        if announced is None:
            self._release(path)
        buffer = self.tree.buffers[path]
        written = self.tree.on_disk(path)
        # `:w other.bt` also reports a save, so the disk has the last word.
        self._settle(path, written if written and written.text != buffer.text else buffer)

    def close(self, path: str) -> None:
        self._announced.pop(path, None)
        if path not in self._autosaved:
            self.saves.replace(path, None)

    def changed_outside(self, path: str, remember: bool) -> None:
        """Reads the file again. With `remember`, the shapes that it had stay on record."""
        is_open = self.tree.is_open(path)
        if remember and not is_open and is_source(path):
            self._keep_saved_shapes(path)
        self.tree.reload(path)
        if not is_open and path in self._autosaved:
            self._autosaved.remove(path)
            self.saves.replace(path, None)
        source = self.tree.on_disk(path) if is_source(path) else None
        if source is None or self._is_being_saved(source):
            return
        self._release(path)
        if is_open:
            self._settle(path, source)
        else:
            self.saves.discard_later_versions(path)

    def _is_being_saved(self, written: Source) -> bool:
        """A poll can see the editor's own write, or half of it, before the editor reports it."""
        announced = self._announced.get(written.path)
        if announced is None:
            return False
        buffer = self.tree.buffers[written.path]
        return any(text.startswith(written.text) for text in (announced.text, buffer.text))

    def head_moved(self, top: str, is_checkout: bool) -> None:
        for path in [each for each in self._holding if is_under(each, top)]:
            self._release(path)
        for path in [each for each in self.saves.open_files if is_under(each, top)]:
            self.tree.reload(path)
            self.saves.replace(path, self._after_a_commit(path) or Source(path, ""))
        for found, silence in [*self._silenced.items()]:
            if silence is Silence.NEW_VERSIONS and is_under(found.path, top):
                self._end_silence(found)
        if is_checkout:
            self.saves.discard_under(top)

    def _after_a_commit(self, path: str) -> Source | None:
        git = self.workspace.baseline(self.tree.package_of(path)).git
        return git.head.source(path) if git and path in self._autosaved else self.tree.on_disk(path)

    def _settle(self, path: str, source: Source) -> None:
        """Text that would not compile cannot have been loaded."""
        before = self.saves.open_files.get(path)
        if source.faults or source.unreadable:
            return
        self._autosaved.discard(path)
        if before and before.text == source.text:
            return
        self._keep_saved_shapes(path)
        self.saves.replace(path, source)
        self.saves.note_written(path, before.headers.classes if before else ())
        self.workspace.selection.note_change(source)
        self.saves.discard_later_versions(path)

    def _keep_saved_shapes(self, path: str) -> None:
        self.workspace.selection.note_change(self.saves.source(path))
        # Checking the file meets the same failure, and reports it.
        with suppress(Exception):
            # Outside git, nothing else remembers what the descendants inherited.
            if self.workspace.baseline(self.tree.package_of(path)).git is None:
                self.saves.keep(self._family(self.saves.classes, path))
            else:
                self.saves.keep(self.saves.classes.declared_in(path))

    def _family(self, classes: Classes, path: str) -> list[Class]:
        own = classes.declared_in(path)
        return [*own, *(each for found in own for each in descendants(classes, self.tree, found))]

    # ---- After a warning ----

    def hold(self, path: str) -> None:
        """Keeps the last save on record through the announced one, so that a warning that rests
        on it can still be fixed. The next manual save ends that."""
        for found in self._family(self.workspace.classes, path):
            self._holding.setdefault(path, set()).add(found)
            self.saves.hold(found)

    def _release(self, path: str) -> None:
        for found in self._holding.pop(path, ()):
            version = found.version if self._exists(found) else None
            if self.saves.release(found, from_version=version or 0):
                self._holding.setdefault(path, set()).add(found)

    def silence(self, found: Class, silence: Silence) -> None:
        """Until it is committed."""
        self._silenced[found] = silence
        self.saves.silence(found, silence)

    def is_silenced(self, found: Class) -> bool:
        return self._silenced.get(found) is Silence.NEW_CLASS

    def end_silence_of_known_classes(self) -> None:
        for found in [*filter(self.is_silenced, self._silenced)]:
            if self._exists(found) and not is_new(self.workspace.project.of(found)):
                self._end_silence(found)

    def _end_silence(self, found: Class) -> None:
        del self._silenced[found]
        self.saves.silence(found, None)

    def _exists(self, found: Class) -> bool:
        return found in self.workspace.classes.declared_in(found.path)
