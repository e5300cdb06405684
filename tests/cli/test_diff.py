"""`btshape diff`, and the rollback that `migrate` tries."""

import io
import json
import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from tests.support import Project, partial_clone, source

V1 = """
Actor subclass: Cart
  state: total :: Integer = 0
  state: coupon :: String | Nil = nil
"""
V2 = """
Actor subclass: Cart
  shapeVersion: 2
  state: total :: Integer = 0

  /// Dollars become cents.
  class migrateFromV1: old =>
    (old at: #total put: (old at: #total) * 100) removeKey: #coupon
"""
TOTAL = "state: total :: Integer = 0"
COUPON = "state: coupon :: String | Nil = nil"


def cart(*lines, hook=None):
    if hook:
        lines = ("shapeVersion: 2", *lines, f"class migrateFromV1: old => {hook}")
    return "\n  ".join(["Actor subclass: Cart", *lines]) + "\n"


def classes(project, *sides):
    result = project.run("diff", *sides, "--format", "json")
    assert result.status == 0, result.err
    return {each["name"]: each for each in result.json["classes"]}


def has(entry, **expected):
    assert {key: entry[key] for key in expected} == expected


def release(project, name, version, fields, steps=()):
    hooks = {str(step): f"migrateFromV{step}:" for step in steps}
    entry = {"version": version, "fields": fields, "migrations": hooks}
    project.write(name, json.dumps({"schema": 1, "shapes": {"Cart": entry}}))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "shop").commit(V1)


def test_the_manual_shows_the_real_text(project):
    project.git("tag", "v1.4")
    manual = (Path(__file__).parents[2] / "docs/reviewing.md").read_text(encoding="utf-8")
    shown = manual.partition("$ btshape diff v1.4\n")[2].partition("```")[0]
    assert project.work(V2).run("diff", "v1.4") == (0, shown, "")


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (
            V2,
            {
                "dropped": ["coupon"],
                "converted": ["total"],
                "upgrade": "safe",
                "rollback": "faulty",
            },
        ),
        (
            cart(TOTAL, COUPON, "state: note = nil"),
            {"added": ["note"], "upgrade": "safe", "rollback": "safe", "rollback_loses": ["note"]},
        ),
        (cart(TOTAL), {"dropped": ["coupon"], "upgrade": "faulty", "to_version": 1}),
        (cart(TOTAL, hook="old removeKey: #coupon"), {"upgrade": "safe", "rollback": "safe"}),
        (
            cart("state: sum :: Integer = 0", COUPON, hook="old at: #sum put: (old at: #total)"),
            {
                "added": [],
                "dropped": [],
                "renamed": {"total": "sum"},
                "rollback": "faulty",
                "rollback_loses": ["sum"],
            },
        ),
        (
            cart(
                TOTAL,
                "state: has = false",
                hook="old at: #has put: ((old at: #coupon) ifNil: [false] ifNotNil: [:c | true])",
            ),
            {"renamed": {"coupon": "has"}, "rollback": "faulty"},
        ),
        (
            cart(
                "state: both = nil",
                hook="old at: #both put: #((old at: #total), (old at: #coupon))",
            ),
            {"moved": {"total": ["both"], "coupon": ["both"]}, "rollback": "faulty"},
        ),
        (
            cart(TOTAL, COUPON, "state: tax = 0", hook="old at: #tax put: (old at: #total) * 2"),
            {"converted": [], "rollback": "safe", "rollback_loses": ["tax"]},
        ),
        (
            cart(
                TOTAL,
                'state: coupon :: String = ""',
                hook='old at: #coupon put: ((old at: #coupon) ifNil: [""])',
            ),
            {"retyped": ["coupon"], "converted": ["coupon"], "rollback": "faulty"},
        ),
        (
            cart(
                TOTAL,
                COUPON,
                hook="(old at: #total) > 9 ifTrue: [old at: #total put: 9] ifFalse: [old]",
            ),
            {"converted": ["total"], "rollback": "faulty"},
        ),
        (
            cart("state: total :: Integer | Nil = 0", COUPON),
            {"retyped": ["total"], "upgrade": "safe", "rollback": "not checked"},
        ),
        (
            cart(TOTAL, COUPON, hook="Erlang shop convert: old"),
            {"upgrade": "not checked", "rollback": "not checked"},
        ),
        (
            cart('state: total :: String = ""', COUPON, "// btshape: ignore retyped-without-bump"),
            {"upgrade": "not checked", "rollback": "faulty"},
        ),
        (
            cart(TOTAL, "// btshape: ignore dropped-without-bump"),
            {"upgrade": "safe", "upgrade_reasons": ["Drops what is in `coupon` on purpose."]},
        ),
        (
            cart(TOTAL, COUPON, hook="old at: #total put: (Erlang shop valid: (old at: #total))"),
            {"converted": [], "rollback": "not checked"},
        ),
        (
            cart(
                TOTAL,
                COUPON,
                "state: b = 0",
                hook="(old at: #b put: (old at: #total)) removeKey: #total",
            ),
            {"moved": {"total": ["b"]}, "converted": [], "rollback": "faulty"},
        ),
        (
            "Actor subclass: Cart native: impl",
            {"upgrade": "not checked", "rollback": "not checked"},
        ),
        (
            V1.replace("Actor", "Value").replace("state:", "field:"),
            {"upgrade": "not checked", "rollback": "not checked"},
        ),
        (cart("state: total :: Integer = 5", COUPON), {"defaults": {"total": ["0", "5"]}}),
    ],
)
def test_the_answers(project, after, expected):
    has(classes(project.work(after))["Cart"], **expected)


