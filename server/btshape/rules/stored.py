"""Values that are written as bytes, which no hook ever sees."""

from collections.abc import Iterator
from functools import partial

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.homes import storings
from btshape.analysis.project import ProjectAnalysis
from btshape.analysis.stored import STORED_CODE, Failure, readers_of, sites_of, stored_checks
from btshape.analysis.wording import listed
from btshape.chains.faults import BadResult
from btshape.chains.pasts import Trouble, ValueChange
from btshape.edits.text import Fix
from btshape.inference.bodies import Site, locate
from btshape.inference.serialising import UPGRADE
from btshape.rules.findings import finding_on
from btshape.rules.reader_fixes import reader_fixes
from btshape.rules.rule import Finding, Group, Related, Rule, Severity
from btshape.rules.value_wording import effect_on_old_ones, mishandled, what_changed
from btshape.shapes.tree import Package
from btshape.syntax.source import Source

STORED_VALUE = Rule(
    STORED_CODE,
    Severity.WARNING,
    Group.CHANGES,
    """
    A Value that is written with `Binary serialize:`, at any depth, has dropped, retyped or gained a
    field. Those bytes carry no version, so no bump or hook reaches them, and an old Value raises
    "key not found" on reading a new field, default or not. Where `new:` is given a deserialised
    Dictionary, defaults are filled in, but a renamed field's value is lost.

    The warning stands until every reader is seen to rebuild each earlier shape with its data, and
    to leave current data as it is. It replaces the other warnings about that change. The fix writes
    an [upgrader](values.md#upgraders) and calls it at each reader:

    ```beamtalk
    class load: bytes :: Binary -> Label => Label upgrade: (Binary deserialize: bytes)
    ```

    A retype or a change of unit leaves the keys the same. The fix then tests the value's class
    where that tells the shapes apart, and otherwise gives the field a new name.
    """,
    transient_too=True,
)
_MOST_PLACES = 20
# What is said of a change when nothing is known of where its data lives.
_ABOUT_THE_CHANGE = (
    "dropped-without-bump",
    "retyped-without-bump",
    "field-left-unset",
    "field-added",
)
_ABOUT_A_MISSING_HOOK = ("bump-without-migration", "field-lost", "wrong-field-type")


def _failures(value: ClassAnalysis, user: Package | None = None) -> list[Failure]:
    checks = (each for each in stored_checks(value) if each.is_certain and each.user == user)
    return [each for check in checks for each in check.failures if _names(value, [each])]


def check_stored(value: ClassAnalysis) -> Iterator[Finding]:
    failures = _failures(value)
    if not failures or _has_its_own_warning(value, failures):
        return
    names = _names(value, failures)
    message = _message(value, failures, names)
    place = value.place_of(next((name for name in names if name in value.shape.fields), ""))
    fixes = partial(_fixes, value, failures)
    yield finding_on(value, STORED_VALUE, message, place, names, fixes, _places(value))


def check_stored_dependencies(project: ProjectAnalysis, source: Source) -> Iterator[Finding]:
    """A dependency's own checks know nothing of the revision that this package had."""
    package = project.index.package_of(source.path)
    for path in project.candidates.files_of_values_in(source.path):
        for value in project.classes_in(path):
            failures = _failures(value, package)
            site = _site_in(project, package, value) if failures else None
            if site is None or site.body.path != source.path:
                continue
            user = project.of(site.body.holder) if site.body.holder else None
            names = [
                n for n in _names(value, failures) if not (user and user.accepts(STORED_CODE, n))
            ]
            if names and user:
                message = _message(value, failures, names)
                _, place = locate(project.classes, site)
                yield finding_on(user, STORED_VALUE, message, place, names, related=_places(value))


def _site_in(project: ProjectAnalysis, package: Package, value: ClassAnalysis) -> Site | None:
    """A reader's if there is one, since that is what has to change."""
    in_classes = (site for site in sites_of(value) if site.body.holder)
    return next(
        (it for it in in_classes if project.index.package_of(it.body.path) == package), None
    )


def _message(value: ClassAnalysis, failures: list[Failure], names: list[str]) -> str:
    change = failures[0].past[value.found].change
    if failures[0].harm.trouble is Trouble.STALE:
        names = [*names, *change.added]  # they may be the other half of a rename
    changed = what_changed(change, names) or what_changed(change, change.names)
    home = max(storings(value), key=lambda each: each.is_writer)
    reader, _, harm = failures[0]
    if reader and harm.trouble is not Trouble.STALE:
        subject = f"`{value.name}` {changed}, and" if changed else f"`{value.name}`"
        return mishandled(harm, f"`{reader.site.body.title}`", f"{subject} is {home.route}")
    cause = f"the class {changed}, and " if changed else ""
    return (
        f"Each old `{value.name}` {home.route} {_effect(change, harm.fields)}: {cause}no hook "
        f"reaches stored data. {_advice(value, change, failures)}"
    )


def _names(value: ClassAnalysis, failures: list[Failure]) -> list[str]:
    names = (n for _, past, harm in failures for n in harm.fields or past[value.found].change.names)
    return [name for name in dict.fromkeys(names) if not value.accepts(STORED_CODE, name)]


def _has_its_own_warning(value: ClassAnalysis, failures: list[Failure]) -> bool:
    """As a hook does that always raises, such as one with a to-do."""
    if value.is_transient or any(each.harm.trouble is not Trouble.RAISES for each in failures):
        return False
    return any(isinstance(it, BadResult) and not value.accepts(it.code) for it in value.faults)


def is_replaced(value: ClassAnalysis, finding: Finding) -> bool:
    """Whether the finding gives advice that does nothing for a stored Value."""
    code = finding.rule.code
    is_hookless = code in _ABOUT_A_MISSING_HOOK and not value.found.hook_steps
    if not (code in _ABOUT_THE_CHANGE or is_hookless) or not finding.fields:
        return False
    checks = [check for check in stored_checks(value) if check.is_certain]
    # A version shows that it may travel in envelopes too, once its readers are seen to.
    if value.found.declares_version and code != "field-added":
        checks = [check for check in checks if check.failures]
    return {name for check in checks for name in check.change.names}.issuperset(finding.fields)


def _advice(value: ClassAnalysis, change: ValueChange, failures: list[Failure]) -> str:
    titles = [*dict.fromkeys(each.reader.site.body.title for each in failures if each.reader)]
    remedy = f"Rebuild them in {listed(titles)}."
    if not titles:
        remedy = f"No reader is in sight: give what is read to `{value.name} {UPGRADE}`."
    if not change.added and not change.dropped:
        return f"Their keys do not tell them from new ones. {remedy}"
    return remedy


def _effect(change: ValueChange, names: tuple[str, ...]) -> str:
    is_filled_in = change.added and set(change.added).isdisjoint(names)
    if is_filled_in and (dropped := [name for name in change.dropped if name in names]):
        return f"gets the default for {listed(change.added)}, whatever {listed(dropped)} was"
    return effect_on_old_ones(change, names)


def _places(value: ClassAnalysis) -> Iterator[Related]:
    writers = [(each.site, "Written here") for each in storings(value) if each.is_writer]
    readers = [(each.site, "Read here") for each in readers_of(value)]
    for site, what in [*dict.fromkeys([*writers[:_MOST_PLACES], *readers[:_MOST_PLACES]])]:
        yield Related(*locate(value.classes, site), what)


def _fixes(value: ClassAnalysis, failures: list[Failure]) -> Iterator[Fix]:
    """What cannot be followed may be right already."""
    if all(each.harm.trouble is not Trouble.NOT_FOLLOWED for each in failures):
        yield from reader_fixes(value, failures)
