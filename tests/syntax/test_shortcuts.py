"""The one-step patterns for usual text agree with the general code."""

import re
from random import Random

import pytest

from btshape.syntax import layout, lookahead, prefilter
from btshape.syntax.lines import Lines
from tests.syntax.test_prefilter import mangled

NEVER = re.compile("(?!)")
HEADER_PARTS = [
    *("class ", "sealed ", "size ", "at: key ", "put: value ", ":: ", "-> ", "=>", "| ", "\n"),
    *("Integer ", "List(Integer, Nil) ", "Self class ", "(", "+ ", "é "),
]


def test_a_usual_header_ends_where_any_header_would(monkeypatch):
    random = Random(1)
    texts = [
        "".join(random.choices(HEADER_PARTS, k=random.randint(1, 5))) + "=>" for _ in range(20_000)
    ]
    texts.append("class at: key :: Symbol | Nil put: value -> List(Integer) =>")
    usual = {text: found.end() for text in texts if (found := lookahead._USUAL_HEADER.match(text))}
    assert len(usual) > 100
    monkeypatch.setattr(lookahead, "_USUAL_HEADER", NEVER)
    assert {text: lookahead.method_header_end(text, 0) for text in usual} == usual


@pytest.mark.parametrize("string", ['"{a} and {b}"', '"{a}""{b"', '"{"}"}"', '"{a // }"', '"{$}"'])
def test_simple_strings_move_no_cut(monkeypatch, string):
    texts = [mangled(seed).replace("=>", f"=> {string}", 2) for seed in range(60)]
    cuts = [*map(layout.cut, texts)]
    for name in ("_TO_ANY_LINE", "_TO_SHALLOW_LINE"):
        pattern = getattr(layout, name).pattern.replace(layout._SIMPLE_STRING, NEVER.pattern)
        monkeypatch.setattr(layout, name, re.compile(pattern))
    assert [*map(layout.cut, texts)] == cuts


@pytest.mark.parametrize(
    ("text", "starts"),
    [("", [0]), ("a\n", [0, 2]), ("é😀\r\n\rb", [0, 4, 5]), ("a\f\v\x85\u2028\ud800\nb", [0, 7])],
)
def test_lines_end_at_line_feeds_and_returns_only(text, starts):
    assert Lines(text).starts == starts


@pytest.mark.parametrize("others", [0, 50])
def test_few_and_many_words_are_found_alike(others):
    wanted = {"total", "owner", "sum", "n", *(f"absent{number}" for number in range(others))}
    found = prefilter.words_in("subtotal total2 #owner: ésum n_", wanted)
    assert found == {"owner", "sum"}
