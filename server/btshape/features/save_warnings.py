"""Decides when a save is warned of, and when the warning is taken back."""

from dataclasses import dataclass, field
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.saved_only import is_below_saves_only, is_new
from btshape.features.presave import changed_class, lossy, rests_on_saves, warning
from btshape.features.typing_run import TypingRun, run_after
from btshape.history.saves import Silence
from btshape.rules.bumps import VERSION_DECREASED
from btshape.rules.rule import Finding
from btshape.session.session import Session
from btshape.syntax.source import Source

# What is worth the one warning of a class that may never have been loaded.
_OUTRIGHT_LOSSES = {
    "dropped-without-bump",
    "bump-without-migration",
    "field-lost",
    "version-decreased",
    "embedded-value-not-migrated",
    "stored-value-changed",
}


class SaveWarning(NamedTuple):
    message: str
    finding: Finding  # the one that it names


class _Harm(NamedTuple):
    """It stays the same loss while a bump and a hook are typed, although its code changes."""

    class_name: str | None
    subject: str  # a field, or else what tells the finding from others


_Told = tuple[_Harm, str]  # with the code


@dataclass
class _Memory:
    """What has been said about the saves of one file, and is still true."""

    harms: set[_Harm] = field(default_factory=set)
    at_manual_saves: set[_Told] = field(default_factory=set)
    on_screen: set[_Harm] = field(default_factory=set)


def _harms(*findings: Finding) -> set[_Harm]:
    return {harm for harm, _ in _with_codes(*findings)}


def _with_codes(*findings: Finding) -> set[_Told]:
    return {
        (_Harm(each.class_name, subject), each.rule.code)
        for each in findings
        for subject in _subjects(each)
    }


def _subjects(finding: Finding) -> tuple[str, ...]:
    if finding.rule is VERSION_DECREASED:
        return (finding.message,)  # a further fall is another loss
    return finding.fields or (finding.rule.code,)


def _has_lost_its_ancestor(analysis: ClassAnalysis) -> bool:
    missing = analysis.shape.missing_ancestor
    return bool(missing) and any(it.shape.missing_ancestor != missing for it in analysis.records)


class SaveWarnings:
    """Tells of each loss once, and once more on a manual save if an autosave came first."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._project = session.workspace.project
        self._memories: dict[str, _Memory] = {}
        self._runs: dict[str, TypingRun] = {}

    def note_edit(self, before: Source, after: Source) -> None:
        if before.text == after.text:
            return
        if run := run_after(self._runs.pop(after.path, None), before, after):
            self._runs[after.path] = run

    def note_close(self, path: str) -> None:
        self._runs.pop(path, None)

    def at_save(self, path: str, manual: bool) -> SaveWarning | None:
        """For a save that has been announced to the session."""
        standing = self._at_stake(path)
        memory = self._memories.get(path, _Memory())
        if self._is_legible(path):
            self._forget_what_is_mended(path, memory, standing)
        if manual:
            self._runs.pop(path, None)
            untold = [each for each in standing if not _with_codes(each) <= memory.at_manual_saves]
        else:
            untold = [each for each in standing if not _harms(each) <= memory.harms]
            untold = self._fit_for_an_autosave(path, untold)
        if not untold:
            return None
        message = warning(self._project, path, untold)
        self._memories[path] = memory
        memory.harms |= _harms(*untold)
        memory.on_screen = _harms(*untold)
        if manual:
            memory.at_manual_saves |= _with_codes(*untold)
            self._session.saving.hold(path)
            for finding in untold:
                self._fall_silent(path, finding)
        return SaveWarning(message, untold[0])

    def question(self, path: str) -> str | None:
        """What to ask before a manual save. Asking changes nothing."""
        told = self._memories.get(path, _Memory()).at_manual_saves
        standing = [
            each
            for each in self._at_stake(path)
            if not (_with_codes(each) <= told and self._rests_on_saves(path, each))
        ]
        return warning(self._project, path, standing) if standing else None

    def withdrawn(self) -> list[str]:
        """The files whose last warning has stopped being true since this was last asked."""
        paths = []
        for path, memory in [*self._memories.items()]:
            if not self._is_legible(path):
                continue
            standing = lossy(self._session.findings_for_a_save(path))
            self._forget_what_is_mended(path, memory, standing)
            if memory.on_screen and memory.on_screen.isdisjoint(_harms(*standing)):
                memory.on_screen.clear()
                paths.append(path)
            if not memory.harms and not memory.on_screen:
                del self._memories[path]
        return paths

    def _at_stake(self, path: str) -> list[Finding]:
        findings = lossy(self._session.findings_for_a_save(path))
        return [each for each in findings if self._is_worth_a_warning(path, each)]

    def _is_worth_a_warning(self, path: str, finding: Finding) -> bool:
        changed = changed_class(self._project, path, finding)
        if changed is None or not is_new(changed):
            return True
        is_silenced = self._session.saving.is_silenced(changed.found)
        return finding.rule.code in _OUTRIGHT_LOSSES and not is_silenced

    def _rests_on_saves(self, path: str, finding: Finding) -> bool:
        changed = changed_class(self._project, path, finding)
        return changed is not None and rests_on_saves(changed, finding)

    def _fit_for_an_autosave(self, path: str, findings: list[Finding]) -> list[Finding]:
        """Those that were there before the declaration that is being typed."""
        findings = [each for each in findings if self._silence_after(path, each) is None]
        run = self._runs.get(path)
        if run is None or not findings:
            return findings
        with self._session.workspace.supposing(run.before):
            earlier = _harms(*self._at_stake(path))
        return [each for each in findings if _harms(each) <= earlier]

    def _forget_what_is_mended(self, path: str, memory: _Memory, standing: list[Finding]) -> None:
        memory.at_manual_saves &= _with_codes(*standing)
        gone = memory.harms - _harms(*standing)
        if run := self._runs.get(path):
            # Half a hook often parses, and hides a loss by giving a result that cannot be judged.
            source = self._session.tree.buffers[path]
            gone = {harm for harm in gone if run.touches_field(source, harm.subject)}
        memory.harms -= gone

    def _is_legible(self, path: str) -> bool:
        """If not, a finding may be gone only because half-typed text hides it."""
        source = self._session.tree.source(path)
        if source and source.outline.faults:
            return False
        analyses = self._project.classes_in(path)
        return all(
            it.version and it.shape.is_whole and not _has_lost_its_ancestor(it) for it in analyses
        )

    def _silence_after(self, path: str, finding: Finding) -> Silence | None:
        """Not None for a finding that is worth just one warning, at a manual save."""
        changed = changed_class(self._project, path, finding)
        if changed and is_new(changed):
            return Silence.NEW_CLASS
        if changed and finding.rule is VERSION_DECREASED and is_below_saves_only(changed):
            return Silence.NEW_VERSIONS
        return None

    def _fall_silent(self, path: str, told: Finding) -> None:
        changed = changed_class(self._project, path, told)
        silence = self._silence_after(path, told)
        if changed is None or silence is None:
            return
        self._session.saving.silence(changed.found, silence)
        if silence is Silence.NEW_CLASS:
            for descendant in filter(is_new, changed.descendants()):
                self._session.saving.silence(descendant.found, silence)
