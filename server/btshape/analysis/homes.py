"""Where the instances of a class live: in actors, in other classes' state, or as bytes."""

from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.wording import inside
from btshape.inference import program
from btshape.inference.bodies import Site
from btshape.inference.flow import held_in
from btshape.inference.holders import fields_holding, values_held_by, values_in
from btshape.inference.kinds import (
    UNKNOWN,
    Form,
    Kinds,
    classes_in,
    has_form,
    instance_of,
    without_nil,
)
from btshape.inference.stores import Reading, files_with_stores, stores_in
from btshape.shapes import stdlib
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Field
from btshape.shapes.tree import reachable_packages
from btshape.storage.envelopes import gets_envelope
from btshape.tracking.answers import tracked


class Holding(NamedTuple):
    holder: Class
    field: str
    between: tuple[Class, ...]  # the Values that lie between, outermost first

    @property
    def route(self) -> str:
        return f"held{inside(self.between)} in `{self.field}` of `{self.holder.name}`"


class StoredAs(StrEnum):
    INSTANCE = "stored"
    DICTIONARY = "rebuilt"


class Storing(NamedTuple):
    form: StoredAs
    site: Site
    is_writer: bool
    between: tuple[Class, ...]
    path: str  # of the file whose call writes or reads the bytes

    @property
    def route(self) -> str:
        code = f"`{self.site.body.title}`"
        if self.form is StoredAs.DICTIONARY:
            return f"rebuilt from a stored Dictionary by {code}"
        way = inside(self.between)
        return f"stored{way} by {code}" if self.is_writer else f"stored{way} and read by {code}"


# ---- Held ----


@tracked
def holdings(value: ClassAnalysis) -> list[Holding]:
    """By the outermost holders, whose hooks are the ones that can run."""
    project = value.project
    return [each for each in _all_holdings(value) if is_outermost(project.of(each.holder))]


def is_outermost(holder: ClassAnalysis) -> bool:
    """A Value that is itself held or serialised never meets its hooks."""
    if not holder.shape.is_value:
        return True
    if storings(holder):
        return False
    around = {each.holder for each in _all_holdings(holder)}
    # Values that hold each other are all outermost.
    of = holder.project.of
    return all(any(it.holder is holder.found for it in _all_holdings(of(each))) for each in around)


@tracked
def _all_holdings(value: ClassAnalysis) -> list[Holding]:
    if not program.is_value(value.classes, value.found) or value.is_transient:
        return []
    of = value.project.of
    around = enclosing_fields(value.classes, value.found, lambda owner: _keeps_state(of(owner)))
    return [each for each in around if _runs_hooks_on(of(each.holder), each.field)]


def enclosing_fields(
    classes: Classes, value: Class, keeps_state: Callable[[Class], bool]
) -> Iterator[Holding]:
    """Every field that holds it at any depth, the nearest first."""
    between: dict[Class, tuple[Class, ...]] = {value: ()}
    pending = [value]
    for inner in pending:
        for owner, field in fields_holding(classes, inner):
            if not keeps_state(owner):
                continue
            yield Holding(owner, field, between[inner])
            if program.is_value(classes, owner) and owner not in between:
                between[owner] = (owner, *between[inner])
                pending.append(owner)


@tracked
def _keeps_state(analysis: ClassAnalysis) -> bool:
    return analysis.has_lasting_instances


@tracked
def _runs_hooks_on(holder: ClassAnalysis, name: str) -> bool:
    """Whether only its hook can rebuild what the field holds."""
    shape = holder.shape
    if not shape.is_value:
        return "Actor" in shape.ancestors
    if is_migrated_by_itself(holder, shape.fields[name]):
        return False
    # Only a version shows that it is ever packed into an envelope.
    held = values_inside(holder.classes, instance_of(holder.found))
    return any(each.declares_version for each in held)


def is_migrated_by_itself(holder: ClassAnalysis, field: Field) -> bool:
    """In a nested envelope. A List gets one too, but its elements do not."""
    is_of_the_project = field.type is not None and field.type.name not in stdlib.SUPERCLASS
    is_enveloped = holder.shape.is_value and gets_envelope(holder.classes, holder.found, field)
    return is_of_the_project and is_enveloped


