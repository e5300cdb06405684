"""The short way to read a field gives what the parser does."""

from itertools import product

from btshape.syntax import members
from btshape.syntax.members import parse_piece, plain_field

INDENTS = ["", "  ", "     ", "\t"]
HEADS = ["state: total", "field: class", "state: late", "state: Nil", "late state: total", "state:"]
TYPES = ["", " :: Integer", " :: T", " :: Self", " :: Map(A, B) | Nil", " :: Cart class", " :: A("]
DEFAULTS = ["", " =", " = 007", " = 1.5", " = 1.", " = nil", ' = ""', " = #a", " = #()", " = #{}"]
ENDS = ["", "\r\n", " // note\n\n  /// Doc\n", "// note", "\n    + 1\n", ":\n", "\n  /* a */\n"]


def test_it_agrees_with_the_parser(monkeypatch):
    texts = map("".join, product(INDENTS, HEADS, TYPES, DEFAULTS, ENDS))
    plain = {text: field for text in texts if (field := plain_field(text))}
    assert "  state: total :: Integer = nil // note\n\n  /// Doc\n" in plain
    monkeypatch.setattr(members, "plain_field", lambda text: None)
    for (text, field), context in product(plain.items(), ["class", "protocol", "top"]):
        # Trees are tuples, so only their spelling tells a node from one of another class.
        assert repr(parse_piece.__wrapped__(text, context)) == repr((field,)), text
