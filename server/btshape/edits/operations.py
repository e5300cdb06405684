"""The things that a drafted hook does, each as Beamtalk source and as promises."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from btshape.chains.keys import Key
from btshape.edits.conversions import Conversion, conversion
from btshape.edits.forms import Form, joined
from btshape.edits.forms import stored_type as stored_type
from btshape.edits.pairing import Renames
from btshape.edits.promises import Drops, Feeds, Fills, Moves, Promise
from btshape.evaluator.reconcile import unset_outcome
from btshape.shapes import types
from btshape.shapes.difference import Difference
from btshape.shapes.model import Field, Shape
from btshape.shapes.naming import hook_selector
from btshape.syntax.nodes import Type

TO_DO = "TODO: "


class Operation(NamedTuple):
    summary: str
    write: Callable[[str], str]  # from the name of the variable that holds the data
    promises: tuple[Promise, ...] = ()
    to_do: bool = False  # it raises, because a suspended actor keeps its state
    is_guess: bool = False


def promises_of(operations: Sequence[Operation]) -> list[Promise]:
    return [promise for operation in operations for promise in operation.promises]


def guarded(key: str, sure: bool, write: Callable[[str], str]) -> Callable[[str], str]:
    if sure:
        return write
    return lambda data: f"({data} includesKey: #{key}) ifTrue: [{write(data)}] ifFalse: [{data}]"


def raising(task: str) -> str:
    text = task.replace("\\", "\\\\").replace('"', '""').replace("{", "\\{").replace("}", "\\}")
    return f'self error: "{TO_DO}{text}"'


def to_do(task: str, *promises: Promise) -> Operation:
    return Operation(f"has yet to {task}", lambda _: raising(task), promises, to_do=True)


def fill_by_hand(name: str) -> Operation:
    return to_do(f"give #{name} a value", Fills(name))


def drop(name: str) -> Operation:
    return Operation(f"drops `{name}`", lambda data: f"{data} removeKey: #{name}", (Drops(name),))


def keep(name: str, original: str, sure: bool) -> Operation:
    """Copies a value from the hook's argument."""

    def write(data: str) -> str:
        put = f"{data} at: #{name} put: ({original} at: #{name})"
        return (
            put if sure else f"({original} includesKey: #{name}) ifTrue: [{put}] ifFalse: [{data}]"
        )

    return Operation(f"keeps `{name}`", write, (Fills(name),))


