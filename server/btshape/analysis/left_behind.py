"""The instances of a Value whose class is gone, in actors and files that are still there."""

from collections.abc import Iterator
from typing import NamedTuple

from btshape.analysis.eras import CommitEra, concrete, contents_of, old_values
from btshape.analysis.homes import Holding, StoredAs, enclosing_fields, storings_by_class
from btshape.analysis.project import ProjectAnalysis
from btshape.analysis.transience import why_transient
from btshape.chains.pasts import Past, ValueChange
from btshape.history.baseline import Baseline
from btshape.history.snapshot import Snapshot
from btshape.inference.bodies import Site, locate
from btshape.inference.kinds import Kinds
from btshape.inference.stores import Reader, files_with_stores, stores_in
from btshape.shapes.classes import Class
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source


class LeftBehind(NamedTuple):
    route: str
    places: list[tuple[Source, Span]]  # in today's files


def home_left_behind(
    project: ProjectAnalysis, baseline: Baseline, then: Class
) -> LeftBehind | None:
    """The first where nothing is seen to make something else of them. `then` is in the base."""
    assert baseline.base
    search = _Search(project, baseline.base, then)
    return search.in_stores() or next(search.in_holders(), None)


class _Search(NamedTuple):
    project: ProjectAnalysis
    base: Snapshot
    gone: Class

    @property
    def _era(self) -> CommitEra:
        return CommitEra(self.base, self.base.classes)

    def _past(self, roots: list[Kinds]) -> Past:
        past = old_values(self.base.classes, self._era, roots)
        past[self.gone] = past[self.gone]._replace(change=ValueChange(is_gone=True))
        return past

    def in_stores(self) -> LeftBehind | None:
        homes = storings_by_class(self.base.classes).get(self.gone, [])
        if all(each.form is StoredAs.DICTIONARY for each in homes):
            return None
        sites = {each.site for each in homes}
        paths = dict.fromkeys(each.path for each in homes)
        readers = [it for path in paths for it in stores_in(self.base.classes, path).readers]
        readers = [reader for reader in readers if reader.site in sites]
        if readers and all(map(self._is_converted, readers)):
            return None
        classes = self.project.classes
        titles = {site.body.title for site in sites}
        places = [locate(classes, it) for it in self._sites_today() if it.body.title in titles]
        return LeftBehind(max(homes, key=lambda each: each.is_writer).route, places)

    def _sites_today(self) -> Iterator[Site]:
        for path in files_with_stores(self.project.classes):
            writers, reads, *_ = stores_in(self.project.classes, path)
            yield from (*(writer.site for writer in writers), *reads)

    def _is_converted(self, before: Reader) -> bool:
        from btshape.chains.reader_runs import through_reader

        classes = self.project.classes
        today = (
            it for path in files_with_stores(classes) for it in stores_in(classes, path).readers
        )
        same = [each for each in today if each.site.body.title == before.site.body.title]
        kinds = concrete(self.base.classes, self._era, before.kinds)
        past = self._past([kinds])
        runs = (
            through_reader(classes, it._replace(kinds=kinds), past, self.gone, False) for it in same
        )
        return bool(same) and not any(each.harms for each in runs)

    def in_holders(self) -> Iterator[LeftBehind]:
        if not self._keeps_state(self.gone):
            return
        for holding in enclosing_fields(self.base.classes, self.gone, self._keeps_state):
            found = self.project.classes.same_as(holding.holder)
            holder = self.project.of(found) if found else None
            if holder is None or "Actor" not in holder.shape.ancestors or holder.is_transient:
                continue
            if self._is_kept(holder.found, holding):
                yield LeftBehind(holding.route, [(holder.source, holder.place_of(holding.field))])

    def _keeps_state(self, then: Class) -> bool:
        is_listed = self.project.transient_setting(self.project.index.package_of(then.path))
        return self.base.classes.shape(then).has_instances and not why_transient(then, is_listed)

    def _is_kept(self, holder: Class, holding: Holding) -> bool:
        from btshape.chains.holder_runs import through_hooks

        stored = self.base.classes.shape(holding.holder)
        contents = contents_of(self.base.classes, self._era, holding.holder, stored)
        past = self._past([*contents.values()])
        targets = {self.gone: [holding.field]}
        rebuilding = through_hooks(
            self.project.classes, holder, stored, contents, past, targets, {}
        )
        return any(each.root == holding.field for each in rebuilding.harms)
