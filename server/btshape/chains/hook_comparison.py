"""Whether two ways of migrating give the same result for the data that the first one accepts.

A sample shows a difference, and following every path shows that there is none.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from btshape.chains.comparisons import Differs, Hook, NotCompared
from btshape.chains.hook_results import require_dictionary
from btshape.chains.probes import Clues, probes
from btshape.chains.sameness import differences
from btshape.chains.states import stored_state
from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.facts import Facts
from btshape.evaluator.interpreter import default_value, hooks_between, run_hook
from btshape.evaluator.reconcile import reconcile
from btshape.evaluator.run import Run, every_path
from btshape.evaluator.spelling import key_name, spell
from btshape.evaluator.unknowns import is_known
from btshape.evaluator.values import Dict, Unknown, Value, symbol
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Shape

_MOST_SUSPECTS = 8


def hooks_of(classes: Classes, found: Class, first: int, end: int) -> list[Hook]:
    return [Hook(classes, found, node) for _, node in hooks_between(found, first, end)]


class _Results(NamedTuple):
    before: Dict
    after: Dict | None  # None if it raises


class Ways(NamedTuple):
    """Two that each stand for these steps of the class's chain."""

    steps: range
    before: Sequence[Hook]
    after: Sequence[Hook]


class _Paths:
    """What following every path has found."""

    def __init__(self) -> None:
        self.doubt: str | None = None
        self.keys: set[Value] = set()  # that either way looks at
        self.suspects: list[Facts] = []

    def note(self, run: Run, doubt: str | None) -> None:
        self.doubt = self.doubt or doubt
        self.keys |= run.keys_read | run.keys_touched
        if doubt and len(self.suspects) < _MOST_SUSPECTS:
            self.suspects.append(run.facts)


