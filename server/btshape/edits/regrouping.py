"""Computes some fields from others, which are then removed: what a nesting or a merge does."""

from collections.abc import Callable, Sequence

from btshape.edits.forms import Form
from btshape.edits.operations import Drafter, Operation, drop
from btshape.edits.promises import Feeds
from btshape.shapes import types
from btshape.shapes.model import Field
from btshape.syntax.nodes import Type


class Regrouping:
    """A saved shape may have the targets already, and its data must be left as it is.

    A target may have a source's name only if it is the sole target, and of one class.
    """

    def __init__(self, drafter: Drafter, sources: Sequence[Field], targets: Sequence[Field]):
        self._sources, self._targets, self._lineage = sources, targets, drafter.lineage
        reused = {target.name for target in targets}
        self._leaving = [source.name for source in sources if source.name not in reused]
        pending = [form for form in drafter.forms if not self._is_regrouped(form)]
        self._is_all_pending = bool(pending) and len(pending) == len(drafter.forms)
        self.drafter = Drafter.of_forms(drafter.shape, pending, drafter.lineage)

    def _is_regrouped(self, form: Form) -> bool:
        if any(name in form for name in self._leaving):
            return False
        keys = ((target, form.get(target.name)) for target in self._targets)
        return any(key and self._is_result(target, key.type) for target, key in keys)

    def _is_result(self, target: Field, kind: Type | None) -> bool:
        if not self._is_in_place(target):
            return True
        return kind is not None and types.overlaps(
            types.without_nil(target.meaning or kind), kind, self._lineage
        )

    def _is_in_place(self, target: Field) -> bool:
        return any(source.name == target.name for source in self._sources)

    def read(self, source: Field, data: str, if_absent: str) -> str:
        fallback = "" if self.drafter.is_sure(source) else f" ifAbsent: [{if_absent}]"
        return f"({data} at: #{source.name}{fallback})"

    def put(self, target: Field, value: Callable[[str], str], summary: str) -> Operation:
        """`value` writes a keyword's argument, from the name of the data."""

        def write(data: str) -> str:
            put = f"{data} at: #{target.name} put: {value(data)}"
            if self._is_all_pending:
                return put
            if self._is_in_place(target):
                stored = f"({data} at: #{target.name} ifAbsent: [nil])"
                wanted = types.without_nil(target.meaning or types.NIL).name
                return f"({stored} isKindOf: {wanted}) ifTrue: [{data}] ifFalse: [{put}]"
            return f"{self._is_pending(target, data)} ifTrue: [{put}] ifFalse: [{data}]"

        promises = tuple(Feeds(source.name, target.name) for source in self._sources)
        return Operation(summary, write, promises, is_guess=True)

    def _is_pending(self, target: Field, data: str) -> str:
        if sure := next(filter(self.drafter.is_sure, self._sources), None):
            return f"({data} includesKey: #{sure.name})"
        condition = f"({data} includesKey: #{target.name}) not"
        for name in self._leaving:
            condition = f"({data} includesKey: #{name}) or: [{condition}]"
        return f"({condition})"

    def removals(self) -> list[Operation]:
        return [*map(drop, self._leaving)]
