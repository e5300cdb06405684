"""Replay on the terms that the real runtime wrote, with the classes that it ran."""

import json
import shutil

import pytest

from btshape.evaluator.values import Dict, symbol
from btshape.storage.encoding import encode
from btshape.storage.term_files import Terms
from tests.oracle.terms import SAMPLES
from tests.storage.erlang import erl, read_back

TERMS = SAMPLES.parent / "recorded" / "terms"
INDEX = json.loads((TERMS / "index.json").read_text("utf-8"))
# Makes of a recorded term what a node of October 2026 or later writes.
TAG_STRINGS = """Tag = fun
    T(B) when is_binary(B) -> {beamtalk_string, B};
    T(L) when is_list(L) -> lists:map(T, L);
    T(M) when is_map(M) -> maps:from_list([{T(K), T(V)} || {K, V} <- maps:to_list(M)]);
    T(Other) -> Other
end"""
SHOUTING_CART = """\
Actor subclass: Cart
  shapeVersion: 2
  state: owner :: String = ""
  state: items :: List(String) = #()
  class migrateFromV1: old => old at: #owner put: (old at: #owner) ++ "!"
"""


@pytest.fixture
def shop(project):
    shutil.copytree(SAMPLES / "src", project.root / "src")
    return project


def recorded(name):
    return TERMS / f"{name}.term"


def replayed(project, *arguments):
    result = project.run("replay", *arguments, "--format", "json")
    return result.status, result.json


def outcome(project, path):
    """The status, and the name that the one entry goes by."""
    status, report = replayed(project, path)
    (entry,) = report["classes"]
    return status, entry["name"]


def move(project, old, new):
    project.write(new, (project.root / old).read_text("utf-8"))
    (project.root / old).unlink()


def from_module(project, module):
    """The recorded state of a Counter, had it been compiled elsewhere."""
    (state,) = Terms(recorded("actor-fresh").read_bytes())
    items = state.items | {symbol("__class_mod__"): symbol(module)}
    return project.write("state.etf", encode(Dict(items)))


def tagged(project, name, options="[]"):
    term = f"Tag({read_back(recorded(name))})"
    erl(
        project.root,
        f'{TAG_STRINGS}, file:write_file("new.etf", term_to_binary({term}, {options}))',
    )
    return "new.etf"


@pytest.mark.parametrize("name", INDEX)
def test_every_recorded_term_fits_its_class(shop, name):
    status, report = replayed(shop, recorded(name))
    (entry,) = report["classes"]
    assert (status, entry["name"], entry["migrated"]) == (0, INDEX[name]["class"], 1)
    assert entry["dropped"] == entry["defaulted"] == entry["mistyped"] == {}


def test_a_state_meets_the_hooks_of_its_class(shop):
    shop.commit().write("src/Cart.bt", SHOUTING_CART)
    out = shop.run("replay", recorded("actor-after-messages"), "--against", "main").out
    assert "Cart v1 -> v2: 1 migrated\n  dropped: total 1x\n" in out
    assert '"Åse" at the base, "Åse!" now' in out
    shop.write("src/Cart.bt", SHOUTING_CART.replace("at: #owner)", "at: #user)"))
    assert "1 left suspended" in shop.run("replay", recorded("actor-after-messages")).out


def test_values_are_stale_at_any_depth_even_in_a_result(shop):
    shop.write("src/Money.bt", "Value subclass: Money\n  field: cents :: Integer = 0\n")
    assert replayed(shop, recorded("actor-in-subfolder"))[1]["stale"] == 2
    assert replayed(shop, recorded("value-nested"))[1]["stale"] == 5


def test_the_module_tells_namesakes_apart(shop):
    shop.write("src/archive/OpenInvoice.bt", "typed Actor subclass: OpenInvoice\n  state: n\n")
    assert outcome(shop, recorded("actor-in-subfolder")) == (0, "bt@shop@billing@open_invoice")


def test_a_moved_class_is_found_unless_it_has_a_namesake(shop):
    move(shop, "src/Counter.bt", "src/counting/counter.bt")
    assert outcome(shop, recorded("actor-fresh")) == (0, "Counter")
    shop.write("src/archive/Counter.bt", "Actor subclass: Counter\n")
    assert outcome(shop, recorded("actor-fresh")) == (2, "bt@shop@counter")


