"""Uses of fields that are retired or deprecated."""

from collections.abc import Iterator, Sequence
from functools import partial

from btshape.analysis.classes import ClassAnalysis, ProjectAnalysis
from btshape.edits.text import Fix, replace
from btshape.evaluator.values import Unknown
from btshape.inference.documents import fenced_code, symbols_in
from btshape.inference.search import is_live
from btshape.inference.uses import Use, uses_in
from btshape.rules.rule import Finding, Related, Rule
from btshape.shapes import stdlib
from btshape.shapes.classes import classes_in
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source

STALE_REFERENCE = Rule(
    "stale-field-reference",
    "warning",
    "References",
    """
    A retired field is still named: as `self.x`, a bare read, an accessor, a constructor keyword, a
    key of `new:` or `spawnWith:`, in reflection, or in a pattern. Several of these fail silently.
    Only uses whose class is certain are reported. Hooks are exempt, since they name fields as of
    their version.

    `beamtalk` code fences in Markdown are read too, and the files listed under `surfaces` in the
    settings are searched for `#name`. Where the chain shows what the field became, the fix renames.
    """,
)
DEPRECATED_FIELD = Rule(
    "deprecated-field",
    "hint",
    "References",
    """
    The field's doc comment starts with "Deprecated". Its uses are struck through in the editor, so
    that they can go before the field does.

    ```beamtalk
    /// Deprecated: use address.
    state: to :: String = ""
    ```
    """,
)


def successor(analysis: ClassAnalysis, name: str) -> tuple[str, bool] | None:
    """The field that the chain turns this one into, and whether its value stays as it is."""
    trace = next(
        (each for each in analysis.chain.traces if each.start == analysis.retired[name]), None
    )
    heirs = {
        (str(key), value.stored == name)
        for state in (trace.final_states if trace else ())
        for key, value in state.data.items.items()
        if type(value) is Unknown
        and value.origins.fields == {name}
        and str(key) in analysis.shape.fields
    }
    return next(iter(heirs)) if len(heirs) == 1 else None


def _named_in(project: ProjectAnalysis, source: Source) -> Iterator[ClassAnalysis]:
    words = [w for w in source.capitalised_words if project.notable is None or w in project.notable]
    declares_one = not source.path.endswith(".md") and any(w in source.headers.names for w in words)
    others = (project.classes.find(word, source.path) for word in sorted(words))
    own = classes_in(source) if declares_one else []
    return map(project.of, dict.fromkeys([*own, *filter(None, others)]))


def check_references(project: ProjectAnalysis, source: Source) -> Iterator[Finding]:
    names: set[str] = set()
    for analysis in _named_in(project, source):
        names |= analysis.retired.keys() | analysis.deprecations.keys()
    for use in uses_in(project.classes, source, names):
        if use.owner is None or use.form == "declaration":
            continue
        analysis = project.of(use.owner)
        if use.name in analysis.retired and _is_stale(analysis, use):
            yield from _stale(analysis, use)
        elif (note := analysis.deprecations.get(use.name)) and is_live(use):
            if not _is_accepted(analysis, use, DEPRECATED_FIELD):
                message = f"`{use.name}` of `{analysis.name}`: {note[0]}"
                yield Finding(
                    DEPRECATED_FIELD,
                    "hint",
                    source,
                    use.span,
                    message,
                    analysis.name,
                    (use.name,),
                    related=tuple(
                        Related(note[1].source, slot.name_span, "The field")
                        for slot in note[1].declaration.slots
                        if slot.name == use.name
                    ),
                )


def _is_stale(analysis: ClassAnalysis, use: Use) -> bool:
    if use.form == "getter" and use.name in stdlib.OBJECT_SELECTORS:
        return False
    if use.form == "bare":
        return any(
            (field := record.shape.fields.get(use.name)) and field.owner == analysis.name
            for record in analysis.records
        )
    # The field may have moved down to where the receiver really is.
    return use.form == "constructor" or use.name not in analysis.moved_down


def _is_accepted(analysis: ClassAnalysis, use: Use, rule: Rule) -> bool:
    user = use.source.outline.class_at(use.span.start) if use.source.path.endswith(".bt") else None
    here = (
        rule.code in codes and (not fields or use.name in fields)
        for codes, fields in (user.acceptances if user else ())
    )
    return analysis.accepts(rule.code, use.name) or any(here)


def _stale(analysis: ClassAnalysis, use: Use) -> Iterator[Finding]:
    if _is_accepted(analysis, use, STALE_REFERENCE):
        return
    heir = successor(analysis, use.name) if analysis.has_instances else None
    advice = f"It became `{heir[0]}`." if heir else "Remove this use or name a current field."
    message = (
        f"`{analysis.name}` no longer has `{use.name}` (last in v{analysis.retired[use.name]}). "
        f"{advice}"
    )
    fixes = []
    if heir:
        edit = replace(use.source, use.span, use.respelled(heir[0]))
        certain = heir[1] and use.form != "constructor" and use.source.path.endswith(".bt")
        fixes.append(Fix(f"Change to `{heir[0]}`", [edit], certain))
    related = (Related(analysis.source, analysis.declaration.name_span, "The class"),)
    yield Finding(
        STALE_REFERENCE,
        "warning",
        use.source,
        use.span,
        message,
        analysis.name,
        (use.name,),
        partial(list, fixes),
        related,
    )


def check_fences(project: ProjectAnalysis, document: Source) -> Iterator[Finding]:
    for offset, code in fenced_code(document):
        # A fence that declares the class shows a version of its own.
        for finding in check_references(project, code):
            if finding.rule is STALE_REFERENCE and finding.class_name not in code.headers.names:
                span = Span(finding.span.start + offset, finding.span.end + offset)
                fixes = [
                    fix._replace(edits=[replace(document, span, fix.edits[0].text)])
                    for fix in finding.fixes()
                ]
                yield finding._replace(source=document, span=span, fixes=partial(list, fixes))


def check_surface(
    project: ProjectAnalysis, document: Source, neighbours: Sequence[Source]
) -> Iterator[Finding]:
    """A name that another class still declares counts only where the file names the class."""
    mentions: dict[str, list[Span]] = {}
    for name, span in symbols_in(document):
        mentions.setdefault(name, []).append(span)
    holders = (
        s
        for s in neighbours
        if project.notable is None or any(n in project.notable for n in s.headers.names)
    )
    for analysis in (project.of(found) for source in holders for found in classes_in(source)):
        for name in sorted(analysis.retired.keys() & mentions.keys()):
            if analysis.name in document.capitalised_words or not any(
                each.may_declare_field(name) for each in neighbours
            ):
                for span in mentions.pop(name):
                    yield from _stale(analysis, Use(document, span, name, "symbol", analysis.found))
