"""What changes up to a release, which names its hooks and has neither their code nor defaults."""

import os
from collections.abc import Iterable, Iterator

from btshape.analysis.field_changes import FieldChanges, without_hooks
from btshape.analysis.judgements import Judgement, judged
from btshape.analysis.rollback import rollback
from btshape.analysis.wording import listed, sentence
from btshape.features.class_diff import ClassDiff, HookDiff, HookState, new_class, removed_class
from btshape.history.release import Release
from btshape.shapes import stdlib
from btshape.shapes.difference import Difference, compare
from btshape.shapes.model import Shape
from btshape.shapes.tree import LOCK, Package
from btshape.shapes.types import own_names
from btshape.workspace.workspace import Workspace

_NO_CODE = "a release does not have the code of its hooks"
_NO_DEFAULTS = "A release does not have the defaults of {}."


def as_released(workspace: Workspace, packages: list[Package], names: Iterable[str]) -> Release:
    """What a release of the workspace would hold: the classes under src/, and those named."""
    classes = workspace.classes
    paths = [
        it for each in packages for it in workspace.tree.paths_of(each) if classes.is_shipped(it)
    ]
    own = [found for path in paths for found in classes.declared_in(path)]
    others = (
        classes.find(name, os.path.join(each.root, LOCK)) for each in packages for name in names
    )
    release = Release()
    for found in (*filter(None, others), *own):
        release[found.name] = classes.shape(found)
        release.hook_steps[found.name] = found.hook_steps
    return release


def diff_of_releases(old: Release, new: Release) -> Iterator[ClassDiff]:
    for name, shape in old.items():
        if name not in new and shape.fields and shape.has_instances:
            yield removed_class(shape, None, [])
    for name, shape in new.items():
        if name not in old:
            if shape.fields:
                yield new_class(shape, None)
        elif old[name].has_instances:
            if diff := _class_diff(old[name], shape, old.hook_steps[name], new.hook_steps[name]):
                yield diff


def _class_diff(old: Shape, new: Shape, had: list[int], has: list[int]) -> ClassDiff | None:
    old, new = _as_written(old), _as_written(new)
    changes = without_hooks(old, new, compare(old, new, stdlib.lineage))
    hooks = [HookDiff(step, HookState.NEW) for step in has if step not in had]
    hooks += [HookDiff(step, HookState.REMOVED) for step in had if step not in has]
    if old.version == new.version and not hooks and not any(changes.difference):
        return None
    if any(step in has for step in range(old.version or 1, new.version or 1)):
        changes = changes._replace(doubt=_NO_CODE)
    answers = _upgrade(changes, hooks), _rollback(changes)
    return ClassDiff(new.name, None, old.version, new.version, changes, *answers, tuple(hooks))


def _as_written(shape: Shape) -> Shape:
    """A release has annotations as they are written, and nothing that says what an alias means."""
    fields = {name: field._replace(meaning=field.type) for name, field in shape.fields.items()}
    return shape._replace(fields=fields)


def _split(difference: Difference) -> tuple[Difference, list[str]]:
    """Without the retypes that involve the project's own names, whose fields are given apart."""
    unsure = [
        each
        for each in difference.retyped
        if any(name for it in (each.old.type, each.new.type) if it for name in own_names(it))
    ]
    sure = [each for each in difference.retyped if each not in unsure]
    return difference._replace(retyped=sure), [each.new.name for each in unsure]


def _unknown_types(names: list[str]) -> list[str]:
    return [f"A release does not say what the types of {listed(names)} mean."] if names else []


def _upgrade(changes: FieldChanges, hooks: list[HookDiff]) -> Judgement:
    difference, unsure = _split(changes.difference)
    faults = []
    doubts = _unknown_types(unsure)
    if (changes.new.version or 1) < (changes.old.version or 1):
        faults.append("Its version falls, and no hook runs downwards.")
    if any(hook.state is HookState.REMOVED for hook in hooks):
        doubts.append("Older data no longer passes a hook that was removed.")
    if changes.doubt:
        doubts.append(sentence(changes.doubt))
    elif difference.harmed_names:
        faults.append(f"No hook handles {listed(difference.harmed_names)}.")
    elif difference.added:
        doubts.append(_NO_DEFAULTS.format(listed(field.name for field in difference.added)))
    return judged(faults, doubts)


def _rollback(changes: FieldChanges) -> Judgement:
    difference, unsure = _split(changes.difference)
    doubts = _unknown_types(unsure)
    return rollback(changes._replace(difference=difference), stdlib.lineage, doubts=doubts)
