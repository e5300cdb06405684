"""The prefilter lets through all that the parser would find, and no parse depends on another."""

from random import Random

import pytest

from btshape.syntax import prefilter
from btshape.syntax.layout import Piece, cut
from btshape.syntax.members import is_ordinary_method, parse_piece
from btshape.syntax.source import Source
from tests.robustness.targets import CLASS

SPELLINGS = [
    "type\tId = Integer",
    "internal type\n  Id\n  = Integer",
    "Actor subclass:Cart",
    "Base\n  (Integer) subclass: Cart",
    "Base(\n  List(Integer)) subclass: Cart",
    "Actor\n  subclass:\n  Cart",
    "Actor /* a */ subclass: /* b */ Cart",
    "Actor // a\n  subclass: // b\n  Cart",
    "/*\n// */ Actor subclass: Cart",
    "\ufeffsealed typed lib@Base(Integer) subclass: Cart(T)",
    "/* " + "x" * 300 + " */ Actor subclass: Cart",
    "Base" + " " * 300 + "subclass: Cart",
    "Actor subclass: A Value subclass: B",
    "// Not subclass:\nActor subclass: Cart",
    "Actor subclass: Cart\n  class MIGRATEfromv1: old => old",
    "Actor subclass: Cart\n  a => 1\n    shapeVersion: 2",
    "Actor subclass: Cart\n  a => (1\n  total = 0\n  b => 2",
    "Actor subclass: Cart\n  a => 1. state: n = 0",
    "Actor subclass: Cart\n  sealed class at: /* a */ k\n    put: v -> Self => 1. + n => 2",
    "Actor subclass: Cart\n  class class => 1\n  internal -> Nil => 2\nCart class >> =:= n => 3",
    'Actor subclass: Cart\n  a => "\n    //". state: n = 0',
    "Actor subclass: Cart\n  a => #'\n    //'. state: n = 0",
    "Actor subclass: Cart\n  a => 1 /*\n    // */. state: n = 0",
]
_INSERTS = [
    "\n",
    "\n  ",
    " ",
    "\t",
    '"',
    "/*",
    "*/",
    "//",
    "(",
    ")",
    ".",
    "=>",
    "type A = B",
    "x = 1",
]


def mangled(seed):
    random = Random(seed)
    text = "\n".join([*random.sample(SPELLINGS, 2), CLASS])
    for _ in range(random.randrange(1, 5)):
        at = random.randrange(len(text))
        text = text[:at] + random.choice(_INSERTS) + text[at + random.choice([0, 0, 1, 9]) :]
    return text


def described(outline):
    return [vars(each) for each in outline.classes], outline.faults


def declared(text):
    classes = Source("a.bt", text).outline.classes
    return [
        (it.name, it.superclass, it.clauses, [slot.name for slot in it.slots]) for it in classes
    ]


def assert_superset(text):
    outline, headers = Source("a.bt", text).full_outline, prefilter.headers(text)
    assert outline.aliases.keys() <= set(headers.aliases), text
    for each in outline.classes:
        assert each.name in headers.classes, text
        assert each.superclass is None or each.superclass.name in headers.superclasses, text
        for method in each.methods:
            piece = Source("a.bt", text).piece_at(method.span.start)
            assert prefilter.may_define(piece.text, method.node.selector), text
            assert prefilter.may_define(text, method.node.selector), text
        for slot in each.slots:
            assert prefilter.may_declare_field(text, slot.name), text
        if each.clauses or each.hooks:
            assert prefilter.may_have_a_past(text), text
    assert declared(prefilter.declaring_part(text) + " 1\n") == declared(text), text
    for piece in filter(prefilter.is_plain_method, cut(text)):
        assert is_ordinary_method(piece.text, parse_piece(piece.text, piece.context)), piece.text


@pytest.mark.parametrize("text", SPELLINGS)
def test_unusual_spellings_get_through(text):
    assert_superset(text)


def test_mangled_text_gets_through():
    for seed in range(400):
        assert_superset(mangled(seed))


def test_an_outline_is_the_same_whatever_was_parsed_before(monkeypatch):
    texts = [*SPELLINGS, *map(mangled, range(150))]
    first = [described(Source("a.bt", text).outline) for text in texts]
    for text, expected in zip(texts, first, strict=True):
        source = Source("a.bt", text)
        assert source.faults == Source("a.bt", CLASS).edited(text).faults
        assert described(source.outline) == expected
    monkeypatch.setattr(prefilter, "is_plain_method", lambda piece: False)
    assert [described(Source("a.bt", text).outline) for text in texts] == first


def test_it_does_skip_something():
    assert prefilter.headers("// Actor subclass: Ghost\nBase subclass: Cart") == (
        ("Cart",),
        (),
        ("Base",),
    )
    assert sum(map(prefilter.is_plain_method, cut(CLASS))) >= 2
    assert prefilter.is_plain_method(Piece(0, "  a => 1\n\n  /// The actor's state.\n", "class"))
    assert not prefilter.may_define("  a => rates at: name put: #{#b => 1}", "at:put:")
    assert prefilter.words_in("subtotal é.total2 #owner", {"total", "owner"}) == {"owner"}
