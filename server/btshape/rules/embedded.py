"""Values that sit where the runtime never migrates them."""

from collections.abc import Iterator
from functools import partial

from btshape.edits.hooks import bump
from btshape.edits.operations import to_do
from btshape.edits.text import Fix
from btshape.rules.rule import Finding, Related, Rule, listed
from btshape.rules.subject import Subject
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


def _has_changed(value: Subject) -> bool:
    before = value.history.base_record(value.found, value.classes) if value.shape.is_value else None
    if before is None or not value.has_instances:
        return False
    difference = harm(value, value.since(before.shape))
    return bool(difference.dropped or difference.misfits)


def check_embedded(subject: Subject) -> Iterator[Finding]:
    held: dict[Subject, list[str]] = {}
    for field in subject.shape.fields.values() if subject.has_instances else ():
        for name in dict.fromkeys(own_names(field.meaning)) if field.meaning else ():
            enveloped = subject.shape.is_value and field.type and field.type[:2] == ("name", name)
            is_same = subject.scene.changed is not None and name not in subject.scene.changed
            found = None if enveloped or is_same else subject.classes.find(name, subject.found.path)
            if (
                found
                and found != subject.found
                and _has_changed(value := subject.scene.subject(found))
            ):
                held.setdefault(value, []).append(field.name)
    before = subject.history.base_record(subject.found, subject.classes) if held else None
    if before is None or before.version != subject.version:
        return
    for value, fields in held.items():
        names = [
            n for n in fields if n in before.shape.fields and not subject.accepts(EMBEDDED_VALUE, n)
        ]
        if names:
            message = (
                f"`{subject.name}` holds `{value.name}` in {listed(names)}, where the runtime will "
                "not migrate "
                f"it, so existing instances keep its old shape. Bump to {subject.version + 1} and "
                "convert it in the hook."
            )
            related = [Related(value.source, value.declaration.name_span, "This Value changed")]
            fixes = partial(_bump_holder, subject, value.name, names)
            yield subject.finding(
                EMBEDDED_VALUE, message, subject.place_of(names[0]), names, fixes, related
            )


def _bump_holder(subject: Subject, value: str, names: list[str]) -> list[Fix]:
    operations = [to_do(f"migrate the {value} in #{name}") for name in names]
    edits = bump(subject.found, operations, subject.needs_annotations)
    return [Fix(f"Bump to {subject.version + 1} with a hook to fill in", edits)]
