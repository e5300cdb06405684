"""Runs the text of drafted operations on every known form of the data, against their promises."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from btshape.chains.hook_results import require_dictionary
from btshape.chains.states import stored_state
from btshape.edits.forms import Form
from btshape.edits.hooks import lines_of, signature
from btshape.edits.operations import TO_DO, Operation, promises_of
from btshape.edits.promises import Feeds, Moves, targets_of
from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.interpreter import run_hook
from btshape.evaluator.misfits import wanted_type
from btshape.evaluator.reconcile import unset_outcome
from btshape.evaluator.run import Run, every_path
from btshape.evaluator.unknowns import origins_of
from btshape.evaluator.values import Dict, Unknown, Value, sure_type, symbol
from btshape.shapes import types
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Field, Shape
from btshape.syntax.members import parse_piece
from btshape.syntax.nodes import MethodNode


class Breach(NamedTuple):
    """Why a draft cannot be vouched for."""

    reason: str
    is_proven: bool = True  # False if the evaluator merely cannot tell


class Trial(NamedTuple):
    """The operations that one class is to run at the end of one step."""

    found: Class
    operations: list[Operation]
    forms: Sequence[Form]  # what they are given
    after: Shape  # of the version that the step leads to
    later_hooks: Sequence[MethodNode]


def breaches(classes: Classes, trial: Trial) -> Iterator[Breach]:
    """`classes` has the methods that the operations call, as they will be."""
    hook = as_hook(trial.operations)
    if hook is None:
        yield Breach("it does not parse")
        return
    if not trial.forms:
        yield Breach("no shape of its data is known", is_proven=False)
    for form in trial.forms:
        given = data_of(form)
        try:
            for run in every_path(lambda: Run(classes, trial.found.path)):
                yield from _on_one_path(run, trial, hook, given)
        except NotFollowed as error:
            yield Breach(str(error), is_proven=False)


def data_of(form: Form) -> Dict:
    fields = (Field(name, meaning=key.type, late=not key.sure) for name, key in form.items())
    return stored_state(tuple(fields), complete=True).data


def as_hook(operations: list[Operation]) -> MethodNode | None:
    text = "\n    ".join([f"  {signature(1, typed=False)}", *lines_of(operations, "old")])
    member, *rest = parse_piece(text, "class")
    hook: MethodNode = member.node
    return None if rest or member.problem else hook


def _on_one_path(run: Run, trial: Trial, hook: MethodNode, given: Dict) -> list[Breach]:
    found: list[Breach] = []
    try:
        data = require_dictionary(run, run_hook(run, trial.found, hook, given))
        found += _Outcome(run, given, data).breaches(trial)
        for later in trial.later_hooks:
            data = require_dictionary(run, run_hook(run, trial.found, later, data))
    except Raised as error:
        found.append(Breach(f"it raises: {error.reason}", is_proven=TO_DO not in error.reason))
    if run.gap or run.doubtful:
        reason = run.gap.reason if run.gap else "its conditions cannot be followed"
        return [Breach(reason, is_proven=False)]
    return found


class _Outcome:
    """What one path has made of the data."""

    def __init__(self, run: Run, given: Dict, result: Dict) -> None:
        self._run, self._given, self._result = run, given, result

    def breaches(self, trial: Trial) -> Iterator[Breach]:
        promises = promises_of(trial.operations)
        targets = targets_of(promises)
        carried = [each for each in promises if isinstance(each, Moves | Feeds)]
        # A target that no source feeds on this path is a kept field like any other.
        carried = [each for each in carried if self._stored(each.source) is not None]
        unfed = {each.target for each in promises if isinstance(each, Moves | Feeds)}
        unfed -= {each.target for each in carried}
        kept = [name for name in trial.after.fields if name in unfed or name not in targets]
        kept = [name for name in kept if not self._is_untouched(name)]
        for promise in [*carried, *(Moves(name, name) for name in kept)]:
            if breach := self._broken(promise):
                yield breach
        moved = {each.target for each in promises if isinstance(each, Moves)}
        for field in trial.after.fields.values():
            if field.name in targets - moved and (breach := self._misfit(field)):
                yield breach
            if not trial.later_hooks and self._is_left_unset(trial.after, field):
                yield Breach(f"`{field.name}` is left unset", is_proven=False)

    def _is_untouched(self, name: str) -> bool:
        key = symbol(name)
        return self._result.items.get(key) is self._given.items.get(key)

    def _stored(self, name: str) -> Unknown | None:
        """None if the data lacks the key on this path."""
        value = self._given.items.get(symbol(name))
        return value if type(value) is Unknown and not self._is_absent(value) else None

    def _arrived(self, name: str) -> Value | None:
        value = self._result.items.get(symbol(name))
        return None if value is None or self._is_absent(value) else value

    def _is_absent(self, value: Value) -> bool:
        if type(value) is not Unknown or not value.optional:
            return False
        return self._run.facts.present.get(value.identity) is False

    def _broken(self, promise: Moves | Feeds) -> Breach | None:
        stored = self._stored(promise.source)
        if stored is None:
            return None
        arrived = self._arrived(promise.target)
        lost = Breach(f"`{promise.source}` does not arrive in `{promise.target}`")
        if arrived is None:
            return lost
        known = self._run.resolve(stored)
        if arrived == known or (type(arrived) is Unknown and arrived.identity == stored.identity):
            return None
        # Where the path has pinned the value down, a constant may be its translation.
        is_derived = promise.source in origins_of(arrived).fields or type(known) is not Unknown
        if not is_derived:
            return lost._replace(is_proven=not self._run.facts.depends_on(promise.source))
        if isinstance(promise, Feeds):
            return None
        return Breach(f"`{promise.source}` is changed on the way", is_proven=False)

    def _misfit(self, field: Field) -> Breach | None:
        arrived = self._arrived(field.name)
        wanted = wanted_type(field)
        if arrived is None or wanted is None or types.says_nothing(wanted):
            return None
        actual = sure_type(self._run.resolve(arrived))
        if actual and types.admits(wanted, actual, self._run.lineage):
            return None
        is_proven = actual is not None and not types.overlaps(wanted, actual, self._run.lineage)
        return Breach(f"`{field.name}` may not arrive as `{field.type}`", is_proven)

    def _is_left_unset(self, shape: Shape, field: Field) -> bool:
        is_absent = self._arrived(field.name) is None
        return is_absent and unset_outcome(shape, field, self._run.lineage) is not None
