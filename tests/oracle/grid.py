"""Sends the standard library's messages to a grid of values on the real runtime, and records it.

The grid comes from the table of signatures, so it also covers what the evaluator does not follow.
"""

import json
import math
import random
import re
from itertools import product
from pathlib import Path

from btshape.evaluator.messages.slips import SLIPS
from btshape.shapes import stdlib
from tests.oracle import literals, toolchain

RECORDING = Path(__file__).with_name("recorded") / "messages.jsonl"
RAISES = "raises"
NOT_UNDERSTOOD = "does not understand"

_MOST_ROWS = 24  # of well-typed values, for one message
_UUID = '"550e8400-e29b-41d4-a716-446655440000"'
SAMPLES = {
    "Integer": ["0", "1", "-7", "2", "12", "300"],
    "Float": ["0.0", "1.5", "-2.5", "1200.0", "0.0001", "1.0e-5", "100.0"],
    "String": ['""', '"a"', '"12"', '"1.5"', '" Ab,c a "', '"crème 李"'],
    "Symbol": ["#a", "#'two words'"],
    "Boolean": ["true", "false"],
    "Nil": ["nil"],
    "Binary": ["(Binary fromBytes: #(255, 0, 254))"],
    "DateTime": [
        "(DateTime fromTimestamp: 0)",
        '(DateTime fromString: "2024-02-29T23:59:07+02:00")',
        '(DateTime fromString: "0987-12-31T00:30:00-05:30")',
    ],
    "Duration": [f"(Duration milliseconds: {n})" for n in (0, 250, -1999, 93784005, 86400000)],
    "Result": ["(Result ok: 1)", "(Result ok: nil)", "(Result error: #no)"],
    "Regex": ['(Regex from: "a+") unwrap'],
    "Uuid": [f"(Uuid fromString: {_UUID}) unwrap"],
    "List": ["#()", "#(3, 1, 2)", '#("b", "a")'],
    "Array": ["#[]", "#[3, 1, 2]"],
    "Set": ["#() asSet", "#(3, 1) asSet"],
    "Dictionary": ["#{}", "#{#a => 1}"],
}
SAMPLES["Number"] = ["0", "2", "-7", "0.0", "1.5"]
_ANYTHING = ["1", "#a", '"a"', "nil"]
_WRONG = ["nil", "2", "1.5", '"a"', "#a", "#(1)", "(Result ok: 1)", "(Duration seconds: 1)"]
_BLOCKS = [
    ["[1]", "[#() first]"],
    ["[:x | x]", "[:x | x =:= 1]"],
    ["[:x :y | x]", "[:x :y | true]"],
]
_PATTERNS = ['"a"', '"[, ]+"', '"^[0-9]+$"', '"("', '"(a)|c"', '"x*"', *SAMPLES["Regex"]]
_FORMATS = ['"yyyy-MM-dd"', '"d/M/yy HH:mm:ss"', '""', '"yyy"']
_OPTIONS = ["#()", "#(#caseless)", "#(#other)"]
_ENCODED = ['""', '"/wD+"', '"_wD-"', '"ff00fe"', '"?"', '"YQ"']
_JSON = [*_ANYTHING, "1200.0", "true", '#(1, "é""/", #(), #{})', '#{"a" => #(nil)}', "#{1 => #b}"]
# For the arguments of which the general samples reach too little.
_SPECIAL = {
    "parse:": [['""', '"1"', '"-1.5e2"', '"[1, null, true]"', '"\\{""a"": ""b""\\}"', '"NaN"']],
    "generate:": [[*_JSON, "#{#(1) => 1}", "[1]", *SAMPLES["Binary"]]],
    "prettyPrint:": [_JSON],
    "fromString:": [
        [
            '""',
            _UUID,
            '"PT1H30M"',
            '"-P1DT0.25S"',
            '"P"',
            '"2023-02-29T00:00:00Z"',
            '"2024-02-29T10:00:00"',
            '"2024-01-01T00:00:00+15:00"',
            '"2024-01-01"',
        ]
    ],
    "isValid:": [['""', _UUID]],
    "format:": [_FORMATS],
    "parse:format:": [['"2024-02-29"', '"2023-02-29"', '"3/4/25 01:02:03"', '""'], _FORMATS],
    "toOffset:": [["0", "-720", "840", "841"]],
    "year:month:day:": [["2024", "2023"], ["2", "12", "13"], ["0", "1", "29", "31"]],
    "from:": [_PATTERNS[:-1]],
    "from:options:": [_PATTERNS[:-1], _OPTIONS],
    "matchesRegex:options:": [_PATTERNS[:-1], _OPTIONS],
    **dict.fromkeys(("fromBase64:", "fromBase64Url:", "fromHex:"), (_ENCODED,)),
    **dict.fromkeys(("matchesRegex:", "firstMatch:", "allMatches:", "splitRegex:"), (_PATTERNS,)),
    **dict.fromkeys(("replaceRegex:with:", "replaceAllRegex:with:"), (_PATTERNS, ['"-"', '"&"'])),
}
_CLASS_SIDES = "Binary DateTime Digest Duration Float Json Logger Regex Result String Time Uuid"
_FROM_OBJECT = "asString printString displayString equals: isNil notNil yourself".split()
# Lazy, random, concurrent, internal, unsafe or endless on a wrong type; 0.4.0 cannot parse `,`.
_LEFT_OUT = tuple(
    "stream atRandom parallel runChunked deserialize species unwrapError to: ,".split()
)


