"""`btshape rename`."""

import difflib
import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterator

from btshape.analysis.wording import counted
from btshape.cli.context import class_named, opened
from btshape.cli.terminal import printable, shown_path
from btshape.edits.text import Edit, apply
from btshape.features.rename import RenameRefused, rename_field
from btshape.history.failures import CannotCheck
from btshape.inference.uses import Use
from btshape.rules.chain_faults import nearest
from btshape.shapes.classes import Class
from btshape.syntax.source import Source
from btshape.workspace.batch import check_paths, select
from btshape.workspace.editing import edited_sources
from btshape.workspace.workspace import Workspace
from btshape.workspace.writing import write_sources


def run(options: Namespace) -> int:
    class_name, _, old = options.field.rpartition(".")
    if not class_name or not old:
        raise CannotCheck(f"`{options.field}` is not CLASS.FIELD, such as `Cart.total`.")
    # The files as they stand may have been loaded, as an editor's saves may.
    with opened(counts_saves=True) as (workspace, packages):
        select(workspace, packages)
        owner = class_named(workspace, packages, class_name)
        _require_field(workspace, owner, old)
        try:
            result = rename_field(workspace, owner, old, options.name)
        except RenameRefused as reason:
            raise CannotCheck(str(reason)) from None
        changed = edited_sources(result.edits)
        if not options.dry_run:
            write_sources(workspace.tree, changed.values())
    advice = _advice(changed) if options.format == "text" else ""
    # A dry run leaves the files as they are, so its places are those of today's text.
    made = [] if options.dry_run else result.edits
    left = [_place(use, changed, made) for use in result.left]
    if options.format == "json":
        print(json.dumps(_as_json(changed, left), indent=2))
    elif options.dry_run:
        sys.stdout.writelines(_diff(changed))
        print(_report("Would change", len(changed), left, old) + advice, file=sys.stderr)
    else:
        print(_report("Changed", len(changed), left, old) + advice)
    return 1 if left else 0


def _require_field(workspace: Workspace, owner: Class, name: str) -> None:
    fields = workspace.classes.shape(owner).fields
    if name in fields:
        return
    message = f"`{owner.name}` has no field `{name}`."
    if guesses := nearest(name, set(fields)):
        message += f" Did you mean `{guesses[0]}`?"
    raise CannotCheck(message)


def _advice(changed: dict[Source, Source]) -> str:
    """A class's own hook does not reach the Values that are held or stored."""
    with opened() as (workspace, _):
        for source in changed.values():
            workspace.tree.set_buffer(source.path, source)
        findings = check_paths(workspace, [os.path.realpath(".")]).findings
    count = sum(each.is_loud for each in findings)
    if not count:
        return ""
    return f" After the rename, `btshape check` has {counted(count, 'warning')}."


def _place(use: Use, changed: dict[Source, Source], made: list[Edit]) -> tuple[Source, int]:
    """Where the use stands once the edits are made."""
    own = [edit for edit in made if edit.source is use.source]
    earlier = [edit for edit in own if edit.span.end <= use.span.start]
    offset = len(apply(use.source.text[: use.span.start], earlier))
    return changed[use.source] if own else use.source, offset


def _as_json(changed: dict[Source, Source], left: list[tuple[Source, int]]) -> dict[str, object]:
    places = []
    for source, offset in left:
        line, column = source.lines.position(offset)
        places.append({"path": shown_path(source.path), "line": line + 1, "column": column + 1})
    return {"changed": [shown_path(source.path) for source in changed], "left": places}


def _report(verb: str, file_count: int, left: list[tuple[Source, int]], old: str) -> str:
    lines = []
    for source, offset in left:
        line, column = source.lines.position(offset)
        text = source.lines.line(line).strip()
        lines.append(f"{shown_path(source.path)}:{line + 1}:{column + 1}: {text}")
    summary = f"{verb} {counted(file_count, 'file')}."
    if left:
        summary += f" Left for you to decide: {counted(len(left), 'possible use')} of `{old}`."
    return printable("\n".join([*lines, summary]))


def _diff(changed: dict[Source, Source]) -> Iterator[str]:
    """One that `git apply` takes."""
    for before, after in changed.items():
        path = shown_path(before.path)
        sides = (_lines(before.text), _lines(after.text))
        for line in difflib.unified_diff(*sides, f"a/{path}", f"b/{path}"):
            shown = printable(line.replace("\r", "")) if sys.stdout.isatty() else line
            yield shown if line.endswith("\n") else f"{shown}\n\\ No newline at end of file\n"


def _lines(text: str) -> list[str]:
    """`splitlines` would also break at form feeds."""
    *whole, last = text.split("\n")
    return [*(f"{line}\n" for line in whole), *filter(None, [last])]
