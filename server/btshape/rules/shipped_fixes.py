"""Restores a shipped hook, and moves what was changed in it to a new step."""

from collections.abc import Iterator
from textwrap import dedent

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.shipped import as_it_ran, has_its_helpers, shapes_reaching
from btshape.chains.comparisons import Hook
from btshape.chains.hook_comparison import HookComparison, Ways, hooks_of
from btshape.edits.hooks import new_method, signature
from btshape.edits.operations import raising
from btshape.edits.text import Edit, Fix, member_indent, replace, set_version
from btshape.history.shipped import ShippedHook, hook_text, parse_hook
from btshape.shapes.naming import hook_selector
from btshape.syntax.canonical import canonical, numbered_parameters
from btshape.syntax.declarations import Method
from btshape.syntax.nodes import MethodNode, Node, Return, walk


def shipped_fixes(analysis: ClassAnalysis, shipped: ShippedHook) -> Iterator[Fix]:
    before = as_it_ran(analysis, shipped)
    edited = analysis.declaration.hooks.get(shipped.step)
    if before is None or shipped.text is None:
        return
    if not has_its_helpers(analysis, shipped):
        return  # other code may need them as they are now
    selector = hook_selector(shipped.step)
    restored = _restored(analysis, shipped, shipped.text)
    if edited and analysis.version not in analysis.declaration.hooks:
        new_step = hook_selector(analysis.version)
        title = f"Restore `{selector}` and move the change to `{new_step}`"
        lines = _continuation(analysis, shipped.step, before, edited)
        if lines is None:
            title += ", as a to-do"
            lines = _to_do(analysis, edited)
        heading, *body = lines
        added = new_method(analysis.found, [heading], body, _last_hook(analysis))
        bump = set_version(analysis.found, analysis.version + 1)
        yield Fix(title, [bump, restored, added])
    yield Fix(f"Restore `{selector}` as it shipped", [restored])


def _last_hook(analysis: ClassAnalysis) -> Method | None:
    inside = [hook for hook in analysis.declaration.hooks.values() if not hook.node.owner]
    return inside[-1] if inside else None


def _restored(analysis: ClassAnalysis, shipped: ShippedHook, text: str) -> Edit:
    source = analysis.source
    hooks = analysis.declaration.hooks
    if edited := hooks.get(shipped.step):
        indent = source.lines.indent_at(edited.span.start)
        return replace(source, edited.span, _indented(text, indent))
    comment = [f"/// {line}".rstrip() for line in shipped.doc.splitlines()]
    earlier = [hook for step, hook in hooks.items() if step < shipped.step and not hook.node.owner]
    heading = [*comment, _indented(text, member_indent(analysis.found))]
    return new_method(analysis.found, heading, [], earlier[-1] if earlier else None)


def _indented(text: str, indent: str) -> str:
    """For a place where the first line's indentation is already there."""
    first, *rest = text.split("\n")
    own = first.removesuffix(first.lstrip())
    moved = [indent + line.removeprefix(own) if line.startswith(own) else line for line in rest]
    return "\n".join([first.lstrip(), *moved])


def _to_do(analysis: ClassAnalysis, edited: Method) -> list[str]:
    """The edited hook stays in view as a comment."""
    lines = dedent(hook_text(analysis.source, edited)).split("\n")
    return [
        signature(analysis.version, analysis.needs_annotations),
        *(f"// {line}".rstrip() for line in lines),
        raising("bring data that the shipped hook has migrated in line with the hook above"),
        "old",
    ]


def _continuation(
    analysis: ClassAnalysis, step: int, before: Hook, edited: Method
) -> list[str] | None:
    """A hook with what the edit has added at the end, if that is seen to give the same."""
    repeated = _shipped_result_in(edited.node, before.node)
    if repeated is None:
        return None
    statement, result = repeated
    source = analysis.source
    parameter = edited.node.parameters[0].name
    start, end = edited.place(statement).start, edited.span.end
    inner = edited.place(result)
    rest = source.text[start : inner.start] + parameter + source.text[inner.end : end]
    body = dedent(source.lines.indent_at(start) + rest.replace("\r\n", "\n")).split("\n")
    heading = signature(analysis.version, analysis.needs_annotations, parameter)
    text = "\n    ".join([f"  {heading}", *body])
    moved = parse_hook(analysis.found, analysis.version, text)
    if moved is None or not _gives_the_same(analysis, step, before, moved.node):
        return None
    return [heading, *body]


def _shipped_result_in(edited: MethodNode, shipped: MethodNode) -> tuple[Node, Node] | None:
    """Where the edited hook, having begun alike, computes what the shipped one answered.

    Gives the statement and the expression in it.
    """
    if not shipped.body or len(edited.body or ()) < len(shipped.body):
        return None
    old_names, new_names = numbered_parameters(shipped), numbered_parameters(edited)
    *opening, last = shipped.body
    for old, new in zip(opening, edited.body or (), strict=False):
        if canonical(old, old_names) != canonical(new, new_names):
            return None
    wanted = canonical(last.value if isinstance(last, Return) else last, old_names)
    statement = (edited.body or ())[len(opening)]
    found = (node for node in walk(statement) if canonical(node, dict(new_names)) == wanted)
    result = next(found, None)
    return (statement, result) if result else None


def _gives_the_same(analysis: ClassAnalysis, step: int, before: Hook, moved: MethodNode) -> bool:
    classes, found, version = analysis.classes, analysis.found, analysis.version
    as_edited = hooks_of(classes, found, step, version)
    as_moved = [before, *as_edited[1:], Hook(classes, found, moved)]
    ways = Ways(range(step, version), as_edited, as_moved)
    comparison = HookComparison(classes, found, ways, version, analysis.shape.fields)
    return comparison.on(shapes_reaching(analysis, step)) is None
