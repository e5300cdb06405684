"""The packed extension in one VS Code window, which the tests share because it is slow to open."""

import itertools

import pytest

from .code_server import CodeServer
from .project import CART, COUPON_LINE, Project
from .waiting import eventually, eventually_contains, eventually_lacks
from .workbench import Workbench, visible_text

HIGHLIGHTED = """\
Value subclass: Label
  field: text = "opening {self.mood at: "inner"} closing" // remark
  quote => $" printString
  marks: extra :: Integer -> List => #(#at:put:, #'odd " one', 16r1F) size
"""

serial_numbers = itertools.count(1)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("vscode") / "shop")


@pytest.fixture(scope="module")
def window(browser, project):
    with CodeServer(project.root.parent / "home") as server:
        server.install()
        yield Workbench(browser.new_page(), server.start(), project.root)


@pytest.fixture
def vscode(window):
    yield window
    window.reset()


class Cart:
    """A committed copy of `Cart` under a name of its own, open in the editor."""

    def __init__(self, vscode, project):
        self.name = f"Cart{next(serial_numbers)}"
        self.file = project.write(f"{self.name}.bt", CART.replace("Cart", self.name))
        project.commit()
        vscode.open(self.file.name)
        vscode.wait_for_server()


@pytest.fixture
def cart(vscode, project):
    return Cart(vscode, project)


def wait_for_warning(vscode):
    eventually(vscode.squiggles.count)


def wait_for_no_warning(vscode):
    eventually(vscode.squiggles.count, lambda count: count == 0)


def rename_coupon_by_hand(vscode):
    vscode.go_to(4, 10)
    vscode.press("Control+D")
    vscode.type("voucher")
    vscode.press("Escape")
    wait_for_warning(vscode)


def test_highlighting(vscode, project):
    project.write("label.bt", HIGHLIGHTED)
    vscode.open("label.bt")

    def colours():
        spans = vscode.page.locator(".view-line span span")
        return spans.evaluate_all("all => all.map(span => [span.textContent, span.className])")

    tokens = eventually(colours, lambda tokens: len({colour for _, colour in tokens}) > 5)

    def colour(text):
        return next(colour for token, colour in tokens if text in token)

    assert colour("opening") == colour("inner") == colour("closing") != colour("mood")
    assert colour("remark") not in (colour("opening"), colour("mood"))
    assert colour("quote") == colour("marks:") != colour("printString")
    assert colour("printString") == colour("size") != colour("opening")
    assert colour("subclass:") == colour("field:") != colour("Label")


def test_a_template_names_the_class_after_its_file(vscode, project):
    project.write("order_line.bt", "")
    vscode.open("order_line.bt")
    vscode.wait_for_server()
    vscode.type("actor")
    vscode.suggestions.filter(has_text="actor").wait_for()
    vscode.press("Enter")
    eventually_contains(vscode.text, "Actor subclass: OrderLine\n  state: name :: Integer = 0")


def at_the_end_of(vscode, project, text):
    """Of a new file, which must have a method."""
    file = project.write(f"box{next(serial_numbers)}.bt", text)
    vscode.open(file.name)
    vscode.wait_for_server()
    # Enter follows the language's rules only once the text has been highlighted.
    vscode.page.locator(".view-line span span").get_by_text("=>", exact=True).first.wait_for()
    vscode.press("Control+End")


def suggested(vscode):
    return visible_text(vscode.suggestions)


@pytest.mark.parametrize("line", ["run: b => b value", "of: actor => actor", "get: field => field"])
def test_an_everyday_word_brings_no_suggestion(vscode, project, line):
    at_the_end_of(vscode, project, "Value subclass: Box\n  valueOf: fieldName => 1\n  ")
    vscode.type(line)
    vscode.press("Control+Space")
    vscode.page.locator(".suggest-widget", has_text="No suggestions").wait_for()
    vscode.press("Enter")
    vscode.type("// next")
    eventually_contains(vscode.text, f"  {line}\n  // next")


