import os
import subprocess
import sys

import pytest

from btshape.rules.catalog import RULES
from tests.support import MANIFEST

CART = "Actor subclass: Cart\n  state: items :: List = #()\n"
LEAN = "Actor subclass: Cart\n"


def test_text_has_an_excerpt_and_a_summary(project):
    status, out, _ = project.commit(CART).work(LEAN).run("check")
    assert (status, out.splitlines()[1:]) == (
        1,
        [
            "    1 | Actor subclass: Cart",
            "      |                 ^^^^",
            "",
            "Checked 1 file: 1 warning.",
        ],
    )
    assert out.startswith("src/Cart.bt:1:17: warning[dropped-without-bump] `Cart` drops `items`")


def test_only_all_parses_unchanged_bodies(project):
    project.commit(CART + "  f => [\n")
    assert (project.check(), project.check("--all")) == ([], ["syntax-error Cart"])


def test_a_chain_that_cannot_be_followed_is_named_and_passes(project):
    project.commit(CART).work(
        LEAN + "  shapeVersion: 2\n  class migrateFromV1: old => Erlang m f: old\n"
    )
    status, out, _ = project.run("check")
    assert (status, "Chains not checked in full: `Cart`" in out) == (0, True)


def test_lone_carriage_returns_are_named(project):
    project.commit(LEAN + "  shapeVersion: 2\n").write("src/Cart.bt", CART.replace("\n", "\r"))
    assert project.check() == ["unreadable-file *"]
    assert "CR alone" in project.run("check").out


def test_a_source_folder_that_cannot_be_read_never_passes(project, monkeypatch):
    def scandir(folder, real=os.scandir):
        if folder.endswith("src"):
            raise PermissionError(13, "Permission denied")
        return real(folder)

    project.commit(CART)
    monkeypatch.setattr(os, "scandir", scandir)
    status, out, _ = project.run("check")
    assert (status, "the folder cannot be read (Permission denied)" in out) == (2, True)


def test_limits_are_named_and_the_rest_is_checked(project):
    project.commit(CART).work(LEAN).write("src/big.bt", b" " * 5_000_000)
    status, out, _ = project.run("check")
    assert (status, "limit of 4 MiB" in out, "dropped-without-bump" in out) == (2, True, True)


@pytest.mark.parametrize(
    ("table", "line"),
    [
        ('[severity]\n# nope = "off"\nnope = "off"', 4),
        ('[severity]\nbase = "main"', 3),
        ('exclude = "src"', 2),
        ("bass = 1", 2),
        ('base = "gone"', 2),
        ("[btshape]", 2),
        ("[", 2),
    ],
)
def test_a_bad_setting_is_marked_on_its_line(project, table, line):
    project.commit(CART).settings(f"removed = []\n{table}")
    status, out, _ = project.run("check")
    assert (status, out.startswith(f"btshape.toml:{line}:1: error[unreadable-file]")) == (2, True)


def test_settings_in_the_manifest_are_refused_and_not_read(project):
    project.commit(CART).work(LEAN).write(
        "beamtalk.toml", f'{MANIFEST}[btshape]\nexclude = ["src"]\n'
    )
    status, out, _ = project.run("check")
    assert (status, out.startswith("beamtalk.toml:4:1: error"), "btshape.toml" in out) == (
        2,
        True,
        True,
    )
    assert "dropped-without-bump" in out


@pytest.mark.parametrize(
    ("pattern", "is_excluded"),
    [
        ("src/**.bt", True),
        ("./src/a[1]/", True),
        ("s**t.bt", True),
        ("*.bt", False),
        ("a[1]", False),
    ],
)
def test_patterns_start_at_the_package(project, pattern, is_excluded):
    project.write("src/a[1]/cart.bt", CART)
    project.commit().settings(f'exclude = ["{pattern}"]')
    project.write("src/a[1]/cart.bt", LEAN)
    assert (project.check() == []) == is_excluded


@pytest.mark.parametrize(
    ("member", "severity"),
    [
        ("  go: x => x @@ ?? !", "info"),
        ("  go: x =>\n    self state @@ ?? !", "info"),
        ("  go: x => (x\n  count = 0", "error"),
        ("  state: n :: = 0", "error"),
        ("  class migrateFromV1: old => old @@ ?? !", "error"),
    ],
)
def test_a_syntax_error_fails_a_check_only_if_it_may_hide_a_shape(project, member, severity):
    project.commit(CART).work(f"{CART}{member}\n")
    for options, expected in (([], severity), (["--all"], "error")):
        findings = project.run("check", "--format", "json", *options).json["findings"]
        assert {it["severity"] for it in findings if it["code"] == "syntax-error"} == {expected}


def test_sarif_has_paths_from_the_top_and_no_placeholders(project):
    project.commit(CART.replace("nil", "#{}")).work(
        CART.replace(" = nil", " :: #{#a => List} = nil") + "  a => #{\n"
    )
    (run,) = project.run("check", "--all", "--format", "sarif", cwd="src").json["runs"]
    places = (result["locations"][0]["physicalLocation"] for result in run["results"])
    assert {place["artifactLocation"]["uri"] for place in places} == {"src/Cart.bt"}
    assert any("#{{" in result["message"]["text"] for result in run["results"])
    assert all(rule["shortDescription"]["text"] for rule in run["tool"]["driver"]["rules"])


@pytest.mark.parametrize(
    "table",
    ['severity = { dropped-without-bump = "info" }', 'exclude = ["src"]', 'exclude = ["**/C*.bt"]'],
)
def test_settings_quieten(project, table):
    project.commit(CART).work(LEAN).settings(table)
    assert project.run("check").status == 0


def test_annotations_keep_users_text_as_text(project):
    project.write("src/a,b:%\n::error.bt", LEAN + "  f => 1 %% 2\n")
    annotation, _ = project.run("check", "--all", "--format", "github", cwd="src").out.splitlines()
    assert annotation == (
        "::error file=src/a%2Cb%3A%25%0A%3A%3Aerror.bt,line=2,endLine=2,col=10,endColumn=12,"
        "title=syntax-error::`%25%25` is not an operator. Is a space missing?"
    )


def test_show(project):
    project.commit(CART).work(
        CART + "Cart subclass: Gift\n  shapeVersion: 2\n  class migrateFromV1: o => o\n"
    )
    cart, gift = project.run("show", "--format", "json").json["classes"]
    assert (cart["path"], gift["superclass"], gift["version"], gift["migrations"]) == (
        "src/Cart.bt",
        "Cart",
        2,
        [1],
    )
    assert (
        gift["fields"][0].items()
        >= {"name": "items", "type": "List", "declared_in": "Cart"}.items()
    )
    assert "data from v1: not checked" in project.run("show", "Gift").out
    assert '-->|"migrateFromV1:"|' in project.run("show", "Gift", "--format", "mermaid").out
    assert "Did you mean `Gift`?" in project.run("show", "Gif").err


def test_explain(project):
    assert RULES["field-lost"].explanation in project.run("explain", "field-lost").out
    assert project.run("explain", "nope").status == project.run("check", "nowhere").status == 2


def test_check_never_imports_pygls(project):
    command = [sys.executable, "-X", "importtime", "-m", "btshape", "check"]
    done = subprocess.run(
        command, cwd=project.commit(CART).root, capture_output=True, text=True, check=True
    )
    assert (
        "btshape.rules" in done.stderr
        and "pygls" not in done.stderr
        and "lsprotocol" not in done.stderr
    )
