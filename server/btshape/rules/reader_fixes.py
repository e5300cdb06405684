"""The fixes for a stored Value: its upgrader, and a call to that wherever it is read."""

import re
from collections.abc import Iterator

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.homes import storings
from btshape.analysis.stored import Failure, unknown_readers, written_around
from btshape.analysis.value_changes import value_change
from btshape.chains.pasts import changed_in, distances, may_merge_keys
from btshape.edits.hooks import extend
from btshape.edits.operations import Drafter
from btshape.edits.rebuilds import CannotRebuild, Rebuilder
from btshape.edits.text import Edit, Fix, deeper, replace
from btshape.edits.wrapping import wrapped
from btshape.inference.bodies import Site, locate
from btshape.inference.holders import values_in
from btshape.inference.kinds import NIL, UNKNOWN, Kinds, classes_in, join
from btshape.inference.receivers import declarer
from btshape.inference.search import field_uses
from btshape.inference.serialising import UPGRADE, answers_a_pair
from btshape.inference.stores import Reader, Reading
from btshape.rules.upgrader_fixes import (
    ValueDraft,
    drafts,
    hook_edits,
    hosted_by,
    own_upgraders,
    steps_of,
    upgrade_of,
    upgrader_edits,
)
from btshape.shapes.model import Shape
from btshape.shapes.tree import is_fetched
from btshape.syntax.nodes import Cascade, Compound, Match, Name, Parameter, Pattern, Send, Span


def reader_fixes(value: ClassAnalysis, failures: list[Failure]) -> Iterator[Fix]:
    outdated: dict[ClassAnalysis, Shape] = {}
    for _, past, _ in sorted(failures, key=lambda each: each.past[value.found].shape.version or 1):
        for found in distances(past, dict.fromkeys([value.found, *changed_in(past)])):
            outdated.setdefault(value.project.of(found), past[found].shape)
    readers = [*dict.fromkeys(each.reader for each in failures if each.reader)]
    may_lose = any(it.reader and may_merge_keys(it.past, it.reader.kinds) for it in failures)
    is_guess = may_lose or not readers
    readers = readers or _likely_readers(value)
    paths = [*(each.found.path for each in outdated), *(each.site.body.path for each in readers)]
    if any(map(is_fetched, paths)):
        return
    rebuilder = Rebuilder(value.classes, [each.found for each in outdated])
    try:
        at_each = (_call_at(_for_reader(value, rebuilder, each), each) for each in readers)
        calls = [*dict.fromkeys(edit for own in at_each for edit in own)]
        for reading, chosen in drafts(outdated):
            if None in steps_of(chosen[0]).values():
                yield from _under_new_names(chosen, rebuilder, calls)
            elif edits := _together(own_upgraders(chosen, rebuilder), calls):
                is_certain = not is_guess and all(each.is_certain for each in chosen)
                yield Fix(_title(value, reading, len(calls), bool(readers)), edits, is_certain)
    except CannotRebuild:
        return


def _likely_readers(value: ClassAnalysis) -> list[Reader]:
    """With none in sight, each call whose result is unknown may read what is written."""
    written = written_around(value, [each.site for each in storings(value) if each.is_writer])
    return [
        Reader(Reading.UNTYPED, it, written, it, it) for it in unknown_readers(value) if written
    ]


def _together(upgraders: list[Edit] | None, calls: list[Edit]) -> list[Edit]:
    return [] if upgraders is None else [*upgraders, *calls]


def _title(value: ClassAnalysis, reading: str, calls: int, has_readers: bool) -> str:
    verb = "extend" if value.found.method(UPGRADE, True) else "write"
    title = f"{verb} `{value.name} {UPGRADE}`"
    if calls:
        title += " and call it at the reader" if calls == 1 else f" and call it at {calls} readers"
    elif not has_readers:
        title += ", for you to call where it is read"
    return f"{reading}: {title}" if reading else title[0].upper() + title[1:]


def _for_reader(value: ClassAnalysis, rebuilder: Rebuilder, reader: Reader) -> Rebuilder:
    body = reader.site.body
    if body.holder:
        rebuilder = hosted_by(value.project.of(body.holder), rebuilder)
    return rebuilder._replace(is_opaque=True, host=body.holder if body.class_side else None)


def _call_at(rebuilder: Rebuilder, reader: Reader) -> list[Edit]:
    source, span = locate(rebuilder.classes, reader.site)
    node = reader.site.node
    if reader.reading is Reading.CONVERTED or _upgrades_all(
        rebuilder, reader, source.excerpt(span)
    ):
        return []
    if reader.reading is Reading.UPGRADED and isinstance(node, Send):
        # It would make an instance of its own class of a subclass's.
        family = rebuilder._replace(outdated=[*rebuilder.outdated, *classes_in(reader.kinds)])
        return _wrapped(
            family, reader, reader.site, Site(reader.site.body, node.arguments[0]), reader.kinds
        )
    if reader.reading is Reading.REBUILT and isinstance(node, Send):
        keyword = node.parts[0]
        start = span.start + keyword.start - node.start
        return [replace(source, Span(start, start + len("new:")), UPGRADE)]
    kinds = reader.kinds
    if reader.reading is Reading.UNTYPED:
        if isinstance(node, Send) and answers_a_pair(node):
            raise CannotRebuild
        kinds = join(kinds, UNKNOWN)  # what else it reads is left alone
    site = _innermost(reader)
    if site != reader.site:
        kinds = join(kinds, NIL)  # the rest of the expression may be there to replace a nil
    return _wrapped(rebuilder, reader, site, site, kinds)


