"""The shapes that a class's chain starts from."""

from collections.abc import Iterator

from btshape.chains.starts import ChainRecords, Start
from btshape.history.baseline import Baseline
from btshape.history.records import Record, covers, starting_shapes
from btshape.shapes.classes import Class
from btshape.shapes.model import Shape


def chain_records(baseline: Baseline, found: Class, records: list[Record]) -> ChainRecords:
    version = found.version or 1
    main, others = starting_shapes(records, below=version)
    further = [Start(shape) for shape in others]
    for start in _unmerged_starts(baseline, found):
        if not any(covers(shape, start.stored) for shape in (*main.values(), *others)):
            further.append(start)
    current = [
        each.shape for each in records if each.version == version and not each.is_from_editor
    ]
    return ChainRecords(main, further, current)


def _unmerged_starts(baseline: Baseline, found: Class) -> Iterator[Start]:
    """What the branch that is compared against has made of the version that this one left."""
    unmerged = baseline.committed(found).unmerged
    base = baseline.base_record(found) if unmerged else None
    if base is None or base.version >= (found.version or 1):
        return
    if base.version in baseline.retired_versions(found):
        return
    for theirs in unmerged:
        if theirs.version == base.version and theirs.has_instances:
            yield Start(theirs, _merged(base.shape, baseline.now.shape(found), theirs))


def _merged(base: Shape, ours: Shape, theirs: Shape) -> Shape:
    """Our shape, with their change to each field that we have left alone."""
    fields = dict(ours.fields)
    for name in [*base.fields, *theirs.fields]:
        if ours.fields.get(name) != base.fields.get(name):
            continue
        if name in theirs.fields:
            fields[name] = theirs.fields[name]
        else:
            fields.pop(name, None)
    return ours._replace(fields=fields)


def leaner_shapes(baseline: Baseline, found: Class, shape: Shape) -> list[Shape]:
    """The earlier shapes of its version that lack one of its fields."""
    if baseline.git is None:
        return []
    earlier = baseline.git.earlier_shapes(found, baseline.now, shape.version or 1)
    return [each for each in earlier if shape.fields.keys() - each.fields.keys()]


def early_starts(baseline: Baseline, found: Class, records: ChainRecords) -> list[Start]:
    """For data from before a field joined its version."""
    known = [*records.main.values(), *(start.stored for start in records.further)]
    early: list[Shape] = []
    for shape in known:
        for leaner in leaner_shapes(baseline, found, shape):
            if not any(covers(each, leaner) for each in (*known, *early)):
                early.append(leaner)
    return [*map(Start, early)]
