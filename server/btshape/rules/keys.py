"""Keys that a hook reads and the data lacks, or writes and no shape declares."""

from collections.abc import Hashable, Iterator, Set
from functools import partial

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.drafts import shape_after
from btshape.chains.faults import MissingKey, UndeclaredKey
from btshape.edits.text import Fix, insert, replace, statement_separator
from btshape.evaluator.reconcile import unset_outcome
from btshape.evaluator.spelling import spell
from btshape.evaluator.values import Symbol
from btshape.rules.chain_faults import data_from, failing, grouped, is_key, nearest, written_in
from btshape.rules.findings import finding_on
from btshape.rules.migration_fixes import answers, fix_for, pairing_at
from btshape.rules.rule import Finding, Group, Rule, Severity
from btshape.shapes.difference import Difference
from btshape.shapes.model import Field
from btshape.syntax.declarations import Method
from btshape.syntax.nodes import Send, Span, symbol_name, walk

MISSING_KEY = Rule(
    MissingKey.code,
    Severity.WARNING,
    Group.CHAINS,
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

    A field that joined a version without a bump is missing from that version's first data. That is
    a warning if the lock shows that the shape without it shipped, and info if only git knows it.
    """,
)
UNDECLARED_KEY = Rule(
    UndeclaredKey.code,
    Severity.WARNING,
    Group.CHAINS,
    """
    A hook writes a key that no later step reads and no later shape declares. Reconcile drops it
    with only a line in the log. It is usually misspelt, or a String where a Symbol is needed.
    """,
)


def check_keys(analysis: ClassAnalysis) -> Iterator[Finding]:
    for missing in grouped(analysis, MissingKey, _by_read):
        yield _missing_key(analysis, missing)
    early: dict[Hashable, list[MissingKey]] = {}
    for fault in analysis.early_faults:
        early.setdefault(_by_read(fault), []).append(fault)
    for missing in early.values():
        yield _joined_later(analysis, missing)
    for undeclared in grouped(analysis, UndeclaredKey, lambda each: (each.step, each.key)):
        yield _undeclared_key(analysis, undeclared)


def _by_read(fault: MissingKey) -> Hashable:
    return fault.step, fault.site and fault.site.start, fault.field


def _joined_later(analysis: ClassAnalysis, faults: list[MissingKey]) -> Finding:
    """Only info, as nothing shows that the shape without the field ever ran."""
    fault = faults[0]
    hook = analysis.declaration.hooks[fault.step]
    message = (
        f"{failing(analysis, faults, is_sure=False)}: data from before the commit that added "
        f"`{spell(fault.key)}` lacks it. Guard this read."
    )
    place = hook.place_or_selector(fault.site)
    fixes = partial(_mend_read, analysis, hook, fault)
    finding = finding_on(analysis, MISSING_KEY, message, place, [fault.field], fixes)
    return finding._replace(severity=Severity.INFO)


def _missing_key(analysis: ClassAnalysis, faults: list[MissingKey]) -> Finding:
    fault = faults[0]
    hook = analysis.declaration.hooks[fault.step]
    starts = {each.start for each in faults}
    shapes = (trace.stored for trace in analysis.chain.traces if trace.start in starts)
    is_every_shape = all(any(each.stored == shape for each in faults) for shape in shapes)
    is_sure = is_every_shape and all(each.always for each in faults)
    key = f"`{spell(fault.key)}`"
    if why := _why_missing(analysis, fault):
        key += f" ({why})"
    message = (
        f"{failing(analysis, faults, is_sure)}: their data {'has no' if is_sure else 'may lack'} "
        f"{key}. Guard the read or correct the key."
    )
    place = hook.place_or_selector(fault.site)
    fixes = partial(_mend_read, analysis, hook, fault)
    return finding_on(analysis, MISSING_KEY, message, place, [fault.field], fixes)


def _undeclared_key(analysis: ClassAnalysis, faults: list[UndeclaredKey]) -> Finding:
    fault = faults[0]
    hook = analysis.declaration.hooks[fault.step]
    write = written_in(hook, fault.field)
    place = hook.place_or_selector(write.key if write else None)
    options = nearest(fault.field, analysis.shape.fields)
    advice = f"Did you mean `#{options[0]}`?" if options else "Declare it or correct the key."
    message = (
        f"`{analysis.name}` {data_from(faults)} loses what `{hook.node.selector}` puts under "
        f"`{spell(fault.key)}`, as the class declares no such field. {advice}"
    )
    corrections = _corrections(analysis, place, options) if write else []

    def fixes() -> Iterator[Fix]:
        yield from corrections
        yield from _follow_the_field(analysis, fault)

    return finding_on(analysis, UNDECLARED_KEY, message, place, [fault.field], fixes)


def _follow_the_field(analysis: ClassAnalysis, fault: UndeclaredKey) -> Iterator[Fix]:
    """For a key whose field was renamed or dropped after the hook was written."""
    keys = analysis.drafter_after(fault.step).keys or {}
    # A bump handles a field that is on record, and a key that is no Symbol was never a field.
    is_on_record = any(field.name == fault.field for field in analysis.changes.dropped)
    if is_on_record or type(fault.key) is not Symbol or fault.field not in keys:
        return
    written = Field(fault.field, meaning=keys[fault.field].type)
    fields = shape_after(analysis, fault.step).fields.values()
    fed = analysis.keys_before(fault.step + 1) or {}
    unfed = [field for field in fields if field.name not in fed]
    difference = Difference(unfed, [written], [])
    for answer in answers(pairing_at(analysis, fault.step, difference)):
        # Beside a field that gets nothing, a drop would still look like a rename gone wrong.
        if answer.renames or not unfed:
            yield fix_for(analysis, fault.step, difference, answer)


def _declarations(analysis: ClassAnalysis, fault: MissingKey) -> Iterator[tuple[int, Field]]:
    """The key's field in each version that has it, from the data's own on."""
    if fault.stored and fault.field in fault.stored.fields:
        yield fault.start, fault.stored.fields[fault.field]
    for version, shape in analysis.chain.shapes.items():
        if version > fault.start and fault.field in shape.fields:
            yield version, shape.fields[fault.field]


def _why_missing(analysis: ClassAnalysis, fault: MissingKey) -> str | None:
    if type(fault.key) is not Symbol:
        return "keys are Symbols"
    first = next(_declarations(analysis, fault), None)
    if first is None:
        return None
    version, field = first
    if version > fault.start:
        return f"added in v{version}"
    if field.late:
        return "it is `late`"
    if field.may_be_absent:
        return f"it joined v{fault.start} after that was locked"
    return None


def _corrections(analysis: ClassAnalysis, place: Span, names: list[str]) -> list[Fix]:
    return [
        Fix(f"Change the key to `#{name}`", [replace(analysis.source, place, f"#{name}")])
        for name in names
    ]


def _mend_read(analysis: ClassAnalysis, hook: Method, fault: MissingKey) -> Iterator[Fix]:
    site = fault.site
    name = fault.field
    if not isinstance(site, Send) or not site.arguments or not is_key(site.arguments[0], name):
        return
    keys = analysis.keys_before(fault.step) or {}
    # A guard on a key that no data has would only hide the mistake.
    if name not in keys or type(fault.key) is not Symbol:
        sure = [key for key, known in keys.items() if known.sure]
        yield from _corrections(analysis, hook.place(site.arguments[0]), nearest(name, sure))
        return
    # The hook itself has removed the key, so a guard would lose the value.
    if keys[name].sure and fault.always:
        return
    yield from _skip_step(analysis, hook, name, keys.keys() - {name})
    default = next((field.default for _, field in _declarations(analysis, fault)), None)
    if default and (guard := _fallback(site, default)):
        edit = insert(analysis.source, hook.place(site).end, guard)
        yield Fix(f"Guard the read with the default `{default}`", [edit])


def _fallback(read: Send, default: str) -> str | None:
    """The further keyword that makes the read answer the default."""
    if read.selector == "at:":
        return f" ifAbsent: [{default}]"
    if not read.selector.startswith("get:"):
        return None
    if any(character.isspace() for character in default):
        return f" default: ({default})"
    return f" default: {default}"


def _skip_step(
    analysis: ClassAnalysis, hook: Method, name: str, other_keys: Set[str]
) -> Iterator[Fix]:
    """Only for a hook that is about this key alone, and whose fields reconcile can fill."""
    body = hook.node.body or ()
    named = {symbol_name(node) for node in walk(*body)}
    fields = (field for field in analysis.shape.fields.values() if field.name in named)
    unfilled = any(unset_outcome(analysis.shape, field, analysis.lineage) for field in fields)
    if len(body) == 1 and named.isdisjoint(other_keys) and not unfilled:
        data = hook.node.parameters[0].name
        start = hook.place(body[0]).start
        guard = f"({data} includesKey: #{name}) ifFalse: [^{data}]"
        edit = insert(analysis.source, start, guard + statement_separator(analysis.source, start))
        yield Fix(f"Guard the read: skip this step when `#{name}` is absent", [edit])
