"""Whether the readers of a stored Value rebuild each shape that it has been written in."""

from collections.abc import Iterator
from typing import NamedTuple

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.eras import CommitEra, Era, concrete, eras_of, past_of, with_one_shape
from btshape.analysis.homes import Storing, stored_by, storings, untyped_calls
from btshape.analysis.starts import leaner_shapes
from btshape.analysis.value_changes import (
    as_first_written,
    as_its_users_had_it,
    as_last_written,
    recent_records,
    value_change,
)
from btshape.chains.pasts import Harm, Past, Rebuilding, Trouble, ValueChange
from btshape.history.baseline import Baseline
from btshape.history.snapshot import Snapshot
from btshape.inference import program
from btshape.inference.bodies import Site
from btshape.inference.escapes import Escape
from btshape.inference.kinds import NOTHING, Kinds, classes_in, instance_of, join
from btshape.inference.serialising import UPGRADE
from btshape.inference.stores import Reader, Reading, files_with_stores, stores_in
from btshape.shapes.classes import Class
from btshape.shapes.model import Shape
from btshape.shapes.tree import Package
from btshape.tracking.answers import never_same, tracked, tracked_by

STORED_CODE = "stored-value-changed"


class Failure(NamedTuple):
    reader: Reader | None  # None if none is known
    past: Past
    harm: Harm


class StoredCheck(NamedTuple):
    stored: Shape
    change: ValueChange
    is_certain: bool  # that data was written in this shape
    failures: list[Failure]
    gap: str | None
    user: Package | None  # for a shape that only the base of a package that uses it has


@tracked_by(never_same)
def stored_checks(value: ClassAnalysis) -> list[StoredCheck]:
    """One for each earlier shape that is out of date."""
    if not value.shape.is_value or not value.has_instances:
        return []
    if not files_with_stores(value.classes):
        return []
    shapes = [each for each in _earlier_shapes(value) if each.change.names]
    ancestors = map(value.project.of, value.classes.ancestry(value.found)[1:])
    if not shapes and any(map(has_upgrader, ancestors)):
        # A reader that calls that upgrader makes an instance of the ancestor of this one too.
        today = with_one_shape(value.classes, value.found, value.shape)
        shapes = [_Earlier(value.shape, ValueChange(), today, None)]
    if not shapes or not storings(value):
        return []
    return [
        _check(value, each)
        for each in shapes
        if each.baseline is None or _was_stored_in_the_base(value, each.baseline)
    ]


def is_harmed_in_storage(value: ClassAnalysis) -> bool:
    """By a change that its own records show, and that is not accepted."""
    checks = (it for it in stored_checks(value) if it.is_certain and it.failures and not it.user)
    return any(not value.accepts(STORED_CODE, n) for each in checks for n in each.change.names)


class _Earlier(NamedTuple):
    shape: Shape
    change: ValueChange
    era: Era
    baseline: Baseline | None  # None for a save in the editor
    is_certain: bool = True


def _earlier_shapes(value: ClassAnalysis) -> Iterator[_Earlier]:
    seen = [value.shape]
    for record in recent_records(value):
        shape = record.shape
        if shape in seen:
            continue
        seen.append(shape)
        eras = (era for era in eras_of(value, record.origin) if era.shape(value.found) == shape)
        era = next(eras, None) or with_one_shape(value.classes, value.found, shape)
        baseline = None if record.is_from_editor else value.baseline
        yield _Earlier(shape, value_change(value, shape), era, baseline)
    for user, shape in as_its_users_had_it(value):
        assert user.base
        era = CommitEra(user.base, value.classes)
        yield _Earlier(shape, value_change(value, shape), era, user)
    # Nothing says that it was stored so long ago, unless someone wrote an upgrader for it.
    is_certain = has_upgrader(value)
    recorded = [record.shape for record in value.records]
    if is_certain:
        recorded += [it for each in (*recorded, value.shape) for it in _leaner(value, each)]
    for each in recorded:
        for shape in (as_first_written(each), as_last_written(each)):
            if shape not in seen:
                seen.append(shape)
                era = with_one_shape(value.classes, value.found, shape)
                change = value_change(value, shape)
                shows_in_keys = not change.retyped and not change.converted
                yield _Earlier(shape, change, era, value.baseline, is_certain and shows_in_keys)


def _leaner(value: ClassAnalysis, shape: Shape) -> list[Shape]:
    return leaner_shapes(value.baseline, value.found, shape)


def has_upgrader(value: ClassAnalysis) -> bool:
    return program.own_method(value.classes, value.found, UPGRADE, True) is not None


@tracked
def _was_stored_in_the_base(value: ClassAnalysis, baseline: Baseline) -> bool:
    """A writer that comes with the change has written nothing old."""
    base = baseline.base
    then = base.classes.same_as(value.found) if base else None
    if base is None or then is None or is_stored_in(base, then, storings(value)):
        return True
    assert baseline.git
    sides = ((each, each.classes.same_as(value.found)) for each in baseline.git.merging)
    return any(then and is_stored_in(side, then, storings(value)) for side, then in sides)


def is_stored_in(base: Snapshot, then: Class, today: list[Storing]) -> bool:
    """The files that store it today are asked first, which seldom leaves the others to read."""

    def is_stored_by(path: str) -> bool:
        return any(found is then for found, _ in stored_by(base.classes, path))

    if any(is_stored_by(each.path) for each in today):
        return True
    return any(map(is_stored_by, files_with_stores(base.classes)))


