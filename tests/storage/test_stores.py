"""Replay on logs that the real runtime appended to, and on folders of them."""

import gc
import os
import shutil
import zlib

import pytest

from btshape.evaluator.values import Dict, Instance, symbol
from btshape.storage.encoding import encode
from btshape.storage.term_files import Terms
from tests.oracle.terms import SAMPLES
from tests.storage.erlang import written
from tests.storage.test_recorded import recorded, replayed
from tests.storage.test_replay import made_here, reasons, totals
from tests.storage.test_terms import peak_memory

STORES = SAMPLES.parent / "recorded" / "stores"
RENAMED_MONEY = """\
Value subclass: Money
  field: amount :: Integer = 0
  field: currency :: Symbol = #eur
"""
MONEY_UPGRADER = """\
  class upgrade: stored -> Money =>
    fields := Erlang maps remove: #'$beamtalk_class' with: stored
    (fields includesKey: #cents) ifFalse: [^self new: fields]
    self new: ((fields at: #amount put: (fields at: #cents)) removeKey: #cents)
"""
UPGRADER = """\
  class upgrade: stored =>
    fields := Erlang maps remove: #'$beamtalk_class' with: stored
    {}
"""


@pytest.fixture
def shop(project):
    shutil.copytree(SAMPLES / "src", project.root / "src")
    shutil.copytree(STORES, project.root / "data")
    return project.commit()


def log(name):
    return (STORES / f"{name}.log").read_bytes()


def rename_cents(shop, upgrader=MONEY_UPGRADER):
    shop.write("src/Money.bt", RENAMED_MONEY + upgrader)


def edit(shop, name, old="", new="", upgrader=None):
    (path,) = shop.root.glob(f"src/**/{name}.bt")
    text = path.read_text().replace(old, new)
    path.write_text(text + UPGRADER.format(upgrader) if upgrader else text)


def entry(report, name):
    (found,) = (each for each in report["classes"] if each["name"] == name)
    return found


def held(report):
    return {
        f"{each['class']}.{each['name']}": (each["status"], each["terms"], each["instances"])
        for each in report["fields"]
    }


# ---- Logs ----


@pytest.mark.parametrize(("name", "terms"), [("values", 3), ("batches", 5), ("wallet", 1)])
def test_every_term_of_a_log_is_replayed(shop, name, terms):
    status, report = replayed(shop, f"data/{name}.log")
    assert (status, totals(report), report["torn"], report["fields"]) == (0, (terms, 0, 0), [], [])


def compressed(term):
    return b"\x83P" + (len(term) - 1).to_bytes(4) + zlib.compress(term[1:])


@pytest.mark.parametrize(
    "last",
    [log("wallet"), compressed(log("wallet")), encode((1, "two", 3))],
    ids=["value", "compressed", "list"],
)
def test_a_log_that_is_cut_anywhere_gives_only_its_whole_terms(last):
    whole = log("values")
    for size in range(1, len(last)):
        terms = Terms(whole + last[:size])
        assert len(list(terms)) == 3
        assert terms.tear == ("it is truncated", 3, len(whole), size)


def test_compressed_and_plain_terms_may_alternate(tmp_path):
    texts = [f'{{{n}, binary:copy(<<"a">>, {size})}}' for n, size in enumerate((900, 1, 200_000))]
    stored = written(tmp_path, texts, "[compressed]")
    assert [each[1:2] == b"P" for each in stored] == [True, False, True]
    terms = Terms(b"".join(stored * 2))
    assert [(each.elements[0], len(each.elements[1])) for each in terms] == [
        (0, 900),
        (1, 1),
        (2, 200_000),
    ] * 2
    assert terms.tear is None


