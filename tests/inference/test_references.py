"""Rename and stale references, which share one index of uses."""

import pytest

from btshape.features.rename import RenameRefused
from tests.support import expect, rename_at, source

# Every `§` is a use of the field, and every `total` is not.
USES = source("""
    Value subclass: Sum
      field: § :: Integer = 0
      field: note = ""

      show => "{self.§} of {§} total"
      shadowed: total => total
      later => #(1) collect: [:total | total]
      class secretState => #(#§)
      class zero => self §: 0 note: "total"
    Sum subclass: Tip
      twice => self.§ + self §
      reflect => (self fieldAt: #§) + (self perform: #§)
    Value subclass: Other
      field: total = 0
      show => self.total + total
    Object subclass: Till
      open: sum :: Sum other: other :: Other =>
        made := Sum new: #{#§ => 1}
        made := made with¶: other total
        #{#§ => a} := made
        (Tip new) § + sum § + (Other new: #{#total => 1}) total
""")


def spelt(name):
    return USES.replace("§", name).replace("¶", name.capitalize())


def renamed(project, old, new, name="Sum"):
    with project.workspace() as workspace:
        file = workspace.tree.source(str(project.path(name)))
        result = rename_at(workspace, file, file.text.index(f": {old}") + 3, new)
        project.apply(result.edits)
        return [use.source.lines.line_of(use.span.start) + 1 for use in result.left]


PATTERNS = source("""
    Value subclass: Sum
      field: § :: Integer = 0
    Object subclass: Till
      typed: sum :: Sum => #{#§ => a :: Integer} := sum
      arm: x => x match: [#(first :: Sum | _) -> first §; Result ok: sum :: Sum -> sum §]
      assigned: x =>
        {sum :: Sum, _} := x
        sum §
      nested: x => x match: [Result ok: #{#total => a} -> a]
      dictionary: x => #{?#total => a = 0} := x
""")


def test_fields_are_found_in_patterns_and_through_their_annotations(project):
    left = renamed(project.commit(PATTERNS.replace("§", "total")), "total", "amount")
    assert PATTERNS.replace("§", "amount").endswith(project.text("Till"))
    assert left == [7]  # the map in a Result may be a Sum, whereas the last one is a Dictionary


def test_every_certain_use_is_renamed_and_every_class_migrated(project):
    assert renamed(project.commit(spelt("total")), "total", "amount") == []
    for name, text in zip(
        ("Sum", "Tip", "Other", "Till"), spelt("amount").split(" subclass: ")[1:], strict=True
    ):
        members = text.split("\n")[1:-1]
        assert set(members) <= set(project.text(name).split("\n"))
    assert project.check() == []
    assert project.verdicts("Sum") == project.verdicts("Tip") == {1: "safe"}


def test_every_certain_use_of_a_retired_field_is_stale_and_fixable(project):
    hook = "  class migrateFromV1: old => old at: #amount put: (old at: #total)\n"
    migrated = spelt("total").replace("field: total ::", "field: amount ::")
    for name in ("Sum", "Tip"):
        migrated = migrated.replace(
            f"subclass: {name}\n", f"subclass: {name}\n  shapeVersion: 2\n{hook}"
        )
    project.commit(spelt("total")).work(migrated)
    assert len(project.check()) == USES.count("§") + USES.count("¶") - 1
    assert set(project.check()) == {
        f"stale-field-reference {name} total" for name in ("Sum", "Tip")
    }
    assert project.check("--fix") == ["stale-field-reference Sum total"]  # the constructor


ACTOR = "Actor subclass: Sum\n  state: total = 0\n"


def test_older_hooks_keep_the_old_name(project):
    hook = "  class migrateFromV1: old => old at: #total put: (old at: #cents)\n"
    project.commit(ACTOR.replace("total", "cents")).commit(
        ACTOR.replace("Sum\n", "Sum\n  shapeVersion: 2\n") + hook
    )
    renamed(project, "total", "amount")
    assert hook in project.text("Sum")
    assert (project.check(), project.verdicts("Sum")) == ([], {1: "safe", 2: "safe"})


def test_a_field_that_no_record_knows_needs_no_bump(project):
    project.commit("Actor subclass: Sum\n").work(ACTOR)
    renamed(project, "total", "amount")
    assert project.text("Sum") == ACTOR.replace("total", "amount")


def test_a_rename_does_not_settle_other_pending_changes(project):
    project.commit(ACTOR + "  state: coupon = nil\n").work(ACTOR + "  state: voucher = nil\n")
    renamed(project, "total", "amount")
    assert "#coupon" not in project.text("Sum")
    assert project.check() == ["field-lost Sum coupon"]


def test_renaming_twice_before_a_save_bumps_once(project):
    renamed(project.commit(ACTOR), "total", "amount")
    renamed(project, "amount", "sum")
    assert "(old at: #sum put: (old at: #total))" in project.text("Sum")
    assert "shapeVersion: 2" in project.text("Sum") and project.check() == []


def test_a_local_of_the_new_name_does_not_capture_a_bare_read(project):
    renamed(
        project.work(ACTOR + "  add: amount => self.total := total + amount\n"), "total", "amount"
    )
    assert "add: amount => self.amount := self.amount + amount" in project.text("Sum")


def test_uses_of_unknown_receivers_are_listed_and_left(project):
    user = "Object subclass: Till\n  f => 1\n  g: thing => thing total\n"
    assert renamed(
        project.work("Value subclass: Sum\n  field: total = 0\n" + user), "total", "amount"
    ) == [3]
    assert project.text("Till") == user


@pytest.mark.parametrize(
    ("new", "reason"),
    [
        ("note", "already has"),
        ("show", "has a method"),
        ("twice", "has a method"),
        ("Total", "no field name"),
        ("self", "no field name"),
        ("hash", "Every object"),
    ],
)
def test_a_clash_is_refused(project, new, reason):
    with pytest.raises(RenameRefused, match=reason):
        renamed(project.work(spelt("total")), "total", new)


def test_a_method_of_the_old_name_keeps_callers_silent():
    user = (
        "Object subclass: Till\n  f: sum :: Sum => sum total\n"
        "  g => Sum migrateShape: #{#total => 1} from: 1\n"
    )
    after = "Value subclass: Sum\n  shapeVersion: 2\n  total => 0\n"
    expect("Value subclass: Sum\n  field: total = 0\n" + user, after + user)


def test_markdown_and_surfaces(project):
    project.settings('surfaces = ["prompts/**"]')
    project.write(
        "guide.md",
        (
            "#total\n```beamtalk\nSum spawnWith: #{#total => 1}\n```\n```text\n"
            "Sum spawnWith: #{#total => 1}\n```\n"
        ),
    )
    project.write("prompts/a/b.txt", "See [it](#total) or page#total.\nSet #total, not #totals.\n")
    project.commit(ACTOR).commit("Actor subclass: Sum\n  shapeVersion: 2\n")
    found = project.run("check", "--format", "json").json["findings"]
    assert [(each["path"], each["line"]) for each in found] == [
        ("guide.md", 3),
        ("prompts/a/b.txt", 2),
    ]


def test_a_deprecated_field():
    text = (
        "Actor subclass: Sum\n  /// Deprecated: use amount.\n  state: total = 0\n"
        "  f => self.total\n"
    )
    (hint,) = expect(text, text, quiet=["deprecated-field Sum total"])
    assert hint.message == "`total` of `Sum`: Deprecated: use amount."
