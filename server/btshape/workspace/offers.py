"""The fixes of many findings, without working out a large family's fix for each member."""

from collections.abc import Iterator
from typing import NamedTuple

from btshape.edits.text import Edit, Fix
from btshape.rules.rule import Finding
from btshape.rules.unbumped import DROPPED, RETYPED
from btshape.syntax.source import Source

_LARGEST_SMALL_FAMILY = 10


class Place(NamedTuple):
    """A class, or with no name the part of a file that is outside any."""

    path: str
    class_name: str | None


def place_at(source: Source, offset: int) -> Place:
    declaration = source.outline.class_at(offset) if source.path.endswith(".bt") else None
    return Place(source.path, declaration.name if declaration else None)


def place_of(finding: Finding) -> Place:
    return place_at(finding.source, finding.span.start)


def by_place(fix: Fix) -> dict[Place, list[Edit]]:
    edits: dict[Place, list[Edit]] = {}
    for edit in fix.edits:
        edits.setdefault(place_at(edit.source, edit.span.start), []).append(edit)
    return edits


class Offers:
    """For the findings of one check.

    Every unbumped class of a family has a finding, and each finding's fixes edit all of them.
    So of a large family only the first finding is asked, and stands for the rest.
    """

    def __init__(self) -> None:
        self._first_of_family: dict[Place, Finding] = {}

    def fixed_with(self, finding: Finding) -> Finding | None:
        """The finding, among those already asked, whose fixes are this one's too."""
        return self._first_of_family.get(place_of(finding)) if is_unbumped(finding) else None

    def fixes(self, finding: Finding) -> Iterator[Fix]:
        """Those that mend something, rather than silence the finding."""
        for fix in finding.fixes():
            if fix.accepts or not fix.edits:
                continue
            if is_unbumped(finding) and len(family := by_place(fix)) > _LARGEST_SMALL_FAMILY:
                for member in family:
                    self._first_of_family.setdefault(member, finding)
            yield fix


def is_unbumped(finding: Finding) -> bool:
    return finding.rule in (DROPPED, RETYPED)
