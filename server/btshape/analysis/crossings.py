"""Fields that may have moved between a Value and what holds it, and so were not simply dropped."""

from collections.abc import Collection

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.held import annotated_values
from btshape.analysis.homes import enclosing_fields
from btshape.shapes.model import Shape


def may_have_crossed(analysis: ClassAnalysis, dropped: Collection[str]) -> bool:
    """Whether a Value in the class, or a class around it, has gained a field of such a name."""
    return bool(dropped) and not gained_by_neighbours(analysis, analysis.shape).isdisjoint(dropped)


def gained_by_neighbours(analysis: ClassAnalysis, shape: Shape) -> set[str]:
    neighbours = annotated_values(analysis, shape)
    if shape.is_value:
        around = enclosing_fields(analysis.classes, analysis.found, lambda _: True)
        neighbours += [each.holder for each in around]
    return {
        field.name
        for neighbour in map(analysis.project.of, neighbours)
        for _, difference in neighbour.since_records
        for field in difference.added
    }
