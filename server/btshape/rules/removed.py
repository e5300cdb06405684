"""Classes that are gone while their envelopes may still be stored."""

import os
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from btshape.analysis.left_behind import home_left_behind
from btshape.analysis.omissions import has_moved
from btshape.analysis.project import ProjectAnalysis
from btshape.analysis.renamed import renamed_to
from btshape.analysis.transience import why_transient
from btshape.analysis.wording import listed
from btshape.history.baseline import Baseline
from btshape.history.lock import Lock
from btshape.history.records import covers
from btshape.rules.rule import Finding, Group, Related, Rule, Severity
from btshape.shapes.classes import Class
from btshape.shapes.model import Shape
from btshape.shapes.tree import LOCK, MANIFEST, SETTINGS, reachable_packages
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source

CLASS_REMOVED = Rule(
    "class-removed",
    Severity.WARNING,
    Group.CHANGES,
    """
    A locked or versioned class is gone or renamed. An envelope names its class, so unpacking one
    that is still stored fails with `class_not_found`. Restore the class or, once no such data is
    left, say so in `btshape.toml`:

    ```toml
    removed = ["Parcel"]
    ```

    A Value that was [held or stored](values.md) is reported too, until its holders' hooks and its
    readers are seen to make something else of the old ones.

    Any other Actor is reported only if it was evidently renamed and also loses or retypes a field,
    since no hook runs across a rename. That is evident when one new Actor has taken its file and
    some of its fields and methods, or elsewhere has at least two and at least half of them.
    """,
)


class _Former(NamedTuple):
    """A class that was locked, versioned or released."""

    shape: Shape  # the newest
    in_base: Class | None = None

    @property
    def path(self) -> str | None:
        return self.in_base.path if self.in_base else None


def check_removed(
    project: ProjectAnalysis, baseline: Baseline, accepted: Collection[str]
) -> Iterator[Finding]:
    package = baseline.package
    base = baseline.base
    if base and not package.name and has_moved(project, base.package_at(package.root), base.top):
        return
    formers = _released(baseline) | _locked(baseline)
    for former in _in_changed_files(project, baseline):
        name = former.shape.name
        is_versioned = former.in_base is not None and former.in_base.declares_version
        if name not in accepted and (finding := _removed_value(project, baseline, former)):
            formers.pop(name, None)
            yield finding
        elif name in formers or (is_versioned and former.shape.has_instances):
            formers[name] = former
        elif name not in accepted and (finding := _renamed_actor(project, baseline, former)):
            yield finding
    for name, former in sorted(formers.items()):
        if name in accepted or _is_still_here(project, baseline, name):
            continue
        if _was_transient(project, baseline, former) or _may_be_hidden(project, baseline, former):
            continue
        if what := _fate(project, baseline, name, former):
            source, span = _place(project, baseline, name, former)
            message = f'{what} Restore it, or add `removed = ["{name}"]` to {SETTINGS}.'
            yield Finding(CLASS_REMOVED, CLASS_REMOVED.severity, source, span, message, name)


def _released(baseline: Baseline) -> dict[str, _Former]:
    shapes = baseline.release.items() if baseline.release else ()
    return {name: _Former(shape) for name, shape in shapes if shape.version != 1}


def _locked(baseline: Baseline) -> dict[str, _Former]:
    formers: dict[str, _Former] = {}
    for lock in baseline.locks:
        for name in {key.name for key in lock}:
            formers.pop(name, None)
            for entry in lock.named(name).values():
                if concrete := [shape for shape in entry.versions.values() if not shape.abstract]:
                    formers[name] = _Former(max(concrete, key=lambda shape: shape.version or 1))
    return formers


def _in_changed_files(project: ProjectAnalysis, baseline: Baseline) -> Iterator[_Former]:
    """The classes that have left their file."""
    base = baseline.base
    if base is None:
        return
    root = base.same_package(baseline.package).root
    for path in project.candidates.changed_files():
        if base.package_of(path).root != root:
            continue
        for then in base.classes.declared_in(path):
            if not project.classes.named_in(path, then.name):
                yield _Former(base.classes.shape(then), then)


def _is_nowhere(project: ProjectAnalysis, baseline: Baseline, former: _Former) -> bool:
    packages = reachable_packages(project.index, [baseline.package])
    is_elsewhere = any(project.classes.in_package(former.shape.name, each) for each in packages)
    return not is_elsewhere and not _may_be_hidden(project, baseline, former)


