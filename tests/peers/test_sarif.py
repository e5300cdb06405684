import json
from pathlib import Path

import jsonschema
import pytest

from tests.cli.test_commands import CART, LEAN
from tests.workspace.test_fixing import changed, family, family_with_a_guess, holders

# `make test-all` fetches it.
SARIF_SCHEMA = Path(__file__).parents[2] / ".tools" / "sarif-schema.json"


def test_sarif_fits_its_schema(project):
    project.commit(CART).work(LEAN).write("src/é b.bt", "Actor subclass: B\n  f => [\n")
    report = project.run("check", "--format", "sarif").json
    jsonschema.validate(report, json.loads(SARIF_SCHEMA.read_text(encoding="utf-8")))
    places = [each["locations"][0]["physicalLocation"] for each in report["runs"][0]["results"]]
    assert [place["artifactLocation"]["uri"] for place in places] == [
        "src/Cart.bt",
        "src/%C3%A9%20b.bt",
    ]


@pytest.mark.parametrize("versions", [family(2), family(30), family_with_a_guess(2), holders(2)])
def test_fixes_fit_the_schema(project, versions):
    report = changed(project, versions).run("check", "--format", "sarif").json
    jsonschema.validate(report, json.loads(SARIF_SCHEMA.read_text(encoding="utf-8")))
    assert any(result.get("fixes") for result in report["runs"][0]["results"])