class Drafter:
    """Drafts for one step. `keys` is what reaches it, or None if that is not known.

    `forms` tells the same for each known shape by itself.
    """

    def __init__(
        self, shape: Shape, keys: Form | None, lineage: types.Lineage, forms: Sequence[Form] = ()
    ) -> None:
        self.shape, self.keys, self.lineage = shape, keys, lineage
        self.forms = forms or ([] if keys is None else [keys])

    @staticmethod
    def of_forms(shape: Shape, forms: Sequence[Form], lineage: types.Lineage) -> "Drafter":
        return Drafter(shape, joined(forms) if forms else None, lineage, forms)

    def _key(self, name: str) -> Key | None:
        return self.keys.get(name) if self.keys else None

    def is_sure(self, field: Field) -> bool:
        key = self._key(field.name)
        return bool(key and key.sure) and not field.may_be_absent

    def _kind_of(self, old: Field) -> tuple[Type | None, bool]:
        """The type of what arrives under the field's name, and whether that is only assumed."""
        key = self._key(old.name)
        members = types.members(key.type) if key and key.type else ()
        if telling := [member for member in members if not types.says_nothing(member)]:
            return types.union(telling), len(telling) < len(members)
        return stored_type(old), key is not None or old.meaning is None

    def conversion(
        self, old: Field, new: Field, members: Mapping[str, str] | None = None
    ) -> Conversion | None:
        kind, is_assumed = self._kind_of(old)
        found = conversion(kind, new, self.lineage, is_assumed, members)
        # A value that did not fit before the rename has a warning of its own.
        is_plain_rename = old.name != new.name and old.meaning == new.meaning
        return Conversion() if found is None and is_plain_rename else found

    def carry(
        self,
        old: Field,
        new: Field,
        is_only_source: bool = True,
        members: Mapping[str, str] | None = None,
    ) -> Operation:
        """Renames or converts a value, or both. `members` says what some Symbols have become."""
        change = self.conversion(old, new, members)
        if change is None:
            target = f"{new.type}" if old.name == new.name else f"#{new.name} :: {new.type}"
            task = f"convert #{old.name} from {self._kind_of(old)[0]} to {target}"
            return to_do(task, Feeds(old.name, new.name))
        fallback = ""
        if is_only_source and self._falls_back(old, new):
            fallback = f" ifAbsent: [{former_default(old, new)}]"

        def write(data: str) -> str:
            value = change.of(f"({data} at: #{old.name}{fallback})")
            put = f"{data} at: #{new.name} put: {value}"
            return put if old.name == new.name else f"({put}) removeKey: #{old.name}"

        renames = f"renames `{old.name}` to `{new.name}`"
        return Operation(
            f"converts `{old.name}` to `{new.type}`" if old.name == new.name else renames,
            guarded(old.name, self.is_sure(old) or bool(fallback), write),
            ((Moves if change.changes_nothing else Feeds)(old.name, new.name),),
            is_guess=change.is_guess,
        )

    def _falls_back(self, old: Field, new: Field) -> bool:
        """Reconcile could not fill the new field, so data without the old one gets its default."""
        has_new_already = old.name != new.name and self._key(new.name) is not None
        is_needed = not self.is_sure(old) and unset_outcome(self.shape, new, self.lineage)
        return bool(is_needed) and not has_new_already

    def _carry_all(self, sources: list[Field], new: Field) -> list[Operation]:
        """Several names that one field has had, of which any data has one at most."""
        operations = [self.carry(old, new, len(sources) == 1) for old in sources]
        if not unset_outcome(self.shape, new, self.lineage):
            return operations
        names = [new.name, *(old.name for old in sources)]
        is_fed = all(any(n in form and form[n].sure for n in names) for form in self.forms)
        has_fallback = len(sources) == 1 and self._falls_back(sources[0], new)
        if is_fed or has_fallback:
            return operations
        return [*operations, self._fill(sources[0], new)]

    def _fill(self, old: Field, new: Field) -> Operation:
        value = former_default(old, new)
        if old.default:
            change = conversion(stored_type(old), new, self.lineage) or Conversion()
            value = change.of(f"({value})") if not change.changes_nothing else value

        def write(data: str) -> str:
            return f"{data} at: #{new.name} put: ({data} at: #{new.name} ifAbsent: [{value}])"

        return Operation(f"fills `{new.name}`", write)

    def delegate(
        self, ancestor: str, step: int, needs: list[Field], promises: Sequence[Promise] = ()
    ) -> Operation:
        def write(data: str) -> str:
            return f"{ancestor} {hook_selector(step)} {data}"

        whole: Callable[[str], str] = write
        for field in needs:
            whole = guarded(field.name, self.is_sure(field), whole)
        return Operation(f"runs the step of `{ancestor}`", whole, tuple(promises))

    def plan(self, difference: Difference, renames: Renames) -> list[Operation]:
        """Covers the whole difference: what is not renamed is dropped."""
        added = {field.name: field for field in difference.added}
        sources: dict[str, list[Field]] = {}
        for field in difference.dropped:
            if renames.get(field.name) in added:
                sources.setdefault(renames[field.name], []).append(field)
        operations = []
        for field in difference.dropped:
            target = renames.get(field.name, "")
            if target not in sources:
                operations.append(drop(field.name))
            elif field is sources[target][0]:
                operations += self._carry_all(sources[target], added[target])
        operations += [self.carry(change.old, change.new) for change in difference.misfits]
        return operations + [
            fill_by_hand(name)
            for name, field in added.items()
            if name not in sources
            and not self.is_sure(field)
            and unset_outcome(self.shape, field, self.lineage)
        ]


def former_default(old: Field, new: Field) -> str:
    return old.default or raising(f"give #{new.name} a value")
