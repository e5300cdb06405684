"""What the fixes write. `fixed` and `expect` also check that each is sound."""

import pytest

from tests.support import assert_sound, expect, fixed, history, source

PARCEL = 'Actor subclass: Parcel\n  state: to :: String = ""\n\n  label => 1\n'
RENAMED = PARCEL.replace("to ::", "address ::")


def at(version, text, hooks=""):
    first, rest = text.split("\n", 1)
    return f"{first}\n  shapeVersion: {version}\n{rest}{hooks}"


def test_a_rename():
    assert fixed(PARCEL, RENAMED, title="Renamed `to` to `address`", show="Parcel") == source("""
        Actor subclass: Parcel
          shapeVersion: 2
          state: address :: String = ""

          label => 1

          /// From v1: renames `to` to `address`.
          class migrateFromV1: old -> Dictionary =>
            (old at: #address put: (old at: #to)) removeKey: #to
    """)


def test_candidates_come_best_first():
    after = PARCEL.replace(
        'state: to :: String = ""', 'state: count = 0\n  state: sendTo :: String = ""'
    )
    (finding,) = expect(PARCEL, after, findings=["dropped-without-bump Parcel to"])
    titles = [fix.title.split(" (")[0].split(":")[0] for fix in finding.fixes()]
    assert titles == [
        "Renamed `to` to `sendTo`",
        "Renamed `to` to `count`",
        "Drop `to`",
        "Split `to` into `count` and `sendTo`",
        "Accept with an ignore comment",
        "Mark `Parcel` as transient",
    ]


@pytest.mark.parametrize(
    ("before", "after", "written"),
    [
        (
            "n :: Integer = 0",
            "n :: Float = 0.0",
            "old at: #n put: (((old at: #n) isKindOf: Integer)\n"
            "      ifTrue: [(old at: #n) asFloat]\n"
            "      ifFalse: [(old at: #n)])",
        ),
        (
            "n :: Integer = 0",
            'm :: String = ""',
            "(old at: #m put: (old at: #n) asString) removeKey: #n",
        ),
        ("n :: Array = #[]", "n :: List = #()", "old at: #n put: (old at: #n) asList"),
        (
            "n :: Integer | Nil = nil",
            "n :: Integer = 7",
            "old at: #n put: ((old at: #n) ifNil: [7])",
        ),
        (
            'n :: String = ""',
            "n :: Integer = 0",
            'self error: "TODO: convert #n from String to Integer"',
        ),
    ],
)
def test_conversions(before, after, written):
    versions = (f"typed Value subclass: V\n  field: {field}\n" for field in (before, after))
    text = fixed(*versions, title="", show="V")
    assert f"old :: Dictionary -> Dictionary =>\n    {written}\n" in text


def test_a_read_is_guarded_where_an_earlier_version_lacks_the_key():
    first = "Actor subclass: Parcel\n"
    text = fixed(first, at(2, PARCEL), at(2, RENAMED), title="Renamed", show="Parcel")
    assert (
        "    (old includesKey: #to)\n"
        "      ifTrue: [(old at: #address put: (old at: #to)) removeKey: #to]\n"
        "      ifFalse: [old]\n" in text
    )


def test_a_guarded_read_still_fills_a_field_without_a_default():
    first, last = "typed Actor subclass: Parcel\n", "typed " + at(2, RENAMED).replace(' = ""', "")
    text = fixed(first, "typed " + at(2, PARCEL), last, title="Renamed", show="Parcel")
    assert '(old at: #to ifAbsent: [""])' in text


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("indent", ["\t", "  ", "    "])
@pytest.mark.parametrize("last", ["", " // the end", "."])
def test_a_files_own_layout_is_kept(project, ending, indent, last):
    project.commit(PARCEL)
    project.write(
        "src/Parcel.bt", (RENAMED.rstrip() + last).replace("  ", indent).replace("\n", ending)
    )
    (finding,) = found = project.findings()
    assert_sound(project, found, finding, finding.fixes()[0])
    lines = project.text("Parcel").split(ending)
    assert (lines[1], lines[-1].partition("(")[0]) == (f"{indent}shapeVersion: 2", indent * 2)