def test_a_torn_log_is_reported_with_what_came_before(shop):
    size = len(log("values"))
    shop.write("torn.log", log("values") + log("wallet")[:40])
    assert shop.run("replay", "torn.log").out.startswith(
        "OrderLine, bare: 3 matching\n\n"
        f"torn.log is torn after 3 terms, at byte {size}. "
        "What follows (40 bytes) was not replayed: it is truncated.\n"
    )
    status, report = replayed(shop, "torn.log")
    assert (status, totals(report)) == (2, (3, 0, 0))
    assert report["torn"] == [
        {
            "file": "torn.log",
            "reason": "it is truncated",
            "terms_before": 3,
            "offset": size,
            "unread_bytes": 40,
        }
    ]
    edit(shop, "OrderLine", "sku", "code")
    assert replayed(shop, "torn.log")[0] == 1


def test_a_tail_of_zeros_is_a_tear(shop):
    shop.write("torn.log", log("values") + bytes(512))
    (tear,) = replayed(shop, "torn.log")[1]["torn"]
    assert (tear["reason"], tear["unread_bytes"]) == ("it does not start as a term", 512)


def test_a_torn_log_is_no_evidence_for_retiring_a_version(shop):
    edit(shop, "Money", "Money\n", "Money\n  shapeVersion: 2\n")
    current = encode(made_here("Money", 2))
    assert replayed(shop, shop.write("log", current))[1]["unseen"] == {"Money": [1]}
    assert replayed(shop, shop.write("log", current + current[:9]))[1]["unseen"] == {}


# ---- Folders ----


def test_a_folder_is_read_at_any_depth_and_other_files_are_named(shop):
    shop.write("data/old/2025/values.log", log("values"))
    shop.write("data/README", "Do not delete.")
    shop.write("data/fresh.log", "")
    os.mkfifo(shop.root / "data/pipe")
    os.symlink("..", shop.root / "data/up")
    status, report = replayed(shop, "data", "data/values.log")
    assert (status, entry(report, "OrderLine")["count"], len(report["files"])) == (0, 6, 6)
    assert report["skipped"] == ["data/README", "data/fresh.log", "data/pipe", "data/up"]
    assert "no terms: data/README, data/fresh.log, data/pipe" in shop.run("replay", "data").out


def test_a_torn_first_term_does_not_stop_a_folder(shop):
    shop.write("data/new.log", log("batches")[:90])
    status, report = replayed(shop, "data")
    (tear,) = report["torn"]
    assert (status, tear["file"], tear["terms_before"]) == (2, "data/new.log", 0)


def test_a_folder_with_no_terms_is_no_pass(shop):
    result = shop.run("replay", "src")
    assert (result.status, result.out, "No file in src" in result.err) == (2, "", True)


def test_memory_is_that_of_one_file(shop):
    term = encode(Instance("Money", Dict({symbol("cents"): bytes(2_000_000)})))
    for index in range(12):
        shop.write(f"many/{index}", term)
    shop.run("replay", "many/0")  # so that imports do not count
    gc.disable()
    try:
        _, one = peak_memory(lambda: shop.run("replay", "many/0"))
        _, all_of_them = peak_memory(lambda: shop.run("replay", "many"))
    finally:
        gc.enable()
    assert all_of_them < one + len(term)


# ---- Values inside other terms ----


def test_values_are_found_in_any_term(shop):
    status, report = replayed(shop, "data/holders.log")
    assert (status, totals(report), report["plain"]) == (0, (3, 0, 0), 1)
    assert entry(report, "Money")["count"] == 7
    rename_cents(shop, upgrader="")
    status, report = replayed(shop, "data/holders.log")
    assert (status, totals(report), entry(report, "Money")["failed"]) == (1, (0, 3, 0), 7)
    assert held(report) == {"Money.cents": ("retired", 3, 7)}


def test_envelopes_and_actor_states_are_found_in_a_dictionary(shop):
    (state,) = Terms(recorded("actor-fresh").read_bytes())
    shop.write("dump", encode(Dict({"a": state, "b": (made_here("Money", 1),)})))
    status, report = replayed(shop, "dump")
    assert (status, totals(report)) == (0, (1, 0, 0))
    assert [(each["name"], each["version"]) for each in report["classes"]] == [
        ("Counter", 1),
        ("Money", 1),
    ]