def _upgrades_all(rebuilder: Rebuilder, reader: Reader, code: str) -> bool:
    """Whether the code already calls the upgrader of each outdated class that it may read."""
    if f"class {UPGRADE}" in code:
        return True
    outdated = [it for it in values_in(rebuilder.classes, reader.kinds) if it in rebuilder.outdated]
    called = set(re.findall(rf"(\w+)\s+{UPGRADE}", code))
    holder = reader.site.body.holder
    return all(it.name in called or ("self" in called and it is holder) for it in outdated)


def _wrapped(
    rebuilder: Rebuilder, reader: Reader, site: Site, data: Site, kinds: Kinds
) -> list[Edit]:
    """Puts what rebuilds the data in the site's place."""
    if any(isinstance(node, Cascade) and site.node in node.messages for node in site.body.nodes):
        raise CannotRebuild
    source, span = locate(rebuilder.classes, site)
    operand = source.excerpt(locate(rebuilder.classes, data)[1])
    is_grouped = isinstance(data.node, Compound) and data.node.kind == "group"
    if not is_grouped and not isinstance(data.node, Name):
        operand = f"({operand})"
    names = frozenset(re.findall(r"\w+", source.piece_at(span.start).text))
    # Without an annotation, only a class's name at the call shows later what is read there.
    inner = rebuilder._replace(
        near=source.path, taken=names, asks_for_the_class=reader.reading is Reading.TAKEN
    )
    rebuilt = inner.rebuilt(operand, kinds)
    lines = wrapped(f"({rebuilt})" if _is_an_operand(site) else rebuilt)
    # Further lines have to be indented more than the method's first.
    indent = source.lines.indent_at(span.start)
    below = indent if len(indent) > 2 else deeper(indent)
    return [replace(source, span, f"\n{below}".join(lines))]


def _innermost(reader: Reader) -> Site:
    """Where the data comes in, if that is part of the expression."""
    entry, site = reader.entry.node, reader.site.node
    is_inside = site.start <= entry.start and entry.end <= site.end
    return reader.entry if is_inside and not isinstance(entry, Parameter | Pattern) else reader.site


def _is_an_operand(site: Site) -> bool:
    for node in site.body.nodes:
        if isinstance(node, Send) and site.node in (node.receiver, *node.arguments):
            return True
        if isinstance(node, Compound) and node.kind != "group" and site.node in node.items:
            return True
        if isinstance(node, Match) and site.node in (node.subject, *(a.body for a in node.arms)):
            return True
    return False


def _under_new_names(
    chosen: list[ValueDraft], rebuilder: Rebuilder, calls: list[Edit]
) -> Iterator[Fix]:
    """A converted field gets another name, so that its key tells old data from new."""
    draft, *containers = chosen
    value = draft.analysis
    untold = [step for step, sign in steps_of(draft).items() if sign is None]
    last = draft.pending.step if draft.pending else value.version - 1
    change = value_change(value, draft.oldest)
    name = next((each for each in (*change.retyped, *change.converted)), None)
    if name is None or untold != [last] or not _has_it_alone(value, name):
        return
    old = value.shape.fields[name]
    new = old._replace(name=f"{name}V{last + 1}")
    renamed = (new if each.name == name else each for each in value.shape.fields.values())
    fields = {each.name: each for each in renamed}
    # The value has been converted by then, so the type that it was stored with says nothing.
    keys = {it: key._replace(type=None) for it, key in (value.drafter(last).keys or {}).items()}
    move = Drafter(value.shape, keys or None, value.lineage).carry(old, new)
    if draft.pending:
        edits = hook_edits(draft._replace(operations=[*draft.operations, move]))
    else:
        edits = extend(value.found, last, [move], value.needs_annotations)
    upgrade = upgrade_of(draft, rebuilder, value.shape._replace(fields=fields))
    own = upgrader_edits(upgrade, value.needs_annotations)
    others = own_upgraders(containers, rebuilder)
    uses = field_uses(value.classes, value.project.index, value.found, name)
    if own is None or others is None or new.name in value.shape.fields:
        return
    respelt = [replace(use.source, use.span, use.respelled(new.name)) for use in uses.certain]
    title = f"Rename `{name}` to `{new.name}`, so that `{value.name} {UPGRADE}` can tell old data"
    if uses.doubtful:
        title += f" ({len(uses.doubtful)} possible uses are left)"
    yield Fix(title, [*dict.fromkeys(respelt), *edits, *own, *others, *calls])


def _has_it_alone(value: ClassAnalysis, field: str) -> bool:
    """Renaming it in a whole family would need a hook for each."""
    is_own = declarer(value.classes, value.found, field) is value.found
    return is_own and not any(value.descendants())
