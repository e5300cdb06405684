"""Hooks that throw an update away, or answer no Dictionary."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from btshape.analysis.classes import ClassAnalysis
from btshape.chains.faults import BadResult, DiscardedUpdate
from btshape.edits.assignments import can_assign_at
from btshape.edits.text import Edit, Fix, insert, replace
from btshape.evaluator.unused import UPDATES, unused_sends
from btshape.rules.chain_faults import data_from, failing, grouped
from btshape.rules.findings import finding_on
from btshape.rules.rule import Finding, Group, Rule, Severity
from btshape.syntax.declarations import Method
from btshape.syntax.nodes import (
    Assign,
    Block,
    Cascade,
    Name,
    Node,
    Return,
    Send,
    Span,
    symbol_name,
    ungrouped,
    walk,
)

DISCARDED_UPDATE = Rule(
    DiscardedUpdate.code,
    Severity.WARNING,
    Group.CHAINS,
    """
    A Dictionary never changes: `at:put:`, `removeKey:` and `merge:` answer a new one. As
    statements they do nothing. In a cascade each goes to the original, so only the last counts.
    The same holds for `sort`, `add:` and their kin, and for the `with...:` messages of a Value.

    ```beamtalk
    old at: #b put: 1; removeKey: #a     // loses the put
    (old at: #b put: 1) removeKey: #a    // keeps it
    ```
    """,
)
BAD_RESULT = Rule(
    BadResult.code,
    Severity.WARNING,
    Group.CHAINS,
    """
    Some path through the hook answers no Dictionary, or every path raises. The step then fails,
    and the actor is left suspended. The usual cause is a lone `ifTrue:` at the end, which answers
    `false` when its block is skipped; the fix adds the other branch. A drafted hook with a to-do
    message gets this warning until it is finished.
    """,
)
_OTHER_BRANCH = {
    "ifTrue:": "ifFalse:",
    "ifNil:": "ifNotNil:",
    "ifNotNil:": "ifNil:",
    "at:ifPresent:": "ifAbsent:",
}


def check_results(analysis: ClassAnalysis) -> Iterator[Finding]:
    yield from _check_discarded(analysis)
    for faults in grouped(analysis, BadResult, lambda fault: fault.step):
        yield _bad_result(analysis, faults)


def _check_discarded(analysis: ClassAnalysis) -> Iterator[Finding]:
    reported = set()  # a cascade gets one finding, however many updates it loses
    for faults in grouped(analysis, DiscardedUpdate, lambda fault: (fault.step, id(fault.site))):
        site = faults[0].site
        hook = analysis.declaration.hooks[faults[0].step]
        body = hook.node.body or ()
        data = f"`{analysis.name}` {data_from(faults)}"
        is_inside_helper = id(site) not in unused_sends(body)
        if is_inside_helper:
            message = (
                f"{data} misses a change: `{site.selector}` throws an update of the Dictionary "
                "away. Keep its result there."
            )
            yield finding_on(analysis, DISCARDED_UPDATE, message, hook.place(site))
            continue
        cascade = _cascade_around(site, body)
        update = cascade or site
        if id(update) in reported:
            continue
        reported.add(id(update))
        if cascade:
            cause = "a cascade sends each message to the original"
            fixes = partial(_nest, analysis, hook, cascade)
        else:
            cause = "nothing uses it"
            fixes = partial(_keep, analysis, hook, site)
        message = (
            f"{data} never gets this change: `{site.selector}` answers "
            f"{_what_is_answered(site)} and {cause}. Keep the result."
        )
        yield finding_on(
            analysis, DISCARDED_UPDATE, message, hook.place(site), _keys(update), fixes
        )


def _what_is_answered(update: Send) -> str:
    return "a new Dictionary" if update.selector in UPDATES else "a changed copy"


def _bad_result(analysis: ClassAnalysis, faults: list[BadResult]) -> Finding:
    fault = faults[0]
    hook = analysis.declaration.hooks[fault.step]
    problem = f"gives no Dictionary, as {fault.reason}"
    if fault.raises:
        problem = f"always fails, as {fault.reason}"
    message = f"{failing(analysis, faults, fault.raises)}: `{hook.node.selector}` {problem}."
    place = hook.place_or_selector(fault.site)
    fixes = partial(_add_branch, analysis, hook, fault.site)
    return finding_on(analysis, BAD_RESULT, message, place, fixes=fixes)


def _cascade_around(site: Send, body: Sequence[Node]) -> Cascade | None:
    for node in walk(*body):
        if isinstance(node, Cascade) and any(sent is site for sent in node.messages):
            return node
    return None


def _keys(update: Cascade | Send) -> list[str]:
    sends = update.messages if isinstance(update, Cascade) else [update]
    firsts = (sent.arguments[0] for sent in sends if sent.arguments)
    return [*dict.fromkeys(filter(None, map(symbol_name, firsts)))]


def _data_variable(node: Node) -> str | None:
    """The variable that an update starts from."""
    while isinstance(node := ungrouped(node), Send):
        by_gateway = isinstance(node.receiver, Send) and node.receiver.selector == "maps"
        by_helper = isinstance(node.receiver, Name) and (
            node.receiver.name == "self" or node.receiver.name[0].isupper()
        )
        node = node.arguments[-1] if (by_gateway or by_helper) and node.arguments else node.receiver
    return node.name if isinstance(node, Name) else None


def _keep(analysis: ClassAnalysis, hook: Method, site: Send) -> Iterator[Fix]:
    body = hook.node.body or ()
    name = _data_variable(site)
    start = hook.place(site).start
    assignment = next(
        (n for n in walk(*body) if isinstance(n, Assign) and ungrouped(n.value) is site), None
    )
    if name is None or not can_assign_at(body, site):
        return
    if assignment is None:
        yield Fix(f"Keep the result in `{name}`", [insert(analysis.source, start, f"{name} := ")])
    elif isinstance(assignment.target, Name) and assignment.target.name != name:
        edit = replace(analysis.source, hook.place(assignment.target), name)
        yield Fix(f"Keep the result in `{name}`", [edit])


def _nest(analysis: ClassAnalysis, hook: Method, cascade: Cascade) -> Iterator[Fix]:
    source = analysis.source
    body = hook.node.body or ()
    sends = [sent for sent in cascade.messages if sent.selector != "yourself"]
    start = hook.place(cascade).start
    name = _data_variable(cascade.receiver)
    opening = "(" * (len(sends) - 1)
    is_unused_statement = any(statement is cascade for statement in body[:-1])
    if name and is_unused_statement:
        opening = f"{name} := {opening}"
    edits: list[Edit] = [insert(source, start, opening)]
    for before, after in pairwise(cascade.messages):
        gap = Span(hook.place(before).end, hook.place(after.parts[0]).start)
        if after.selector == "yourself":
            edits.append(replace(source, Span(gap.start, hook.place(after).end), ""))
        else:
            # A unary message cannot start a line, and a keyword needs its own indent.
            between = source.excerpt(gap).replace(";", "", 1)
            if not between or not after.arguments:
                between = " "
            edits.append(replace(source, gap, ")" + between))
    if all(sent.selector in UPDATES for sent in sends):
        yield Fix("Turn the cascade into nested sends", edits, certain=True)


def _add_branch(analysis: ClassAnalysis, hook: Method, site: Node | None) -> Iterator[Fix]:
    source = analysis.source
    body = hook.node.body or ()
    site = site.value if isinstance(site, Return) else site
    if not isinstance(site, Send):
        return
    assigned = [
        node.target.name
        for node in body
        if isinstance(node, Assign) and isinstance(node.target, Name)
    ]
    block = site.arguments[-1] if site.arguments else None
    inner = _data_variable(block.body[-1]) if isinstance(block, Block) and block.body else None
    data = inner if inner in assigned else hook.node.parameters[0].name
    if site.selector == "ifFalse:":
        edit = insert(source, hook.place(site.parts[0]).start, f"ifTrue: [{data}] ")
    elif site.selector in _OTHER_BRANCH:
        branch = f"[:_ | {data}]" if site.selector == "ifNil:" else f"[{data}]"
        edit = insert(source, hook.place(site).end, f" {_OTHER_BRANCH[site.selector]} {branch}")
    else:
        return
    yield Fix(f"Add the missing branch, answering `{data}`", [edit])