def test_plain_data_alone_is_no_pass(shop):
    result = shop.run("replay", shop.write("plain", encode(Dict({symbol("sku"): "tea"}))))
    assert (result.status, result.out, "--as CLASS" in result.err) == (2, "", True)


# ---- Upgraders ----


@pytest.mark.parametrize(("name", "count"), [("values", 3), ("holders", 7), ("wallet", 3)])
def test_stored_values_go_through_their_upgrader(shop, name, count):
    rename_cents(shop)
    status, report = replayed(shop, f"data/{name}.log")
    money = entry(report, "Money")
    assert (status, money["migrated"], money["through_upgrader"]) == (0, count, count)


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        ("self new: fields", 1, "after `upgrade:`, it still has `cents`"),
        ("fields", 1, "`upgrade:` answers a `Dictionary`, not a `Money`"),
        ("stored amount", 1, "on line 6, key not found: a stored `Money` lacks `amount`"),
        ('self new: #{#amount => "1"}', 1, "it has another type in `amount`"),
        ("Erlang rates convert: fields", 2, "`Erlang rates convert:` cannot be followed"),
        ("self new: (", 2, "`upgrade:` does not parse"),
    ],
)
def test_an_upgrader_must_give_a_current_instance(shop, body, status, reason):
    rename_cents(shop, UPGRADER.format(body))
    actual, report = replayed(shop, "data/batches.log")
    (given,) = reasons(entry(report, "Money"))
    assert (actual, report["migrated"]) == (status, 0)
    assert given.endswith(reason)


def test_an_upgrader_that_forgets_a_value_shows_the_default(shop):
    rename_cents(shop, UPGRADER.format("self new: (fields removeKey: #cents)"))
    assert shop.run("replay", "data/batches.log").out.startswith(
        "Money, bare: 5 upgraded\n  defaulted: amount 5x\n"
    )


def test_the_outermost_upgrader_answers_for_what_it_holds(shop):
    rename_cents(shop)
    edit(shop, "OrderLine", upgrader="self new: fields")
    status, report = replayed(shop, "data/values.log")
    assert (status, reasons(entry(report, "OrderLine"))) == (
        1,
        ["after `upgrade:`, a `Money` in it lacks `amount` and still has `cents`"],
    )
    calling = "new: (fields at: #price put: (Money upgrade: (fields at: #price)))"
    edit(shop, "OrderLine", "new: fields", calling)
    status, report = replayed(shop, "data/values.log")
    assert (status, [each["name"] for each in report["classes"]]) == (0, ["OrderLine"])


@pytest.mark.parametrize(
    ("coins", "last", "status"),
    [
        ("collect: [:m | Money upgrade: m]", "map: [:m | Money upgrade: m]", 0),
        ("collect: [:m | Money upgrade: m]", "yourself", 1),
        ("collect: [:m | m]", "map: [:m | Money upgrade: m]", 1),
        ("asList sort asSet", "map: [:m | Money upgrade: m]", 2),
    ],
)
def test_sets_and_results_must_be_upgraded_too(shop, coins, last, status):
    rename_cents(shop)
    changes = f"#{{#coins => ((fields at: #coins) {coins}), #last => ((fields at: #last) {last})}}"
    edit(shop, "Wallet", upgrader=f"self new: (fields merge: {changes})")
    assert replayed(shop, "data/wallet.log")[0] == status


def test_an_actor_or_an_envelope_calls_no_upgrader(shop):
    rename_cents(shop)
    money = next(iter(Terms(log("batches"))))
    shop.write("envelope", encode(made_here("OrderLine", 1, price=money)))
    status, report = replayed(shop, recorded("actor-in-subfolder"), "envelope")
    assert (status, report["stale"], entry(report, "Money")["through_upgrader"]) == (1, 3, 0)


def test_against_sees_a_changed_upgrader_inside_a_holder(shop):
    rename_cents(shop)
    shop.commit()
    edit(shop, "Money", "(fields at: #cents)", "(fields at: #cents) * 10")
    compared = replayed(shop, "data/values.log", "data/holders.log", "--against", "main")[1]
    assert compared["against"] == {"ref": "main", "same": 1, "different": 5, "unknown": 0}


