import json
from pathlib import Path

import jsonschema

from tests.cli.test_commands import CART, LEAN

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
