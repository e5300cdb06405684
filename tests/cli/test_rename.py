"""`btshape rename`."""

import pytest

from tests.support import source

SHOP = source("""
    Value subclass: Sum
      field: total :: Integer = 0
      field: note = ""
    Object subclass: Till
      f: sum :: Sum => sum total
""")
VAGUE = "  g: sum :: Sum and: thing => sum total + thing total\n"


def changes(project):
    return project.git("status", "--porcelain").stdout


def test_it_renames_and_migrates(project):
    result = project.commit(SHOP).run("rename", "Sum.total", "amount")
    assert result == (0, "Changed 2 files.\n", "")
    assert "sum amount" in project.text("Till")
    assert (project.check(), project.verdicts("Sum")) == ([], {1: "safe"})


def test_it_tells_of_data_that_no_hook_reaches(project):
    store = (
        "Object subclass: Disk\n  write: sum :: Sum => Binary serialize: sum\n"
        "  read: bytes -> Sum => Binary deserialize: bytes\n"
    )
    result = project.commit(SHOP + store).run("rename", "Sum.total", "amount")
    assert "`btshape check` has 1 warning." in result.out
    assert project.check() == ["stored-value-changed Sum total amount"]


def test_what_is_left_is_placed_in_the_new_text(project):
    result = project.commit(SHOP + VAGUE).run("rename", "Sum.total", "amount", "--format", "json")
    assert result.status == 1
    assert result.json == {
        "changed": ["src/Sum.bt", "src/Till.bt"],
        "left": [{"path": "src/Till.bt", "line": 3, "column": 50}],
    }


def test_a_dry_run_prints_the_patch_of_the_real_one(project, tmp_path_factory):
    project.work(SHOP + VAGUE).write("src/Till.bt", project.text("Till").rstrip())
    result = project.commit().run("rename", "Sum.total", "amount", "--dry-run")
    assert (result.status, changes(project)) == (1, "")
    assert "src/Till.bt:3:49" in result.err
    patch = tmp_path_factory.mktemp("patch") / "rename.diff"
    patch.write_text(result.out)
    project.run("rename", "Sum.total", "amount")
    project.git("apply", "--reverse", patch)
    assert changes(project) == ""


@pytest.mark.parametrize(
    ("field", "name", "reason"),
    [
        ("Sum.total", "note", "already has a field"),
        ("Sum.total", "Amount", "no field name"),
        ("Sum.totl", "amount", "Did you mean `total`?"),
        ("Sun.total", "amount", "no class `Sun`"),
        ("total", "amount", "not CLASS.FIELD"),
    ],
)
def test_a_refusal_changes_nothing(project, field, name, reason):
    result = project.commit(SHOP).run("rename", field, name)
    assert (result.status, result.out, changes(project)) == (2, "", "")
    assert reason in result.err


def test_a_byte_order_mark_and_line_endings_stay(project):
    written = "\ufeff" + project.work(SHOP).text("Till").replace("\n", "\r\n")
    project.write("src/Till.bt", written)
    project.commit().run("rename", "Sum.total", "amount")
    assert project.text("Till") == written.replace("total", "amount")


def test_a_package_that_depends_on_this_one_is_changed_too(project):
    manifest = '[package]\nname = "app"\n[dependencies]\nshop = { path = "../shop" }\n'
    project.write("app/beamtalk.toml", manifest)
    user = project.write("app/src/user.bt", "Object subclass: User\n  f => Sum new total\n")
    project.write("shop/beamtalk.toml", '[package]\nname = "shop"\n')
    project.write("shop/src/sum.bt", "Value subclass: Sum\n  field: total = 0\n")
    assert project.commit().run("rename", "Sum.total", "amount", cwd="shop").status == 0
    assert "Sum new amount" in user.read_text()


def test_documents_are_listed_and_then_reported(project):
    project.settings('surfaces = ["*.json"]')
    project.write("guide.md", "```beamtalk\nSum new total\n```\n")
    project.write("schema.json", '{"total": 1, "title": "total", "kinds": ["total"]}\n')
    result = project.commit(SHOP).run("rename", "Sum.total", "amount", "--format", "json")
    assert [(each["path"], each["column"]) for each in result.json["left"]] == [
        ("guide.md", 9),
        ("schema.json", 3),
    ]
    assert project.check() == ["stale-field-reference Sum total"] * 2


CART = "Actor subclass: Cart\n  state: total :: Integer = 0\n  state: note = nil\n"


def arrives(project, name, version, data):
    return project.run("migrate", name, "--from", str(version), data).out


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_second_rename_keeps_the_data_of_the_first(project, is_committed):
    project.settings('base = "main"')
    project.commit(CART).git("checkout", "-b", "topic")
    project.run("rename", "Cart.total", "amount")
    if is_committed:
        project.commit()
    project.run("rename", "Cart.amount", "sum")
    assert "#sum => 500" in arrives(project, "Cart", 1, "#{#total => 500}")
    assert "#sum => 500" in arrives(project, "Cart", 2, "#{#amount => 500}")


def test_a_field_that_no_commit_has_is_carried(project):
    project.work(CART).run("rename", "Cart.total", "sum")
    assert "#sum => 500" in arrives(project, "Cart", 1, "#{#total => 500}")


def test_a_subclass_takes_a_new_version_with_its_superclass(project):
    project.commit(CART + "Cart subclass: Gift\n  state: paper = nil\n")
    project.write("src/Cart.bt", CART.replace("Integer = 0", "Float = 0.0"))
    project.run("check", "--fix")
    project.run("rename", "Cart.total", "sum")
    assert "#sum => 5.0" in arrives(project, "Gift", 2, "#{#total => 5.0}")


def test_a_merge_conflict_is_refused(project):
    conflicted = CART + "<<<<<<< HEAD\n  f => 1\n=======\n  f => 2\n>>>>>>> topic\n"
    project.commit(CART).write("src/Cart.bt", conflicted)
    result = project.run("rename", "Cart.total", "sum")
    assert (result.status, project.text("Cart")) == (2, conflicted)
    assert "merge conflict" in result.err


@pytest.mark.parametrize(
    ("method", "status"),
    [
        ("all => #(#{#total => 1}) collect: [:each | Sum new: each]", 1),
        ("more => Sum new: (#{#total => 1} collect: [:each | each + 1])", 1),
        ("has: sum :: Sum => sum respondsTo: #total", 1),
        ("read: sum :: Sum => #(#total, #note) collect: [:key | sum fieldAt: key]", 1),
        ("from: row and: fields => #((row at: #total), (Sum new: fields))", 0),
        ("other: till :: Till => till respondsTo: #total", 0),
        ("tag => #total", 0),
    ],
)
def test_a_symbol_is_left_to_decide_only_where_it_may_reach_the_class(project, method, status):
    assert project.commit(f"{SHOP}  {method}\n").run("rename", "Sum.total", "sum").status == status
