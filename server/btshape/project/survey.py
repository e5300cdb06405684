"""Decides which files of a project can have findings, so that the rest are never parsed."""

import os
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import NamedTuple

from btshape.project.workspace import Workspace
from btshape.rules.rule import Finding
from btshape.shapes.tree import Package, is_under
from btshape.syntax.source import Source


class Job(NamedTuple):
    path: str
    bodies: bool


class Survey:
    """`steps` works out `jobs` and `notable`, pausing often enough for a server to answer."""

    def __init__(
        self, workspace: Workspace, packages: Iterable[Package], everything: bool = False
    ) -> None:
        self.workspace, self.tree, self.everything = workspace, workspace.tree, everything
        self.packages = list(packages)
        self.jobs: list[Job] = []
        self.file_count = 0
        # The classes that may have retired or deprecated fields.
        self.notable: set[str] = set()

    def steps(self) -> Iterator[None]:
        sources: dict[str, Source] = {}
        changed: set[str] = set()
        marked: set[str] = set()
        moved_names: set[str] = set()
        packages = self.packages.copy()
        for package in packages:
            further = map(self.tree.package_at, package.dependencies)
            packages += [each for each in further if each not in packages]
            history = self.workspace.setup(package).history
            base, has_others = history.base, history.lock or history.base_lock or history.release
            for path in sorted(self.tree.listing(package.root).sources):
                if source := self.tree.source(path):
                    sources[path] = source
                    if base is None or base.differs(source):
                        changed.add(path)
                    elif has_others or _is_marked(source):
                        marked.add(path)
                    if (
                        history.git
                        and base is not history.git.head
                        and history.git.head.differs(source)
                    ):
                        marked.add(path)
                    yield
            for path in changed | (base.files.keys() - sources.keys()) if base else ():
                if (
                    base
                    and is_under(path, package.root)
                    and path.endswith(".bt")
                    and base.package_of(path).root == package.root
                ):
                    moved_names.update(old.headers.names if (old := base.source(path)) else ())
                    yield
        moved_names.update(name for path in changed for name in sources[path].headers.names)
        affected = yield from self._spread(moved_names, sources)
        self.notable = self._with_descendants(
            affected | {n for path in marked for n in sources[path].headers.names}
        )
        cyclic = _in_cycles(sources.values())
        roots = {package.root for package in self.packages}
        for path, source in sources.items():
            if self.tree.package_of(path).root in roots:
                self.file_count += 1
                if self.everything or path in changed:
                    self.jobs.append(Job(path, bodies=True))
                elif (
                    path in marked
                    or not cyclic.isdisjoint(source.headers.names)
                    or self._names_any(source, self.notable)
                ):
                    self.jobs.append(Job(path, bodies=False))
                yield
        for package in self.packages if self.notable else ():
            self.jobs += [Job(path, bodies=False) for path in self.workspace.documents_of(package)]

    @staticmethod
    def _names_any(source: Source, names: set[str]) -> bool:
        return bool(names) and not names.isdisjoint(source.capitalised_words)

    def _with_descendants(self, names: set[str]) -> set[str]:
        pending = list(names)
        for name in pending:
            children = {n for source in self.tree.subclassing(name) for n in source.headers.names}
            pending += children - names
            names |= children
        return names

    def _spread(
        self, names: set[str], sources: dict[str, Source]
    ) -> Generator[None, None, set[str]]:
        """Adds the aliases that are built on changed names."""
        aliasing = [source for source in sources.values() if source.headers.has_aliases]
        while (
            more := {n for s in aliasing if self._names_any(s, names) for n in s.headers.names}
            - names
        ):
            names |= more
            yield
        return names


def _is_marked(source: Source) -> bool:
    text = source.text
    return (
        "shapeVersion" in text
        or "igrateFrom" in text
        or "igratefrom" in text
        or "Deprecated" in text
    )


def _in_cycles(sources: Iterable[Source]) -> set[str]:
    """The names that remain when classes without subclasses are taken away again and again."""
    parents: dict[str, set[str]] = {}
    for source in sources:
        for name in source.headers.names:
            parents.setdefault(name, set()).update(source.headers.superclasses)
    children = Counter(parent for each in parents.values() for parent in each)
    leaves = [name for name in parents if not children[name]]
    for leaf in leaves:
        for parent in parents.pop(leaf, ()):
            children[parent] -= 1
            leaves += [parent] * (not children[parent])
    return set(parents)


class Report(NamedTuple):
    findings: list[Finding]
    packages: list[Package]
    paths: list[str]  # of the files that were examined
    file_count: int


def check_paths(
    workspace: Workspace,
    paths: list[str],
    everything: bool = False,
    progress: Callable[[list[Job]], Iterable[Job]] = iter,
) -> Report:
    """Everything there is to report under these absolute paths."""
    tree = workspace.tree
    found = (
        tree.packages_under(path) if os.path.isdir(path) else [tree.package_of(path)]
        for path in paths
    )
    packages = [*dict.fromkeys(package for each in found for package in each)]

    def is_wanted(path: str) -> bool:
        return any(is_under(path, wanted) for wanted in paths)

    survey = Survey(workspace, packages, everything)
    for _ in survey.steps():
        pass
    jobs = [job for job in survey.jobs if is_wanted(job.path)]
    # A file that is asked for by name is checked even where the compiler would skip it.
    listed = {job.path for job in jobs}
    jobs += [Job(path, True) for path in paths if path not in listed and os.path.isfile(path)]
    findings = []
    for path, bodies in progress(jobs):
        findings += workspace.check(path, bodies, survey.notable)
        if bodies and (source := tree.source(path)):
            source.forget_bodies()
    for package in packages:
        findings += [
            finding
            for finding in workspace.check_package(package)
            if finding.rule.code != "class-removed"
            or is_wanted(finding.source.path)
            or is_wanted(os.path.join(package.root, "src"))
        ]
    findings.sort(key=lambda finding: (finding.source.path, finding.span))
    count = sum(
        is_wanted(path) for package in packages for path in tree.listing(package.root).sources
    )
    return Report(findings, packages, [job.path for job in jobs], count)
