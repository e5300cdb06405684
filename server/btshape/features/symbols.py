"""Symbols and code lenses."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import chain, islice
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.project import ProjectAnalysis
from btshape.analysis.verdicts import VerdictState, verdicts
from btshape.analysis.wording import listed
from btshape.features.homes import home_titles
from btshape.features.standing import standing_findings
from btshape.syntax.declarations import Method
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source

_MOST_RESULTS = 200
_MOST_DROPS_IN_A_LENS = 3


class SymbolKind(Enum):
    CLASS = auto()
    FIELD = auto()
    METHOD = auto()
    ALIAS = auto()
    PROTOCOL = auto()


class Symbol(NamedTuple):
    name: str
    kind: SymbolKind
    span: Span
    name_span: Span
    detail: str = ""
    children: tuple["Symbol", ...] = ()


class Lens(NamedTuple):
    class_name: str
    span: Span
    title: str


def _method(method: Method) -> Symbol:
    name = method.node.selector
    if method.node.class_side:
        name = f"class {name}"
    return Symbol(name, SymbolKind.METHOD, method.span, method.selector_span)


def document_symbols(source: Source) -> list[Symbol]:
    outline = source.full_outline
    symbols = [*map(_method, outline.other_methods)]
    for name, alias in outline.aliases.items():
        span = alias.name_span
        symbols.append(Symbol(name, SymbolKind.ALIAS, span, span, str(alias.type)))
    for protocol in outline.protocols:
        span = Span(protocol.start, protocol.end)
        symbols.append(Symbol(protocol.name, SymbolKind.PROTOCOL, span, span))
    for each in outline.classes:
        members = [
            Symbol(slot.name, SymbolKind.FIELD, slot.span, slot.name_span, str(slot.type or ""))
            for slot in each.slots
        ]
        members += [_method(method) for method in each.methods if not method.node.owner]
        symbols += [_method(method) for method in each.methods if method.node.owner]
        members.sort(key=lambda member: member.span)
        version = f"v{each.version}" if each.clauses and each.version else ""
        symbols.append(
            Symbol(each.name, SymbolKind.CLASS, each.span, each.name_span, version, tuple(members))
        )
    return sorted(symbols, key=lambda symbol: symbol.span)


def workspace_symbols(sources: list[Source], query: str) -> list[tuple[Source, Symbol]]:
    """Classes whose name holds the letters in order, then fields that hold the query."""
    matches = chain(_matching_types(sources, query), _matching_fields(sources, query))
    return list(islice(matches, _MOST_RESULTS))


def _matching_types(sources: list[Source], query: str) -> Iterator[tuple[Source, Symbol]]:
    pattern = "".join(f"[^{letter}]*+{letter}" for letter in map(re.escape, query[:100]))
    letters = re.compile(pattern, re.IGNORECASE)
    named = [
        (name, source) for source in sources for name in source.headers.names if letters.match(name)
    ]
    named.sort(key=lambda pair: (query.lower() not in pair[0].lower(), len(pair[0])))
    for name, source in named:
        if found := source.outline.named(name):
            yield source, Symbol(name, SymbolKind.CLASS, found.span, found.name_span)
        elif alias := source.outline.aliases.get(name):
            yield source, Symbol(name, SymbolKind.ALIAS, alias.name_span, alias.name_span)


def _matching_fields(sources: list[Source], query: str) -> Iterator[tuple[Source, Symbol]]:
    if not query:
        return
    declared = re.compile(rf"(?:state|field):\s*\w*{re.escape(query)}", re.IGNORECASE)
    for source in sources:
        if not declared.search(source.text):
            continue
        for found in source.outline.classes:
            for slot in found.slots:
                if query.lower() in slot.name.lower():
                    field = Symbol(
                        slot.name, SymbolKind.FIELD, slot.span, slot.name_span, found.name
                    )
                    yield source, field


def lenses(project: ProjectAnalysis, source: Source) -> Iterator[Lens]:
    for analysis in project.classes_in(source.path):
        is_versioned = analysis.declaration.clauses and analysis.version
        parts = [_chain_title(analysis)] if is_versioned else []
        if parts := [*parts, *home_titles(analysis)]:
            yield Lens(analysis.name, analysis.declaration.name_span, " · ".join(parts))


def _chain_title(analysis: ClassAnalysis) -> str:
    steps = [step for step in analysis.declaration.hooks if step < analysis.version]
    noun = "migration" if len(steps) == 1 else "migrations"
    title = f"v{analysis.version} · {len(steps)} {noun}"
    states = {verdict.state for verdict in verdicts(analysis)}
    # Verdicts are only about the class's own chain, and its earlier versions.
    if any(standing_findings(analysis)):
        states.add(VerdictState.FAULTY)
    for worst in (VerdictState.FAULTY, VerdictState.NOT_CHECKED):
        if worst in states:
            return f"{title} · {worst}"
    if VerdictState.SAFE not in states:
        return title
    drops = _drops(analysis)
    return f"{title} · safe, drops {listed(drops, mark='')}" if drops else f"{title} · safe"


def _drops(analysis: ClassAnalysis) -> list[str]:
    """What the newest data loses comes first."""
    newest_first = reversed(verdicts(analysis))
    names = [*dict.fromkeys(name for verdict in newest_first for name in verdict.dropped)]
    if len(names) > _MOST_DROPS_IN_A_LENS:
        names[_MOST_DROPS_IN_A_LENS - 1 :] = [f"{len(names) - _MOST_DROPS_IN_A_LENS + 1} more"]
    return names
