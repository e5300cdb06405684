"""Every way to the findings gives the same ones. DIFFERENTIAL_SEEDS=500 makes a longer run."""

import copy
import os
import re
from contextlib import closing
from random import Random

import pytest

from btshape.features.summary import omission_sentences
from btshape.session.session import Session
from btshape.syntax.source import Source
from btshape.workspace.batch import check_paths
from btshape.workspace.workspace import Workspace
from tests.differential.projects import with_a_past, write
from tests.differential.reference import without_shortcuts

SEEDS = range(int(os.environ.get("DIFFERENTIAL_SEEDS", "8")))


def picture(findings):
    """All that a user can see of them."""
    pictures = []
    for each in findings:
        assert each.rule.code != "internal-error", each.message
        related = [(it.source.path, it.span, it.message) for it in each.related]
        fixes = [
            (fix.title, fix.certain, [(it.source.path, it.span, it.text) for it in fix.edits])
            for fix in each.fixes()
        ]
        pictures.append((each.source.path, each.span, each.rule.code, each.message, related, fixes))
    return sorted(pictures)


def without_fixes(pictures, sentences):
    return [each[:-1] for each in pictures], sentences


def checked(project, *paths):
    with project.workspace() as workspace:
        report = check_paths(workspace, [str(path) for path in paths or [project.root]])
        return picture(report.findings), omission_sentences(report.omissions)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_whole_check_is_the_union_of_its_files(project, seed):
    write(project, with_a_past(project, seed).texts())
    whole, _ = checked(project)
    files = sorted([*project.root.glob("*/**/*.bt"), project.root / "app/README.md"])
    of_files = [each for each in whole if each[0] in map(str, files)]
    assert sorted(each for path in files for each in checked(project, path)[0]) == of_files
    Random(seed).shuffle(files)
    with project.workspace() as workspace:
        reports = [check_paths(workspace, [str(path)]) for path in files]
        assert picture(each for report in reports for each in report.findings) == of_files


@pytest.mark.parametrize("seed", SEEDS)
def test_shortcuts_change_no_finding(project, seed):
    write(project, with_a_past(project, seed).texts())
    usual = checked(project)
    with without_shortcuts():
        assert checked(project) == usual


class Editor:
    """Carries the generator's edits into buffers, saves, outside changes and commits."""

    def __init__(self, project, seed):
        self.project, self.random = project, Random(seed)
        self.interruptions = Random(seed)
        self.generator = with_a_past(project, seed)
        self.texts = self.generator.texts()
        write(project, self.texts)
        self.now, self.published, self.open_files = 0.0, {}, set()
        self.session = Session([str(project.root)], self.published.__setitem__, lambda: self.now)

    def path(self, relative):
        return str(self.project.root / relative)

    def act(self):
        actions = [*[self.edit] * 6, self.open, self.open, self.save, self.close, self.commit]
        self.random.choice(actions)()
        # The next action comes while the work that this one caused is under way.
        self.session.flush()
        for _ in range(self.random.choice([0, 3, 40])):
            self.session.step(self.is_impatient)

    def is_impatient(self):
        return self.interruptions.random() < 0.05

    def open(self):
        relative = self.random.choice(sorted(self.generator.files))
        if relative not in self.open_files:
            self.open_files.add(relative)
            self.session.open(self.path(relative), self.texts[relative])

    def edit(self):
        self.generator.edit()
        before, self.texts = self.texts, self.generator.texts()
        for relative in sorted(before.keys() - self.texts.keys()):
            (self.project.root / relative).unlink()
            if relative in self.open_files:
                self.open_files.remove(relative)
                self.session.close(self.path(relative))
        for relative, text in self.texts.items():
            if text == before.get(relative):
                continue
            if relative in self.open_files:
                self.session.change(self.path(relative), text)
            else:
                self.project.write(relative, text)

    def save(self):
        for relative in sorted(self.open_files):
            self.session.will_save(self.path(relative), manual=True)
            self.project.write(relative, self.texts[relative])
            self.session.saved(self.path(relative))

    def close(self):
        self.save()
        if self.open_files:
            relative = min(self.open_files)
            self.open_files.remove(relative)
            self.session.close(self.path(relative))

    def commit(self):
        self.save()
        self.project.commit()

    def shown(self):
        for _ in range(2):
            self.now += 1
            self.session.flush()
            for _ in range(self.interruptions.choice([0, 500])):
                self.session.step(self.is_impatient)
            while not self.session.step():
                pass
        findings = [each for found in self.published.values() for each in found]
        failed = ("could not be checked", "cannot be used")
        sentences = omission_sentences(self.session.reporting.omissions)
        return picture(findings), [it for it in sentences if not any(w in it for w in failed)]

    def checked_afresh(self):
        """By a new workspace that is told only the buffers and what was saved."""
        saves = self.session.workspace.saves
        with closing(Workspace([str(self.project.root)], counts_saves=True)) as workspace:
            workspace.saves.last = copy.deepcopy(saves.last)
            workspace.saves.first = copy.deepcopy(saves.first)
            for path, source in saves.open_files.items():
                workspace.saves.replace(path, Source(path, source.text))
            for relative in self.open_files:
                path = self.path(relative)
                workspace.tree.set_buffer(path, Source(path, self.texts[relative]))
            for relative in self.texts:
                workspace.selection.note_change(workspace.tree.source(self.path(relative)))
            report = check_paths(workspace, [str(self.project.root)])
            return picture(report.findings), omission_sentences(report.omissions)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_server_agrees_with_a_fresh_check(project, seed):
    editor = Editor(project, seed)
    with closing(editor.session.workspace):
        for _ in range(8):
            for _ in range(editor.random.randint(1, 6)):
                editor.act()
            assert editor.shown() == editor.checked_afresh()
        texts = {editor.path(at): text for at, text in editor.texts.items() if at.endswith(".bt")}
        for word in set(re.findall(r"\w+", "\n".join(texts.values()))):
            holders = sorted(path for path, text in texts.items() if word in text)
            assert editor.session.tree.containing(word) == holders
        with without_shortcuts():
            reference = editor.checked_afresh()
        assert editor.shown() == reference
        # A checkout discards the saves, which only the editor knows.
        while editor.open_files:
            editor.close()
        editor.shown()
        project.git("switch", "--quiet", "--create", "next")
        project.git("commit", "--quiet", "--allow-empty", "--message", "step")
        # The editor's drafts also guard against the shape on disk, which is its last save.
        assert without_fixes(*editor.shown()) == without_fixes(*checked(project))
