"""Field names outside Beamtalk source: in Markdown code fences and in other listed files."""

import re
from collections.abc import Iterator

from btshape.syntax.nodes import Span
from btshape.syntax.source import Source

_FENCE = re.compile(
    r"^[ \t]*(`{3,}|~{3,})[ \t]*(\w*)[^\n]*\n(.*?)(?:^[ \t]*\1[`~]*[ \t\r]*$|\Z)",
    re.MULTILINE | re.DOTALL,
)
_SYMBOL = re.compile(r"(?<![\w/&#(])#([A-Za-z_]\w*+)(?![-:])|(?<=[^\]]\()#([A-Za-z_]\w*+)(?![-:])")


def fenced_code(document: Source) -> Iterator[tuple[int, Source]]:
    """Each `beamtalk` fence, with its offset."""
    for fence in _FENCE.finditer(document.text):
        if fence[2].lower() == "beamtalk":
            yield fence.start(3), Source(document.path, fence[3])


def symbols_in(document: Source) -> Iterator[tuple[str, Span]]:
    """Each `#name` that is not part of a link or a selector."""
    for found in _SYMBOL.finditer(document.text):
        yield found[0][1:], Span(found.start() + 1, found.end())