@tracked
def readers_of(value: ClassAnalysis) -> list[Reader]:
    """Data that nothing gives a type counts as what the same class writes."""
    classes = value.classes
    homes = storings(value)
    sites = [each.site for each in homes]
    paths = dict.fromkeys(each.path for each in homes)
    found = []
    for path in paths:
        _, reads, readers, escapes = stores_in(classes, path)
        own = [each for each in readers if each.site in sites]
        found += own
        for read in reads:
            beside = [site for site in sites if site.body.holder is read.body.holder]
            written = written_around(value, beside)
            if not written or any(each.origin == read for each in own):
                continue
            if classes.can_name(value.found, read.body.path):
                found += _untyped_readers(read, written, readers)
            else:
                # A library's store cannot rebuild its users' Values, so its callers have to.
                ends = (each for each in escapes if each.origin == read and each.is_result)
                found += [Reader(Reading.UNTYPED, it.site, written, it.entry, read) for it in ends]
        found += [reader for escape in escapes for reader in _as_reader(value, escape, own)]
    return found


def _as_reader(value: ClassAnalysis, escape: Escape, known: list[Reader]) -> list[Reader]:
    """Data that one reader takes for the Value may also go past that reader."""
    site, entry, origin, message, is_result = escape
    if message and any(each.origin == origin for each in known):
        return [Reader(Reading.UNTYPED, site, instance_of(value.found), entry, origin, message)]
    alike = (each.kinds for each in known if each.entry == entry and is_result)
    return [Reader(Reading.UNTYPED, site, kinds, entry, origin) for kinds in [*alike][:1]]


def written_around(value: ClassAnalysis, sites: list[Site]) -> Kinds:
    """What the writers among these sites write, of which the Value may be a part."""
    paths = dict.fromkeys(site.body.path for site in sites)
    writers = (each for path in paths for each in stores_in(value.classes, path).writers)
    return join(NOTHING, *(each.kinds for each in writers if each.site in sites))


def _untyped_readers(read: Site, written: Kinds, others: list[Reader]) -> list[Reader]:
    following = [each for each in others if each.origin == read]
    wanted = set(classes_in(written))
    conversions = [each for each in following if wanted.issuperset(classes_in(each.kinds))]
    if conversions:
        return conversions
    if any(each.reading is not Reading.CONVERTED for each in following):
        return []  # it reads something else
    return [Reader(Reading.UNTYPED, read, written, read, read)]


def sites_of(value: ClassAnalysis) -> list[Site]:
    """Where it is read, then where it is written."""
    return [*(each.site for each in readers_of(value)), *(each.site for each in storings(value))]


def unknown_readers(value: ClassAnalysis) -> list[Site]:
    """The calls that may read it, for all that is known."""
    known = {reader.origin for reader in readers_of(value)}
    paths = dict.fromkeys(origin.body.path for origin in known)
    escapes = (each for path in paths for each in stores_in(value.classes, path).escapes)
    entries = {reader.entry for reader in readers_of(value) if reader.site != reader.entry}
    given_away = (it for it in escapes if it.entry in entries and not (it.message or it.is_result))
    untyped = [site for site in untyped_calls(value).reads if site not in known]
    return [*dict.fromkeys([*untyped, *(each.site for each in given_away)])]


def _check(value: ClassAnalysis, earlier: _Earlier) -> StoredCheck:
    shape, change, era, baseline, is_certain = earlier
    user = baseline.package if baseline and baseline is not value.baseline else None
    failures = []
    gap = None
    readers = [each for each in readers_of(value) if each.message in ("", *change.names)]
    for reader in readers:
        kinds = concrete(value.classes, era, reader.kinds)
        past = past_of(value.project, era, [kinds])
        if value.found in past:
            rebuilding = _through(value, reader._replace(kinds=kinds), past)
            failures += [Failure(reader, past, harm) for harm in rebuilding.harms]
            gap = gap or rebuilding.gap
    if not readers and change.names:
        past = past_of(value.project, era, [instance_of(value.found)])
        failures.append(Failure(None, past, _stale(value, change.names)))
    return StoredCheck(shape, change, is_certain, failures, gap, user)


def _stale(value: ClassAnalysis, names: list[str]) -> Harm:
    return Harm(Trouble.STALE, value.found, "", tuple(names))


def _through(value: ClassAnalysis, reader: Reader, past: Past) -> Rebuilding:
    if reader.site == reader.entry and past[value.found].change.names:
        return Rebuilding([_stale(value, past[value.found].change.names)])
    # The evaluator is slow to import, and most readers do nothing.
    from btshape.chains.reader_runs import damage_by_reader, through_reader

    classes = value.classes
    as_dictionary = reader.reading is Reading.REBUILT and not _is_written_whole(value, reader)
    rebuilding = Rebuilding([])
    if past[value.found].change.names:
        rebuilding = through_reader(classes, reader, past, value.found, as_dictionary)
    if rebuilding.harms:
        return rebuilding
    today = with_one_shape(classes, value.found, value.shape)
    present = past_of(value.project, today, [reader.kinds])
    if value.found not in present:
        return rebuilding
    damage = damage_by_reader(classes, reader, present, value.found, as_dictionary)
    return rebuilding._replace(harms=damage)


def _is_written_whole(value: ClassAnalysis, reader: Reader) -> bool:
    """`new:` takes an instance as well as a Dictionary."""
    made = map(value.project.of, classes_in(reader.kinds))
    homes = (each for analysis in made for each in storings(analysis))
    return any(each.is_writer and not each.between for each in homes)
