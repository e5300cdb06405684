"""Fields that move into or out of a Value, split or merge, and Symbols that are renamed."""

import pytest

from tests.edits.test_drafts import actor, arrives, offers, take, take_and_save
from tests.edits.test_drafts import editor as editor
from tests.support import expect, history

STREET, CITY = 'street :: String = ""', 'city :: String = "Oslo"'
ADDRESS = f"Value subclass: Address\n  field: {STREET}\n  field: {CITY}\n"
HOME = "home :: Address = Address new"
FLAT, NESTED = actor("Cart", STREET, CITY), actor("Cart", HOME) + ADDRESS
FLAT_DATA = '#{#street => "a", #city => "b"}'
BUILT = '(Address new: #{#street => "a", #city => "b"})'
NESTED_DATA = f"#{{#home => {BUILT}}}"
TAKEN = {"street": '"a"', "city": '"b"'}


def titles(project):
    return [*dict.fromkeys(fix.title for fix in offers(project))]


# ---- Into a Value ----


def test_fields_move_into_a_value():
    expect(FLAT, NESTED, findings=["dropped-without-bump Cart street city"])
    with history(FLAT, NESTED) as project:
        fix = offers(project)[0]
        assert fix.title == "Moved `street` and `city` into `home`: bump to 2"
        assert not fix.certain
        project.apply(fix.edits)
        assert arrives(project, "Cart", FLAT_DATA) == {"home": BUILT}
        assert project.verdicts("Cart") == {1: "safe"}


def test_it_is_also_offered_after_a_bump():
    with history(FLAT, actor("Cart", HOME, version=2) + ADDRESS) as project:
        take(project, "Moved")
        assert arrives(project, "Cart", FLAT_DATA) == {"home": BUILT}


def test_a_field_is_wrapped_under_its_own_name_and_converted():
    money = "Value subclass: Money\n  field: amount :: Float = 0.0\n"
    after = actor("Cart", "price :: Money = Money new") + money
    with history(actor("Cart", "price :: Integer = 0"), after) as project:
        take(project, "Moved `price` (as `amount`) into `price`")
        assert arrives(project, "Cart", "#{#price => 2}") == {
            "price": "(Money new: #{#amount => 2.0})"
        }


def test_nil_is_not_wrapped_if_the_field_still_admits_it():
    money = "Value subclass: Money\n  field: amount :: Integer = 0\n"
    before, after = (actor("Cart", f"price :: {it} | Nil = nil") for it in ("Integer", "Money"))
    with history(before, after + money) as project:
        take(project, "Moved")
        assert arrives(project, "Cart", "#{#price => nil}") == {"price": "nil"}
        assert "#amount => 2" in arrives(project, "Cart", "#{#price => 2}")["price"]


def test_only_the_part_with_no_source_is_a_to_do():
    with history(FLAT, NESTED + "  field: zip :: Integer\n") as project:
        take(project, "Moved")
        text = project.text("Cart")
        assert text.count("TODO") == 1 and "TODO: give #zip of Address a value" in text
        assert "#city => (old at: #city)" in text


def test_two_values_and_a_rename_are_one_fix():
    names = ("homeStreet", "homeCity", "workStreet", "workCity")
    before = actor("Cart", *(f'{name} :: String = ""' for name in names), "n = 0")
    after = actor("Cart", HOME, "work :: Address = Address new", "count = 0") + ADDRESS
    data = '#{#homeStreet => "a", #homeCity => "b", #workStreet => "c", #workCity => "d", #n => 1}'
    with history(before, after) as project:
        take(project, "")
        work = '(Address new: #{#street => "c", #city => "d"})'
        assert arrives(project, "Cart", data) == {"home": BUILT, "work": work, "count": "1"}


@pytest.mark.parametrize("root", ["Actor", "abstract Actor"])
def test_the_subclasses_move_their_fields_too(root):
    gift = actor("Gift", "n = 0", parent="Cart")
    before, after = (each.replace("Actor", root) + gift for each in (FLAT, NESTED))
    with history(before, after) as project:
        take(project, "Moved")
        assert project.check() == []
        assert arrives(project, "Gift", FLAT_DATA) == {"home": BUILT, "n": "0"}


@pytest.mark.parametrize(("before", "after"), [(FLAT, NESTED), (NESTED, FLAT + ADDRESS)])
def test_data_of_the_saved_shape_is_left_alone(project, editor, before, after):
    cart = editor(FLAT + ADDRESS if before is FLAT else NESTED)
    cart.save(after.removesuffix(ADDRESS))
    assert take_and_save(cart).title.startswith("Moved")
    assert cart.wait() == []
    expected = {"home": BUILT} if before is FLAT else TAKEN
    assert arrives(project, "Cart", FLAT_DATA) == arrives(project, "Cart", NESTED_DATA) == expected


def test_a_held_value_moves_its_fields_and_its_holder_rebuilds_it():
    till = actor("Till", "label :: Label = Label new")
    before = till + f"Value subclass: Label\n  field: {STREET}\n  field: {CITY}\n"
    after = till + f"Value subclass: Label\n  field: {HOME}\n" + ADDRESS
    with history(before, after) as project:
        take(project, "Moved `street` and `city` into `home`: rebuild")
        assert "Address new:" in project.text("Label")
        assert project.check() == []


def test_a_renamed_holder_is_not_taken_for_a_move():
    with history(NESTED, NESTED.replace("home", "place")) as project:
        assert [title.split()[0] for title in titles(project)] == ["Renamed", "Drop"]