@pytest.mark.parametrize(("start", "word"), [("sum => self.", "total"), ("state: a :: ", "Set")])
def test_enter_after_a_finished_word_makes_a_new_line(vscode, project, start, word):
    fields = "  state: totalTax = 0\n  state: total = 0\n"
    at_the_end_of(vscode, project, f"Actor subclass: Settler\n{fields}  size => 1\n  ")
    vscode.type(start + word)
    eventually(lambda: visible_text(vscode.suggestions.first).split()[:1] == [word])
    vscode.press("Enter")
    vscode.type("// next")
    eventually_contains(vscode.text, f"  {start}{word}\n  // next")


def test_a_field_is_written_from_its_template_and_typed_with_a_class(vscode, project):
    at_the_end_of(vscode, project, "Actor subclass: Box\n  size => 1\n  ")
    vscode.type("sta")
    eventually_contains(lambda: suggested(vscode), "state")
    vscode.press("Enter")
    eventually_contains(vscode.text, "state: name :: Integer = 0")
    vscode.type("owner")
    vscode.press("Tab")
    vscode.type("Accou")
    vscode.press("Control+Space")
    eventually_contains(lambda: suggested(vscode), "Account")
    vscode.press("Enter")
    eventually_contains(vscode.text, "\n  state: owner :: Account = 0")


@pytest.mark.parametrize("typed", ["mig", "class mig"])
def test_the_hook_is_offered_at_the_depth_of_the_last_body(vscode, project, typed):
    at_the_end_of(vscode, project, "Actor subclass: Box\n  shapeVersion: 2\n  size =>\n    1")
    vscode.type(f"\n{typed}")
    eventually_contains(lambda: suggested(vscode), "migrateFromV1:")
    vscode.press("Enter")
    eventually_contains(vscode.text, "    1\n  class migrateFromV1: old -> Dictionary =>\n    old")


def test_a_character_literal_closes_nothing(vscode, project):
    at_the_end_of(vscode, project, "Object subclass: Box\n  marks => ")
    vscode.type('$" + $( + $[ + ${ + ("a')
    line = eventually_contains(vscode.text, '"a').splitlines()[-1]
    assert line == '  marks => $" + $( + $[ + ${ + ("a")'


@pytest.mark.parametrize(
    ("ending", "next_line"),
    [
        ("", "    // next"),
        ("\n    1\n    ", "  // next"),
        ("\n    a := $(", "    // next"),
        ("\n    a :=\n      1", "    // next"),
        ("\n    a :=\n      b collect: [:each |", "        // next"),
        ("\n    a := b\n      at: 1\n      ", "    // next"),
    ],
)
def test_enter_opens_a_body_and_a_blank_line_ends_it(vscode, project, ending, next_line):
    at_the_end_of(vscode, project, f"Object subclass: Box\n  size =>{ending}")
    vscode.type("\nnext ")
    vscode.press("Control+/")
    assert eventually_contains(vscode.text, "//").splitlines()[-1].rstrip() == next_line


def test_a_deleted_field_is_reported_until_it_is_back(vscode, cart):
    vscode.delete_line(4)
    wait_for_warning(vscode)
    vscode.go_to(1, 18)
    vscode.run("Show or Focus Hover")
    eventually_contains(vscode.hover, "coupon", "btshape", "dropped-without-bump")
    vscode.press("Escape", "Control+Z")
    wait_for_no_warning(vscode)


def test_a_bump_completes_to_its_hook(vscode, cart):
    rename_coupon_by_hand(vscode)
    vscode.go_to(1)
    vscode.press("End")
    vscode.type("\nshapeVersion: 2")
    vscode.press("Escape", "Control+End")
    vscode.type("\n  class mig")
    eventually_contains(lambda: visible_text(vscode.suggestions.first), "migrateFromV1:")
    vscode.press("Enter")
    text = eventually_contains(vscode.text, "\n  class migrateFromV1: old", "#voucher", "#coupon")
    assert "class class" not in text
    wait_for_no_warning(vscode)


def test_hover_shows_the_chain(vscode):
    vscode.open("account.bt")
    vscode.wait_for_server()
    vscode.go_to(1, 18)
    vscode.run("Show or Focus Hover")
    eventually_contains(vscode.hover, "migrateFromV1:", "The owner became the holder")