def test_a_class_that_is_gone_is_not_taken_for_a_namesake(shop):
    move(shop, "src/Counter.bt", "test/Counter.bt")
    shop.write("../x/beamtalk.toml", '[package]\nname = "x"\n')
    shop.write("../x/src/Counter.bt", "Actor subclass: Counter\n")
    shop.write("beamtalk.toml", '[package]\nname = "shop"\n[dependencies]\nx = {path = "../x"}')
    assert outcome(shop, recorded("actor-fresh")) == (1, "bt@shop@counter")


@pytest.mark.parametrize("folder", ["../x", "_build/deps/x"])
def test_an_actor_of_a_dependency(project, folder):
    entry = '{path = "../x"}' if folder == "../x" else '"1.0.0"'
    project.write("beamtalk.toml", f'[package]\nname = "shop"\n[dependencies]\nx = {entry}')
    project.write(".gitignore", "_build\n")
    state = from_module(project.commit("Actor subclass: Till\n"), "bt@x@counter")
    assert outcome(project, state) == (2, "bt@x@counter")
    project.write(f"{folder}/beamtalk.toml", '[package]\nname = "x"\n')
    project.write(f"{folder}/src/Counter.bt", "Actor subclass: Counter\n  state: count = 0\n")
    assert outcome(project, state) == (0, "Counter")
    assert replayed(project, state, "--against", "main")[1]["against"]["different"] == 0


@pytest.mark.parametrize(
    ("path", "module"),
    [
        ("test/fixtures/Counter.bt", "bt@shop@test@fixtures@counter"),
        ("examples/Counter.bt", "bt@counter"),
        ("src/MyApp/V2Parts/Counter.bt", "bt@shop@my_app@v2parts@counter"),
    ],
)
def test_modules_of_other_folders(shop, path, module):
    shop.write(path, "Actor subclass: Counter\n")
    _, report = replayed(shop, from_module(shop, module))
    assert report["classes"][0]["dropped"] == {"count": 1}


@pytest.mark.parametrize("text", ["Value subclass: Counter\n", "Actor subclass:\n"])
def test_a_state_without_an_actor_class_is_not_evaluated(shop, text):
    shop.write("src/Counter.bt", text)
    assert outcome(shop, recorded("actor-fresh"))[0] == 2


@pytest.mark.parametrize("options", ["[{minor_version, 1}]", "[{minor_version, 2}, compressed]"])
@pytest.mark.parametrize("name", ["value-collections", "actor-collections"])
def test_both_eras_hold_the_same_values(project, name, options):
    current = (project.root / tagged(project, name, options)).read_bytes()
    assert list(Terms(current)) == list(Terms(recorded(name).read_bytes()))


def test_the_reports_give_each_files_era(shop):
    files = [recorded("actor-after-messages"), tagged(shop, "actor-after-messages")]
    status, report = replayed(shop, *files, recorded("value-flat"))
    assert status == 0
    assert [(each["strings"], each["current_node_sees"]) for each in report["files"]] == [
        ("untagged", "Binary"),
        ("tagged", "String"),
        ("none", None),
    ]
    old, new = (shop.run("replay", each).out for each in files)
    assert "would see Binaries" in old and "since October" not in old
    assert "since October 2026, in new.etf" in new and "Binaries" not in new
    assert "October" not in shop.run("replay", recorded("value-flat")).out


def test_beside_a_tag_a_bare_binary_is_no_string(shop):
    (state,) = Terms(recorded("actor-after-messages").read_bytes())
    shop.write("mixed.etf", encode(Dict(state.items | {symbol("owner"): b"Bo"})))
    assert replayed(shop, "mixed.etf")[1]["classes"][0]["mistyped"] == {"owner": 1}


def test_pack_tags_strings(shop):
    given = INDEX["actor-after-messages"]["keys"]
    pairs = ", ".join(f"#{key} => {given[key]}" for key in ("owner", "items", "total"))
    assert shop.run("pack", "Cart", f"#{{{pairs}}}", "-o", "cart.etf").status == 0
    fields = f"maps:remove('__class_mod__', Tag({read_back(recorded('actor-after-messages'))}))"
    same = f"{read_back('cart.etf')} =:= {{beamtalk_shape, 'Cart', 1, {fields}}}"
    assert erl(shop.root, f'{TAG_STRINGS}, io:format("~w", [{same}])') == "true"
