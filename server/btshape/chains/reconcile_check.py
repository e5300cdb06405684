"""Compares what comes out of the last hook with the current shape, as reconcile will."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from btshape.chains.faults import Fault, FieldLost, LeftUnset, ReusedName, UndeclaredKey, WrongType
from btshape.chains.renames import is_botched
from btshape.chains.shortcuts import Shortcut
from btshape.chains.states import State, stored_identity
from btshape.chains.steps import Gap, StepResult
from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.interpreter import default_value
from btshape.evaluator.messages.json_text import NESTED
from btshape.evaluator.misfits import first_misfit, wanted_type
from btshape.evaluator.origins import IdentityKind
from btshape.evaluator.reconcile import WhenAbsent, unset_outcome, when_absent
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import origins_of
from btshape.evaluator.values import Symbol, Unknown, Value, is_optional, sure_type, symbol, type_of
from btshape.shapes import types
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Field, Shape
from btshape.syntax.nodes import Type, symbol_name, walk


def _has_unknown_elements(value: Value, wanted: Type) -> bool:
    """For a collection that a hook has made, where the field says what its elements are."""
    if type(value) is not Unknown or value.stored or value.type is None:
        return False
    bare = {each.name for each in types.members(value.type) if not each.arguments}
    return any(
        each.name in bare and not all(map(types.says_nothing, each.arguments))
        for each in types.members(wanted)
    )


class Shapes(NamedTuple):
    by_version: Mapping[int, Shape]  # in order, ending with the one that data is reconciled to
    before_edit: Sequence[Shape]  # what the last version is on record as


class ReconcileCheck:
    """Finds the `faults`, the `dropped` fields and any `gap` of data that was stored at `start`.

    With a `shortcut` the results stop early, and only the keys that it leaves open are judged.
    """

    def __init__(
        self,
        classes: Classes,
        found: Class,
        shapes: Shapes,
        start: int,
        stored: Shape | None,
        results: list[StepResult],
        shortcut: Shortcut | None,
    ) -> None:
        self._classes = classes
        self._found = found
        self._current = shapes.by_version[max(shapes.by_version)]
        self._before_edit = shapes.before_edit
        self._start = start
        self._stored = stored
        self._later = {
            version: shape for version, shape in shapes.by_version.items() if version > start
        }
        self._results = results
        self._shortcut = shortcut
        self._open_fields = [
            field
            for name, field in self._current.fields.items()
            if not (shortcut and shortcut.settles(symbol(name)))
        ]
        self.faults: list[Fault] = []
        self.dropped: list[str] = []
        self.gap: Gap | None = None
        self.has_other_gap = False  # than the type of what a hook has written
        if not self._current.complete:
            self._unchecked("part of the class or an ancestor does not parse or cannot be found")
        paths = [(state, self._faults_on(state)) for state in results[-1].states]
        for state, faults in paths:
            for fault in faults:
                if fault not in self.faults and self._is_certain(fault, state, paths):
                    self.faults.append(fault)

    def _is_certain(
        self, fault: Fault, state: State, paths: list[tuple[State, list[Fault]]]
    ) -> bool:
        if not state.doubtful:
            return True
        others = [facts for result in self._results for facts in result.dead_ends]
        others += [other.facts for other, faults in paths if fault not in faults]
        if state.facts.is_unavoidable(others):
            return True
        self._unchecked("its conditions depend on each other in ways that cannot be followed")
        return False

    def _unchecked(self, reason: str, is_of_a_written_value: bool = False) -> None:
        self.gap = self.gap or Gap(reason)
        self.has_other_gap |= not is_of_a_written_value

    def _lineage(self, name: str) -> Sequence[str]:
        return self._classes.lineage(name, self._found.path)

    def _faults_on(self, state: State) -> list[Fault]:
        if state.has_discarded:
            return []
        faults: list[Fault] = [*self._undeclared_keys(state)]
        faults += self._losses(state, has_stray_key=bool(faults))
        # A likely rename or a misspelt key is why a new field stays unset.
        explains_unset = bool(faults)
        if state.data.rest:
            self._unchecked("some of its keys are not known")
        for field in self._open_fields:
            value = state.data.items.get(symbol(field.name))
            may_be_absent = value is None or is_optional(value)
            if may_be_absent and not state.data.rest and (unset := self._unset(field)):
                if explains_unset:
                    self._unchecked(f"`{field.name}` is left unset")
                else:
                    faults.append(unset)
            if value is not None and field.known and (misfit := self._misfit(state, field, value)):
                faults.append(misfit)
        return faults

    def _undeclared_keys(self, state: State) -> list[UndeclaredKey]:
        return [
            UndeclaredKey(self._start, self._stored, key, step)
            for key, step in state.writers.items()
            if key in state.data.items and self._is_undeclared(key, step)
        ]

    def _is_undeclared(self, key: Value, step: int) -> bool:
        if type(key) is Symbol and self._may_be_declared_after(step, str(key)):
            return False
        before = [result for result in self._results if result.step < step][-1]
        was_there = any(key in state.data.items for state in before.states)
        # A hook that maps over all values does not mean each key that it meets.
        sees_all = any(each.sees_all_keys for each in self._results if each.step == step)
        if was_there and sees_all and not self._hook_names(step, key):
            return False
        if any(key in result.keys_read for result in self._results if result.step > step):
            return False
        return not any(self._hook_names(at, key) for at in self._found.hook_steps if at > step)

    def _may_be_declared_after(self, step: int, name: str) -> bool:
        if not self._current.surely_lacks(name):
            return True
        if self._stored is None and step + 1 not in self._later:
            return True
        shapes = (shape for version, shape in self._later.items() if version > step)
        return not all(shape.surely_lacks(name) for shape in shapes)

    def _hook_names(self, step: int, key: Value) -> bool:
        hook = self._found.hook(step)
        if hook is None or hook.body is None:
            return False
        return any(symbol_name(node) == str(key) for node in walk(*hook.body))

    def _losses(self, state: State, has_stray_key: bool) -> list[FieldLost]:
        """Also notes the fields that are dropped, be it on purpose."""
        if self._stored is None:
            return []
        losses = []
        states = self._results[-1].states
        for name, field in self._stored.fields.items():
            if not self._is_dropped(state, field):
                continue
            is_handled = name in state.fields_read or name in state.fields_removed
            # A value that another path needs was looked at, and is not needed on this one.
            if not is_handled and any(self._is_used_up(other, field) for other in states):
                if name not in self._current.fields:
                    continue
            if name not in self.dropped:
                self.dropped.append(name)
            loss = self._loss(state, self._stored, name)
            if loss and not is_handled and not self._is_reset_on_some_paths(state, field):
                losses.append(loss)
            elif loss and is_handled and not has_stray_key and self._is_botched(loss):
                losses.append(replace(loss, is_botched=True))
        return losses

    def _is_reset_on_some_paths(self, state: State, field: Field) -> bool:
        """A hook that chooses between the stored value and a new one means to replace it."""
        key = symbol(field.name)
        if key not in state.data.items or field.name not in self._current.fields:
            return False
        others = (other for other in self._results[-1].states if key in other.data.items)
        return any(not self._is_dropped(other, field) for other in others)

    def _is_used_up(self, state: State, field: Field) -> bool:
        return field.name in state.fields_read and not self._is_dropped(state, field)

    def _is_botched(self, loss: FieldLost) -> bool:
        """Judged on data that was stored just before the step; older data shares its losses."""
        field = loss.stored.fields[loss.field]
        if len(self._results) < 2 or self._results[1].step != loss.step:
            return False
        stored, result = self._results[:2]
        if any(self._is_used_up(state, field) for state in result.states):
            return False
        after = next(shape for version, shape in self._later.items() if version > result.step)
        added = [after.fields[name] for name in loss.added if name in after.fields]
        return is_botched(stored, result, field, added)

    def _is_dropped(self, state: State, field: Field) -> bool:
        """Whether the stored value neither arrives nor has a part in anything that does."""
        name = field.name
        key = symbol(name)
        value = state.data.items.get(key)
        is_declared = name in self._current.fields or (
            self._shortcut is not None and key in self._shortcut.conforming
        )
        if value is not None and is_declared:
            is_untouched = key not in state.writers
            if is_untouched or (type(value) is Unknown and value.stored == name):
                return False
            if name in state.fields_read and name in origins_of(value).fields:
                return False
        if name in state.fields_read:
            return name not in state.fields_carried and not state.facts.depends_on(name)
        was_absent = state.facts.present.get(stored_identity(name)) is False
        return not was_absent and not field.dropped

    def _loss(self, state: State, stored: Shape, name: str) -> FieldLost | None:
        """None if the field is retired, and nothing suggests a rename."""
        shapes = [(self._start, stored), *self._later.items()]
        for (version, before), (next_version, after) in pairwise(shapes):
            if name in after.fields:
                continue
            added = tuple(new for new in after.fields if before.surely_lacks(new))
            if not added or not after.surely_lacks(name):
                return None
            hooked = [step for step in self._found.hook_steps if version <= step < next_version]
            step = hooked[-1] if hooked else version
            fails_on = tuple(new for new in added if self._fails_on(state, new))
            return FieldLost(self._start, stored, name, step, added, fails_on)
        return FieldLost(self._start, stored, name, state.writers.get(symbol(name)), added=())

    def _fails_on(self, state: State, name: str) -> bool:
        field = self._current.fields.get(name)
        if field is None or self._shortcut or state.data.rest or symbol(name) in state.data.items:
            return False
        return when_absent(self._current, field) is WhenAbsent.FAILS

    def _unset(self, field: Field) -> LeftUnset | None:
        if outcome := unset_outcome(self._current, field, self._lineage):
            return LeftUnset(self._start, self._stored, field.name, outcome)
        if field.default and not types.literal_type(field.default):
            run = Run(self._classes, self._found.path)
            try:
                default_value(run, self._found, field)
            except (Raised, NotFollowed) as error:
                run.unchecked(str(error))
            if run.gap:
                self._unchecked(f"in the default of `{field.name}`, {run.gap.reason}")
        return None

    def _misfit(self, state: State, field: Field, value: Value) -> ReusedName | WrongType | None:
        name = field.name
        step = state.writers.get(symbol(name))
        if step is None and self._stored and name in self._stored.fields:
            if retired_in := self._first_version_without(name):
                return ReusedName(self._start, self._stored, name, retired_in)
            if self._stored.fields[name].meaning == field.meaning:
                return None
        wanted = wanted_type(field)
        if wanted is None:
            return None
        actual = type_of(value)
        if actual and types.admits(wanted, actual, self._lineage):
            is_sure = sure_type(value) and not _has_unknown_elements(value, wanted)
            if is_sure and not first_misfit(self._classes, self._found.path, value, wanted):
                return None
        elif actual and self._surely_misfits(state, value, actual, wanted):
            return WrongType(self._start, self._stored, name, step, actual)
        reason = f"whether `{name}` arrives as `{field.type}` is not known"
        self._unchecked(reason, is_of_a_written_value=step is not None)
        return None

    def _first_version_without(self, name: str) -> int | None:
        for version, shape in self._later.items():
            if name not in shape.fields and shape.surely_lacks(name):
                return version
        if any(shape.surely_lacks(name) for shape in self._before_edit):
            return self._current.version
        return None

    def _surely_misfits(self, state: State, value: Value, actual: Type, wanted: Type) -> bool:
        """For a value whose type `wanted` does not admit."""
        if state.facts.tested_out_of_sight.overlaps(origins_of(value)):
            return False
        if type(value) is Unknown and value.declared:
            return True
        # A computed type is an upper bound, and a class out of sight may have any ancestors.
        names = map(types.class_name, (*types.members(actual), *types.members(wanted)))
        if any(name and self._lineage(name)[-1] != "ProtoObject" for name in names):
            return False
        may_fit = [self._may_fit(wanted, case) for case in types.members(actual)]
        # Of the types that a loop may leave or that JSON may hold, some may never occur.
        is_json = any(NESTED in case.arguments for case in types.members(actual))
        if is_json or (type(value) is Unknown and value.identity.kind is IdentityKind.SUMMARY):
            return not any(may_fit)
        return not all(may_fit)

    def _may_fit(self, wanted: Type, actual: Type) -> bool:
        if types.overlaps(wanted, actual, self._lineage):
            return True
        return any(
            one.kind == "name"
            and (one.name, len(one.arguments)) == (other.name, len(other.arguments))
            and all(map(self._may_fit, one.arguments, other.arguments))
            for one in types.members(wanted)
            for other in types.members(actual)
        )
