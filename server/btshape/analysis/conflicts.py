"""One version number that two lines of history have given to different shapes."""

from collections.abc import Sequence

from btshape.analysis.classes import ClassAnalysis
from btshape.chains.faults import Fault
from btshape.history.records import Origin
from btshape.shapes.difference import Difference, compare
from btshape.shapes.model import Shape


def merged_rivals(analysis: ClassAnalysis) -> list[Shape]:
    """The shapes that the sides of a merge, finished or not, gave the current version."""
    rivals = analysis.baseline.committed(analysis.found).rivals
    return [each for each in rivals if each.version == analysis.version and each.has_instances]


def contested_names(analysis: ClassAnalysis) -> set[str]:
    """The fields in which those shapes differ from each other."""
    rivals = merged_rivals(analysis)
    differences = (compare(one, other, analysis.lineage) for one in rivals for other in rivals)
    return {name for difference in differences for name in difference.harmed_names}


def harm_of_merge(analysis: ClassAnalysis) -> list[str]:
    """The fields that data of either side loses or keeps unconverted, since no hook runs."""
    contested = contested_names(analysis)
    changes = Difference.combined([*map(analysis.since, merged_rivals(analysis))])
    return sorted(contested.intersection(changes.harmed_names))


def unmerged_rival(analysis: ClassAnalysis) -> Shape | None:
    """What the branch that is compared against made of a version that this one has also taken."""
    baseline = analysis.baseline
    version = analysis.version
    git = baseline.git
    if git is None or git.tip is None:
        return None
    base = baseline.base_record(analysis.found)
    if base is None or base.origin is not Origin.BASE:
        return None
    committed = baseline.committed(analysis.found)
    if base.version < version:
        return next((each for each in committed.unmerged if each.version == version), None)
    # Once the other branch is merged in, only the log shows that both bumped.
    theirs = git.tip.counterpart(analysis.found, analysis.classes)
    if theirs and theirs.version == version and version in committed.took_version_alone:
        return git.tip.classes.shape(theirs)
    return None


def strikes_one_side(analysis: ClassAnalysis, faults: Sequence[Fault]) -> bool:
    """Whether the faults are those of a conflict that no later step has handled."""
    committed = analysis.baseline.committed(analysis.found)
    rivals = [shape for shape in committed.rivals if shape.version == faults[0].start]
    struck = [fault.stored for fault in faults]
    return all(shape in rivals for shape in struck) and any(each not in struck for each in rivals)