def _arguments(annotation):
    """Samples of the type, and samples of other types."""
    name = (annotation or "").partition("(")[0].partition(" ")[0]
    if name == "Block":
        return _BLOCKS[min(annotation.count(","), 2)], []
    if name not in SAMPLES:
        return _ANYTHING, []
    return SAMPLES[name], _WRONG


def _rows(receivers, selector, annotations):
    columns = [_arguments(annotation) for annotation in annotations]
    fitting = [receivers, *_SPECIAL.get(selector, [samples for samples, _ in columns])]
    if math.prod(map(len, fitting)) <= _MOST_ROWS * 2:
        rows = list(product(*fitting))
    else:
        chooser = random.Random(selector)
        rows = [tuple(map(chooser.choice, fitting)) for _ in range(_MOST_ROWS)]
    usual = [samples[min(1, len(samples) - 1)] for samples in fitting]
    least = [samples[0] for samples in fitting]
    for place, (_, wrong) in enumerate(columns[:3], start=1):
        rows += [(*usual[:place], other, *usual[place + 1 :]) for other in wrong]
        # A method may never look at an argument when the others are empty or zero.
        rows += [(*least[:place], other, *least[place + 1 :]) for other in wrong[:3]]
    return list(dict.fromkeys(rows))


def _selectors(name, class_side):
    if class_side:
        return stdlib.CLASSES[name].methods().class_side
    holders = stdlib.lineage(name)
    own = [
        stdlib.CLASSES[each].methods() for each in holders if each not in stdlib.lineage("Value")
    ]
    return [*(selector for methods in own for selector in methods.instance_side), *_FROM_OBJECT]


def _grid():
    """The rows for each class and selector: a receiver and arguments, as source."""
    sides = [(name, False) for name in SAMPLES if name != "Number"]
    sides += [(name, True) for name in _CLASS_SIDES.split()]
    grid = {}
    for name, class_side in sides:
        owner = f"{name}-class" if class_side else name
        receivers = [name] if class_side else SAMPLES[name]
        for selector in _selectors(name, class_side):
            if not selector.startswith(_LEFT_OUT):
                found = stdlib.method(name, selector, class_side)
                annotations = found[1].arguments if found else ()
                grid[owner, selector] = _rows(receivers, selector, annotations)
        for selector in SLIPS.get(owner, ()):
            count = selector.count(":") if selector[0].isalpha() else 1
            grid.setdefault((owner, selector), [(receivers[-1], *["1"] * count)])
    return grid


def send_text(selector, receiver, *arguments):
    if not arguments:
        return f"{receiver} {selector}"
    keywords = re.findall(r"\w+:", selector) or [selector]
    return " ".join([receiver, *(f"{k} {a}" for k, a in zip(keywords, arguments, strict=True))])


def _question(owner, selector, rows, places):
    names = [f"v{index}" for index in range(len(rows[0]))]
    parameters = " ".join(f":{name}" for name in names)
    if owner.endswith("-class"):
        names[0] = rows[0][0]
    # Indexes into one list of samples compile much faster than the samples would.
    table = ", ".join(f"#({', '.join(str(places[each]) for each in row)})" for row in rows)
    return f"self over: #({table}) send: [{parameters} | {send_text(selector, *names)}]"


def _answer(answer):
    if "error" not in answer:
        return literals.spell(answer["value"])
    return NOT_UNDERSTOOD if answer["error"] == "does_not_understand" else RAISES


def record_messages(beamtalk):
    grid = _grid()
    samples = list(dict.fromkeys(each for rows in grid.values() for row in rows for each in row))
    places = {sample: place for place, sample in enumerate(samples, start=1)}
    sources = {"Samples.bt": f"Object subclass: Samples\n  class all => #({', '.join(samples)})\n"}
    questions = {key: _question(*key, rows, places) for key, rows in grid.items()}
    answers = toolchain.ask(beamtalk, sources, questions, probe="GridProbe")
    lines = []
    for (owner, selector), rows in grid.items():
        runs = [[*row, _answer(it)] for row, it in zip(rows, answers[owner, selector], strict=True)]
        entry = {"owner": owner, "selector": selector, "runs": runs}
        lines.append(json.dumps(entry, ensure_ascii=False) + "\n")
    RECORDING.write_text("".join(lines), "utf-8")
