"""Changes that harm stored data while the version stays the same."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.conflicts import contested_names
from btshape.analysis.saved_only import harms_only_saves
from btshape.analysis.wording import it, listed
from btshape.edits.text import Fix
from btshape.history.records import Origin
from btshape.rules.family_fixes import Change, family_fixes, felt_part
from btshape.rules.findings import finding_on
from btshape.rules.migration_fixes import bump_fixes
from btshape.rules.rule import Finding, Group, Related, Rule, Severity
from btshape.shapes.difference import Difference
from btshape.shapes.model import Field
from btshape.shapes.naming import hook_selector
from btshape.tracking.answers import never_same, tracked_by

DROPPED = Rule(
    "dropped-without-bump",
    Severity.WARNING,
    Group.CHANGES,
    """
    A field is gone, the class's own or an inherited one, and the version is the same. The next
    reload throws the stored value away, and so does unpacking an envelope. A rename looks the same.

    Bump the version and say in the hook what becomes of the value:

    ```beamtalk
    Actor subclass: Parcel
      shapeVersion: 2
      state: address :: String = ""

      class migrateFromV1: old -> Dictionary =>
        (old at: #address put: (old at: #to)) removeKey: #to
    ```

    Hooks are not inherited, so each concrete descendant needs its own bump. "Renamed" is a guess
    from names, types and places; where several fields went and several came, you can also settle
    one at a time. `--fix` writes the drop only when no field was added.
    """,
)
RETYPED = Rule(
    "retyped-without-bump",
    Severity.WARNING,
    Group.CHANGES,
    """
    The version is the same, and a stored value may not fit the field's new type: the type is
    unrelated or narrower, an alias was redefined, or a new annotation contradicts the old default.
    The runtime keeps the old value unchecked, so it fails later, wherever it is used.

    The fix bumps and converts where that is evident: Integer to Float or String, Array to List,
    `nil` to the default, and a collection's elements. Otherwise its hook raises with a to-do
    message, because a suspended actor keeps its state and a wrong guess does not. `--fix` leaves
    the guesses to you, such as List to Set, Float to String (`1200.0 asString` is `"1.2e3"`), and
    the conversion of a field which had no annotation.
    """,
)
_MOST_NAMED = 7


def harm(analysis: ClassAnalysis, changes: Difference) -> Difference:
    """The changes without those that are compatible or accepted."""
    return Difference(
        changes.added,
        [field for field in changes.dropped if not analysis.accepts(DROPPED.code, field.name)],
        [
            change
            for change in changes.misfits
            if not analysis.accepts(RETYPED.code, change.new.name)
        ],
    )


def _names(difference: Difference, rule: Rule) -> list[str]:
    if rule is DROPPED:
        return [field.name for field in difference.dropped]
    return [change.new.name for change in difference.misfits]


def _passed_down(analysis: ClassAnalysis) -> Iterator[Change]:
    """What this class, rather than an ancestor, has changed since each version; newest first."""
    records = analysis.records
    name = analysis.name
    newest_locked = max((each.version for each in records if each.origin is Origin.LOCK), default=0)
    by_version: dict[int, list[Difference]] = {}
    for (version, shape, origin), (added, dropped, retyped) in analysis.since_records:
        if origin is Origin.LOCK and version != newest_locked:
            continue
        has_same_parent = shape.ancestors[:1] == analysis.shape.ancestors[:1]
        if has_same_parent:
            dropped = [field for field in dropped if field.owner in ("", name)]
            retyped = [each for each in retyped if name in (each.old.owner, each.new.owner)]
        if dropped or retyped:
            since = min(version, analysis.version)
            by_version.setdefault(since, []).append(Difference(added, dropped, retyped))
    for since in sorted(by_version, reverse=True):
        difference = harm(analysis, Difference.combined(by_version[since]))
        if difference.harmed_names:
            yield Change(analysis, since, difference)


def _all_passed_down(analysis: ClassAnalysis) -> Difference:
    return Difference.combined([change.difference for change in _passed_down(analysis)])


def _unbumped_descendants(
    analysis: ClassAnalysis, passed_down: Difference, *rules: Rule
) -> Iterator[ClassAnalysis]:
    """The concrete ones that the change reaches."""
    names = {rule: set(_names(passed_down, rule)) for rule in rules}
    if not any(names.values()):
        return
    for descendant in analysis.descendants():
        if descendant.has_lasting_instances:
            changes = _inherited_from(analysis, harm(descendant, descendant.changes))
            if any(not names[rule].isdisjoint(_names(changes, rule)) for rule in rules):
                yield descendant


def _inherited_from(ancestor: ClassAnalysis, changes: Difference) -> Difference:
    """Without the fields that were declared further down, as one is after it has moved there."""

    def is_inherited(field: Field) -> bool:
        return ancestor.name not in ancestor.lineage(field.owner)[1:]

    return changes._replace(
        dropped=[*filter(is_inherited, changes.dropped)],
        retyped=[change for change in changes.retyped if is_inherited(change.old)],
    )


def _own_harm(analysis: ClassAnalysis) -> Difference:
    if not analysis.has_instances:
        return Difference([], [], [])
    added, dropped, retyped = harm(analysis, analysis.changes)
    # Where two branches took this version, the conflict is the cause and has its own warning.
    contested = contested_names(analysis)
    return Difference(
        added,
        [field for field in dropped if field.name not in contested],
        [change for change in retyped if change.new.name not in contested],
    )


def check_unbumped(analysis: ClassAnalysis) -> Iterator[Finding]:
    if not analysis.version or not analysis.shape.stores_state:
        return
    own = _own_harm(analysis)
    passed_down = _all_passed_down(analysis)
    for rule in (DROPPED, RETYPED):
        # Each descendant gets its own finding, so a keystroke need not visit them all.
        reached = [*islice(_unbumped_descendants(analysis, passed_down, rule), _MOST_NAMED + 1)]
        if _names(own, rule):
            names = _names(own, rule)
            message = _own_message(analysis, rule, own, reached)
        elif reached:
            felt = felt_part(passed_down, [each.changes for each in reached])
            names = _names(felt, rule)
            message = _ancestor_message(analysis, rule, felt, reached)
        else:
            continue
        related = [
            Related(each.source, each.declaration.name_span, f"`{each.name}` has not bumped")
            for each in reached
        ]
        fixes = partial(_fixes, analysis, own)
        yield finding_on(
            analysis, rule, message, analysis.place_of(names[0]), names, fixes, related
        )


def _change_and_effect(analysis: ClassAnalysis, rule: Rule, changes: Difference) -> tuple[str, str]:
    if rule is RETYPED:
        retypes = listed((f"`{each.new.name}` {each}" for each in changes.misfits), mark="")
        return f"changes {retypes}", "keep values that no longer fit"
    names = _names(changes, rule)
    change = f"drops {listed(names)}"
    if owners := {field.owner for field in changes.dropped} - {"", analysis.name}:
        change += f" (inherited from {listed(sorted(owners))})"
    return change, f"lose {it(names)}"


def _named(descendants: list[ClassAnalysis]) -> str:
    names = [each.title for each in descendants[:_MOST_NAMED]]
    if len(descendants) > _MOST_NAMED:
        names.append("others")
    return listed(names, mark="")


def _own_message(
    analysis: ClassAnalysis, rule: Rule, changes: Difference, reached: list[ClassAnalysis]
) -> str:
    change, effect = _change_and_effect(analysis, rule, changes)
    keys = listed(f"#{name}" for name in _names(changes, rule))
    version = analysis.version
    remedy = f"to {version + 1} and handle {keys} in `{hook_selector(version)}`"
    message = f"`{analysis.name}` {change} but is still at shapeVersion {version}"
    if harms_only_saves(analysis, _names(changes, rule)):
        message += (
            f". If an earlier save was ever loaded, its instances {effect}: bump {remedy}. "
            "If none was, no bump is needed."
        )
    else:
        message += f", so existing instances {effect}. Bump {remedy}."
    return f"{message} The same goes for {_named(reached)}." if reached else message


def _ancestor_message(
    analysis: ClassAnalysis, rule: Rule, changes: Difference, reached: list[ClassAnalysis]
) -> str:
    change, effect = _change_and_effect(analysis, rule, changes)
    verb = "has" if len(reached) == 1 else "have"
    return (
        f"`{analysis.name}` {change}, and {_named(reached)} {verb} not bumped, so existing "
        f"instances {effect}. Hooks are not inherited: bump each and give it one."
    )


def _fixes(analysis: ClassAnalysis, own: Difference) -> Iterator[Fix]:
    for holder in map(analysis.project.of, analysis.classes.ancestry(analysis.found)):
        if not holder.version or holder.baseline.package != analysis.baseline.package:
            continue
        if holder.is_transient:
            continue
        passed_down = _all_passed_down(holder)
        inherited = set(_inherited_from(holder, own).harmed_names)
        if holder is analysis or not inherited.isdisjoint(passed_down.harmed_names):
            if fixes := _family_fixes(holder):
                yield from fixes
                return
    yield from bump_fixes(analysis, own)


@tracked_by(never_same)
def _family_fixes(ancestor: ClassAnalysis) -> list[Fix]:
    """Every member of the family offers these, so they are worked out once."""
    for change in _passed_down(ancestor):
        if change.since == ancestor.version and ancestor.has_instances:
            # The bump ends all of its own warnings, so the hook must see to all.
            whole = change._replace(difference=harm(ancestor, ancestor.changes))
        else:
            whole = change
        reached = _unbumped_descendants(ancestor, change.difference, DROPPED, RETYPED)
        if descendants := [Change(it, it.version, harm(it, it.changes)) for it in reached]:
            return [*family_fixes(whole, descendants)]
    return []
