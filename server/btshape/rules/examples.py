"""Examples in the doc comments of hooks, run as you type."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.edits.text import Fix, replace
from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.spelling import spell
from btshape.evaluator.values import Value
from btshape.rules.findings import finding_on
from btshape.rules.rule import Finding, Group, Rule, Severity
from btshape.syntax.nodes import ParseError, Span

EXAMPLE_MISMATCH = Rule(
    "example-mismatch",
    Severity.WARNING,
    Group.CHAINS,
    """
    An example in a hook's doc comment no longer holds. An example sends `migrateFromVN:` or
    `migrateShape:from:` to the class and gives the result after `// =>`, on the same line or the
    next. `// => ERROR` expects it to raise. One that cannot be followed is passed over.

    ```beamtalk
    /// Weight migrateFromV1: #{#grams => 1500}  // => #{#kilos => 1.5}
    ```
    """,
)
_CALL = re.compile(r"\s*(\(*[A-Z]\w* (?:migrateFromV[0-9]+:|migrateShape:).*?)\s*(?=// =>|$)")
_RESULT = re.compile(r".*?// =>\s*(.+?)\s*$")


class _Example(NamedTuple):
    call: str
    result: str
    place: Span  # of the result


def _examples(lines: list[tuple[int, str]]) -> Iterator[_Example]:
    call: str | None = None
    for offset, line in lines:
        found = _CALL.match(line)
        if found:
            call = found[1]
        elif not line.lstrip().startswith("// =>"):
            call = None
        if call and (result := _RESULT.match(line, found.end() if found else 0)):
            place = Span(offset + result.start(1), offset + result.end(1))
            yield _Example(call, result[1], place)
            call = None


def _outcome(analysis: ClassAnalysis, text: str) -> Value | Raised:
    from btshape.chains.dry_run import known_value  # slow to import, and examples are rare

    try:
        return known_value(analysis.classes, analysis.found.path, text)
    except Raised as error:
        return error


def check_examples(analysis: ClassAnalysis) -> Iterator[Finding]:
    if "// =>" not in analysis.source.text:
        return
    for hook in analysis.declaration.hooks.values():
        for example in _examples(analysis.source.doc_lines(hook.span.start)):
            if finding := _check_example(analysis, example):
                yield finding


def _check_example(analysis: ClassAnalysis, example: _Example) -> Finding | None:
    try:
        actual = _outcome(analysis, example.call)
        expected: Value | Raised = Raised("any error")
        if not example.result.startswith("ERROR"):
            expected = _outcome(analysis, example.result)
    except (ParseError, NotFollowed):
        return None
    fixes = []
    if isinstance(actual, Raised):
        if isinstance(expected, Raised):
            return None
        behaviour = f"fails ({actual})"
    else:
        if actual == expected:
            return None
        behaviour = f"answers `{spell(actual)}`"
        edit = replace(analysis.source, example.place, spell(actual))
        fixes.append(Fix("Update the example", [edit]))
    message = (
        f"This example of `{analysis.name}` {behaviour}, and should answer `{example.result}`. "
        "Correct it or the hook."
    )
    return finding_on(analysis, EXAMPLE_MISMATCH, message, example.place, fixes=fixes.copy)