def test_a_rollback_fails_where_the_old_field_has_no_default(tmp_path):
    project = Project(tmp_path).commit("typed " + cart(TOTAL, "state: id :: Integer"))
    entry = classes(project.work(cart(TOTAL, hook="old removeKey: #id")))["Cart"]
    assert entry["rollback"] == "faulty"
    assert "Reconcile fails" in entry["rollback_reasons"][0]


def test_methods_layout_and_a_rewritten_hook_are_no_change(project):
    text = source(V2).replace("old", "data").replace("= 0", "=  (0)") + "\n  size => 1\n"
    result = project.commit(V2).work(text).run("diff")
    assert result == (
        0,
        "No field, version or hook changes between the base and the working tree.\n",
        "",
    )


def test_a_changed_hook_shows_an_input_and_both_results(project):
    entry = classes(project.commit(V2).work(V2.replace("100", "10")), "HEAD")["Cart"]
    (hook,) = entry["hooks"]
    has(hook, step=1, state="changed", doc="Dollars become cents.")
    assert "gave `#{#total => 100}` and now gives `#{#total => 10}`" in hook["detail"]
    assert entry["upgrade"] == "faulty"


def test_a_severity_that_is_off_does_not_make_an_upgrade_safe(project):
    project.settings('[severity]\ndropped-without-bump = "off"')
    has(classes(project.work(cart(TOTAL)))["Cart"], upgrade="faulty")


def test_two_refs_are_compared_directly_and_the_working_tree_plays_no_part(project):
    project.git("branch", "other")
    project.commit(cart(TOTAL, COUPON, "state: mine = 1"))
    project.git("checkout", "-q", "other")
    project.commit(V2).work("Actor subclass: Unrelated\n  state: n = 0")
    project.settings('exclude = ["src"]')
    reasons = [
        "Drops what is in `coupon` on purpose.",
        "Drops what is in `mine`, which no hook mentions.",
    ]
    has(
        classes(project, "main", "other")["Cart"],
        dropped=["coupon", "mine"],
        upgrade_reasons=reasons,
    )
    assert [*classes(project, "other~1", "other")] == ["Cart"]
    has(classes(project, "other", "other~1")["Cart"], upgrade="faulty", rollback="not checked")
    assert classes(project, "main", "main") == {}


def test_new_removed_moved_and_inheriting_classes(tmp_path):
    family = (
        "abstract Actor subclass: Base\n  state: a = 0\n{}Base subclass: One\nBase subclass: Two\n"
    )
    project = Project(tmp_path).commit(
        V1 + family.format("") + "Actor subclass: Gone\n  state: n = 0"
    )
    project.work(V1 + family.format("  state: b = 0\n") + "Value subclass: Tag\n  field: n = 0")
    project.path("Cart").rename(project.root / "src/basket.bt")
    found = classes(project)
    assert [*found] == ["Gone", "One", "Two", "Tag"]
    has(found["Gone"], to_version=None, dropped=["n"], upgrade="not checked")
    has(found["Tag"], from_version=None, added=["n"], refused_by_old_nodes=True)
    assert "\nOne, Two  still v1\n" in project.run("diff").out


MONEY = "Value subclass: Money\n  field: cents :: Integer = 0\n"
WALLET = "Actor subclass: Wallet\n{}  state: cash :: Money = Money new\n"


