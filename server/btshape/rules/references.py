"""Uses of fields that are retired or deprecated."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.project import ProjectAnalysis
from btshape.edits.text import Fix, add_to_header, replace
from btshape.evaluator.values import Unknown
from btshape.inference.documents import keys_in, uses_in_examples, uses_with_examples
from btshape.inference.search import is_live, is_open_to_doubt, may_mean
from btshape.inference.uses import Use, UseForm
from btshape.rules.rule import Finding, Group, Related, Rule, Severity
from btshape.shapes import stdlib
from btshape.shapes.classes import Class
from btshape.shapes.tree import is_fetched
from btshape.syntax.source import Source
from btshape.tracking.answers import tracked

STALE_REFERENCE = Rule(
    "stale-field-reference",
    Severity.WARNING,
    Group.REFERENCES,
    """
    A retired field is still named: as `self.x`, a bare read, an accessor, a constructor keyword, a
    key of `new:` or `spawnWith:`, in reflection, or in a pattern. Several of these fail silently.
    Only uses whose class is certain are reported. A hook's own data is exempt, since it has the
    fields of its version.

    Code fences in doc comments and `beamtalk` fences in Markdown are read too, and the files listed
    under `surfaces` in the settings are searched for `#name` and for `"name"` as a key. Where it is
    evident what the field became, the fix renames; in an editor, a second one changes every use.
    """,
)
POSSIBLE_REFERENCE = Rule(
    "possible-field-reference",
    Severity.INFO,
    Group.REFERENCES,
    """
    A field was renamed, and this may be a use of its old name: the receiver's class is not known,
    the Dictionary also serves other code, or the method does not parse. These are the places that
    a rename leaves for you to decide.

    Change the use, annotate the receiver, or dismiss the finding with an ignore comment. In the
    class that holds the use, the comment covers that class. In the renamed field's class, it covers
    the whole project.

    ```beamtalk
    // btshape: ignore possible-field-reference #total -- the rest are other totals
    ```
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


@tracked
def successor(analysis: ClassAnalysis, name: str) -> Successor | None:
    """The field that the chain turns this one into."""
    if not analysis.found.hook_steps:
        return None  # and the evaluator, which is slow to import, is not needed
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


def _lone_newcomer(analysis: ClassAnalysis, name: str) -> Successor | None:
    """With no hook to tell, the one field that has come while only this one has gone."""
    fields = analysis.shape.fields.keys()
    for record in analysis.same_version_records:
        come = fields - record.shape.fields.keys()
        if record.shape.fields.keys() - fields == {name} and len(come) == 1:
            return Successor(come.pop(), keeps_value=False)
    return None


@tracked
def new_name(analysis: ClassAnalysis, name: str) -> str | None:
    """What a retired field became, or most likely did."""
    renamed = successor(analysis, name) if analysis.has_instances else None
    renamed = renamed or _lone_newcomer(analysis, name)
    return renamed.name if renamed else None


def is_stale(project: ProjectAnalysis, use: Use) -> bool:
    """Whether it surely names a retired field, and no comment accepts that."""
    if use.owner is None or use.form is UseForm.DECLARATION:
        return False
    analysis = project.of(use.owner)
    if use.name not in analysis.retired or not _misses_its_field(analysis, use):
        return False
    return not _is_accepted(analysis, use, STALE_REFERENCE)


def check_references(project: ProjectAnalysis, source: Source) -> Iterator[Finding]:
    watched = project.candidates.watched_fields_in(source)
    renames_of = cache(partial(_renames_of, project))
    for use in uses_with_examples(project.classes, source, watched):
        analysis = project.of(use.owner) if use.owner else None
        if use.form is UseForm.DECLARATION:
            continue
        if analysis and is_stale(project, use):
            yield from _stale(analysis, use)
        elif analysis and use.name in analysis.deprecations:
            if is_live(project.classes, use) and not use.is_example:
                yield from _deprecated(analysis, use)
        elif analysis is None or use.name not in analysis.retired:
            if is_open_to_doubt(project.classes, use):
                yield from _possible(use, renames_of(use.name))


