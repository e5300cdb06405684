"""The classes with state that the base has and the project no longer does."""

import os
from collections.abc import Iterator

from btshape.analysis.transience import why_transient
from btshape.features.class_diff import ClassDiff, removed_class
from btshape.history.snapshot import Snapshot
from btshape.rules.removed import check_removed
from btshape.shapes.model import Shape
from btshape.shapes.tree import LOCK, Package
from btshape.workspace.workspace import Workspace


def removed_classes(workspace: Workspace, package: Package) -> Iterator[ClassDiff]:
    baseline = workspace.baseline(package)
    warnings = [
        *check_removed(workspace.project, baseline, workspace.setup(package).settings.removed)
    ]
    for shape, path in _gone(workspace, package):
        messages = [each.message for each in warnings if each.class_name == shape.name]
        if messages or shape.fields or (shape.version or 1) > 1:
            yield removed_class(shape, path, messages)


def _gone(workspace: Workspace, package: Package) -> Iterator[tuple[Shape, str | None]]:
    baseline = workspace.baseline(package)
    classes = workspace.classes
    released = baseline.release.items() if baseline.release else ()
    for name, shape in released:
        if classes.find(name, os.path.join(package.root, LOCK)) is None:
            yield shape, None
    base = baseline.base
    if base is None:
        return
    packages = workspace.tree.packages_under(base.top)
    is_listed = workspace.project.transient_setting(package)
    for path in _changed_files(workspace, base, package):
        if workspace.is_excluded(path):
            continue
        source = workspace.tree.source(path)
        if source and (source.unreadable or (source.outline.faults and not source.outline.classes)):
            continue  # it may still be there
        for then in base.classes.declared_in(path):
            shape = base.classes.shape(then)
            namesakes = (it for each in packages for it in classes.in_package(then.name, each))
            is_here = any(base.counterpart(each, classes) is then for each in namesakes)
            if not is_here and shape.has_instances and not why_transient(then, is_listed):
                yield shape, path


def _changed_files(workspace: Workspace, base: Snapshot, package: Package) -> Iterator[str]:
    """With all the files of a package that used to lie inside this one."""
    root = base.same_package(package).root
    yield from (
        it for it in workspace.selection.changed_files() if base.package_of(it).root == root
    )
    for manifest in base.manifests():
        then = base.package_at(os.path.dirname(manifest))
        if then.root != root and workspace.tree.package_of(manifest) == package:
            yield from base.paths_of(then)
