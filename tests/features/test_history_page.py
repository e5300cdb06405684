import re

from btshape.features.history_page import history_page
from btshape.features.symbols import lenses
from tests.support import Project, clone

V1 = """
Actor subclass: Cart
  state: total :: Integer = 0
  state: owner :: String | Nil = nil
  state: coupon = nil
"""
V2 = """
Actor subclass: Cart
  shapeVersion: 2
  state: total :: Float = 0.0
  state: customer :: String | Nil = nil
  state: note = ""

  /// Totals get fractions.
  class migrateFromV1: old =>
    data := old at: #total put: (old at: #total) asFloat
    (data at: #customer put: (old at: #owner)) removeKey: #coupon
"""


def page_of(project):
    with project.workspace() as workspace:
        (analysis,) = workspace.project.classes_in(str(project.path("Cart")))
        return history_page(analysis)


def table_in(page):
    lines = (line for line in page.splitlines() if line.startswith("| ") and "---" not in line)
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines]


def test_the_table_follows_each_field_from_birth_to_end(tmp_path):
    project = Project(tmp_path).commit(V1).commit(V2).work(V2.replace('  state: note = ""\n', ""))
    page = page_of(project)
    assert table_in(page) == [
        ["Field", "v1", "v2", "now"],
        ["`total`", "`total :: Integer`", "retyped to `Float`, converted", "kept"],
        ["`customer`", "`owner :: String \\| Nil`", "renamed to `customer`", "kept"],
        ["`coupon`", "`coupon`", "dropped", ""],
        ["`note`", "", "added `note`", "dropped"],
    ]
    assert "from before your changes\n\n- Upgrade: **faulty**. `Cart` drops `note`" in page
    assert "### Data of v1\n\n- Upgrade: **safe**. Drops `coupon`.\n- Rollback: **faulty**." in page


def test_each_step_has_its_hook_and_its_commit(tmp_path):
    project = Project(tmp_path / "shop").commit(V1).work(V2)
    assert "### v1 → v2\n\nNot committed yet.\n\n```beamtalk\n/// Totals get" in page_of(project)
    project.git("commit", "-qam", "Use <b>fractions</b>", "--date=2026-11-30T12:00:00")
    short_id = project.git("rev-parse", "--short", "HEAD").stdout.strip()
    project.commit(V2 + "\n  size => 1\n")
    assert f"2026-11-30 · `{short_id}` · Use \\<b\\>fractions\\</b\\>" in page_of(project)
    # The one commit of a shallow clone is not where the step was made.
    shallow = page_of(clone(project, tmp_path / "clone", "--depth=1"))
    assert "### v1 → v2\n\n```beamtalk" in shallow
    assert "beyond this shallow clone" in shallow


def test_a_version_that_is_being_typed_is_not_named(project):
    page = page_of(project.commit(V1).work(V2.replace("shapeVersion: 2", "shapeVersion: 0")))
    assert table_in(page)[0] == ["Field", "now"]


def test_neither_the_page_nor_the_lens_says_safe_beside_a_changed_hook(tmp_path):
    project = Project(tmp_path).commit(V1).work(V2)
    project.run("lock")
    project.commit().work(V2.replace("asFloat", "asFloat * 2.0"))
    assert "### Standing warnings\n\n- Upgrade: **faulty**." in page_of(project)
    with project.workspace() as workspace:
        (lens,) = lenses(workspace.project, workspace.tree.source(str(project.path("Cart"))))
    assert lens.title.endswith("faulty")
