"""Examples in the doc comments of hooks, run as you type."""

import re
from collections.abc import Iterator
from functools import partial

from btshape.chain.dry_run import known_value
from btshape.chain.run import Raised
from btshape.chain.values import NotFollowed, Value, spell
from btshape.edits.text import Fix, replace
from btshape.rules.rule import Finding, Rule
from btshape.rules.subject import Subject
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


def _outcome(subject: Subject, text: str) -> Value:
    try:
        return known_value(subject.classes, subject.found.path, text)
    except Raised as error:
        return error


def check_examples(subject: Subject) -> Iterator[Finding]:
    if "// =>" not in subject.source.text:
        return
    for hook in subject.declaration.hooks.values():
        for call, written, place in _examples(subject.source.doc_lines(hook.span.start)):
            try:
                actual = _outcome(subject, call)
                expected = Raised("") if written.startswith("ERROR") else _outcome(subject, written)
            except (ParseError, NotFollowed):
                continue
            raises = isinstance(actual, Raised)
            if actual != expected and not (raises and isinstance(expected, Raised)):
                result = f"fails ({actual})" if raises else f"answers `{spell(actual)}`"
                message = (
                    f"This example of `{subject.name}` {result}, not `{written}`. Correct it or "
                    "the hook."
                )
                fixes = (
                    []
                    if raises
                    else [
                        Fix("Update the example", [replace(subject.source, place, spell(actual))])
                    ]
                )
                yield subject.finding(EXAMPLE_MISMATCH, message, place, fixes=partial(list, fixes))
