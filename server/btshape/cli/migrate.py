"""`btshape migrate`."""

import json
from argparse import Namespace
from collections.abc import Iterator
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.value_changes import as_last_written
from btshape.chains.dry_run import Migration, Outcome, known_value, migrate, misfits
from btshape.cli.context import class_named, opened
from btshape.cli.terminal import printable, shown_path, styled
from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.spelling import key_name, spell
from btshape.evaluator.values import Dict
from btshape.history.failures import CannotCheck
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Shape
from btshape.shapes.naming import hook_selector
from btshape.syntax.nodes import ParseError

_STATUS = {Outcome.MIGRATED: 0, Outcome.FAILED: 1, Outcome.UNKNOWN: 2}


class _Leg(NamedTuple):
    """One upgrade or rollback."""

    start: int
    data: Dict
    end: int | None
    migration: Migration
    wrong_types: list[str]


def dictionary_argument(classes: Classes, found: Class, text: str) -> Dict:
    try:
        value = known_value(classes, found.path, text)
    except (ParseError, Raised, NotFollowed) as error:
        reason = str(error).replace("{line}", "1")
        raise CannotCheck(f"The dictionary cannot be read: {reason}") from None
    if type(value) is not Dict:
        raise CannotCheck("Give the fields as a Dictionary, such as '#{#total => 3}'.")
    return value


def run(options: Namespace) -> int:
    if options.start is None and options.back_to is None:
        raise CannotCheck("Give the data's version with --from, or one to roll back to with --to.")
    if any(version is not None and version < 1 for version in (options.start, options.back_to)):
        raise CannotCheck("Versions start at 1.")
    with opened() as (workspace, packages):
        found = class_named(workspace, packages, options.class_name)
        classes = workspace.classes
        data = dictionary_argument(classes, found, options.dictionary)
        start = options.start or found.version or 1
        legs = [_leg(classes, found, classes.shape(found), start, data)]
        if options.back_to:
            old = _recorded_shape(workspace.project.of(found), options.back_to)
            legs += _back_and_up_again(classes, found, old, legs[0])
    if options.format == "json":
        print(json.dumps(_all_as_data(found, legs), indent=2))
    else:
        print(_as_text(found, legs))
    return _STATUS[legs[-1].migration.outcome]


def _leg(classes: Classes, found: Class, target: Shape, start: int, data: Dict) -> _Leg:
    migration = migrate(classes, found, start, data, target)
    result = migration.reconciled
    wrong_types = [*misfits(classes, found, result.fields, target)] if result else []
    return _Leg(start, data, target.version, migration, wrong_types)


def _recorded_shape(analysis: ClassAnalysis, version: int) -> Shape:
    if version >= analysis.version:
        raise CannotCheck(
            f"`{analysis.name}` is at version {analysis.version}; give an earlier one."
        )
    if version not in analysis.chain.shapes:
        raise CannotCheck(f"No commit or lock has version {version} of `{analysis.name}`.")
    return as_last_written(analysis.chain.shapes[version])


def _back_and_up_again(classes: Classes, found: Class, old: Shape, last: _Leg) -> Iterator[_Leg]:
    for target in (old, classes.shape(found)):
        result = last.migration.reconciled
        if result is None or last.migration.outcome is not Outcome.MIGRATED:
            return
        last = _leg(classes, found, target, last.end or 1, result.fields)
        yield last


def reason_for(found: Class, migration: Migration) -> str | None:
    if migration.step is None or migration.offset is None:
        return migration.reason
    line = found.source.lines.line_of(migration.offset) + 1
    place = f"on line {line} of {shown_path(found.path)}"
    return f"in {hook_selector(migration.step)} {place}, {migration.reason}"


def _spelt(data: Dict) -> dict[str, str]:
    return {key_name(key): spell(value) for key, value in data.items.items()}


def _all_as_data(found: Class, legs: list[_Leg]) -> dict[str, object]:
    """A rollback is what was asked for, so it has the top level."""
    first, *others = (_as_data(found, leg) for leg in legs)
    if not others:
        return first
    rollback, *again = others
    return rollback | {"before_rollback": first, "upgraded_again": again[0] if again else None}


def _as_data(found: Class, leg: _Leg) -> dict[str, object]:
    migration = leg.migration
    result = migration.reconciled
    return {
        "outcome": migration.outcome,
        "fields": _spelt(result.fields) if result else {},
        "dropped": [*map(key_name, result.dropped)] if result else [],
        "reason": reason_for(found, migration),
        "defaulted": result.defaulted if result else [],
        "steps": [{"step": step, "fields": _spelt(data)} for step, data in migration.steps],
        "wrong_types": leg.wrong_types,
    }


def _as_text(found: Class, legs: list[_Leg]) -> str:
    rows = [(f"v{legs[0].start}", spell(legs[0].data))]
    for leg in legs:
        if leg is not legs[0] and leg.start < (leg.end or 1):
            rows.append(("second upgrade", "the hooks run again"))
        rows += _rows(found, leg)
    width = max(len(label) for label, _ in rows)
    return "\n".join(
        f"{styled(label.ljust(width), 'bold')}  {printable(text)}" for label, text in rows
    )


def _rows(found: Class, leg: _Leg) -> Iterator[tuple[str, str]]:
    migration = leg.migration
    if leg.start > (leg.end or leg.start):
        yield "downgrade", "no hook runs"
    for step, after in migration.steps:
        yield hook_selector(step), spell(after)
    if result := migration.reconciled:
        yield f"reconciled, v{leg.end}", spell(result.fields)
        if result.defaulted:
            yield "defaulted", ", ".join(result.defaulted)
        if result.dropped:
            yield "dropped", ", ".join(map(spell, result.dropped))
    for sentence in leg.wrong_types:
        yield "wrong type", sentence
    if migration.outcome is not Outcome.MIGRATED:
        yield migration.outcome, reason_for(found, migration) or ""
