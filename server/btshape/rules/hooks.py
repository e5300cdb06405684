"""Hooks that the compiler refuses, and methods that only look like hooks."""

from collections.abc import Iterator
from functools import partial

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.wording import listed
from btshape.edits.text import Fix, insert, remove, replace, set_version
from btshape.rules.findings import finding_on
from btshape.rules.rule import Finding, Group, Related, Rule, Severity
from btshape.shapes.naming import hook_selector
from btshape.syntax.declarations import MAX_VERSION, Method, Refusal
from btshape.syntax.lookahead import method_header_end
from btshape.syntax.nodes import Assign, FieldAccess, Name, Span, walk

CLASS_VARIABLE = Rule(
    "class-variable-in-migration",
    Severity.ERROR,
    Group.DECLARATIONS,
    """
    In a hook `self` is the class, so `self.x` names no field of the instance, and the compiler
    refuses it. Read the stored value with `old at: #x`, or write the constant out.
    """,
    compiler_too=True,
)
RETURN_TYPE = Rule(
    "migration-return-type",
    Severity.ERROR,
    Group.DECLARATIONS,
    """
    A hook's return annotation is `Dictionary`, a map shape, or absent. The compiler compares the
    text, so it refuses `Dictionary(Symbol, Object)` and aliases too.
    """,
    compiler_too=True,
)
DUPLICATE_MIGRATION = Rule(
    "duplicate-migration",
    Severity.ERROR,
    Group.DECLARATIONS,
    """
    Two hooks serve one step, as `migrateFromV1:` and `migrateFromV01:` also do. At most one runs.
    Join them, or, if a merge brought them together, give one the next step and bump.
    """,
)
UNREACHABLE = Rule(
    "unreachable-migration",
    Severity.WARNING,
    Group.DECLARATIONS,
    """
    `migrateFromVN:` takes data from version N to N+1, so it runs only when `shapeVersion:` is
    above N. Usually the bump was forgotten, which the fix makes up for.
    """,
    compiler_too=True,
)
NOT_A_MIGRATION = Rule(
    "not-a-migration",
    Severity.WARNING,
    Group.DECLARATIONS,
    """
    The method looks like a hook and never runs, and Beamtalk says nothing. A hook is on the class
    side, has exactly one argument, and is spelt `migrateFromVN:` with N from 1.

    ```beamtalk
    migrateFromV1: old => old         // an instance method
    class migrateFromV1: old => old   // a hook
    ```
    """,
)


def check_hooks(analysis: ClassAnalysis) -> Iterator[Finding]:
    if analysis.declaration.native:
        return
    yield from _check_real_hooks(analysis)
    yield from _check_lookalikes(analysis)


def _check_real_hooks(analysis: ClassAnalysis) -> Iterator[Finding]:
    declaration = analysis.declaration
    for hook, step, why in declaration.refused_hooks:
        if why is Refusal.DUPLICATE:
            yield _duplicate(analysis, hook, step)
        else:
            yield _wrong_return(analysis, hook)
    if steps := [step for step in declaration.hooks if 0 < analysis.version <= step]:
        yield _unreachable(analysis, steps)
    for method in declaration.methods:
        if method.step and method.node.class_side:
            yield from _class_variables(analysis, method)


def _check_lookalikes(analysis: ClassAnalysis) -> Iterator[Finding]:
    for method, step in analysis.lookalikes:
        meant = step if step and step <= MAX_VERSION else max(analysis.version - 1, 1)
        message = (
            f"`{method.node.selector}` never runs as a migration of `{analysis.name}`: "
            f"{_why_not(method, step)}. Write `class {hook_selector(meant)} old`."
        )
        fixes = partial(_make_hook, analysis, method, meant, certain=meant == step)
        yield finding_on(analysis, NOT_A_MIGRATION, message, method.selector_span, fixes=fixes)


def _duplicate(analysis: ClassAnalysis, hook: Method, step: int) -> Finding:
    source = analysis.source
    first = analysis.declaration.hooks[step]
    is_copy = source.excerpt(hook.span) == source.excerpt(first.span)
    fixes = [Fix("Remove this hook", [remove(source, hook.span)], certain=is_copy)]
    message = f"`{analysis.name}` already has a hook for step {step}, and only one can run."
    related = [Related(source, first.selector_span, "The other hook")]
    place = hook.selector_span
    return finding_on(analysis, DUPLICATE_MIGRATION, message, place, (), lambda: fixes, related)


