"""Writes a hook, adds to one, and bumps the version."""

import re
from collections.abc import Callable

from btshape.edits.operations import Operation
from btshape.edits.text import (
    Edit,
    deeper,
    ends_line,
    insert,
    member_indent,
    replace,
    set_version,
    starts_line,
)
from btshape.edits.wrapping import wrapped
from btshape.shapes.classes import Class
from btshape.shapes.naming import hook_selector
from btshape.syntax.declarations import Method
from btshape.syntax.nodes import Name, Node, Return, Span, walk

_NOTHING = "keeps the data as it is"


def statements(operations: list[Operation], data: str, variable: str = "data") -> list[str]:
    """Threads the data through the operations; the last statement answers the result."""
    lines = [operation.write(data) for operation in operations if operation.to_do]
    steps = [operation for operation in operations if not operation.to_do]
    for operation in steps[:-1]:
        lines.append(f"{variable} := {operation.write(data)}")
        data = variable
    return [*lines, steps[-1].write(data) if steps else data]


def lines_of(operations: list[Operation], data: str, variable: str = "data") -> list[str]:
    """The same, with long statements broken."""
    return [line for each in statements(operations, data, variable) for line in wrapped(each)]


def signature(step: int, typed: bool, name: str = "old") -> str:
    parameter = f"{name} :: Dictionary" if typed else name
    return f"class {hook_selector(step)} {parameter} -> Dictionary =>"


def summary(step: int, operations: list[Operation]) -> str:
    return _sentence(step, [operation.summary for operation in operations if operation.summary])


def _sentence(step: int, deeds: list[str]) -> str:
    return f"From v{step}: {', '.join(deeds) or _NOTHING}."


def reword(found: Class, step: int, change: Callable[[list[str]], list[str]]) -> list[Edit]:
    """Changes the list of what a hook does in its comment, if that is a generated one."""
    source = found.source
    for start, line in source.doc_lines(found.declaration.hooks[step].span.start):
        if generated := re.fullmatch(rf"From v{step}: (.+)\.", line):
            deeds = [deed for deed in generated[1].split(", ") if deed != _NOTHING]
            return [replace(source, Span(start, start + len(line)), _sentence(step, change(deeds)))]
    return []


def new_hook(found: Class, step: int, operations: list[Operation], typed: bool) -> Edit:
    heading = [f"/// {summary(step, operations)}", signature(step, typed)]
    hooks = found.declaration.hooks.items()
    earlier = [hook for at, hook in hooks if at < step and not hook.node.owner]
    return new_method(found, heading, lines_of(operations, "old"), earlier[-1] if earlier else None)


def new_method(
    found: Class, heading: list[str], body: list[str], after: Method | None = None
) -> Edit:
    """At the end of the class, unless it can stand after that method."""
    source = found.source
    declaration = found.declaration
    if source.text[declaration.span.end :].strip():
        # Only a full parse tells the last method from the comments of whatever follows it.
        declaration = found.with_all_methods
    indent = member_indent(found)
    lines = [*(indent + line for line in heading), *(deeper(indent) + line for line in body)]
    # From column 3 on, a keyword method below would be read as part of the new body.
    end = after.span.end if after and len(indent) <= 2 else declaration.span.end
    if source.text.startswith(".", end):
        end += 1
    if not ends_line(source, end):
        return insert(source, end, "\n\n" + "\n".join(lines) + "\n")
    return insert(source, source.lines.end_of_line(end), "\n\n" + "\n".join(lines))


def bump(found: Class, operations: list[Operation], typed: bool) -> list[Edit]:
    """Always with a hook, because Beamtalk's release check rejects a bump without one."""
    version = found.declaration.version or 1
    raised = set_version(found, version + 1)
    if not operations and version in found.declaration.hooks:
        return [raised]
    return [raised, *extend(found, version, operations, typed)]


def extend(found: Class, step: int, operations: list[Operation], typed: bool) -> list[Edit]:
    """Applies the operations to whatever the step's hook answers. Writes the hook if need be."""
    hook = found.declaration.hooks.get(step)
    if hook is None:
        return [new_hook(found, step, operations, typed)]
    if hook.node.body is None or not operations:  # it does not parse, or nothing is to be added
        return []
    comment = reword(found, step, lambda deeds: deeds + [each.summary for each in operations])
    return comment + _append(found, hook, operations)


def _append(found: Class, hook: Method, operations: list[Operation]) -> list[Edit]:
    source = found.source
    body = hook.node.body
    if not body:
        lines = statements(operations, hook.node.parameters[0].name)
        return [insert(source, hook.span.end, " " + ". ".join(lines))]
    variable = _unused_name(source.excerpt(hook.span))
    last = body[-1].value if isinstance(body[-1], Return) else body[-1]
    edits = []
    for node in walk(*body):
        if isinstance(node, Return) and node is not body[-1]:
            block = ". ".join(statements(operations, variable, variable + "Next"))
            span = hook.place(node.value)
            edits += [
                insert(source, span.start, f"[:{variable} | {block}] value: ("),
                insert(source, span.end, ")"),
            ]
    return edits + _continue_after(found, hook, body[-1], last, operations, variable)


def _continue_after(
    found: Class,
    hook: Method,
    statement: Node,
    result: Node,
    operations: list[Operation],
    variable: str,
) -> list[Edit]:
    source = found.source
    start, end = hook.place(statement)
    own_line = starts_line(source, start)
    if own_line:
        indent = source.lines.indent_at(start)
    else:
        indent = deeper(source.lines.indent_at(hook.span.start))
    after_arrow = source.text[:start].rstrip(" \t")
    breaks_line = not own_line and after_arrow.endswith("=>")
    lead = Span(len(after_arrow) if breaks_line else start, hook.place(result).start)
    opening = f"\n{indent}" if breaks_line else ""
    if isinstance(result, Name):
        lines = lines_of(operations, result.name, variable)
        return [replace(source, Span(lead.start, end), opening + f"\n{indent}".join(lines))]
    rest = "".join(f"\n{indent}{line}" for line in lines_of(operations, variable, variable))
    is_last_on_line = ends_line(source, end)
    return [
        replace(source, lead, f"{opening}{variable} := "),
        insert(source, source.lines.end_of_line(end) if is_last_on_line else end, rest),
    ]


def _unused_name(text: str) -> str:
    words = set(re.findall(r"\w+", text))
    name = "data"
    number = 0
    while name in words or name + "Next" in words:
        number += 1
        name = f"data{number}"
    return name
