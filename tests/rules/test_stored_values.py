"""Values that are serialised: the warning, what clears it, and the upgrader."""

import pytest

from tests.support import MANIFEST, expect, fixed, history, source

CODE = "stored-value-changed"
SAVE = "Value subclass: Save\n  field: level :: Integer = 0\n"
WITH_LIVES = SAVE + "  field: lives :: Integer = 3\n"
RENAMED = SAVE.replace("level", "stage")
HOOKED = RENAMED.replace("\n", "\n  shapeVersion: 2\n", 1) + (
    "  class migrateFromV1: old => (old at: #stage put: (old at: #level)) removeKey: #level\n"
)
WRITE = "class write: save :: Save => Binary serialize: save"
READ = "class read: bytes -> Save => Binary deserialize: bytes"


def disk(*methods):
    return "Object subclass: Disk\n" + "".join(f"  {each}\n" for each in methods)


@pytest.mark.parametrize(
    "methods",
    [
        [WRITE],
        ["class write => Binary serialize: Save new"],
        ["class write => Erlang erlang term_to_binary: #(Save new)"],
        ["class write: all :: List(Save) => all collect: [:each | Binary serialize: each]"],
        ["class write: it :: Save => Binary serialize: #{#version => 1, #save => it}"],
        ["class put: any => Binary serialize: any", "class write => self put: (Save level: 1)"],
        ["class last -> Save | Nil => nil", "class write => Binary serialize: self last"],
        ['class write: t :: Ets(String, Save) => Binary serialize: (t at: "a")'],
        ["class write: it :: Save => Binary serialize: (Tuple withAll: #(1, it))"],
        [READ],
        ["class read: bytes =>\n    save :: Save := Binary deserialize: bytes\n    save"],
    ],
)
def test_what_shows_that_it_is_stored(methods):
    expect(SAVE + disk(*methods), WITH_LIVES + disk(*methods), findings=[f"{CODE} Save lives"])


@pytest.mark.parametrize(
    "methods",
    [
        ["class write: save :: Save => Binary serialize: save level"],
        ["class write: any => Binary serialize: any"],
        ["class size: save :: Save => (Binary serialize: save) byteSize"],
        ["class copy: save :: Save -> Save => Binary deserialize: (Binary serialize: save)"],
        ["class write =>\n    it := Save new\n    it := 1\n    Binary serialize: it"],
        ["class write: save :: Save => Json serialize: save"],
        ["class read: bytes => Save new: (Binary deserialize: bytes)"],
        ["class read: bytes => Save level: ((Binary deserialize: bytes) at: #level) lives: 1"],
    ],
)
def test_silence_where_an_added_field_harms_nothing_stored(methods):
    expect(SAVE + disk(*methods), WITH_LIVES + disk(*methods))


def test_a_writer_that_comes_with_the_change_has_written_nothing_old():
    expect(SAVE, WITH_LIVES + disk(WRITE, READ))


def test_a_round_trip_in_a_test_stores_nothing(project):
    project.write("test/disk.bt", disk(WRITE, READ))
    assert project.commit(SAVE).work(WITH_LIVES).check() == []


READERS = [
    [READ],
    ["class read: bytes -> Save | Nil => [Binary deserialize: bytes] on: Error do: [:e | nil]"],
    ["class read: bytes -> List(Save) => Binary deserialize: bytes"],
    ["class read: all -> List(Save) => all collect: [:each | Binary deserialize: each]"],
    [
        "class read: path -> Result(Save, Error) =>\n"
        "    (File readBinary: path) map: [:b | Binary deserialize: b]"
    ],
    ["class read: bytes -> Save =>\n    {it, _used} := Binary deserializeWithUsed: bytes\n    it"],
    ["class read: bytes -> Save => (Binary deserialize: bytes) at: #save"],
    ["class any: bytes => Binary deserialize: bytes", "class read: b -> Save => self any: b"],
    ["class show: save :: Save => save", "class read: b => self show: (Binary deserialize: b)"],
    [
        "class read: bytes -> Save =>\n"
        "    bytes isNil ifTrue: [^Save new]\n    ^Binary deserialize: bytes"
    ],
    ["class read: bytes => Binary deserialize: bytes"],
    ["class read: bytes => (Binary deserialize: bytes) printString"],
    ["class read: bytes -> Save => (Binary deserialize: bytes) ifNil: [Save new]"],
    ["class read: bytes -> Set(Save) | Integer => Binary deserialize: bytes"],
    [READ, READ.replace("read", "load")],
]


