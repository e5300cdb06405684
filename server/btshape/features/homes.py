"""Where a class lives, for hover, the lens and `show`."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.homes import StoredAs, holdings, storings, untyped_calls
from btshape.analysis.stored import stored_checks, unknown_readers
from btshape.analysis.wording import listed
from btshape.inference.bodies import Site, locate
from btshape.inference.holders import strays

_MOST_ROUTES = 6
_MOST_IN_A_LENS = 2
_TITLES = {"held": "held by", "stored": "stored by", "rebuilt": "rebuilt by"}


class Home(NamedTuple):
    kind: str  # actor, held, stored or rebuilt
    via: str  # the holder, or the class whose code writes or reads it
    path: str
    line: int


def homes(analysis: ClassAnalysis) -> list[Home]:
    found = []
    if "Actor" in analysis.shape.ancestors and analysis.has_instances:
        line = analysis.source.lines.line_of(analysis.declaration.name_span.start) + 1
        found.append(Home("actor", analysis.name, analysis.found.path, line))
    for holding in holdings(analysis):
        holder = analysis.project.of(holding.holder)
        line = holder.source.lines.line_of(holder.place_of(holding.field).start) + 1
        found.append(Home("held", holder.name, holder.found.path, line))
    for storing in storings(analysis):
        body = storing.site.body
        found.append(Home(storing.form, body.owner, body.path, _line_of(analysis, storing.site)))
    return [*dict.fromkeys(found)]


def _line_of(analysis: ClassAnalysis, site: Site) -> int:
    source, span = locate(analysis.classes, site)
    return source.lines.line_of(span.start) + 1


def home_titles(analysis: ClassAnalysis) -> Iterator[str]:
    """As in "held by Cart"."""
    names: dict[str, dict[str, None]] = {kind: {} for kind in _TITLES}
    for holding in holdings(analysis):
        names["held"][holding.holder.name] = None
    for storing in storings(analysis):
        names[storing.form][storing.site.body.owner] = None
    for kind, owners in names.items():
        if len(owners) > _MOST_IN_A_LENS:
            yield f"{_TITLES[kind]} {len(owners)} classes"
        elif owners:
            yield f"{_TITLES[kind]} {listed(owners, mark='')}"


def home_notes(analysis: ClassAnalysis) -> list[str]:
    if not analysis.shape.is_value or not analysis.has_instances:
        return []
    if analysis.project.index.is_provisional:
        return ["Where it lives will be known once the workspace has been read."]
    notes = [*_routes([*_ways_to_storage(analysis)])]
    notes += _routes([each.route for each in holdings(analysis)])
    if not notes and not analysis.is_transient:
        notes.append("No holder or store of it is in sight.")
    return [*notes, *_doubts(analysis)]


def _ways_to_storage(analysis: ClassAnalysis) -> Iterator[str]:
    written = {each.between for each in storings(analysis) if each.is_writer}
    for each in sorted(storings(analysis), key=lambda each: not each.is_writer):
        is_told = not each.is_writer and each.form is StoredAs.INSTANCE and each.between in written
        yield f"read by `{each.site.body.title}`" if is_told else each.route


def _routes(routes: list[str]) -> Iterator[str]:
    distinct = [*dict.fromkeys(routes)]
    if len(distinct) > _MOST_ROUTES:
        distinct[_MOST_ROUTES - 1 :] = [f"in {len(distinct) - _MOST_ROUTES + 1} more places"]
    if distinct:
        yield f"It is {'; '.join(distinct)}."


def _doubts(analysis: ClassAnalysis) -> Iterator[str]:
    writes, partly_known, reads = untyped_calls(analysis)
    calls = (
        (writes, "`serialize:`", "argument is unknown"),
        (partly_known, "`serialize:`", "argument is only partly known"),
        (
            unknown_readers(analysis) if storings(analysis) else reads,
            "`deserialize:`",
            "result is unknown",
        ),
    )
    astray = [] if analysis.is_transient else strays(analysis.classes, analysis.found)
    for sites, selector, lack in (
        *calls,
        (astray, "other", "argument it is, and whose receiver is unknown"),
    ):
        if sites:
            noun = "call" if len(sites) == 1 else "calls"
            places = listed(_place(analysis, site) for site in sites[:_MOST_ROUTES])
            yield f"Not followed: {len(sites)} {selector} {noun} whose {lack} ({places})."
    gaps = (each.gap for each in stored_checks(analysis) if each.is_certain and not each.failures)
    if gap := next(filter(None, gaps), None):
        yield f"Its readers rebuild old data, but were not checked in full: {gap}."


def _place(analysis: ClassAnalysis, site: Site) -> str:
    return f"{os.path.basename(site.body.path)}:{_line_of(analysis, site)}"