@pytest.mark.parametrize(
    ("hook", "answer"),
    [
        (None, "faulty"),
        ("old at: #cash put: (Money cents: ((old at: #cash) fieldAt: #cents) unit: #eur)", "safe"),
        ('self error: "TODO: rebuild"', "not checked"),
    ],
)
def test_a_held_value_is_as_safe_as_its_holder(tmp_path, hook, answer):
    project = Project(tmp_path).commit(MONEY + WALLET.format(""))
    wallet = WALLET.format("  shapeVersion: 2\n" if hook else "")
    wallet += f"  class migrateFromV1: old => {hook}\n" if hook else ""
    entry = classes(project.work(MONEY + "  field: unit = #eur\n" + wallet))["Money"]
    assert entry["upgrade"] == answer
    assert [(home["kind"], home["via"]) for home in entry["homes"]] == [("held", "Wallet")]


def test_a_holder_is_listed_for_a_value_that_changed_in_a_dependency(tmp_path):
    project = Project(tmp_path)
    project.write("lib/beamtalk.toml", '[package]\nname = "lib"\nversion = "0.1.0"\n')
    project.write("lib/src/Money.bt", MONEY)
    manifest = (
        '[package]\nname = "app"\nversion = "0.1.0"\n[dependencies]\nlib = { path = "../lib" }\n'
    )
    project.write("app/beamtalk.toml", manifest)
    project.write("app/src/Wallet.bt", WALLET.format(""))
    project.commit().write("lib/src/Money.bt", MONEY + "  field: unit = #eur\n")
    (entry,) = project.run("diff", "--format", "json", cwd="app").json["classes"]
    has(entry, name="Wallet", upgrade="faulty")


def test_a_rolling_deploy_names_wrappers_and_jumps(tmp_path):
    order = "Value subclass: Order\n  field: price :: Money = Money new\n"
    project = Project(tmp_path).commit(MONEY + order)
    text = project.work(MONEY.replace("\n", "\n  shapeVersion: 3\n", 1) + order).run("diff").out
    assert "Old nodes refuse new envelopes of `Money` and `Order`." in text
    assert "More than one version at once: `Money` by 2." in text


def test_releases_on_either_side(project):
    release(project, "1.json", 1, {"total": "Integer", "coupon": "String | Nil"})
    release(project, "2.json", 2, {"total": "Integer"}, steps=[1])
    release(project, "bad.json", 1, {"total": "Integer"})
    project.work(V2)
    has(classes(project, "1.json")["Cart"], dropped=["coupon"], upgrade="safe", rollback="faulty")
    for old in ("1.json", "HEAD"):
        entry = classes(project, old, "2.json")["Cart"]
        has(entry, dropped=["coupon"], upgrade="not checked", rollback="not checked")
        has(classes(project, old, "bad.json")["Cart"], upgrade="faulty")
    assert classes(project, "HEAD", "1.json") == classes(project, "1.json", "HEAD") == {}


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (V1, V1.replace("state: coupon ::", "state: ::"), "does not parse in `Cart.bt`"),
        (
            V1.replace("Cart\n", "Cart\n  shapeVersion: x\n"),
            cart(TOTAL),
            "`Cart` were not compared",
        ),
        (V1, cart(TOTAL, "// btshape: transient"), "Left out as transient: `Cart`"),
    ],
)
def test_what_was_not_compared_is_named(tmp_path, before, after, words):
    result = Project(tmp_path).commit(before).work(after).run("diff", "--format", "json").json
    assert words in result["summary"]
    assert all(each["upgrade"] != "safe" for each in result["classes"])


def test_sides_that_cannot_be_compared_exit_with_2(project, tmp_path):
    project.commit(V2)
    for sides in (["nowhere"], ["HEAD", "nowhere"], [""], ["HEAD", "absent.json"]):
        result = project.run("diff", *sides)
        assert (result.status, result.out) == (2, "")
    blobless = partial_clone(project, tmp_path, "blob:none")
    for sides in (["HEAD~1"], ["HEAD", "HEAD~1"]):
        result = blobless.run("diff", *sides)
        assert result.status == 2
        assert "partial clone" in result.err
    assert Project(tmp_path / "bare", git=False).work(V1).run("diff").status == 2


def test_users_text_stays_text_in_markdown(project):
    hostile = "<img src=x> [a](http://example.invalid) *b* \x1b[2J"
    text = V2.replace("Dollars become cents.", hostile)
    page = project.work(text + '  state: s = "`<b>"\n').run("diff", "--format", "markdown").out
    outside_code = re.sub(r"\\.|`[^`]*`", "", page)
    assert not re.search(r"[<\[\x1b]|\*b|://", outside_code)
    assert "- Rollback: **faulty** for `Cart`." in page


