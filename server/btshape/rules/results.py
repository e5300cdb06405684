"""Hooks that throw an update away, or answer no Dictionary."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from btshape.analysis.classes import ClassAnalysis
from btshape.edits.text import Edit, Fix, insert, replace
from btshape.evaluator.messages.dictionaries import UPDATES
from btshape.evaluator.unused import unused_sends
from btshape.rules.chain_faults import data_from, failure, grouped
from btshape.rules.findings import finding_on
from btshape.rules.rule import Finding, Rule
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
    "discarded-update",
    "warning",
    "Chains",
    """
    A Dictionary never changes: `at:put:`, `removeKey:` and `merge:` answer a new one. As
    statements they do nothing. In a cascade each goes to the original, so only the last counts.

    ```beamtalk
    old at: #b put: 1; removeKey: #a     // loses the put
    (old at: #b put: 1) removeKey: #a    // keeps it
    ```
    """,
)
BAD_RESULT = Rule(
    "bad-migration-result",
    "warning",
    "Chains",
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
    reported = set()
    for faults in grouped(analysis, DISCARDED_UPDATE, lambda fault: (fault.step, id(fault.site))):
        step, site = faults[0].step, faults[0].site
        assert step and isinstance(site, Send)
        hook = analysis.declaration.hooks[step]
        cascades = (node for node in walk(*hook.node.body or ()) if isinstance(node, Cascade))
        cascade = next(
            (node for node in cascades if any(sent is site for sent in node.messages)), None
        )
        if id(site) not in unused_sends(hook.node.body or ()):
            message = (
                f"`{site.selector}` throws an update of the Dictionary away, so `{analysis.name}` "
                f"{data_from(faults)} never gets that change. Keep its result there."
            )
            yield finding_on(analysis, DISCARDED_UPDATE, message, hook.place(site))
        elif id(cascade or site) not in reported:
            reported.add(id(cascade or site))
            cause = "a cascade sends each message to the original" if cascade else "nothing uses it"
            message = (
                f"`{site.selector}` answers a new Dictionary and {cause}, so `{analysis.name}` "
                f"{data_from(faults)} never gets this change. Keep the result."
            )
            fixes = (
                partial(_nest, analysis, hook, cascade)
                if cascade
                else partial(_keep, analysis, hook, site)
            )
            yield finding_on(
                analysis, DISCARDED_UPDATE, message, hook.place(site), _keys(cascade or site), fixes
            )
    for faults in grouped(analysis, BAD_RESULT, lambda fault: fault.step):
        fault = faults[0]
        assert fault.step
        hook = analysis.declaration.hooks[fault.step]
        place = fault.site
        message = (
            f"For `{analysis.name}` {data_from(faults)}, `{hook.node.selector}` gives no "
            f"Dictionary: {fault.detail}. The step fails and {failure(analysis)}."
        )
        span = hook.place(place) if place else hook.selector_span
        yield finding_on(
            analysis, BAD_RESULT, message, span, fixes=partial(_add_branch, analysis, hook, place)
        )


def _keys(update: Node) -> list[str]:
    sends = update.messages if isinstance(update, Cascade) else [update]
    firsts = (sent.arguments[0] for sent in sends if isinstance(sent, Send) and sent.arguments)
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
    name, start = _data_variable(site), hook.place(site).start
    assignment = next(
        (n for n in walk(*body) if isinstance(n, Assign) and ungrouped(n.value) is site), None
    )
    if name is None:
        return
    if assignment is None:
        yield Fix(f"Keep the result in `{name}`", [insert(analysis.source, start, f"{name} := ")])
    elif isinstance(assignment.target, Name) and assignment.target.name != name:
        edit = replace(analysis.source, hook.place(assignment.target), name)
        yield Fix(f"Keep the result in `{name}`", [edit])


def _nest(analysis: ClassAnalysis, hook: Method, cascade: Cascade) -> Iterator[Fix]:
    source, body = analysis.source, hook.node.body or ()
    sends = [sent for sent in cascade.messages if sent.selector != "yourself"]
    start = hook.place(cascade).start
    name = _data_variable(cascade.receiver)
    keeps = f"{name} := " if name and any(statement is cascade for statement in body[:-1]) else ""
    edits: list[Edit] = [insert(source, start, keeps + "(" * (len(sends) - 1))]
    for before, after in pairwise(cascade.messages):
        gap = Span(hook.place(before).end, hook.place(after.parts[0]).start)
        if after.selector == "yourself":
            edits.append(replace(source, Span(gap.start, hook.place(after).end), ""))
        else:
            # A unary message cannot start a line, and a keyword needs its own indent.
            between = source.excerpt(gap).replace(";", "", 1)
            edits.append(
                replace(source, gap, ")" + (between if between and after.arguments else " "))
            )
    if all(sent.selector in UPDATES for sent in sends):
        yield Fix("Turn the cascade into nested sends", edits, certain=True)


def _add_branch(analysis: ClassAnalysis, hook: Method, site: Node | None) -> Iterator[Fix]:
    source, body = analysis.source, hook.node.body or ()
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
        parameter = ":_ | " * (site.selector == "ifNil:")
        edit = insert(
            source, hook.place(site).end, f" {_OTHER_BRANCH[site.selector]} [{parameter}{data}]"
        )
    else:
        return
    yield Fix(f"Add the missing branch, answering `{data}`", [edit])
