"""Which files count, and which of two namesakes a name means."""

import json

from tests.history.test_gate import CART, DROP, LEAN

V2 = "Actor subclass: Cart\n  shapeVersion: 2\n  state: items = #()\n  state: voucher = nil\n"


def link(project, text):
    project.write("common/cart.txt", text)
    project.path("Cart").parent.mkdir(exist_ok=True)
    project.path("Cart").unlink(missing_ok=True)
    project.path("Cart").symlink_to("../common/cart.txt")
    return project


def test_a_linked_file_is_compared_and_fixed_through_its_link(project):
    link(project, CART).commit().write("common/cart.txt", LEAN)
    assert project.check() == project.check("src/Cart.bt") == DROP
    project.git("add", "-A")
    assert project.check("--staged") == DROP
    assert project.run("check", "--fix").status == 0
    assert project.path("Cart").is_symlink() and "shapeVersion: 2" in project.text("Cart")


def test_the_history_of_a_linked_file_is_its_targets(project):
    link(project.commit(LEAN), LEAN).commit().write("common/cart.txt", CART)
    project.commit().write("common/cart.txt", V2)
    assert project.commit().check() == ["field-lost Cart coupon"]


def test_a_link_out_of_the_repository_is_named(project, tmp_path):
    (tmp_path / "cart.txt").write_text(CART)
    project.work("Actor subclass: Other\n").path("Cart").symlink_to(tmp_path / "cart.txt")
    assert "`Cart.bt` cannot be read as it was" in project.commit().run("check").out


def test_an_ignored_file_gets_no_findings_and_makes_no_name_ambiguous(project):
    project.write(".gitignore", "scratch/\n")
    project.commit(CART).write("src/deep/Gift.bt", "Cart subclass: Gift\n")
    project.commit().write("src/scratch/cart.bt", "Actor subclass: Cart\n  state: a =\n")
    assert project.run("check").out.endswith("no findings.\n")
    assert project.run("lock").status == 0
    assert "scratch" not in (project.root / "shapes.lock").read_text()


def test_an_ignored_file_is_still_an_ancestor_and_a_tracked_one_is_still_checked(project):
    project.commit(CART).write(".gitignore", "src/\n")
    project.work(LEAN + "Actor subclass: Made\n  state: id = 0\n").write(
        "b.bt", "Made subclass: B\n"
    )
    assert project.check() == DROP
    assert "id = 0" in project.run("show", "B").out


def test_a_class_under_src_goes_before_its_namesake_among_the_tests(project):
    project.work(CART).write("test/fixtures/cart.bt", "Actor subclass: Cart\n")
    project.write("test/gift.bt", "Cart subclass: Gift\n")
    assert "coupon" in project.run("show", "Gift").out
    assert "coupon" in project.run("migrate", "Cart", "--from", "1", "#{}").out
    release = {"shapes": {"Cart": {"version": 1, "fields": {"items": None, "coupon": None}}}}
    project.write("shapes.json", json.dumps(release))
    assert project.check("--against", "shapes.json") == []