def _removed_value(project: ProjectAnalysis, baseline: Baseline, former: _Former) -> Finding | None:
    shape, then = former
    if then is None or not shape.is_value or not shape.has_instances:
        return None
    home = (
        home_left_behind(project, baseline, then)
        if _is_nowhere(project, baseline, former)
        else None
    )
    if home is None:
        return None
    message = (
        f"`{then.name}` is gone, and was {home.route}. The old ones still name that class, so "
        f'they understand no message. Restore it, rebuild them, or add `removed = ["{then.name}"]` '
        f"to {SETTINGS}."
    )
    related = tuple(Related(source, span, "It lives on here") for source, span in home.places)
    source, span = _place(project, baseline, then.name, former)
    severity = CLASS_REMOVED.severity
    return Finding(CLASS_REMOVED, severity, source, span, message, then.name, related=related)


def _renamed_actor(project: ProjectAnalysis, baseline: Baseline, former: _Former) -> Finding | None:
    shape, then = former
    if then is None or "Actor" not in shape.ancestors or not shape.has_instances:
        return None
    if not _is_nowhere(project, baseline, former) or _was_transient(project, baseline, former):
        return None
    found = renamed_to(project, baseline, then)
    if found is None or not project.of(found).has_lasting_instances:
        return None
    names = tuple(project.of(found).since(shape).harmed_names)
    if not names:
        return None
    message = (
        f"`{then.name}` has become `{found.name}`, which drops or retypes {listed(names)}. No hook "
        "runs across a rename, so the state of existing instances is not carried over. "
        f'Keep the name and bump, or add `removed = ["{then.name}"]` to {SETTINGS}.'
    )
    span = found.declaration.name_span
    severity = CLASS_REMOVED.severity
    return Finding(CLASS_REMOVED, severity, found.source, span, message, then.name, names)


def _is_still_here(project: ProjectAnalysis, baseline: Baseline, name: str) -> bool:
    """A namesake among the tests does not stand in for a class that was locked under src/."""
    if project.candidates.is_as_locked(name, baseline.package):
        return True
    if not project.classes.in_package(name, baseline.package):
        return False
    lock = baseline.lock or Lock()
    # A transient fixture has no entry of its own, so it may have been given this one.
    taken = {
        key
        for key, found in baseline.assignment(lock, name).items()
        if project.classes.is_shipped(found.path) or not project.of(found).is_transient
    }
    orphans = lock.named(name).keys() - taken
    return not any(key.path.startswith("src/") for key in orphans)


def _was_transient(project: ProjectAnalysis, baseline: Baseline, former: _Former) -> bool:
    """Once the base lacks the class too, only its name in the settings can still mark it."""
    is_listed = project.transient_setting(baseline.package)
    if former.in_base:
        return why_transient(former.in_base, is_listed) is not None
    return is_listed("", former.shape.name)


def _may_be_hidden(project: ProjectAnalysis, baseline: Baseline, former: _Former) -> bool:
    """Whether a file that cannot be read, or whose header is half-typed, may still hold it."""
    index = project.index
    paths = [former.path] if former.path else project.candidates.changed_files()
    for path in paths:
        source = index.source(path) if index.package_of(path) == baseline.package else None
        if source and (source.unreadable or (source.outline.faults and not source.outline.classes)):
            return True
    return False


def _fate(project: ProjectAnalysis, baseline: Baseline, name: str, former: _Former) -> str | None:
    """None if it has moved into a dependency, whose own checks take its old shape into account."""
    for package in reachable_packages(project.index, [baseline.package])[1:]:
        for moved in map(project.of, project.classes.in_package(name, package)):
            if any(covers(record.shape, former.shape) for record in moved.records):
                return None
            names = moved.since(former.shape).harmed_names
            if not names and moved.version == former.shape.version:
                return None
            change = f"differs in {listed(names)}" if names else "has another version"
            return (
                f"`{name}` has moved to `{package.name}`, where it {change} and nothing records "
                "its old shape, so its stored envelopes are not checked."
            )
    return f"`{name}` is gone, so its stored envelopes can no longer be unpacked."


def _place(
    project: ProjectAnalysis, baseline: Baseline, name: str, former: _Former
) -> tuple[Source, Span]:
    index = project.index
    root = baseline.package.root
    if former.path and (source := index.source(former.path)):
        classes = source.outline.classes
        return source, classes[0].name_span if classes else Span(0, 0)
    if lock := index.source(os.path.join(root, LOCK)):
        entry = re.search(rf"^[ \t]*(class {name})\b", lock.text, re.MULTILINE)
        return lock, Span(*entry.span(1)) if entry else Span(0, 0)
    manifest = os.path.join(root, MANIFEST)
    return index.source(manifest) or Source(former.path or manifest, ""), Span(0, 0)
