"""Changes that need no migration."""

from collections.abc import Iterator

from btshape.analysis.classes import ClassAnalysis
from btshape.chains.reconcile_check import unset_outcome
from btshape.rules.findings import finding_on
from btshape.rules.rule import Finding, Rule, it, listed

RETYPED_COMPATIBLY = Rule(
    "retyped-compatibly",
    "hint",
    "Changes",
    """
    An annotation was added, widened, reordered or given type arguments. Stored values still fit,
    so no bump is needed, although Beamtalk's reload and release checks compare the text and warn.
    Most annotation changes in real applications are of this kind.
    """,
)
FIELD_ADDED = Rule(
    "field-added",
    "hint",
    "Changes",
    """
    Fields were only added, and reconcile fills them from their defaults, so no bump is needed.
    `initialize` does not run for existing instances. A later hook must allow for data of earlier
    versions, which lacks these keys.
    """,
)


def check_compatible(analysis: ClassAnalysis) -> Iterator[Finding]:
    if not analysis.has_instances:
        return
    changes = analysis.changes
    for change in changes.retyped:
        name = change.new.name
        if change.compatible and not analysis.accepts(RETYPED_COMPATIBLY.code, name):
            message = f"`{analysis.name}` changes `{name}` {change}. Stored values still fit."
            yield finding_on(analysis, RETYPED_COMPATIBLY, message, analysis.place_of(name), [name])
    unfilled = any(
        unset_outcome(analysis.shape, field, analysis.lineage) for field in changes.added
    )
    names = [
        field.name for field in changes.added if not analysis.accepts(FIELD_ADDED.code, field.name)
    ]
    if names and not (changes.dropped or changes.misfits or unfilled):
        late = all(field.late for field in changes.added)
        fate = f"leave {it(names)} unset" if late else "get the default" + "s" * (len(names) > 1)
        message = (
            f"`{analysis.name}` adds {listed(names)}. Existing instances {fate}; no bump is needed."
        )
        yield finding_on(analysis, FIELD_ADDED, message, analysis.place_of(names[0]), names)
