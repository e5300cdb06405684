"""Templates for a class, a field, a moved key and an ignore comment.

Their names are also everyday names of variables and messages, and an editor takes Enter for a yes.
So each is offered only where it can stand, and only for the start of its own name.
"""

import os
import re
from collections.abc import Iterator

from btshape.analysis.classes import ClassAnalysis
from btshape.features import markdown
from btshape.features.completion_items import Completion, CompletionKind
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source

_PLACEHOLDER = re.compile(r"<(.*?)>")
_FIELD = "<name> :: <Integer> = <0>"
_IGNORE = "// btshape: ignore <dropped-without-bump> #<field> -- <reason>"
_EXPRESSION_START = re.compile(r"(?:^|=>|:=|[\[(^])\s*(move\w*)\Z")


def class_templates(source: Source, typed: Span) -> Iterator[Completion]:
    """For a word at the start of a line, in a file without a class."""
    stem = os.path.basename(source.path).removesuffix(".bt")
    name = "".join(word[0].upper() + word[1:] for word in re.findall("[A-Za-z0-9]+", stem))
    if not os.path.isabs(source.path) or not name.isidentifier():
        name = "Name"
    for root, keyword in (("Actor", "state"), ("Value", "field")):
        body = f"{root} subclass: <{name}>\n  {keyword}: {_FIELD}"
        yield from _offer(root.lower(), f"{root} class", body, source.excerpt(typed), typed)


def member_templates(
    analysis: ClassAnalysis, word: str, typed: Span, margin: str
) -> Iterator[Completion]:
    """For a word where a member can start."""
    if not word:
        return
    shape = analysis.shape
    for root, keyword in (("Actor", "state"), ("Value", "field")):
        if root in shape.ancestors or shape.missing_ancestor:
            yield from _offer(keyword, "A field", f"{margin}{keyword}: {_FIELD}", word, typed)
    yield from _offer("ignore", "Accept a finding", margin + _IGNORE, word, typed)


def hook_templates(analysis: ClassAnalysis, offset: int) -> Iterator[Completion]:
    source = analysis.source
    typed = _EXPRESSION_START.search(source.text[source.lines.start_of_line(offset) : offset])
    if typed is None:
        return
    for hook in analysis.declaration.hooks.values():
        if hook.span.covers(offset):
            data = hook.node.parameters[0].name
            body = f"(<{data}> at: #<newName> put: (<{data}> at: #<oldName>)) removeKey: #<oldName>"
            span = Span(offset - len(typed[1]), offset)
            yield from _offer("movekey", "Move a value to a new key", body, typed[1], span)


def _offer(name: str, detail: str, body: str, word: str, typed: Span) -> Iterator[Completion]:
    if not name.startswith(word):
        return
    text = ""
    placeholders = []
    for index, part in enumerate(_PLACEHOLDER.split(body)):
        if index % 2:
            placeholders.append(Span(len(text), len(text) + len(part)))
        text += part
    kind = CompletionKind.TEMPLATE
    yield Completion(name, kind, typed, text, name, detail, (*placeholders,), markdown.block(text))
