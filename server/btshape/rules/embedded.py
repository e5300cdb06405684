"""Values that sit in a holder's state, where the runtime never migrates them."""

from collections.abc import Iterator
from functools import partial

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.held import EMBEDDED_CODE, HeldCheck, held_checks, held_out_of_reach
from btshape.analysis.value_changes import recent_records, value_change
from btshape.analysis.wording import inside, listed
from btshape.chains.faults import BadResult
from btshape.chains.pasts import Harm, Trouble, route
from btshape.edits.text import Fix
from btshape.inference.kinds import classes_in
from btshape.rules.findings import finding_on
from btshape.rules.holder_fixes import holder_fixes
from btshape.rules.rule import Finding, Group, Related, Rule, Severity
from btshape.rules.value_wording import effect_on_old_ones, mishandled, what_changed
from btshape.shapes.naming import hook_selector

EMBEDDED_VALUE = Rule(
    EMBEDDED_CODE,
    Severity.WARNING,
    Group.CHANGES,
    """
    A Value that this class holds has dropped, retyped or gained a field, and the ones in existing
    instances keep their old shape. A reload never touches the Values in an actor's state. In an
    envelope, only a field declared as exactly that class gets a nested envelope. An old Value
    raises "key not found" on reading a new field, default or not.

    The warning is on the outermost holder, at any depth, and stands until its hooks are seen to
    rebuild every such Value with its data. A bump alone does nothing. The fix writes the hook:

    ```beamtalk
    class migrateFromV1: old -> Dictionary =>
      old at: #parcels put: ((old at: #parcels) collect: [:each | Parcel upgrade: each])
    ```

    It also writes that [upgrader](values.md#upgraders). Reload the Value's class before its holder.
    """,
)


def check_embedded(holder: ClassAnalysis) -> Iterator[Finding]:
    standing = [(check, harm) for check in held_checks(holder) for harm in _standing(holder, check)]
    if not standing:
        return
    # The newest data comes first: a fix for that also serves what is older.
    check, first = max(standing, key=lambda pair: pair[0].stored.version or 1)
    names = [*dict.fromkeys(harm.root for _, harm in standing)]
    harms = [harm for each, harm in standing if each is check]
    message = _message(holder, check, harms, first)
    related = [
        *dict.fromkeys(each for _, harm in standing for each in _way_to(holder, check, harm))
    ]
    fixes = partial(_fixes, holder, check, harms)
    yield finding_on(
        holder, EMBEDDED_VALUE, message, holder.place_of(names[0]), names, fixes, related
    )


def check_held_by_libraries(value: ClassAnalysis) -> Iterator[Finding]:
    """No hook there can rebuild it, so the warning is on the Value."""
    homes = held_out_of_reach(value)
    changes = (value_change(value, record.shape) for record in recent_records(value))
    change = next((each for each in changes if each.names), None) if homes else None
    if change is None:
        return
    names = change.names
    message = (
        f"Each old `{value.name}` {homes[0].route} {effect_on_old_ones(change, names)}: the class "
        f"{what_changed(change, names)}, and that package cannot rebuild it. "
        "Restart those holders with this change, and accept it."
    )
    holders = ((value.project.of(each.holder), each.field) for each in homes)
    related = [Related(it.source, it.place_of(field), "Held here") for it, field in holders]
    place = value.place_of(next((name for name in names if name in value.shape.fields), ""))
    yield finding_on(value, EMBEDDED_VALUE, message, place, names, related=related)


def _standing(holder: ClassAnalysis, check: HeldCheck) -> list[Harm]:
    harms = [each for each in check.harms if not holder.accepts(EMBEDDED_CODE, each.root)]
    return [each for each in harms if not _has_its_own_warning(holder, each)]


def _has_its_own_warning(holder: ClassAnalysis, harm: Harm) -> bool:
    """As a hook does that always raises, such as one with a to-do."""
    if harm.trouble not in (Trouble.RAISES, Trouble.NOT_FOLLOWED):
        return False
    owners = (holder, holder.project.of(harm.value))
    faults = ((each, fault) for each in owners for fault in each.faults)
    return any(isinstance(it, BadResult) and not each.accepts(it.code) for each, it in faults)


def _message(holder: ClassAnalysis, check: HeldCheck, harms: list[Harm], harm: Harm) -> str:
    value = holder.project.of(harm.value)
    roots = [*dict.fromkeys(each.root for each in harms if each.value is harm.value)]
    between = route(check.past, check.contents[roots[0]], harm.value) or []
    home = f"held{inside(between)} in {listed(roots)} of `{holder.name}`"
    change = check.past[harm.value].change
    cause = f"{value.title} {what_changed(change, change.names)}"
    start = check.stored.version or 1
    hook = f"`{hook_selector(start)}`"
    if harm.trouble is Trouble.STALE:
        remedy = f"Bump `{holder.name}` to {start + 1} and rebuild them in {hook}."
        if start < holder.version:
            remedy = f"A bump is not enough: rebuild them in {hook}."
        effect = effect_on_old_ones(change, harm.fields)
        message = f"Each old `{value.name}` {home} {effect}: {cause}. {remedy}"
    else:
        message = mishandled(harm, f"the chain from v{start}", f"{cause}, and is {home}")
    others = dict.fromkeys(each.value for each in harms if each.value is not harm.value)
    if titles := [holder.project.of(each).title for each in others]:
        message += f" The same goes for {listed(titles, mark='')}."
    return message


def _way_to(holder: ClassAnalysis, check: HeldCheck, harm: Harm) -> Iterator[Related]:
    value = holder.project.of(harm.value)
    kinds = check.contents.get(harm.root, ())
    between = route(check.past, kinds, harm.value) or []
    for outer, inner in zip(between, [*between[1:], harm.value], strict=False):
        contents = check.past[outer].contents.items()
        field = next(name for name, held in contents if inner in classes_in(held))
        place = holder.project.of(outer).place_of(field)
        yield Related(outer.source, place, f"`{outer.name}` holds `{inner.name}` in `{field}`")
    changed = value.place_of(next((n for n in harm.fields if n in value.shape.fields), ""))
    yield Related(value.source, changed, f"`{value.name}` has changed")


def _fixes(holder: ClassAnalysis, check: HeldCheck, harms: list[Harm]) -> Iterator[Fix]:
    """Another statement at its end does not mend a hook that mishandles them."""
    if all(each.trouble is Trouble.STALE for each in harms):
        yield from holder_fixes(holder, check, [*dict.fromkeys(each.root for each in harms)])
