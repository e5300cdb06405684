"""Makes one step of several that only the editor's saves know."""

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.drafts import calls_of
from btshape.analysis.project import ProjectAnalysis
from btshape.edits.hooks import lines_of, signature, summary
from btshape.edits.operations import Operation
from btshape.edits.text import Edit, Fix, deeper, ends_line, replace, set_version
from btshape.history.records import Origin
from btshape.shapes.difference import Difference
from btshape.shapes.naming import hook_selector
from btshape.syntax.declarations import Method
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source


def squashes(project: ProjectAnalysis, source: Source, line: int) -> list[Fix]:
    """For the class whose version is declared on that line."""
    if not source.path.endswith(".bt"):
        return []
    fixes = (
        _squash(analysis)
        for analysis in project.classes_in(source.path)
        if analysis.version > 2 and source.lines.line_of(analysis.version_place.start) == line
    )
    return [fix for fix in fixes if fix]


def _squash(analysis: ClassAnalysis) -> Fix | None:
    first = _last_lasting_version(analysis)
    if first is None or analysis.version - first < 2 or not _is_settled(analysis):
        return None
    hooks = {step: it for step, it in analysis.declaration.hooks.items() if step >= first}
    if len(hooks) != analysis.version - first or max(hooks) >= analysis.version:
        return None
    if not all(_can_go(analysis, step, hook) for step, hook in hooks.items()):
        return None
    operations = _as_one_step(analysis, first, [*hooks.values()])
    if operations is None:
        return None
    title = (
        f"Squash versions {first + 1} to {analysis.version} into {first + 1}, "
        "if no running workspace has loaded them"
    )
    kept, *others = hooks.values()
    edits = [set_version(analysis.found, first + 1), _rewritten(analysis, first, kept, operations)]
    return Fix(title, [*edits, *(_removed(analysis.source, hook) for hook in others)])


def _last_lasting_version(analysis: ClassAnalysis) -> int | None:
    """The highest that a commit, a lock or a release has; None if that cannot be told."""
    committed = analysis.baseline.committed(analysis.found)
    if committed.unreadable:
        return None
    versions = [each.version for each in analysis.records if each.origin is not Origin.SAVE]
    shapes = (*committed.last, *committed.rivals, *committed.unmerged)
    return max([*versions, *(shape.version or 1 for shape in shapes)], default=None)


def _is_settled(analysis: ClassAnalysis) -> bool:
    is_whole = analysis.has_instances and analysis.shape.is_whole
    return is_whole and not analysis.changes.harmed_names and not analysis.faults


def _can_go(analysis: ClassAnalysis, step: int, hook: Method) -> bool:
    """Whether nothing calls it, and it has no comment but the generated one."""
    source = analysis.source
    lines = source.doc_lines(hook.span.start)
    if len(lines) != 1 or not lines[0][1].startswith(f"From v{step}: "):
        return False
    if "//" in source.text[hook.span.start : source.lines.end_of_line(hook.span.end)]:
        return False
    if not ends_line(source, hook.span.end):
        return False
    selector = hook_selector(step)
    if source.text.count(selector) > 1 or calls_of(analysis, step):
        return False
    index = analysis.project.index
    users = (index.source(path) for path in index.naming(analysis.name) if path != source.path)
    return not any(user and f"{analysis.name} {selector}" in user.text for user in users)


def _as_one_step(
    analysis: ClassAnalysis, first: int, hooks: list[Method]
) -> list[Operation] | None:
    """None unless a fresh draft is seen to do what the hooks do."""
    # The evaluator is slow to import.
    from btshape.edits.checking import Trial
    from btshape.edits.equivalence import does_the_same

    if first not in analysis.chain.shapes:
        return None
    shapes = (record.shape for record in analysis.records if record.version == first)
    difference = Difference.combined([*map(analysis.since, shapes)])
    drafter = analysis.drafter(first)
    renames = analysis.chain.renames(first, analysis.version, difference)
    operations = drafter.plan(difference, renames)
    trial = Trial(analysis.found, operations, drafter.forms, analysis.shape, [])
    is_same = does_the_same(analysis.classes, trial, [hook.node for hook in hooks])
    return operations if is_same else None


def _comment_start(source: Source, hook: Method) -> int:
    return source.lines.start_of_line(source.doc_lines(hook.span.start)[0][0])


def _rewritten(
    analysis: ClassAnalysis, step: int, hook: Method, operations: list[Operation]
) -> Edit:
    source = analysis.source
    indent = source.lines.indent_at(hook.span.start)
    heading = [f"/// {summary(step, operations)}", signature(step, analysis.needs_annotations)]
    lines = [indent + line for line in heading]
    lines += [deeper(indent) + line for line in lines_of(operations, "old")]
    return replace(source, Span(_comment_start(source, hook), hook.span.end), "\n".join(lines))


def _removed(source: Source, hook: Method) -> Edit:
    """With the blank lines above it."""
    start = len(source.text[: _comment_start(source, hook)].rstrip())
    return Edit(source, Span(start, source.lines.end_of_line(hook.span.end)), "")
