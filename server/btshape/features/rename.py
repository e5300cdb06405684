"""Renames a field everywhere, and migrates the data that is stored under the old name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.project import ProjectAnalysis
from btshape.edits.text import Edit, replace
from btshape.features.cursor import field_use_at, word_at
from btshape.features.rename_hooks import migration
from btshape.inference.documents import keys_in, uses_in_examples
from btshape.inference.receivers import declarer
from btshape.inference.search import field_uses
from btshape.inference.uses import Use
from btshape.shapes import stdlib
from btshape.shapes.classes import Class
from btshape.shapes.naming import constructor_selector, wither
from btshape.shapes.tree import is_fetched
from btshape.syntax import prefilter
from btshape.syntax.source import Source
from btshape.workspace.workspace import Workspace

_FIELD_NAME = re.compile(r"[a-z_][A-Za-z0-9_]*")
_CONFLICT_MARKER = re.compile(r"<<<<<<< (?<![^\n]<{7} )")  # `^` would make the search slow
_RESERVED = ("self", "super", "nil", "true", "false", "_")


class RenameRefused(Exception):
    pass


class Rename(NamedTuple):
    edits: list[Edit]
    left: list[Use]  # they may mean something else, or are outside source files


def renamable(project: ProjectAnalysis, source: Source, offset: int) -> tuple[Use, Class] | None:
    """The field at the offset and the topmost class that declares it. Raises RenameRefused."""
    word = word_at(source, offset)
    use = field_use_at(project.classes, source, word) if word else None
    if use is None or use.owner is None:
        return None
    return use, _declarer_in_project(project, use.owner, use.name)


def _declarer_in_project(project: ProjectAnalysis, owner: Class, name: str) -> Class:
    top = declarer(project.classes, owner, name)
    if top is None or is_fetched(top.path):
        outsider = project.classes.shape(owner).fields[name].owner
        raise RenameRefused(f"`{name}` belongs to `{outsider}`, which is outside this project.")
    return top


def rename_field(workspace: Workspace, owner: Class, old: str, new: str) -> Rename:
    """Documents are only searched: an editor may have unsaved text in them that it never sends."""
    top = _declarer_in_project(workspace.project, owner, old)
    result = _in_source(workspace.project, top, old, new)
    if not result.edits:
        return result
    left = {(use.source.path, use.span): use for use in result.left}
    left |= {(use.source.path, use.span): use for use in _in_documents(workspace, top, old)}
    return result._replace(left=[left[place] for place in sorted(left)])


def _in_documents(workspace: Workspace, top: Class, name: str) -> Iterator[Use]:
    classes, tree = workspace.classes, workspace.tree
    package = tree.package_of(top.path)
    settings = workspace.setup(package).settings
    for document in filter(None, map(tree.source, workspace.documents_of(package))):
        if workspace.is_excluded(document.path):
            continue
        if settings.is_surface(document.path, package.root):
            yield from keys_in(document, {name})
        if document.path.endswith(".md"):
            for use in uses_in_examples(classes, document, {name}):
                if use.owner and top in classes.ancestry(use.owner):
                    yield use


def _in_source(project: ProjectAnalysis, top: Class, old: str, new: str) -> Rename:
    if new == old:
        return Rename([], [])
    if not _FIELD_NAME.fullmatch(new) or new in _RESERVED:
        raise RenameRefused(
            f"`{new}` is no field name: use letters, digits and `_`, starting in lower case."
        )
    family, certain, doubtful = field_uses(project.classes, project.index, top, old)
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
    return Rename([*edits.values(), *migrations], doubtful)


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
    if _CONFLICT_MARKER.search(analysis.source.text):
        raise RenameRefused(f"The file of `{name}` has a merge conflict. Resolve it first.")
    is_named = prefilter.may_name(analysis.source.text, old)
    faults = analysis.source.outline_mentioning(old).faults if is_named else []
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
