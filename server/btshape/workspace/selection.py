"""Picks the files that can have findings, so that the rest are never parsed.

A file can have findings if it differs from the base, if it has a past of its own, or if it names
something that has changed: a class, an alias, a retired or deprecated field. The prefilter tells
all of that from the text. Inference adds the holders of the Values that have changed, and a survey
the classes that differ from the lock.

The selection only grows, and selecting a file that has no findings costs only time. Once a file is
selected, the graph keeps its findings current; nothing here says when to check it again.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator

from btshape.history.baseline import Baseline
from btshape.history.snapshot import Snapshot
from btshape.shapes.family import files_of_descendants
from btshape.shapes.naming import wither
from btshape.shapes.tree import Package, reachable_packages
from btshape.syntax import prefilter
from btshape.syntax.source import Source
from btshape.tracking.answers import Inputs
from btshape.workspace.lock_survey import classes_as_locked
from btshape.workspace.tree import WorkingTree, is_source

_ALL_DOCUMENTS = ""


class Selection:
    """Of the classes in a file, `fields_to_watch` gives the retired and deprecated fields, and
    `holders_to_watch` the files of those that hold one that has changed.
    """

    def __init__(
        self,
        tree: WorkingTree,
        baseline_of: Callable[[Package], Baseline],
        fields_to_watch: Callable[[str], set[str]],
        holders_to_watch: Callable[[str], set[str]],
    ) -> None:
        self._tree = tree
        self._baseline_of = baseline_of
        self._fields_to_watch = fields_to_watch
        self._holders_to_watch = holders_to_watch
        self._value_files: dict[str, set[str]] = {}  # by the file of a holder
        self._holder_failures: dict[str, Exception] = {}  # by the file of a Value
        self.paths: set[str] = set()
        self.newly_selected: deque[str] = deque()  # for the caller to take
        self._unvisited: deque[str] = deque()  # their fields are not watched yet
        self._scanned: dict[str, None] = {}
        self._changed_names: set[str] = set()
        self._changed_aliases: set[str] = set()
        self._watchers: dict[str, set[str]] = {}  # by field, the files of its classes
        self._fields_by_file: dict[str, set[str]] = {}
        self._field_by_word: dict[str, set[str]] = {}
        self._field_words: set[str] = set()
        self._new_names: deque[str] = deque()
        self._new_words: set[str] = set()
        self._changed_files: set[str] = set()  # deleted ones too
        self._users: dict[str, set[str]] = {}  # by root
        self._as_locked: dict[str, set[str]] = {}  # names, by root
        self._lock_inputs: Inputs[str] = Inputs(tree.graph)
        self._user_inputs: Inputs[str] = Inputs(tree.graph)
        self._holding_inputs: Inputs[str] = Inputs(tree.graph)
        self._field_inputs: Inputs[str] = Inputs(tree.graph)
        self._mention_inputs: Inputs[str] = Inputs(tree.graph)
        self._file_inputs: Inputs[None] = Inputs(tree.graph)

    # ---- What the rules ask ----

    def files_of_values_in(self, path: str) -> list[str]:
        """Includes the file of every changed Value that a class in this file holds."""
        self._holding_inputs.read(path)
        return sorted(self._value_files.get(path, ()))

    def require_holders_of(self, path: str) -> None:
        """Raises what kept the holders of the file's Values from being found."""
        self._holding_inputs.read(path)
        if path in self._holder_failures:
            raise self._holder_failures[path]

    def users_of(self, package: Package) -> list[Package]:
        """Includes every checked package that depends on it."""
        self._user_inputs.read(package.root)
        return [*map(self._tree.package_at, sorted(self._users.get(package.root, ())))]

    def changed_files(self) -> list[str]:
        """Includes every source file that differs from the base, or is gone."""
        self._file_inputs.read(None)
        return sorted(self._changed_files)

    def is_as_locked(self, name: str, package: Package) -> bool:
        """True only if the package still declares the class, and no lock says otherwise of it."""
        self._lock_inputs.read(package.root)
        return name in self._as_locked.get(package.root, ()) and name not in self._changed_names

    def watched_fields_in(self, source: Source) -> set[str]:
        """Includes every retired or deprecated field that the text names."""
        self._mention_inputs.read(source.path if is_source(source.path) else _ALL_DOCUMENTS)
        if not self._field_words:
            return set()
        words = prefilter.words_in(source.vocabulary, self._field_words)
        return {field for word in words for field in self._field_by_word[word]}

    def files_watching(self, field: str) -> list[str]:
        """Includes the file of every class that has retired the field."""
        self._field_inputs.read(field)
        return sorted(self._watchers.get(field, ()))

    # ---- What makes it grow ----

    def scan(self, packages: list[Package]) -> Iterator[None]:
        """Looks at every file of the packages and their dependencies, with pauses."""
        compared: set[tuple[Snapshot, Package]] = set()
        for package in reachable_packages(self._tree, packages):
            baseline = self._baseline_of(package)
            yield from self._scan_package(package, baseline, is_checked=package in packages)
            self._note_dependencies(package)
            snapshots = [baseline.base, *baseline.git.merging] if baseline.git else []
            for snapshot in filter(None, snapshots):
                for seen in reachable_packages(self._tree, [package]):
                    if (snapshot, seen) not in compared:
                        compared.add((snapshot, seen))
                        yield from self._compare(snapshot, seen)
        for package in reachable_packages(self._tree, packages):
            yield from self._compare_with_locks(package)
        sources = filter(None, map(self._tree.source, self._scanned))
        for name in _in_cycles(sources):
            for path in self._tree.likely_declaring(name):
                self._select(path)
        self._new_names.extend(self._changed_names)
        self._unvisited = deque(sorted(self.paths))
        self._new_words |= self._changed_names | self._field_words

    def _note_dependencies(self, user: Package) -> None:
        for used in reachable_packages(self._tree, [user])[1:]:
            if user.root not in self._users.setdefault(used.root, set()):
                self._users[used.root].add(user.root)
                self._user_inputs.changed(used.root)

    def _scan_package(
        self, package: Package, baseline: Baseline, is_checked: bool
    ) -> Iterator[None]:
        has_nothing_to_differ_from = is_checked and baseline.base is None
        for path in self._tree.paths_of(package):
            self._scanned[path] = None
            source = self._tree.source(path)
            if source is None:
                continue
            if has_nothing_to_differ_from or baseline.release is not None:
                self.note_change(source)
            elif prefilter.may_have_a_past(source.text):
                self._select(path)
            if baseline.git and "shapeVersion" in source.text:
                baseline.git.start_log()
            yield

    def _compare(self, snapshot: Snapshot, package: Package) -> Iterator[None]:
        then = snapshot.same_package(package)
        # With other dependencies, any name may mean another class.
        has_new_setting = then.root != package.root or then.dependencies != package.dependencies
        same = set()
        for path in self._tree.paths_of(package):
            if source := self._tree.source(path):
                if has_new_setting or snapshot.differs(source):
                    self.note_change(source)
                else:
                    same.add(path)
            yield
        for path in snapshot.paths_of(then):
            if path not in same and not self._tree.is_left_out(path):
                self.note_change(snapshot.source(path))
                yield

    def _compare_with_locks(self, package: Package) -> Iterator[None]:
        as_locked: set[str] = set()
        if locks := self._baseline_of(package).locks:
            unselected = [path for path in self._tree.paths_of(package) if path not in self.paths]
            for path, names in classes_as_locked(self._tree, locks, unselected):
                if names is None:
                    self._select(path)
                else:
                    as_locked.update(names)
                yield
        if as_locked != self._as_locked.get(package.root, set()):
            self._as_locked[package.root] = as_locked
            self._lock_inputs.changed(package.root)

    def note_change(self, source: Source | None) -> None:
        """Takes either side of a change."""
        if source is None or not is_source(source.path):
            return
        self._scanned[source.path] = None
        if source.path not in self._changed_files:
            self._changed_files.add(source.path)
            self._file_inputs.changed(None)
        self._note_new_shapes(source)

    def _note_new_shapes(self, source: Source) -> None:
        self._select(source.path)
        self._note_aliases(source.headers.aliases)
        for name in source.headers.names:
            if name not in self._changed_names:
                self._changed_names.add(name)
                self._new_names.append(name)
                self._new_words.add(name)
                for root, as_locked in self._as_locked.items():
                    if name in as_locked:
                        self._lock_inputs.changed(root)

    def _note_aliases(self, aliases: Iterable[str]) -> None:
        new = set(aliases) - self._changed_aliases
        self._changed_aliases |= new
        self._new_words |= new

    def watch_fields_of(self, path: str) -> None:
        """Call this whenever what a selected file has retired or deprecated may have changed."""
        before = self._fields_by_file.pop(path, set())
        fields = self._fields_to_watch(path)
        if fields:
            self._fields_by_file[path] = fields
        for field in fields - before:
            if field not in self._watchers:
                self._start_watching(field)
                self._mention_inputs.changed(path)
            self._watchers[field].add(path)
            self._field_inputs.changed(field)
        for field in before - fields:
            self._watchers[field].remove(path)
            if not self._watchers[field]:
                self._stop_watching(field)

    def watch_holders_of(self, path: str) -> None:
        self._tree.graph.watch(self._select_holders, path)

    def _select_holders(self, path: str) -> None:
        if self._holder_failures.pop(path, None):
            self._holding_inputs.changed(path)
        try:
            holders = self._holders_to_watch(path)
        except Exception as error:
            self._holder_failures[path] = error
            self._holding_inputs.changed(path)
            return
        for holder in sorted(holders):
            self._select(holder)
            if path not in self._value_files.setdefault(holder, set()):
                self._value_files[holder].add(path)
                self._holding_inputs.changed(holder)

    def _start_watching(self, field: str) -> None:
        self._watchers[field] = set()
        for word in _spellings(field):
            self._field_by_word.setdefault(word, set()).add(field)
            self._field_words.add(word)
            self._new_words.add(word)
        self._mention_inputs.changed(_ALL_DOCUMENTS)

    def _stop_watching(self, field: str) -> None:
        del self._watchers[field]
        for word in _spellings(field):
            self._field_by_word[word].remove(field)
            if not self._field_by_word[word]:
                del self._field_by_word[word]
                self._field_words.remove(word)

    def _select(self, path: str) -> None:
        if path not in self.paths:
            self.paths.add(path)
            self.newly_selected.append(path)
            self._unvisited.append(path)

    # ---- Following it up ----

    @property
    def is_settled(self) -> bool:
        return not (self._new_names or self._unvisited or self._new_words)

    def settle(self) -> Iterator[None]:
        """Selects whatever the changes noted so far can reach, with pauses."""
        while not self.is_settled:
            if self._new_names:
                for path in self._tree.subclassing(self._new_names.popleft()):
                    if source := self._tree.source(path):
                        self._note_new_shapes(source)
            elif self._unvisited:
                path = self._unvisited.popleft()
                self.watch_fields_of(path)
                self.watch_holders_of(path)
            else:
                yield from self._search_new_words()
            yield

    def _search_new_words(self) -> Iterator[None]:
        words = self._new_words
        self._new_words = set()
        for path in [*self._scanned]:
            source = self._tree.source(path)
            if source and (found := prefilter.words_in(source.vocabulary, words)):
                self._note_mention(source, found)
            yield

    def _note_mention(self, source: Source, words: set[str]) -> None:
        self._select(source.path)
        if not words.isdisjoint(self._field_words):
            self._mention_inputs.changed(source.path)
        if not words.isdisjoint(self._changed_aliases):
            self._note_new_shapes(source)
        elif not words.isdisjoint(self._changed_names):
            # It may hold a changed Value, as may whatever inherits its fields or uses its aliases.
            self._note_aliases(source.headers.aliases)
            self.select_descendants(source.headers.classes)

    def select_descendants(self, ancestors: Iterable[str]) -> None:
        for source in files_of_descendants(self._tree, ancestors):
            self._select(source.path)


def _spellings(field: str) -> tuple[str, str]:
    return field, wither(field).removesuffix(":")


def _in_cycles(sources: Iterable[Source]) -> set[str]:
    """The names that remain when classes without subclasses are taken away again and again."""
    parents: dict[str, set[str]] = {}
    for source in sources:
        for name in source.headers.classes:
            parents.setdefault(name, set()).update(source.headers.superclasses)
    children = Counter(parent for each in parents.values() for parent in each)
    leaves = [name for name in parents if not children[name]]
    for leaf in leaves:
        for parent in parents.pop(leaf, ()):
            children[parent] -= 1
            if not children[parent]:
                leaves.append(parent)
    return set(parents)
