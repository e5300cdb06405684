"""The fixes in JSON and SARIF, applied as a program that knows only the report would."""

import codecs
import re
from urllib.parse import unquote

import pytest

from btshape.workspace.offers import Offers
from tests.workspace.test_fixing import changed, family, family_with_a_guess, files_of, holders

CART = """\
/* größe 🛒 */ Actor subclass: Cart
  shapeVersion: 2
  state: sum = 0
  class migrateFromV1: old => (old at: #sum put: (old at: #total)) removeKey: #total
  show => "é🛒\x0c\u2028" ++ self.total printString"""
FORMS = {
    "plain": lambda text: text.encode() + b"\n",
    "no final newline": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode() + b"\r\n",
    "bom": lambda text: text.encode("utf-8-sig"),
    "tabs": lambda text: text.replace("  ", "\t").encode(),
}


def json_fixes(project):
    findings = project.run("check", "--format", "json").json["findings"]
    return [fix for finding in findings for fix in finding["fixes"]]


def sarif_fixes(project):
    """In the form that JSON has."""
    keys = {"startLine": "line", "startColumn": "column"}
    keys |= {"endLine": "end_line", "endColumn": "end_column"}
    (run,) = project.run("check", "--format", "sarif").json["runs"]
    return [
        {
            "title": fix["description"]["text"],
            "guess": fix["properties"]["guess"],
            "edits": [
                {
                    "path": unquote(change["artifactLocation"]["uri"]),
                    **{keys[key]: number for key, number in each["deletedRegion"].items()},
                    "text": each["insertedContent"]["text"],
                }
                for change in fix["artifactChanges"]
                for each in change["replacements"]
            ],
        }
        for result in run["results"]
        for fix in result.get("fixes", [])
    ]


def apply(project, fix):
    for edit in reversed(fix["edits"]):
        path = project.root / edit["path"]
        data = path.read_bytes()
        text = data.decode("utf-8-sig")
        starts = [0, *(ending.end() for ending in re.finditer("\n", text))]
        start = starts[edit["line"] - 1] + edit["column"] - 1
        end = starts[edit["end_line"] - 1] + edit["end_column"] - 1
        encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
        path.write_bytes((text[:start] + edit["text"] + text[end:]).encode(encoding))


@pytest.mark.parametrize("form", FORMS)
def test_the_listed_edits_write_what_fix_does(project, form):
    project.commit("Actor subclass: Cart\n  state: total = 0\n  state: spare = 0\n")
    project.write("src/Cart.bt", CART.replace("sum = 0", "sum = 0\n  state: spare = 0"))
    project.commit().write("src/Cart.bt", FORMS[form](CART))
    project.run("check", "--fix")
    expected = files_of(project)
    project.write("src/Cart.bt", FORMS[form](CART))
    assert sarif_fixes(project) == json_fixes(project)
    for _ in ("the drop", "the stale use"):
        apply(project, next(fix for fix in json_fixes(project) if not fix["guess"]))
    assert (project.check(), files_of(project)) == ([], expected)


@pytest.mark.parametrize("form", FORMS)
def test_an_edit_has_the_columns_of_its_finding(project, form):
    project.commit("Actor subclass: Cart\n  state: total = 0\n")
    project.write("src/Cart.bt", FORMS[form](CART))
    (finding,) = project.run("check", "--format", "json").json["findings"]
    ((edit,),) = (fix["edits"] for fix in finding["fixes"])
    assert edit.pop("text") == "sum"
    assert edit.items() <= finding.items()


def test_a_rename_is_a_guess_and_silencing_is_no_fix(project):
    fixes = json_fixes(changed(project, family_with_a_guess(0)))
    assert [fix["guess"] for fix in fixes] == [True, True]
    assert "btshape:" not in str(fixes)


def test_each_member_of_a_small_family_lists_the_fix(project):
    first, *others = json_fixes(changed(project, family(3)))
    assert others == [first] * 3


def test_a_large_family_lists_it_once(project):
    changed(project, family(30))
    first, *others = project.run("check", "--format", "json").json["findings"]
    assert [(each["fixes"], each["fixed_with"]) for each in others] == [([], 0)] * 30
    (run,) = project.run("check", "--format", "sarif").json["runs"]
    assert [each["properties"] for each in run["results"][1:]] == [{"fixed_with": 0}] * 30
    apply(project, first["fixes"][0])
    assert project.check() == []


def test_a_holders_fix_is_whole_on_its_own(project):
    apply(project, json_fixes(changed(project, holders(2)))[-1])
    assert project.check() == ["embedded-value-not-migrated Till0 cash"]


def test_a_fix_that_fails_is_not_taken_for_none(project, monkeypatch):
    monkeypatch.setattr(Offers, "fixes", lambda self, finding: 1 / 0)
    result = changed(project, family(0)).run("check", "--format", "json")
    (finding,) = result.json["findings"]
    assert (result.status, finding["fixes"]) == (1, [])
    assert "ZeroDivisionError" in finding["fixes_failed"]
