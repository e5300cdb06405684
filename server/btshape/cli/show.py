"""`btshape show`."""

import json
import re
import sys
from argparse import Namespace

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.verdicts import verdicts
from btshape.cli.context import classes_named, opened
from btshape.cli.overview import overview
from btshape.cli.terminal import VERDICT_STYLES, printable, shown_path, styled
from btshape.features.chain_view import (
    Step,
    chain_view,
    declaration_of,
    describe_changes,
    describe_verdict,
)
from btshape.features.homes import Home, homes
from btshape.syntax.source import Source
from btshape.workspace.batch import select


def run(options: Namespace) -> int:
    with opened() as (workspace, packages):
        found = [
            each for name in options.classes for each in classes_named(workspace, packages, name)
        ]
        select(workspace, packages)
        sources: list[Source] = []
        if not found:
            for package in packages:
                sources += workspace.tree.sources_of(package)
        sources = [source for source in sources if not workspace.is_excluded(source.path)]
        found += [each for source in sources for each in workspace.classes.declared_in(source.path)]
        analyses = [*map(workspace.project.of, found)]
        if options.format == "json":
            print(json.dumps({"classes": [*map(_as_data, analyses)]}, indent=2))
        elif options.format == "mermaid":
            lines = (
                line
                for index, each in enumerate(analyses)
                for line in _as_mermaid(each, f"c{index}")
            )
            print("\n".join(["flowchart LR", *lines]))
        elif options.classes:
            print("\n\n".join(map(_as_text, analyses)))
        else:
            print(overview(analyses, workspace.selection.paths))
    unreadable = [source for source in sources if source.unreadable]
    for source in unreadable:
        print(
            printable(f"btshape: {shown_path(source.path)} was left out: {source.unreadable}."),
            file=sys.stderr,
        )
    return 2 if unreadable else 0


def _superclass(analysis: ClassAnalysis) -> str | None:
    named = analysis.declaration.superclass
    return named.name if named and named.name != "nil" else None


def _as_data(analysis: ClassAnalysis) -> dict[str, object]:
    declaration = analysis.found.with_all_methods
    data: dict[str, object] = {
        "name": analysis.name,
        "path": shown_path(analysis.found.path),
        "superclass": _superclass(analysis),
        "version": analysis.version or 1,
        "migrations": list(declaration.hooks),
        "fields": [
            {
                "name": field.name,
                "type": str(field.type) if field.type else None,
                "declared_in": field.owner,
                "default": field.default,
                "late": field.late,
            }
            for field in analysis.shape.fields.values()
        ],
        "methods": [m.node.selector for m in declaration.methods if not m.node.class_side],
        "class_methods": [m.node.selector for m in declaration.methods if m.node.class_side],
        "transient": analysis.is_transient,
        "homes": [*map(home_as_data, homes(analysis))],
        "verdicts": [
            {
                "from": each.first,
                "through": each.last,
                "verdict": each.state,
                "reason": each.reason or None,
                "dropped": each.dropped,
            }
            for each in verdicts(analysis)
        ],
    }
    analysis.source.forget_bodies()
    return data


def home_as_data(home: Home) -> dict[str, object]:
    return home._replace(path=shown_path(home.path))._asdict()


def _as_text(analysis: ClassAnalysis) -> str:
    view = chain_view(analysis)
    name = styled(analysis.name, "bold")
    place = styled(shown_path(analysis.found.path), "dim")
    superclass = _superclass(analysis) or "nil"
    lines = [f"{name} < {superclass}, version {analysis.version or '?'}  {place}"]
    for field in analysis.shape.fields.values():
        line = f"  {printable(declaration_of(field))}"
        if field.owner != analysis.name:
            line += styled(f"  (from {field.owner})", "dim")
        lines.append(line)
    for step in view.steps:
        lines.append(printable(f"  v{step.first} -> v{step.last}: {_describe_step(step, ', ')}"))
    for each in view.verdicts:
        state = styled(each.state, VERDICT_STYLES[each.state])
        lines.append(f"  data from {each.versions}: {state}{printable(describe_verdict(each))}")
    return "\n".join([*lines, *(f"  {printable(note)}" for note in view.notes)])


def _describe_step(step: Step, separator: str) -> str:
    text = step.hook or "structural fallback"
    if changes := describe_changes(step):
        text += separator + changes
    return text


def _label(text: str) -> str:
    escaped = re.sub(r"[^\w ,.:()]", lambda mark: f"#{ord(mark[0])};", text.replace("`", ""))
    return f'"{escaped}"'


def _as_mermaid(analysis: ClassAnalysis, key: str) -> list[str]:
    view = chain_view(analysis)
    current = analysis.version or 1
    lines = [f"  subgraph {key} [{_label(analysis.name)}]"]
    for version in (*(step.first for step in view.steps), current):
        state = next(
            (each.state for each in view.verdicts if each.first <= version <= each.last), None
        )
        title = f"v{version}: {state}" if state else f"v{version}"
        lines.append(f"    {key}v{version}[{_label(title)}]")
    for step in view.steps:
        arrow = "-->" if step.hook else "-.->"
        label = _label(_describe_step(step, " "))
        lines.append(f"    {key}v{step.first} {arrow}|{label}| {key}v{step.last}")
    return [*lines, "  end"]
