"""Examples in the doc comments of hooks, run as you type."""

import re
from collections.abc import Iterator
from functools import partial

from btshape.analysis.classes import ClassAnalysis
from btshape.chains.dry_run import known_value
from btshape.edits.text import Fix, replace
from btshape.evaluator.run import Raised
from btshape.evaluator.values import NotFollowed, Value, spell
from btshape.rules.findings import finding_on
from btshape.rules.rule import Finding, Rule
from btshape.syntax.nodes import ParseError, Span

EXAMPLE_MISMATCH = Rule(
    "example-mismatch",
    "warning",
    "Chains",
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


def _examples(lines: list[tuple[int, str]]) -> Iterator[tuple[str, str, Span]]:
    call = None
    for offset, line in lines:
        found = _CALL.match(line)
        call = found[1] if found else call if line.lstrip().startswith("// =>") else None
        if call and (result := _RESULT.match(line, found.end() if found else 0)):
            yield call, result[1], Span(offset + result.start(1), offset + result.end(1))
            call = None


def _outcome(analysis: ClassAnalysis, text: str) -> Value:
    try:
        return known_value(analysis.classes, analysis.found.path, text)
    except Raised as error:
        return error


def check_examples(analysis: ClassAnalysis) -> Iterator[Finding]:
    if "// =>" not in analysis.source.text:
        return
    for hook in analysis.declaration.hooks.values():
        for call, written, place in _examples(analysis.source.doc_lines(hook.span.start)):
            try:
                actual = _outcome(analysis, call)
                expected = (
                    Raised("") if written.startswith("ERROR") else _outcome(analysis, written)
                )
            except (ParseError, NotFollowed):
                continue
            raises = isinstance(actual, Raised)
            if actual != expected and not (raises and isinstance(expected, Raised)):
                result = f"fails ({actual})" if raises else f"answers `{spell(actual)}`"
                message = (
                    f"This example of `{analysis.name}` {result}, not `{written}`. Correct it or "
                    "the hook."
                )
                fixes = (
                    []
                    if raises
                    else [
                        Fix("Update the example", [replace(analysis.source, place, spell(actual))])
                    ]
                )
                yield finding_on(
                    analysis, EXAMPLE_MISMATCH, message, place, fixes=partial(list, fixes)
                )
