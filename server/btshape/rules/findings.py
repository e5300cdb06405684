"""Makes a finding about a class."""

import re
from collections.abc import Callable, Iterable, Sequence

from btshape.analysis.classes import ClassAnalysis
from btshape.edits.text import Edit, Fix, add_to_header
from btshape.rules.rule import Finding, Related, Rule, Severity
from btshape.shapes.classes import Class
from btshape.syntax.nodes import Span

_TRANSIENT_COMMENT = "// btshape: transient"
_SEPARATOR = re.compile(r"[\s,]|--")


def finding_on(
    analysis: ClassAnalysis,
    rule: Rule,
    message: str,
    span: Span | None = None,
    fields: Iterable[str] = (),
    fixes: Callable[[], Iterable[Fix]] = tuple,
    related: Iterable[Related] = (),
) -> Finding:
    """It stands on the class's name unless `span` is given. A warning can also be accepted."""
    names = tuple(fields)

    def with_acceptance() -> Iterable[Fix]:
        yield from fixes()
        if rule.severity == Severity.WARNING:
            words = _ignored_words(rule, names)
            comment = ignore_comment(analysis.found, rule, names, "intended")
            yield Fix(f"Accept with an ignore comment ({words})", [comment], accepts=True)
            # The mark is not inherited, so it would say nothing of an abstract class.
            if rule.spares_transient and analysis.has_instances:
                mark = add_to_header(analysis.found, _TRANSIENT_COMMENT)
                yield Fix(f"Mark `{analysis.name}` as transient", [mark], accepts=True)

    return Finding(
        rule,
        rule.severity,
        analysis.source,
        span or analysis.declaration.name_span,
        message,
        analysis.name,
        names,
        with_acceptance,
        tuple(related),
    )


def ignore_comment(found: Class, rule: Rule, fields: Sequence[str], reason: str) -> Edit:
    words = _ignored_words(rule, fields)
    return add_to_header(found, f"// btshape: ignore {words} -- {one_line(reason)}")


def one_line(text: str) -> str:
    """Without anything that could end a comment or hide what follows."""
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


def _ignored_words(rule: Rule, fields: Sequence[str]) -> str:
    """A key that a comment cannot spell is covered only by naming none."""
    if any(_SEPARATOR.search(name) or not name.isprintable() for name in fields):
        return rule.code
    return " ".join([rule.code, *(f"#{name}" for name in fields)])


def marks_transient(fix: Fix) -> bool:
    return fix.accepts and _TRANSIENT_COMMENT in fix.edits[0].text
