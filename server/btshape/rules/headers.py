"""Faults in a class's header and its `shapeVersion:` clause."""

import re
from collections.abc import Iterator
from functools import partial

from btshape.analysis.classes import ClassAnalysis
from btshape.edits.text import Fix, add_to_header, remove, set_version
from btshape.rules.findings import finding_on
from btshape.rules.rule import Finding, Group, Related, Rule, Severity
from btshape.syntax.declarations import MAX_VERSION, VersionClause

INVALID_VERSION = Rule(
    "invalid-shape-version",
    Severity.ERROR,
    Group.DECLARATIONS,
    """
    `shapeVersion:` takes one integer literal from 1 to 4294967295. With anything else, such as
    `"2"`, `2.0` or `(2)`, the class does not compile. The fix writes the number that seems meant.
    """,
    compiler_too=True,
)
DUPLICATE_VERSION = Rule(
    "duplicate-shape-version",
    Severity.ERROR,
    Group.DECLARATIONS,
    """
    A class has one `shapeVersion:` clause. A second one is often left by a merge. The fix removes
    one; it is a guess unless both say the same.
    """,
    compiler_too=True,
)
MISPLACED_VERSION = Rule(
    "misplaced-shape-version",
    Severity.ERROR,
    Group.DECLARATIONS,
    """
    `shapeVersion:` belongs directly under the class header, before `uses:`, fields and methods.
    Further down it is an error or, indented under a method, silently a message to that method's
    result. The class then stays at version 1 and no hook runs. The fix moves the clause up.
    """,
)
NATIVE_SHAPE = Rule(
    "native-shape",
    Severity.ERROR,
    Group.DECLARATIONS,
    """
    A `native:` class keeps its state in its Erlang module, so it can have neither a version nor a
    hook. Migrate in that module's `code_change/3`.
    """,
    compiler_too=True,
)
INHERITANCE_CYCLE = Rule(
    "inheritance-cycle",
    Severity.ERROR,
    Group.DECLARATIONS,
    """
    The class is its own ancestor, so it has no shape and cannot be loaded. Change one of the
    superclasses that the message lists.
    """,
)
_MOST_ANCESTORS = 20


def check_header(analysis: ClassAnalysis) -> Iterator[Finding]:
    declaration = analysis.declaration
    name = analysis.name
    if analysis.classes.in_cycle(analysis.found):
        names = [each.name for each in analysis.classes.ancestry(analysis.found)]
        if len(names) > _MOST_ANCESTORS:
            names = [*names[:_MOST_ANCESTORS], "..."]
        ring = " < ".join([*names, name])
        yield finding_on(analysis, INHERITANCE_CYCLE, f"`{name}` is its own ancestor: {ring}.")
    if declaration.native:
        yield from _check_native(analysis)
        return
    for clause in declaration.clauses:
        first = declaration.clauses[0]
        if clause.misplaced:
            message = (
                "`shapeVersion:` has no effect here. "
                f"Move it directly under the header of `{name}`."
            )
            remedy = _move if clause is first else _keep_one
            fixes = partial(remedy, analysis, clause)
            yield finding_on(analysis, MISPLACED_VERSION, message, clause.span, fixes=fixes)
        elif clause is not first:
            message = f"`{name}` already has a `shapeVersion:`. Keep one."
            related = [Related(analysis.source, first.span, "The first clause")]
            fixes = partial(_keep_one, analysis, clause)
            yield finding_on(analysis, DUPLICATE_VERSION, message, clause.span, (), fixes, related)
        elif clause.value is None:
            message = f"The version of `{name}` must be an integer literal from 1 to {MAX_VERSION}."
            yield finding_on(
                analysis,
                INVALID_VERSION,
                message,
                clause.span,
                fixes=partial(_correct, analysis, clause),
            )


def _check_native(analysis: ClassAnalysis) -> Iterator[Finding]:
    places = [(clause.span, clause.span, "version") for clause in analysis.declaration.clauses]
    places += [
        (hook.selector_span, hook.span, "hook") for hook in analysis.declaration.hooks.values()
    ]
    for place, whole, what in places:
        message = (
            f"`{analysis.name}` is `native:`, so it cannot have a {what}; its module migrates it."
        )
        fix = Fix(f"Remove the {what}", [remove(analysis.source, whole)])
        yield finding_on(analysis, NATIVE_SHAPE, message, place, fixes=partial(list, [fix]))


def _move(analysis: ClassAnalysis, clause: VersionClause) -> list[Fix]:
    line = analysis.source.excerpt(clause.span)
    edits = [add_to_header(analysis.found, line), remove(analysis.source, clause.span)]
    return [Fix("Move `shapeVersion:` to the header", edits, certain=True)]


def _keep_one(analysis: ClassAnalysis, clause: VersionClause) -> Iterator[Fix]:
    first = analysis.declaration.clauses[0]
    removal = remove(analysis.source, clause.span)
    if clause.value and clause.value != first.value and not first.misplaced:
        yield Fix(
            f"Keep version {clause.value}", [set_version(analysis.found, clause.value), removal]
        )
    yield Fix("Remove this clause", [removal], certain=clause.value == first.value)


def _correct(analysis: ClassAnalysis, clause: VersionClause) -> list[Fix]:
    digits = re.search(r"[1-9][0-9]{0,8}", analysis.source.excerpt(clause.argument))
    version = int(digits[0]) if digits else max(analysis.declaration.hooks, default=0) + 1
    if clause.argument == clause.span:
        return []
    return [Fix(f"Write `shapeVersion: {version}`", [set_version(analysis.found, version)])]
