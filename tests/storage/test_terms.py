"""The term format, against what a real `erl` writes and reads."""

import random
import tracemalloc
import zlib

import pytest

from btshape.evaluator.values import (
    NIL,
    TRUE,
    ClassValue,
    Dict,
    Float,
    Instance,
    SequenceValue,
    Unknown,
    symbol,
)
from btshape.storage.encoding import encode
from btshape.storage.term_files import Terms
from btshape.storage.terms import MOST_BYTES, MOST_LEVELS, MOST_PARTS, BadTerm
from tests.storage.erlang import erl, read_back, written

A, B, C = map(symbol, "abc")
KNOWN = {
    "0": 0,
    "255": 255,
    "256": 256,
    "-1": -1,
    "-2147483648": -(2**31),
    "2147483648": 2**31,
    "-(1 bsl 70)": -(2**70),
    "1 bsl 3000": 2**3000,
    "1.5e-7": Float(1.5e-7),
    "nil": NIL,
    "true": TRUE,
    "undefined": symbol("undefined"),
    "''": symbol(""),
    "list_to_atom([233])": symbol("é"),
    "list_to_atom([955])": symbol("λ"),
    "list_to_atom(lists:duplicate(200, 955))": symbol("λ" * 200),
    "{beamtalk_string, <<>>}": "",
    "{beamtalk_string, <<955/utf8>>}": "λ",
    '<<"ab">>': b"ab",
    "<<255, 0>>": b"\xff\0",
    "[]": (),
    '"ab"': (97, 98),
    "[a, [b], 300]": (A, (B,), 300),
    "{}": SequenceValue("Tuple", ()),
    "list_to_tuple(lists:seq(1, 300))": SequenceValue("Tuple", tuple(range(1, 301))),
    "#{1 => a, 1.0 => b, true => c}": Dict({1: A, Float(1): B, TRUE: C}),
    '#{a => 1, {beamtalk_string, <<"a">>} => 2, [a] => 3, #{} => 4}': Dict(
        {A: 1, "a": 2, (A,): 3, Dict({}): 4}
    ),
    "#{'$beamtalk_class' => 'Money', a => 1}": Instance("Money", Dict({A: 1})),
    "#{'$beamtalk_class' => 'Set', elements => [a, b]}": SequenceValue("Set", (A, B)),
    "#{'$beamtalk_class' => 'Array', data => maps:from_list([{I, -I} || I <- lists:seq(0, 49)])}": (
        SequenceValue("Array", tuple(range(0, -50, -1)))
    ),
}
OPAQUE = {
    "self()": "Pid",
    "make_ref()": "Reference",
    "hd(erlang:ports())": "Port",
    "fun(X) -> {X, self()} end": "Block",
    "fun lists:sort/1": "Block",
    "{beamtalk_object, 'Worker', worker, self()}": "Worker",
    "{beamtalk_object, 'Worker class', worker, self()}": "Worker class",
    "#{'$beamtalk_class' => 'DateTime', year => 2027}": "DateTime",
    "#{'$beamtalk_class' => 'Array', data => #{1 => a}}": "Array",
    "{beamtalk_string, <<255>>}": "String",
    "<<1:3>>": "None",
    "[a | b]": "None",
}


def as_one_tuple(terms):
    """A list at the top would be read as many terms."""
    return "{" + ", ".join(terms) + "}"


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    (data,) = written(tmp_path_factory.mktemp("terms"), [as_one_tuple([*KNOWN, *OPAQUE])])
    return data


def refusal(data):
    with pytest.raises(BadTerm) as caught:
        list(Terms(data))
    return str(caught.value)


@pytest.mark.parametrize(
    "options", ["[{minor_version, 0}]", "[{minor_version, 1}]", "[{minor_version, 2}, compressed]"]
)
def test_reads_what_erl_writes(tmp_path, options):
    (data,) = written(tmp_path, [as_one_tuple([*OPAQUE, *KNOWN])], options)
    (term,) = Terms(data)
    opaque = term.elements[: len(OPAQUE)]
    known = term.elements[len(OPAQUE) :]
    assert dict(zip(KNOWN, known, strict=True)) == KNOWN
    assert [(type(each), str(each.type)) for each in opaque] == [
        (Unknown, name) for name in OPAQUE.values()
    ]


