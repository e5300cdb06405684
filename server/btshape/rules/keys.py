"""Keys that a hook reads and the data lacks, or writes and no shape declares."""

from collections.abc import Iterator, Set
from functools import partial

from btshape.analysis.classes import ClassAnalysis
from btshape.chains.arrival import Fault, unset_outcome
from btshape.edits.text import Fix, insert, replace, statement_separator
from btshape.evaluator.values import Symbol, spell
from btshape.rules.chain_faults import (
    by_site,
    data_from,
    failure,
    grouped,
    is_key,
    nearest,
    written_in,
)
from btshape.rules.findings import finding_on
from btshape.rules.rule import Finding, Rule
from btshape.syntax.declarations import Method
from btshape.syntax.nodes import Send, Span, symbol_name, walk

MISSING_KEY = Rule(
    "missing-key",
    "warning",
    "Chains",
    """
    A hook reads a key with no guard, and data of some version lacks it or may lack it. `at:` then
    raises: the actor is left suspended, or the envelope cannot be unpacked.

    Nothing is defaulted between steps. Data from v1 reaches `migrateFromV2:` without the fields
    that v2 added, and a `late` field may never have been set. Guard the read:

    ```beamtalk
    class migrateFromV2: old =>
      (old includesKey: #labels) ifFalse: [^old]
      old at: #labels put: ((old at: #labels) splitOn: ";")
    ```
    """,
)
UNDECLARED_KEY = Rule(
    "undeclared-key",
    "warning",
    "Chains",
    """
    A hook writes a key that no later step reads and no later shape declares. Reconcile drops it
    with only a line in the log. It is usually misspelt, or a String where a Symbol is needed.
    """,
)


def check_keys(analysis: ClassAnalysis) -> Iterator[Finding]:
    for faults in grouped(analysis, MISSING_KEY, by_site):
        fault = faults[0]
        assert fault.step and fault.site and fault.field is not None
        hook, name = analysis.declaration.hooks[fault.step], fault.field
        reader = fault.site.selector if isinstance(fault.site, Send) else "the read"
        verb = "has no" if all(each.detail == "has no" for each in faults) else "may lack"
        message = (
            f"`{analysis.name}` {data_from(faults)} {verb} "
            f"`{spell(fault.value)}`{_why(analysis, fault)}; "
            f"`{reader}` raises and {failure(analysis)}. Guard the read or correct the key."
        )
        fixes = partial(_mend_read, analysis, hook, fault)
        yield finding_on(analysis, MISSING_KEY, message, hook.place(fault.site), [name], fixes)
    for faults in grouped(analysis, UNDECLARED_KEY, lambda fault: (fault.step, fault.value)):
        fault = faults[0]
        assert fault.step and fault.field is not None
        hook, name = analysis.declaration.hooks[fault.step], fault.field
        write = written_in(hook, name)
        place = hook.place(write[0]) if write else hook.selector_span
        options = nearest(name, analysis.shape.fields)
        advice = f"Did you mean `#{options[0]}`?" if options else "Declare it or correct the key."
        message = (
            f"`{analysis.name}` declares no `{spell(fault.value)}`, so reconcile drops what "
            f"`{hook.node.selector}` puts there for {data_from(faults)}. {advice}"
        )
        corrections = _corrections(analysis, place, options) if write else []
        yield finding_on(
            analysis, UNDECLARED_KEY, message, place, [name], partial(list, corrections)
        )


def _why(analysis: ClassAnalysis, fault: Fault) -> str:
    name, shapes = fault.field or "", analysis.chain.shapes
    if type(fault.value) is not Symbol:
        return " (keys are Symbols)"
    stored = shapes[fault.start].fields.get(name) if fault.start in shapes else None
    if stored and stored.may_be_absent:
        return (
            " (it is `late`)"
            if stored.late
            else f" (it joined v{fault.start} after that was locked)"
        )
    added = next(
        (v for v, shape in shapes.items() if v > fault.start and name in shape.fields), None
    )
    return f" (added in v{added})" if added and not stored else ""


def _corrections(analysis: ClassAnalysis, place: Span, names: list[str]) -> list[Fix]:
    return [
        Fix(f"Change the key to `#{name}`", [replace(analysis.source, place, f"#{name}")])
        for name in names
    ]


def _mend_read(analysis: ClassAnalysis, hook: Method, fault: Fault) -> Iterator[Fix]:
    site, name, step = fault.site, fault.field or "", fault.step or 0
    if not isinstance(site, Send) or not site.arguments or not is_key(site.arguments[0], name):
        return
    keys = analysis.chain.keys_before(step) or {}
    # A guard on a key that no data has would only hide the mistake.
    if name not in keys or type(fault.value) is not Symbol:
        sure = [key for key, known in keys.items() if known.sure]
        yield from _corrections(analysis, hook.place(site.arguments[0]), nearest(name, sure))
        return
    yield from _skip_step(analysis, hook, name, keys.keys() - {name})
    shapes = [shape for version, shape in analysis.chain.shapes.items() if version >= fault.start]
    default = next((shape.fields[name].default for shape in shapes if name in shape.fields), None)
    if default and (site.selector == "at:" or site.selector.startswith("get:")):
        simple = (
            default if not any(character.isspace() for character in default) else f"({default})"
        )
        guard = f" ifAbsent: [{default}]" if site.selector == "at:" else f" default: {simple}"
        edit = insert(analysis.source, hook.place(site).end, guard)
        yield Fix(f"Guard the read with the default `{default}`", [edit])


def _skip_step(
    analysis: ClassAnalysis, hook: Method, name: str, other_keys: Set[str]
) -> Iterator[Fix]:
    """Only for a hook that is about this key alone, and whose fields reconcile can fill."""
    body = hook.node.body or ()
    named = {symbol_name(node) for node in walk(*body)}
    fields = (field for field in analysis.shape.fields.values() if field.name in named)
    unfilled = any(unset_outcome(analysis.shape, field, analysis.lineage) for field in fields)
    if len(body) == 1 and named.isdisjoint(other_keys) and not unfilled:
        data, start = hook.node.parameters[0].name, hook.place(body[0]).start
        guard = f"({data} includesKey: #{name}) ifFalse: [^{data}]"
        edit = insert(analysis.source, start, guard + statement_separator(analysis.source, start))
        yield Fix(f"Guard the read: skip this step when `#{name}` is absent", [edit])