@pytest.mark.parametrize("methods", READERS)
@pytest.mark.parametrize("changed", [WITH_LIVES, HOOKED], ids=["added", "renamed"])
def test_the_fix_reaches_every_reader_and_the_next_change_extends_it(changed, methods):
    with history(SAVE + disk(WRITE, *methods), changed + disk(WRITE, *methods)) as project:
        assert [each.split()[:2] for each in project.check()] == [[CODE, "Save"]]
        result = project.run("check", "--fix")
        assert result.out.endswith(": no findings.\n"), project.text("Disk") + result.out
        readers = project.commit().text("Disk")
        project.write("src/Save.bt", project.text("Save").replace("Integer = 0", "Float = 0.0"))
        assert [each.split()[:2] for each in project.check()] == [[CODE, "Save"]]
        assert project.run("check", "--fix").status == 0
        assert project.text("Disk") == readers
        assert project.text("Save").count("class upgrade:") == 1
        assert set(project.verdicts("Save").values()) == {"safe"}


def test_a_reader_in_a_cascade_is_warned_of_and_left_alone():
    rest = disk(WRITE, "class read: bytes -> Save => Binary name; deserialize: bytes")
    with history(SAVE + rest, WITH_LIVES + rest) as project:
        project.run("check", "--fix")
        assert (project.check(), project.text("Disk")) == ([f"{CODE} Save lives"], rest)


def test_a_step_gets_another_sign_when_the_key_that_told_it_is_back(project):
    project.commit(WITH_LIVES + disk(WRITE, READ))
    for old, new in [("level", "stage"), ("lives", "level")]:
        project.run("rename", f"Save.{old}", new)
        assert project.run("check", "--fix").status == 0, project.text("Save")
        project.commit()
    assert "includesKey: #level" not in project.text("Save")


def test_the_finding_names_the_route_and_points_at_writers_and_readers():
    money = "Value subclass: Money\n  field: cents = 0\n"
    rest = SAVE + "  field: coins :: List(Money) = #()\n" + disk(WRITE, READ)
    (finding,) = expect(
        money + rest, money + "  field: tax = 0\n" + rest, findings=[f"{CODE} Money tax"]
    )
    assert finding.message == (
        'Each old `Money` stored inside `Save` by `Disk write:` raises "key not found" on '
        "reading `tax`: the class adds `tax`, and no hook reaches stored data. "
        "Rebuild them in `Disk read:`."
    )
    assert [(each.message, each.source.excerpt(each.span)) for each in finding.related] == [
        ("Written here", "Binary serialize: save"),
        ("Read here", "Binary deserialize: bytes"),
    ]


def test_it_replaces_the_other_warnings_and_a_hook_alone_does_nothing():
    rest = disk(WRITE, READ)
    expect(SAVE + rest, RENAMED + rest, findings=[f"{CODE} Save level stage"])
    with history(SAVE + rest, HOOKED + rest) as project:
        assert project.check() == [f"{CODE} Save level stage"]
        assert project.verdicts("Save") == {1: "faulty"}
        assert project.commit().verdicts("Save") == {1: "not checked"}


def test_transient_does_not_silence_it():
    rest = "  // btshape: transient\n" + disk(WRITE, READ, "// btshape: transient")
    expect(SAVE + rest, WITH_LIVES + rest, findings=[f"{CODE} Save lives"])


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("(it fieldAt: #level) isNil ifTrue: [it] ifFalse: [Save stage: (it fieldAt: #level)]", ""),
        (
            "(it fieldNames includes: #level) ifFalse: [^it]\n    Save stage: (it fieldAt: #level)",
            "",
        ),
        ("Save new: it", "Rebuild them"),
        ("Save stage: (it fieldAt: #levle)", "nil or another type in `stage`"),
        ("Save stage: (it fieldNames size)", "without its `level`"),
        ("Save stage: (it fieldAt: #level)", "a current `Save`"),
        ("Save stage: it stage", "raises"),
    ],
)
def test_a_reader_written_by_hand(body, words):
    reader = f"class read: bytes -> Save =>\n    it := Binary deserialize: bytes\n    {body}"
    with history(SAVE + disk(WRITE, READ), HOOKED + disk(WRITE, reader)) as project:
        messages = [each.message for each in project.findings() if each.is_loud]
        assert [words in each for each in messages] == ([True] if words else []), messages


def test_every_reader_has_to_rebuild_it():
    with history(SAVE + disk(WRITE, READ), WITH_LIVES + disk(WRITE, READ)) as project:
        project.run("check", "--fix")
        project.write("src/Backup.bt", disk(READ).replace("Disk", "Backup"))
        (finding,) = project.findings()
        assert finding.message.endswith("Rebuild them in `Backup read:`.")


