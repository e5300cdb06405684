"""Values that sit where the runtime never migrates them."""

from collections.abc import Iterator
from functools import partial

from btshape.analysis.classes import ClassAnalysis
from btshape.edits.hooks import bump
from btshape.edits.operations import to_do
from btshape.edits.text import Fix
from btshape.rules.findings import finding_on
from btshape.rules.rule import Finding, Related, Rule, listed
from btshape.rules.unbumped import harm
from btshape.shapes.types import own_names

EMBEDDED_VALUE = Rule(
    "embedded-value-not-migrated",
    "warning",
    "Changes",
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
    before = value.history.base_record(value.found, value.classes) if value.shape.is_value else None
    if before is None or not value.has_instances:
        return False
    difference = harm(value, value.since(before.shape))
    return bool(difference.dropped or difference.misfits)


def check_embedded(analysis: ClassAnalysis) -> Iterator[Finding]:
    held: dict[ClassAnalysis, list[str]] = {}
    for field in analysis.shape.fields.values() if analysis.has_instances else ():
        for name in dict.fromkeys(own_names(field.meaning)) if field.meaning else ():
            enveloped = analysis.shape.is_value and field.type and field.type[:2] == ("name", name)
            is_same = analysis.project.changed is not None and name not in analysis.project.changed
            found = (
                None if enveloped or is_same else analysis.classes.find(name, analysis.found.path)
            )
            if (
                found
                and found != analysis.found
                and _has_changed(value := analysis.project.of(found))
            ):
                held.setdefault(value, []).append(field.name)
    before = analysis.history.base_record(analysis.found, analysis.classes) if held else None
    if before is None or before.version != analysis.version:
        return
    for value, fields in held.items():
        names = [
            n
            for n in fields
            if n in before.shape.fields and not analysis.accepts(EMBEDDED_VALUE.code, n)
        ]
        if names:
            message = (
                f"`{analysis.name}` holds `{value.name}` in {listed(names)}, where the runtime "
                "will not migrate it, so existing instances keep its old shape. "
                f"Bump to {analysis.version + 1} and convert it in the hook."
            )
            related = [Related(value.source, value.declaration.name_span, "This Value changed")]
            fixes = partial(_bump_holder, analysis, value.name, names)
            yield finding_on(
                analysis,
                EMBEDDED_VALUE,
                message,
                analysis.place_of(names[0]),
                names,
                fixes,
                related,
            )


def _bump_holder(analysis: ClassAnalysis, value: str, names: list[str]) -> list[Fix]:
    operations = [to_do(f"migrate the {value} in #{name}") for name in names]
    edits = bump(analysis.found, operations, analysis.needs_annotations)
    return [Fix(f"Bump to {analysis.version + 1} with a hook to fill in", edits)]
