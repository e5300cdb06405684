"""The fixes that write a migration for one class."""

from collections.abc import Iterator, Mapping

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.wording import listed
from btshape.edits.hooks import bump, extend
from btshape.edits.operations import Drafter, Operation, likely_renames, likeness
from btshape.edits.text import Fix
from btshape.history.records import Origin
from btshape.shapes.difference import Difference
from btshape.syntax.declarations import MAX_VERSION

_MOST_CANDIDATES = 5
Renames = Mapping[str, str]


def readings(difference: Difference) -> Iterator[tuple[str, Renames]]:
    """The ways to read a change, most likely first: a title and the renames for each."""
    dropped = [field.name for field in difference.dropped]
    pairs = [(old, new) for old in difference.dropped[:20] for new in difference.added[:20]]
    seen: list[Renames] = []
    for old, new in sorted(pairs, key=lambda pair: -likeness(*pair)):
        renames = likely_renames(difference, {old.name: new.name})
        if renames not in seen and len(seen) < _MOST_CANDIDATES:
            seen.append(renames)
            parts = [f"from `{old.name}`"]
            parts += [f"`{name}` to `{renames[name]}`" for name in renames if name != old.name]
            parts += [f"drop `{name}`" for name in dropped if name not in renames]
            yield f"Renamed to `{new.name}` ({'; '.join(parts)})", renames
    retyped = [change.new.name for change in difference.misfits]
    if dropped:
        yield f"Drop {listed(dropped)}", {}
    elif retyped:
        yield f"Convert {listed(retyped)}", {}
    else:
        yield "Migrate", {}


def is_no_guess(difference: Difference, operations: list[Operation]) -> bool:
    may_be_rename = difference.dropped and difference.added
    return not may_be_rename and not any(operation.to_do for operation in operations)


def is_uncommitted(analysis: ClassAnalysis) -> bool:
    """Whether only the editor's saves know the current version."""
    lasting = [record for record in analysis.records if record.origin is not Origin.SAVE]
    return analysis.version > 1 and all(record.version < analysis.version for record in lasting)


def bump_fixes(analysis: ClassAnalysis, difference: Difference) -> Iterator[Fix]:
    """For a change against a record of the current version."""
    version = analysis.version
    typed = analysis.needs_annotations
    if version >= MAX_VERSION:
        return
    drafter = analysis.drafter(version)
    plans = [(title, drafter.plan(difference, renames)) for title, renames in readings(difference)]
    has_hook = version in analysis.declaration.hooks
    for title, operations in plans:
        certain = (
            is_no_guess(difference, operations) and not is_uncommitted(analysis) and not has_hook
        )
        yield Fix(
            f"{title}: bump to {version + 1}", bump(analysis.found, operations, typed), certain
        )
    if is_uncommitted(analysis):
        for title, operations in plans:
            edits = extend(analysis.found, version - 1, operations, typed)
            yield Fix(
                f"{title}: extend step {version - 1}, which live actors may have passed", edits
            )


def step_fixes(analysis: ClassAnalysis, step: int, difference: Difference) -> Iterator[Fix]:
    """For a change that a step below the current version has to handle."""
    drafter = Drafter(analysis.shape, analysis.keys_before(step + 1), analysis.lineage)
    is_new = step not in analysis.declaration.hooks
    for title, renames in readings(difference):
        operations = drafter.plan(difference, renames)
        edits = extend(analysis.found, step, operations, analysis.needs_annotations)
        title = f"{title}: {'write' if is_new else 'extend'} `migrateFromV{step}:`"
        yield Fix(title, edits, is_new and is_no_guess(difference, operations))
