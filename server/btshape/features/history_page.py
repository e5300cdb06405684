"""The page about one class's past, in Markdown."""

from collections.abc import Iterator
from textwrap import dedent

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.field_changes import field_changes
from btshape.analysis.judgements import Judgement
from btshape.analysis.rollback import rollback_to
from btshape.analysis.value_changes import as_last_written
from btshape.analysis.verdicts import VerdictState, verdicts
from btshape.analysis.wording import sentence
from btshape.features import markdown
from btshape.features.chain_view import Step, chain_view, describe_verdict
from btshape.features.diff_report import Row, markdown_row
from btshape.features.field_table import field_table
from btshape.features.standing import standing_findings
from btshape.features.upgrade import upgrade
from btshape.history.git import Authorship, GitError
from btshape.history.shipped import hook_text
from btshape.shapes.model import Shape
from btshape.tracking.answers import tracked


def history_page(analysis: ClassAnalysis) -> str:
    view = chain_view(analysis)
    version = f"shape version {analysis.version}" if analysis.version else "version not known"
    earlier = _earlier_shapes(analysis)
    table = field_table(analysis, [*earlier, analysis.shape])
    notes = [*view.notes]
    if "Actor" in analysis.shape.ancestors and analysis.has_instances:
        notes.insert(0, "It lives in its actors, whose state passes the hooks at each reload.")
    parts = {
        "Fields": [markdown.table([[*map(markdown.prose, row)] for row in table])],
        "Upgrade and rollback": [*_answers(analysis, earlier)],
        "Steps": [*_steps(analysis, view.steps)],
        "Homes": [*map(markdown.prose, notes)],
    }
    if len(table) == 1:
        parts["Fields"] = ["It has none."]
    blocks = [f"# {markdown.text(analysis.name)} · {version}"]
    for title, content in parts.items():
        if content:
            blocks += [f"## {title}", *content]
    return "\n\n".join(blocks)


def _earlier_shapes(analysis: ClassAnalysis) -> list[Shape]:
    """One for each recorded version, the current one too if it has changed since."""
    if not analysis.version:
        return []
    recorded = analysis.chain.shapes if analysis.version > 1 else {}
    shapes = [shape for version, shape in recorded.items() if version < analysis.version]
    current = (record.shape for record in analysis.same_version_records)
    changed = [shape for shape in current if any(analysis.since(shape))]
    return [*map(as_last_written, shapes + changed[:1])]


def _answers(analysis: ClassAnalysis, earlier: list[Shape]) -> Iterator[str]:
    """The newest data first. Upgrades from earlier versions have the verdicts of the lens."""
    if not analysis.has_lasting_instances:
        return
    shapes = {shape.version: shape for shape in earlier}
    if unbumped := shapes.get(analysis.version):
        changes = field_changes(analysis, unbumped, analysis.shape)
        yield f"### Data of v{analysis.version} from before your changes"
        yield _list(_row("Upgrade", upgrade(analysis, changes)), _rollback_row(analysis, unbumped))
    elif warnings := [finding.message for finding in standing_findings(analysis)]:
        yield "### Standing warnings"
        yield _list(Row("Upgrade", tuple(warnings), VerdictState.FAULTY))
    for verdict in reversed(verdicts(analysis)):
        reason = describe_verdict(verdict).lstrip(":; ")
        rows = [Row("Upgrade", (sentence(reason),) if reason else (), verdict.state)]
        if shape := shapes.get(verdict.first):
            rows.append(_rollback_row(analysis, shape))
        yield f"### Data of {verdict.versions}"
        yield _list(*rows)


def _rollback_row(analysis: ClassAnalysis, shape: Shape) -> Row:
    return _row("Rollback", rollback_to(analysis, shape))


def _row(label: str, judgement: Judgement) -> Row:
    return Row(label, tuple(judgement.sentences), judgement.state)


def _list(*rows: Row) -> str:
    return "\n".join(map(markdown_row, rows))


def _steps(analysis: ClassAnalysis, steps: list[Step]) -> Iterator[str]:
    git = analysis.baseline.git
    try:
        commits = _first_commits(analysis)
    except GitError as error:
        commits = {}
        yield markdown.prose(f"The commits cannot be read: {error}")
    committed = analysis.baseline.head_record(analysis.found)
    first = min(commits, default=1)
    for step in reversed(steps):
        yield f"### v{step.first} → v{step.last}"
        # One commit may take several steps.
        reached = [version for version in commits if version >= step.last]
        if reached and (step.last in commits or first < step.last):
            yield _commit(commits[min(reached)])
        elif git and (committed is None or committed.version < step.last):
            yield "Not committed yet."
        yield _hook(analysis, step)
    if 1 in commits:
        yield "### v1"
        yield _commit(commits[1])


@tracked
def _first_commits(analysis: ClassAnalysis) -> dict[int, Authorship]:
    """Remembered, as it runs git for each version and an open page is made again after edits."""
    git = analysis.baseline.git
    return git.first_commits(analysis.found, analysis.classes) if git else {}


def _commit(commit: Authorship) -> str:
    return f"{commit.date} · `{commit.short_id}` · {markdown.text(commit.subject)}"


def _hook(analysis: ClassAnalysis, step: Step) -> str:
    hook = analysis.declaration.hooks.get(step.first)
    if hook is None:
        return "No hook: the data is only reconciled."
    comment = [f"/// {line}".rstrip() for line in step.doc.splitlines()]
    return markdown.block("\n".join([*comment, dedent(hook_text(analysis.source, hook))]))
