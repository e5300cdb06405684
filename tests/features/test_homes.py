"""Where hover, the lens and `show` say that a class lives."""

from btshape.features.hover import class_history
from btshape.features.symbols import lenses
from tests.support import source

SHOP = source("""
    Value subclass: Money
      field: cents = 0
    Value subclass: Save
      field: purse :: List(Money) = #()
    Value subclass: Move
      field: square = 0
    Value subclass: Note
      field: text = ""
    Actor subclass: Game
      state: name = ""
      state: last :: Save | Nil = nil
    Object subclass: Disk
      class write: save :: Save => Binary serialize: save
      class move: bytes => Move new: (Binary deserialize: bytes)
""")
UNTYPED = "  class dump: anything => Binary serialize: anything\n"


def test_show_lists_the_homes(project):
    classes = project.commit(SHOP).run("show", "--format", "json").json["classes"]
    homes = {each["name"]: [[*home.values()] for home in each["homes"]] for each in classes}
    held, stored = ["held", "Game", "src/Game.bt", 3], ["stored", "Disk", "src/Disk.bt", 2]
    assert homes == {
        "Disk": [],
        "Game": [["actor", "Game", "src/Game.bt", 1]],
        "Money": [held, stored],
        "Move": [["rebuilt", "Disk", "src/Disk.bt", 3]],
        "Note": [],
        "Save": [held, stored],
    }


def test_hover_and_the_lens_name_the_routes(project):
    with project.commit(SHOP).workspace() as workspace:
        file = workspace.tree.source(str(project.path("Money")))
        text = class_history(*workspace.project.classes_in(file.path))
        assert "It is stored inside `Save` by `Disk write:`." in text
        assert "It is held inside `Save` in `last` of `Game`." in text
        (lens,) = lenses(workspace.project, file)
        assert lens.title == "held by Game · stored by Disk"
        note = workspace.tree.source(str(project.path("Note")))
        assert [*lenses(workspace.project, note)] == []


def test_what_cannot_be_typed_is_said(project):
    project.commit(SHOP + UNTYPED)
    shown = project.run("show", "Note").out
    assert "1 `serialize:` call whose argument is unknown (`Disk.bt:4`)" in shown
    assert project.run("check").out == "Checked 6 files: no findings.\n"
    project.write("src/Note.bt", project.text("Note") + "  field: more = 0\n")
    assert "Whether `Note` is stored is not known" in project.run("check").out


def test_no_message_says_that_a_value_gets_the_default(project):
    project.commit(SHOP).write("src/Note.bt", project.text("Note") + "  field: more = 0\n")
    (hint,) = project.findings()
    assert "a `Note` that is held or serialised stays without" in hint.message