def test_a_lossy_save_is_written_and_its_warning_leads_to_the_fix(vscode, cart):
    rename_coupon_by_hand(vscode)
    vscode.press("Control+S")
    eventually_contains(vscode.toasts, cart.name, "coupon")
    eventually_contains(cart.file.read_text, "voucher")
    vscode.click_toast_button("Fix")
    vscode.choose_action("Renamed")
    eventually_contains(vscode.text, "shapeVersion: 2", "migrateFromV1:", "#voucher", "#coupon")
    wait_for_no_warning(vscode)


def test_the_save_warning_shows_the_finding_from_another_file(vscode, cart):
    vscode.delete_line(4)
    vscode.press("Control+S")
    eventually_contains(vscode.toasts, cart.name)
    vscode.open("account.bt")
    vscode.click_toast_button("Show")
    eventually_contains(vscode.hover, cart.name, "dropped-without-bump")


def test_saving_a_held_value_leads_to_the_fix_in_its_holder(vscode, project):
    project.write("parcel.bt", "Value subclass: Parcel\n  field: grams :: Integer = 0")
    project.write("depot.bt", "Actor subclass: Depot\n  state: parcels :: List(Parcel) = #()\n")
    project.commit()
    vscode.open("parcel.bt")
    eventually_contains(lambda: visible_text(vscode.lenses), "held by Depot")
    vscode.press("Control+End")
    vscode.type("\nfield: fragile = false")
    vscode.press("Escape", "Control+S")
    eventually_contains(vscode.toasts, "Depot", "parcels")
    vscode.click_toast_button("Fix")
    vscode.choose_action("Parcel")
    eventually_contains(vscode.text, "Depot", "shapeVersion: 2", "Parcel upgrade:")
    wait_for_no_warning(vscode)
    vscode.open("parcel.bt")
    eventually_contains(vscode.text, "class upgrade: stored")


def test_a_quick_fix_drops_the_field(vscode, cart):
    vscode.delete_line(4)
    wait_for_warning(vscode)
    vscode.press("Control+.")
    vscode.choose_action("Drop")
    eventually_contains(vscode.text, "shapeVersion: 2", "removeKey: #coupon")
    wait_for_no_warning(vscode)


def test_the_refactor_menu_bumps_and_converts_a_field(vscode, cart):
    vscode.go_to(3, 10)
    vscode.run("Refactor...")
    vscode.choose_action("convert `total`")
    eventually_contains(vscode.text, "shapeVersion: 2", "migrateFromV1:", "TODO", "#total")


def test_renaming_a_field_reaches_its_subclass_and_migrates_both(vscode, project, cart):
    gift = f"{cart.name} subclass: Gift\n  isFree => self.total =:= 0\n"
    gift_file = project.write("gift.bt", gift)
    project.commit()
    vscode.open("gift.bt")
    vscode.go_to(2, 20)
    vscode.press("F2")
    vscode.page.locator(".rename-box input:focus").fill("sum")
    vscode.press("Enter")
    # VS Code saves the files of a rename that spans several.
    eventually_contains(gift_file.read_text, "self.sum =:= 0", "shapeVersion: 2")
    eventually_contains(cart.file.read_text, "state: sum", "self.sum + price", "migrateFromV1:")


def test_what_a_rename_leaves_stays_in_the_problems_panel(vscode, project):
    project.write("fare.bt", "Value subclass: Fare\n  field: pence = 0\n")
    project.write("meter.bt", "Object subclass: Meter\n  read: thing => thing pence\n")
    project.commit()
    vscode.open("fare.bt")
    vscode.wait_for_server()
    vscode.go_to(2, 11)
    vscode.press("F2")
    vscode.page.locator(".rename-box input:focus").fill("cents")
    vscode.press("Enter")
    eventually_contains(vscode.toasts, "left 1 possible use")
    vscode.click_toast_button("Show Problems")
    panel = vscode.page.locator(".markers-panel")
    eventually_contains(lambda: visible_text(panel), "meter.bt", "may name `pence` of `Fare`")
    vscode.open("meter.bt")
    vscode.go_to(2, 25)
    vscode.press("Control+.")
    vscode.choose_action("Change to")
    eventually_lacks(lambda: visible_text(panel), "may name `pence`")
    vscode.run("View: Toggle Panel Visibility")