def test_a_class_on_one_line():
    versions = (f"Actor subclass: A state: a{more}\n" for more in (" state: b = 2", ""))
    expect(*versions, findings=["dropped-without-bump A b"])


@pytest.mark.parametrize(
    "body",
    [
        " old",
        "\n    ^old at: #n put: (old at: #n) + 1 // counts",
        "\n    (old at: #n) > 1 ifTrue: [^old]\n    data := old\n    data",
    ],
)
def test_the_hook_of_a_new_version_is_extended(body):
    before, after = (text + "  state: n :: Integer = 0\n" for text in (PARCEL, RENAMED))
    last = at(2, after, f"  class migrateFromV1: old =>{body}\n")
    expect(before, last, findings=["field-lost Parcel to"])
    with history(before, fixed(before, last, title="Renamed", show="Parcel")) as project:
        assert project.verdicts("Parcel") == {1: "safe"}


def test_one_action_bumps_a_whole_family():
    family = "Parcel subclass: Express\n  state: hours = 1\n"
    assert fixed(PARCEL + family, RENAMED + family, title="Renamed", show="Express") == source("""
        Parcel subclass: Express
          shapeVersion: 2
          state: hours = 1

          /// From v1: runs the step of `Parcel`.
          class migrateFromV1: old -> Dictionary =>
            Parcel migrateFromV1: old
    """)
    done = fixed(PARCEL, RENAMED, title="Renamed", show="Parcel")
    assert "Parcel migrateFromV1: old" in fixed(
        PARCEL + family, done + family, title="Bump", show="Express"
    )


@pytest.mark.parametrize(
    ("body", "title", "written"),
    [
        ("old at: #address put: (old at: #too)", "Change the key", "(old at: #to)"),
        ("old at: #adress put: (old at: #to)", "Change the key", "at: #address put:"),
        ("old at: #address put: (old at: #to). old", "Keep", "old := old at:"),
        (
            "old at: #address put: (old at: #to); removeKey: #to; yourself",
            "Turn",
            "(old at: #address put: (old at: #to)) removeKey: #to\n",
        ),
        (
            "(old at: #to) isEmpty ifFalse: [old at: #address put: (old at: #to)]",
            "Add the missing",
            "ifTrue: [old] ifFalse:",
        ),
        ("old at: #address put: (old at: #to) size", "Convert", "asString"),
    ],
)
def test_chain_fixes(body, title, written):
    assert written in fixed(
        PARCEL,
        at(2, RENAMED, f"  class migrateFromV1: old => {body}\n"),
        title=title,
        show="Parcel",
    )


@pytest.mark.parametrize(
    "statement",
    [
        "(old at: #to) ifNotNil: [:to | old at: #address put: to]",
        "old keysAndValuesDo: [:key :to | old at: #address put: to]",
        "old at: #address ifAbsent: [old at: #address put: (old at: #to)]",
        "nil ifNil: [true ifTrue: [old at: #address put: (old at: #to)]]",
    ],
)
def test_no_assignment_is_written_in_a_block_that_would_not_pass_it_on(statement):
    hook = f"  class migrateFromV1: old =>\n    {statement}\n    old\n"
    with history(PARCEL, at(2, RENAMED, hook)) as project:
        titles = [fix.title for finding in project.findings() for fix in finding.fixes()]
    assert titles
    assert not [title for title in titles if title.startswith("Keep")]


def test_fix_applies_only_what_is_no_guess(project):
    lamp, box = (
        "Actor subclass: Lamp\n  state: w :: Integer = 0\n  state: on = true\n",
        "Value subclass: Box\n",
    )
    project.commit(PARCEL + lamp + box).work(RENAMED + box + "  field: a = 1\n  shapeVersion: 2\n")
    project.write("src/Lamp.bt", "\ufeffActor subclass: Lamp\r\n  state: w :: Float = 0.0\r\n")
    assert project.check("--fix") == ["dropped-without-bump Parcel to"]
    assert project.text("Parcel") == RENAMED
    assert project.text("Lamp").startswith("\ufeffActor subclass: Lamp\r\n  shapeVersion: 2\r\n")
    assert project.verdicts("Lamp") == project.verdicts("Box") == {1: "safe"}
