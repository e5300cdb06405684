"""Says what the classes in view are compared with."""

import os
from typing import NamedTuple

from btshape.analysis.wording import listed
from btshape.session.session import Session
from btshape.shapes.tree import LOCK, Package
from btshape.tracking.answers import tracked

_SHORT_ID = 7
_ONLY_THE_EDITOR = (
    "only with what this editor has seen since it started, which a restart forgets. "
    "Commit to git, or run `btshape lock`"
)


class Compared(NamedTuple):
    sentences: list[str]
    lacks_baseline: bool  # some package has no record that outlasts the editor


class Comparisons:
    def __init__(self, session: Session) -> None:
        self.graph = session.graph
        self._session = session

    @tracked
    def current(self) -> Compared:
        names: dict[str, list[str]] = {}
        for package in self._session.reporting.packages():
            if package.root and self._session.tree.listing(package.root).sources:
                name = package.name or os.path.basename(package.root)
                names.setdefault(self._with_what(package), []).append(name)
        sentences = [
            f"The classes of {listed(packages)} are compared {with_what}."
            for with_what, packages in names.items()
        ]
        return Compared(sentences, _ONLY_THE_EDITOR in names)

    def _with_what(self, package: Package) -> str:
        settings, baseline, *_ = self._session.workspace.setup(package)
        sources = []
        if baseline.release is not None:
            sources.append(f"the release `{settings.base}`")
        elif git := baseline.git:
            commit = f"where HEAD left `{settings.base}`" if git.tip else "HEAD"
            sources.append(f"{commit} ({git.base.commit[:_SHORT_ID]})")
        if baseline.locks:
            sources.append(f"`{LOCK}`")
        if not sources:
            return _ONLY_THE_EDITOR
        return f"with {listed([*sources, 'your last manual save'], mark='')}"
