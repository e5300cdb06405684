"""Makes a current instance of stored data as a reader does: with `upgrade:`, or else `new:`."""

from typing import NamedTuple

from btshape.chains.dry_run import FUEL, Outcome, require_certainty
from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.interpreter import send
from btshape.evaluator.run import Run
from btshape.evaluator.values import ClassValue, Dict, Instance, Unknown, Value, class_of
from btshape.inference.serialising import UPGRADE
from btshape.shapes.classes import Class, Classes
from btshape.syntax.declarations import Method


class Rebuilt(NamedTuple):
    instance: Instance
    fields_not_given: set[tuple[str, str]]  # to `new:` at any depth, by class and name


class NotRebuilt(NamedTuple):
    outcome: Outcome
    reason: str


class _Upgrader(NamedTuple):
    holder: Class
    method: Method


class Rebuilder:
    def __init__(self, classes: Classes, found: Class) -> None:
        self._classes = classes
        self._found = found
        self._upgrader = _find_upgrader(classes, found) if classes.shape(found).is_value else None
        self.has_upgrader = self._upgrader is not None
        self.selector = UPGRADE if self.has_upgrader else "new:"

    def rebuild(self, stored: Instance | Dict) -> Rebuilt | NotRebuilt:
        found = self._found
        run = Run(self._classes, found.path, FUEL)
        try:
            result = send(run, ClassValue(found.name, found), self.selector, (stored,))
            require_certainty(run)
        except (Raised, NotFollowed) as error:
            has_failed = isinstance(error, Raised) and run.is_certain
            outcome = Outcome.FAILED if has_failed else Outcome.UNKNOWN
            return NotRebuilt(outcome, self._explained(run, error))
        return self._accepted(run, result)

    def _accepted(self, run: Run, result: Value) -> Rebuilt | NotRebuilt:
        if type(result) is Unknown:
            return NotRebuilt(Outcome.UNKNOWN, f"what `{self.selector}` answers is not known")
        name = self._found.name
        if type(result) is Instance and name in run.lineage(result.class_name):
            return Rebuilt(result, run.fields_not_given)
        reason = f"`{self.selector}` answers a `{class_of(result)}`, not a `{name}`"
        return NotRebuilt(Outcome.FAILED, reason)

    def _explained(self, run: Run, error: Raised | NotFollowed) -> str:
        reason, site = run.gap or (str(error), run.site)
        if self._upgrader is None:
            return f"in `{self._found.name} new:`, {reason}"
        holder, method = self._upgrader
        place = method.place(site) if site else method.selector_span
        line = holder.source.lines.line_of(place.start) + 1
        return f"in `{holder.name} {UPGRADE}` on line {line}, {reason}"


def _find_upgrader(classes: Classes, found: Class) -> _Upgrader | None:
    for holder in classes.ancestry(found):
        if node := holder.method(UPGRADE, True):
            declared = holder.source.full_outline.classes
            methods = (each for one in declared if one.name == holder.name for each in one.methods)
            return _Upgrader(holder, next(each for each in methods if each.node == node))
    return None
