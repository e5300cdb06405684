"""Makes a finding about a class."""

from collections.abc import Callable, Iterable

from btshape.analysis.classes import ClassAnalysis
from btshape.edits.text import Fix, add_to_header
from btshape.rules.rule import Finding, Related, Rule, Severity
from btshape.syntax.nodes import Span

_TRANSIENT_COMMENT = "// btshape: transient"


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
            words = " ".join([rule.code, *(f"#{name}" for name in names if " " not in name)])
            comment = add_to_header(analysis.found, f"// btshape: ignore {words} -- intended")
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


def marks_transient(fix: Fix) -> bool:
    return fix.accepts and _TRANSIENT_COMMENT in fix.edits[0].text
