"""Field names outside code: in the examples of Markdown and doc comments, and in listed files."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from btshape.inference.uses import Use, UseForm, spellings, uses_in
from btshape.shapes.classes import Classes
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source

_FENCE = re.compile(
    r"^[ \t]*(`{3,}|~{3,})[ \t]*(\w*)[^\n]*\n(.*?)(?:^[ \t]*\1[`~]*[ \t\r]*$|\Z)",
    re.MULTILINE | re.DOTALL,
)
_DOC_COMMENT = re.compile(r"(?:^[ \t]*///(?!/).*\n?)+", re.MULTILINE)
_DOC_LINE = re.compile(r"[ \t]*/// ?(.*\n?)")
_SYMBOL = re.compile(r"(?<![\w/&#(])#([A-Za-z_]\w*+)(?![-:])|(?<=[^\]]\()#([A-Za-z_]\w*+)(?![-:])")
_STRING_KEY = re.compile(r'"(\w+)"[ \t]*(?::|=>)|(?:[\w)\]]\[|\bat: *)"(\w+)"')


class _Example(NamedTuple):
    code: Source
    offsets: list[int] | range  # in the file, of each of the code's characters


def _fences(path: str, text: str, offsets: list[int] | range, *tags: str) -> Iterator[_Example]:
    for fence in _FENCE.finditer(text):
        if fence[2].lower() in tags:
            yield _Example(Source(path, fence[3]), offsets[fence.start(3) : fence.end(3)])


def _examples(source: Source, words: list[str]) -> Iterator[_Example]:
    if source.path.endswith(".md"):
        yield from _fences(source.path, source.text, range(len(source.text)), "beamtalk")
        return
    if "```" not in source.text:
        return
    for comment in _DOC_COMMENT.finditer(source.text):
        if any(word in comment[0] for word in words):
            lines = [*_DOC_LINE.finditer(source.text, *comment.span())]
            text = "".join(line[1] for line in lines)
            offsets = [offset for line in lines for offset in range(*line.span(1))]
            # A doc comment is Markdown, so what its examples declare is no part of the project.
            yield from _fences(f"{source.path}.md", text, offsets, "beamtalk", "")


def uses_in_examples(classes: Classes, source: Source, names: Collection[str]) -> Iterator[Use]:
    """In a Markdown file's `beamtalk` fences, or in the fences of a source file's doc comments."""
    if not names:
        return
    for code, offsets in _examples(source, spellings(names)):
        for use in uses_in(classes, code, names):
            # An example that declares a class shows a version of its own.
            if use.owner is None and code.outline.classes:
                continue
            if use.owner and code.outline.named(use.owner.name):
                continue
            span = Span(offsets[use.span.start], offsets[use.span.end - 1] + 1)
            yield use._replace(source=source, span=span, is_example=True)


def uses_with_examples(classes: Classes, source: Source, names: Collection[str]) -> Iterator[Use]:
    if not source.path.endswith(".md"):
        yield from uses_in(classes, source, names)
    yield from uses_in_examples(classes, source, names)


def keys_in(document: Source, names: Collection[str]) -> Iterator[Use]:
    """Each `#name` that is not part of a link or a selector, and each `"name"` used as a key."""
    for pattern in (_SYMBOL, _STRING_KEY):
        for found in pattern.finditer(document.text):
            group = 1 if found[1] else 2
            if found[group] in names:
                yield Use(document, Span(*found.span(group)), found[group], UseForm.SYMBOL, None)
