"""Changes that need no migration."""

from collections.abc import Iterator

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.wording import it, listed
from btshape.chains.faults import ReusedName
from btshape.evaluator.reconcile import unset_outcome
from btshape.rules.findings import finding_on
from btshape.rules.returned import returned_names
from btshape.rules.rule import Finding, Group, Rule, Severity
from btshape.shapes.difference import Retype, is_made_specific

RETYPED_COMPATIBLY = Rule(
    "retyped-compatibly",
    Severity.HINT,
    Group.CHANGES,
    """
    An annotation was added, widened, reordered or given type arguments. Stored values still fit,
    so no bump is needed, although Beamtalk's reload and release checks compare the text and warn.
    Most annotation changes in real applications are of this kind.

    Narrowing counts too where nothing can be seen to contradict it:

    - `Object` or `Class` is made specific. As with no annotation, only the default can object.
    - `Nil` is removed from an Actor's field that `initialize` sets before any branch or return can
      skip it, and that is never given a value that may be `nil`. That must hold now and in the
      committed code that made the instances, and the field must not have joined the class later.
    """,
)
FIELD_ADDED = Rule(
    "field-added",
    Severity.HINT,
    Group.CHANGES,
    """
    Fields were only added, and reconcile fills them from their defaults, so no bump is needed.
    `initialize` does not run for existing instances. A later hook must allow for data of earlier
    versions, which lacks these keys.

    A Value is reconciled only when its envelope is unpacked. Where one is seen to be
    [held or stored](values.md), an added field is a warning.
    """,
)


def check_compatible(analysis: ClassAnalysis) -> Iterator[Finding]:
    if analysis.has_instances:
        yield from _check_retyped(analysis)
        yield from _check_added(analysis)


def _check_retyped(analysis: ClassAnalysis) -> Iterator[Finding]:
    for change in analysis.changes.retyped:
        name = change.new.name
        if change.compatible:
            message = (
                f"`{analysis.name}` changes `{name}` {change}. {_why_it_fits(analysis, change)}"
            )
            yield finding_on(analysis, RETYPED_COMPATIBLY, message, analysis.place_of(name), [name])


def _why_it_fits(analysis: ClassAnalysis, change: Retype) -> str:
    if change.is_never_nil:
        return "`initialize` always sets it and nothing resets it, so no instance holds `nil`."
    if is_made_specific(change.old, change.new, analysis.lineage):
        return "The old type left open what is stored, and no default contradicts the new one."
    return "Stored values still fit."


def _check_added(analysis: ClassAnalysis) -> Iterator[Finding]:
    added = analysis.changes.added
    names = [field.name for field in added if not analysis.accepts(FIELD_ADDED.code, field.name)]
    if not names or not _is_all_well(analysis):
        return
    if all(field.late for field in added):
        fate = f"leave {it(names)} unset"
    else:
        fate = "get the default" if len(names) == 1 else "get the defaults"
    outcome = f"Existing instances {fate}; no bump is needed."
    if analysis.shape.is_value:
        outcome = (
            "Only unpacking an envelope fills that in: "
            f"a `{analysis.name}` that is held or serialised stays without."
        )
    message = f"`{analysis.name}` adds {listed(names)}. {outcome}"
    yield finding_on(analysis, FIELD_ADDED, message, analysis.place_of(names[0]), names)


def _is_all_well(analysis: ClassAnalysis) -> bool:
    """That no bump is needed is a claim about the whole change."""
    changes = analysis.changes
    shape = analysis.shape
    if changes.harmed_names or not shape.is_whole or returned_names(analysis):
        return False
    if any(unset_outcome(shape, field, analysis.lineage) for field in changes.added):
        return False
    return not any(isinstance(fault, ReusedName) for fault in analysis.faults)
