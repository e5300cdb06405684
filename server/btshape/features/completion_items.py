"""What a completion is."""

from enum import Enum, auto
from typing import NamedTuple

from btshape.syntax.nodes import Span
from btshape.syntax.source import Source


class CompletionKind(Enum):
    HOOK = auto()
    CLAUSE = auto()
    FIELD = auto()
    KEY = auto()
    CLASS = auto()
    TEMPLATE = auto()


class Completion(NamedTuple):
    label: str
    kind: CompletionKind
    span: Span  # what it replaces
    text: str  # further lines are indented relative to the line that it starts on
    filter_text: str
    detail: str = ""
    # Within `text`: what the user will most likely type over. Equal words are typed together.
    placeholders: tuple[Span, ...] = ()
    documentation: str = ""  # Markdown
    surplus_indent: Span | None = None  # to be deleted from that line

    def plain_text(self, source: Source) -> str:
        """For an editor that indents nothing itself."""
        start = self.span.start
        line = source.text[source.lines.start_of_line(start) : start]
        indent = line[: len(line) - len(line.lstrip())]
        if self.surplus_indent:
            indent = indent.removesuffix(source.excerpt(self.surplus_indent))
        return self.text.replace("\n", "\n" + indent)
