"""Writes the class method that brings a Value of any earlier shape up to date, or adds to it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from btshape.edits.hooks import new_method
from btshape.edits.operations import Operation, drop
from btshape.edits.recognition import Sign
from btshape.edits.text import Edit, insert, replace, starts_line, statement_separator
from btshape.edits.wrapping import wrapped
from btshape.inference.serialising import UPGRADE
from btshape.shapes.classes import Class
from btshape.shapes.naming import hook_selector
from btshape.syntax.declarations import Method
from btshape.syntax.nodes import Name, Send

_UNTAGGED = "Erlang maps remove: #'$beamtalk_class' with: stored"


class Upgrade(NamedTuple):
    """What the upgrader of one Value class has to do, in this order."""

    value: Class
    steps: dict[int, Sign | None]  # the hooks to run; one without a sign always runs
    sequels: dict[int, list[int]]  # the hooks after each, of versions that no data is known to have
    operations: list[Operation]  # for a change that has no hook
    retired: list[str]
    nested: dict[str, Callable[[str], str]]  # by field, what rebuilds an operand


def _choice(fields: str, condition: str, if_true: str, if_false: str) -> list[str]:
    return wrapped(f"{fields} := {condition} ifTrue: [{if_true}] ifFalse: [{if_false}]")


def _step(fields: str, upgrade: Upgrade, step: int) -> list[str]:
    owner = upgrade.value.name
    call = f"{owner} {hook_selector(step)} {fields}"
    for sequel in upgrade.sequels[step]:
        call = f"{owner} {hook_selector(sequel)} ({call})"
    sign = upgrade.steps[step]
    if sign is None:
        return [f"{fields} := {call}"]
    branches = (call, fields) if sign.means_old else (fields, call)
    return _choice(fields, sign.condition(fields), *branches)


def _removal(fields: str, name: str) -> str:
    return f"{fields} := {drop(name).write(fields)}"


def _nested(fields: str, name: str, rebuild: Callable[[str], str]) -> list[str]:
    """Guarded, so that the line stays right when the field is renamed or dropped."""
    put = f"{fields} at: #{name} put: ({rebuild(f'({fields} at: #{name})')})"
    return _choice(fields, f"({fields} includesKey: #{name})", put, fields)


def new_upgrader(host: Class, selector: str, upgrade: Upgrade, typed: bool) -> Edit:
    name = upgrade.value.name
    # A subclass inherits the method but not the hooks, and must stay what it is.
    maker = "self" if host is upgrade.value and selector == UPGRADE else name
    body = [f"fields := {_UNTAGGED}"]
    for step in upgrade.steps:
        body += _step("fields", upgrade, step)
    body += [f"fields := {operation.write('fields')}" for operation in upgrade.operations]
    body += [_removal("fields", each) for each in upgrade.retired]
    for field, rebuild in upgrade.nested.items():
        body += _nested("fields", field, rebuild)
    shapes = "the earlier shape" if None in upgrade.steps.values() else "any shape"
    heading = [
        f"/// Answers a current `{name}` for one of {shapes}.",
        f"class {selector} {'stored :: Dynamic' if typed else 'stored'} -> {name} =>",
    ]
    return new_method(host, heading, [*body, f"{maker} new: fields"])


def extend_upgrader(method: Method, upgrade: Upgrade) -> list[Edit] | None:
    """None unless it ends with a line that gives a variable to `new:`."""
    source = upgrade.value.source
    last = method.node.body[-1] if method.node.body else None
    if not isinstance(last, Send) or last.selector != "new:":
        return None
    if not isinstance(variable := last.arguments[0], Name):
        return None
    fields = variable.name
    text = source.excerpt(method.span)
    start = method.place(last).start
    if not starts_line(source, start):
        return None
    separator = statement_separator(source, start)
    edits = []
    lines: list[str] = []
    for step in upgrade.steps:
        wanted = _step(fields, upgrade, step)
        if hook_selector(step) not in text:
            lines += wanted
        else:
            edits += _renewed_sign(method, upgrade.value, step, wanted, separator)
    lines += [_removal(fields, n) for n in upgrade.retired if not _says(text, f"removeKey: #{n}")]
    for field, rebuild in upgrade.nested.items():
        wanted = _nested(fields, field, rebuild)
        if not _says(text, rebuild(f"({fields} at: #{field})")):
            lines += wanted
    if lines:
        edits.append(insert(source, start, "".join(line + separator for line in lines)))
    return edits


def _says(text: str, words: str) -> bool:
    """However the lines are broken."""
    tokens = re.findall(r"\w+|\S", words)
    return re.search(r"\s*".join(map(re.escape, tokens)) + r"(?!\w)", text) is not None


def _renewed_sign(
    method: Method, value: Class, step: int, wanted: list[str], separator: str
) -> list[Edit]:
    """A step needs another sign once the key that it was known by is retired, or is back."""
    source = value.source
    call = rf"[\w\s:(]+ {hook_selector(step)} \1[\s)]*"
    by_absence = re.compile(
        rf"(\w+) := [^\[]*includesKey:.*ifTrue: \[\1\]\s+ifFalse: \[{call}\]", re.DOTALL
    )
    by_presence = re.compile(
        rf"(\w+) := [^\[]*includesKey:.*ifTrue: \[{call}\]\s+ifFalse: \[\1\]", re.DOTALL
    )
    for statement in method.node.body or ():
        span = method.place(statement)
        written = source.excerpt(span)
        is_back = any(_says(written, f"includesKey: #{it.name}") for it in value.own_shape.fields)
        is_stale = by_absence.fullmatch(written) or (is_back and by_presence.fullmatch(written))
        if is_stale and not _says(written, " ".join(wanted)):
            return [replace(source, span, separator.join(wanted))]
    return []
