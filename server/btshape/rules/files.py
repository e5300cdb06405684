"""Files that cannot be read or parsed."""

import os
import re
from collections.abc import Iterator

from btshape.history.failures import describe_failure
from btshape.rules.rule import Finding, Group, Rule, Severity
from btshape.syntax.declarations import HOOK_LIKE, SyntaxFault
from btshape.syntax.lookahead import declaration_at
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source

SYNTAX_ERROR = Rule(
    "syntax-error",
    Severity.ERROR,
    Group.DECLARATIONS,
    """
    btshape cannot parse this. Forms that only older or only newer compilers accept are all
    accepted. The error stays inside its member: a field that does not parse never counts as
    dropped, and a broken method hides nothing about the fields.

    The language keeps changing and the compiler is the judge, so an error that hides no field,
    header or hook is only info, except in an open file and with `check --all`.

    Code nested deeper than 64 levels, or with more than 512 messages in a row, is refused too.
    """,
    compiler_too=True,
)
UNREADABLE_FILE = Rule(
    "unreadable-file",
    Severity.ERROR,
    Group.DECLARATIONS,
    """
    A source file, `beamtalk.toml`, `btshape.toml` or `shapes.lock` cannot be read, or the
    base that the settings name is missing. The message gives the cause. Everything else is still
    checked, and `btshape check` exits with 2. Source files are UTF-8 and at most 4 MiB.
    """,
)
INTERNAL_ERROR = Rule(
    "internal-error",
    Severity.ERROR,
    Group.DECLARATIONS,
    """
    btshape itself failed on this file, which may have findings that are not shown. The other files
    are still checked, and `btshape check` exits with 2. Please report the message, with the file if
    you can. Until it is fixed, `exclude` in the settings leaves the file out.
    """,
)
# Findings which say that something was not checked. No setting or comment silences them.
FAILURES = (UNREADABLE_FILE, INTERNAL_ERROR)
_MOST_ERRORS = 100
# In a method that does not parse, what may have been meant as a declaration of its own.
_DECLARATION = re.compile(
    r"\b(?:state|field|subclass|shapeVersion):"
    r"|^\s*(?:class\s+migrateFrom|type\s)|^[ \t]{0,2}[^\s/]",
    re.MULTILINE,
)


def unreadable(source: Source, cause: str, span: Span | None = None) -> Finding:
    message = f"`{os.path.basename(source.path)}` cannot be used: {cause.removesuffix('.')}."
    return Finding(UNREADABLE_FILE, Severity.ERROR, source, span or Span(0, 0), message)


def internal_error(source: Source, error: Exception) -> Finding:
    message = (
        f"btshape failed on `{os.path.basename(source.path)}`, so it was not checked in full: "
        f"{describe_failure(error)}. Please report this."
    )
    return Finding(INTERNAL_ERROR, Severity.ERROR, source, Span(0, 0), message)


def check_syntax(source: Source, faults: list[SyntaxFault], is_strict: bool) -> Iterator[Finding]:
    if source.unreadable:
        yield unreadable(source, source.unreadable)
    # The limit must not cost an error its place.
    graded = [(fault, is_strict or _may_hide_a_shape(source, fault)) for fault in faults]
    graded.sort(key=lambda pair: not pair[1])
    for fault, is_error in graded[:_MOST_ERRORS]:
        owner = source.outline.named(fault.class_name or "")
        acceptances = owner.acceptances if owner else []
        if not any(each.covers(SYNTAX_ERROR.code, None) for each in acceptances):
            severity = Severity.ERROR if is_error else Severity.INFO
            yield Finding(
                SYNTAX_ERROR, severity, source, fault.span, fault.message, fault.class_name
            )


def _may_hide_a_shape(source: Source, fault: SyntaxFault) -> bool:
    piece = source.piece_at(fault.span.start)
    if not source.outline.faults or source.is_ordinary_method(piece):
        return False
    kind, heading_end = declaration_at(piece.text, len(piece.text) - len(piece.text.lstrip()))
    is_method = kind in ("method", "standalone") and not HOOK_LIKE.search(piece.text[:heading_end])
    return not is_method or _DECLARATION.search(piece.text, heading_end) is not None
