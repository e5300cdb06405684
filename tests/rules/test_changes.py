import pytest

from tests.support import expect, history

CART = "Actor subclass: Cart\n  state: items = #()\n  state: coupon = nil\n"
LEAN = "Actor subclass: Cart\n  state: items = #()\n"
GIFT = "Cart subclass: Gift\n  state: paper = #plain\n"
ANIMALS = "Value subclass: Animal\nAnimal subclass: Dog\n"


def door(declaration):
    return f"{ANIMALS}Actor subclass: Door\n  state: key {declaration}\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (":: Integer = 0", ":: Float = 0.0"),
        (":: Integer | Nil = nil", ':: String = ""'),
        (":: Integer | Nil = nil", ":: String | Nil = nil"),
        (":: Number = 0", ":: Integer = 0"),
        (":: Array(Integer) = #[]", ":: List(Integer) = #()"),
        (":: List(Integer) = #()", ":: List(String) = #()"),
        (":: Animal | Nil = nil", ":: Dog | Nil = nil"),
        (":: Foo | Nil = nil", ":: Bar | Nil = nil"),
        (":: Symbol = #a", ":: #a | #b = #a"),
        (":: #{#a => Integer} = #{}", ":: #{#a => Integer, #b => String} = #{}"),
        ("= 0", ':: String = ""'),
    ],
)
def test_a_type_that_may_not_fit(before, after):
    expect(door(before), door(after), findings=["retyped-without-bump Door key"])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("= 0", ":: Integer = 0"),
        ("= nil", ':: String = ""'),
        ("= true", ":: Boolean = true"),
        ("= #a", ":: #a | #b = #a"),
        (":: Integer = 0", "= 0"),
        (":: Integer = 0", ":: Number = 0"),
        (":: Integer = 0", ":: Timeout = 0"),
        (":: Integer | Nil = nil", ":: Nil | Integer = nil"),
        (":: List = #()", ":: List(String) = #()"),
        (":: List(Dog) = #()", ":: Collection(Animal) = #()"),
        (":: Dog | Nil = nil", ":: Animal | Nil = nil"),
        (":: Dog class = Dog", ":: Class = Dog"),
        (":: #a | #b = #a", ":: Symbol = #a"),
        (":: Symbol \\ #a = #b", ":: Symbol = #b"),
        (":: Boolean = true", ":: True | False = true"),
    ],
)
def test_a_type_that_still_fits(before, after):
    expect(door(before), door(after), quiet=["retyped-compatibly Door key"])


def test_an_alias_redefined_in_another_file(project):
    project.write("src/a.bt", "type Id = Integer\n")
    project.write("src/b.bt", "type Key = Id | Nil\n")
    project.write("src/door.bt", "Actor subclass: Door\n  state: key :: Key = nil\n")
    project.write("src/gate.bt", "Door subclass: Gate\n")
    project.commit().write("src/a.bt", "type Id = String\n")
    assert project.check() == ["retyped-without-bump Door key", "retyped-without-bump Gate key"]


def test_an_ancestors_drop_is_reported_in_it_and_in_each_descendant():
    family = GIFT + "Gift subclass: Hamper\n"
    expected = [f"dropped-without-bump {name} coupon" for name in ("Cart", "Gift", "Hamper")]
    expect(CART + family, LEAN + family, findings=expected)


def test_an_abstract_class_is_reported_only_while_a_descendant_is():
    expect("abstract " + CART, "abstract " + LEAN)
    both = ["dropped-without-bump Cart coupon", "dropped-without-bump Gift coupon"]
    expect(f"abstract {CART}{GIFT}", f"abstract {LEAN}{GIFT}", findings=both)
    bumped = GIFT.replace("Gift\n", "Gift\n  shapeVersion: 2\n")
    expect(f"abstract {CART}{GIFT}", f"abstract {LEAN}{bumped}")


def test_nothing_was_stored_while_the_class_was_abstract():
    expect("abstract " + CART, LEAN)


def test_an_abstract_class_hears_of_the_fields_that_it_leaves_unset():
    before, after = "abstract " + LEAN, f"abstract {LEAN}  state: n :: Integer\n"
    expect(before, after)
    expect(
        before + GIFT, after + GIFT, findings=["field-left-unset Cart n", "field-left-unset Gift n"]
    )


def test_an_update_that_an_abstract_classs_hook_discards_is_found_where_it_is_called():
    base, descendant = "abstract Actor subclass: Base\n", "Base subclass: Heir\n"
    hook = "  shapeVersion: 2\n  class migrateFromV1: old =>\n    {}\n"
    moved = hook.format("old at: #b put: (old at: #a)\n    old") + "  state: b = 0\n"
    after = base + moved + descendant + hook.format("Base migrateFromV1: old")
    expect(f"{base}  state: a = 0\n{descendant}", after, findings=["discarded-update Heir"])