def test_a_reader_that_cannot_be_typed_is_named():
    other = disk("class peek: bytes => Binary deserialize: bytes").replace("Disk", "Tool")
    rest = disk(WRITE, READ) + other
    with history(SAVE + rest, WITH_LIVES + rest) as project:
        assert "Readers not checked in full: `Save`" in project.run("check", "--fix").out
        assert "1 `deserialize:` call whose result is unknown" in project.run("show", "Save").out


def test_with_no_reader_in_sight_the_untyped_ones_are_offered_the_call():
    rest = disk(WRITE) + disk("class get: b => Binary deserialize: b").replace("Disk", "Tool")
    (finding,) = expect(SAVE + rest, WITH_LIVES + rest, findings=[f"{CODE} Save lives"])
    assert not any(fix.certain for fix in finding.fixes())
    assert "isKindOf: Save" in fixed(SAVE + rest, WITH_LIVES + rest, title="Write", show="Tool")


def test_a_rebuilt_value_gets_its_keys_mapped():
    rest = disk("class read: bytes => Save new: (Binary deserialize: bytes)")
    expect(SAVE + rest, RENAMED + rest, findings=[f"{CODE} Save level"])
    text = fixed(SAVE + rest, RENAMED + rest, title="Renamed `level` to `stage`", show="Disk")
    assert "Save upgrade: (Binary deserialize: bytes)" in text
    without_default = SAVE + "  field: lives :: Integer\n"
    expect(SAVE + rest, without_default + rest, findings=[f"{CODE} Save lives"])
    mapped = disk(source("""
        class read: bytes =>
            keys := Binary deserialize: bytes
            keys := (keys includesKey: #level)
              ifTrue: [(keys at: #stage put: (keys at: #level)) removeKey: #level]
              ifFalse: [keys]
            Save new: keys
    """))  # fmt: skip
    expect(SAVE + rest, RENAMED + mapped)


def test_a_change_of_unit_needs_a_new_name():
    unit = SAVE.replace("\n", "\n  shapeVersion: 2\n", 1) + (
        "  next => self.level + 1\n"
        "  class migrateFromV1: old => old at: #level put: (old at: #level) * 10\n"
    )
    rest = disk(WRITE, READ)
    (finding,) = expect(SAVE + rest, unit + rest, findings=[f"{CODE} Save level"])
    assert "Their keys do not tell them from new ones." in finding.message
    assert not any(fix.certain for fix in finding.fixes())
    text = fixed(SAVE + rest, unit + rest, title="Rename `level` to `levelV2`", show="Save")
    assert "next => self.levelV2 + 1" in text


def test_a_step_known_by_a_new_key_survives_that_keys_rename(project):
    hook = "  class migrateFromV1: old => old at: #lives put: (old at: #level) + 1\n"
    project.commit(SAVE + disk(WRITE, READ))
    project.write("src/Save.bt", WITH_LIVES.replace("\n", "\n  shapeVersion: 2\n", 1) + hook)
    assert project.run("check", "--fix").status == 0
    project.commit().write("src/Save.bt", project.text("Save").replace(": lives", ": hearts"))
    (finding,) = (each for each in project.findings() if each.rule.code == CODE)
    project.apply(finding.fixes()[0].edits)
    assert project.check() == []
    assert project.verdicts("Save") == {1: "safe", 2: "safe"}


def test_defaults_that_are_merged_in_hide_nothing():
    rest = disk("class read: bytes => Save new: (#{} merge: (Binary deserialize: bytes))")
    expect(SAVE + rest, RENAMED + rest, findings=[f"{CODE} Save level"])


@pytest.mark.parametrize("classes", [SAVE, "abstract " + SAVE], ids=["concrete", "abstract"])
def test_one_fix_serves_a_whole_family(classes):
    rest = "Save subclass: Quick\nSave subclass: Auto\n" + disk(WRITE, READ)
    with history(classes + rest, classes + "  field: lives = 3\n" + rest) as project:
        assert project.run("check", "--fix").status == 0
        assert "value class upgrade: value" in project.text("Disk")


def test_an_upgrader_must_not_flatten_a_later_subclass(project):
    project.commit(SAVE + disk(WRITE, READ)).work(WITH_LIVES + disk(WRITE, READ))
    project.run("check", "--fix")
    project.commit().write("src/Quick.bt", "Save subclass: Quick\n")
    (finding,) = project.findings()
    assert "Given a current `Quick`, `Disk read:` makes a `Save` of it." in finding.message
    assert project.run("check", "--fix").status == 0


def test_with_an_upgrader_it_outlasts_a_commit(project):
    project.commit(SAVE + disk(WRITE, READ)).work(WITH_LIVES + disk(WRITE, READ))
    project.run("check", "--fix")
    project.commit().write("src/Disk.bt", disk(WRITE, READ))
    assert project.check() == [f"{CODE} Save lives"]


