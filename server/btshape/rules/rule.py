"""What a rule and a finding are."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from textwrap import dedent
from typing import NamedTuple

from btshape.edits.text import Fix
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"
    HINT = "hint"


class Group(StrEnum):
    DECLARATIONS = "Declarations"
    CHANGES = "Changes"
    CHAINS = "Chains"
    REFERENCES = "References"


SEVERITIES = tuple(Severity)  # the gravest first


class Rule(NamedTuple):
    code: str
    severity: Severity
    group: Group
    text: str
    compiler_too: bool = False  # Beamtalk's own server reports the same
    transient_too: bool = False  # a Changes or Chains rule that holds for transient classes too

    @property
    def spares_transient(self) -> bool:
        return self.group in (Group.CHANGES, Group.CHAINS) and not self.transient_too

    @property
    def explanation(self) -> str:
        return dedent(self.text).strip()


class Related(NamedTuple):
    source: Source
    span: Span
    message: str


class Finding(NamedTuple):
    rule: Rule
    severity: Severity
    source: Source
    span: Span
    message: str
    class_name: str | None = None
    fields: tuple[str, ...] = ()
    fixes: Callable[[], Iterable[Fix]] = tuple  # worked out only when asked for
    related: tuple[Related, ...] = ()
    lossy: bool = False  # the pre-save check speaks for it even below a warning
    outlasts_comments: bool = False  # the class's ignore comments were about something else

    @property
    def is_loud(self) -> bool:
        return self.severity in (Severity.ERROR, Severity.WARNING)