def _unreachable(analysis: ClassAnalysis, steps: list[int]) -> Finding:
    first, *others = hooks = [analysis.declaration.hooks[step] for step in steps]
    message = (
        f"{listed(hook.node.selector for hook in hooks)} never {'run' if others else 'runs'}, "
        f"because `{analysis.name}` is at version {analysis.version}. "
        f"Write `shapeVersion: {steps[-1] + 1}`."
    )
    related = [Related(analysis.source, hook.selector_span, "Nor does this") for hook in others]
    fixes = partial(_make_reachable, analysis, steps)
    return finding_on(analysis, UNREACHABLE, message, first.selector_span, (), fixes, related)


def _wrong_return(analysis: ClassAnalysis, hook: Method) -> Finding:
    source = analysis.source
    arrow = hook.place(hook.node.returns_span)
    end = method_header_end(source.text, hook.selector_span.start) or arrow.end
    span = Span(arrow.start, arrow.start + len(source.text[arrow.start : end - 2].rstrip()))
    message = (
        f"`{hook.node.selector}` must answer `Dictionary`; "
        f"the compiler refuses `{hook.node.returns}`."
    )
    fix = Fix("Write `-> Dictionary`", [replace(source, span, "-> Dictionary")], certain=True)
    return finding_on(analysis, RETURN_TYPE, message, span, fixes=lambda: [fix])


def _class_variables(analysis: ClassAnalysis, hook: Method) -> Iterator[Finding]:
    if "self" not in analysis.source.excerpt(hook.span):
        return
    for node in walk(*hook.node.body or ()):
        if not isinstance(node, FieldAccess):
            continue
        if isinstance(node.receiver, Name) and node.receiver.name == "self":
            message = (
                f"A hook cannot use `self.{node.name}`: `self` is the class `{analysis.name}`."
            )
            fixes = partial(_read_otherwise, analysis, hook, node)
            yield finding_on(
                analysis, CLASS_VARIABLE, message, hook.place(node), [node.name], fixes
            )


def _read_otherwise(analysis: ClassAnalysis, hook: Method, node: FieldAccess) -> Iterator[Fix]:
    if any(
        isinstance(each, Assign) and each.target is node for each in walk(*hook.node.body or ())
    ):
        return
    slots = analysis.declaration.class_slots
    text = next((slot.default_text for slot in slots if slot.name == node.name), None)
    was_stored = any(node.name in record.shape.fields for record in analysis.records)
    if not text and was_stored:
        text = f"{hook.node.parameters[0].name} at: #{node.name}"
    if text:
        yield Fix(f"Write `{text}`", [replace(analysis.source, hook.place(node), f"({text})")])


def _make_reachable(analysis: ClassAnalysis, steps: list[int]) -> Iterator[Fix]:
    hooks = analysis.declaration.hooks
    earlier = analysis.version - 1
    free = earlier > 0 and earlier not in hooks
    if free and len(steps) == 1:
        renamed = replace(analysis.source, hooks[steps[0]].selector_span, hook_selector(earlier))
        yield Fix(f"Make it the hook for step {earlier}", [renamed])
    version = steps[-1] + 1
    if version <= MAX_VERSION:
        has_every_step = len(steps) == version - analysis.version
        edit = set_version(analysis.found, version)
        yield Fix(f"Raise the version to {version}", [edit], has_every_step and not free)


def _why_not(method: Method, step: int | None) -> str:
    if len(method.node.parameters) != 1:
        return "a hook takes exactly one argument"
    if not step or step > MAX_VERSION:
        return "steps are numbered from 1"
    return "it is on the instance side" if method.step else "its case is wrong"


def _make_hook(analysis: ClassAnalysis, method: Method, step: int, certain: bool) -> Iterator[Fix]:
    node = method.node
    source = analysis.source
    if len(node.parameters) > 1 or step in analysis.declaration.hooks:
        return
    heading = hook_selector(step)
    if not node.parameters:
        heading += " old"
    edits = []
    if not node.class_side:
        if node.owner:
            edits.append(insert(source, method.place(node.owner).end, " class"))
        else:
            edits.append(insert(source, method.span.start, "class "))
    edits.append(replace(source, method.selector_span, heading))
    # With `self` in its body, the method may really be meant for instances.
    plain = bool(node.parameters) and "self" not in source.excerpt(method.span)
    title = "Add the missing `class`" if method.step else f"Write `class {heading}`"
    yield Fix(title, edits, certain and plain and step < analysis.version)
