"""Completions, as this client can insert them."""

import re

from lsprotocol import types

from btshape.features.completion_items import Completion, CompletionKind
from btshape.lsp.capabilities import markup
from btshape.lsp.server import Server
from btshape.syntax.source import Source

_KINDS = {
    CompletionKind.HOOK: types.CompletionItemKind.Method,
    CompletionKind.CLAUSE: types.CompletionItemKind.Keyword,
    CompletionKind.FIELD: types.CompletionItemKind.Field,
    CompletionKind.KEY: types.CompletionItemKind.Field,
    CompletionKind.CLASS: types.CompletionItemKind.Class,
    CompletionKind.TEMPLATE: types.CompletionItemKind.Snippet,
}
_SNIPPET_SYNTAX = re.compile(r"[\\$}]")


def completion_list(ls: Server, source: Source, offers: list[Completion]) -> types.CompletionList:
    """Incomplete, because what is offered depends on how much of the word is typed."""
    items = [_item(ls, source, offer, rank) for rank, offer in enumerate(offers)]
    return types.CompletionList(is_incomplete=True, items=items)


def _item(ls: Server, source: Source, offer: Completion, rank: int) -> types.CompletionItem:
    item = types.CompletionItem(
        label=offer.label,
        kind=_KINDS[offer.kind],
        detail=offer.detail,
        sort_text=f"{rank:04}",
        filter_text=offer.filter_text,
    )
    if ls.understands.snippets and (offer.placeholders or "\n" in offer.text):
        # Editors indent the lines of a snippet themselves.
        text = _snippet(offer)
        item.insert_text_format = types.InsertTextFormat.Snippet
    else:
        text = offer.plain_text(source)
    item.text_edit = types.TextEdit(ls.documents.range(source, offer.span), text)
    if offer.surplus_indent:
        outdent = types.TextEdit(ls.documents.range(source, offer.surplus_indent), "")
        item.additional_text_edits = [outdent]
    if offer.documentation:
        item.documentation = markup(offer.documentation, ls.understands.markdown_completion)
    if ls.understands.preselection and rank == 0 and offer.kind is CompletionKind.HOOK:
        item.preselect = True
    return item


def _snippet(offer: Completion) -> str:
    numbers: dict[str, int] = {}
    snippet = ""
    done = 0
    for start, end in offer.placeholders:
        word = offer.text[start:end]
        number = numbers.setdefault(word, len(numbers) + 1)
        snippet += f"{_escaped(offer.text[done:start])}${{{number}:{_escaped(word)}}}"
        done = end
    return f"{snippet}{_escaped(offer.text[done:])}$0"


def _escaped(text: str) -> str:
    return _SNIPPET_SYNTAX.sub(r"\\\g<0>", text)
