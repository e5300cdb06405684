"""What the fuzzers feed. Each target raises if an invariant breaks."""

import tempfile
from contextlib import suppress
from pathlib import Path

from btshape.history.lock import LockError, parse_lock, print_lock
from btshape.rules.catalog import check_class
from btshape.syntax.source import Source
from btshape.workspace.workspace import Workspace

PATH = "untitled:fuzz"
CLASS = """/// A parcel.
typed Actor subclass: Parcel
  shapeVersion: 3
  uses: Printable
  state: address :: String | Nil = "Hauptstraße \\{1\\}"
  late state: route :: List(#{#stop => String, ?#at => Integer})
  state: grams :: Integer = 16r1F

  @expect dnu "checked elsewhere"
  label -> String => "{self.address ifNil: ["none"]}: {grams / 1000} kg"

  weigh: scale :: Scale tare: tare =>
    {reading, _} := scale read
    self.grams := (reading - tare) max: 0 |> rounded
    scale reset; tare
    scale beep: #short!

  kind =>
    self.grams match: [0 -> #empty; n when: [n < 20] -> #letter; <<a:8, _/binary>> -> a; _ -> $x]

  /// Parcel migrateFromV1: #{#to => "Oslo"}  // => #{#address => "Oslo"}
  class migrateFromV1: old :: Dictionary -> Dictionary =>
    (old at: #address put: (old at: #to)) removeKey: #to

  class migrateFromV2: old :: Dictionary -> Dictionary =>
    (old includesKey: #kilos) ifFalse: [^old]
    old
      at: #grams
      put: ((old at: #kilos) * 1000) rounded
"""
LOCK = """format = 2
class Parcel
  version 1 < Actor
    Parcel.to :: String = ""
    Parcel.tags :: List(String) = #()
    late Parcel.note :: String
    joined Parcel.any =json "#(1,\\n 2)"
  version 2 typed < Actor
    Parcel.address :: Place meaning String | Nil = nil
    dropped Parcel.kilos :: Float = 0.0
  retired 7
  hook 1 |   class migrateFromV1: old =>
  hook 1 |json "    old at: #address put: (old at: #to) trim "
end Parcel
end of lock
"""
HOOKS = [
    "(old at: #address put: (old at: #to) trim uppercase) removeKey: #to",
    "n := old at: #tags |> collect: [:t | t size] |> inject: 0 into: [:a :b | a + b]\n"
    '    n > 3 ifTrue: [^old at: #grams put: n div: 2]\n    old at: #address put: "{n}"; yourself',
    "(old at: #note ifAbsent: [nil]) match: [nil -> old; s :: String -> #{#address => s}]",
    "Erlang maps put: #grams value: (Erlang maps get: #any from: old default: 2 ** 8) in: old",
    (
        '#(a, b) := (old at: #to) splitOn: ",". [a isEmpty] whileTrue: [a := b]. self '
        "migrateFromV1: "
        "old"
    ),
]


def parser(text):
    source = Source(PATH, text)
    outline = source.full_outline
    assert all(0 <= fault.span.start <= fault.span.end <= len(text) for fault in outline.faults)
    assert picture(Source(PATH, CLASS).edited(text)) == picture(source)


def picture(source):
    outline = source.full_outline
    classes = [(each.name, each.clauses, each.slots, each.methods) for each in outline.classes]
    return classes, outline.aliases, outline.faults


def evaluator(body):
    head = CLASS.partition("  /// Parcel migrate")[0]
    text = f"{head}  class migrateFromV1: old =>\n    {body}\n"
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        (root / "shapes.lock").write_text(LOCK)
        workspace, path = Workspace([str(root)]), str(root / "parcel.bt")
        workspace.tree.set_buffer(path, Source(path, text))
        for analysis in workspace.project.classes_in(path):
            for finding in check_class(analysis):
                assert 0 <= finding.span.start <= finding.span.end <= len(text)
                assert all(fix.title for fix in finding.fixes())


def lock(text):
    with suppress(LockError):
        printed = print_lock(parse_lock(text))
        try:
            assert print_lock(parse_lock(printed)) == printed
        except LockError as error:
            raise AssertionError("what was written cannot be read") from error


TARGETS = {"parser": (parser, [CLASS]), "evaluator": (evaluator, HOOKS), "lock": (lock, [LOCK])}
