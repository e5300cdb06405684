"""The evaluator's answers, result types and totality agree with the real runtime's recordings."""

import json

from btshape.evaluator.messages.slips import SLIPS
from btshape.shapes import stdlib
from tests.oracle.grid import NOT_UNDERSTOOD, RAISES, RECORDING
from tests.oracle.grid_check import check_grid


def test_no_answer_differs_from_the_runtime():
    grid = check_grid()
    assert grid.faults == []
    assert grid.counts["answered"] > grid.counts["runs"] / 2


def test_every_slip_raises_on_the_runtime_and_its_spelling_exists():
    entries = map(json.loads, RECORDING.read_text("utf-8").splitlines())
    answers = {(it["owner"], it["selector"]): {run[-1] for run in it["runs"]} for it in entries}
    for owner, slips in SLIPS.items():
        name = owner.removesuffix("-class")
        for selector, instead in slips.items():
            assert not stdlib.method(name, selector, name != owner), (owner, selector)
            assert answers[owner, selector] <= {NOT_UNDERSTOOD, RAISES}, (owner, selector)
            assert not instead or stdlib.method(name, instead, name != owner), (owner, instead)
