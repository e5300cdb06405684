"""Uses of a Symbol that a field's union no longer has."""

from collections.abc import Iterator
from functools import partial

from btshape.analysis.classes import ClassAnalysis
from btshape.edits.text import Fix, replace
from btshape.rules.findings import finding_on
from btshape.rules.rule import Finding, Group, Rule, Severity
from btshape.shapes import types
from btshape.shapes.naming import wither
from btshape.syntax.nodes import (
    Assign,
    FieldAccess,
    Match,
    Node,
    Pattern,
    Send,
    Span,
    Type,
    is_named,
    spell_symbol,
    symbol_name,
    ungrouped,
    walk,
)
from btshape.tracking.answers import tracked

STALE_MEMBER = Rule(
    "stale-union-member",
    Severity.WARNING,
    Group.REFERENCES,
    """
    A field's union of Symbols has lost a member, and the class still uses it for that field: as the
    default, or in an assignment, a wither, a comparison or a `match:` arm. Once the data is
    migrated, such a test never holds, and such a write stores a value that does not fit.

    Only the class's own methods and its subclasses' are searched, for uses through `self`. Where
    the union has gained a member, the fix changes the use to it, which is a guess.
    """,
)
_COMPARISONS = ("=:=", "=/=", "==", "/=", "equals:")


@tracked
def _lost_members(analysis: ClassAnalysis) -> dict[str, list[str]]:
    """By field, the Symbols that a record names and the field no longer admits."""
    lost: dict[str, list[str]] = {}
    for name, field in analysis.shape.fields.items():
        if not field.known or not types.symbols_in(field.meaning):
            continue
        for member in _former_members(analysis, name):
            if not types.admits(field.meaning, Type("symbol", member), analysis.lineage):
                lost.setdefault(name, []).append(member)
    return lost


def _former_members(analysis: ClassAnalysis, name: str) -> list[str]:
    fields = (record.shape.fields.get(name) for record in analysis.records)
    return [*dict.fromkeys(it for old in fields if old for it in types.symbols_in(old.meaning))]


def check_members(analysis: ClassAnalysis) -> Iterator[Finding]:
    for name, lost in _lost_members(analysis).items():
        for node, span in _values_for(analysis, name):
            if (member := symbol_name(node)) and member in lost:
                message = (
                    f"`{name}` of `{analysis.name}` can no longer be `{spell_symbol(member)}`. "
                    "Remove this use or name a current member."
                )
                fixes = partial(_changes, analysis, name, span)
                yield finding_on(analysis, STALE_MEMBER, message, span, [name], fixes)


def _values_for(analysis: ClassAnalysis, name: str) -> Iterator[tuple[Node, Span]]:
    """Whatever the class puts into the field or compares it with."""
    slot = analysis.declaration.slot(name)
    if slot and slot.default:
        yield slot.default, Span(slot.base + slot.default.start, slot.base + slot.default.end)
    for method in analysis.found.with_all_methods.methods:
        if not method.node.class_side:
            for node in walk(*method.node.body or ()):
                for value in _partners(analysis, node, name):
                    yield value, method.place(value)


def _partners(analysis: ClassAnalysis, node: Node, name: str) -> list[Node]:
    if isinstance(node, Assign) and _is_field(analysis, node.target, name):
        return [node.value]
    if isinstance(node, Match) and _is_field(analysis, node.subject, name):
        patterns: list[Pattern] = [arm.pattern for arm in node.arms]
        return [each.items[0] for each in patterns if each.kind == "literal"]
    if not isinstance(node, Send):
        return []
    if node.selector in _COMPARISONS:
        sides = [node.receiver, *node.arguments]
        return sides if any(_is_field(analysis, side, name) for side in sides) else []
    is_wither = analysis.shape.is_value and node.selector == wither(name)
    return [*node.arguments] if is_wither and is_named(node.receiver, "self") else []


def _is_field(analysis: ClassAnalysis, node: Node, name: str) -> bool:
    node = ungrouped(node)
    if isinstance(node, Send) and node.selector == name and is_named(node.receiver, "self"):
        methods = (each.method(name, False) for each in analysis.classes.ancestry(analysis.found))
        getter = next(filter(None, methods), None)
        if getter is None:
            return analysis.shape.is_value  # the compiler writes it
        return getter.body is not None and len(getter.body) == 1 and _is_slot(getter.body[0], name)
    return _is_slot(node, name)


def _is_slot(node: Node, name: str) -> bool:
    return isinstance(node, FieldAccess) and node.name == name and is_named(node.receiver, "self")


def _changes(analysis: ClassAnalysis, name: str, span: Span) -> Iterator[Fix]:
    """To each member that some record lacks."""
    fields = (record.shape.fields.get(name) for record in analysis.records)
    unions = [types.symbols_in(old.meaning) for old in fields if old]
    for member in types.symbols_in(analysis.shape.fields[name].meaning):
        if any(member not in each for each in unions):
            text = spell_symbol(member)
            yield Fix(f"Change to `{text}`", [replace(analysis.source, span, text)])