def test_a_field_that_moves_up_is_not_dropped():
    expect(LEAN + GIFT + "  state: coupon = nil\n", CART + GIFT)


def test_a_new_superclass_drops_the_old_ones_fields():
    expect(
        CART + GIFT,
        CART + GIFT.replace("Cart", "Actor"),
        findings=["dropped-without-bump Gift items coupon"],
    )


def test_the_standard_librarys_fields_count():
    expect(
        "Bag subclass: Tally\n",
        "Value subclass: Tally\n",
        findings=["dropped-without-bump Tally counts"],
    )


@pytest.mark.parametrize(
    "line",
    [
        "state:",
        "state: cou ::",
        "sta",
        "state coupon = nil",
        "state: coupon = [",
        'state: coupon = "',
    ],
)
def test_a_half_typed_field_is_not_dropped(project, line):
    project.commit(CART + GIFT).work(f"{LEAN}  {line}\n{GIFT}")
    assert set(project.check()) <= {"syntax-error Cart"}


@pytest.mark.parametrize("method", ["f => [", "add: item :: Integer", "total", 'f => "'])
def test_a_broken_method_hides_no_drop(project, method):
    project.commit(CART).work(f"{LEAN}\n  {method}\n  g => 1\n")
    assert project.check("--all") == ["dropped-without-bump Cart coupon", "syntax-error Cart"]


def test_an_unclosed_string_hides_no_field(project):
    project.commit(CART + "  state: note = 1\n")
    project.work(CART.replace("#()\n", '" ') + "  state: note = 1\n")
    assert project.check() == ["syntax-error Cart"]


def test_an_ancestor_out_of_sight_drops_nothing(project):
    project.commit(CART + GIFT).path("Cart").unlink()
    assert project.check() == []
    project.write("src/Cart.bt", b"Actor subclass: Cart // caf\xe9\n")
    assert project.check() == ["unreadable-file *"]
    assert project.run("check").status == 2


def test_native_classes_and_tests_have_no_stored_state():
    def both(field):
        return (
            f"Actor subclass: Port native: impl\n{field}TestCase subclass: Base\nBase subclass: T\n"
            f"{field}"
        )

    expect(both("  state: a = 1\n"), both(""))


def test_an_acceptance_where_the_field_was_declared_covers_descendants():
    accepted = LEAN + "  // btshape: ignore dropped-without-bump #coupon -- unused\n"
    expect(CART + GIFT, accepted + GIFT)
    expect(
        CART + GIFT,
        accepted + "Cart subclass: Gift\n",
        findings=["dropped-without-bump Gift paper"],
    )


def test_an_ignore_comment_in_a_string_is_none():
    text = LEAN + '  f => "// btshape: ignore dropped-without-bump"\n'
    expect(CART, text, findings=["dropped-without-bump Cart coupon"])


def test_versions():
    third = CART.replace("Cart\n", "Cart\n  shapeVersion: 3\n")
    expect(third, CART, findings=["version-decreased Cart"])
    expect(CART, third, quiet=["bump-without-migration Cart"])
    assert expect(CART, third, third) == []


def test_a_dependencys_class_is_an_ancestor(project):
    project.write("lib/beamtalk.toml", '[package]\nname = "lib"\n')
    project.write("lib/src/cart.bt", CART)
    project.write(
        "beamtalk.toml", '[package]\nname = "shop"\n[dependencies]\nlib = { path = "lib" }\n'
    )
    project.commit("lib@Cart subclass: Gift\n").write("lib/src/cart.bt", LEAN)
    assert project.check("src") == ["dropped-without-bump Gift coupon"]


def test_where_a_name_is_not_unique_the_path_decides(project):
    project.write("a/cart.bt", CART)
    project.write("b/cart.bt", LEAN)
    project.commit().write("c/cart.bt", "Actor subclass: Cart\n")
    assert project.check() == []
    project.write("a/cart.bt", LEAN)
    assert project.check() == ["dropped-without-bump Cart coupon"]


MONEY = "Value subclass: Money\n  field: cents :: Integer = 0\n"
EUROS = """Value subclass: Money
  shapeVersion: 2
  field: euros :: Float = 0.0
  class migrateFromV1: old => #{#euros => (old at: #cents) / 100}
"""


def test_a_versioned_class_that_goes(project):
    project.commit(EUROS + CART).work("Value subclass: Cash\n")
    assert project.check() == ["class-removed Money"]
    project.settings('removed = ["Money"]')
    assert project.check() == []


def test_a_descendant_with_a_namesake_is_named_by_its_path():
    base = "abstract Actor subclass: Base\n  state: a = 0\n{}Base subclass: Gift\n"
    with history(base.format("  state: b = 0\n"), base.format("")) as project:
        project.write("examples/gift.bt", "Object subclass: Gift\n")
        (message,) = [each.message for each in project.findings() if each.class_name == "Base"]
    assert "`Gift` (src/Gift.bt) has not bumped" in message
