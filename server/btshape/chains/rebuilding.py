"""Judges what some code has made of old Values, over every sample and path."""

from collections.abc import Callable, Iterator

from btshape.chains.old_data import Leaf, OldData
from btshape.chains.own_chain import skipped_fields
from btshape.chains.pasts import Harm, Past, Rebuilding, Trouble, may_merge_keys
from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.messages.tables import entries_now
from btshape.evaluator.misfits import first_misfit, wanted_type
from btshape.evaluator.run import FUEL, Run, every_path
from btshape.evaluator.unknowns import origins_of, parts
from btshape.evaluator.values import (
    Dict,
    Instance,
    Unknown,
    Value,
    elements_of,
    is_project_instance,
    symbol,
)
from btshape.inference.kinds import Kinds
from btshape.shapes import types
from btshape.shapes.classes import Class, Classes
from btshape.syntax.nodes import Type

_PLAIN = frozenset("Integer Float Number String Symbol Boolean True False Nil Binary".split())
# What comes out of one run, by the holder's field that it ends up in.
Results = dict[str, Value]


class Judge:
    """`targets` are the Values whose old instances have to be rebuilt, with the roots of each."""

    def __init__(
        self, classes: Classes, near: str, past: Past, targets: dict[Class, list[str]]
    ) -> None:
        self._data = OldData(past, [*targets])
        self.gap: str | None = None
        self._classes = classes
        self._near = near
        self._past = past
        self._targets = targets
        self._by_name = {found.name: found for found in targets}
        self._harms: dict[tuple[Class, str], Harm] = {}
        self._arrived: set[str] = set()  # the leaves that are where they belong
        self._rebuilt: set[int] = set()  # the old instances of which anything has arrived
        self._still_held: set[tuple[Class, str]] = set()

    def samples(self, root: str, kinds: Kinds) -> list[Value]:
        if may_merge_keys(self._past, kinds):
            self.gap = self.gap or "two keys of a Dictionary may become one"
        try:
            return self._data.samples(root, kinds)
        except NotFollowed as error:
            self.spoil_all(Trouble.NOT_FOLLOWED, str(error))
            return []

    def run(self, code: Callable[[Run], Results | None]) -> None:
        """The code answers None on a path that the data does not take."""
        fuel = 10 * FUEL
        try:
            for run in every_path(lambda: Run(self._classes, self._near, fuel)):  # noqa: B023
                self._one_path(run, code)
                fuel = run.fuel
        except NotFollowed as error:
            self.spoil_all(Trouble.NOT_FOLLOWED, str(error))

    def _one_path(self, run: Run, code: Callable[[Run], Results | None]) -> None:
        try:
            results = code(run)
        except Raised as error:
            if run.gap or run.doubtful:
                self.gap = self.gap or (run.gap.reason if run.gap else error.reason)
            if not run.doubtful:
                self.spoil_all(Trouble.NOT_FOLLOWED if run.gap else Trouble.RAISES, error.reason)
            return
        if run.gap:
            self.gap = self.gap or run.gap.reason
        for root, value in (results or {}).items():
            self._inspect(run, root, value)

    def spoil_all(self, trouble: Trouble, reason: str) -> None:
        self.gap = self.gap or reason
        for found, roots in self._targets.items():
            for root in roots:
                self._spoil(trouble, found, root, self._past[found].change.names, reason)

    def _spoil(
        self, trouble: Trouble, found: Class, root: str, fields: list[str], reason: str = ""
    ) -> None:
        self._harms.setdefault((found, root), Harm(trouble, found, root, tuple(fields), reason))

    def verdict(self) -> Rebuilding:
        lost: dict[tuple[Class, str], dict[str, None]] = {}
        for label, leaf in self._data.leaves.items():
            is_wanted = self._past[leaf.value].change.destinations.get(leaf.field)
            is_kept = leaf.instance in self._rebuilt or (leaf.value, leaf.root) in self._still_held
            if leaf.value in self._targets and is_wanted and is_kept and label not in self._arrived:
                lost.setdefault((leaf.value, leaf.root), {})[leaf.field] = None
        for (found, root), fields in lost.items():
            self._spoil(Trouble.LOST, found, root, [*fields])
        return Rebuilding([*self._harms.values()], self.gap or self._data.unseen)

    # ---- One result ----

    def _leaves_in(self, value: Value) -> dict[str, Leaf]:
        leaves = self._data.leaves
        return {label: leaves[label] for label in origins_of(value).fields if label in leaves}

    def _inspect(self, run: Run, root: str, value: Value) -> None:
        pending = [value]
        for part in pending:
            if is_project_instance(part):
                pending += self._in_instance(run, root, part)
            elif type(part) is Unknown:
                self._outside_any_instance(run, part)
            elif type(part) is Instance:
                pending.append(entries_now(run, part))
            elif type(part) is Dict:
                pending += [*part.items, *part.items.values(), *filter(None, [part.rest])]
            else:
                pending += elements_of(part) or ()

    def _outside_any_instance(self, run: Run, unknown: Unknown) -> None:
        """A number that is taken out of a Value is fine. Anything else may be the old Value."""
        leaves = self._leaves_in(unknown)
        self._arrived.update(leaves)
        is_one_field = any(leaf.unknown.identity == unknown.identity for leaf in leaves.values())
        if is_one_field or _is_plain(unknown.type):
            return
        reason = run.gap.reason if run.gap else f"a `{unknown.type}` cannot be looked into"
        places = [(leaf.value, leaf.root) for leaf in leaves.values()]
        if unknown.origins.is_opaque:
            places += self._untraceable()
        for found, root in places:
            if found in self._targets:
                names = self._past[found].change.names
                self._spoil(Trouble.NOT_FOLLOWED, found, root, names, reason)

    def _untraceable(self) -> list[tuple[Class, str]]:
        """The targets that have no plain field, by whose origin they could be found."""
        bare = (it for it, old in self._past.items() if len(old.contents) == len(old.shape.fields))
        return [(found, root) for found in bare for root in self._targets.get(found, ())]

    def _in_instance(self, run: Run, root: str, instance: Instance) -> Iterator[Value]:
        """Yields what it holds besides its own old fields."""
        found = self._by_name.get(instance.class_name)
        for key, value in instance.fields.items.items():
            leaves = self._leaves_in(value) if type(value) is Unknown else {}
            if found and leaves and all(leaf.value is found for leaf in leaves.values()):
                self._note_arrival(found, str(key), leaves)
            elif found and type(value) is not Unknown and not self._holds_instances(value):
                self._note_arrival(found, str(key), self._leaves_in(value))
            else:
                self._require_own_class(instance, str(key), leaves)
                yield value
        if found is None:
            return
        self._still_held.add((found, root))
        stale = self._stale_fields(run, found, instance)
        if stale or self._past[found].change.is_gone:
            roots = [leaf.root for leaf in self._leaves_in(instance).values()]
            for each in roots or {root} & {*self._targets[found]} or self._targets[found]:
                self._spoil(self._trouble(found, instance, stale), found, each, stale)
        elif not run.choices_made and self._past[found].change.names:
            self._require_every_step(found, instance)

    def _require_every_step(self, found: Class, instance: Instance) -> None:
        plain = (each for each in instance.fields.items.values() if type(each) is Unknown)
        own = [it for each in plain for it in self._leaves_in(each).values() if it.value is found]
        if len({leaf.instance for leaf in own}) != 1:
            return
        start = self._past[found].shape.version or 1
        old = self._data.fields_of(own[0])
        if names := skipped_fields(self._classes, found, start, old, instance.fields):
            self._spoil(Trouble.SKIPPED, found, own[0].root, names)

    def _trouble(self, found: Class, instance: Instance, stale: list[str]) -> Trouble:
        added = self._past[found].change.added
        are_given = [name in added and symbol(name) in instance.fields.items for name in stale]
        return Trouble.MISFIT if stale and all(are_given) else Trouble.STALE

    def _holds_instances(self, value: Value) -> bool:
        return any(map(is_project_instance, parts(value)))

    def _note_arrival(self, found: Class, field: str, leaves: dict[str, Leaf]) -> None:
        destinations = self._past[found].change.destinations
        for label, leaf in leaves.items():
            self._rebuilt.add(leaf.instance)
            if leaf.value is not found or field in destinations.get(leaf.field, ()):
                self._arrived.add(label)

    def _require_own_class(self, instance: Instance, key: str, leaves: dict[str, Leaf]) -> None:
        """An ancestor's upgrader makes an instance of the ancestor, with keys that it lacks."""
        found = self._classes.find(instance.class_name, self._near)
        for leaf in leaves.values():
            is_above = found is not leaf.value and found in self._classes.ancestry(leaf.value)
            if is_above and leaf.value in self._targets and key == leaf.field:
                reason = f"makes a `{instance.class_name}` of it"
                self._spoil(Trouble.LOST, leaf.value, leaf.root, [key], reason)

    def _stale_fields(self, run: Run, found: Class, instance: Instance) -> list[str]:
        change = self._past[found].change
        items = instance.fields.items
        stale = [name for name in change.dropped if symbol(name) in items]
        for name in (*change.retyped, *change.converted, *change.added):
            value = items.get(symbol(name))
            if value is None or not self._is_current(run, found, name, run.resolve(value)):
                stale.append(name)
        plain = (name for name in change.kept if name not in self._past[found].contents)
        return stale + [name for name in plain if not _is_as_stored(run, name, items)]

    def _is_current(self, run: Run, found: Class, name: str, value: Value) -> bool:
        change = self._past[found].change
        wanted = wanted_type(self._classes.shape(found).fields[name])
        if type(value) is Unknown and value.stored == name:
            if name in change.converted:
                return value.identity in run.questioned
            if value.assumed:
                return False
        return first_misfit(self._classes, found.path, value, wanted) is None


def _is_as_stored(run: Run, name: str, items: dict[Value, Value]) -> bool:
    value = items.get(symbol(name))
    if type(value) is Unknown:
        return value.stored == name or value.origins.is_opaque
    # A test may have shown which constant it is.
    return value is not None and run.choices_made > 0


def _is_plain(kind: Type | None) -> bool:
    return kind is not None and all(types.class_name(k) in _PLAIN for k in types.members(kind))
