"""What stands at a position."""

import re
from typing import NamedTuple

from btshape.inference.uses import Use, uses_in
from btshape.shapes.classes import Class, Classes
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source
from btshape.syntax.tokens import COMMENT, Token, tokenize

_COMMENT = re.compile(COMMENT + r"|/\*[\s\S]*")
_WORDS = ("NAME", "KEYWORD", "SYMBOL", "INTEGER")


class Word(NamedTuple):
    text: str  # without `#` or `:`
    span: Span
    token_type: str


def _tokens_around(source: Source, offset: int) -> tuple[int, str, list[Token]]:
    piece = source.piece_at(offset)
    return piece.start, piece.text, tokenize(piece.text)


def word_at(source: Source, offset: int) -> Word | None:
    """Never one in a string or a comment."""
    base, _, tokens = _tokens_around(source, offset)
    for token in reversed(tokens):
        if token.type in _WORDS and token.start <= offset - base <= token.end:
            return Word(
                token.text.strip("#:'"), Span(base + token.start, base + token.end), token.type
            )
    return None


def is_in_code(source: Source, offset: int) -> bool:
    base, text, tokens = _tokens_around(source, offset)
    at = offset - base
    before = [token for token in tokens if token.start < at]
    if before:
        last = before[-1]
        is_text = last.type.startswith("STRING") or last.text.startswith("#'")
        is_unclosed = last.type == "ERROR" and text.startswith(('"', "/*", "#'"), last.start)
        if (is_unclosed and "\n" not in text[last.end : at]) or (is_text and at < last.end):
            return False
    comments = _COMMENT.finditer(text, before[-1].end if before else 0)
    return not any(_is_in_comment(comment, at) for comment in comments)


def _is_in_comment(comment: re.Match[str], offset: int) -> bool:
    if comment[0].startswith("//"):  # what is typed at its end still belongs to it
        return comment.start() < offset <= comment.end()
    return comment.start() < offset < comment.end()


def class_at(classes: Classes, source: Source, word: Word) -> Class | None:
    if word.token_type != "NAME" or not word.text[0].isupper():
        return None
    if here := classes.named_in(source.path, word.text):
        return here
    qualifier = re.search(r"(\w+)@\Z", source.text[max(0, word.span.start - 70) : word.span.start])
    return classes.find(word.text, source.path, qualifier[1] if qualifier else None)


def field_use_at(classes: Classes, source: Source, word: Word) -> Use | None:
    """The use of a field that its class still has."""
    names = {word.text}
    if word.text.startswith("with") and word.text[4:]:
        names |= {word.text[4:], word.text[4].lower() + word.text[5:]}
    for use in uses_in(classes, source, names - {""}, at=word.span.start):
        here = word.span.start <= use.span.start and use.span.end <= word.span.end
        if here and use.owner and use.name in classes.shape(use.owner).fields:
            return use
    return None
