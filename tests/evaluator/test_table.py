"""The message table agrees with its page in the docs, and the oracle can tell right from wrong."""

import re
from pathlib import Path

from btshape.evaluator.messages.erlang_maps import MAPS_FUNCTIONS
from btshape.evaluator.messages.table import TABLE
from tests.chains.model import judge

PAGE = Path(__file__).parents[2] / "docs" / "evaluator.md"


def test_the_docs_list_exactly_the_messages_of_the_table():
    listing = PAGE.read_text().partition("| Receiver | Messages |")[2].partition("\n\n")[0]
    rows = re.findall(r"^\| ([\w ]+) \| `(.*)` \|$", listing, re.MULTILINE)
    table = {owner.replace("-", " "): set(selectors) for owner, selectors in TABLE.items()}
    table["Erlang maps"] = {"new/0", *(f"{name}/{arity}" for name, arity in MAPS_FUNCTIONS)}
    assert {owner: set(selectors.split()) for owner, selectors in rows} == table


def test_the_oracle_tells_answered_from_unknown_and_wrong(tmp_path):
    script = """
width := 6
// => _

width * 7
// => 42

width / 2
// => 3

width := Screen width
// => 80

width + 1
// => 81

width := #() first
// => ERROR: empty
"""
    (tmp_path / "sample.btscript").write_text(script)
    verdicts = [verdict for verdict, _ in judge(tmp_path)]
    assert verdicts == ["answered", "wrong", "unknown", "unknown", "answered"]
