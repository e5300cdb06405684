"""From a name to the source files that may declare it, extend it or hold it."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

from btshape.shapes.tree import paths_naming
from btshape.syntax.prefilter import Headers
from btshape.syntax.source import Source
from btshape.tracking.answers import Inputs
from btshape.tracking.graph import Graph

_NOTHING = Headers((), (), ())


class _PathsByName:
    def __init__(self, graph: Graph) -> None:
        self._paths: dict[str, set[str]] = {}
        self._sorted: list[str] | None = None
        self._inputs: Inputs[str] = Inputs(graph)

    def names_starting(self, prefix: str) -> Iterator[str]:
        """In order. Untracked, so only for requests."""
        names = self._sorted = self._sorted or sorted(self._paths)
        for index in range(bisect_left(names, prefix), len(names)):
            if not names[index].startswith(prefix):
                return
            yield names[index]

    def get(self, name: str) -> list[str]:
        self._inputs.read(name)
        return sorted(self._paths.get(name, ()))

    def move(self, path: str, old: Iterable[str], new: Iterable[str]) -> None:
        for name in set(old).symmetric_difference(new):
            paths = self._paths.setdefault(name, set())
            paths.symmetric_difference_update([path])
            if not paths:
                del self._paths[name]
            self._sorted = None
            self._inputs.changed(name)


class NameIndex:
    def __init__(self, graph: Graph) -> None:
        self._sources: dict[str, Source] = {}
        self._declaring = _PathsByName(graph)
        self._subclassing = _PathsByName(graph)
        self._words: Inputs[str] = Inputs(graph)
        self._holders: dict[str, set[str]] = {}  # by each word that an answer has sought
        self._names: Inputs[str] = Inputs(graph)
        self._sought_names: set[str] = set()
        self._early_words: str | None = None  # of all files but those put later, between spaces
        self._put_later: set[str] | None = None
        self.declaring = self._declaring.get
        self.names_starting = self._declaring.names_starting
        self.subclassing = self._subclassing.get

    def put(self, path: str, source: Source | None) -> None:
        before = self._sources.pop(path, None)
        if source:
            self._sources[path] = source
            if self._put_later is not None:
                self._put_later.add(path)
        old = before.headers if before else _NOTHING
        new = source.headers if source else _NOTHING
        if old != new:
            self._declaring.move(path, old.names, new.names)
            self._subclassing.move(path, old.superclasses, new.superclasses)
        for word, holders in self._holders.items():
            is_held = source is not None and word in source.text
            if is_held != (path in holders):
                holders.symmetric_difference_update([path])
                self._words.changed(word)
        if self._sought_names and before is not source:
            for name in self._sought_in(before) ^ self._sought_in(source):
                self._names.changed(name)

    def _sought_in(self, source: Source | None) -> set[str]:
        return self._sought_names.intersection(source.vocabulary.split() if source else ())

    def naming(self, word: str) -> list[str]:
        if not word.isidentifier():
            return self.containing(word)
        if self._names.read(word):
            self._sought_names.add(word)
        return paths_naming(word, self._sources_that_may_name(word))

    def gather_words(self) -> Iterator[None]:
        """With pauses. A name that is being typed is then sought only in the edited files."""
        self._early_words = None
        self._put_later = set()
        words: set[str] = set()
        for source in [*self._sources.values()]:
            words.update(source.vocabulary.split())
            yield
        self._early_words = f" {' '.join(words)} "

    def _sources_that_may_name(self, word: str) -> Iterable[Source]:
        if self._early_words is None or f" {word} " in self._early_words:
            return self._sources.values()
        return filter(None, map(self._sources.get, self._put_later or ()))

    def _sources_that_may_hold(self, text: str) -> Iterable[Source]:
        """A vocabulary is faster to search than a file, but not worth making for that."""
        sources = self._sources.values()
        if self._early_words is None or not (text.isascii() and text.isidentifier()):
            return sources
        return [source for source in sources if text in source.vocabulary]

    def containing(self, word: str) -> list[str]:
        holders = self._holders.get(word)
        if holders is None:
            holders = {each.path for each in self._sources_that_may_hold(word) if word in each.text}
        if self._words.read(word):
            self._holders[word] = holders
        return sorted(holders)
