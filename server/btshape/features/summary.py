"""What was not checked, in the words of the summary line and the status item."""

from collections.abc import Iterable

from btshape.analysis.wording import listed
from btshape.history.failures import Omission


def omission_sentences(omissions: Iterable[Omission]) -> list[str]:
    """Failures come first."""
    names: dict[Omission, set[str]] = {}
    for omission in omissions:
        names.setdefault(omission._replace(name=""), set()).add(omission.name)
    kinds = sorted(names, key=lambda kind: (not kind.is_failure, kind))
    return [kind.before + listed(sorted(names[kind] - {""})) + kind.after for kind in kinds]
