"""Hooks that raise for data that the old shape admits."""

import re
from collections.abc import Iterator
from functools import partial

from btshape.analysis.classes import ClassAnalysis
from btshape.chains.faults import MigrationRaises
from btshape.edits.text import Edit, Fix, insert, replace
from btshape.evaluator.errors import NotUnderstood
from btshape.rules.chain_faults import failing, grouped
from btshape.rules.findings import finding_on
from btshape.rules.rule import Finding, Group, Rule, Severity
from btshape.syntax.declarations import Method
from btshape.syntax.nodes import Block, Send

MIGRATION_RAISES = Rule(
    MigrationRaises.code,
    Severity.WARNING,
    Group.CHAINS,
    """
    A hook raises for data that the old shape admits: a `nil`, a union member that `match:` omits,
    an empty collection, a field's default, or a message that the receiver does not understand.
    The actor is left suspended, or the envelope cannot be unpacked. The message shows such data,
    which `btshape migrate` takes as it is.

    ```beamtalk
    old at: #text put: (old at: #text) trim                   // raises for nil
    old at: #text put: ((old at: #text) ifNil: [""]) trim     // does not
    ```

    A hook that refuses some data with `error:` is not reported, nor is one that fails only on text
    that it cannot parse, unless that text is the field's default. Both are "not checked".
    """,
)


def check_raising(analysis: ClassAnalysis) -> Iterator[Finding]:
    for faults in grouped(analysis, MigrationRaises, lambda fault: (fault.step, id(fault.site))):
        fault = faults[-1]
        hook = analysis.declaration.hooks[fault.step]
        given = f" on `{fault.data}`" if fault.data != "#{}" else ""
        message = (
            f"{failing(analysis, faults, is_sure=False)}: `{hook.node.selector}` raises{given}, "
            f"as {fault.error.reason}."
        )
        place = hook.place_or_selector(fault.site)
        fixes = partial(_mend, analysis, hook, fault)
        yield finding_on(analysis, MIGRATION_RAISES, message, place, fixes=fixes)


def _respelt(analysis: ClassAnalysis, hook: Method, site: Send, selector: str) -> list[Edit]:
    """Nothing if the two selectors take different numbers of arguments."""
    source = analysis.source
    words = re.findall(r"\w+:", selector) or [selector]
    arity = 0 if selector.isidentifier() else len(words)
    if arity != len(site.arguments):
        return []
    places = map(hook.place, site.parts)
    edits = [replace(source, place, word) for place, word in zip(places, words, strict=True)]
    # Keywords and operators bind differently.
    if selector.endswith(":") != site.selector.endswith(":"):
        start, end = hook.place(site)
        edits += [insert(source, start, "("), insert(source, end, ")")]
    return edits


def _mend(analysis: ClassAnalysis, hook: Method, fault: MigrationRaises) -> Iterator[Fix]:
    site = fault.site
    if not isinstance(site, Send):
        return
    source = analysis.source
    error = fault.error
    if isinstance(error, NotUnderstood) and error.instead and error.selector == site.selector:
        if edits := _respelt(analysis, hook, site, error.instead):
            yield Fix(f"Send `{error.instead}` instead", edits)
    if site.selector == "at:ifAbsent:" and not isinstance(site.arguments[1], Block):
        start, end = hook.place(site.arguments[1])
        yield Fix(
            "Put the default in a block", [insert(source, start, "["), insert(source, end, "]")]
        )
