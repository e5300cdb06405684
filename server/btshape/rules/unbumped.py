"""Changes that harm stored data while the version stays the same."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from btshape.analysis.classes import ClassAnalysis
from btshape.edits.text import Fix
from btshape.rules.findings import finding_on
from btshape.rules.migration_fixes import bump_fixes, family_fixes
from btshape.rules.rule import Finding, Related, Rule, it, listed
from btshape.shapes.difference import Difference
from btshape.shapes.naming import hook_selector

DROPPED = Rule(
    "dropped-without-bump",
    "warning",
    "Changes",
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

    Hooks are not inherited, so each concrete descendant needs its own bump. "Renamed to" is a guess
    from names, types and defaults. `--fix` writes the drop only when no field was added.
    """,
)
RETYPED = Rule(
    "retyped-without-bump",
    "warning",
    "Changes",
    """
    The version is the same, and a stored value may not fit the field's new type: the type is
    unrelated or narrower, an alias was redefined, or a new annotation contradicts the old default.
    The runtime keeps the old value unchecked, so it fails later, wherever it is used.

    The fix bumps and converts where that is evident: Integer to Float or String, Array to List,
    `nil` to the default. Otherwise its hook raises with a to-do message, because a suspended actor
    keeps its state and a wrong guess does not.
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


def _passed_down(analysis: ClassAnalysis) -> Difference:
    """What this class, rather than an ancestor, has changed since a record of it."""
    newest = max((r.version for r in analysis.records if r.origin == "lock"), default=0)
    total = Difference([], [], [])
    for version, shape, origin in analysis.records:
        if origin != "git" and (origin != "lock" or version == newest):
            added, dropped, retyped = analysis.since(shape)
            rebased = shape.ancestors[:1] != analysis.shape.ancestors[:1]
            own = ("", analysis.name)
            dropped = [field for field in dropped if rebased or field.owner in own]
            retyped = [c for c in retyped if rebased or analysis.name in (c.old.owner, c.new.owner)]
            if (dropped or retyped) and not (total.dropped or total.misfits):
                total = Difference(added, dropped, retyped)
    return harm(analysis, total)


def _heirs(
    analysis: ClassAnalysis, passed_down: Difference, *rules: Rule
) -> Iterator[ClassAnalysis]:
    """The concrete descendants that the change reaches without a bump."""
    names = {rule: set(_names(passed_down, rule)) for rule in rules}
    for found in analysis.descendants() if any(names.values()) else ():
        records = analysis.project.history_of(found.path).records(found, analysis.classes)
        if any(each.version == found.declaration.version for each in records):
            heir = analysis.project.of(found)
            changes = harm(heir, heir.changes)
            if heir.has_instances and any(names[rule] & {*_names(changes, rule)} for rule in rules):
                yield heir


def check_unbumped(analysis: ClassAnalysis) -> Iterator[Finding]:
    if not analysis.version or not analysis.shape.stores_state:
        return
    own = harm(analysis, analysis.changes) if analysis.has_instances else Difference([], [], [])
    passed_down = _passed_down(analysis)
    for rule in (DROPPED, RETYPED):
        # Each descendant gets its own finding, so a keystroke need not visit them all.
        heirs = list(islice(_heirs(analysis, passed_down, rule), _MOST_NAMED + 1))
        difference = own if _names(own, rule) else passed_down
        if _names(own, rule) or heirs:
            names = _names(difference, rule)
            related = [
                Related(h.source, h.declaration.name_span, f"`{h.name}` has not bumped")
                for h in heirs
            ]
            place = analysis.place_of(names[0])
            message = _message(analysis, rule, difference, difference is own, heirs)
            yield finding_on(
                analysis, rule, message, place, names, partial(_fixes, analysis, own), related
            )


def _message(
    analysis: ClassAnalysis,
    rule: Rule,
    difference: Difference,
    itself: bool,
    heirs: list[ClassAnalysis],
) -> str:
    names, version = _names(difference, rule), analysis.version
    if rule is DROPPED:
        owners = {field.owner for field in difference.dropped} - {"", analysis.name}
        inherited = f" (inherited from {listed(sorted(owners))})" if owners else ""
        change, effect = f"drops {listed(names)}{inherited}", f"lose {it(names)}"
    else:
        change = "changes " + listed((f"`{c.new.name}` {c}" for c in difference.misfits), mark="")
        effect = "keep values that no longer fit"
    quoted = [f"`{heir.name}`" for heir in heirs]
    others = listed([*quoted[:_MOST_NAMED], *["others"] * (len(heirs) > _MOST_NAMED)], mark="")
    if not itself:
        return (
            f"`{analysis.name}` {change}, and {others} {'has' if len(heirs) == 1 else 'have'} not "
            "bumped, "
            f"so existing instances {effect}. Hooks are not inherited: bump each and give it one."
        )
    return (
        f"`{analysis.name}` {change} but is still at shapeVersion {version}, so existing instances "
        f"{effect}. "
        f"Bump to {version + 1} and handle {listed(f'#{name}' for name in names)} in "
        f"`{hook_selector(version)}`."
    ) + (f" The same goes for {others}." if heirs else "")


def _fixes(analysis: ClassAnalysis, own: Difference) -> Iterator[Fix]:
    names = {*_names(own, DROPPED), *_names(own, RETYPED)}
    package = analysis.project.index.package_of(analysis.found.path)
    for holder in map(analysis.project.of, analysis.classes.ancestry(analysis.found)):
        passed_down = _passed_down(holder)
        caused = {*_names(passed_down, DROPPED), *_names(passed_down, RETYPED)}
        editable = (
            holder.version and analysis.project.index.package_of(holder.found.path) == package
        )
        if editable and (holder is analysis or names & caused):
            heirs = list(_heirs(holder, passed_down, DROPPED, RETYPED))
            if heirs:
                yield from family_fixes(holder, passed_down, heirs)
                return
    yield from bump_fixes(analysis, own)