def test_text_has_colour_on_a_terminal(project, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("tests.support.io.StringIO", Terminal)
    assert "\x1b[1;31mfaulty\x1b[0m for `Cart`" in project.work(V2).run("diff").out


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_migrate_rolls_back_and_upgrades_again(project):
    project.work(V2)
    result = project.run("migrate", "Cart", "--to", 1, "#{#total => 500}", "--format", "json").json
    assert result["fields"] == {"total": "500", "coupon": "nil"}
    assert result["upgraded_again"]["fields"] == {"total": "50000"}
    text = project.run(
        "migrate", "Cart", "--from", 1, "--to", 1, "#{#total => 5, #coupon => nil}"
    ).out
    assert re.findall(r"reconciled, v(\d) +#\{#total => (\d+)", text) == [
        ("2", "500"),
        ("1", "500"),
        ("2", "50000"),
    ]
    for arguments in (["--to", 2], ["--to", 0], []):
        assert project.run("migrate", "Cart", *arguments, "#{}").status == 2


def test_show_gives_an_overview_of_the_classes_with_state(project):
    others = (
        MONEY + WALLET.format("") + "Object subclass: Util\nActor subclass: Log\n  state: a = 0\n"
    )
    project.commit(V1 + others + "  state: b = 0\n").work(V2 + others)
    assert project.run("show").out.splitlines() == [
        "Class   Version  Fields  Homes           Old data",
        "Log     1        1       actor           faulty: dropped-without-bump",
        "Cart    2        1       actor           safe",
        "Money   1        1       held by Wallet  no earlier version",
        "Wallet  1        1       actor           no earlier version",
        "",
        "4 classes with state, and 1 abstract, transient or without fields. "
        "`btshape show CLASS` gives the fields and the chain of one.",
    ]


def test_markdown_is_utf_8_whatever_the_console_has(project):
    command = [sys.executable, "-m", "btshape", "diff"]
    run = partial(subprocess.run, cwd=project.work(V2).root, capture_output=True, check=True)
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "v1 → v2" in run([*command, "--format", "markdown"], env=environment).stdout.decode()
    assert b"v1 \\u2192 v2" in run(command, env=environment).stdout


def test_a_hook_that_differs_from_what_data_has_passed_is_never_safe(project):
    opaque = cart(TOTAL, COUPON, hook="Erlang shop convert: old")
    project.commit(opaque).work(opaque.replace("convert", "round"))
    has(classes(project, "HEAD")["Cart"], upgrade="not checked")
    project.commit(cart("shapeVersion: 2", TOTAL)).work(V2)
    has(classes(project, "HEAD")["Cart"], upgrade="not checked")


def test_the_family_of_a_held_value(tmp_path):
    coin = "Money subclass: Coin\n"
    project = Project(tmp_path).commit(MONEY + WALLET.format(""))
    has(classes(project.work(MONEY + WALLET.format("") + coin))["Coin"], rollback="not checked")
    project.commit().work(MONEY + WALLET.format(""))
    has(classes(project)["Coin"], upgrade="faulty", to_version=None)
    project.work(MONEY + WALLET.format("") + MONEY.replace("Money", "Coin"))
    has(classes(project)["Coin"], upgrade="not checked")


def test_a_removed_package_and_an_excluded_file_are_not_passed_over(project):
    project.write("lib/beamtalk.toml", '[package]\nname = "lib"\nversion = "0.1.0"\n')
    project.write("lib/src/Money.bt", MONEY)
    project.commit().git("rm", "-qr", "lib")
    project.work(cart(TOTAL)).settings('exclude = ["src/Cart.bt"]')
    result = project.run("diff", "--format", "json").json
    assert [each["name"] for each in result["classes"]] == ["Money"]
    assert "Left out as excluded: `Cart.bt`" in result["summary"]


@pytest.mark.parametrize(
    ("factor", "words"), [("", "`cents`.\n"), (" * 100", "`cents`, and converts it.\n")]
)
def test_a_rename_says_whether_it_converts(project, factor, words):
    hook = f"old at: #cents put: (old at: #total){factor}"
    text = project.work(cart("state: cents :: Integer = 0", COUPON, hook=hook)).run("diff").out
    assert f"Renames `total` to {words}" in text