class HookComparison:
    """Data that went the first way was then reconciled to `fields`, at `version`."""

    def __init__(
        self, classes: Classes, found: Class, ways: Ways, version: int, fields: Collection[str]
    ) -> None:
        self._classes = classes
        self._found = found
        self._steps, self._before, self._after = ways
        self._fields = fields
        self._also_shipped = hooks_of(classes, found, self._steps.stop, version)
        self._later = hooks_of(classes, found, version, found.version or 1)

    def on(self, starts: Sequence[Shape]) -> Differs | NotCompared | None:
        """None if they do the same to data that was stored in any of these shapes."""
        doubt = None
        for stored in starts:
            paths = _Paths()
            self._follow_every_path(stored, paths)
            if differs := self._try_samples(stored, paths):
                return differs
            doubt = doubt or paths.doubt
        return NotCompared(doubt) if doubt else None

    def _new_run(self) -> Run:
        return Run(self._classes, self._found.path)

    def _follow_every_path(self, stored: Shape, paths: _Paths) -> None:
        data = stored_state(tuple(stored.fields.values()), stored.complete).data
        try:
            for run in every_path(self._new_run):
                paths.note(run, self._doubt_on_path(run, stored, data))
        except NotFollowed as error:
            paths.doubt = paths.doubt or str(error)

    def _doubt_on_path(self, run: Run, stored: Shape, data: Dict) -> str | None:
        """None if both surely give the same."""
        try:
            results = self._results(run, stored, data)
            keys = results and self._differing_keys(run, results)
        except NotFollowed as error:
            return run.gap.reason if run.gap else str(error)
        if run.gap:
            return run.gap.reason
        return "they compute their results in different ways" if keys else None

    def _results(self, run: Run, stored: Shape, data: Dict) -> _Results | None:
        """None for data that was never migrated. Raises NotFollowed."""
        earlier = hooks_of(self._classes, self._found, stored.version or 1, self._steps.start)
        try:
            data = _through(run, earlier, data)
            before = _through(run, self._before, data)
        except Raised:
            return None
        try:
            return _Results(before, _through(run, self._after, data))
        except Raised:
            return _Results(before, None)

    def _differing_keys(self, run: Run, results: _Results) -> list[Value]:
        """None differs if later steps and reconcile make up for it. Raises NotFollowed."""
        before, after = results
        if after is None:
            return [*before.items] or [symbol("")]  # raising differs even from an empty result
        keys = differences(run, before, after)
        if not keys:
            return []
        return keys if self._differs_in_the_end(run, before, after, keys) else []

    def _differs_in_the_end(self, run: Run, before: Dict, after: Dict, keys: list[Value]) -> bool:
        gap = run.gap
        try:
            shipped = [_through(run, self._also_shipped, it) for it in (before, after)]
            shipped[0] = self._without_leftovers(*shipped)
            ends = [self._arrived(run, _through(run, self._later, it)) for it in shipped]
            if run.gap is gap:
                return bool(differences(run, *ends))
        except (Raised, NotFollowed):
            pass
        # With later steps out of sight, a key that one result leaves behind may do no harm.
        fields = self._classes.shape(self._found).fields
        if not any(key_name(key) in fields or _is_in_both(key, before, after) for key in keys):
            raise NotFollowed("a later step cannot be followed")
        run.gap = gap
        return True

    def _without_leftovers(self, before: Dict, after: Dict) -> Dict:
        """A hook that now removes a key which reconcile dropped anyway gives the same result."""
        kept = (key for key in before.items if key in after.items or key_name(key) in self._fields)
        return before.with_items({key: before.items[key] for key in kept})

    def _arrived(self, run: Run, data: Dict) -> Dict:
        """Raises Raised and NotFollowed."""
        shape = self._classes.shape(self._found)
        if not shape.complete:
            return data
        items = {key: item for key, item in data.items.items() if run.is_present(item)}
        if data.rest and any(symbol(name) not in items for name in shape.fields):
            return data  # the keys that are not known may be any of those fields
        return reconcile(shape, Dict(items), lambda it: default_value(run, self._found, it)).fields

    def _try_samples(self, stored: Shape, paths: _Paths) -> Differs | None:
        unknown = stored_state(tuple(stored.fields.values()), complete=True).data
        clues = Clues(paths.keys, paths.suspects, [it.node for it in (*self._before, *self._after)])
        untouched = {key: it for key, it in unknown.items.items() if key not in paths.keys}
        for sample in probes(self._classes, self._found, stored, clues):
            run = self._new_run()
            run.has_samples = True
            try:
                results = self._results(run, stored, Dict(untouched | sample))
                keys = self._differing_keys(run, results) if results else []
            except NotFollowed:
                continue
            if results and keys and run.is_certain and _is_evident(results, keys):
                return _shown(stored, Dict(sample), results, keys)
        return None


def _through(run: Run, hooks: Sequence[Hook], data: Dict) -> Dict:
    today = run.classes, run.near
    try:
        for hook in hooks:
            run.classes, run.near = hook.classes, hook.found.path
            data = require_dictionary(run, run_hook(run, hook.found, hook.node, data))
    finally:
        run.classes, run.near = today
    return data


def _is_in_both(key: Value, one: Dict, other: Dict) -> bool:
    return key in one.items and key in other.items


def _is_evident(results: _Results, keys: list[Value]) -> bool:
    """Two unknown values that were computed in different ways may well be equal."""
    if results.after is None:
        return True
    for key in keys:
        pair = (results.before.items.get(key), results.after.items.get(key))
        if None in pair or all(each is not None and _is_plain(each) for each in pair):
            return True
    return False


def _is_plain(value: Value) -> bool:
    return is_known(value) or (type(value) is Unknown and value.stored is not None)


def _shown(stored: Shape, sample: Dict, results: _Results, keys: list[Value]) -> Differs:
    before, after = results
    if after is None:
        keys = [key for key, item in before.items.items() if is_known(item)]

    def part(result: Dict) -> str:
        items = {key: result.items[key] for key in keys if key in result.items}
        return f"`{spell(Dict(items))}`" if items or not keys else f"no `{spell(keys[0])}`"

    fields = tuple(map(key_name, keys)) if after else ()
    return Differs(stored.version or 1, spell(sample), part(before), after and part(after), fields)
