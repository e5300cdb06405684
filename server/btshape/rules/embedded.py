"""Values that sit where the runtime never migrates them."""

from collections.abc import Iterator
from functools import partial

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.wording import listed
from btshape.edits.hooks import bump
from btshape.edits.operations import to_do
from btshape.edits.text import Fix
from btshape.rules.findings import finding_on
from btshape.rules.rule import Finding, Group, Related, Rule, Severity
from btshape.rules.unbumped import harm
from btshape.shapes.model import Field
from btshape.shapes.types import own_names
from btshape.storage.envelopes import gets_envelope

EMBEDDED_VALUE = Rule(
    "embedded-value-not-migrated",
    Severity.WARNING,
    Group.CHANGES,
    """
    A Value changed incompatibly against the base, and this class, which has not bumped, holds it
    where the runtime will not migrate it. A reload never touches the Values in an actor's state.
    In an envelope, only a field declared as exactly that class gets a nested envelope; under a
    collection, a union or an alias the Value travels with no version.

    Bump the holder and rebuild those Values in its hook, for example with `migrateShape:from:`.
    The fix writes a hook that raises until you have.
    """,
)


def _has_changed(value: ClassAnalysis) -> bool:
    if not value.shape.is_value or not value.has_instances:
        return False
    before = value.baseline.base_record(value.found)
    return before is not None and bool(harm(value, value.since(before.shape)).harmed_names)


def _changed_values(analysis: ClassAnalysis, field: Field) -> Iterator[ClassAnalysis]:
    """Those that the field holds where the runtime does not migrate them."""
    if field.meaning is None:
        return
    project = analysis.project
    for name in dict.fromkeys(own_names(field.meaning)):
        if not project.candidates.may_have_changed(name):
            continue
        found = analysis.classes.find(name, analysis.found.path)
        if found is None or found is analysis.found or not _has_changed(project.of(found)):
            continue
        is_held_directly = field.type is not None and field.type.name == name
        travels_in_an_envelope = analysis.shape.is_value and is_held_directly
        if not (travels_in_an_envelope and gets_envelope(analysis.classes, analysis.found, field)):
            yield project.of(found)


def check_embedded(analysis: ClassAnalysis) -> Iterator[Finding]:
    if not analysis.has_instances:
        return
    held: dict[ClassAnalysis, list[str]] = {}
    for field in analysis.shape.fields.values():
        for value in _changed_values(analysis, field):
            held.setdefault(value, []).append(field.name)
    before = analysis.baseline.base_record(analysis.found) if held else None
    if before is None or before.version != analysis.version:
        return
    for value, fields in held.items():
        stored = (name for name in fields if name in before.shape.fields)
        names = [name for name in stored if not analysis.accepts(EMBEDDED_VALUE.code, name)]
        if names:
            yield _finding(analysis, value, names)


def _finding(analysis: ClassAnalysis, value: ClassAnalysis, names: list[str]) -> Finding:
    message = (
        f"`{analysis.name}` holds `{value.name}` in {listed(names)}, where the runtime will not "
        "migrate it, so existing instances keep its old shape. "
        f"Bump to {analysis.version + 1} and convert it in the hook."
    )
    related = [Related(value.source, value.declaration.name_span, "This Value changed")]
    fixes = partial(_bump_holder, analysis, value.name, names)
    place = analysis.place_of(names[0])
    return finding_on(analysis, EMBEDDED_VALUE, message, place, names, fixes, related)


def _bump_holder(analysis: ClassAnalysis, value: str, names: list[str]) -> list[Fix]:
    operations = [to_do(f"migrate the {value} in #{name}") for name in names]
    edits = bump(analysis.found, operations, analysis.needs_annotations)
    return [Fix(f"Bump to {analysis.version + 1} with a hook to fill in", edits)]