# ---- Out of a Value ----


def test_fields_move_out_of_a_value():
    expect(NESTED, FLAT + ADDRESS, findings=["dropped-without-bump Cart home"])
    with history(NESTED, FLAT + ADDRESS) as project:
        take(project, "Moved `street` and `city` out of `home`")
        assert arrives(project, "Cart", NESTED_DATA) == TAKEN


def test_no_value_leaves_the_defaults_and_the_title_names_what_is_lost():
    before = actor("Cart", "home :: Address | Nil = nil") + ADDRESS
    with history(before, actor("Cart", CITY) + ADDRESS) as project:
        take(project, "Moved `city` out of `home`, without its `street`")
        assert arrives(project, "Cart", "#{#home => nil}") == {"city": '"Oslo"'}
        assert arrives(project, "Cart", NESTED_DATA) == {"city": '"b"'}


def test_what_moves_out_is_what_is_stored_whatever_a_getter_answers():
    masked = '  street => "hidden"\n'
    with history(NESTED + masked, FLAT + ADDRESS + masked) as project:
        take(project, "Moved `street` and `city` out of `home`")
        assert arrives(project, "Cart", NESTED_DATA) == TAKEN


def test_the_title_names_what_a_subclass_loses():
    flat = "Address subclass: Flat\n  field: floor = 0\n"
    with history(NESTED + flat, FLAT + ADDRESS + flat) as project:
        assert "out of `home`, without its `floor`" in titles(project)[0]


def test_a_value_whose_class_is_gone_is_read_by_its_keys():
    with history(NESTED, FLAT) as project:
        take(project, "Moved")
        assert "Erlang maps get: #city with:" in project.text("Cart")
        assert project.check() == []


# ---- Symbols ----


def status(union, default="#open"):
    return actor("Cart", f"status :: {union} = {default}")


def test_a_renamed_member_is_the_first_guess():
    before, after = status("#open | #done"), status("#open | #paid")
    expect(before, after, findings=["retyped-without-bump Cart status"])
    with history(before, after) as project:
        fix = offers(project)[0]
        assert fix.title == "`#done` became `#paid` in `status`: bump to 2" and not fix.certain
        project.apply(fix.edits)
        assert arrives(project, "Cart", "#{#status => #done}") == {"status": "#paid"}
        assert arrives(project, "Cart", "#{#status => #open}") == {"status": "#open"}
        assert project.verdicts("Cart") == {1: "safe"}


def test_a_removed_member_can_become_any_other():
    with history(status("#open | #held | #done"), status("#open | #done")) as project:
        assert [title.partition(":")[0] for title in titles(project)] == [
            "Convert `status`",
            "`#held` became `#open` in `status`",
            "`#held` became `#done` in `status`",
        ]
        take(project, "`#held` became `#done`")
        assert arrives(project, "Cart", "#{#status => #held}") == {"status": "#done"}


def test_the_title_says_when_two_keys_become_one():
    before, after = (status(f"Dictionary({it}, Integer)", "#{}") for it in ("#a | #b", "#a"))
    with history(before, after) as project:
        assert "`#b` became `#a` in `status`, overwriting its entry: bump to 2" in titles(project)


def test_members_are_renamed_inside_a_collection():
    before, after = (status(f"List(#a | {it} | Nil)", "#()") for it in ("#b | #c", "#x | #y"))
    with history(before, after) as project:
        take(project, "`#b` became `#x` and `#c` became `#y`")
        data = "#{#status => #(#c, nil, #a, #b)}"
        assert arrives(project, "Cart", data) == {"status": "#(#y, nil, #a, #x)"}


# ---- Splits and merges ----

NAME = actor("Cart", 'name :: String = ""')
PARTS = actor("Cart", 'first :: String = ""', 'last :: String = ""')


@pytest.mark.parametrize(
    ("kind", "one", "other", "merged"),
    [
        ('String = ""', '"a"', '"b"', '"a b"'),
        ("Integer = 0", "1", "2", "3"),
        ("List(Integer) = #()", "#(1)", "#(2)", "#(1, 2)"),
    ],
)
def test_fields_are_merged(kind, one, other, merged):
    before, after = actor("Cart", f"a :: {kind}", f"b :: {kind}"), actor("Cart", f"c :: {kind}")
    expect(before, after, findings=["dropped-without-bump Cart a b"])
    with history(before, after) as project:
        assert not any(fix.certain for fix in offers(project))
        take(project, "Merged `a` and `b` into `c`")
        assert arrives(project, "Cart", f"#{{#a => {one}, #b => {other}}}") == {"c": merged}


def test_a_merge_of_what_may_be_nil_is_a_to_do():
    with history(PARTS.replace('last :: String = ""', "last :: String = nil"), NAME) as project:
        take(project, "Merged")
        assert "TODO: combine the parts of #name" in project.text("Cart")


def test_a_split_leaves_only_the_cut_to_do():
    expect(NAME, PARTS, findings=["dropped-without-bump Cart name"])
    with history(NAME, PARTS) as project:
        take(project, "Split `name` into `first` and `last`")
        assert "TODO" in arrives(project, "Cart", '#{#name => "a b"}')
        lines = project.text("Cart").splitlines(keepends=True)
        project.write("src/Cart.bt", "".join(line for line in lines if "TODO" not in line))
        assert arrives(project, "Cart", '#{#name => "a"}') == {"first": '"a"', "last": '"a"'}
