"""What else a change may mean, beyond renames and drops. Each reading is a guess."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.wording import listed
from btshape.edits.nesting import Move, move_in, move_out
from btshape.edits.operations import Drafter, Operation
from btshape.edits.pairing import Pairing, is_telling_name
from btshape.edits.splitting import merge, split
from btshape.inference.program import method_of
from btshape.shapes import types
from btshape.shapes.classes import Class, Classes
from btshape.shapes.difference import Difference, Retype
from btshape.shapes.family import descendants
from btshape.shapes.model import Field, Shape
from btshape.syntax.nodes import Type, spell_symbol

_MOST_CHOICES = 6
_MOST_PARTS = 5


class Refactoring(NamedTuple):
    title: str
    sources: Sequence[Field]  # as they were
    targets: Sequence[Field]  # as they are
    plan: Callable[[Drafter], list[Operation]]
    is_likely: bool = False  # more so than a rename or a drop

    def rest_of(self, difference: Difference) -> Difference:
        names = {field.name for field in (*self.sources, *self.targets)}
        return Difference(
            [field for field in difference.added if field.name not in names],
            [field for field in difference.dropped if field.name not in names],
            [change for change in difference.retyped if change.new.name not in names],
        )

    def along_with(self, other: "Refactoring") -> "Refactoring":
        """Itself alone if the two concern one field."""
        names = {field.name for field in (*self.sources, *self.targets)}
        if any(field.name in names for field in (*other.sources, *other.targets)):
            return self
        return Refactoring(
            "; ".join(sorted([*self.title.split("; "), other.title])),
            [*self.sources, *other.sources],
            [*self.targets, *other.targets],
            lambda drafter: self.plan(drafter) + other.plan(drafter),
            self.is_likely,
        )

    def suits(self, difference: Difference) -> bool:
        """Whether another class has changed in this way too."""
        new = [*difference.added, *(change.new for change in difference.misfits)]
        has_sources = {field.name for field in self.sources} <= {*difference.harmed_names}
        return has_sources and all(target in new for target in self.targets)


def refactorings(analysis: ClassAnalysis, difference: Difference) -> list[Refactoring]:
    """Each includes what is likely of the other fields."""
    found = [*_nestings(analysis, difference), *_unnestings(analysis, difference)]
    found += _member_changes(difference.misfits)
    likely = [each for each in found if each.is_likely]
    if not any(field in difference.dropped for each in likely for field in each.sources):
        found += _splits_and_merges(analysis, difference)
    whole = (reduce(Refactoring.along_with, likely, each) for each in found)
    return [*{each.title: each for each in whole}.values()]


# ---- Nested Values ----


def _value_in(classes: Classes, field: Field, near: str) -> Class | None:
    """The one Value class that the field is declared to hold, but for `nil`."""
    kind = types.without_nil(field.meaning or types.NIL)
    is_own_class = kind.kind == "name" and kind.name in types.own_names(kind)
    found = classes.find(kind.name, near) if is_own_class else None
    return found if found and classes.shape(found).is_value else None


def _nestings(analysis: ClassAnalysis, difference: Difference) -> Iterator[Refactoring]:
    classes = analysis.classes
    holders = [(field, None) for field in difference.added]
    for holder, former in [*holders, *((each.new, each.old) for each in difference.misfits)]:
        found = _value_in(classes, holder, analysis.found.path)
        if found is None or not _can_build(analysis, found):
            continue
        if former and any(_names_class(former, it) for it in analysis.lineage(analysis.name)):
            continue
        value = classes.shape(found)
        sources = [former, *difference.dropped] if former else difference.dropped
        # One that held such a Value already is renamed or widened, not wrapped.
        sources = [each for each in sources if not _names_class(each, value.name)]
        for moves, is_by_name in _matchings(sources, value, holder):
            outers = [move.outer for move in moves]
            if former is None or former in outers:
                parts = (_described(outer, inner) for outer, inner in moves)
                title = f"Moved {listed(parts, mark='')} into `{holder.name}`"
                plan = partial(move_in, holder, value, moves)
                yield Refactoring(title, outers, [holder], plan, is_by_name or former is not None)


def _can_build(analysis: ClassAnalysis, value: Class) -> bool:
    """A hook runs in its class's process, so it cannot ask about instances of its own family."""
    shape = analysis.classes.shape(value)
    is_family = analysis.name in (value.name, *shape.ancestors)
    has_own_new = any(each.method("new:", True) for each in analysis.classes.ancestry(value))
    return shape.has_instances and shape.complete and not is_family and not has_own_new


def _names_class(field: Field, name: str) -> bool:
    return any(member.name == name for member in types.members(field.meaning or types.NIL))


