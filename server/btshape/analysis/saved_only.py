"""What only the editor's saves know. Saving loads nothing, so it may never have had instances."""

from collections.abc import Collection

from btshape.analysis.classes import ClassAnalysis
from btshape.history.records import Origin


def is_new(analysis: ClassAnalysis) -> bool:
    """Whether no commit, lock or release has the class, and it was written in this editor."""
    return all(each.origin is Origin.SAVE for each in analysis.baseline.records(analysis.found))


def harms_only_saves(analysis: ClassAnalysis, fields: Collection[str]) -> bool:
    """Whether the change to these fields is no loss for any shape but a saved one."""
    for record, change in analysis.since_records:
        # Hooks have seen to the types of an earlier version, but not to a field that goes now.
        is_current = record.version == analysis.version
        harmed = change.harmed_names if is_current else [field.name for field in change.dropped]
        if record.origin is not Origin.SAVE and any(name in fields for name in harmed):
            return False
    return True


def is_below_saves_only(analysis: ClassAnalysis) -> bool:
    """Whether every higher version was just typed and saved."""
    higher = (each for each in analysis.records if each.version > analysis.version)
    return all(each.origin is Origin.SAVE for each in higher)