def test_erl_reads_what_is_written(tmp_path):
    for index, value in enumerate(KNOWN.values()):
        (tmp_path / str(index)).write_bytes(encode(value))
    wrong = (f"[{index} || {read_back(index)} =/= ({term})]" for index, term in enumerate(KNOWN))
    assert erl(tmp_path, f'io:format("~w", [{" ++ ".join(wrong)}])') == "[]"


def test_a_list_at_the_top_is_its_elements(tmp_path):
    files = written(tmp_path, ["[]", "[a, [b]]", "{a}"])
    assert [list(Terms(data)) for data in files] == [[], [A, (B,)], [SequenceValue("Tuple", (A,))]]


def test_every_truncation_is_refused(everything):
    compressed = b"\x83P" + (len(everything) - 1).to_bytes(4) + zlib.compress(everything[1:])
    assert list(Terms(compressed)) == list(Terms(everything))
    for data in (everything, compressed, encode((A, "text")), encode("text")):
        assert {refusal(data[:size]) for size in range(1, len(data))} == {"it is truncated"}


def test_damage_is_read_or_refused_but_never_a_crash(everything):
    generator = random.Random(1)
    refused = 0
    for _ in range(1000):
        data = bytearray(everything)
        for _ in range(3):
            data[generator.randrange(len(data))] = generator.randrange(256)
        try:
            list(Terms(bytes(data)))
        except BadTerm:
            refused += 1
    assert 0 < refused < 1000


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b'{"json": 1}', "not written by `term_to_binary`"),
        (b"\x83\x01", "tag 1 at byte 1"),
        (b"\x83P\0\0\0\x02" + zlib.compress(b"jj"), "further bytes"),
        (b"\x83l\0\0\0\x01a\x01a\x02", "improper"),
        (b"\x83l\xff\xff\xff\xffj", "truncated"),
        (b"\x83t\xff\xff\xff\xffj", "truncated"),
        (b"\x83t\0\0\0\x02a\x01ja\x01j", "same key twice"),
        (b"\x83w\x01\xff", "damaged"),
        (b"\x83F\x7f\xf0\0\0\0\0\0\0", "damaged"),
        (b"\x83o\x7f\0\0\0\0", "integer is larger"),
        (b"\x83P\0\0\0\x09not zlib", "damaged"),
        (b"\x83P\0\0\0\x09" + zlib.compress(b"j"), "not of the size"),
        (b"\x83P" + (MOST_BYTES + 1).to_bytes(4) + zlib.compress(b"j"), "larger than 256 MiB"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_refusals_say_why(data, reason):
    assert reason in refusal(data)


def test_nesting_is_limited():
    def nested(levels):
        return b"\x83" + b"h\x01" * levels + b"a\0"

    (deepest,) = Terms(nested(MOST_LEVELS))
    assert encode(deepest) == nested(MOST_LEVELS)
    assert "nests deeper" in refusal(nested(MOST_LEVELS + 1))
    assert "nests deeper" in refusal(nested(100_000))
    assert "nests deeper" in refusal(b"\x83" + b"X" * 100_000)


def test_the_parts_of_one_term_are_limited():
    crowded = b"\x83i" + MOST_PARTS.to_bytes(4) + b"j" * MOST_PARTS
    assert "more than 2,000,000 parts" in refusal(crowded)
    strings = b"\x83h\x28" + (b"k\xff\xff" + bytes(0xFFFF)) * 40
    assert "more than 2,000,000 parts" in refusal(strings)


def peak_memory(action):
    tracemalloc.start()
    try:
        return action(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_compressed_data_that_understates_its_size_is_not_inflated():
    data = b"\x83P\0\0\0\x09" + zlib.compress(bytes(20_000_000))
    reason, peak = peak_memory(lambda: refusal(data))
    assert "not of the size" in reason
    assert peak < 1_000_000


def test_a_long_list_is_never_held_decoded():
    data = encode(tuple(Dict({A: f"text {index}"}) for index in range(10_000)))
    count, peak = peak_memory(lambda: sum(1 for _ in Terms(data)))
    assert count == 10_000
    assert peak < len(data) / 10


@pytest.mark.parametrize(
    "value", [ClassValue("Cart"), symbol("a" * 256), "\ud800"], ids=["class", "long", "surrogate"]
)
def test_what_has_no_stored_form_is_not_written(value):
    with pytest.raises(BadTerm):
        encode((value,))
