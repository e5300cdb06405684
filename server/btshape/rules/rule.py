"""What a rule and a finding are."""

from collections.abc import Callable, Iterable, Sized
from textwrap import dedent
from typing import NamedTuple

from btshape.edits.text import Fix
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source

SEVERITIES = ("error", "warning", "info", "hint")
_MOST_NAMED = 8


class Rule(NamedTuple):
    code: str
    severity: str
    group: str
    text: str
    compiler_too: bool = False  # Beamtalk's own server reports the same

    @property
    def explanation(self) -> str:
        return dedent(self.text).strip()


class Related(NamedTuple):
    source: Source
    span: Span
    message: str


class Finding(NamedTuple):
    rule: Rule
    severity: str
    source: Source
    span: Span
    message: str
    class_name: str | None = None
    fields: tuple[str, ...] = ()
    fixes: Callable[[], Iterable[Fix]] = tuple  # worked out only when asked for
    related: tuple[Related, ...] = ()
    lossy: bool = False  # the pre-save check speaks for it even below a warning

    @property
    def is_loud(self) -> bool:
        return self.severity in ("error", "warning")


def listed(words: Iterable[str], mark: str = "`") -> str:
    """`a`, `b` and `c`."""
    quoted = [f"{mark}{word}{mark}" for word in words]
    if len(quoted) > _MOST_NAMED:
        quoted[_MOST_NAMED - 1 :] = [f"{len(quoted) - _MOST_NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


def versions(numbers: Iterable[int]) -> str:
    return listed((f"v{number}" for number in sorted(set(numbers))), mark="")


def it(items: Sized) -> str:
    return "it" if len(items) == 1 else "them"
