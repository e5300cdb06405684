"""The packages that are open, and the one check that both front ends call."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from btshape.analysis.held import holders_at_risk
from btshape.analysis.omissions import class_omissions, package_omissions, stored_from_dependencies
from btshape.analysis.project import ProjectAnalysis
from btshape.analysis.saved_only import is_new
from btshape.analysis.stored import sites_of
from btshape.analysis.value_changes import has_changed
from btshape.history.baseline import Baseline
from btshape.history.checkout import Checkouts
from btshape.history.failures import CannotCheck, Omission
from btshape.history.saves import Saves
from btshape.rules.catalog import check_class
from btshape.rules.embedded import EMBEDDED_VALUE
from btshape.rules.files import check_syntax, internal_error, unreadable
from btshape.rules.references import check_fences, check_references, check_surface
from btshape.rules.removed import check_removed
from btshape.rules.rule import Finding
from btshape.rules.stored import check_stored_dependencies
from btshape.rules.unbumped import DROPPED, RETYPED
from btshape.shapes.classes import Classes
from btshape.shapes.tree import MANIFEST, Package, is_under
from btshape.syntax.declarations import SyntaxFault
from btshape.syntax.source import Source
from btshape.tracking.answers import never_same, tracked, tracked_by
from btshape.tracking.graph import Graph
from btshape.workspace.files import Disk
from btshape.workspace.selection import Selection
from btshape.workspace.setup import BaseChoice, Setup, Setups
from btshape.workspace.tree import WorkingTree, is_source


class Checked(NamedTuple):
    findings: list[Finding]
    omissions: list[Omission]


class Workspace:
    """`against` is a ref or a release's shapes.json, and overrides the base in the settings.

    With `exactly`, that ref itself is the base, and not its merge-base with HEAD. `files` gives
    what stands in for the disk. With `all_bodies`, the methods of unchanged files are parsed too.
    """

    def __init__(
        self,
        folders: Iterable[str],
        against: str | None = None,
        *,
        default_base: str | None = None,
        exactly: bool = False,
        files: Callable[[Checkouts], Disk] = Disk,
        all_bodies: bool = False,
        counts_saves: bool = False,
    ) -> None:
        self.graph = Graph()
        self.all_bodies = all_bodies
        self.checkouts = Checkouts(self.graph)
        self.tree = WorkingTree(self.graph, files(self.checkouts), folders)
        self.classes = Classes(self.tree)
        self.saves = Saves(self.tree) if counts_saves else None
        base = BaseChoice(against, default_base, exactly)
        self._setups = Setups(self.tree, self.classes, self.checkouts, base, self.saves)
        self.selection = Selection(
            self.tree, self.baseline, self._fields_to_watch, self._holders_to_watch
        )
        self.project = ProjectAnalysis(
            self.tree,
            self.classes,
            self.baseline,
            self._setups.transient_setting,
            self.selection,
            self._setups.snapshots,
        )

    def close(self) -> None:
        self.checkouts.close()

    @contextmanager
    def supposing(self, source: Source) -> Iterator[None]:
        """Puts other text in a buffer's place for a moment."""
        actual = self.tree.buffers.get(source.path)
        self.tree.set_buffer(source.path, source)
        try:
            yield
        finally:
            self.tree.set_buffer(source.path, actual)

    def setup(self, package: Package) -> Setup:
        return self._setups.of(package)

    def baseline(self, package: Package) -> Baseline:
        return self.setup(package).baseline

    def is_excluded(self, path: str) -> bool:
        package = self.tree.package_of(path)
        return self.setup(package).settings.excludes(path, package.root)

    def is_ignored(self, path: str) -> bool:
        """Whether it is a scratch or generated file. The compiler still reads those under src/."""
        git = self.baseline(self.tree.package_of(path)).git
        return git is not None and git.head.source(path) is None and self.tree.is_ignored(path)

    @tracked
    def documents_of(self, package: Package) -> list[str]:
        """The Markdown files and the surfaces."""
        settings = self.setup(package).settings
        others = self.tree.listing(package.root).others
        return sorted(
            path
            for path in others
            if path.endswith(".md") or settings.is_surface(path, package.root)
        )

    def _fields_to_watch(self, path: str) -> set[str]:
        names: set[str] = set()
        # Checking the file meets the same failure, and reports it.
        with suppress(Exception):
            for analysis in self.project.classes_in(path):
                names |= analysis.retired.keys() | analysis.deprecations.keys()
        return names

    def _holders_to_watch(self, path: str) -> set[str]:
        paths: set[str] = set()
        for value in self.project.classes_in(path):
            paths.update(holder.path for holder in holders_at_risk(value))
            if self.selection.users_of(value.baseline.package) and has_changed(value):
                paths.update(site.body.path for site in sites_of(value))
        return paths

    def findings_on_holders(self, path: str) -> list[Finding]:
        """In other files, about the Values of this one."""
        self.selection.watch_holders_of(path)
        holders: set[str] = set()
        # Checking the file meets the same failure, and reports it.
        with suppress(Exception):
            holders = self._holders_to_watch(path) - {path}
        findings = (each for holder in sorted(holders) for each in self.check(holder).findings)
        return [
            finding
            for finding in findings
            if finding.rule is EMBEDDED_VALUE
            and any(each.source.path == path for each in finding.related)
        ]

    def findings_below_new_classes(self, path: str) -> list[Finding]:
        """Only saves record a new class, so its own findings need not tell of its descendants."""
        paths: set[str] = set()
        # Checking the file meets the same failure, and reports it.
        with suppress(Exception):
            for ancestor in filter(is_new, self.project.classes_in(path)):
                paths.update(each.found.path for each in ancestor.descendants() if not is_new(each))
        findings = (each for other in sorted(paths - {path}) for each in self.check(other).findings)
        return [finding for finding in findings if finding.rule in (DROPPED, RETYPED)]

    @tracked_by(never_same)
    def check(self, path: str) -> Checked:
        """One file. Uses of other files' fields are all found once the selection is settled."""
        source = self.tree.source(path)
        if source is None or self.is_excluded(path):
            return Checked([], [])
        package = self.tree.package_of(path)
        checked = Checked([], [])
        with _reporting_failure(source, checked.findings):
            if is_source(path):
                self._check_source(source, package, checked)
            else:
                checked.findings.extend(self._check_document(source, package))
        if any(checked) and not self._is_being_edited(path) and self.is_ignored(path):
            return Checked([], [])
        return checked._replace(findings=self._graded(checked.findings, package))

    def _is_being_edited(self, path: str) -> bool:
        return self.saves is not None and self.tree.is_open(path)

    def _check_source(self, source: Source, package: Package, checked: Checked) -> None:
        is_strict = self.all_bodies or self._is_being_edited(source.path)
        faults = self._syntax_faults(source, package)
        checked.findings.extend(check_syntax(source, faults, is_strict))
        for analysis in self.project.classes_in(source.path):
            checked.findings.extend(check_class(analysis))
            checked.omissions.extend(class_omissions(analysis))
        checked.findings.extend(check_references(self.project, source))
        checked.findings.extend(check_stored_dependencies(self.project, source))
        checked.omissions.extend(stored_from_dependencies(self.project, source.path))
        self.selection.require_holders_of(source.path)

    def _syntax_faults(self, source: Source, package: Package) -> list[SyntaxFault]:
        baseline = self.baseline(package)
        is_in_hand = self.all_bodies or self.tree.is_open(source.path)
        if is_in_hand or baseline.base is None or baseline.base.differs(source):
            return source.faults
        # In an unchanged file, an error matters only where it may hide part of a chain.
        declarations = source.outline.classes
        if baseline.lies_outside_git or any(each.clauses for each in declarations):
            return source.outline.faults
        return []

    def _check_document(self, document: Source, package: Package) -> list[Finding]:
        findings: list[Finding] = []
        if document.path.endswith(".md"):
            findings += check_fences(self.project, document)
        if self.setup(package).settings.is_surface(document.path, package.root):
            findings += check_syntax(document, [], is_strict=True)
            places = {finding.span for finding in findings}
            mentions = check_surface(self.project, document)
            findings += [each for each in mentions if each.span not in places]
        return findings

    def check_package(self, package: Package) -> Checked:
        """What belongs to no one source file."""
        settings, baseline, problems, omissions = self.setup(package)
        listing = self.tree.listing(package.root)
        # Elsewhere, a folder that cannot be read is more likely someone else's than source.
        findings = [
            unreadable(Source(folder, ""), cause)
            for folder, cause in listing.closed.items()
            if is_under(folder, os.path.join(package.root, "src"))
        ]
        omissions = [each for each in omissions if listing.sources or each.is_failure]
        with _reporting_failure(Source(os.path.join(package.root, MANIFEST), ""), findings):
            left_out = self.tree.left_out_of(package)
            omissions += package_omissions(self.project, baseline, left_out)
            if not findings and not left_out:
                findings += check_removed(self.project, baseline, settings.removed)
        findings = [each for each in findings if not self.is_excluded(each.source.path)]
        return Checked(self._graded([*problems, *findings], package), omissions)

    def _graded(self, findings: Iterable[Finding], package: Package) -> list[Finding]:
        chosen = self.setup(package).settings.severity
        graded = [
            finding._replace(severity=severity)
            for finding in findings
            if (severity := chosen.get(finding.rule.code, finding.severity))
        ]
        return sorted(graded, key=lambda finding: finding.span)


@contextmanager
def _reporting_failure(source: Source, findings: list[Finding]) -> Iterator[None]:
    """A fault of btshape's own ends the check of this file and of no other."""
    try:
        yield
    except CannotCheck as error:
        findings.append(unreadable(source, str(error)))
    except Exception as error:
        findings.append(internal_error(source, error))