def test_the_lens_opens_the_history(vscode):
    vscode.open("account.bt")
    vscode.lenses.filter(has_text="1 migration").click()
    eventually_contains(vscode.preview, "Account", "owner", "holder")


def test_explaining_a_finding(vscode, cart):
    vscode.delete_line(4)
    wait_for_warning(vscode)
    vscode.run("btshape: Explain a Finding")
    eventually_contains(vscode.preview, "shapeVersion")


def test_the_code_of_a_finding_links_to_its_explanation(vscode, cart):
    vscode.delete_line(4)
    wait_for_warning(vscode)
    vscode.go_to(1, 18)
    vscode.run("Show or Focus Hover")
    vscode.page.locator(".monaco-hover a", has_text="dropped-without-bump").click()
    eventually_contains(vscode.preview, "shapeVersion")


def test_an_outside_edit_and_its_commit_are_followed(vscode, project, cart):
    project.write("descendant.bt", f"{cart.name} subclass: Heir\n  state: note = nil\n")
    project.commit()
    vscode.run("View: Close Editor")
    vscode.open("descendant.bt")
    cart.file.write_text(cart.file.read_text().replace(COUPON_LINE, ""))
    wait_for_warning(vscode)
    project.commit()
    wait_for_no_warning(vscode)


def test_a_setting_applies_without_a_restart(vscode, project):
    vscode.open("account.bt")
    eventually_contains(lambda: visible_text(vscode.lenses), "1 migration")
    settings = project.root / ".vscode" / "settings.json"
    settings.parent.mkdir()
    settings.write_text('{"btshape.codeLens": false}')
    eventually_lacks(lambda: visible_text(vscode.lenses), "1 migration")
    settings.write_text("{}")
    eventually_contains(lambda: visible_text(vscode.lenses), "1 migration")


def test_a_restart_is_logged_and_the_new_server_takes_over(vscode, cart):
    vscode.run("btshape: Show Log")
    # Only the last lines are in view, and a request that the restart cuts off adds many.
    vscode.run("View: Clear Output")
    eventually_lacks(vscode.output, "Starting the server with")
    vscode.run("btshape: Restart Server")
    eventually_contains(vscode.output, "Starting the server with")
    vscode.run("View: Toggle Panel Visibility")
    vscode.delete_line(4)
    wait_for_warning(vscode)


def test_an_undo_withdraws_the_save_warning_and_a_repeat_brings_it_back(vscode, cart):
    vscode.delete_line(4)
    vscode.press("Control+S")
    eventually_contains(vscode.toasts, f"'{cart.name}' instances lose 'coupon'")
    # VS Code leaves a toast up for as long as the pointer is on it.
    vscode.page.locator(".notification-toast").hover()
    vscode.press("Control+Z")
    eventually_lacks(vscode.toasts, "coupon")
    vscode.run("Notifications: Show Notifications")
    vscode.page.locator(".notifications-center .monaco-button", has_text="Fix").click()
    eventually_contains(lambda: visible_text(vscode.page.locator("body")), "no longer applies")
    vscode.run("Notifications: Clear All Notifications")
    vscode.delete_line(4)
    vscode.press("Control+S")
    eventually_contains(vscode.toasts, "'coupon'")


def test_the_one_warning_of_a_new_class_leads_to_a_fix(vscode, project):
    file = project.write("lamp.bt", "")
    vscode.open(file.name)
    vscode.wait_for_server()
    vscode.type("Actor subclass: Lamp\nstate: lit = false")
    vscode.press("Escape", "Control+S")
    eventually_contains(file.read_text, "false")
    vscode.go_to(2, 11)
    vscode.press("Control+D")
    vscode.type("glowing")
    vscode.press("Escape", "Control+S")
    eventually_contains(vscode.toasts, "if an earlier save was ever loaded", "'Lamp'", "'lit'")
    eventually_contains(file.read_text, "glowing")
    vscode.click_toast_button("Fix")
    vscode.choose_action("Renamed")
    eventually_contains(vscode.text, "shapeVersion: 2", "#glowing", "#lit")
    wait_for_no_warning(vscode)
