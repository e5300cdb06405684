"""Symbols and code lenses."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from btshape.analysis.project import ProjectAnalysis
from btshape.analysis.verdicts import verdicts
from btshape.syntax.declarations import Method
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source

_MOST_RESULTS = 200


class Symbol(NamedTuple):
    name: str
    kind: str  # class, field, method, alias or protocol
    span: Span
    name_span: Span
    detail: str = ""
    children: tuple["Symbol", ...] = ()


class Lens(NamedTuple):
    class_name: str
    span: Span
    title: str


def _method(method: Method) -> Symbol:
    name = "class " * method.node.class_side + method.node.selector
    return Symbol(name, "method", method.span, method.selector_span)


def document_symbols(source: Source) -> list[Symbol]:
    outline = source.full_outline
    symbols = [*map(_method, outline.other_methods)]
    symbols += [
        Symbol(name, "alias", a.name_span, a.name_span, str(a.type))
        for name, a in outline.aliases.items()
    ]
    symbols += [Symbol(p.name, "protocol", Span(*p[:2]), Span(*p[:2])) for p in outline.protocols]
    for each in outline.classes:
        members = [
            Symbol(s.name, "field", s.span, s.name_span, str(s.type or "")) for s in each.slots
        ]
        members += [_method(method) for method in each.methods if not method.node.owner]
        symbols += [_method(method) for method in each.methods if method.node.owner]
        members.sort(key=lambda member: member.span)
        version = f"v{each.version}" if each.clauses and each.version else ""
        symbols.append(
            Symbol(each.name, "class", each.span, each.name_span, version, tuple(members))
        )
    return sorted(symbols, key=lambda symbol: symbol.span)


def workspace_symbols(sources: list[Source], query: str) -> list[tuple[Source, Symbol]]:
    """Classes whose name holds the letters in order, then fields that hold the query."""
    letters = re.compile(
        "".join(f"[^{c}]*+{c}" for c in map(re.escape, query[:100])), re.IGNORECASE
    )
    declared = re.compile(rf"(?:state|field):\s*\w*{re.escape(query)}", re.IGNORECASE)

    def search() -> Iterator[tuple[Source, Symbol]]:
        named = [
            (name, source)
            for source in sources
            for name in source.headers.names
            if letters.match(name)
        ]
        for name, source in sorted(
            named, key=lambda pair: (query.lower() not in pair[0].lower(), len(pair[0]))
        ):
            if found := source.outline.named(name):
                yield source, Symbol(name, "class", found.span, found.name_span)
            elif alias := source.outline.aliases.get(name):
                yield source, Symbol(name, "alias", alias.name_span, alias.name_span)
        for source in sources if query else ():
            for found in source.outline.classes if declared.search(source.text) else ():
                for slot in found.slots:
                    if query.lower() in slot.name.lower():
                        yield (
                            source,
                            Symbol(slot.name, "field", slot.span, slot.name_span, found.name),
                        )

    return list(islice(search(), _MOST_RESULTS))


def lenses(project: ProjectAnalysis, source: Source) -> Iterator[Lens]:
    for analysis in project.classes_in(source.path):
        if analysis.declaration.clauses and analysis.version:
            count = sum(step < analysis.version for step in analysis.declaration.hooks)
            parts = [f"v{analysis.version}", f"{count} migration{'s' * (count != 1)}"]
            states = {verdict.state for verdict in verdicts(analysis)}
            parts += [state for state in ("faulty", "not checked", "safe") if state in states][:1]
            yield Lens(analysis.name, analysis.declaration.name_span, " · ".join(parts))
