"""Each finding's fixes, as the JSON and SARIF reports list them."""

from typing import NamedTuple

from btshape.edits.text import Edit, Fix
from btshape.history.failures import CannotCheck, describe_failure
from btshape.rules.rule import Finding
from btshape.syntax.nodes import Span
from btshape.workspace.offers import Offers


class ListedFixes(NamedTuple):
    fixes: list[Fix]
    fixed_with: int | None = None  # the index of the finding that lists them instead
    failure: str | None = None  # why they could not be worked out


def list_fixes(findings: list[Finding]) -> list[ListedFixes]:
    offers = Offers()
    indexes = {id(finding): index for index, finding in enumerate(findings)}
    listed = []
    for finding in findings:
        if first := offers.fixed_with(finding):
            listed.append(ListedFixes([], fixed_with=indexes[id(first)]))
        else:
            listed.append(_own_fixes(offers, finding))
    return listed


def _own_fixes(offers: Offers, finding: Finding) -> ListedFixes:
    """A fix that fails must not cost the report its findings."""
    fixes: list[Fix] = []
    try:
        for fix in offers.fixes(finding):
            tidied = fix._replace(edits=_in_order(fix.edits))
            if tidied not in fixes:
                fixes.append(tidied)
    except CannotCheck as error:
        return ListedFixes(fixes, failure=str(error))
    except Exception as error:
        return ListedFixes(fixes, failure=f"internal error: {describe_failure(error)}")
    return ListedFixes(fixes)


def _in_order(edits: list[Edit]) -> list[Edit]:
    """Edits that touch become one, so that no reader has to know which of them goes first."""
    joined: list[Edit] = []
    for edit in sorted(edits, key=lambda each: (each.source.path, each.span)):
        last = joined[-1] if joined else None
        if last and last.source.path == edit.source.path and last.span.end == edit.span.start:
            joined[-1] = Edit(
                last.source, Span(last.span.start, edit.span.end), last.text + edit.text
            )
        else:
            joined.append(edit)
    return joined
