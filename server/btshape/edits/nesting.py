"""Moves fields into a Value that their class holds, or back out of one."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from btshape.edits.conversions import Conversion, conversion
from btshape.edits.forms import stored_type
from btshape.edits.operations import Drafter, Operation, raising, to_do
from btshape.edits.regrouping import Regrouping
from btshape.shapes import types
from btshape.shapes.model import Field, Shape


class Move(NamedTuple):
    outer: Field  # of the holder
    inner: Field  # of the Value


def move_in(
    holder: Field, value: Shape, moves: Sequence[Move], drafter: Drafter
) -> list[Operation]:
    """`holder` is the new field, and `value` the shape of its class."""
    regrouping = Regrouping(drafter, [move.outer for move in moves], [holder])
    # Where a lone source is `nil` there is nothing to wrap, if the holder can say so.
    keeps_nil = len(moves) == 1 and all(_may_be_nil(it, drafter) for it in (moves[0].outer, holder))
    if keeps_nil:
        moves = [Move(moves[0].outer, moves[0].inner._replace(default="nil"))]
    changes = [regrouping.drafter.conversion(*move) for move in moves]
    tasks = [
        f"convert #{outer.name} to {inner.type} for {value.name}"
        for (outer, inner), change in zip(moves, changes, strict=True)
        if change is None
    ]
    fed = {move.inner.name for move in moves}
    tasks += [
        f"give #{name} of {value.name} a value"
        for name, inner in value.fields.items()
        if name not in fed and _when_missing(inner, drafter) is None
    ]

    def built(data: str) -> str:
        entries, reads = [], []
        for (outer, inner), change in zip(moves, changes, strict=True):
            stored = regrouping.read(outer, data, outer.default or _instead(inner, drafter))
            reads.append(stored)
            entries.append(f"#{inner.name} => {(change or Conversion()).of(stored)}")
        new = f"{value.name} new: #{{{', '.join(entries)}}}"
        return f"({reads[0]} isNil ifTrue: [nil] ifFalse: [{new}])" if keeps_nil else f"({new})"

    put = regrouping.put(holder, built, f"builds `{holder.name}`")
    return [*map(to_do, tasks), put, *regrouping.removals()]


def move_out(
    holder: Field, getters: Collection[str], moves: Sequence[Move], drafter: Drafter
) -> list[Operation]:
    """`holder` is the old field, and `getters` what its class still answers as it is stored."""
    regrouping = Regrouping(drafter, [holder], [move.outer for move in moves])
    is_always_set = regrouping.drafter.is_sure(holder) and not _may_be_nil(holder, drafter)

    def take(outer: Field, inner: Field) -> list[Operation]:
        change = conversion(stored_type(inner), outer, drafter.lineage, inner.meaning is None)

        def part_of(operand: str) -> str:
            by_key = f"Erlang maps get: #{inner.name} with: {operand}"
            read = f"{operand} {inner.name}" if inner.name in getters else by_key
            return (change or Conversion()).of(f"({read})")

        def taken(data: str) -> str:
            stored = regrouping.read(holder, data, "nil")
            if is_always_set:
                return part_of(stored)
            when_nil = _instead(outer, drafter)
            return f"({stored} ifNil: [{when_nil}] ifNotNil: [:held | {part_of('held')}])"

        put = regrouping.put(outer, taken, f"takes `{outer.name}` out of `{holder.name}`")
        if change is None:
            return [to_do(f"convert #{inner.name} of #{holder.name} to {outer.type}"), put]
        return [put]

    return [*(operation for move in moves for operation in take(*move)), *regrouping.removals()]


def _may_be_nil(field: Field, drafter: Drafter) -> bool:
    return types.admits(stored_type(field), types.NIL, drafter.lineage)


def _when_missing(field: Field, drafter: Drafter) -> str | None:
    return field.default or ("nil" if _may_be_nil(field, drafter) else None)


def _instead(field: Field, drafter: Drafter) -> str:
    return _when_missing(field, drafter) or raising(f"give #{field.name} a value")
