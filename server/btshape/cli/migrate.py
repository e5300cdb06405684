"""`btshape migrate`."""

import json
from argparse import Namespace

from btshape.chains.dry_run import Migration, Outcome, known_value, migrate, misfits
from btshape.cli.context import class_named, opened
from btshape.cli.terminal import printable, shown_path, styled
from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.spelling import key_name, spell
from btshape.evaluator.values import Dict
from btshape.history.failures import CannotCheck
from btshape.shapes.classes import Class, Classes
from btshape.shapes.naming import hook_selector
from btshape.syntax.nodes import ParseError

_STATUS = {Outcome.MIGRATED: 0, Outcome.FAILED: 1, Outcome.UNKNOWN: 2}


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
    if options.start < 1:
        raise CannotCheck("Versions start at 1.")
    with opened() as (workspace, packages):
        found = class_named(workspace, packages, options.class_name)
        classes = workspace.classes
        data = dictionary_argument(classes, found, options.dictionary)
        migration = migrate(classes, found, options.start, data)
        result = migration.reconciled
        wrong_types = [*misfits(classes, found, result.fields)] if result else []
    if options.format == "json":
        print(json.dumps(_as_data(found, migration) | {"wrong_types": wrong_types}, indent=2))
    else:
        print(_as_text(found, options.start, data, migration, wrong_types))
    return _STATUS[migration.outcome]


def reason_for(found: Class, migration: Migration) -> str | None:
    if migration.step is None or migration.offset is None:
        return migration.reason
    line = found.source.lines.line_of(migration.offset) + 1
    place = f"on line {line} of {shown_path(found.path)}"
    return f"in {hook_selector(migration.step)} {place}, {migration.reason}"


def _spelt(data: Dict) -> dict[str, str]:
    return {key_name(key): spell(value) for key, value in data.items.items()}


def _as_data(found: Class, migration: Migration) -> dict[str, object]:
    result = migration.reconciled
    return {
        "outcome": migration.outcome,
        "fields": _spelt(result.fields) if result else {},
        "dropped": [*map(key_name, result.dropped)] if result else [],
        "reason": reason_for(found, migration),
        "defaulted": result.defaulted if result else [],
        "steps": [{"step": step, "fields": _spelt(data)} for step, data in migration.steps],
    }


def _as_text(
    found: Class, start: int, data: Dict, migration: Migration, wrong_types: list[str]
) -> str:
    rows = [(f"v{start}", spell(data))]
    if start > (found.declaration.version or start):
        rows.append(("downgrade", "no hook runs"))
    rows += [(hook_selector(step), spell(after)) for step, after in migration.steps]
    if result := migration.reconciled:
        rows.append((f"reconciled, v{found.declaration.version}", spell(result.fields)))
        if result.defaulted:
            rows.append(("defaulted", ", ".join(result.defaulted)))
        if result.dropped:
            rows.append(("dropped", ", ".join(map(spell, result.dropped))))
    rows += [("wrong type", sentence) for sentence in wrong_types]
    if migration.outcome is not Outcome.MIGRATED:
        rows.append((migration.outcome, reason_for(found, migration) or ""))
    width = max(len(label) for label, _ in rows)
    return "\n".join(
        f"{styled(label.ljust(width), 'bold')}  {printable(text)}" for label, text in rows
    )