def values_inside(classes: Classes, kinds: Kinds) -> dict[Class, tuple[Class, ...]]:
    """At any depth, each with the Values that lie between."""
    between: dict[Class, tuple[Class, ...]] = dict.fromkeys(values_in(classes, kinds), ())
    pending = [*between]
    for outer in pending:
        for inner in values_held_by(classes, outer):
            if inner not in between:
                between[inner] = (*between[outer], outer)
                pending.append(inner)
    return between


# ---- Stored ----


@tracked
def storings(value: ClassAnalysis) -> list[Storing]:
    if not program.is_value(value.classes, value.found):
        return []
    return storings_by_class(value.classes).get(value.found, [])


@tracked
def storings_by_class(classes: Classes) -> dict[Class, list[Storing]]:
    table: dict[Class, list[Storing]] = {}
    for path in files_with_stores(classes):
        for found, storing in stored_by(classes, path):
            table.setdefault(found, []).append(storing)
    return table


@tracked
def stored_by(classes: Classes, path: str) -> list[tuple[Class, Storing]]:
    writers, _, readers, _ = stores_in(classes, path)
    found = []
    for site, kinds in writers:
        for value, between in values_inside(classes, kinds).items():
            found.append((value, Storing(StoredAs.INSTANCE, site, True, between, path)))
    writes_dictionaries = any(kind.name == "Dictionary" for _, kinds in writers for kind in kinds)
    for reader in readers:
        if reader.reading is Reading.CONVERTED:
            continue
        is_rebuilt = reader.reading is Reading.REBUILT or (
            reader.reading is Reading.UPGRADED and writes_dictionaries
        )
        for value, between in values_inside(classes, reader.kinds).items():
            form = StoredAs.DICTIONARY if is_rebuilt and not between else StoredAs.INSTANCE
            # `new:` makes that very class.
            if form is StoredAs.INSTANCE or value in classes_in(reader.kinds):
                found.append((value, Storing(form, reader.site, False, between, path)))
    return found


class Untyped(NamedTuple):
    """The calls that may concern any Value."""

    writes: list[Site]
    partly_known_writes: list[Site]
    reads: list[Site]


@tracked
def untyped_calls(value: ClassAnalysis) -> Untyped:
    """In the packages that can see the class, or that its package can see."""
    tree = value.classes.tree
    home = tree.package_of(value.found.path)
    used = reachable_packages(tree, [home])
    total = Untyped([], [], [])
    for path, found in _untyped_by_file(value.classes).items():
        package = tree.package_of(path)
        if package in used or home in reachable_packages(tree, [package]):
            for sites, more in zip(total, found, strict=True):
                sites.extend(more)
    return total


@tracked
def _untyped_by_file(classes: Classes) -> dict[str, Untyped]:
    found = ((path, _untyped_in(classes, path)) for path in files_with_stores(classes))
    return {path: untyped for path, untyped in found if any(untyped)}


@tracked
def _untyped_in(classes: Classes, path: str) -> Untyped:
    writers, reads, readers, _ = stores_in(classes, path)
    claimed = {reader.origin for reader in readers if reader.reading is not Reading.CONVERTED}
    untyped = Untyped([], [], [site for site in reads if site not in claimed])
    for site, kinds in writers:
        if without_nil(kinds) in (UNKNOWN, ()):
            untyped.writes.append(site)
        elif any(map(_is_open, _at_any_depth(classes, kinds))):
            untyped.partly_known_writes.append(site)
    return untyped


def _at_any_depth(classes: Classes, kinds: Kinds) -> Iterator[Kinds]:
    yield kinds
    for value in values_inside(classes, kinds):
        yield from (held_in(classes, value, name) for name in classes.shape(value).fields)


def _is_open(kinds: Kinds) -> bool:
    return has_form(kinds, Form.UNKNOWN) or has_form(kinds, Form.READ)
