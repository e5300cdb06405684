"""Templates and the names of classes. `‸` marks the cursor."""

from contextlib import contextmanager

import pytest

from btshape.features.completion import completions
from tests.features.test_features import accept
from tests.support import Project

CART = "Actor subclass: Cart\n  state: totalTax = 0\n  state: total = 0\n"
BUMPED = CART.replace("Cart\n", "Cart\n  shapeVersion: 2\n")
PRICE = "Value subclass: Price\n"
OTHERS = "Actor subclass: Account\nsealed Value subclass: AccountId\ntype AccountRef = Account\n"


@pytest.fixture
def at(project):
    @contextmanager
    def place(text):
        path = project.write("src/order_line.bt", text.replace("‸", ""))
        with project.workspace() as workspace:
            workspace.tree.read_package(str(project.root))
            yield workspace, workspace.tree.source(str(path)), text.index("‸")

    project.work(OTHERS)
    return place


@pytest.fixture
def labels(at):
    def offered(text, **options):
        with at(text) as place:
            return [each.label for each in completions(*place, **options)]

    return offered


@pytest.mark.parametrize(
    ("above", "typed", "written"),
    [
        ("", "act", "Actor subclass: OrderLine\n  state: name :: Integer = 0"),
        ("// Doc\n", "value", "Value subclass: OrderLine\n  field: name :: Integer = 0"),
        (f"{CART}  ", "st", "state: name :: Integer = 0"),
        (f"{PRICE}  f => 1\n  ", "field", "field: name :: Integer = 0"),
        (CART, "ign", "  // btshape: ignore dropped-without-bump #field -- reason"),
        (
            f"{BUMPED}  class migrateFromV1: was =>\n    ",
            "movek",
            "(was at: #newName put: (was at: #oldName)) removeKey: #oldName",
        ),
    ],
)
def test_a_template_is_written_where_it_can_stand(at, above, typed, written):
    with at(f"{above}{typed}‸") as place:
        assert accept(*place) == above + written


@pytest.mark.parametrize("word", ["value", "actor", "field", "state", "ignore", "movekey"])
@pytest.mark.parametrize(
    "before",
    [
        "  run: aBlock => aBlock ",
        "  f =>\n    ",
        "  f =>\n    1\n    ",
        "  f => [\n    ",
        "  state: x = Foo ",
        "  state: x =\n    ",
        "  // the ",
    ],
)
@pytest.mark.parametrize("owner", [CART, PRICE])
def test_no_template_follows_an_everyday_word(labels, owner, before, word):
    assert labels(f"{owner}{before}{word}‸") == []


@pytest.mark.parametrize(
    "text",
    [
        f"{CART}  field‸",
        f"{PRICE}  f => 1\n  state‸",
        f"{CART}value‸",
        f"actor‸\n{CART}",
        f"{BUMPED}  class migrateFromV1: m => m‸",
        f"{BUMPED}  class migrateFromV1: old => old move‸",
    ],
)
def test_no_template_is_offered_in_the_wrong_place(labels, text):
    assert labels(text) == []


def test_a_finished_field_comes_first(labels):
    assert labels(f"{CART}  f => self.total‸") == ["total", "totalTax"]


@pytest.mark.parametrize("line", ["Acc‸", "typed sealed Acc‸", "Acc‸ount subclass: Saver"])
def test_a_header_is_offered_what_can_be_extended(labels, line):
    assert labels(line) == ["Account"]


@pytest.mark.parametrize(
    "line",
    [
        "  state: a :: Acc‸",
        "  state: a :: Acc‸ = nil",
        "  state: a :: Nil | Acc‸",
        "  state: a :: Dictionary(String, List(Acc‸))",
        "  state: a :: List(String) | #none | Acc‸",
        "  state: a :: shop@Acc‸",
        "  pay: a :: Integer to: b :: Acc‸",
        "  owner -> Acc‸ => nil",
        "type Payer = Acc‸",
    ],
)
def test_an_annotation_is_offered_classes_and_aliases(labels, line):
    assert labels(CART + line) == ["Account", "AccountId", "AccountRef"]


def test_the_standard_library_and_type_parameters_are_offered(labels):
    assert "Actor" in labels("Ac‸")
    assert labels(f"{CART}  state: a :: Integ‸") == ["Integer"]
    assert labels("Integ‸") == []
    assert labels("Value subclass: Box(T)\n  field: a :: T‸")[0] == "T"


@pytest.mark.parametrize(
    "line",
    ["  f => Acc‸", "  state: a :: Integer = Acc‸", "  // a :: Acc‸", "  f => [:a :: Nil | a‸"],
)
def test_no_class_is_offered_elsewhere(labels, line):
    assert labels(CART + line) == []


def test_a_class_of_an_unrelated_package_is_not_offered(project, at):
    Project(project.root / "other", git=False).work("Actor subclass: Accrual\n")
    with at("Acc‸") as (workspace, *place):
        workspace.tree.read_package(str(project.root / "other"))
        assert [each.label for each in completions(workspace, *place)] == ["Account"]


def test_a_large_project_is_offered_a_part_at_a_time(project, labels):
    project.work("".join(f"Actor subclass: Zone{number:03}\n" for number in range(300)))
    assert labels("Zo‸") == [f"Zone{number:03}" for number in range(50)]
    assert labels("Zone29‸") == [f"Zone29{digit}" for digit in range(10)]


def test_names_can_be_left_to_the_official_server(labels):
    assert labels(f"{CART}  state: a :: Acc‸", with_names=False) == []
    assert labels(f"{CART}  f => self.‸", with_names=False) == []
    hook = f"{BUMPED}  class migrateFromV1: old => old at: #‸"
    assert labels(hook, with_names=False) == ["#totalTax", "#total"]
