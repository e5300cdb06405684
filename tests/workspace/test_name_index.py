"""Searches by word stay right as files change."""

import pytest

from btshape.syntax.source import Source
from btshape.tracking.graph import Graph
from btshape.workspace.name_index import NameIndex


@pytest.mark.parametrize(
    ("search", "word", "holding", "lacking"),
    [
        ("naming", "total", "self.total: 1", "subtotal total2 total_"),
        ("naming", "total", "total", ""),
        ("naming", "+", "a+b", "a - b"),
        ("containing", "total", "subtotal", "tota l"),
        ("containing", "at:put:", "d at:put: 1", "d at: put: 1"),
        ("containing", "größe", "self.größe", "gr e"),
    ],
)
@pytest.mark.parametrize("has_gathered", [False, True])
def test_a_watch_sees_a_word_come_and_go(search, word, holding, lacking, has_gathered):
    graph, seen = Graph(), []
    index = NameIndex(graph)

    def look():
        seen.append(getattr(index, search)(word))
        for number in range(20):
            index.naming(f"other{number}")

    index.put("a.bt", Source("a.bt", lacking))
    if has_gathered:
        for _ in index.gather_words():
            pass
    graph.watch(look)
    for text in (holding, holding + "\n", lacking, holding, None):
        index.put("a.bt", None if text is None else Source("a.bt", text))
        while graph.step():
            pass
    assert seen == [[], ["a.bt"], [], ["a.bt"], []]
