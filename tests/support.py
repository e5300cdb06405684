"""Test projects written as source text, and the checks that every rule and fix test shares."""

import io
import json
import re
import shutil
import subprocess
import tempfile
from contextlib import chdir, closing, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from btshape.cli.main import main
from btshape.edits.text import apply
from btshape.features.rename import renamable, rename_field
from btshape.rules.migration_fixes import ASKS_LATER
from btshape.workspace.batch import check_paths
from btshape.workspace.workspace import Workspace

MANIFEST = '[package]\nname = "shop"\nversion = "0.1.0"\n'
_CLASS_START = re.compile(r"^(?=[^\s/][^\n]*\bsubclass: )", re.MULTILINE)


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def summary(finding):
    return " ".join([finding.rule.code, finding.class_name or "*", *finding.fields])


class Project:
    """A package in a git repository. Each class goes into `src/<Name>.bt`."""

    def __init__(self, root, git=True):
        self.root = Path(root).resolve()
        self.write("beamtalk.toml", MANIFEST)
        if git:
            self.git("init", "-q", "-b", "main")

    def git(self, *arguments, check=True):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        command = ["git", *identity, "-c", "commit.gpgsign=false", *map(str, arguments)]
        return subprocess.run(command, cwd=self.root, check=check, capture_output=True, text=True)

    def write(self, relative, text):
        path = self.root / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def path(self, name):
        return self.root / "src" / f"{name}.bt"

    def text(self, name):
        return self.path(name).read_bytes().decode()

    def work(self, source):
        """Replaces all classes."""
        shutil.rmtree(self.root / "src", ignore_errors=True)
        for text in filter(str.strip, _CLASS_START.split(dedent(source))):
            name = re.search(r"subclass: (\w+)", text)
            self.write(f"src/{name[1] if name else 'types'}.bt", text.strip("\n") + "\n")
        return self

    def commit(self, source=None):
        if source is not None:
            self.work(source)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "step")
        return self

    def settings(self, table):
        self.write("btshape.toml", f"{table}\n")

    def run(self, *arguments, cwd="."):
        out, err = io.StringIO(), io.StringIO()
        with chdir(self.root / cwd), redirect_stdout(out), redirect_stderr(err):
            status = main([*map(str, arguments)])
        return Result(status, out.getvalue(), err.getvalue())

    def check(self, *arguments, cwd="."):
        """Errors and warnings, each as `code Class field...`."""
        findings = self.run("check", "--format", "json", *arguments, cwd=cwd).json["findings"]
        loud = (each for each in findings if each["severity"] in ("error", "warning"))
        return sorted(" ".join([f["code"], f["class"] or "*", *f["fields"]]) for f in loud)

    @contextmanager
    def workspace(self, against=None):
        with closing(Workspace([str(self.root)], against)) as workspace:
            yield workspace

    def findings(self, against=None):
        """Each with its fixes worked out."""
        with self.workspace(against) as workspace:
            found = check_paths(workspace, [str(self.root)]).findings
            return [each._replace(fixes=[*each.fixes()].copy) for each in found]

    def apply(self, edits):
        for source in {edit.source for edit in edits}:
            own = [edit for edit in edits if edit.source is source]
            Path(source.path).write_bytes(apply(source.text, own).encode())

    def verdicts(self, name):
        (shown,) = self.run("show", name, "--format", "json").json["classes"]
        return {each["from"]: each["verdict"] for each in shown["verdicts"]}


def clone(project, folder, *options):
    project.git("clone", *options, project.root.as_uri(), folder)
    copy = Project(folder, git=False)
    if not (project.root / "beamtalk.toml").exists():
        (copy.root / "beamtalk.toml").unlink()
    return copy


def partial_clone(project, tmp_path, kind, *options):
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("config", "uploadpack.allowAnySHA1InWant", "true")
    return clone(project, tmp_path / "clone", f"--filter={kind}", *options)


@contextmanager
def history(*versions):
    """Commits every version but the last, which is the working tree."""
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder)
        for source in versions[:-1]:
            project.commit(source)
        yield project.work(versions[-1])


def expect(*versions, findings=(), quiet=()):
    """The errors and warnings are exactly `findings`, and every fix on offer is sound."""
    with history(*versions) as project:
        found = project.findings()
        assert sorted(summary(each) for each in found if each.is_loud) == sorted(findings)
        assert set(quiet) <= {summary(each) for each in found if not each.is_loud}
        for finding in found:
            for fix in finding.fixes():
                assert_sound(project, found, finding, fix)
                project.work(versions[-1])
        return found


def assert_sound(project, before, finding, fix, against=None):
    """A fix parses, keeps the line endings, clears its finding and raises no new one."""
    assert fix.edits, fix.title
    project.apply(fix.edits)
    texts = [Path(edit.source.path).read_bytes().decode() for edit in fix.edits]
    for edit, text in zip(fix.edits, texts, strict=True):
        assert text.count("\r\n") == (text.count("\n") if "\r\n" in edit.source.text else 0)
    after = project.findings(against)
    story = "\n".join([fix.title, *dict.fromkeys(texts), *(each.message for each in after)])

    def count(findings):
        return [*map(summary, findings)].count(summary(finding))

    # With no reader in sight, an upgrader is all that can be written.
    assert count(after) < count(before) or "for you to call" in fix.title, story
    allowed = {(each.rule.code, each.class_name) for each in before}
    for each in (each for each in after if each.is_loud):
        is_to_do = each.rule.code == "bad-migration-result" and "TODO" in each.message
        # A drop hides this one, since the new field may be the other half of a rename.
        is_uncovered = fix.accepts and each.rule.code == "field-left-unset"
        is_left_open = each.rule.code == "field-lost" and ASKS_LATER in fix.title
        is_expected = is_to_do or is_uncovered or is_left_open
        assert is_expected or (each.rule.code, each.class_name) in allowed, story


def fixed(*versions, title, show):
    """The text of the class `show` after the first fix whose title starts with `title`."""
    with history(*versions) as project:
        found = project.findings()
        offers = [(each, fix) for each in found for fix in each.fixes()]
        chosen = [offer for offer in offers if offer[1].title.startswith(title)]
        assert chosen, [fix.title for _, fix in offers]
        assert_sound(project, found, *chosen[0])
        return project.text(show)


def source(text):
    return dedent(text).strip("\n") + "\n"


def rename_at(workspace, file, offset, new):
    """As the editor does; None where no field is."""
    target = renamable(workspace.project, file, offset)
    return target and rename_field(workspace, target[1], target[0].name, new)