def _unnestings(analysis: ClassAnalysis, difference: Difference) -> Iterator[Refactoring]:
    if not difference.added:
        return
    near, base = analysis.found.path, analysis.baseline.base
    for holder in difference.dropped:
        now = _value_in(analysis.classes, holder, near)
        today = analysis.classes.shape(now) if now else None
        then = _value_in(base.classes, holder, near) if base else None
        stored = base.classes.shape(then) if base and then else today
        if stored is None:
            continue
        classes = analysis.classes
        family = [now, *descendants(classes, analysis.project.index, now)] if now else []
        names = dict.fromkeys(
            [*stored.fields, *(n for it in family[1:] for n in it.own_field_names)]
        )
        getters = [
            name
            for name in (today.fields if today else ())
            if not any(method_of(classes, each, name, class_side=False) for each in family)
        ]
        targets = [each for each in difference.added if not _names_class(each, stored.name)]
        for moves, is_by_name in _matchings(targets, stored, holder):
            parts = (_described(inner, outer) for outer, inner in moves)
            title = f"Moved {listed(parts, mark='')} out of `{holder.name}`"
            taken = {move.inner.name for move in moves}
            if left := [name for name in names if name not in taken]:
                title += f", without its {listed(left)}"
            plan = partial(move_out, holder, getters, moves)
            yield Refactoring(title, [holder], [move.outer for move in moves], plan, is_by_name)


def _matchings(
    outers: list[Field], value: Shape, holder: Field
) -> Iterator[tuple[list[Move], bool]]:
    """The pairs that names tell (True), then all that types make plausible (False)."""
    # `homeCity` belongs to `home`, and `workCity` then does not.
    prefixed = [it for it in outers if it.name != holder.name and it.name.startswith(holder.name)]
    if len(prefixed) >= len(value.fields):
        outers = prefixed
    fields = {field.name: field for field in outers}
    same = {name: name for name in fields if name in value.fields}
    pairs = Pairing(Difference([*value.fields.values()], outers, [])).likeliest(same)
    moves = [Move(it, value.fields[pairs[name]]) for name, it in fields.items() if name in pairs]
    named = [move for move in moves if is_telling_name(move.outer.name, move.inner.name)]
    if named:
        yield named, True
    if len(moves) > len(named):
        yield moves, False


def _described(old: Field, new: Field) -> str:
    return f"`{old.name}`" if old.name == new.name else f"`{old.name}` (as `{new.name}`)"


# ---- Members of a Symbol union ----


def _member_changes(misfits: list[Retype]) -> Iterator[Refactoring]:
    for old, new, *_ in misfits:
        was, now = types.symbols_in(old.meaning), types.symbols_in(new.meaning)
        gone = [name for name in was if name not in now]
        come = [name for name in now if name not in was]
        if not gone or not now:
            continue
        default = types.literal_type(new.default)
        usual = default.name if default and default.kind == "symbol" else now[0]
        likeliest = dict.fromkeys(gone, usual) | _likely_members(gone, come)
        # The first member that is gone is asked about; any others stay with their likeliest.
        choices = [*dict.fromkeys([likeliest[gone[0]], *come, *now])][:_MOST_CHOICES]
        for choice in choices:
            members = likeliest | {gone[0]: choice}
            parts = (f"`{spell_symbol(a)}` became `{spell_symbol(b)}`" for a, b in members.items())
            title = f"{listed(parts, mark='')} in `{new.name}`"
            if choice in was and choice in _symbols_as_keys(old.meaning):
                title += ", overwriting its entry"
            plan = partial(_with_members, old, new, members)
            is_rename = choice == choices[0] and all(each in come for each in members.values())
            yield Refactoring(title, [old], [new], plan, is_rename)


def _symbols_as_keys(kind: Type | None) -> list[str]:
    if kind is None or not kind.arguments:
        return []
    own = types.symbols_in(kind.arguments[0]) if kind.name == "Dictionary" else []
    return [*own, *(name for each in kind.arguments for name in _symbols_as_keys(each))]


def _likely_members(gone: list[str], come: list[str]) -> dict[str, str]:
    """Members are paired as fields are: by name, then by place."""
    return Pairing(Difference([*map(Field, come)], [*map(Field, gone)], [])).likeliest()


def _with_members(
    old: Field, new: Field, members: dict[str, str], drafter: Drafter
) -> list[Operation]:
    return [drafter.carry(old, new, members=members)]


# ---- Splits and merges ----


def _splits_and_merges(analysis: ClassAnalysis, difference: Difference) -> Iterator[Refactoring]:
    added, dropped, _ = difference
    old, new = (listed(field.name for field in fields) for fields in (dropped, added))
    if len(dropped) == 1 and 1 < len(added) <= _MOST_PARTS:
        plan = partial(split, dropped[0], added)
        yield Refactoring(f"Split {old} into {new}", dropped, added, plan)
    if len(added) == 1 and 1 < len(dropped) <= _MOST_PARTS:
        # Names that were never stored together are one field's, at different times.
        names = {field.name for field in dropped}
        if any(names <= record.shape.fields.keys() for record in analysis.records):
            plan = partial(merge, dropped, added[0])
            yield Refactoring(f"Merged {old} into {new}", dropped, added, plan)