def _possible(use: Use, renames: list[tuple[ClassAnalysis, str]]) -> Iterator[Finding]:
    for top, new in renames:
        if may_mean(top.classes, use, top.found) and not _is_accepted(top, use, POSSIBLE_REFERENCE):
            message = (
                f"This may name `{use.name}` of `{top.name}`, which is now `{new}`. "
                "Change it if so, or dismiss this."
            )
            fixes = partial(_change_or_dismiss, top, use, new)
            yield _finding(POSSIBLE_REFERENCE, top, use, message)._replace(fixes=fixes)
            return


def _renames_of(project: ProjectAnalysis, name: str) -> list[tuple[ClassAnalysis, str]]:
    """The topmost class of each family that has renamed such a field, with the new name."""
    renames: dict[Class, str] = {}
    for path in project.candidates.files_watching(name):
        for analysis in project.classes_in(path):
            if name not in analysis.retired:
                continue
            top = first_owner(analysis, name)
            if top not in renames and (new := new_name(analysis, name)):
                renames[top] = new
    return [(project.of(top), new) for top, new in renames.items()]


def first_owner(analysis: ClassAnalysis, retired: str) -> Class:
    """The topmost class that has retired the field."""
    ancestors = reversed(analysis.classes.ancestry(analysis.found))
    return next(each for each in ancestors if retired in analysis.project.of(each).retired)


def _change_or_dismiss(analysis: ClassAnalysis, use: Use, new: str) -> Iterator[Fix]:
    yield _change(use, new)
    comment = f"// btshape: ignore {POSSIBLE_REFERENCE.code} #{use.name} -- not this field"
    user = analysis.classes.around(use.source.path, use.span.start)
    if user and user is not analysis.found:
        title = f"Dismiss the possible uses of `{use.name}` in `{user.name}`"
        yield Fix(title, [add_to_header(user, comment)], accepts=True)
    if not is_fetched(analysis.found.path):
        title = f"Dismiss the possible uses of `{use.name}` everywhere"
        yield Fix(title, [add_to_header(analysis.found, comment)], accepts=True)


def _change(use: Use, new: str, certain: bool = False) -> Fix:
    return Fix(f"Change to `{new}`", [replace(use.source, use.span, use.respelled(new))], certain)


def _finding(rule: Rule, analysis: ClassAnalysis, use: Use, message: str) -> Finding:
    related = (Related(analysis.source, analysis.declaration.name_span, "The class"),)
    place = (use.source, use.span)
    return Finding(rule, rule.severity, *place, message, analysis.name, (use.name,), tuple, related)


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


def _misses_its_field(analysis: ClassAnalysis, use: Use) -> bool:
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
        f"{analysis.title} no longer has `{use.name}` (last in v{analysis.retired[use.name]}). "
        f"{advice}"
    )
    fixes = []
    if new := new_name(analysis, use.name):
        is_in_source = use.source.path.endswith(".bt")
        keeps_value = renamed is not None and renamed.keeps_value
        certain = keeps_value and use.form is not UseForm.CONSTRUCTOR and is_in_source
        fixes.append(_change(use, new, certain))
    yield _finding(STALE_REFERENCE, analysis, use, message)._replace(fixes=partial(list, fixes))


def check_fences(project: ProjectAnalysis, document: Source) -> Iterator[Finding]:
    watched = project.candidates.watched_fields_in(document)
    for use in uses_in_examples(project.classes, document, watched):
        if use.owner and is_stale(project, use):
            yield from _stale(project.of(use.owner), use)


def check_surface(project: ProjectAnalysis, document: Source) -> Iterator[Finding]:
    mentions: dict[str, list[Use]] = {}
    for use in keys_in(document, project.candidates.watched_fields_in(document)):
        mentions.setdefault(use.name, []).append(use)
    for name, uses in mentions.items():
        if analysis := _former_owner(project, document, name):
            for use in uses:
                yield from _stale(analysis, use)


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
