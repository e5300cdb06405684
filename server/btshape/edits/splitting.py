"""Splits one field into several, or merges several into one."""

from collections.abc import Sequence

from btshape.edits.conversions import Conversion
from btshape.edits.operations import Drafter, Operation, former_default, to_do
from btshape.edits.regrouping import Regrouping
from btshape.shapes import types
from btshape.shapes.model import Field

_JOINTS = {"String": ' ++ " " ++ ', "List": " ++ ", "Integer": " + ", "Float": " + "}


def split(source: Field, targets: Sequence[Field], drafter: Drafter) -> list[Operation]:
    """Where to cut is for a person to say. Each target starts as the whole."""
    regrouping = Regrouping(drafter, [source], targets)

    def part(target: Field) -> Operation:
        def whole(data: str) -> str:
            return regrouping.read(source, data, former_default(source, target))

        return regrouping.put(target, whole, f"takes `{target.name}` from `{source.name}`")

    task = to_do(f"give each new field its part of #{source.name}")
    return [task, *map(part, targets), *regrouping.removals()]


def merge(sources: Sequence[Field], target: Field, drafter: Drafter) -> list[Operation]:
    """Joins Strings with a space, appends Lists and adds numbers. The rest is a to-do."""
    regrouping = Regrouping(drafter, sources, [target])
    found = (regrouping.drafter.conversion(source, target) for source in sources)
    changes = [change for change in found if change is not None]
    is_evident = len(changes) == len(sources) and all(each.meaning for each in sources)
    joint = _joint(target, sources) if is_evident else None

    def reads(data: str) -> list[str]:
        return [regrouping.read(each, data, former_default(each, target)) for each in sources]

    def merged(data: str) -> str:
        if joint is None:
            return f"#({', '.join(reads(data))})"
        return f"({joint.join(map(Conversion.of, changes, reads(data)))})"

    tasks = [] if joint else [to_do(f"combine the parts of #{target.name}")]
    put = regrouping.put(target, merged, f"builds `{target.name}`")
    return [*tasks, put, *regrouping.removals()]


def _joint(target: Field, sources: Sequence[Field]) -> str | None:
    """None too where a source may be `nil`."""
    for source in sources:
        if source.default == "nil" or types.NIL in types.members(source.meaning or types.NIL):
            return None
    return _JOINTS.get(target.meaning.name) if target.meaning else None
