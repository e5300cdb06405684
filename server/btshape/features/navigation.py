"""Definitions, references and highlights, for fields and classes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from btshape.analysis.project import ProjectAnalysis
from btshape.features.cursor import class_at, field_use_at, word_at
from btshape.inference.receivers import declarer
from btshape.inference.search import field_uses, is_live
from btshape.inference.uses import UseForm, uses_in
from btshape.shapes.classes import Class
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source


class Place(NamedTuple):
    source: Source
    span: Span
    is_declaration: bool = False


def definition(project: ProjectAnalysis, source: Source, offset: int) -> Place | None:
    word = word_at(source, offset)
    if word is None:
        return None
    if found := class_at(project.classes, source, word):
        return Place(found.source, found.declaration.name_span)
    path = project.classes.path_of(word.text, source.path) if word.text[:1].isupper() else None
    holder = project.index.source(path) if path else None
    if holder and word.text in holder.outline.aliases:
        return Place(holder, holder.outline.aliases[word.text].name_span)
    use = field_use_at(project.classes, source, word)
    if use is None or use.owner is None:
        return None
    for ancestor in project.classes.ancestry(use.owner):
        if slot := ancestor.declaration.slot(use.name):
            return Place(ancestor.source, slot.name_span)
    return None


def references(
    project: ProjectAnalysis, source: Source, offset: int, this_file_only: bool = False
) -> list[Place]:
    classes = project.classes
    word = word_at(source, offset)
    if word is None:
        return []
    if found := class_at(classes, source, word):
        paths = [source.path] if this_file_only else project.index.containing(found.name)
        sources = filter(None, map(project.index.source, paths))
        return [place for each in sources for place in _class_mentions(project, each, found)]
    use = field_use_at(classes, source, word)
    top = declarer(classes, use.owner, use.name) if use and use.owner else None
    if use is None or top is None:
        return []
    if this_file_only:
        nearby = uses_in(classes, source, {use.name})
        uses = [
            each
            for each in nearby
            if each.owner and top in classes.ancestry(each.owner) and is_live(classes, each)
        ]
    else:
        uses = field_uses(classes, project.index, top, use.name).certain
    return [Place(each.source, each.span, each.form is UseForm.DECLARATION) for each in uses]


def _class_mentions(project: ProjectAnalysis, source: Source, found: Class) -> Iterator[Place]:
    for mention in re.finditer(rf"\b{found.name}\b", source.text):
        word = word_at(source, mention.start())
        if word is None or word.span != mention.span():
            continue
        if class_at(project.classes, source, word) == found:
            is_declaration = (source, word.span) == (found.source, found.declaration.name_span)
            yield Place(source, word.span, is_declaration)
