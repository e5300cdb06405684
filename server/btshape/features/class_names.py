"""Completes the names of classes, as a superclass and in annotations."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from btshape.features.completion_items import Completion, CompletionKind
from btshape.shapes import stdlib
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source
from btshape.workspace.workspace import Workspace

# The editor asks again as more is typed, so a large project costs no more than a small one.
_MOST_OF_THE_PROJECT = 50
_LONGEST_CONTEXT = 300
_NAME = r"(?:(?P<package>\w+)@)?(?P<word>(?:[A-Z]\w*)?)\Z"
_SUPERCLASS = re.compile(rf"(?:(?:abstract|sealed|typed|internal)[ \t]+)*{_NAME}")
_AFTER_SUPERCLASS = re.compile(r"\w*(?:\(.*\))?[ \t]*(?:subclass:.*)?")
_ANNOTATION = re.compile(
    rf"(?:::|->|^(?:internal +)?type +\w+ *=) *+(?:[\w#@]++(?: class)?[ )]*+[|&\\(,] *+)*+{_NAME}"
)
_TYPE_PARAMETERS = re.compile(r"subclass:\s*\w+\((.*)\)")
_PARAMETER = re.compile(r"(?:^|,)\s*(\w+)")
_WORD = re.compile(r"\w*")
_TYPE_WORDS = ("Dynamic", "Never", "Self")


def class_names(workspace: Workspace, source: Source, offset: int) -> list[Completion]:
    start = source.lines.start_of_line(offset)
    before = source.text[max(start, offset - _LONGEST_CONTEXT) : offset]
    after = source.text[offset : source.lines.end_of_line(offset)]
    superclass = _SUPERCLASS.fullmatch(before) if _AFTER_SUPERCLASS.fullmatch(after) else None
    # On a blank line of a class, a member is far likelier than a second class.
    is_header = superclass is not None and bool(before or after or not source.headers.classes)
    typed = superclass if is_header else _ANNOTATION.search(before)
    if typed is None:
        return []
    word, package = typed["word"], typed["package"]
    details = dict(islice(_in_source(workspace, source, typed, is_header), _MOST_OF_THE_PROJECT))
    if package in (None, "stdlib"):
        standard = _standard_superclasses() if is_header else _standard_types(source)
        details = {name: detail for name, detail in standard if name.startswith(word)} | details
    rest = _WORD.match(after)
    span = Span(offset - len(word), offset + (rest.end() if rest else 0))
    return [
        Completion(name, CompletionKind.CLASS, span, name, name, details[name])
        for name in sorted(details)
    ]


def _in_source(
    workspace: Workspace, source: Source, typed: re.Match[str], is_header: bool
) -> Iterator[tuple[str, str]]:
    """Those that the file can name, each with the name of its file."""
    classes = workspace.classes
    for name in workspace.tree.names_starting(typed["word"]):
        path = classes.path_of(name, source.path, typed["package"])
        if path is None:
            continue
        found = classes.named_in(path, name)
        can_be_extended = found and "sealed" not in found.declaration.modifiers
        if not is_header or (can_be_extended and path != source.path):
            yield name, os.path.basename(path)


def _standard_superclasses() -> Iterator[tuple[str, str]]:
    return ((name, "stdlib") for name, each in stdlib.CLASSES.items() if not each.sealed)


def _standard_types(source: Source) -> Iterator[tuple[str, str]]:
    for name in (*stdlib.CLASSES, *stdlib.ALIASES, *_TYPE_WORDS):
        yield name, "stdlib"
    if parameters := _TYPE_PARAMETERS.search(source.text):
        for name in _PARAMETER.findall(parameters[1]):
            yield name, "type parameter"