UPGRADED = WITH_LIVES + (
    "  class upgrade: it => self new: (Erlang maps remove: #'$beamtalk_class' with: it)\n"
)


@pytest.mark.parametrize(
    ("rest", "said"),
    [
        ("Save upgrade: it\n    it", f"warning[{CODE}]"),
        ("Console show: it lives\n    Save upgrade: it", f"warning[{CODE}]"),
        ("sink add: it\n    Save upgrade: it", "Readers not checked in full"),
        ("Console show: it level\n    Save upgrade: it", "no findings.\n"),
    ],
)
def test_data_that_goes_past_the_upgrader(rest, said):
    reader = f"class read: bytes to: sink =>\n    it := Binary deserialize: bytes\n    {rest}"
    with history(SAVE + disk(WRITE, READ), UPGRADED + disk(WRITE, reader)) as project:
        assert said in project.run("check").out


def test_an_upgrader_that_asks_its_own_class_is_not_called_safe():
    asking = UPGRADED.replace("it => ", "it =>\n    (it isKindOf: Save) ifFalse: [^it]\n    ")
    reader = READ.replace("Binary deserialize: bytes", "Save upgrade: (Binary deserialize: bytes)")
    with history(SAVE + disk(WRITE, READ), asking + disk(WRITE, reader)) as project:
        assert "Readers not checked in full: `Save`" in project.run("check").out


def test_a_class_with_its_own_new_gets_no_upgrader():
    rest = "  class new: level => self new withLevel: level\n" + disk(WRITE, READ)
    (finding,) = expect(SAVE + rest, WITH_LIVES + rest, findings=[f"{CODE} Save lives"])
    assert all(fix.accepts for fix in finding.fixes())


def test_a_librarys_store_is_mended_where_it_is_called(project):
    project.write("beamtalk.toml", MANIFEST + '[dependencies]\nlib = { path = "lib" }\n')
    project.write("lib/beamtalk.toml", '[package]\nname = "lib"\n')
    store = disk("class put: it => Binary serialize: it", "class get: b => Binary deserialize: b")
    project.write("lib/src/Disk.bt", store)
    game = (
        "Object subclass: Game\n  class save => Disk put: Save new\n  class load => Disk get: 1\n"
    )
    project.commit(SAVE + game).work(WITH_LIVES + game)
    assert project.run("check", "--fix").status == 0
    assert "Save upgrade: value" in project.text("Game")
    assert (project.root / "lib/src/Disk.bt").read_text() == store


def test_the_other_side_of_a_merge_may_have_stored_it(project):
    project.commit(SAVE).git("branch", "other")
    project.commit(SAVE + disk(WRITE, READ)).git("switch", "other")
    project.commit(WITH_LIVES).git("merge", "--no-commit", "main")
    assert project.check() == [f"{CODE} Save lives"]


def test_a_writer_that_does_not_parse_is_named():
    with history(SAVE + disk(WRITE + " @@"), WITH_LIVES + disk(WRITE + " @@")) as project:
        assert "Whether `Save` is stored is not known" in project.run("check").out


def test_an_excluded_reader_is_not_edited(project):
    project.settings('exclude = ["src/Disk.bt"]')
    project.commit(SAVE + disk(WRITE, READ)).work(WITH_LIVES + disk(WRITE, READ))
    assert "excluded in the settings" in project.run("check", "--fix").out
    assert project.text("Disk") == disk(WRITE, READ)


def test_with_a_lock_it_outlasts_a_commit(project):
    rest = disk(WRITE, READ)
    project.commit(SAVE + rest).run("lock")
    assert project.commit().commit(WITH_LIVES + rest).check() == [f"{CODE} Save lives"]
    assert project.run("check", "--fix").status == 0
    assert project.run("lock").status == 0
    assert project.commit().check() == []
    project.write("src/Disk.bt", rest)
    assert project.check() == [f"{CODE} Save lives"]


def test_a_stored_class_that_is_renamed():
    before = SAVE + disk(WRITE, READ)
    after = before.replace("Save", "Game")
    (finding,) = expect(before, after, findings=["class-removed Save"])
    assert "was stored by `Disk write:`" in finding.message
    retagged = "Game level: ((Binary deserialize: bytes) fieldAt: #level)"
    expect(before, after.replace("Binary deserialize: bytes", retagged))
    rebuilt = SAVE + disk("class read: bytes => Save new: (Binary deserialize: bytes)")
    expect(rebuilt, rebuilt.replace("Save", "Game"))
