"""Uses of fields that are retired or deprecated."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.project import ProjectAnalysis
from btshape.edits.text import Fix, replace
from btshape.evaluator.values import Unknown
from btshape.inference.documents import fenced_code, symbols_in
from btshape.inference.search import is_live
from btshape.inference.uses import Use, UseForm, uses_in
from btshape.rules.rule import Finding, Group, Related, Rule, Severity
from btshape.shapes import stdlib
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source

STALE_REFERENCE = Rule(
    "stale-field-reference",
    Severity.WARNING,
    Group.REFERENCES,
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
    Severity.HINT,
    Group.REFERENCES,
    """
    The field's doc comment starts with "Deprecated". Its uses are struck through in the editor, so
    that they can go before the field does.

    ```beamtalk
    /// Deprecated: use address.
    state: to :: String = ""
    ```
    """,
)


class Successor(NamedTuple):
    name: str
    keeps_value: bool


def successor(analysis: ClassAnalysis, name: str) -> Successor | None:
    """The field that the chain turns this one into."""
    trace = next(
        (each for each in analysis.chain.traces if each.start == analysis.retired[name]), None
    )
    if trace is None:
        return None
    successors = {
        Successor(str(key), keeps_value=value.stored == name)
        for state in trace.final_states
        for key, value in state.data.items.items()
        if type(value) is Unknown
        and value.origins.fields == {name}
        and str(key) in analysis.shape.fields
    }
    return next(iter(successors)) if len(successors) == 1 else None


def check_references(project: ProjectAnalysis, source: Source) -> Iterator[Finding]:
    for use in uses_in(project.classes, source, project.candidates.watched_fields_in(source)):
        if use.owner is None or use.form is UseForm.DECLARATION:
            continue
        analysis = project.of(use.owner)
        if use.name in analysis.retired and _is_stale(analysis, use):
            yield from _stale(analysis, use)
        elif use.name in analysis.deprecations and is_live(use):
            yield from _deprecated(analysis, use)


def _deprecated(analysis: ClassAnalysis, use: Use) -> Iterator[Finding]:
    if _is_accepted(analysis, use, DEPRECATED_FIELD):
        return
    note, holder = analysis.deprecations[use.name]
    field = analysis.project.of(holder).place_of(use.name)
    yield Finding(
        DEPRECATED_FIELD,
        DEPRECATED_FIELD.severity,
        use.source,
        use.span,
        f"`{use.name}` of `{analysis.name}`: {note}",
        analysis.name,
        (use.name,),
        related=(Related(holder.source, field, "The field"),),
    )


def _is_stale(analysis: ClassAnalysis, use: Use) -> bool:
    if use.form is UseForm.GETTER and use.name in stdlib.OBJECT_SELECTORS:
        return False
    if use.form is UseForm.BARE:
        return any(
            (field := record.shape.fields.get(use.name)) and field.owner == analysis.name
            for record in analysis.records
        )
    # The field may have moved down to where the receiver really is.
    return use.form is UseForm.CONSTRUCTOR or not analysis.has_moved_down(use.name)


def _is_accepted(analysis: ClassAnalysis, use: Use, rule: Rule) -> bool:
    if analysis.accepts(rule.code, use.name):
        return True
    if not use.source.path.endswith(".bt"):
        return False
    user = analysis.classes.around(use.source.path, use.span.start)
    return user is not None and user.accepts(rule.code, use.name)


def _stale(analysis: ClassAnalysis, use: Use) -> Iterator[Finding]:
    if _is_accepted(analysis, use, STALE_REFERENCE):
        return
    renamed = successor(analysis, use.name) if analysis.has_instances else None
    if renamed:
        advice = f"It became `{renamed.name}`."
    else:
        advice = "Remove this use or name a current field."
    message = (
        f"`{analysis.name}` no longer has `{use.name}` (last in v{analysis.retired[use.name]}). "
        f"{advice}"
    )
    fixes = []
    if renamed:
        edit = replace(use.source, use.span, use.respelled(renamed.name))
        is_in_source = use.source.path.endswith(".bt")
        certain = renamed.keeps_value and use.form is not UseForm.CONSTRUCTOR and is_in_source
        fixes.append(Fix(f"Change to `{renamed.name}`", [edit], certain))
    related = (Related(analysis.source, analysis.declaration.name_span, "The class"),)
    yield Finding(
        STALE_REFERENCE,
        Severity.WARNING,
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
            if finding.rule is STALE_REFERENCE and not code.outline.named(finding.class_name or ""):
                span = Span(finding.span.start + offset, finding.span.end + offset)
                fixes = [
                    fix._replace(edits=[replace(document, span, fix.edits[0].text)])
                    for fix in finding.fixes()
                ]
                yield finding._replace(source=document, span=span, fixes=partial(list, fixes))


def check_surface(project: ProjectAnalysis, document: Source) -> Iterator[Finding]:
    watched = project.candidates.watched_fields_in(document)
    mentions: dict[str, list[Span]] = {}
    for name, span in symbols_in(document):
        if name in watched:
            mentions.setdefault(name, []).append(span)
    for name, spans in mentions.items():
        if analysis := _former_owner(project, document, name):
            for span in spans:
                yield from _stale(
                    analysis, Use(document, span, name, UseForm.SYMBOL, analysis.found)
                )


def _former_owner(project: ProjectAnalysis, document: Source, field: str) -> ClassAnalysis | None:
    """A name that another class still declares counts only where the file names the class."""
    package = project.index.package_of(document.path)

    def classes_among(paths: Sequence[str]) -> Iterator[ClassAnalysis]:
        for path in paths:
            if project.index.package_of(path) == package:
                yield from project.classes_in(path)

    for analysis in classes_among(project.candidates.files_watching(field)):
        if field not in analysis.retired:
            continue
        if re.search(rf"\b{analysis.name}\b", document.text):
            return analysis
        others = classes_among(project.index.containing(field))
        if not any(field in other.found.own_field_names for other in others):
            return analysis
    return None
