"""Classes that are gone while their envelopes may still be stored."""

import os
from collections.abc import Collection, Iterator

from btshape.analysis.classes import ProjectAnalysis
from btshape.history.records import History
from btshape.rules.rule import Finding, Rule
from btshape.shapes.classes import classes_in
from btshape.shapes.tree import LOCK, MANIFEST, is_under
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source

CLASS_REMOVED = Rule(
    "class-removed",
    "warning",
    "Changes",
    """
    A locked or versioned class is gone or renamed. An envelope names its class, so unpacking one
    that is still stored fails with `class_not_found`. Restore the class or, once no such data is
    left, say so in `beamtalk.toml`:

    ```toml
    [btshape]
    removed = ["Parcel"]
    ```
    """,
)


def _known_before(project: ProjectAnalysis, history: History) -> dict[str, str | None]:
    """The names of the locked and versioned classes, with their paths at the base."""
    known: dict[str, str | None] = {}
    for lock in (history.base_lock, history.lock or {}):
        for (name, _), entry in lock.items():
            known.pop(name, None)
            if any(not shape.abstract for shape in entry.versions.values()):
                known[name] = None
    base = history.base
    if base is None:
        return known
    root = base.same_package(history.package).root
    for path in base.files:
        now = project.index.source(path) if path.endswith(".bt") and is_under(path, root) else None
        is_changed = base.differs(now) if now else path.endswith(".bt")
        if is_changed and base.package_of(path).root == root:
            for found in classes_in(source) if (source := base.source(path)) else ():
                shape = base.classes.shape(found)
                versioned = found.declaration.clauses and shape.stores_state and not shape.abstract
                if versioned or found.name in known:
                    known[found.name] = path
    return known


def check_removed(
    project: ProjectAnalysis, history: History, accepted: Collection[str]
) -> Iterator[Finding]:
    known = _known_before(project, history)
    root = history.package.root
    for name, shape in (history.release or {}).items():
        if shape.version != 1:
            known.setdefault(name, None)
    gone = [
        name for name in known if name not in accepted and not project.index.declares_anywhere(name)
    ]
    for name in gone:
        old = project.index.source(known[name] or "")
        # A file that cannot be read or whose header is half-typed may still hold the class.
        suspects = (
            [old] if old else [] if known[name] else project.index.sources_of(history.package)
        )
        if any(
            each.unreadable or (each.outline.faults and not each.outline.classes)
            for each in suspects
        ):
            continue
        source, span = _place(
            project, history, name, old, known[name] or os.path.join(root, MANIFEST)
        )
        message = (
            f"`{name}` is gone, so its stored envelopes can no longer be unpacked. Restore it, or "
            "add "
            f'`removed = ["{name}"]` to `[btshape]` in beamtalk.toml.'
        )
        yield Finding(CLASS_REMOVED, CLASS_REMOVED.severity, source, span, message, name)


def _place(
    project: ProjectAnalysis, history: History, name: str, old: Source | None, path: str
) -> tuple[Source, Span]:
    if old:
        return old, old.outline.classes[0].name_span if old.outline.classes else Span(0, 0)
    for file in (LOCK, MANIFEST):
        if source := project.index.source(os.path.join(history.package.root, file)):
            end = source.text.find(f"\nend {name}")
            start = source.text.rfind(f"class {name}", 0, end) if end > 0 else -1
            return source, Span(start, start + len(f"class {name}")) if start >= 0 else Span(0, 0)
    return Source(path, ""), Span(0, 0)
