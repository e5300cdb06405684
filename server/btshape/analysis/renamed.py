"""Recognises an Actor of the base under a new name."""

from btshape.analysis.project import ProjectAnalysis
from btshape.history.baseline import Baseline
from btshape.shapes.classes import Class

_IN_MANY_ACTORS = {"initialize", "terminate:", "printString"}


def renamed_to(project: ProjectAnalysis, baseline: Baseline, then: Class) -> Class | None:
    """The one new Actor of the package that is evidently this class of the base."""
    base = baseline.base
    alike = [
        found
        for path in project.candidates.changed_files()
        if project.index.package_of(path) == baseline.package
        for found in project.classes.declared_in(path)
        if base and base.counterpart(found, project.classes) is None
        if "Actor" in project.classes.shape(found).ancestors and _are_alike(then, found)
    ]
    return alike[0] if len(alike) == 1 else None


def _are_alike(then: Class, now: Class) -> bool:
    before = _member_names(then)
    after = _member_names(now)
    shared = len(before & after)
    if then.path == now.path:
        return shared > 0
    return shared > 1 and 2 * shared >= max(len(before), len(after))


def _member_names(found: Class) -> set[str]:
    """A field and its getter count as one."""
    selectors = {method.node.selector for method in found.with_all_methods.methods}
    return {*found.own_field_names, *selectors} - _IN_MANY_ACTORS
