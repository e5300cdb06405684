"""Files that cannot be read or parsed."""

import os
from collections.abc import Iterator

from btshape.history.failures import describe_failure
from btshape.rules.rule import Finding, Rule
from btshape.syntax.declarations import SyntaxFault
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source

SYNTAX_ERROR = Rule(
    "syntax-error",
    "error",
    "Declarations",
    """
    The compiler would not parse this. Forms that only older or only newer compilers accept are all
    accepted. The error stays inside its member: a field that does not parse never counts as
    dropped, and a broken method hides nothing about the fields.

    Code nested deeper than 64 levels, or with more than 512 messages in a row, is refused too.
    """,
    compiler_too=True,
)
UNREADABLE_FILE = Rule(
    "unreadable-file",
    "error",
    "Declarations",
    """
    A source file, the manifest, its `[btshape]` settings or `shapes.lock` cannot be read, or the
    base that the settings name is missing. The message gives the cause. Everything else is still
    checked, and `btshape check` exits with 2. Source files are UTF-8 and at most 4 MiB.
    """,
)
INTERNAL_ERROR = Rule(
    "internal-error",
    "error",
    "Declarations",
    """
    btshape itself failed on this file, which may have findings that are not shown. The other files
    are still checked, and `btshape check` exits with 2. Please report the message, with the file if
    you can. Until it is fixed, `exclude` in the settings leaves the file out.
    """,
)
# Findings which say that something was not checked. No setting or comment silences them.
FAILURES = (UNREADABLE_FILE, INTERNAL_ERROR)
_MOST_ERRORS = 100


def unreadable(source: Source, cause: str, span: Span | None = None) -> Finding:
    message = f"`{os.path.basename(source.path)}` cannot be used: {cause.removesuffix('.')}."
    return Finding(UNREADABLE_FILE, "error", source, span or Span(0, 0), message)


def internal_error(source: Source, error: Exception) -> Finding:
    message = (
        f"btshape failed on `{os.path.basename(source.path)}`, so it was not checked in full: "
        f"{describe_failure(error)}. Please report this."
    )
    return Finding(INTERNAL_ERROR, "error", source, Span(0, 0), message)


def check_syntax(source: Source, faults: list[SyntaxFault]) -> Iterator[Finding]:
    if source.unreadable:
        yield unreadable(source, source.unreadable)
    for fault in faults[:_MOST_ERRORS]:
        owner = source.outline.named(fault.class_name or "")
        acceptances = owner.acceptances if owner else []
        if not any(each.covers(SYNTAX_ERROR.code, None) for each in acceptances):
            yield Finding(
                SYNTAX_ERROR, "error", source, fault.span, fault.message, fault.class_name
            )
