"""Renames a field everywhere, and migrates the data that is stored under the old name."""

import os
import re
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.project import ProjectAnalysis
from btshape.edits.text import Edit, replace
from btshape.features.cursor import field_use_at, word_at
from btshape.features.rename_hooks import migration
from btshape.inference.search import declarer, field_uses
from btshape.inference.uses import Use
from btshape.shapes import stdlib
from btshape.shapes.classes import Class
from btshape.shapes.naming import constructor_selector, wither
from btshape.shapes.tree import is_fetched
from btshape.syntax import prefilter
from btshape.syntax.source import Source

_FIELD_NAME = re.compile(r"[a-z_][A-Za-z0-9_]*")
_RESERVED = ("self", "super", "nil", "true", "false", "_")


class RenameRefused(Exception):
    pass


class Rename(NamedTuple):
    edits: list[Edit]
    left: list[Use]  # uses whose receiver is not known
    unsearched: int = 0


def renamable(project: ProjectAnalysis, source: Source, offset: int) -> tuple[Use, Class] | None:
    """The field at the offset and the topmost class that declares it. Raises RenameRefused."""
    word = word_at(source, offset)
    use = field_use_at(project.classes, source, word) if word else None
    if use is None or use.owner is None:
        return None
    top = declarer(project.classes, use.owner, use.name)
    if top is None or is_fetched(top.path):
        owner = project.classes.shape(use.owner).fields[use.name].owner
        raise RenameRefused(f"`{use.name}` belongs to `{owner}`, which is outside this project.")
    return use, top


def rename(project: ProjectAnalysis, source: Source, offset: int, new: str) -> Rename | None:
    target = renamable(project, source, offset)
    if target is None:
        return None
    renamed_use, top = target
    old = renamed_use.name
    if new == old:
        return Rename([], [])
    if not _FIELD_NAME.fullmatch(new) or new in _RESERVED:
        raise RenameRefused(
            f"`{new}` is no field name: use letters, digits and `_`, starting in lower case."
        )
    family, certain, doubtful, unsearched = field_uses(project.classes, project.index, top, old)
    analyses = [*map(project.of, family)]
    for analysis in analyses:
        _refuse_clash(analysis, old, new)
    edits = {
        (use.source, use.span): replace(use.source, use.span, use.respelled(new)) for use in certain
    }
    migrations = [
        edit
        for analysis in analyses
        if analysis.has_lasting_instances
        for edit in migration(analysis, old, new)
    ]
    return Rename([*edits.values(), *migrations], doubtful, unsearched)


def leftovers(result: Rename, most: int | None = None) -> str:
    """What the user has to look at by hand."""
    places = [
        f"{os.path.basename(use.source.path)}:{use.source.lines.line_of(use.span.start) + 1}"
        for use in result.left[:most]
    ]
    more = len(result.left) - len(places)
    parts = []
    if places:
        parts.append(f"Not renamed, as the receiver is not known: {', '.join(places)}")
    if more:
        parts.append(f"{more} more are in the log")
    if result.unsearched:
        parts.append(
            f"{result.unsearched} files hold the old name but never name the class, "
            "and were not searched"
        )
    return "btshape: " + ". ".join(parts) + "."


def _refuse_clash(analysis: ClassAnalysis, old: str, new: str) -> None:
    name = analysis.name
    shape = analysis.shape
    if new in shape.fields:
        raise RenameRefused(
            f"`{name}` already has a field `{new}`, declared in `{shape.fields[new].owner}`."
        )
    if not analysis.is_transient and any(
        new in record.shape.fields and old in record.shape.fields
        for record in analysis.same_version_records
    ):
        raise RenameRefused(
            f"Stored `{name}` data still has `{new}` too. Migrate that field first."
        )
    faults = analysis.source.outline_mentioning(old).faults
    broken = (
        prefilter.may_name(analysis.source.piece_at(fault.span.start).text, old) for fault in faults
    )
    if not analysis.version or not shape.legible or any(broken):
        raise RenameRefused(f"`{name}` has a syntax error that may hide a use. Correct it first.")
    if shape.is_value:
        _refuse_selector_clash(analysis, old, new)


def _refuse_selector_clash(analysis: ClassAnalysis, old: str, new: str) -> None:
    """A Value's fields also name its accessors and its constructor."""
    own = [new if slot.name == old else slot.name for slot in analysis.declaration.slots]
    generated = {(new, False), (wither(new), False), (constructor_selector(own), True)}
    for holder in analysis.classes.ancestry(analysis.found):
        declaration = holder.source.outline_mentioning(new, wither(new)).named(holder.name)
        if declaration is None:
            continue
        for method in declaration.methods:
            if (method.node.selector, method.node.class_side) in generated:
                raise RenameRefused(
                    f"`{holder.name}` has a method `{method.node.selector}`, "
                    "which would hide the generated one."
                )
    if new in stdlib.OBJECT_SELECTORS:
        raise RenameRefused(f"Every object already understands `{new}`.")
