"""Makes a command's edits in memory, where they can be checked before anything is written."""

import os
from collections.abc import Iterable

from btshape.edits.text import Edit, apply
from btshape.history.failures import CannotCheck
from btshape.shapes.tree import is_fetched, relative_path
from btshape.syntax.source import Source
from btshape.workspace.tree import WorkingTree


def why_not_editable(source: Source) -> str | None:
    if is_fetched(source.path):
        return "belongs to a fetched dependency"
    if not os.path.exists(source.path):
        return "is outside the sparse checkout"
    return None


def edited_sources(edits: Iterable[Edit]) -> dict[Source, Source]:
    """In the order of their paths. Raises CannotCheck if one would get a syntax error."""
    by_source: dict[Source, list[Edit]] = {}
    for edit in sorted(edits, key=lambda each: each.source.path):
        by_source.setdefault(edit.source, []).append(edit)
    changed = {source: source.edited(apply(source.text, own)) for source, own in by_source.items()}
    for before, after in changed.items():
        if len(after.faults) > len(before.faults):
            raise CannotCheck(
                f"An edit would break {relative_path(before.path)}, so nothing was written. "
                "Make it by hand."
            )
    return changed


def edit_buffers(tree: WorkingTree, edits: Iterable[Edit]) -> None:
    for source in edited_sources(edits).values():
        tree.set_buffer(source.path, source)
