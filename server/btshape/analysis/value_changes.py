"""How a Value of an earlier shape differs from a current one."""

from collections.abc import Iterator

from btshape.analysis.classes import ClassAnalysis
from btshape.chains.pasts import ValueChange
from btshape.evaluator.values import Unknown
from btshape.history.baseline import Baseline
from btshape.history.records import Origin, Record
from btshape.shapes.model import Shape
from btshape.tracking.answers import tracked


def value_change(value: ClassAnalysis, earlier: Shape) -> ValueChange:
    difference = value.since(earlier)
    dropped = [field.name for field in difference.dropped]
    retyped = [change.new.name for change in difference.misfits]
    kept = [name for name in earlier.fields if name in value.shape.fields]
    destinations = {name: frozenset({name}) for name in kept}
    converted: list[str] = []
    start = earlier.version or 1
    has_hooks = any(start <= step < value.version for step in value.found.hook_steps)
    if has_hooks and (effect := _effect_of_hooks(value, start)):
        destinations, rewritten = effect
        converted = [name for name in kept if name in rewritten and name not in retyped]
    return ValueChange(
        added=tuple(field.name for field in difference.added),
        dropped=tuple(each for each in dropped if not value.accepts("dropped-without-bump", each)),
        retyped=tuple(each for each in retyped if not value.accepts("retyped-without-bump", each)),
        converted=tuple(converted),
        destinations=destinations,
    )


@tracked
def _effect_of_hooks(
    value: ClassAnalysis, start: int
) -> tuple[dict[str, frozenset[str]], set[str]] | None:
    """Where each stored field's value goes, and the fields that are computed from their own."""
    from btshape.evaluator.unknowns import origins_of

    traces = (each for each in value.chain.traces if each.start == start and each.stored)
    states = [state for trace in traces for state in trace.final_states]
    if not states:
        return None
    destinations: dict[str, frozenset[str]] = {}
    rewritten = set()
    for state in states:
        for key, item in state.data.items.items():
            name = str(key)
            if name not in value.shape.fields:
                continue
            sources = origins_of(item).fields
            for source in sources:
                destinations[source] = destinations.get(source, frozenset()) | {name}
            is_as_stored = type(item) is Unknown and item.stored == name
            if key in state.writers and sources and not is_as_stored:
                rewritten.add(name)
    return destinations, rewritten


def as_last_written(shape: Shape) -> Shape:
    """Of a locked version, which also lists the fields that it has lost."""
    fields = {name: field for name, field in shape.fields.items() if not field.dropped}
    return shape._replace(fields={name: it._replace(joined=False) for name, it in fields.items()})


def as_first_written(shape: Shape) -> Shape:
    fields = {name: field for name, field in shape.fields.items() if not field.joined}
    return shape._replace(fields={name: it._replace(dropped=False) for name, it in fields.items()})


def newest_locked(analysis: ClassAnalysis) -> Record | None:
    locked = [record for record in analysis.records if record.origin is Origin.LOCK]
    newest = max(reversed(locked), key=lambda record: record.version, default=None)
    return newest._replace(shape=as_last_written(newest.shape)) if newest else None


def recent_records(analysis: ClassAnalysis) -> list[Record]:
    """Those that the class is compared with. What is older was checked when it was replaced."""
    recent = [each for each in analysis.records if each.origin not in (Origin.LOG, Origin.LOCK)]
    locked = newest_locked(analysis)
    return [*recent, locked] if locked else recent


def as_its_users_had_it(value: ClassAnalysis) -> Iterator[tuple[Baseline, Shape]]:
    """For a class in a dependency: the shapes at their bases that its own records lack."""
    project = value.project
    known = [value.shape, *(record.shape for record in recent_records(value))]
    for user in project.candidates.users_of(value.baseline.package):
        baseline = project.baseline_of(user)
        then = baseline.base.classes.same_as(value.found) if baseline.base else None
        if baseline.base and then and (shape := baseline.base.classes.shape(then)) not in known:
            yield baseline, shape


@tracked
def has_changed(value: ClassAnalysis) -> bool:
    """Whether it is a Value, and some recent instance of it is out of shape."""
    if not value.shape.is_value or not value.has_instances:
        return False
    shapes = [record.shape for record in recent_records(value)]
    shapes += [shape for _, shape in as_its_users_had_it(value)]
    return any(value_change(value, shape).names for shape in shapes if shape != value.shape)
