"""Makes a command's edits in memory, where they can be checked before anything is written."""

import os
from collections.abc import Iterable

from btshape.edits.text import Edit, apply
from btshape.history.failures import CannotCheck
from btshape.shapes.tree import is_fetched
from btshape.syntax.source import Source
from btshape.workspace.tree import WorkingTree


def why_not_editable(source: Source) -> str | None:
    if is_fetched(source.path):
        return "belongs to a fetched dependency"
    if not os.path.exists(source.path):
        return "is outside the sparse checkout"
    return None


def edit_buffers(tree: WorkingTree, edits: Iterable[Edit]) -> None:
    by_source: dict[Source, list[Edit]] = {}
    for edit in edits:
        by_source.setdefault(edit.source, []).append(edit)
    for source, own in by_source.items():
        edited = source.edited(apply(source.text, own))
        if len(edited.faults) > len(source.faults):
            raise CannotCheck(
                f"An edit would break {source.path}, so nothing was written. Make it by hand."
            )
        tree.set_buffer(source.path, edited)