# ---- Plain Dictionaries ----

AS_LINES = ("data/dictionaries.log", "--as", "OrderLine")


def test_dictionaries_are_read_as_new_would(shop):
    assert shop.run("replay", *AS_LINES).out.startswith(
        "OrderLine, from Dictionaries: 3 matching\n  defaulted: price 2x, quantity 1x\n"
    )
    rename_cents(shop, upgrader="")
    status, report = replayed(shop, *AS_LINES)
    assert (status, totals(report), report["stale"]) == (1, (3, 0, 0), 1)


@pytest.mark.parametrize(
    ("quantity", "failed", "reason"),
    [
        ("count :: Integer = 1", 2, "still has `quantity`"),
        ('quantity :: String = ""', 2, "has another type in `quantity`"),
        ("quantity :: Integer", 1, "lacks `quantity`"),
        ("quantity :: Integer | Nil", 0, None),
        ("quantity", 0, None),
    ],
)
def test_what_new_makes_of_a_dictionary_must_match(shop, quantity, failed, reason):
    edit(shop, "OrderLine", "quantity :: Integer = 1", quantity)
    lines = entry(replayed(shop, *AS_LINES)[1], "OrderLine")
    expected = [f"after `new:`, it {reason}"] if reason else []
    assert (lines["failed"], reasons(lines)) == (failed, expected)


def test_dictionaries_go_through_the_upgrader(shop):
    moved = "fields at: #code put: (fields at: #sku)"
    edit(shop, "OrderLine", "sku", "code", upgrader=f"self new: (({moved}) removeKey: #sku)")
    status, report = replayed(shop, *AS_LINES)
    lines = entry(report, "OrderLine")
    assert (status, lines["dictionaries"], lines["through_upgrader"]) == (0, 3, 3)
    assert held(report) == {"OrderLine.sku": ("retired", 3, 3)}


@pytest.mark.parametrize(("name", "message"), [("Cart", "takes a Value"), ("Mony", "`Money`?")])
def test_as_needs_a_value_class(shop, name, message):
    result = shop.run("replay", "data", "--as", name)
    assert (result.status, result.out, message in result.err) == (2, "", True)


# ---- Retired and deprecated fields ----


def test_terms_are_counted_for_each_retired_or_deprecated_field(shop):
    edit(shop, "OrderLine", "  field: sku", "  field: note = nil\n  field: sku")
    shop.commit()
    edit(shop, "OrderLine", "  field: note = nil\n", "")
    edit(shop, "OrderLine", "  field: quantity", "  /// Deprecated: one each.\n  field: quantity")
    edit(shop, "Money", "  field: cents", "  /// Deprecated: use amount.\n  field: cents")
    assert (
        "Retired and deprecated fields:\n"
        "  Money.cents, deprecated: in 3 of 3 terms, 2x with a value other than the default\n"
        "  OrderLine.note, retired: in none of 3 terms\n"
        "  OrderLine.quantity, deprecated: in 3 of 3 terms, always with the default\n"
    ) in shop.run("replay", "data/values.log").out


def test_a_key_that_no_record_has_is_retired_too(shop):
    shop.write("old", encode((made_here("Money", 1, euros=1), made_here("Money", 1))))
    assert replayed(shop, "old")[1]["fields"] == [
        {
            "class": "Money",
            "name": "euros",
            "status": "retired",
            "terms": 1,
            "instances": 1,
            "terms_with_class": 2,
            "not_default": None,
        }
    ]


def test_fields_are_counted_inside_a_term_that_fails(shop):
    rename_cents(shop, upgrader="")
    edit(shop, "OrderLine", "sku", "code")
    report = replayed(shop, "data/values.log", recorded("actor-in-subfolder"))[1]
    assert held(report) == {"Money.cents": ("retired", 4, 5), "OrderLine.sku": ("retired", 4, 4)}
