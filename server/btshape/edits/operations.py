"""The things that a drafted hook does, each as Beamtalk source."""

from collections.abc import Callable, Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

from btshape.chains.keys import Key
from btshape.edits.conversions import converted
from btshape.evaluator.reconcile import unset_outcome
from btshape.shapes import types
from btshape.shapes.difference import Difference
from btshape.shapes.model import Field, Shape
from btshape.shapes.naming import hook_selector
from btshape.syntax.nodes import Type

_PLAUSIBLE = 2.0


class Operation(NamedTuple):
    summary: str
    write: Callable[[str], str]  # from the name of the variable that holds the data
    to_do: bool = False  # it raises, because a suspended actor keeps its state


def guarded(key: str, sure: bool, write: Callable[[str], str]) -> Callable[[str], str]:
    if sure:
        return write
    return lambda data: f"({data} includesKey: #{key}) ifTrue: [{write(data)}] ifFalse: [{data}]"


def _raising(task: str) -> str:
    text = task.replace("\\", "\\\\").replace('"', '""').replace("{", "\\{").replace("}", "\\}")
    return f'self error: "TODO: {text}"'


def to_do(task: str) -> Operation:
    return Operation(f"has yet to {task}", lambda _: _raising(task), to_do=True)


def drop(name: str) -> Operation:
    return Operation(f"drops `{name}`", lambda data: f"{data} removeKey: #{name}")


def keep(name: str, original: str, sure: bool) -> Operation:
    """Copies a value from the hook's argument."""

    def write(data: str) -> str:
        put = f"{data} at: #{name} put: ({original} at: #{name})"
        return (
            put if sure else f"({original} includesKey: #{name}) ifTrue: [{put}] ifFalse: [{data}]"
        )

    return Operation(f"keeps `{name}`", write)


def stored_type(field: Field) -> Type | None:
    evidence = types.literal_type(field.default)
    if field.meaning is None:
        return None if evidence == types.NIL else evidence
    if evidence == types.NIL:
        return types.union([field.meaning, types.NIL])
    return field.meaning


class Drafter:
    """Drafts for one step. `keys` is what reaches it, or None if that is not known."""

    def __init__(
        self, shape: Shape, keys: Mapping[str, Key] | None, lineage: types.Lineage
    ) -> None:
        self.shape, self.keys, self.lineage = shape, keys, lineage

    def is_sure(self, field: Field) -> bool:
        key = (self.keys or {}).get(field.name)
        return bool(key and key.sure) and not field.may_be_absent

    def carry(self, old: Field, new: Field, kind: Type | None = None) -> Operation:
        """Renames or converts a value, or both."""
        kind = kind or stored_type(old)
        sure = self.is_sure(old)
        if converted("v", kind, new, self.lineage) is None:
            target = f"{new.type}" if old.name == new.name else f"#{new.name} :: {new.type}"
            return to_do(f"convert #{old.name} from {kind} to {target}")
        fallback = ""
        if not sure and unset_outcome(self.shape, new, self.lineage):
            # Reconcile could not fill the new field, so data without the old one gets its default.
            fallback = f" ifAbsent: [{old.default or _raising(f'give #{new.name} a value')}]"

        def write(data: str) -> str:
            value = converted(f"({data} at: #{old.name}{fallback})", kind, new, self.lineage)
            put = f"{data} at: #{new.name} put: {value}"
            return put if old.name == new.name else f"({put}) removeKey: #{old.name}"

        renames = f"renames `{old.name}` to `{new.name}`"
        summary = f"converts `{old.name}` to `{new.type}`" if old.name == new.name else renames
        return Operation(summary, guarded(old.name, sure or bool(fallback), write))

    def delegate(self, ancestor: str, step: int, needs: list[Field]) -> Operation:
        def write(data: str) -> str:
            return f"{ancestor} {hook_selector(step)} {data}"

        whole: Callable[[str], str] = write
        for field in needs:
            whole = guarded(field.name, self.is_sure(field), whole)
        return Operation(f"runs the step of `{ancestor}`", whole)

    def plan(self, difference: Difference, renames: Mapping[str, str]) -> list[Operation]:
        """Covers the whole difference: what is not renamed is dropped."""
        added = {field.name: field for field in difference.added}
        operations = [
            self.carry(field, added[renames[field.name]])
            if field.name in renames
            else drop(field.name)
            for field in difference.dropped
        ]
        operations += [self.carry(change.old, change.new) for change in difference.misfits]
        return operations + [
            to_do(f"give #{name} a value")
            for name, field in added.items()
            if name not in renames.values() and unset_outcome(self.shape, field, self.lineage)
        ]


def likeness(old: Field, new: Field) -> float:
    spelling = SequenceMatcher(None, old.name.lower(), new.name.lower()).ratio()
    score = 4 * spelling
    if stored_type(old) == stored_type(new):
        score += 2
    if old.default == new.default:
        score += 1
    return score


def likely_renames(
    difference: Difference, given: Mapping[str, str] | None = None
) -> dict[str, str]:
    """Pairs dropped with added fields, the most alike first. This is a guess."""
    renames = dict(given or {})
    dropped, added = difference.dropped[:30], difference.added[:30]
    scored = [(likeness(old, new), old.name, new.name) for old in dropped for new in added]
    for score, old, new in sorted(scored, key=lambda each: -each[0]):
        is_plausible = score >= _PLAUSIBLE or len(scored) == 1
        is_taken = old in renames or new in renames.values()
        if is_plausible and not is_taken:
            renames[old] = new
    return renames
