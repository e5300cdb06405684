"""`btshape pack`."""

import sys
from argparse import Namespace

from btshape.chains.dry_run import Outcome, migrate
from btshape.cli.context import class_named, opened
from btshape.cli.migrate import dictionary_argument
from btshape.cli.terminal import printable
from btshape.evaluator.errors import NotFollowed
from btshape.evaluator.spelling import spell
from btshape.evaluator.unknowns import is_known
from btshape.evaluator.values import Value
from btshape.history.failures import CannotCheck
from btshape.shapes.classes import Class, Classes
from btshape.storage.encoding import encode
from btshape.storage.envelopes import NotSerialisable, pack, require_storable
from btshape.storage.terms import BadTerm
from btshape.workspace.stored import write_term


def run(options: Namespace) -> int:
    with opened() as (workspace, packages):
        found = class_named(workspace, packages, options.class_name)
        classes = workspace.classes
        try:
            data = encode(pack(classes, found, _instance(classes, found, options.dictionary)))
        except (NotSerialisable, BadTerm, NotFollowed) as error:
            print(printable(f"btshape: Nothing was written: {error}."), file=sys.stderr)
            return 1
    write_term(options.output, data)
    print(printable(f"Wrote {found.name} v{found.declaration.version} to {options.output}."))
    return 0


def _instance(classes: Classes, found: Class, dictionary: str) -> dict[Value, Value]:
    """The fields given, and the defaults of the others."""
    shape = classes.shape(found)
    if shape.abstract or shape.native:
        kind = "abstract" if shape.abstract else "native"
        raise NotSerialisable(f"`{found.name}` is {kind}, so it has no fields to store")
    # First, because no dictionary that can be typed here holds an actor or a handle.
    for field in shape.fields.values():
        if not field.late:
            require_storable(classes, found, field)
    given = dictionary_argument(classes, found, dictionary)
    migration = migrate(classes, found, shape.version or 1, given)
    if migration.outcome is Outcome.FAILED:
        raise NotSerialisable(migration.reason)
    if not migration.reconciled or not is_known(migration.reconciled.fields):
        reason = migration.reason or "a default is not known"
        raise CannotCheck(
            f"The fields cannot be worked out: {reason}. "
            "A field whose default needs a running node must be in the dictionary."
        )
    if undeclared := migration.reconciled.dropped:
        raise NotSerialisable(
            f"`{found.name}` does not declare {', '.join(map(spell, undeclared))}"
        )
    return migration.reconciled.fields.items
