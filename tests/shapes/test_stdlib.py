"""The table of the standard library, shipped and read from a toolchain."""

import os
import subprocess
import sys

import pytest

from btshape.shapes import stdlib
from btshape.shapes.stdlib.sources import installed_folder, read_sources

SOURCES = {
    "proto_object": "abstract nil subclass: ProtoObject\n",
    "object": "ProtoObject subclass: Object\n  isNil -> Boolean => false\n",
    "value": "Object subclass: Value\n",
    "ranked": "Protocol define: Ranked\n  min: other :: Self -> Self => self\n",
    "symbol": "sealed Object subclass: Symbol\n  shout -> Symbol => self\n",
    "crate": """type Size = #small
  | #large

/// Object subclass: Commented
sealed typed Value subclass: Crate(E)
  uses: Ranked
  field: size :: Size = #small

  class sealed of: item :: E | Nil count: n -> Crate(E) =>
    self new
  / parts :: Integer -> List(E) => #()
""",
}


@pytest.fixture
def prefix(tmp_path):
    folder = tmp_path / "share/beamtalk/stdlib/src"
    folder.mkdir(parents=True)
    for stem, text in SOURCES.items():
        (folder / f"{stem}.bt").write_text(text)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/beamtalk").touch(mode=0o755)
    return tmp_path


def test_the_shipped_table_has_both_eras():
    assert stdlib.lineage("NodeUp")[1:3] == ["Announcement", "Value"]
    assert stdlib.method("Duration", "days:", class_side=True)[1] == (("Number",), "Duration")
    assert stdlib.method("Duration", "asDays")
    assert stdlib.is_standard("ExceptionKind")
    assert not stdlib.lists_every_method("Duration")


def test_sources_are_read(prefix):
    library = read_sources(prefix / "share/beamtalk/stdlib/src")
    crate = library.classes["Crate"]
    assert library.aliases == {"Size": "#small | #large"}
    assert "Commented" not in library.classes
    assert crate[:4] == ("Value", True, ("E",), (("size", "Size", "#small"),))
    assert crate.methods() == (
        {"min:": (("Self",), "Self"), "/": (("Integer",), "List(E)")},
        {"of:count:": (("E | Nil", None), "Crate(E)")},
        True,
    )


def test_a_member_that_cannot_be_read_leaves_the_class_open(prefix):
    folder = prefix / "share/beamtalk/stdlib/src"
    (folder / "value.bt").write_text("Object subclass: Value\n  uses: Elsewhere\n")
    assert not read_sources(folder).classes["Value"].methods().are_all


def test_a_toolchain_can_be_turned_off_or_lack_its_sources(prefix, monkeypatch):
    monkeypatch.setenv("PATH", str(prefix / "bin"))
    assert installed_folder() is None
    assert read_sources(prefix / "missing") is None


def test_with_a_toolchain_a_missing_selector_raises(prefix, project):
    project.commit("Actor subclass: Cart\n  state: x :: Symbol = #a\n")
    project.work(
        "Actor subclass: Cart\n  shapeVersion: 2\n  state: x :: Symbol = #a\n\n"
        "  class migrateFromV1: old => old at: #x put: (old at: #x) shouts\n"
    )
    assert project.verdicts("Cart") == {1: "not checked"}
    environment = {**os.environ, "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    del environment["BTSHAPE_STDLIB"]
    done = subprocess.run(
        [sys.executable, "-m", "btshape", "check"],
        cwd=project.root,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert "does not understand `shouts` (it has `shout`)" in " ".join(done.stdout.split())
