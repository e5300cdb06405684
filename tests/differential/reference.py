"""The plainest way to the findings: nothing is remembered, and nothing is skipped."""

import re
from contextlib import contextmanager

import pytest

from btshape.edits import checking
from btshape.syntax import members, prefilter, source
from btshape.syntax.members import parse_piece
from btshape.syntax.source import Source
from btshape.tracking.graph import Graph

# Objects that stand for something, such as a commit, and are told apart by identity.
_IDENTITIES = {"Snapshots.of", "Snapshots.listed", "Setups.of", "Setups._history"}
# Asking git anew for each look-up would take minutes.
_PROCESSES = {"WorkingTree._ignored_in"}


def _every_word(text):
    return set(re.findall(r"\w+", text, re.ASCII))


def _generous_headers(text):
    words = tuple(sorted(_every_word(text)))
    return prefilter.Headers(words, words, words)


@contextmanager
def without_shortcuts():
    remembered = Graph.answer

    def answer(graph, key, is_same):
        function, *arguments = key
        if function.__qualname__ in _IDENTITIES | _PROCESSES:
            return remembered(graph, key, is_same)
        return function(*arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Graph, "answer", answer)
        patch.setattr(source, "parse_piece", parse_piece.__wrapped__)
        patch.setattr(members, "plain_field", lambda text: None)
        patch.setattr(Source, "edited", lambda before, text: Source(before.path, text))
        patch.setattr(Source, "is_blob", lambda text, blob_id: False)
        patch.setattr(checking._Outcome, "_is_untouched", lambda outcome, name: False)
        patch.setattr(prefilter, "headers", _generous_headers)
        patch.setattr(prefilter, "declaring_part", lambda text: text)
        patch.setattr(prefilter, "may_declare_field", lambda text, name: True)
        patch.setattr(prefilter, "may_define", lambda text, selector: True)
        patch.setattr(prefilter, "may_name", lambda text, word: True)
        patch.setattr(prefilter, "is_plain_method", lambda piece: False)
        patch.setattr(prefilter, "may_have_a_past", lambda text: True)
        patch.setattr(prefilter, "words_in", lambda text, wanted: set(wanted))
        yield
