"""Narrowed annotations that no existing instance can contradict."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

from btshape.analysis.nil_writes import is_always_set, may_be_reset_in
from btshape.chains.starts import ChainRecords
from btshape.history.git import GitError
from btshape.history.git_history import GitHistory
from btshape.history.log import LoggedCommit
from btshape.history.snapshot import Snapshot
from btshape.shapes import types
from btshape.shapes.classes import Class, Classes
from btshape.shapes.difference import Difference, Retype, fits, is_made_specific
from btshape.shapes.model import Field, Shape
from btshape.shapes.tree import Index, Tree, reachable_packages
from btshape.syntax.nodes import symbol_name, walk
from btshape.tracking.answers import tracked
from btshape.tracking.graph import Graph

if TYPE_CHECKING:
    from btshape.analysis.classes import ClassAnalysis

_MOST_COMMITS = 100


def with_known_narrowing(analysis: ClassAnalysis, earlier: Shape, found: Difference) -> Difference:
    """Makes those retypes compatible that exclude only a `nil` that is never stored."""

    def judged(change: Retype) -> Retype:
        if change.compatible or not _excludes_unused_nil(analysis, earlier, change.old):
            return change
        return change._replace(compatible=True, is_never_nil=True)

    return found._replace(retyped=[*map(judged, found.retyped)])


def with_narrowed_starts(analysis: ClassAnalysis, records: ChainRecords) -> ChainRecords:
    """Keeps a chain from supposing stored values that such a narrowing is excused from."""

    def narrowed(shape: Shape) -> Shape:
        fields = {name: _as_stored(analysis, shape, each) for name, each in shape.fields.items()}
        return shape._replace(fields=fields)

    return records._replace(
        main={version: narrowed(shape) for version, shape in records.main.items()},
        further=[start._replace(stored=narrowed(start.stored)) for start in records.further],
    )


def _as_stored(analysis: ClassAnalysis, earlier: Shape, old: Field) -> Field:
    new = analysis.shape.fields.get(old.name)
    if new is None or new.meaning == old.meaning:
        return old
    if not fits(old, new, analysis.lineage) and _excludes_unused_nil(analysis, earlier, old):
        old = _without_nil(old)
    return old._replace(meaning=None) if is_made_specific(old, new, analysis.lineage) else old


def _without_nil(field: Field) -> Field:
    meaning = field.meaning and types.without_nil(field.meaning)
    return field._replace(meaning=meaning, default=None)


def _excludes_unused_nil(analysis: ClassAnalysis, earlier: Shape, old: Field) -> bool:
    if old.meaning is None or types.NIL not in types.members(old.meaning):
        return False
    rest_fits = fits(_without_nil(old), analysis.shape.fields[old.name], analysis.lineage)
    return rest_fits and _is_never_nil(analysis, old.name, earlier.version or 1)


@tracked
def _is_never_nil(analysis: ClassAnalysis, name: str, version: int) -> bool:
    """In data of that version, which may have been made at any version before it."""
    git = analysis.baseline.git
    if git is None or not _is_kept_set(analysis.classes, analysis.found, name, version):
        return False
    shapes = [record.shape for record in analysis.records if record.version <= version]
    for each in sorted({shape.version or 1 for shape in shapes}):
        leaner = git.earlier_shapes(analysis.found, analysis.classes, each)
        # `initialize` did not run for the instances that were there when a field joined.
        if any(name not in shape.fields for shape in leaner):
            return False
    for shape in shapes:
        stored = shape.fields.get(name)
        if stored is None or stored.may_be_absent:
            return False
        may_be_nil = types.admits(stored.meaning, types.NIL, analysis.lineage)
        if may_be_nil and not _was_kept_set(analysis, git, stored, shape.version or 1):
            return False
    return bool(shapes) and not _may_be_reset_from_outside(analysis, git, name)


def _is_kept_set(classes: Classes, found: Class, name: str, version: int) -> bool:
    """A hook that leads up to the version is one more writer."""
    hooks = (found.hook(step) for step in found.hook_steps if step < version)
    nodes = (node for hook in hooks if hook for node in walk(*hook.body or ()))
    return is_always_set(classes, found, name) and name not in map(symbol_name, nodes)


@tracked
def _was_kept_set(analysis: ClassAnalysis, git: GitHistory, stored: Field, version: int) -> bool:
    """By the last committed code that declared the field so. False if there is none."""

    def declares_it(snapshot: Snapshot, then: Class) -> bool:
        field = snapshot.classes.shape(then).fields.get(stored.name)
        return then.version == version and field is not None and field.meaning == stored.meaning

    newest = git.base.counterpart(analysis.found, analysis.classes)
    if newest is None:
        return False
    if declares_it(git.base, newest):
        return _is_kept_set(git.base.classes, newest, stored.name, version)
    try:
        commits = _commits_before_changes(git, git.base.classes.ancestry(newest))
    except GitError:
        return False
    for commit in islice(commits, _MOST_COMMITS):
        snapshot = Snapshot(analysis.project.snapshots, LoggedCommit(git.log, commit), Graph())
        then = snapshot.classes.named_in(newest.path, newest.name)
        if then and declares_it(snapshot, then):
            return _is_kept_set(snapshot.classes, then, stored.name, version)
    return False


def _commits_before_changes(git: GitHistory, line: list[Class]) -> list[str]:
    """To the files of those classes, newest first. Raises GitError."""
    log = git.log
    changes = (change for each in line for change in log.changes_to(each.path) if change.old)
    merged = (each.commit for each in changes if log.descends_from(git.base.commit, each.commit.id))
    newest_first = sorted(merged, key=lambda commit: log.ages[commit.id])
    return [*dict.fromkeys(commit.parents[0] for commit in newest_first)]


def _may_be_reset_from_outside(analysis: ClassAnalysis, git: GitHistory, name: str) -> bool:
    """By reflection, an extension or a trait, now or in the base."""
    project = analysis.project
    index = project.index
    packages = reachable_packages(index, [analysis.baseline.package])
    words = ("fieldAt:", "clearField:", f"self.{name}")
    places: list[tuple[Tree, str]] = [
        (index, path) for word in words for path in _containing(index, word)
    ]
    places += [(git.base, path) for path in project.candidates.changed_files()]
    line = (analysis.name, *analysis.shape.ancestors)
    return any(
        index.package_of(path) in packages and may_be_reset_in(tree, path, line, name)
        for tree, path in places
    )


@tracked
def _containing(index: Index, word: str) -> list[str]:
    """Spares searching every file on each keystroke."""
    return [*index.containing(word)]
